//! Tokens to waves.

mod gfx9;
mod rdna;
mod timeline;
mod track;

use std::io::Read;

use wavetap_core::{Cycle, Generation};

pub use gfx9::opcode as gfx9_opcode;
pub use rdna::{DISPATCH, opcode as rdna_opcode};

use crate::batch::Batch;
use crate::engine::Engine;
use crate::token::{Scanned, Scanner};
use crate::{Error, Header, Summary, TokenKind};

/// Traced slots are numbered below this on every generation.
pub const SLOTS: usize = 64;
/// Few enough that a batch is still in the cache when it is matched.
const TOKENS_PER_BATCH: usize = 1 << 13;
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

/// Turns a trace into batches.
pub struct Assembler<R> {
    scanner: Scanner<R>,
    rules: Box<dyn WaveRules>,
    engine: Engine,
    batches: u64,
}

impl<R: Read> Assembler<R> {
    pub fn new(input: R, keeps_spans: bool) -> Result<Self, Error> {
        let scanner = Scanner::new(input)?;
        let header = scanner.header();
        let rules: Box<dyn WaveRules> = match header.generation {
            Generation::Gfx9 => Box::new(gfx9::Gfx9::new(keeps_spans)),
            _ => Box::new(rdna::Rdna::new(header, keeps_spans)),
        };
        Ok(Self { scanner, rules, engine: Engine::new(header), batches: 0 })
    }

    pub fn header(&self) -> Header {
        self.scanner.header()
    }

    /// Fills an empty batch. With the last one comes the summary, or the error that cut the trace short.
    pub fn fill(&mut self, batch: &mut Batch) -> Option<Result<Summary, Error>> {
        std::mem::swap(batch, &mut self.engine.batch);
        let outcome = match self.apply_tokens() {
            Ok(true) => {
                self.hand_on();
                None
            }
            Ok(false) => Some(Ok(self.finish())),
            Err(error) => {
                self.finish();
                Some(Err(error))
            }
        };
        std::mem::swap(batch, &mut self.engine.batch);
        outcome
    }

    /// Returns whether more of the trace follows.
    fn apply_tokens(&mut self) -> Result<bool, Error> {
        let mut applied = 0;
        while applied < TOKENS_PER_BATCH {
            let Some(tokens) = self.scanner.next_run()? else { return Ok(false) };
            self.rules.apply(tokens, &mut self.engine);
            applied += tokens.len();
        }
        Ok(true)
    }

    fn hand_on(&mut self) {
        self.batches += 1;
        let policy = HandOn {
            // A token that is still to come can speak of the cycle before.
            now: self.scanner.clock() - 1,
            least_instructions: if self.batches.is_multiple_of(BATCHES_PER_SWEEP) { 0 } else { SHORT_PIECE },
            markers_may_follow: self.scanner.bytes_scanned() < MARKER_REACH,
        };
        self.engine.batch.settled = self.rules.hand_on(policy, &mut self.engine);
        if !policy.markers_may_follow {
            self.engine.release_records();
        }
    }

    fn finish(&mut self) -> Summary {
        self.rules.finish(&mut self.engine);
        self.engine.finish();
        self.engine.batch.settled = self.scanner.clock();
        // Hardware stops on a whole line of its buffer, wherever in a token that is.
        let stopped_in_order = self.scanner.bytes_scanned().is_multiple_of(BUFFER_LINE)
            && self.engine.summary.waves_unfinished == 0;
        let matters = |kind| !stopped_in_order && !matches!(kind, TokenKind::Stamp | TokenKind::Time);
        Summary {
            bytes: self.scanner.bytes_scanned(),
            end: self.scanner.clock(),
            cut_off: self.scanner.cut_off().is_some_and(matters),
            ..self.engine.summary.clone()
        }
    }
}
