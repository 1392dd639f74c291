//! Allocations, and each GPU's view of them. An access that no mapping covers is a memory fault.

use std::collections::BTreeMap;
use std::ffi::CStr;
use std::ptr;
use std::sync::atomic::AtomicU64;

use crate::chip::Gpu;

pub const MEMORY_FILE: &CStr = c"wavetap-gpu-memory";
pub const MEMORY_FILE_BYTES: u64 = 256 << 30;
pub const VRAM_BYTES: u64 = 8 << 30;
pub const PAGE_BYTES: u64 = 4096;

pub struct Memory {
    window: usize,
    /// Offsets in the memory file are never used twice, so that new memory is zero.
    next_offset: u64,
    /// By GPU address, which is also the handle.
    allocations: BTreeMap<u64, Allocation>,
}

pub struct Allocation {
    pub bytes: u64,
    pub backing: Backing,
    pub writable: bool,
    /// The GPU whose VRAM it uses.
    pub vram_of: Option<Gpu>,
    pub mapped_on: Vec<Gpu>,
}

#[derive(Clone, Copy)]
pub enum Backing {
    File {
        offset: u64,
    },
    Host {
        address: u64,
    },
    /// Doorbells and registers, which simulated GPUs never touch.
    None,
}

/// An access that the page tables refuse.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fault {
    pub address: u64,
    pub read_only: bool,
}

impl Memory {
    pub fn new(window: usize) -> Self {
        Self { window, next_offset: PAGE_BYTES, allocations: BTreeMap::new() }
    }

    /// Sets aside a part of the memory file.
    pub fn reserve(&mut self, bytes: u64) -> Option<u64> {
        let offset = self.next_offset;
        let end = offset.checked_add(bytes)?.checked_next_multiple_of(PAGE_BYTES)?;
        self.next_offset = Some(end).filter(|&end| end <= MEMORY_FILE_BYTES)?;
        Some(offset)
    }

    pub fn insert(&mut self, address: u64, allocation: Allocation) {
        self.allocations.insert(address, allocation);
    }

    pub fn remove(&mut self, address: u64) -> Option<Allocation> {
        let allocation = self.allocations.remove(&address)?;
        if let Backing::File { offset } = allocation.backing {
            let start = (self.window + offset as usize) as *mut libc::c_void;
            // SAFETY: the range lies in our window, and nothing uses it any more.
            unsafe { libc::madvise(start, allocation.bytes as usize, libc::MADV_REMOVE) };
        }
        Some(allocation)
    }

    /// Shows a GPU a part of the memory file that another allocation owns.
    pub fn add_alias(&mut self, gpu: Gpu, address: u64, bytes: u64, offset: u64) {
        let backing = Backing::File { offset };
        let alias = Allocation { bytes, backing, writable: true, vram_of: None, mapped_on: Vec::new() };
        self.allocations.entry(address).or_insert(alias).mapped_on.push(gpu);
    }

    pub fn remove_alias(&mut self, gpu: Gpu, address: u64) {
        let Some(alias) = self.allocations.get_mut(&address) else { return };
        alias.mapped_on.retain(|&other| other != gpu);
        if alias.mapped_on.is_empty() {
            self.allocations.remove(&address);
        }
    }

    pub fn get_mut(&mut self, address: u64) -> Option<&mut Allocation> {
        self.allocations.get_mut(&address)
    }

    pub fn free_vram(&self, gpu: Gpu) -> u64 {
        let used = self.allocations.values().filter(|allocation| allocation.vram_of == Some(gpu));
        VRAM_BYTES.saturating_sub(used.map(|allocation| allocation.bytes).sum())
    }

    pub fn seen_by(&self, gpu: Gpu) -> View<'_> {
        View { memory: self, gpu }
    }
}

/// The address space of one GPU. The runtime cannot free anything while it exists.
#[derive(Clone, Copy)]
pub struct View<'a> {
    memory: &'a Memory,
    gpu: Gpu,
}

