use std::fmt;
use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom, Take};
use std::ops::Range;
use std::path::{Path, PathBuf};

use memmap2::{Mmap, MmapOptions};

const LEAST_MAPPED_BYTES: u64 = 1 << 20;

pub(crate) enum Contents {
    Read(Vec<u8>),
    Mapped(Mmap),
}

impl AsRef<[u8]> for Contents {
    fn as_ref(&self) -> &[u8] {
        match self {
            Self::Read(bytes) => bytes,
            Self::Mapped(bytes) => bytes,
        }
    }
}

/// A file, or a range of bytes within one.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Extent {
    path: PathBuf,
    part: Option<(u64, u64)>,
}

impl Extent {
    /// The whole file.
    pub fn file(path: impl Into<PathBuf>) -> Self {
        Self { path: path.into(), part: None }
    }

    /// A range of the file's bytes.
    pub fn part(path: impl Into<PathBuf>, bytes: Range<u64>) -> Self {
        Self { path: path.into(), part: Some((bytes.start, bytes.end.saturating_sub(bytes.start))) }
    }

    /// The file.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// How many bytes there are, or 0 if the file cannot be examined.
    pub fn size(&self) -> u64 {
        let file_size = fs::metadata(&self.path).map_or(0, |metadata| metadata.len());
        self.part.map_or(file_size, |(start, size)| size.min(file_size.saturating_sub(start)))
    }

    /// Opens the bytes for reading. Pipes and devices are refused, as they may block or never end.
    pub fn open(&self) -> io::Result<Take<File>> {
        if !fs::metadata(&self.path)?.is_file() {
            return Err(io::Error::new(io::ErrorKind::InvalidInput, "not a regular file"));
        }
        let mut file = File::open(&self.path)?;
        let (start, size) = self.part.unwrap_or((0, u64::MAX));
        file.seek(SeekFrom::Start(start))?;
        Ok(file.take(size))
    }

    /// All the bytes. Large extents are mapped, so that only the pages in use take memory: every rank of a
    /// job has its own copy of code objects of tens of megabytes, of which one kernel ran.
    #[allow(unsafe_code)]
    pub(crate) fn contents(&self) -> io::Result<Contents> {
        let size = self.size();
        if size < LEAST_MAPPED_BYTES {
            return self.read().map(Contents::Read);
        }
        let mut options = MmapOptions::new();
        options
            .offset(self.part.map_or(0, |(start, _)| start))
            .len(size.try_into().map_err(io::Error::other)?);
        // SAFETY: the mapping lies within the file and is only read. As in any program that maps its input,
        // the file must not be changed while it is open.
        let mapped = unsafe { options.map(self.open()?.get_ref()) };
        mapped.map(Contents::Mapped).or_else(|_| self.read().map(Contents::Read))
    }

    /// Reads all the bytes.
    pub fn read(&self) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        bytes.try_reserve_exact(usize::try_from(self.size()).unwrap_or(usize::MAX))?;
        self.open()?.read_to_end(&mut bytes)?;
        Ok(bytes)
    }
}

impl fmt::Display for Extent {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}", self.path.display())?;
        self.part.map_or(Ok(()), |(start, _)| write!(formatter, " at offset {start:#x}"))
    }
}

impl serde::Serialize for Extent {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
