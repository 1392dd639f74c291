//! A mapped file that does not stay resident.
#![allow(unsafe_code, reason = "mapping a file is unsafe")]

use std::fs::File;
use std::io;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU32, AtomicU64};

use memmap2::Mmap;

/// Linux maps the cached pages around each one that is touched. Waves lie far apart, so without
/// letting go now and then, reading a few bytes of each would make all their registers resident.
const NEIGHBOURHOOD: u64 = 64 << 10;
const VISITS_BETWEEN_RELEASES: u32 = 32;

enum Contents {
    Mapped(Mmap),
    /// The start of a compressed file.
    Read(Vec<u8>),
}

pub(super) struct MappedFile {
    contents: Contents,
    last_neighbourhood: AtomicU64,
    visits: AtomicU32,
}

impl MappedFile {
    pub fn new(file: &File) -> io::Result<Self> {
        // SAFETY: the mapping is only read, and every offset is checked against its length. As in any
        // program that maps its input, the file must not be changed while it is open.
        let map = unsafe { Mmap::map(file) }?;
        Ok(Self::of(Contents::Mapped(map)))
    }

    pub fn of_bytes(bytes: Vec<u8>) -> Self {
        Self::of(Contents::Read(bytes))
    }

    fn of(contents: Contents) -> Self {
        Self { contents, last_neighbourhood: AtomicU64::new(0), visits: AtomicU32::new(0) }
    }

    fn all(&self) -> &[u8] {
        match &self.contents {
            Contents::Mapped(map) => map,
            Contents::Read(bytes) => bytes,
        }
    }

    pub fn len(&self) -> u64 {
        self.all().len() as u64
    }

    /// Up to `size` bytes from `offset` on.
    pub fn bytes(&self, offset: u64, size: usize) -> &[u8] {
        let neighbourhood = offset / NEIGHBOURHOOD;
        if self.last_neighbourhood.swap(neighbourhood, Relaxed).abs_diff(neighbourhood) > 0
            && self.visits.fetch_add(1, Relaxed) % VISITS_BETWEEN_RELEASES == VISITS_BETWEEN_RELEASES - 1
        {
            self.release_pages();
        }
        let rest = usize::try_from(offset).ok().and_then(|start| self.all().get(start..)).unwrap_or_default();
        &rest[..size.min(rest.len())]
    }

    fn release_pages(&self) {
        #[cfg(unix)]
        if let Contents::Mapped(map) = &self.contents {
            // SAFETY: the mapping is shared and never written, so a released page is read from the file
            // again with the same contents. Failure only leaves the pages resident.
            let _ = unsafe { map.unchecked_advise(memmap2::UncheckedAdvice::DontNeed) };
        }
    }
}