/// Numbers, for which every bit pattern is valid.
pub trait Plain: Copy {}
impl Plain for u8 {}
impl Plain for u16 {}
impl Plain for u32 {}
impl Plain for u64 {}
impl Plain for [u32; 16] {}

impl<'a> View<'a> {
    /// The start of the allocation that holds `address`.
    pub fn allocation_start(self, address: u64) -> Result<u64, Fault> {
        self.allocation(address).map(|(start, _)| start)
    }

    pub fn check(self, address: u64, bytes: u64, write: bool) -> Result<(), Fault> {
        self.translate(address, bytes, write).map(drop)
    }

    pub fn read<T: Plain>(self, address: u64) -> Result<T, Fault> {
        let host = self.translate(address, size_of::<T>() as u64, false)?;
        // SAFETY: the bytes are mapped, and any value is valid.
        Ok(unsafe { host.cast::<T>().read_unaligned() })
    }

    pub fn read_many<T: Plain>(self, address: u64, count: u64) -> Result<Vec<T>, Fault> {
        (0..count).map(|index| self.read(address + index * size_of::<T>() as u64)).collect()
    }

    pub fn write<T: Plain>(self, address: u64, value: T) -> Result<(), Fault> {
        self.fill(address, value, 1)
    }

    pub fn fill<T: Plain>(self, address: u64, value: T, count: u64) -> Result<(), Fault> {
        let host = self.translate(address, count * size_of::<T>() as u64, true)?.cast::<T>();
        // SAFETY: all `count` values lie in a writable mapping.
        (0..count as usize).for_each(|index| unsafe { host.add(index).write_unaligned(value) });
        Ok(())
    }

    /// Writes `data`, then zeros up to `bytes`.
    pub fn write_padded(self, address: u64, data: &[u8], bytes: u64) -> Result<(), Fault> {
        let padding = (bytes as usize).checked_sub(data.len()).expect("the data fits");
        let host = self.translate(address, bytes, true)?;
        // SAFETY: `bytes` bytes are mapped and writable there, apart from `data`.
        unsafe {
            ptr::copy_nonoverlapping(data.as_ptr(), host, data.len());
            ptr::write_bytes(host.add(data.len()), 0, padding);
        }
        Ok(())
    }

    pub fn copy(self, from: u64, to: u64, bytes: u64) -> Result<(), Fault> {
        let (from, to) = (self.translate(from, bytes, false)?, self.translate(to, bytes, true)?);
        // SAFETY: both ranges are mapped, and may overlap.
        unsafe { ptr::copy(from, to, bytes as usize) };
        Ok(())
    }

    /// A word that the host reads or writes at the same time.
    pub fn atomic(self, address: u64) -> Result<&'a AtomicU64, Fault> {
        assert!(address.is_multiple_of(8), "atomic access to {address:#x}");
        // SAFETY: the word is aligned, and stays mapped while the memory is borrowed.
        Ok(unsafe { AtomicU64::from_ptr(self.translate(address, 8, true)?.cast()) })
    }

    fn allocation(self, address: u64) -> Result<(u64, &'a Allocation), Fault> {
        let below = self.memory.allocations.range(..=address).next_back();
        below
            .map(|(&start, allocation)| (start, allocation))
            .filter(|(start, allocation)| {
                address - start < allocation.bytes && allocation.mapped_on.contains(&self.gpu)
            })
            .ok_or(Fault { address, read_only: false })
    }

    fn translate(self, address: u64, bytes: u64, write: bool) -> Result<*mut u8, Fault> {
        let (start, allocation) = self.allocation(address)?;
        let inside = address - start;
        if bytes > allocation.bytes - inside {
            return Err(Fault { address: start + allocation.bytes, read_only: false });
        }
        if write && !allocation.writable {
            return Err(Fault { address, read_only: true });
        }
        match allocation.backing {
            Backing::File { offset } => Ok((self.memory.window as u64 + offset + inside) as *mut u8),
            Backing::Host { address } => Ok((address + inside) as *mut u8),
            Backing::None => Err(Fault { address, read_only: false }),
        }
    }
}
