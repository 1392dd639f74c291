//! Opens files as people have them: plain, compressed with gzip or zstd, or, with the feature `archives`,
//! inside a `.zip` or `.tar`.
//!
//! A file's first bytes decide how it is read, never its name. A Git LFS pointer, a pipe or device, and data
//! that unpacks to more than its [`limit`] are refused. Every refusal is an [`io::Error`] that holds an
//! [`Error`]. Temporary files have no name, so nothing is left behind however the process ends.
//!
//! ```no_run
//! let mut trace = wavetap_unpack::stream("se0.att.zst".as_ref())?;
//! let core: std::fs::File = wavetap_unpack::open("core.app.1000.zst".as_ref())?;
//! # Ok::<(), std::io::Error>(())
//! ```
#![forbid(unsafe_code)]

#[cfg(feature = "archives")]
mod archive;
mod error;
mod spool;
mod stream;
mod zstd;

use std::borrow::Cow;
use std::fs::{self, File};
use std::io::{self, Read, Seek};
use std::path::Path;

#[cfg(feature = "archives")]
pub use archive::{Archive, Member};
pub use error::Error;
pub use stream::{LFS_POINTER, Stream};

/// Any file may unpack to this much.
const ALWAYS_ALLOWED_BYTES: u64 = 256 << 20;
/// Traces shrink to a tenth, and JSON to a fiftieth.
const MOST_RATIO: u64 = 1000;
/// Cores are mostly zeros, which take no room in a temporary file. This is more than a GPU's memory.
const MOST_SPARSE_BYTES: u64 = 512 << 30;

/// The most that `packed_bytes` may unpack to: 1,000 times as much, and in any case 256 MiB.
pub fn limit(packed_bytes: u64) -> u64 {
    packed_bytes.saturating_mul(MOST_RATIO).max(ALWAYS_ALLOWED_BYTES)
}

/// Reads a file from its start, unpacking it on the way if it is compressed.
pub fn stream(path: &Path) -> io::Result<Stream> {
    let (file, size) = regular_file(path)?;
    Stream::new(file, limit(size))
}

/// Reads a whole file, unpacked.
pub fn read(path: &Path) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    stream(path)?.read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Opens a file for seeking or mapping. A compressed one is first unpacked into a temporary file, in which
/// runs of zeros take no room. These do not count towards the [`limit`], up to a size of 512 GiB.
pub fn open(path: &Path) -> io::Result<File> {
    let (mut file, size) = regular_file(path)?;
    let stream = Stream::new(file.try_clone()?, MOST_SPARSE_BYTES)?;
    if stream.is_compressed() {
        tracing::debug!("unpacking {} into a temporary file", path.display());
        return spool::whole(stream, limit(size));
    }
    file.rewind()?;
    Ok(file)
}

/// A path without its `.gz`, `.zst` or other ending of compression, to tell what a file is by its name.
pub fn plain_name(path: &Path) -> Cow<'_, Path> {
    match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
        Some("gz" | "zst" | "zstd" | "xz" | "bz2" | "lz4") => path.with_extension("").into(),
        Some("tgz" | "tzst") => path.with_extension("tar").into(),
        _ => path.into(),
    }
}

/// Unpacks zstd data that lies within another file. The caller bounds how much it reads.
pub fn zstd_frame<'a>(packed: impl io::BufRead + 'a) -> impl Read + 'a {
    zstd::Frames::first_only(packed)
}

/// Opening a pipe may block, and a device may never end.
fn regular_file(path: &Path) -> io::Result<(File, u64)> {
    let metadata = fs::metadata(path)?;
    if !metadata.is_file() {
        return Err(Error::NotAFile.into());
    }
    Ok((File::open(path)?, metadata.len()))
}
