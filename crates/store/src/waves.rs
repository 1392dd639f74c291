//! Waves in one piece each, for programs that would rather not write a sink.

use std::cell::RefCell;
use std::collections::HashMap;
use std::ops::Deref;

use wavetap_core::Pc;
use wavetap_decode::{Instruction, Listing, Sink, Wave, WaveEnd, WavePiece};

use crate::{Dispatch, Verdict};

/// A traced wave from its start to its end.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct WholeWave {
    /// The shader engine that it ran on.
    pub engine: u32,
    /// Its place, start and kernel.
    pub wave: Wave,
    /// How and when it ended.
    pub end: WaveEnd,
    /// What it ran, in program order.
    pub executions: Vec<Execution>,
}

impl WholeWave {
    /// Its lifetime.
    pub fn cycles(&self) -> i64 {
        self.end.time - self.wave.begin
    }
}

/// One execution of an instruction, with its place in the [`Program`](crate::Program).
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Execution {
    /// Unknown if it could not be matched to code.
    pub pc: Option<Pc>,
    /// Its times and category.
    pub instruction: Instruction,
}

/// All traced waves of a dispatch, by engine and then by their start. It can be used as a slice.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Waves {
    waves: Vec<WholeWave>,
    /// How far they can be trusted.
    pub verdict: Verdict,
}

impl Deref for Waves {
    type Target = [WholeWave];

    fn deref(&self) -> &[WholeWave] {
        &self.waves
    }
}

impl IntoIterator for Waves {
    type Item = WholeWave;
    type IntoIter = std::vec::IntoIter<WholeWave>;

    fn into_iter(self) -> Self::IntoIter {
        self.waves.into_iter()
    }
}

impl Dispatch {
    /// Decodes every traced wave into memory, at 48 bytes for each executed instruction.
    pub fn waves(&self) -> Waves {
        let mut waves = Vec::new();
        let verdict = self.for_each_wave(|wave| waves.push(wave));
        waves.sort_by_key(|whole| (whole.engine, whole.wave.id));
        Waves { waves, verdict }
    }

    /// Hands over each traced wave as it ends, so that only the live ones are in memory.
    pub fn for_each_wave(&self, take: impl FnMut(WholeWave)) -> Verdict {
        let take = RefCell::new(take);
        self.decode_in_turn(|engine| Joiner { engine: engine.number, live: HashMap::new(), take: &take })
            .verdict
    }
}

struct Joiner<'a, F> {
    engine: u32,
    live: HashMap<u64, Vec<Execution>>,
    take: &'a RefCell<F>,
}

impl<F: FnMut(WholeWave)> Sink for Joiner<'_, F> {
    fn wave(&mut self, piece: &WavePiece<'_>, listing: &Listing) {
        let mut executions = self.live.remove(&piece.wave.id).unwrap_or_default();
        let placed = |&instruction: &Instruction| Execution {
            pc: instruction.line.map(|line| listing.pc(line)),
            instruction,
        };
        executions.extend(piece.instructions.iter().map(placed));
        match piece.end {
            None => drop(self.live.insert(piece.wave.id, executions)),
            // An engine without instruction tracing still reports the waves of its traced SIMD.
            Some(_) if executions.is_empty() => {}
            Some(end) => {
                self.take.borrow_mut()(WholeWave { engine: self.engine, wave: *piece.wave, end, executions })
            }
        }
    }
}

const _: () = assert!(size_of::<Execution>() == 48);
