//! Tokens to waves.
//!
//! The rare tokens of a round are read in their order, and become orders to wave slots. The slots then work side
//! by side, each on its own tokens.

mod gfx9;
mod orders;
mod rdna;
mod timeline;
mod track;

use wavetap_core::{Cycle, Generation};

pub use gfx9::{Gfx9, opcode as gfx9_opcode};
pub use rdna::{DISPATCH, Rdna, opcode as rdna_opcode};

use self::track::{Track, UNNUMBERED};
use crate::batch::{Batch, SlotBatch};
use crate::engine::{CodeMap, Engine, Setup};
use crate::scan::{Reached, Round, Turn};
use crate::token::Fields;
use crate::{Header, Summary, Threads, TokenKind};

/// Traced slots are numbered below this on every generation.
pub const SLOTS: usize = 64;
/// Shorter pieces wait for a later round, since each piece has a fixed cost.
const SHORT_PIECE: usize = 512;
/// Every so many bytes even short pieces go, so that a slow wave does not hold back the settled time.
const BYTES_PER_SWEEP: u64 = 1 << 19;
/// Markers for code that was loaded before the trace began come within this many bytes of its start.
const MARKER_REACH: u64 = 1 << 18;

/// The trace unit writes this many bytes at a time.
const BUFFER_LINE: u64 = 32;

/// How a generation's tokens make waves.
pub trait WaveRules: Send + Sync {
    /// One traced slot.
    type Slot: Send;

    fn slots(&self) -> Vec<Self::Slot>;

    /// Does all for which the slots depend on each other. Returns a bit for each that has tokens or orders.
    fn prepare(&mut self, round: &Round, engine: &mut Engine, slots: Slots<'_, Self::Slot>) -> u64;

    /// Does the rest of the round for one slot, and hands on what is settled.
    fn finish_slot(&self, slot: &mut Self::Slot, round: &Round, hand_on: &mut HandOn<'_>);

    fn live_track(slot: &mut Self::Slot) -> Option<&mut Track>;
}

pub struct Slots<'a, S> {
    slots: &'a mut [S],
    batches: &'a mut [SlotBatch],
    threads: Threads,
}

/// When a slot hands on pieces, and where to.
pub struct HandOn<'a> {
    now: Cycle,
    round_end: Turn,
    is_trace_end: bool,
    least_instructions: usize,
    markers_may_follow: bool,
    code: &'a CodeMap,
    batch: &'a mut SlotBatch,
}

impl HandOn<'_> {
    fn allows(&self, track: &Track) -> bool {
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

/// Turns rounds into batches.
pub struct Assembler<R: WaveRules> {
    rules: R,
    slots: Vec<R::Slot>,
    engine: Engine,
    reached: Reached,
}

impl<R: WaveRules> Assembler<R> {
    pub fn new(header: Header, rules: R) -> Self {
        let engine = Engine::with_setup(header, Setup::default());
        Self { slots: rules.slots(), rules, engine, reached: Reached::default() }
    }

    /// Fills a batch that has been delivered. Each slot's pieces go on to `follow` while they are in the cache.
    pub fn fill<F: Send>(
        &mut self,
        batch: &mut Batch,
        round: &Round,
        threads: Threads,
        followers: &mut [F],
        follow: impl Fn(&mut F, &mut SlotBatch) + Sync,
    ) {
        let Self { rules, slots, engine, .. } = self;
        let (before, reached) = (std::mem::replace(&mut self.reached, round.reached), round.reached);
        batch.recycle_pieces();
        std::mem::swap(&mut batch.records, &mut engine.records);
        let busy = rules.prepare(round, engine, Slots { slots, batches: &mut batch.slots, threads });

        // A token that is still to come can speak of the cycle before.
        let now = reached.clock - 1;
        let is_sweep = before.bytes / BYTES_PER_SWEEP != reached.bytes / BYTES_PER_SWEEP;
        let markers_may_follow = reached.bytes < MARKER_REACH;
        let jobs = slots.iter_mut().zip(&mut batch.slots).zip(followers).enumerate();
        let jobs = jobs.filter_map(|(number, ((slot, batch), follower))| {
            (busy >> number & 1 == 1 || R::live_track(slot).is_some()).then_some((slot, batch, follower))
        });
        threads.each(jobs.collect(), |(slot, batch, follower)| {
            let mut hand_on = HandOn {
                now,
                round_end: round.end(),
                is_trace_end: reached.is_end,
                least_instructions: if is_sweep { 0 } else { SHORT_PIECE },
                markers_may_follow,
                code: &engine.setup.code,
                batch,
            };
            rules.finish_slot(slot, round, &mut hand_on);
            follow(follower, batch);
        });

        let held = slots.iter_mut().filter_map(R::live_track).map(|track| track.held_since());
        batch.settled = if reached.is_end { reached.clock } else { held.fold(now, Cycle::min) };
        if reached.is_end {
            engine.finish();
        } else if !markers_may_follow {
            engine.release_records();
        }
        engine.leaps.judge_samples(&engine.records.realtime);
        std::mem::swap(&mut batch.records, &mut engine.records);
        self.count_waves(batch);
    }

    /// Numbers the round's new waves in the order in which they began.
    fn count_waves(&mut self, batch: &mut Batch) {
        let (summary, mut new_ids) = (&mut self.engine.summary, Vec::new());
        for piece in batch.slots.iter_mut().flat_map(|slot| &mut slot.pieces) {
            let lacks_start = piece.wave.entry.is_none();
            summary.waves_incomplete += u64::from(piece.end.is_some_and(|end| !end.complete || lacks_start));
            new_ids.push(&mut piece.wave.id);
        }
        new_ids.extend(self.slots.iter_mut().filter_map(R::live_track).map(Track::id_mut));
        new_ids.retain(|id| **id >= UNNUMBERED);
        new_ids.sort_unstable();
        for of_one_wave in new_ids.chunk_by_mut(|one, other| one == other) {
            of_one_wave.iter_mut().for_each(|id| **id = summary.waves_traced);
            summary.waves_traced += 1;
        }
    }

    pub fn into_summary(self) -> Summary {
        let (summary, end) =
            (Summary { time_leap: self.engine.leaps.largest, ..self.engine.summary }, self.reached);
        // Hardware stops on a whole line of its buffer, wherever in a token that is.
        let stopped_in_order = end.bytes.is_multiple_of(BUFFER_LINE) && summary.waves_unfinished == 0;
        let matters = |kind| !stopped_in_order && !matches!(kind, TokenKind::Stamp | TokenKind::Time);
        Summary { bytes: end.bytes, end: end.clock, cut_off: end.cut_off.is_some_and(matters), ..summary }
    }
}
