//! A mapped file that does not stay resident.
#![allow(unsafe_code, reason = "mapping a file is unsafe")]

use std::fs::{self, File};
use std::io;
use std::path::Path;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU32, AtomicU64};

use memmap2::Mmap;

/// Linux maps the cached pages around each one that is touched. Waves lie far apart, so without
/// letting go now and then, reading a few bytes of each would make all their registers resident.
const NEIGHBOURHOOD: u64 = 64 << 10;
const VISITS_BETWEEN_RELEASES: u32 = 32;

pub(super) struct MappedFile {
    map: Mmap,
    last_neighbourhood: AtomicU64,
    visits: AtomicU32,
}

impl MappedFile {
    pub fn open(path: &Path) -> io::Result<Self> {
        // Opening a named pipe would block.
        if !fs::metadata(path)?.is_file() {
            return Err(io::Error::other("it is not a regular file"));
        }
        let file = File::open(path)?;
        // SAFETY: the mapping is only read, and every offset is checked against its length. As in any
        // program that maps its input, the file must not be changed while it is open.
        let map = unsafe { Mmap::map(&file) }?;
        Ok(Self { map, last_neighbourhood: AtomicU64::new(0), visits: AtomicU32::new(0) })
    }

    pub fn len(&self) -> u64 {
        self.map.len() as u64
    }

    /// Up to `size` bytes from `offset` on.
    pub fn bytes(&self, offset: u64, size: usize) -> &[u8] {
        let neighbourhood = offset / NEIGHBOURHOOD;
        if self.last_neighbourhood.swap(neighbourhood, Relaxed).abs_diff(neighbourhood) > 0
            && self.visits.fetch_add(1, Relaxed) % VISITS_BETWEEN_RELEASES == VISITS_BETWEEN_RELEASES - 1
        {
            self.release_pages();
        }
        let rest = usize::try_from(offset).ok().and_then(|start| self.map.get(start..)).unwrap_or_default();
        &rest[..size.min(rest.len())]
    }

    fn release_pages(&self) {
        #[cfg(unix)]
        // SAFETY: the mapping is shared and never written, so a released page is read from the file
        // again with the same contents. Failure only leaves the pages resident.
        let _ = unsafe { self.map.unchecked_advise(memmap2::UncheckedAdvice::DontNeed) };
    }
}
