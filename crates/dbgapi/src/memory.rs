//! The memory that stands behind a wave: a core file, a test's buffer or a live process.

use std::collections::BTreeMap;

use wavetap_core::GpuAddress;

use crate::Error;

/// The global address space of a process.
pub trait Memory {
    /// Fills as much of the start of `buffer` as can be read, and returns how many bytes that was.
    fn read_some(&self, address: GpuAddress, buffer: &mut [u8]) -> usize;

    /// Fills all of `buffer`.
    fn read(&self, address: GpuAddress, buffer: &mut [u8]) -> Result<(), Error> {
        let size = buffer.len();
        if self.read_some(address, buffer) == size { Ok(()) } else { Err(Error::Memory { address, size }) }
    }
}

/// Memory that can also be written.
pub trait MemoryMut: Memory {
    /// Writes all of `bytes`.
    fn write(&mut self, address: GpuAddress, bytes: &[u8]) -> Result<(), Error>;
}

impl<M: Memory + ?Sized> Memory for &M {
    fn read_some(&self, address: GpuAddress, buffer: &mut [u8]) -> usize {
        (**self).read_some(address, buffer)
    }
}

impl<M: Memory + ?Sized> Memory for &mut M {
    fn read_some(&self, address: GpuAddress, buffer: &mut [u8]) -> usize {
        (**self).read_some(address, buffer)
    }
}

impl<M: MemoryMut + ?Sized> MemoryMut for &mut M {
    fn write(&mut self, address: GpuAddress, bytes: &[u8]) -> Result<(), Error> {
        (**self).write(address, bytes)
    }
}

/// A slice is memory that starts at address 0.
impl Memory for [u8] {
    fn read_some(&self, address: GpuAddress, buffer: &mut [u8]) -> usize {
        let rest = usize::try_from(address.0).ok().and_then(|start| self.get(start..)).unwrap_or_default();
        let size = rest.len().min(buffer.len());
        buffer[..size].copy_from_slice(&rest[..size]);
        size
    }
}

impl MemoryMut for [u8] {
    fn write(&mut self, address: GpuAddress, bytes: &[u8]) -> Result<(), Error> {
        let rest = usize::try_from(address.0).ok().and_then(|start| self.get_mut(start..));
        let place = rest.and_then(|rest| rest.get_mut(..bytes.len()));
        place.ok_or(Error::Memory { address, size: bytes.len() })?.copy_from_slice(bytes);
        Ok(())
    }
}

/// Makes read-only memory writable, by keeping a small number of changed bytes aside.
#[derive(Clone, Debug)]
pub struct Overlay<M> {
    base: M,
    changes: BTreeMap<u64, u8>,
}

impl<M> Overlay<M> {
    /// An overlay with no changes yet.
    pub fn new(base: M) -> Self {
        Self { base, changes: BTreeMap::new() }
    }
}

impl<M: Memory> Memory for Overlay<M> {
    fn read_some(&self, address: GpuAddress, buffer: &mut [u8]) -> usize {
        let size = self.base.read_some(address, buffer);
        for (changed, &byte) in self.changes.range(address.0..address.0.saturating_add(size as u64)) {
            buffer[(changed - address.0) as usize] = byte;
        }
        size
    }
}

impl<M: Memory> MemoryMut for Overlay<M> {
    fn write(&mut self, address: GpuAddress, bytes: &[u8]) -> Result<(), Error> {
        self.base.read(address, &mut vec![0; bytes.len()])?;
        self.changes.extend((address.0..=u64::MAX).zip(bytes.iter().copied()));
        Ok(())
    }
}

/// Little-endian reads.
pub(crate) trait ReadValue: Memory {
    fn array<const N: usize>(&self, address: GpuAddress) -> Result<[u8; N], Error> {
        let mut bytes = [0; N];
        self.read(address, &mut bytes).map(|()| bytes)
    }

    fn u32(&self, address: GpuAddress) -> Result<u32, Error> {
        self.array(address).map(u32::from_le_bytes)
    }

    fn u64(&self, address: GpuAddress) -> Result<u64, Error> {
        self.array(address).map(u64::from_le_bytes)
    }
}

impl<M: Memory + ?Sized> ReadValue for M {}

/// Addresses come from damaged files, so sums wrap; the read that follows then fails.
pub(crate) fn after(address: GpuAddress, bytes: u64) -> GpuAddress {
    GpuAddress(address.0.wrapping_add(bytes))
}

/// Takes the little-endian fields of a structure in order. Fields past its end read as zero.
pub(crate) struct Fields<'a>(pub &'a [u8]);

impl Fields<'_> {
    fn take<const N: usize>(&mut self) -> [u8; N] {
        let (field, rest) = self.0.split_first_chunk().unwrap_or((&[0; N], &[]));
        let field = *field;
        self.0 = rest;
        field
    }

    pub fn skip(&mut self, bytes: usize) -> &mut Self {
        self.0 = self.0.get(bytes..).unwrap_or_default();
        self
    }

    pub fn u16(&mut self) -> u16 {
        u16::from_le_bytes(self.take())
    }

    pub fn u32(&mut self) -> u32 {
        u32::from_le_bytes(self.take())
    }

    pub fn u64(&mut self) -> u64 {
        u64::from_le_bytes(self.take())
    }

    pub fn address(&mut self) -> GpuAddress {
        GpuAddress(self.u64())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_overlay_changes_only_its_own_view() {
        let base = [1, 2, 3, 4];
        let mut overlay = Overlay::new(&base[..]);
        overlay.write(GpuAddress(1), &[8, 9]).unwrap();
        assert_eq!(overlay.array(GpuAddress(0)), Ok([1, 8, 9, 4]));
        assert_eq!(overlay.array(GpuAddress(2)), Ok([9, 4]));
        assert!(overlay.write(GpuAddress(3), &[0, 0]).is_err());
    }
}
