//! Which code object lies at which GPU address.

use std::collections::{BTreeMap, HashMap};

use wavetap_core::{GpuAddress, Pc};

use crate::LoadedCode;

#[derive(Clone, Default)]
pub struct CodeMap {
    active: HashMap<u64, LoadedCode>,
    live: Ranges,
    /// The objects that were loaded before the trace began. Their markers can come after the first waves.
    from_start: Ranges,
}

impl CodeMap {
    /// Returns the object, unless it is loaded already.
    pub fn load(&mut self, code: LoadedCode, from_start: bool) -> Option<LoadedCode> {
        if self.active.contains_key(&code.id) {
            return None;
        }
        self.active.insert(code.id, code);
        self.live.add(code);
        if from_start {
            self.from_start.add(code);
        }
        Some(code)
    }

    pub fn unload(&mut self, id: u64) -> Option<LoadedCode> {
        let code = self.active.remove(&id)?;
        if let Some(holder) = self.live.holding(code.address) {
            self.live.0.remove(&holder.address);
        }
        Some(code)
    }

    /// In the order of their addresses.
    pub fn loaded(&self) -> impl Iterator<Item = LoadedCode> {
        self.live.0.values().copied()
    }

    pub fn translate(&self, address: GpuAddress) -> Pc {
        self.live.translate(address)
    }

    /// Tries again for a PC that was in no object when it was seen.
    pub fn resolve_late(&self, pc: Pc) -> Pc {
        if pc.code_object == 0 { self.from_start.translate(GpuAddress(pc.address)) } else { pc }
    }
}

/// Ranges that do not overlap, by their first address.
#[derive(Clone, Default)]
struct Ranges(BTreeMap<GpuAddress, LoadedCode>);

impl Ranges {
    /// A new range evicts those that it overlaps.
    fn add(&mut self, code: LoadedCode) {
        let Some(last_offset) = code.size.checked_sub(1) else { return };
        let last = GpuAddress(code.address.0.saturating_add(last_offset));
        let first = self.holding(code.address).unwrap_or(code).address;
        self.0.extract_if(first..=last, |_, _| true).for_each(drop);
        self.0.insert(code.address, code);
    }

    fn holding(&self, address: GpuAddress) -> Option<LoadedCode> {
        let (start, code) = self.0.range(..=address).next_back()?;
        (address.0 - start.0 < code.size).then_some(*code)
    }

    fn translate(&self, address: GpuAddress) -> Pc {
        self.holding(address)
            .map_or(Pc::absolute(address), |code| Pc::new(code.id, address.0 - code.address.0))
    }
}
