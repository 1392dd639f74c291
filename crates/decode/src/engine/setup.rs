//! What software has set up in an engine: all that one dispatch hands on to the next.

use super::code_map::CodeMap;
use super::compute::ComputeRegisters;
use super::markers::MarkerParser;

/// A command queue's way into the engine.
#[derive(Clone, Copy, Debug, Default)]
pub struct Pipe {
    pub me: u8,
    pub pipe: u8,
}

impl Pipe {
    pub(super) const COUNT: usize = 8;

    pub fn all() -> impl Iterator<Item = Self> {
        (0..Self::COUNT as u8).map(|index| Self { me: index / 4, pipe: index % 4 })
    }

    pub(super) fn index(self) -> usize {
        usize::from(self.me % 2 * 4 + self.pipe % 4)
    }
}

#[derive(Clone, Default)]
pub struct Setup {
    pub code: CodeMap,
    pub markers: MarkerParser,
    pub realtime_hz: Option<u64>,
    pub counter_interval: Option<u64>,
    pub(super) pipes: [ComputeRegisters; Pipe::COUNT],
}

impl Setup {
    pub fn registers(&self, pipe: Pipe) -> &ComputeRegisters {
        &self.pipes[pipe.index()]
    }
}
