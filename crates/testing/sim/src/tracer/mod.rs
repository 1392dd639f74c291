//! A model of a GPU's thread-trace registers.

mod engine;
mod recording;
mod registers;
mod setup;

use std::ops::Range;

use wavetap_core::Bits;

use self::engine::Engine;
use self::registers::Register;
use crate::chip::{Chip, Family};
use crate::config::{Config, Failure};
use crate::memory::View;
use crate::queue::Exception;
use crate::shader::Run;

const BROADCAST: u32 = 0xe000_0000;

pub struct Tracer {
    family: Family,
    engines: Vec<Engine>,
    /// Each XCC's `GRBM_GFX_INDEX`.
    selections: Vec<u32>,
}

impl Tracer {
    pub fn new(config: &Config, chip: &Chip) -> Self {
        Self {
            family: chip.family(),
            engines: (0..chip.engines)
                .map(|engine| Engine::new(chip, config.live_units(chip, engine, 0)))
                .collect(),
            selections: vec![BROADCAST; chip.xccs as usize],
        }
    }

    pub fn xccs(&self) -> u32 {
        self.selections.len() as u32
    }

    /// The length of an `ACQUIRE_MEM` command after its header.
    pub fn acquire_mem_dwords(&self) -> usize {
        if self.family == Family::Gfx9 { 6 } else { 7 }
    }

    pub fn write(
        &mut self,
        xcc: u32,
        queue: u32,
        address: u32,
        value: u32,
        memory: View<'_>,
    ) -> Result<(), Exception> {
        match self.register(address)? {
            Register::Select => self.selections[xcc as usize] = value,
            register => {
                let selected = self.selected(xcc)?;
                self.engines[selected]
                    .iter_mut()
                    .for_each(|engine| engine.write(queue, register, value, memory));
            }
        }
        Ok(())
    }

    /// Under broadcast, the XCC's first engine answers.
    pub fn read(&self, xcc: u32, address: u32) -> Result<u32, Exception> {
        Ok(self.engines[self.selected(xcc)?.start].read(self.register(address)?))
    }

    /// Reads for `WAIT_REG_MEM`, which on gfx9 counts from the first user-config register.
    pub fn poll(&self, xcc: u32, register: u32) -> Result<u32, Exception> {
        self.read(xcc, if self.family == Family::Gfx9 { register + 0xc000 } else { register })
    }

    /// Returns a mask of the engines that trace it.
    pub fn dispatch(&mut self, queue: u32, run: &Run, failure: Option<Failure>) -> u64 {
        let engines = self.engines.iter_mut().enumerate();
        engines.map(|(index, engine)| u64::from(engine.dispatch(queue, run, failure)) << index).sum()
    }

    pub fn forget_queue(&mut self, queue: u32) {
        for engine in &mut self.engines {
            engine.enabled_queues.remove(&queue);
        }
    }

    fn register(&self, address: u32) -> Result<Register, Exception> {
        let unknown = || Exception::Refused(format!("{:?} has no trace register {address:#x}", self.family));
        Register::at(address, self.family).ok_or_else(unknown)
    }

    fn selected(&self, xcc: u32) -> Result<Range<usize>, Exception> {
        let (selection, per_xcc) =
            (self.selections[xcc as usize], self.engines.len() / self.selections.len());
        let (first, engine) = (xcc as usize * per_xcc, Bits::range(16, 23).of_dword(selection) as usize);
        if Bits::at(31, 1).of_dword(selection) == 1 {
            Ok(first..first + per_xcc)
        } else if engine < per_xcc {
            Ok(first + engine..first + engine + 1)
        } else {
            Err(Exception::Refused(format!("engine {engine} is selected, but an XCC has only {per_xcc}")))
        }
    }
}
