//! Which wave slots of the engine are taken.

use std::collections::HashMap;

use wavetap_core::{Cycle, Pc, WavePlace};

use super::Pipe;
use super::code_map::CodeMap;
use crate::Occupancy;

/// What a start token says of its wave.
#[derive(Clone, Copy, Default)]
pub struct Launch {
    pub time: Cycle,
    pub place: WavePlace,
    pub pipe: Pipe,
    pub entry: Option<Pc>,
    pub workgroup: Option<u8>,
    pub cluster: u8,
}

impl Launch {
    fn record(self, start: bool) -> Occupancy {
        let Self { time, place, pipe: Pipe { me, pipe }, entry, workgroup, cluster } = self;
        Occupancy { time, place, start, unpaired: false, entry, me, pipe, workgroup, cluster }
    }
}

#[derive(Clone, Copy)]
struct Resident {
    entry: Option<Pc>,
}

pub struct Residents {
    slots: Vec<Option<Resident>>,
    switched_out: HashMap<WavePlace, Resident>,
    records: Vec<Occupancy>,
    seen: u64,
    running: u64,
    /// The slots in which a wave has ended.
    vacated: Vec<bool>,
    repeated_ends: u64,
}

/// Two arrays of 16 compute units, with 4 SIMDs of 32 slots.
const SLOTS: usize = 2 * 16 * 4 * 32;

fn index(place: WavePlace) -> usize {
    let cu = usize::from(place.cu / 128 * 16 + place.cu % 16);
    (cu * 4 + usize::from(place.simd % 4)) * 32 + usize::from(place.slot % 32)
}

impl Residents {
    pub fn new() -> Self {
        Self {
            slots: vec![None; SLOTS],
            switched_out: HashMap::new(),
            records: Vec::new(),
            seen: 0,
            running: 0,
            vacated: vec![false; SLOTS],
            repeated_ends: 0,
        }
    }

    pub fn is_taken(&self, place: WavePlace) -> bool {
        self.slots[index(place)].is_some()
    }

    pub fn start(&mut self, launch: Launch) {
        self.seen += 1;
        self.enter(launch);
    }

    fn enter(&mut self, launch: Launch) {
        self.set_entry(launch.place, launch.entry);
        self.records.push(launch.record(true));
    }

    pub fn set_entry(&mut self, place: WavePlace, entry: Option<Pc>) {
        self.running += u64::from(self.slots[index(place)].replace(Resident { entry }).is_none());
    }

    pub fn end(&mut self, time: Cycle, place: WavePlace) {
        let resident = self.slots[index(place)].take();
        let (entry, unpaired) = (resident.and_then(|resident| resident.entry), resident.is_none());
        self.seen += u64::from(unpaired);
        self.running -= u64::from(!unpaired);
        self.repeated_ends += u64::from(std::mem::replace(&mut self.vacated[index(place)], true) && unpaired);
        self.records.push(Occupancy { time, place, entry, unpaired, ..Occupancy::default() });
    }

    pub fn save(&mut self, launch: Launch) {
        if let Some(resident) = self.slots[index(launch.place)] {
            self.switched_out.insert(launch.place, resident);
            self.records.push(Launch { entry: resident.entry, ..launch }.record(false));
        }
    }

    pub fn restore(&mut self, launch: Launch) {
        let saved = self.switched_out.remove(&launch.place);
        self.seen += u64::from(saved.is_none());
        self.enter(Launch { entry: saved.and_then(|resident| resident.entry), ..launch });
    }

    pub fn release(&mut self, code: &CodeMap, into: &mut Vec<Occupancy>) {
        let resolve =
            |record: Occupancy| Occupancy { entry: record.entry.map(|pc| code.resolve_late(pc)), ..record };
        into.extend(self.records.drain(..).map(resolve));
    }

    /// Ends that followed an end in their slot, with no start between.
    pub fn repeated_ends(&self) -> u64 {
        self.repeated_ends
    }

    pub fn seen(&self) -> u64 {
        self.seen
    }

    pub fn running(&self) -> u64 {
        self.running
    }
}
