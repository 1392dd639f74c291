//! Which waves met at a barrier, which of them came last, and what that one was doing.
//!
//! A trace does not name workgroups for certain, but the waves of one leave a barrier together.

use std::collections::BTreeMap;

use super::approach::{Delay, Passage};
use super::costs::add;
use crate::explain::Cause;

/// Waves that leave a barrier within this many cycles of each other met there.
const RELEASE_WINDOW: u64 = 32;
const BATCH: usize = 256;
/// Beyond this, the older half is resolved even if a sleeping wave might still join it. Decoded output delivers
/// each wave whole, so there is room for the passages of a compute unit's long waves.
const MOST_PASSAGES: usize = 1 << 16;

/// The meetings at one barrier. `Place` names an instruction.
#[derive(Clone, Debug, Default)]
pub struct Meetings<Place> {
    pub count: u64,
    /// The sum of the cycles from the first arrival to the last.
    pub spread: u64,
    /// How often each wave, by launch order, came last.
    pub last: BTreeMap<usize, u64>,
    /// The meetings at which waves shared a SIMD, and those of them at which they were at the same barrier.
    pub shared: u64,
    pub in_lockstep: u64,
    /// The wave cycles spent here before the last wave came, by what that did longer than the first to come here.
    pub root_causes: [f64; Cause::COUNT],
    /// The part of those that belongs to single instructions.
    pub delayed_at: BTreeMap<(Place, Cause), f64>,
}

impl<Place: Ord> Meetings<Place> {
    pub fn add<Other>(&mut self, more: Meetings<Other>, place_of: impl Fn(Other) -> Option<Place>) {
        self.count += more.count;
        add(&mut self.spread, more.spread);
        self.shared += more.shared;
        self.in_lockstep += more.in_lockstep;
        self.root_causes.iter_mut().zip(more.root_causes).for_each(|(sum, more)| *sum += more);
        more.last.into_iter().for_each(|(wave, times)| *self.last.entry(wave).or_default() += times);
        for ((place, cause), cycles) in more.delayed_at {
            if let Some(place) = place_of(place) {
                *self.delayed_at.entry((place, cause)).or_default() += cycles;
            }
        }
    }
}

#[derive(Debug, Default)]
pub struct Barriers {
    open: Vec<Passage>,
    /// The passages that the last batch left.
    left: usize,
    by_row: BTreeMap<usize, Meetings<usize>>,
    lateness: Lateness,
}

impl Barriers {
    pub fn add(&mut self, passages: &mut Vec<Passage>) {
        self.open.append(passages);
    }

    /// Resolves a batch, if one is due. All barriers entered before `horizon` have been reported.
    pub fn advance(&mut self, horizon: u64) {
        if self.open.len() >= 2 * self.left + BATCH {
            self.resolve(horizon);
            if self.open.len() > MOST_PASSAGES {
                let mut releases: Vec<_> = self.open.iter().map(|passage| passage.released).collect();
                self.resolve(*releases.select_nth_unstable(self.open.len() / 2).1 + 2 * RELEASE_WINDOW);
            }
            self.left = self.open.len();
        }
    }

    pub fn finish(&mut self) -> BTreeMap<usize, Meetings<usize>> {
        self.resolve(u64::MAX);
        std::mem::take(&mut self.by_row)
    }

    fn resolve(&mut self, horizon: u64) {
        let mut passages = std::mem::take(&mut self.open);
        passages.sort_by_cached_key(|passage| (passage.workgroup, passage.released, passage.wave));
        let mut passages = passages.into_iter();
        while let [first, ..] = passages.as_slice() {
            let (size, is_over) =
                (meeting_size(passages.as_slice()), first.released + RELEASE_WINDOW < horizon);
            if is_over {
                self.count(&passages.as_slice()[..size]);
                passages.nth(size - 1);
            } else {
                self.open.extend(passages.by_ref().take(size));
            }
        }
    }

