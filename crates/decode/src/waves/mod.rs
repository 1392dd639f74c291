//! Tokens to waves.

mod gfx9;
mod rdna;
mod timeline;
mod track;

use wavetap_core::{Cycle, Generation};

pub use gfx9::opcode as gfx9_opcode;
pub use rdna::{DISPATCH, opcode as rdna_opcode};

use crate::batch::Batch;
use crate::engine::leaps::LONGEST_SILENCE_OF_WAVES;
use crate::engine::{Engine, Setup};
use crate::token::{Fields, Format, Reached, Scanned};
use crate::{Header, Summary, TokenKind};

/// Traced slots are numbered below this on every generation.
pub const SLOTS: usize = 64;
/// Shorter pieces wait for a later batch, since each piece has a fixed cost.
const SHORT_PIECE: usize = 512;
/// Every so many batches even short pieces go, so that a slow wave does not hold back the settled time.
const BATCHES_PER_SWEEP: u64 = 16;
/// Markers for code that was loaded before the trace began come within this many bytes of its start.
const MARKER_REACH: u64 = 1 << 18;

/// The trace unit writes this many bytes at a time.
const BUFFER_LINE: u64 = 32;

/// How a generation's tokens make waves.
trait WaveRules: Send {
    fn apply(&mut self, tokens: &[Scanned], engine: &mut Engine);

    /// Hands on what is settled. Returns the oldest time that a wave still holds.
    fn hand_on(&mut self, policy: HandOn, engine: &mut Engine) -> Cycle;

    fn finish(&mut self, engine: &mut Engine);
}

#[derive(Clone, Copy)]
struct HandOn {
    now: Cycle,
    least_instructions: usize,
    markers_may_follow: bool,
}

impl HandOn {
    fn allows(self, track: &track::Track) -> bool {
        !(self.markers_may_follow && track.lacks_code_object())
    }
}

/// Applies a token of the command processor: a register write or a pipeline event. Any other does nothing.
pub fn apply_command(time: Cycle, token: Fields, engine: &mut Engine) {
    match engine.header.generation {
        Generation::Gfx9 => gfx9::apply_command(time, token, engine),
        _ => rdna::apply_command(time, token, engine),
    }
}

/// Turns tokens into batches.
pub struct Assembler {
    rules: Box<dyn WaveRules>,
    engine: Engine,
    batches: u64,
    /// The time of the last token.
    clock: Cycle,
}

impl Assembler {
    pub fn new(header: Header, format: &'static Format, keeps_spans: bool, resynchronises: bool) -> Self {
        let rules: Box<dyn WaveRules> = match header.generation {
            Generation::Gfx9 => Box::new(gfx9::Gfx9::new(keeps_spans, resynchronises)),
            _ => Box::new(rdna::Rdna::new(header, format, keeps_spans)),
        };
        Self { rules, engine: Engine::with_setup(header, Setup::default()), batches: 0, clock: Cycle(0) }
    }

    /// Fills an empty batch from the tokens that `feed` passes to its argument, and returns how far they went.
    pub fn fill(
        &mut self,
        batch: &mut Batch,
        feed: impl FnOnce(&mut dyn FnMut(&[Scanned])) -> Reached,
    ) -> Reached {
        std::mem::swap(batch, &mut self.engine.batch);
        let reached = feed(&mut |tokens| self.apply(tokens));
        if reached.is_end {
            self.rules.finish(&mut self.engine);
            self.engine.finish();
            self.engine.batch.settled = reached.clock;
        } else {
            self.hand_on(reached);
        }
        self.engine.leaps.judge_samples(&self.engine.batch.realtime);
        std::mem::swap(batch, &mut self.engine.batch);
        reached
    }

    /// Stops at each long silence, since whether it can be true depends on the waves of that moment.
    fn apply(&mut self, tokens: &[Scanned]) {
        let is_long =
            |from: Cycle, to: Cycle| (to - from).unsigned_abs() > LONGEST_SILENCE_OF_WAVES.unsigned_abs();
        let Some(last) = tokens.last() else { return };
        if !is_long(self.clock, last.time) {
            self.clock = last.time;
            return self.rules.apply(tokens, &mut self.engine);
        }
        for stretch in tokens.chunk_by(|token, next| !is_long(token.time, next.time)) {
            if is_long(self.clock, stretch[0].time) {
                let waves_run = self.engine.waves_run();
                self.engine.leaps.judge_silence(self.clock, stretch[0].time, waves_run);
            }
            self.clock = stretch[stretch.len() - 1].time;
            self.rules.apply(stretch, &mut self.engine);
        }
    }

    fn hand_on(&mut self, reached: Reached) {
        self.batches += 1;
        let policy = HandOn {
            // A token that is still to come can speak of the cycle before.
            now: reached.clock - 1,
            least_instructions: if self.batches.is_multiple_of(BATCHES_PER_SWEEP) { 0 } else { SHORT_PIECE },
            markers_may_follow: reached.bytes < MARKER_REACH,
        };
        self.engine.batch.settled = self.rules.hand_on(policy, &mut self.engine);
        if !policy.markers_may_follow {
            self.engine.release_records();
        }
    }

    pub fn into_summary(self, end: Reached) -> Summary {
        let summary = Summary { time_leap: self.engine.leaps.largest, ..self.engine.summary };
        // Hardware stops on a whole line of its buffer, wherever in a token that is.
        let stopped_in_order = end.bytes.is_multiple_of(BUFFER_LINE) && summary.waves_unfinished == 0;
        let matters = |kind| !stopped_in_order && !matches!(kind, TokenKind::Stamp | TokenKind::Time);
        Summary { bytes: end.bytes, end: end.clock, cut_off: end.cut_off.is_some_and(matters), ..summary }
    }
}
