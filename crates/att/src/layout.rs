//! How the data buffer is divided among the shader engines.

use std::fmt;

use crate::gpu::MAX_ENGINES;
use crate::{Gpu, InvalidOption};

/// The hardware takes addresses and sizes in these units.
pub(crate) const PAGE: u64 = 4096;
const MIN_CAPACITY: u64 = 128 << 10;
/// The size field holds 22 bits of pages.
const CAPACITY_LIMIT: u64 = 16 << 30;
/// An absolute write pointer tells sizes apart only below this.
pub(crate) const ABSOLUTE_POINTER_LIMIT: u64 = 512 << 20;

/// One shader engine's part of the data buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Slice {
    /// The engine, counted over all XCCs.
    pub engine: u32,
    /// Whether it is traced. From gfx10 on, the others run muted into one page each.
    pub selected: bool,
    /// Where the part starts in the data buffer.
    pub offset: u64,
    /// Its size in bytes.
    pub capacity: u64,
}

pub(crate) fn divide(gpu: &Gpu, engine_mask: u64, buffer_size: u64) -> Result<Vec<Slice>, InvalidOption> {
    let engines = gpu.shape().engines;
    let existing = u64::MAX >> (u64::BITS - engines);
    let selected = u64::from((engine_mask & existing).count_ones());
    if selected == 0 {
        let expected = format!("0x1 to {existing:#x}, to select one of this {}'s engines", gpu.target());
        return Err(InvalidOption::new("shader engine mask", expected, format!("{engine_mask:#x}")));
    }
    let limit = if gpu.write_pointer_is_absolute() { ABSOLUTE_POINTER_LIMIT } else { CAPACITY_LIMIT };
    let (smallest, too_large) = (total_size(MIN_CAPACITY, selected), total_size(limit, selected));
    if !(smallest..too_large).contains(&buffer_size) {
        let (smallest, limit, target) = (Bytes(smallest), Bytes(limit), gpu.target());
        let expected = format!(
            "at least {smallest} for {selected} of {target}'s engines, and give each less than {limit}"
        );
        return Err(InvalidOption::new("buffer size", expected, Bytes(buffer_size)));
    }

    let share = (buffer_size - total_size(0, selected)) / selected / PAGE * PAGE;
    let mut end = 0;
    let slices = (0..engines).map(|engine| {
        let selected = engine_mask >> engine & 1 != 0;
        let slice = Slice { engine, selected, offset: end, capacity: if selected { share } else { PAGE } };
        end += slice.capacity;
        slice
    });
    Ok(slices.collect())
}

pub(crate) fn check_minimum(buffer_size: u64) -> Result<(), InvalidOption> {
    let smallest = total_size(MIN_CAPACITY, 1);
    if buffer_size < smallest {
        return Err(InvalidOption::new(
            "buffer size",
            format!("at least {}", Bytes(smallest)),
            Bytes(buffer_size),
        ));
    }
    Ok(())
}

/// As in AMD's layout, a page is set aside for each engine of 64 that is not selected, present or not.
fn total_size(capacity: u64, selected: u64) -> u64 {
    capacity * selected + (u64::from(MAX_ENGINES) - selected) * PAGE
}

/// An exact size, in the largest unit that divides it.
struct Bytes(u64);

impl fmt::Display for Bytes {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let size = wavetap_core::number::exact_size(self.0);
        formatter.write_str(&size.unwrap_or_else(|| format!("{} bytes", self.0)))
    }
}
