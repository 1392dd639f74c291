//! One file of an archive, which any number of threads can read at once.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use flate2::Crc;
use flate2::read::DeflateDecoder;

use crate::{Error, Stream, limit, spool};

/// Where an archive's bytes are.
#[derive(Debug)]
pub(super) struct Storage {
    place: Place,
    /// The archive's size on disk, which bounds what a file within it may unpack to.
    pub packed_size: u64,
}

#[derive(Debug)]
enum Place {
    /// It is opened for each read, so that a folder of archives does not use up the file descriptors.
    Disk(PathBuf),
    Temporary(File),
}

impl Storage {
    pub fn new(in_place: Option<&Path>, file: &File, packed_size: u64) -> io::Result<Arc<Self>> {
        let place = match in_place {
            Some(path) => Place::Disk(path.to_owned()),
            None => Place::Temporary(file.try_clone()?),
        };
        Ok(Arc::new(Self { place, packed_size }))
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Coding {
    Plain,
    Zip { is_deflated: bool, stored_size: u64, checksum: u32 },
    Unsupported(&'static str),
}

/// A file within an [`Archive`](super::Archive).
#[derive(Clone, Debug)]
pub struct Member {
    pub(super) storage: Arc<Storage>,
    pub(super) start: u64,
    pub(super) size: u64,
    pub(super) coding: Coding,
}

impl Member {
    /// The size that it would have once extracted, but no more than the archive may unpack to.
    pub fn size(&self) -> u64 {
        self.size.min(limit(self.storage.packed_size))
    }

    /// Reads it from its start, as [`stream`](crate::stream()) reads a file.
    pub fn stream(&self) -> io::Result<Stream> {
        let limit = limit(self.size.min(self.storage.packed_size));
        let (reader, checksum): (Box<dyn Read + Send>, _) = match self.coding {
            Coding::Plain => (self.stored(self.size)?, None),
            Coding::Zip { is_deflated: false, stored_size, checksum } => {
                (self.stored(stored_size)?, Some(checksum))
            }
            Coding::Zip { is_deflated: true, stored_size, checksum } => {
                (Box::new(DeflateDecoder::new(self.stored(stored_size)?)), Some(checksum))
            }
            Coding::Unsupported(what) => return Err(Error::Unsupported { what }.into()),
        };
        Stream::new(Checked { reader, left: self.size, checksum, sum: Crc::new() }, limit)
    }

    /// Copies it, unpacked, into a temporary file for seeking or mapping.
    pub fn open(&self) -> io::Result<File> {
        spool::whole(self.stream()?, limit(self.storage.packed_size))
    }

    fn stored(&self, size: u64) -> io::Result<Box<dyn Read + Send>> {
        Ok(match &self.storage.place {
            Place::Disk(path) => {
                let mut file = File::open(path)?;
                file.seek(SeekFrom::Start(self.start))?;
                Box::new(file.take(size))
            }
            Place::Temporary(_) => Box::new(Shared(self.storage.clone(), self.start).take(size)),
        })
    }
}

/// A position of its own in a temporary file, which has no name to open it again by.
struct Shared(Arc<Storage>, u64);

impl Read for Shared {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let Self(storage, position) = self;
        let Place::Temporary(file) = &storage.place else { return Ok(0) };
        #[cfg(unix)]
        let read = std::os::unix::fs::FileExt::read_at(file, buffer, *position);
        #[cfg(windows)]
        let read = std::os::windows::fs::FileExt::seek_read(file, buffer, *position);
        read.inspect(|&count| *position += count as u64)
    }
}

/// Fails unless the bytes have the size and the checksum that the archive states.
struct Checked {
    reader: Box<dyn Read + Send>,
    left: u64,
    checksum: Option<u32>,
    sum: Crc,
}

impl Checked {
    fn read_checked(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.reader.read(buffer)?;
        let too_long = || io::Error::other("the file is longer than its entry says");
        self.left = self.left.checked_sub(count as u64).ok_or_else(too_long)?;
        if self.checksum.is_some() {
            self.sum.update(&buffer[..count]);
        }
        match count == 0 && !buffer.is_empty() {
            true if self.left > 0 => {
                Err(io::Error::other(format!("the last {} bytes are missing", self.left)))
            }
            true if self.checksum.is_some_and(|stated| stated != self.sum.sum()) => {
                Err(io::Error::other("the checksum does not match"))
            }
            _ => Ok(count),
        }
    }
}

impl Read for Checked {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let format = if self.checksum.is_some() { "zip" } else { "tar" };
        self.read_checked(buffer).map_err(|error| Error::damaged(format, error))
    }
}
