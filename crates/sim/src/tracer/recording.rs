//! Turns what an armed engine sees into tokens.

use wavetap_core::Generation;

use super::registers::Register;
use super::setup::Setup;
use crate::shader::Run;

pub struct Recording {
    pub setup: Setup,
}

impl Recording {
    pub fn new(_: Generation, setup: Setup) -> Self {
        Self { setup }
    }
    pub fn userdata(&mut self, _: Register, _: u32) {}
    pub fn dispatch(&mut self, _: &Run) -> bool {
        self.setup.keeps_waves
    }
    pub fn finish(self) -> Vec<u8> {
        Vec::new()
    }
}
