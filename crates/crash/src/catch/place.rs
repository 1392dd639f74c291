use serde::Serialize;
use wavetap_capture::fault::Buffer;
use wavetap_core::GpuAddress;

use crate::addresses::{NULL_REACH, PAGE_SIZE};

/// An address counts as near a buffer within this distance, or within the buffer's own size.
const NEAR: u64 = 16 << 20;

/// The address of a memory fault, and where it lies.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Address {
    /// What the runtime reported.
    pub reported: GpuAddress,
    /// How many bytes further on the access may have been. Linux's driver reports only the page.
    pub uncertainty: u64,
    /// Each reading of it, the likeliest first. There is none for an address that is far from everything.
    pub places: Vec<Place>,
}

/// One reading of an address. Distances are those of the reported address.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "relation", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Place {
    /// A null pointer, perhaps with an index.
    Null {
        /// The distance from 0.
        bytes: u64,
    },
    /// In a buffer that is allocated, but that this GPU may not use in this way.
    Inside {
        /// The distance from its start.
        bytes: u64,
        /// The buffer.
        buffer: Buffer,
    },
    /// In a buffer that was freed.
    Freed {
        /// The distance from its start.
        bytes: u64,
        /// The buffer.
        buffer: Buffer,
    },
    /// After a buffer.
    Past {
        /// The distance from its end: 0 for the first byte that is not its own.
        bytes: u64,
        /// The buffer.
        buffer: Buffer,
    },
    /// Before a buffer.
    Before {
        /// The distance to its start.
        bytes: u64,
        /// The buffer.
        buffer: Buffer,
    },
    /// In memory of the process that the runtime was never told of.
    Host {
        /// The mapping's name, such as `[heap]`, or nothing if it is anonymous.
        mapping: String,
    },
}

impl Address {
    pub(super) fn locate(reported: GpuAddress, buffers: &[Buffer], host_mapping: Option<&str>) -> Self {
        let uncertainty = if reported.0.is_multiple_of(PAGE_SIZE) { PAGE_SIZE - 1 } else { 0 };
        let mut address = Self { reported, uncertainty, places: Vec::new() };
        let live: Vec<_> = buffers.iter().filter(|buffer| buffer.freed.is_none()).copied().collect();
        address.places = match live.iter().find(|buffer| address.touches(buffer)) {
            Some(&buffer) => vec![Place::Inside { bytes: address.offset_in(&buffer), buffer }],
            None if reported.0 < NULL_REACH && host_mapping.is_none() => {
                vec![Place::Null { bytes: reported.0 }]
            }
            None => address.guesses(buffers, &live, host_mapping),
        };
        address
    }

    fn guesses(&self, buffers: &[Buffer], live: &[Buffer], host_mapping: Option<&str>) -> Vec<Place> {
        let neighbours = self.neighbours(live);
        // Of two that are close, an exact address has a nearer one; a page does not.
        let adjacent = neighbours.iter().take_while(|neighbour| neighbour.distance < PAGE_SIZE);
        let adjacent: Vec<_> = adjacent.take(if self.uncertainty == 0 { 1 } else { 2 }).collect();
        let mut places: Vec<_> = adjacent.iter().map(|neighbour| neighbour.place.clone()).collect();

        if let Some(&buffer) =
            buffers.iter().filter(|buffer| self.touches(buffer)).max_by_key(|buffer| buffer.freed)
        {
            // Addresses are used again, so a buffer that was gone before its neighbour came may be chance.
            let is_stale =
                adjacent.first().is_some_and(|neighbour| Some(neighbour.buffer.allocated) > buffer.freed);
            places.insert(
                if is_stale { places.len() } else { 0 },
                Place::Freed { bytes: self.offset_in(&buffer), buffer },
            );
        }
        places.extend(host_mapping.map(|mapping| Place::Host { mapping: mapping.to_owned() }));
        if places.is_empty() {
            let is_near = |neighbour: &Neighbour| neighbour.distance <= neighbour.buffer.size.max(NEAR);
            places.extend(neighbours.into_iter().filter(is_near).map(|neighbour| neighbour.place));
        }
        places
    }

