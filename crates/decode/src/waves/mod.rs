//! Tokens to waves.

mod gfx9;
mod rdna;
mod timeline;
mod track;

use wavetap_core::{Cycle, Generation};

pub use gfx9::opcode as gfx9_opcode;
pub use rdna::{DISPATCH, opcode as rdna_opcode};

use crate::batch::Batch;
use crate::engine::Engine;
use crate::token::{Reached, Scanned};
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

/// Turns tokens into batches.
pub struct Assembler {
    rules: Box<dyn WaveRules>,
    engine: Engine,
    batches: u64,
}

impl Assembler {
    pub fn new(header: Header, keeps_spans: bool) -> Self {
        let rules: Box<dyn WaveRules> = match header.generation {
            Generation::Gfx9 => Box::new(gfx9::Gfx9::new(keeps_spans)),
            _ => Box::new(rdna::Rdna::new(header, keeps_spans)),
        };
        Self { rules, engine: Engine::new(header), batches: 0 }
    }

    /// Fills an empty batch from the tokens that `feed` passes to its argument, and returns how far they went.
    pub fn fill(
        &mut self,
        batch: &mut Batch,
        feed: impl FnOnce(&mut dyn FnMut(&[Scanned])) -> Reached,
    ) -> Reached {
        std::mem::swap(batch, &mut self.engine.batch);
        let reached = feed(&mut |tokens| self.rules.apply(tokens, &mut self.engine));
        if reached.is_end {
            self.rules.finish(&mut self.engine);
            self.engine.finish();
            self.engine.batch.settled = reached.clock;
        } else {
            self.hand_on(reached);
        }
        std::mem::swap(batch, &mut self.engine.batch);
        reached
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
        let summary = self.engine.summary;
        // Hardware stops on a whole line of its buffer, wherever in a token that is.
        let stopped_in_order = end.bytes.is_multiple_of(BUFFER_LINE) && summary.waves_unfinished == 0;
        let matters = |kind| !stopped_in_order && !matches!(kind, TokenKind::Stamp | TokenKind::Time);
        Summary { bytes: end.bytes, end: end.clock, cut_off: end.cut_off.is_some_and(matters), ..summary }
    }
}
