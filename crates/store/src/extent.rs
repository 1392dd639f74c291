use std::cmp::Ordering;
use std::fmt;
use std::fs::{self, File};
use std::hash::{Hash, Hasher};
use std::io::{self, Read, Seek, SeekFrom, Take};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use memmap2::{Mmap, MmapOptions};
use wavetap_unpack::{Member, Stream};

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

/// A file, or a range of bytes within one. The file may be compressed, and may lie in an archive.
#[derive(Clone, Debug)]
pub struct Extent {
    path: PathBuf,
    /// The start and size, in unpacked bytes.
    part: Option<(u64, u64)>,
    member: Option<Arc<Member>>,
}

impl Extent {
    /// The whole file.
    pub fn file(path: impl Into<PathBuf>) -> Self {
        Self { path: path.into(), part: None, member: None }
    }

    /// A range of the file's bytes.
    pub fn part(path: impl Into<PathBuf>, bytes: Range<u64>) -> Self {
        Self::file(path).range(bytes)
    }

    pub(crate) fn archived(path: PathBuf, member: Arc<Member>) -> Self {
        Self { path, part: None, member: Some(member) }
    }

    /// A range of the bytes of its whole file.
    pub(crate) fn range(&self, bytes: Range<u64>) -> Self {
        Self { part: Some((bytes.start, bytes.end.saturating_sub(bytes.start))), ..self.clone() }
    }

    /// The file. One in an archive has a path such as `run.zip/se0.att`, which is not on disk.
    pub fn path(&self) -> &Path {
        &self.path
    }

    pub(crate) fn member(&self) -> Option<&Member> {
        self.member.as_deref()
    }

    /// How many bytes there are, or 0 if the file cannot be examined. A `.gz` or `.zst` counts as packed.
    pub fn size(&self) -> u64 {
        let file_size = match &self.member {
            Some(member) => member.size(),
            None => fs::metadata(&self.path).map_or(0, |metadata| metadata.len()),
        };
        self.part.map_or(file_size, |(start, size)| size.min(file_size.saturating_sub(start)))
    }

    /// Opens the bytes as a file, which is a temporary one if they must be unpacked. Pipes and devices are
    /// refused, as they may block or never end.
    pub fn open(&self) -> io::Result<Take<File>> {
        let mut file = self.member().map_or_else(|| wavetap_unpack::open(&self.path), Member::open)?;
        let (start, size) = self.part.unwrap_or((0, u64::MAX));
        file.seek(SeekFrom::Start(start))?;
        Ok(file.take(size))
    }

    /// Reads the bytes from their start, unpacking them on the way.
    pub fn stream(&self) -> io::Result<Box<dyn Read + Send>> {
        let mut whole = self.whole_file()?;
        let Some((start, size)) = self.part else { return Ok(Box::new(whole)) };
        if self.member.is_none() && !whole.is_compressed() {
            return Ok(Box::new(self.open()?));
        }
        io::copy(&mut whole.by_ref().take(start), &mut io::sink())?;
        Ok(Box::new(whole.take(size)))
    }

    fn whole_file(&self) -> io::Result<Stream> {
        self.member().map_or_else(|| wavetap_unpack::stream(&self.path), Member::stream)
    }

    /// All the bytes. Large extents are mapped, so that only the pages in use take memory: a process has code
    /// objects of tens of megabytes, of which one kernel ran.
    #[allow(unsafe_code)]
    pub(crate) fn contents(&self) -> io::Result<Contents> {
        if self.size() < LEAST_MAPPED_BYTES {
            let start = self.start(LEAST_MAPPED_BYTES)?;
            if (start.len() as u64) < LEAST_MAPPED_BYTES {
                return Ok(Contents::Read(start));
            }
        }
        let file = self.open()?;
        let start = self.part.map_or(0, |(start, _)| start);
        let size = file.limit().min(file.get_ref().metadata()?.len().saturating_sub(start));
        let mut options = MmapOptions::new();
        options.offset(start).len(size.try_into().map_err(io::Error::other)?);
        // SAFETY: the mapping lies within the file and is only read. As in any program that maps its input,
        // the file must not be changed while it is open.
        let mapped = unsafe { options.map(file.get_ref()) };
        mapped.map(Contents::Mapped).or_else(|error| {
            tracing::debug!("reading {self}, which cannot be mapped: {error}");
            self.read().map(Contents::Read)
        })
    }

    /// Reads all the bytes.
    pub fn read(&self) -> io::Result<Vec<u8>> {
        self.start(u64::MAX)
    }

    /// Reads the first `count` bytes, or all if there are fewer.
    pub(crate) fn start(&self, count: u64) -> io::Result<Vec<u8>> {
        let (reader, mut bytes) = (self.stream()?, Vec::new());
        // An archive's word on a size is not to be trusted with memory.
        if self.member.is_none() {
            bytes.try_reserve_exact(usize::try_from(self.size().min(count)).unwrap_or(usize::MAX))?;
        }
        reader.take(count).read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    fn identity(&self) -> (&Path, Option<(u64, u64)>) {
        (&self.path, self.part)
    }
}

impl PartialEq for Extent {
    fn eq(&self, other: &Self) -> bool {
        self.identity() == other.identity()
    }
}

impl Eq for Extent {}

impl PartialOrd for Extent {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Extent {
    fn cmp(&self, other: &Self) -> Ordering {
        self.identity().cmp(&other.identity())
    }
}

impl Hash for Extent {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.identity().hash(state);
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

#[cfg(feature = "schema")]
wavetap_core::schema_like!(Extent, String);