    /// The live buffers on either side, the nearer first.
    fn neighbours(&self, live: &[Buffer]) -> Vec<Neighbour> {
        let at = self.reported.0;
        let below = live.iter().filter(|buffer| end(buffer) <= at).max_by_key(|buffer| end(buffer));
        let above = live.iter().filter(|buffer| buffer.address.0 > at).min_by_key(|buffer| buffer.address);
        let past = below.map(|&buffer| {
            let bytes = at - end(&buffer);
            Neighbour { distance: bytes, buffer, place: Place::Past { bytes, buffer } }
        });
        let before = above.map(|&buffer| {
            let bytes = buffer.address.0 - at;
            Neighbour {
                distance: bytes.saturating_sub(self.uncertainty),
                buffer,
                place: Place::Before { bytes, buffer },
            }
        });
        let mut neighbours: Vec<_> = past.into_iter().chain(before).collect();
        neighbours.sort_by_key(|neighbour| neighbour.distance);
        neighbours
    }

    fn touches(&self, buffer: &Buffer) -> bool {
        buffer.address.0 <= self.reported.0 + self.uncertainty && self.reported.0 < end(buffer)
    }

    fn offset_in(&self, buffer: &Buffer) -> u64 {
        self.reported.0.saturating_sub(buffer.address.0)
    }
}

struct Neighbour {
    /// The least that the access can have missed it by.
    distance: u64,
    buffer: Buffer,
    place: Place,
}

fn end(buffer: &Buffer) -> u64 {
    buffer.address.0.saturating_add(buffer.size)
}

#[cfg(test)]
mod tests {
    use wavetap_capture::fault::Home;

    use super::*;

    const START: u64 = 0x7f00_0000_0000;
    const MIB: u64 = 1 << 20;

    fn buffer(offset: u64, size: u64, allocated: u64, freed: Option<u64>) -> Buffer {
        Buffer { address: GpuAddress(START + offset), size, home: Home::Gpu(0), allocated, freed }
    }

    fn places(address: u64, buffers: &[Buffer]) -> Vec<Place> {
        Address::locate(GpuAddress(address), buffers, None).places
    }

    #[test]
    fn an_exact_address_has_one_neighbour_and_a_guard_page_has_two() {
        let (low, high) = (buffer(0, 4 * MIB, 1, None), buffer(4 * MIB + PAGE_SIZE, MIB, 2, None));
        assert_eq!(places(START + 4 * MIB + 12, &[low, high]), [Place::Past { bytes: 12, buffer: low }]);
        assert_eq!(
            places(START + 4 * MIB + PAGE_SIZE - 4, &[low, high]),
            [Place::Before { bytes: 4, buffer: high }]
        );
        let both = [Place::Past { bytes: 0, buffer: low }, Place::Before { bytes: PAGE_SIZE, buffer: high }];
        assert_eq!(places(START + 4 * MIB, &[low, high]), both);
    }

    #[test]
    fn a_freed_buffer_outranks_a_neighbour_unless_it_was_gone_before_that_came() {
        let (live, address) = (buffer(0, MIB, 5, None), START + MIB + 8);
        let past = Place::Past { bytes: 8, buffer: live };
        let (recent, stale) = (buffer(MIB, MIB, 4, Some(6)), buffer(MIB, 2 * MIB, 1, Some(2)));
        assert_eq!(
            places(address, &[live, recent, stale]),
            [Place::Freed { bytes: 8, buffer: recent }, past.clone()]
        );
        assert_eq!(places(address, &[live, stale]), [past, Place::Freed { bytes: 8, buffer: stale }]);
    }

    #[test]
    fn a_live_buffer_hides_what_was_there_before() {
        let (freed, live) = (buffer(0, MIB, 1, Some(2)), buffer(0, MIB, 3, None));
        assert_eq!(places(START + 40, &[freed, live]), [Place::Inside { bytes: 40, buffer: live }]);
    }

    #[test]
    fn small_addresses_are_null_and_far_ones_are_nowhere() {
        let buffers = [buffer(0, MIB, 1, None)];
        assert_eq!(places(0x2000, &buffers), [Place::Null { bytes: 0x2000 }]);
        assert_eq!(places(START + 9 * MIB, &buffers), [Place::Past { bytes: 8 * MIB, buffer: buffers[0] }]);
        for far in [0xdead_0000, START + 100 * MIB, u64::MAX, u64::MAX - (PAGE_SIZE - 1)] {
            assert_eq!(places(far, &buffers), []);
        }
    }

    #[test]
    fn host_memory_outranks_a_distant_buffer() {
        let address =
            Address::locate(GpuAddress(START + 9 * MIB), &[buffer(0, MIB, 1, None)], Some("[heap]"));
        assert_eq!(address.places, [Place::Host { mapping: "[heap]".into() }]);
        let low = Address::locate(GpuAddress(2 * MIB), &[], Some("app"));
        assert_eq!(low.places, [Place::Host { mapping: "app".into() }], "lld puts programs at 2 MiB");
    }
}