    fn count(&mut self, meeting: &[Passage]) {
        let by_arrival = |passage: &&Passage| (passage.arrived, passage.wave);
        let (Some(first), Some(last), 2..) =
            (meeting.iter().min_by_key(by_arrival), meeting.iter().max_by_key(by_arrival), meeting.len())
        else {
            return;
        };
        let rank = meeting.iter().filter(|other| other.wave < last.wave).count();
        let lockstep = is_lockstep(meeting);
        // Waves may meet at different instructions, and the meeting counts at each.
        for (index, passage) in meeting.iter().enumerate() {
            if meeting[..index].iter().any(|earlier| earlier.row == passage.row) {
                continue;
            }
            let meetings = self.by_row.entry(passage.row).or_default();
            meetings.count += 1;
            add(&mut meetings.spread, last.arrived - first.arrived);
            *meetings.last.entry(rank).or_default() += 1;
            meetings.shared += u64::from(lockstep.is_some());
            meetings.in_lockstep += u64::from(lockstep == Some(true));
            let held = |here: &Passage| {
                (last.arrived - here.arrived).min(here.spent[Cause::Barrier as usize].into())
            };
            let here = || meeting.iter().filter(|other| other.row == passage.row);
            let waited: u64 = here().map(held).sum();
            if let Some(earliest) = here().min_by_key(by_arrival).filter(|_| waited > 0) {
                self.lateness.compare(last, earliest);
                self.lateness.share_out(waited, meetings);
            }
        }
    }
}

/// What the last wave of a meeting did for longer than the first.
#[derive(Debug, Default)]
struct Lateness {
    /// Indexed by `cause as usize`.
    causes: [u32; Cause::COUNT],
    delays: Vec<Delay>,
    /// The first wave's delays by row, while they are compared.
    shared: Vec<u32>,
}

impl Lateness {
    fn compare(&mut self, last: &Passage, first: &Passage) {
        self.causes = std::array::from_fn(|cause| last.spent[cause].saturating_sub(first.spent[cause]));
        self.causes[Cause::Barrier as usize] = 0;
        for delay in &first.delays {
            let row = delay.row as usize;
            self.shared.resize(self.shared.len().max(row + 1), 0);
            self.shared[row] = self.shared[row].saturating_add(delay.cycles);
        }
        self.delays.clear();
        for &delay in &last.delays {
            let shared = self.shared.get_mut(delay.row as usize).map_or(0, |left| {
                let taken = delay.cycles.min(*left);
                *left -= taken;
                taken
            });
            if shared < delay.cycles && self.causes[delay.cause as usize] > 0 {
                self.delays.push(Delay { cycles: delay.cycles - shared, ..delay });
            }
        }
        first.delays.iter().for_each(|delay| self.shared[delay.row as usize] = 0);
    }

    /// Divides the cycles that waves waited among the causes, and each cause's among its instructions.
    fn share_out(&self, waited: u64, meetings: &mut Meetings<usize>) {
        let excess: f64 = self.causes.iter().copied().map(f64::from).sum();
        if excess == 0.0 {
            // A wave that did nothing for longer was launched later.
            meetings.root_causes[Cause::Idle as usize] += waited as f64;
            return;
        }
        let each = waited as f64 / excess;
        meetings
            .root_causes
            .iter_mut()
            .zip(self.causes)
            .for_each(|(sum, cycles)| *sum += each * f64::from(cycles));
        let mut listed = [0.0; Cause::COUNT];
        self.delays.iter().for_each(|delay| listed[delay.cause as usize] += f64::from(delay.cycles));
        for &Delay { row, cycles, cause } in &self.delays {
            let fitting = (f64::from(self.causes[cause as usize]) / listed[cause as usize]).min(1.0);
            *meetings.delayed_at.entry((row as usize, cause)).or_default() +=
                each * fitting * f64::from(cycles);
        }
    }
}

/// Whether the waves that share a SIMD were at the same barrier, if any do.
fn is_lockstep(meeting: &[Passage]) -> Option<bool> {
    let with_partner = |(index, passage): (usize, &Passage)| {
        meeting[..index]
            .iter()
            .find(|earlier| earlier.simd() == passage.simd())
            .map(|partner| partner.row == passage.row)
    };
    meeting.iter().enumerate().filter_map(with_partner).reduce(|one, other| one && other)
}

/// How many of the passages at the front were released together with the first.
fn meeting_size(passages: &[Passage]) -> usize {
    let joins = |&(index, passage): &(usize, &Passage)| {
        passage.workgroup == passages[0].workgroup
            && passage.released <= passages[0].released + RELEASE_WINDOW
            && passages[..index].iter().all(|earlier| earlier.wave != passage.wave)
    };
    passages.iter().enumerate().take_while(joins).count()
}
