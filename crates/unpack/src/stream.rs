//! Tells from a file's first bytes how it is packed, and unpacks it.

use std::fmt;
use std::io::{self, BufReader, Cursor, Read};

use flate2::bufread::MultiGzDecoder;

use crate::{Error, zstd};

/// How the text starts that Git LFS leaves in place of a file.
pub const LFS_POINTER: &[u8] = b"version https://git-lfs.";
const PACKED_BUFFER_BYTES: usize = 64 << 10;

/// A file's bytes, unpacked if they were compressed.
pub struct Stream {
    reader: Box<dyn Read + Send>,
    /// The compression's name, if there is one.
    format: Option<&'static str>,
    limit: u64,
    unpacked: u64,
}

impl Stream {
    /// Takes bytes from anywhere. If they are compressed, they may unpack to `limit`.
    pub fn new(mut source: impl Read + Send + 'static, limit: u64) -> io::Result<Self> {
        let mut start = Vec::new();
        source.by_ref().take(LFS_POINTER.len() as u64).read_to_end(&mut start)?;
        let whole = Cursor::new(start.clone()).chain(source);
        let buffered = |whole| BufReader::with_capacity(PACKED_BUFFER_BYTES, whole);
        let unsupported = |what| Err(Error::Unsupported { what }.into());
        let (reader, format): (Box<dyn Read + Send>, _) = match start.as_slice() {
            LFS_POINTER => return Err(Error::LfsPointer.into()),
            [0x1f, 0x8b, 8, ..] => (Box::new(MultiGzDecoder::new(buffered(whole))), Some("gzip")),
            // The second is a frame to skip, with which `pzstd` begins.
            [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => {
                (Box::new(zstd::Frames::all(buffered(whole))), Some("zstd"))
            }
            [0xfd, b'7', b'z', b'X', b'Z', 0, ..] => return unsupported("compressed with xz"),
            [0x04, 0x22, 0x4d, 0x18, ..] => return unsupported("compressed with lz4"),
            [b'B', b'Z', b'h', _, b'1', b'A', b'Y', ..] => return unsupported("compressed with bzip2"),
            [b'7', b'z', 0xbc, 0xaf, 0x27, 0x1c, ..] => return unsupported("a 7z archive"),
            _ => (Box::new(whole), None),
        };
        Ok(Self { reader, format, limit, unpacked: 0 })
    }

    /// Whether the bytes are being unpacked.
    pub fn is_compressed(&self) -> bool {
        self.format.is_some()
    }
}

impl Read for Stream {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let Some(format) = self.format else { return self.reader.read(buffer) };
        let count = self.reader.read(buffer).map_err(|error| Error::damaged(format, error))?;
        self.unpacked += count as u64;
        if self.unpacked > self.limit {
            return Err(Error::TooLarge { limit: self.limit }.into());
        }
        Ok(count)
    }
}

impl fmt::Debug for Stream {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Stream").field("format", &self.format).finish_non_exhaustive()
    }
}
