use std::collections::{BTreeMap, VecDeque};

use wavetap_capture::fault::{Buffer, Home};
use wavetap_core::GpuAddress;

/// How many freed buffers are remembered.
const HISTORY: usize = 16_384;

/// The program's buffers, and those that it freed last.
#[derive(Default)]
pub struct Buffers {
    /// By the address that frees them, and by age, since the same host memory can be locked many times.
    live: BTreeMap<(u64, u64), Buffer>,
    freed: VecDeque<Buffer>,
    clock: u64,
}

impl Buffers {
    pub fn add(&mut self, key: u64, address: u64, size: u64, home: Home) {
        self.clock += 1;
        let buffer = Buffer { address: GpuAddress(address), size, home, allocated: self.clock, freed: None };
        self.live.insert((key, self.clock), buffer);
    }

    /// Frees the newest buffer at `key`, or with a `size`, all that start within it.
    pub fn remove(&mut self, key: u64, size: u64) {
        let last = key.saturating_add(size.saturating_sub(1));
        let newest_first = self.live.range((key, 0)..=(last, u64::MAX)).rev().map(|(key, _)| *key);
        let keys: Vec<_> = newest_first.take(if size == 0 { 1 } else { usize::MAX }).collect();
        self.clock += 1;
        let removed = keys.iter().filter_map(|key| self.live.remove(key));
        self.freed.extend(removed.map(|buffer| Buffer { freed: Some(self.clock), ..buffer }));
        self.freed.drain(..self.freed.len().saturating_sub(HISTORY));
    }

    pub fn all(&self) -> impl Iterator<Item = Buffer> {
        self.live.values().chain(&self.freed).copied()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn live(buffers: &Buffers) -> Vec<(u64, u64)> {
        buffers
            .all()
            .filter(|buffer| buffer.freed.is_none())
            .map(|buffer| (buffer.address.0, buffer.size))
            .collect()
    }

    #[test]
    fn memory_locked_twice_stays_until_unlocked_twice() {
        let mut buffers = Buffers::default();
        buffers.add(0x10, 0x1000, 64, Home::Host);
        buffers.add(0x10, 0x1000, 32, Home::Host);
        buffers.remove(0x10, 0);
        assert_eq!(live(&buffers), [(0x1000, 64)]);
    }

    #[test]
    fn one_unmap_frees_all_the_mappings_that_it_covers() {
        let mut buffers = Buffers::default();
        [0x1000, 0x2000, 0x3000]
            .into_iter()
            .for_each(|start| buffers.add(start, start, 0x1000, Home::Mapped));
        buffers.remove(0x1000, 0x2000);
        assert_eq!(live(&buffers), [(0x3000, 0x1000)]);
    }

    #[test]
    fn the_history_is_bounded() {
        let mut buffers = Buffers::default();
        for start in 0..=HISTORY as u64 {
            buffers.add(start, start, 1, Home::Gpu(0));
            buffers.remove(start, 0);
        }
        assert_eq!((buffers.all().count(), buffers.all().next().unwrap().address.0), (HISTORY, 1));
    }
}
