//! Turns a wave's drafts into instructions, once the rotation is known.

use wavetap_core::Cycle;

use super::BEAT;
use super::rotation::{Correction, Rotation};
use super::tag;
use super::wave::Gfx9Wave;
use crate::cpu::accelerated;
use crate::scan::{Deal, Turn};
use crate::{Category, Instruction};

/// Ends an instruction no later than `time`, when the next one begins. Returns its end.
#[inline(always)]
fn trim(instruction: &mut Instruction, time: Cycle) -> Cycle {
    let most = (time - instruction.time).max(BEAT).min(i32::MAX.into()) as i32;
    instruction.duration = instruction.duration.min(most);
    instruction.stall = instruction.stall.min(instruction.duration as u32);
    instruction.end()
}

/// From a draft's issue to its end.
#[inline(always)]
fn busy_cycles(draft: &Instruction, tag: u32, rotation: impl Fn(Turn) -> u8) -> i64 {
    draft.duration.wrapping_sub(tag::shortening(tag, rotation(Deal::of_tag(tag).turn()))).into()
}

/// Nearly all drafts are timed here: the plain ones behind the instruction that leads the list. Returns how many.
#[inline(always)]
fn time_plain(list: &mut [Instruction], tags: &[u32], rotation: impl Fn(Turn) -> u8) -> usize {
    let Some((mut previous, drafts)) = list.split_first_mut() else { return 0 };
    let (mut end, count) = (previous.end(), drafts.len());
    for (index, (draft, &tag)) in drafts.iter_mut().zip(&tags[..count]).enumerate() {
        if tag & tag::PLAIN == 0 {
            return index;
        }
        let (issued, busy) = (draft.time, busy_cycles(draft, tag, &rotation));
        let ready = end.min(issued);
        previous.duration = (ready - previous.time) as i32;
        draft.time = ready.max(issued - i64::from(draft.stall));
        end = issued + busy;
        (draft.stall, draft.duration) = ((issued - draft.time) as u32, (end - draft.time) as i32);
        previous = draft;
    }
    count
}

impl Gfx9Wave {
    /// Times all that has had its tokens. A wait behind a pending instruction does not depend on that.
    pub fn time_round(&mut self, rotation: &Rotation) {
        self.pass_settled();
        self.time_before(self.tags.len(), rotation);
        for (tag, held) in self.tags.iter_mut().zip(&self.track.instructions).skip(self.pending) {
            *tag |= if held.category == Category::Pending { 0 } else { tag::WAIT | tag::TIMED };
        }
        self.track.timeline.close_waits(&self.open_waits, &self.wait_starts);
        self.open_waits.clear();
        self.wait_starts.clear();
    }

    /// The rotation must be known up to the `INST`s of these instructions.
    pub fn time_before(&mut self, end: usize, rotation: &Rotation) {
        accelerated(
            #[inline(always)]
            || {
                while self.timed < end {
                    self.time_with_care(rotation);
                    let (list, tags) =
                        (&mut self.track.instructions[self.timed - 1..end], &self.tags[self.timed..]);
                    self.timed += time_plain(list, tags, rotation.seen_from(self.simd));
                }
            },
        );
    }

    #[inline(always)]
    fn time_with_care(&mut self, rotation: &Rotation) {
        let (index, tag) = (self.timed, self.tags[self.timed]);
        self.timed += 1;
        let (earlier, [draft, ..]) = self.track.instructions.split_at_mut(index) else { return };
        let (issued, previous) = (draft.time, earlier.last_mut());
        match draft.category {
            _ if !tag & (tag::WAIT | tag::TIMED) == 0 => {}
            Category::Pending => {}
            Category::Immediate => {
                let had_its_inst = |previous: &&mut Instruction| {
                    previous.category != Category::Pending
                        && Deal::of_tag(self.tags[index - 1]).turn() <= Deal::of_tag(tag).turn()
                };
                if let Some(previous) = previous.filter(had_its_inst).filter(|_| tag & tag::ALONE == 0) {
                    draft.time = trim(previous, issued).min(issued);
                }
                draft.duration = ((issued + BEAT) - draft.time) as i32;
                draft.stall = draft.duration as u32;
                self.wait_starts.extend(self.track.timeline.keeps_spans.then_some(draft.time));
            }
            _ => {
                let end = issued + busy_cycles(draft, tag, rotation.seen_from(self.simd));
                let (ready, stalled_at) =
                    (previous.map(|previous| trim(previous, issued)), issued - i64::from(draft.stall));
                if draft.stall != 0 {
                    draft.time = ready.map_or(stalled_at, |ready| ready.max(stalled_at));
                }
                (draft.stall, draft.duration) =
                    ((issued - draft.time).max(0) as u32, (end - draft.time).max(BEAT) as i32);
            }
        }
    }

    /// Applies a correction once the instructions in front of `end` are timed. Returns whether the rotation moves on.
    pub fn correct(&mut self, end: usize, correction: Correction) -> bool {
        let instructions = &mut self.track.instructions;
        match (correction, instructions[..end].last_mut()) {
            (Correction::Overlap { issued }, Some(previous)) => return issued < previous.end(),
            (Correction::Trim { time }, Some(previous)) => _ = trim(previous, time),
            (Correction::Retry { index, end }, _) => {
                let retried = &mut instructions[index];
                let extra = (end - retried.end()).max(0);
                retried.duration = retried.duration.wrapping_add(extra as i32);
                retried.stall = retried.stall.wrapping_add(extra as u32);
            }
            (Correction::EndAt { end }, Some(previous)) => previous.duration = (end - previous.time) as i32,
            (_, None) => {}
        }
        false
    }
}
