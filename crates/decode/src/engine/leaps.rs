//! Finds leaps in time that cannot be true. Lost bytes make them, when other bits are read as a time stamp.

use wavetap_core::Cycle;

use crate::{RealtimeSample, TimeLeap};

/// Half a second at 2 GHz. No running wave is silent for so long, and an instruction's duration barely holds it.
pub const LONGEST_SILENCE_OF_WAVES: i64 = 1 << 30;
/// Over half an hour at 2 GHz, for which an engine without waves might be traced.
const LONGEST_SILENCE: i64 = 1 << 42;
/// A shader clock of 10 GHz against a constant-rate clock of 25 MHz, the slowest that GPUs have.
const MOST_CYCLES_PER_TICK: u64 = 400;
/// On gfx9 software reads the clock, and the token that it then writes can come this much later.
const SAMPLE_DELAY: u64 = 1 << 20;

#[derive(Default)]
pub struct Leaps {
    last_sample: Option<RealtimeSample>,
    pub largest: Option<TimeLeap>,
}

impl Leaps {
    /// One token has moved the clock from one time to another.
    pub fn judge_jump(&mut self, from: Cycle, to: Cycle, waves_run: bool) {
        let longest = if waves_run { LONGEST_SILENCE_OF_WAVES } else { LONGEST_SILENCE };
        if (to - from).unsigned_abs() > longest.unsigned_abs() {
            self.note(from, to);
        }
    }

    /// An idle engine may stop its clock, so only too many cycles for the ticks are a sign of damage.
    pub fn judge_samples(&mut self, samples: &[RealtimeSample]) {
        for &sample in samples {
            let Some(last) = self.last_sample.replace(sample) else { continue };
            let most = sample.ticks.saturating_sub(last.ticks).saturating_mul(MOST_CYCLES_PER_TICK);
            if (sample.time - last.time).unsigned_abs() > most.saturating_add(SAMPLE_DELAY) {
                self.note(last.time, sample.time);
            }
        }
    }

    fn note(&mut self, at: Cycle, to: Cycle) {
        let cycles = to - at;
        if self.largest.is_none_or(|largest| largest.cycles.unsigned_abs() < cycles.unsigned_abs()) {
            self.largest = Some(TimeLeap { at, cycles });
        }
    }
}
