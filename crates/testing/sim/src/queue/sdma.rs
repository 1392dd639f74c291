//! The commands of a copy engine's queue, whose pointers count bytes and never wrap.

use std::sync::atomic::{AtomicU64, Ordering, fence};

use super::{Exception, Hardware, Layout, join};

const NO_OP: u8 = 0;
const COPY: u8 = 1;
const FENCE: u8 = 5;
const TRAP: u8 = 6;
const POLL: u8 = 8;
const ATOMIC_ADD: u8 = 10;
const FILL: u8 = 11;
const TIMESTAMP: u8 = 13;
const CACHE_CONTROL: u8 = 17;

const POLLS_MEMORY: u32 = 1 << 31;
const SIZE_MASK: u32 = (1 << 30) - 1;

/// Whether the command at the read pointer was finished.
pub fn advance(
    layout: &Layout,
    read_pointer: &AtomicU64,
    hardware: &mut Hardware<'_>,
) -> Result<bool, Exception> {
    let memory = hardware.memory;
    let at = layout.ring + read_pointer.load(Ordering::Acquire) % u64::from(layout.ring_bytes);
    let header: u32 = memory.read(at)?;
    let opcode = header as u8;
    let dwords = match opcode {
        NO_OP => 1 + u64::from(header >> 16 & 0x3fff),
        TRAP => 2,
        TIMESTAMP => 3,
        FENCE => 4,
        FILL | CACHE_CONTROL => 5,
        POLL => 6,
        COPY => 7,
        ATOMIC_ADD => 8,
        _ => return Err(Exception::Refused(format!("unknown SDMA opcode {opcode}"))),
    };
    let words: Vec<u32> = memory.read_many(at, dwords)?;
    let long = |index: usize| join(words[index], words[index + 1]);
    // Whoever sees this command's effect must also see those of the commands before it.
    fence(Ordering::SeqCst);
    match opcode {
        COPY => memory.copy(long(3), long(5), u64::from(words[1] & SIZE_MASK) + 1)?,
        FENCE => memory.write(long(1), words[3])?,
        TRAP => hardware.events.fire(words[1]),
        POLL if header & POLLS_MEMORY != 0 && memory.read::<u32>(long(1))? & words[4] != words[3] => {
            return Ok(false);
        }
        ATOMIC_ADD => drop(memory.atomic(long(1))?.fetch_add(long(3), Ordering::AcqRel)),
        FILL => memory.fill(long(1), words[3], u64::from(words[4] & SIZE_MASK) / 4 + 1)?,
        TIMESTAMP => memory.write(long(1), hardware.driver.gpu_clock())?,
        _ => {}
    }
    read_pointer.fetch_add(4 * dwords, Ordering::AcqRel);
    Ok(true)
}
