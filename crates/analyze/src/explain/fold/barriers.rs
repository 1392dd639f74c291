//! Which waves met at a barrier, and which of them came last.
//!
//! A trace does not name workgroups for certain, but the waves of one leave a barrier together.

use std::collections::BTreeMap;

use wavetap_decode::{Category, Wave};

use crate::explain::replay::{Role, Step};

/// Waves that leave a barrier within this many cycles of each other met there.
const RELEASE_WINDOW: u64 = 32;
const BATCH: usize = 256;
/// Beyond this, the older half is resolved even if a sleeping wave might still join it.
const MOST_PASSAGES: usize = 1 << 14;

/// One wave going through one barrier.
#[derive(Clone, Copy, Debug)]
struct Passage {
    /// The queue and the workgroup slot, as far as the trace has them.
    workgroup: (u8, Option<u8>),
    wave: u64,
    row: usize,
    arrived: u64,
    released: u64,
    delays: Delays,
}

/// A wave's two longest stretches of lost cycles since the barrier before, the longer first.
#[derive(Clone, Copy, Debug, Default)]
struct Delays([Delay; 2]);

#[derive(Clone, Copy, Debug, Default)]
struct Delay {
    row: usize,
    cycles: u64,
}

impl Delays {
    /// Where this wave lost most beyond what the other lost at the same instruction.
    fn beyond(&self, other: &Self) -> Delay {
        let excess = |Delay { row, cycles }| {
            let shared = other.0.iter().find(|delay| delay.row == row).map_or(0, |delay| delay.cycles);
            Delay { row, cycles: cycles.saturating_sub(shared) }
        };
        let [longest, second] = self.0.map(excess);
        if second.cycles > longest.cycles { second } else { longest }
    }
}

/// The meetings at one barrier. `Place` names an instruction.
#[derive(Clone, Debug, Default)]
pub struct Meetings<Place> {
    pub count: u64,
    /// The sum of the cycles from the first arrival to the last.
    pub spread: u64,
    /// How often each wave, by launch order, came last.
    pub last: BTreeMap<usize, u64>,
    /// How much of the spread is due to the last wave's delay at each instruction.
    pub delayed_at: BTreeMap<Place, u64>,
}

#[derive(Debug, Default)]
pub struct Barriers {
    open: Vec<Passage>,
    /// The passages that the last batch left.
    left: usize,
    by_row: BTreeMap<usize, Meetings<usize>>,
}

/// What one wave has done since its last barrier.
#[derive(Debug, Default)]
pub struct Approach {
    arrived: Option<u64>,
    delays: Delays,
}

impl Approach {
    #[inline]
    pub fn lose(&mut self, cycles: u64, row: usize) {
        let [longest, second] = self.delays.0;
        if cycles > second.cycles && self.arrived.is_none() {
            let delay = Delay { row, cycles };
            self.delays.0 = if cycles > longest.cycles { [delay, longest] } else { [longest, delay] };
        }
    }
}

impl Barriers {
    /// Takes a step at a barrier. Its signal, or on gfx9 its message, is the arrival.
    pub fn step(&mut self, step: &Step<'_>, wave: &Wave, approach: &mut Approach, is_gfx9: bool) {
        let arrived = *approach.arrived.get_or_insert(step.stall_start());
        if matches!(step.role, Role::BarrierSignal) || (is_gfx9 && step.category == Category::Message) {
            return;
        }
        self.open.push(Passage {
            workgroup: (wave.dispatcher, wave.workgroup),
            wave: wave.id,
            row: step.row,
            arrived,
            released: step.end(),
            delays: approach.delays,
        });
        *approach = Approach::default();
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
        passages.sort_unstable_by_key(|passage| (passage.workgroup, passage.released, passage.wave));
        let mut rest = &passages[..];
        while let [first, ..] = rest {
            let (meeting, later) = rest.split_at(meeting_size(rest));
            if first.released + RELEASE_WINDOW < horizon {
                self.count(meeting);
            } else {
                self.open.extend_from_slice(meeting);
            }
            rest = later;
        }
    }

    fn count(&mut self, meeting: &[Passage]) {
        let by_arrival = |passage: &&Passage| (passage.arrived, passage.wave);
        let (Some(first), Some(last)) =
            (meeting.iter().min_by_key(by_arrival), meeting.iter().max_by_key(by_arrival))
        else {
            return;
        };
        if first.wave == last.wave {
            return;
        }
        // Waves may meet at different instructions. The first to arrive is the one that loses most.
        let meetings = self.by_row.entry(first.row).or_default();
        let spread = last.arrived - first.arrived;
        meetings.count += 1;
        meetings.spread = meetings.spread.saturating_add(spread);
        *meetings.last.entry(meeting.iter().filter(|other| other.wave < last.wave).count()).or_default() += 1;
        let delay = last.delays.beyond(&first.delays);
        let blamed = meetings.delayed_at.entry(delay.row).or_default();
        *blamed = blamed.saturating_add(delay.cycles.min(spread));
    }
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
