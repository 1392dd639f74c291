//! Appending through a shared mapping. The bytes are the kernel's as soon as they are stored, so they
//! outlive the process, and an append makes no system call.

use std::fs::File;
use std::io::{self, Seek, SeekFrom, Write};

use memmap2::{MmapMut, MmapOptions};

const SMALLEST_STEP: usize = 4 << 10;
const LARGEST_STEP: usize = 256 << 10;

/// Room that `append` always leaves for `append_last`.
const RESERVE: usize = 32;

pub(super) struct MappedFile {
    file: File,
    /// The end of the file, from `window_offset` on. Its unused part holds spaces.
    window: Option<MmapMut>,
    window_offset: u64,
    used: usize,
}

impl MappedFile {
    pub(super) fn new(file: File) -> Self {
        Self { file, window: None, window_offset: 0, used: 0 }
    }

    pub(super) fn append(&mut self, bytes: &[u8]) -> io::Result<()> {
        if self.room().len() < bytes.len() + RESERVE {
            self.grow(bytes.len() + RESERVE)?;
        }
        self.append_last(bytes);
        Ok(())
    }

    /// Stores a few bytes without growing the file, if they fit.
    pub(super) fn append_last(&mut self, bytes: &[u8]) {
        if let Some(room) = self.room().get_mut(..bytes.len()) {
            room.copy_from_slice(bytes);
            self.used += bytes.len();
        }
    }

    /// Cuts off the unused end. Appending can go on afterwards.
    pub(super) fn trim(&mut self) -> io::Result<()> {
        (self.window, self.window_offset, self.used) = (None, self.end(), 0);
        self.file.set_len(self.window_offset)
    }

    fn end(&self) -> u64 {
        self.window_offset + self.used as u64
    }

    fn room(&mut self) -> &mut [u8] {
        self.window.as_mut().map_or(&mut [], |window| &mut window[self.used..])
    }

    fn grow(&mut self, needed: usize) -> io::Result<()> {
        let end = self.end();
        let step = usize::try_from(end).unwrap_or(LARGEST_STEP).clamp(SMALLEST_STEP, LARGEST_STEP);
        let length = step.max(needed);
        // Written and not left as a hole, so that a full disk is an error here and not a SIGBUS later.
        self.file.seek(SeekFrom::Start(end))?;
        self.file.write_all(&vec![b' '; length])?;
        #[expect(unsafe_code)]
        // SAFETY: this value made the file and is its only writer, and `trim` unmaps before it shortens it.
        let window = unsafe { MmapOptions::new().offset(end).len(length).map_mut(&self.file)? };
        (self.window, self.window_offset, self.used) = (Some(window), end, 0);
        Ok(())
    }
}
