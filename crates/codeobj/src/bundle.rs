//! Clang offload bundles: one code object for each GPU behind an index, compressed as a whole or not.

use std::io::Read;
use std::ops::Range;

use wavetap_core::Target;

use crate::Error;
use crate::elf::range_in;

const MAGIC: &[u8] = b"__CLANG_OFFLOAD_BUNDLE__";
const COMPRESSED_MAGIC: &[u8] = b"CCOB";
const ZLIB: u64 = 0;
const ZSTD: u64 = 1;
const HASH_BYTES: usize = 8;

/// A bundle, by its place in a file.
#[derive(Clone, Debug)]
pub(crate) enum Bundle {
    Plain(Vec<Entry>),
    Compressed(Compressed),
}

#[derive(Clone, Debug)]
pub(crate) struct Entry {
    /// The GPU that the index names. A code object outside a bundle has none.
    pub target: Option<Target>,
    pub range: Range<usize>,
}

#[derive(Clone, Debug)]
pub(crate) struct Compressed {
    packed: Range<usize>,
    method: u64,
    pub unpacked_size: u64,
}

pub(crate) fn starts(bytes: &[u8]) -> bool {
    bytes.starts_with(MAGIC) || bytes.starts_with(COMPRESSED_MAGIC)
}

/// The bundles in a part of a file. A linker puts one for each source file after another, with padding.
pub(crate) fn all_in(file: &[u8], within: Range<usize>) -> Result<Vec<Bundle>, Error> {
    let file = &file[..within.end];
    let (mut bundles, mut offset) = (Vec::new(), within.start);
    while let Some(start) = (offset..file.len()).find(|&start| starts(&file[start..])) {
        let mut fields = Fields { file, offset: start };
        let (bundle, end) =
            if file[start..].starts_with(MAGIC) { fields.plain() } else { fields.compressed() }?;
        bundles.push(bundle);
        offset = end.max(fields.offset);
    }
    Ok(bundles)
}

impl Compressed {
    /// The plain bundle, and its entries.
    pub fn unpack(&self, file: &[u8]) -> Result<(Vec<u8>, Vec<Entry>), Error> {
        let bad = |cause: String| Error::BadBundle { offset: self.packed.start, cause };
        let packed = &file[self.packed.clone()];
        let reader: Box<dyn Read> = match self.method {
            ZLIB => Box::new(flate2::bufread::ZlibDecoder::new(packed)),
            ZSTD => Box::new(wavetap_unpack::zstd_frame(packed)),
            other => return Err(bad(format!("expected zlib (0) or zstd (1) as its method, found {other}"))),
        };
        let mut bytes = Vec::new();
        reader.take(self.unpacked_size).read_to_end(&mut bytes).map_err(|error| bad(error.to_string()))?;
        if !bytes.starts_with(MAGIC) {
            return Err(bad("it unpacks to something other than a bundle".to_owned()));
        }
        let (entries, _) = Fields { file: &bytes, offset: 0 }.entries()?;
        Ok((bytes, entries))
    }
}

/// Reads a header. Each method that reads a whole one also gives the offset at which the bundle ends.
struct Fields<'a> {
    file: &'a [u8],
    offset: usize,
}

impl<'a> Fields<'a> {
    fn plain(&mut self) -> Result<(Bundle, usize), Error> {
        self.entries().map(|(entries, end)| (Bundle::Plain(entries), end))
    }

    fn entries(&mut self) -> Result<(Vec<Entry>, usize), Error> {
        let start = self.offset as u64;
        self.offset += MAGIC.len();
        let (mut entries, mut end) = (Vec::new(), 0);
        for _ in 0..self.number(8)? {
            let (offset, size, id_size) = (self.number(8)?, self.number(8)?, self.number(8)?);
            let id = String::from_utf8_lossy(self.take(id_size)?);
            // The host's entry is empty, and names no GPU.
            let Ok(target) = id.parse() else {
                tracing::debug!("passing over the bundle's entry {id:?}, which names no known GPU");
                continue;
            };
            let range = range_in(self.file, "a bundled code object", start.saturating_add(offset), size)?;
            end = end.max(range.end);
            entries.push(Entry { target: Some(target), range });
        }
        Ok((entries, end))
    }

    fn compressed(&mut self) -> Result<(Bundle, usize), Error> {
        let start = self.offset;
        self.offset += COMPRESSED_MAGIC.len();
        let (version, method) = (self.number(2)?, self.number(2)?);
        let (size, unpacked_size) = match version {
            1 => (None, self.number(4)?),
            2 => (Some(self.number(4)?), self.number(4)?),
            3 => (Some(self.number(8)?), self.number(8)?),
            _ => {
                let cause = format!("expected version 1 to 3, found {version}");
                return Err(Error::BadBundle { offset: start, cause });
            }
        };
        self.take(HASH_BYTES as u64)?;
        let end =
            size.map(|size| range_in(self.file, "a compressed bundle", start as u64, size)).transpose()?;
        let end = end.map(|range| range.end.max(self.offset));
        // The first version does not say where it ends. Its data does.
        let packed = self.offset..end.unwrap_or(self.file.len());
        Ok((Bundle::Compressed(Compressed { packed, method, unpacked_size }), end.unwrap_or(self.offset)))
    }

    fn take(&mut self, size: u64) -> Result<&'a [u8], Error> {
        let range = range_in(self.file, "a field of the bundle's index", self.offset as u64, size)?;
        self.offset = range.end;
        Ok(&self.file[range])
    }

    fn number(&mut self, size: u64) -> Result<u64, Error> {
        Ok(self.take(size)?.iter().rev().fold(0, |number, &byte| number << 8 | u64::from(byte)))
    }
}
