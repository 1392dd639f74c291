//! Writes the host core and GPU core of a made-up process, for tests and benchmarks.
//!
//! The layouts are written out here apart from the reader's, so that a mistake cannot cancel itself.
//! Nothing in these cores ran on a GPU.
//!
//! ```no_run
//! use wavetap_corekit::{OUT, Process, Stop, Wave};
//!
//! let mut process = Process::new("gfx942");
//! let wave = Wave::new(process.after_stores(), Stop::PageFault).with_addresses(10, |lane| OUT + 4 * lane);
//! process.waves.push(wave);
//! let [host_core, gpu_core] = process.write("/tmp".as_ref());
//! ```
#![forbid(unsafe_code)]

mod chip;
mod elf;
mod process;
mod wave;

pub use chip::CHIPS;
pub use process::{BUFFER_SIZE, CODE, LOG, OUT, Process, SCRATCH};
pub use wave::{Stop, Wave};

/// Little-endian structures, field by field.
#[derive(Default)]
struct Bytes(Vec<u8>);

impl Bytes {
    fn raw(mut self, bytes: &[u8]) -> Self {
        self.0.extend(bytes);
        self
    }

    fn u16s(self, values: &[u16]) -> Self {
        values.iter().fold(self, |bytes, value| bytes.raw(&value.to_le_bytes()))
    }

    fn u32s(self, values: &[u32]) -> Self {
        values.iter().fold(self, |bytes, value| bytes.raw(&value.to_le_bytes()))
    }

    fn u64s(self, values: &[u64]) -> Self {
        values.iter().fold(self, |bytes, value| bytes.raw(&value.to_le_bytes()))
    }

    fn padded_to(mut self, size: usize) -> Self {
        self.0.resize(size, 0);
        self
    }
}
