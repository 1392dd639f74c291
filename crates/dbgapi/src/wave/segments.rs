//! LDS, scratch and generic addresses, as one wave sees them.

use wavetap_core::GpuAddress;

use super::Wave;
use crate::memory::after;
use crate::{AddressSpace, Error, Memory, MemoryMut, Region, Register};

/// The lanes' scratch is interleaved in runs of this many bytes.
const INTERLEAVE: u64 = 4;

/// An address in another space.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Converted {
    /// The address.
    pub address: u64,
    /// For how many bytes from there on the two spaces run side by side; 0 for a null pointer.
    pub contiguous_bytes: u64,
}

impl<M: Memory> Wave<M> {
    /// The saved copy of its workgroup's LDS.
    pub fn lds_region(&self) -> Option<Region> {
        self.context.lds
    }

    /// Its scratch memory. There is none if the queue and `flat_scratch` disagree on where it is.
    pub fn scratch_region(&self) -> Option<Region> {
        let architecture = self.architecture();
        let region = architecture.scratch_region(self.context.scratch?, &self.record)?;
        let agrees = !architecture.has_architected_flat_scratch()
            || self.scalar(Register::FLAT_SCRATCH) == Ok(region.address.0);
        agrees.then_some(region)
    }

    /// Fills as much of `buffer` as can be read, and returns how much that was. It is an error if
    /// that is nothing. Only per-lane addresses need a lane.
    pub fn read_memory(
        &self,
        space: AddressSpace,
        lane: Option<u32>,
        address: u64,
        buffer: &mut [u8],
    ) -> Result<usize, Error> {
        let (space, address) = space.resolve(address);
        let mut done = 0;
        while done < buffer.len() {
            let place = match self.locate(space, lane, address.saturating_add(done as u64)) {
                Ok(place) => place,
                Err(error) if done == 0 => return Err(error),
                Err(_) => break,
            };
            let size = place.size.min((buffer.len() - done) as u64) as usize;
            let read = self.memory.read_some(place.address, &mut buffer[done..done + size]);
            done += read;
            if done == 0 {
                return Err(Error::Memory { address: place.address, size });
            } else if read < size {
                break;
            }
        }
        Ok(done)
    }

    /// The address in the space `to` of the byte that has `address` in the space `from`.
    pub fn convert_address(
        &self,
        lane: Option<u32>,
        from: AddressSpace,
        address: u64,
        to: AddressSpace,
    ) -> Result<Converted, Error> {
        use AddressSpace::{Generic, Global, Local, PrivateWave};
        let unreachable = Error::OutOfReach { space: from, address };
        let (space, address) = from.resolve(address);
        let is_compatible = from == Generic || to == Generic || (space == Local) == (to == Local);
        if address == space.null_address() && is_compatible {
            return Ok(Converted { address: to.null_address(), contiguous_bytes: 0 });
        }
        let to_the_end = (space.last_address() - address).saturating_add(1);
        let (address, contiguous_bytes) = match (space, to) {
            _ if space == to => (address, to_the_end),
            (_, Generic) => (space.to_generic(address).ok_or(unreachable)?, to_the_end),
            (Local, _) | (_, Local) => return Err(unreachable),
            _ => {
                let place = self.locate(space, lane, address)?;
                let scratch = self.scratch_region().unwrap_or_default();
                let offset = scratch.offset_of(place.address).ok_or(unreachable)?;
                match to {
                    Global => (place.address.0, place.size),
                    PrivateWave => (offset, place.size.min(scratch.size - offset)),
                    _ => {
                        let own = self.lane_address(lane, offset)?.ok_or(unreachable)?;
                        (own, INTERLEAVE - offset % INTERLEAVE)
                    }
                }
            }
        };
        Ok(Converted { address, contiguous_bytes })
    }

    /// The global bytes that hold an address of a resolved space, as far as they run on.
    fn locate(&self, space: AddressSpace, lane: Option<u32>, address: u64) -> Result<Region, Error> {
        let (region, offset, longest) = match space {
            AddressSpace::Global | AddressSpace::Generic => {
                return Ok(Region {
                    address: GpuAddress(address),
                    size: (u64::MAX - address).saturating_add(1),
                });
            }
            AddressSpace::Local => (self.lds_region(), address, u64::MAX),
            AddressSpace::PrivateWave => (self.scratch_region(), address, u64::MAX),
            AddressSpace::PrivateLane => {
                let run = address / INTERLEAVE * u64::from(self.lane_count()) + self.checked_lane(lane)?;
                let within = address % INTERLEAVE;
                (self.scratch_region(), run * INTERLEAVE + within, INTERLEAVE - within)
            }
        };
        let region =
            region.filter(|region| offset < region.size).ok_or(Error::OutOfReach { space, address })?;
        Ok(Region { address: after(region.address, offset), size: longest.min(region.size - offset) })
    }

    /// The lane's own address for an offset into the wave's scratch, if that byte is the lane's.
    fn lane_address(&self, lane: Option<u32>, offset: u64) -> Result<Option<u64>, Error> {
        let (run, lanes) = (offset / INTERLEAVE, u64::from(self.lane_count()));
        Ok((run % lanes == self.checked_lane(lane)?)
            .then_some(run / lanes * INTERLEAVE + offset % INTERLEAVE))
    }

    fn checked_lane(&self, lane: Option<u32>) -> Result<u64, Error> {
        let lane_count = self.lane_count();
        lane.filter(|&lane| lane < lane_count).map(u64::from).ok_or(Error::InvalidLane { lane_count })
    }
}

impl<M: MemoryMut> Wave<M> {
    /// Writes `bytes`, up to the first that is out of reach. Only per-lane addresses need a lane.
    pub fn write_memory(
        &mut self,
        space: AddressSpace,
        lane: Option<u32>,
        address: u64,
        mut bytes: &[u8],
    ) -> Result<(), Error> {
        let (space, mut address) = space.resolve(address);
        while !bytes.is_empty() {
            let place = self.locate(space, lane, address)?;
            let (now, later) = bytes.split_at(place.size.min(bytes.len() as u64) as usize);
            self.memory.write(place.address, now)?;
            address = address.saturating_add(now.len() as u64);
            bytes = later;
        }
        Ok(())
    }
}
