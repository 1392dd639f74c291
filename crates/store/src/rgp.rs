//! Radeon GPU Profiler containers, which hold the traces and the code of one capture.
//!
//! A container is a header and a chain of chunks. Traces have no load markers: loader events give the
//! address of each pipeline, and name its code object by a hash that is also in the object's metadata.

use std::collections::{BTreeMap, HashMap};
use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::Path;

use wavetap_codeobj::CodeObject;
use wavetap_core::{GpuAddress, Target};

use crate::{Error, Extent};

const MAGIC: &[u8] = b"B00P";
const CHUNK_HEADER_BYTES: u64 = 16;
/// Real captures have a few chunks for each shader engine, and games some ten thousand pipelines.
const MAX_CHUNKS: usize = 4096;
const MAX_RECORDS: u32 = 1 << 20;
/// Traces have addresses of 48 bits.
const ADDRESS_MASK: u64 = (1 << 48) - 1;

mod chunk {
    pub const GPU: u8 = 0;
    pub const TRACE_DESCRIPTION: u8 = 1;
    pub const TRACE: u8 = 2;
    pub const CODE_OBJECTS: u8 = 9;
    pub const LOADER_EVENTS: u8 = 10;
}

/// Where the parts of a capture lie within its file.
#[derive(Debug, Default)]
pub(crate) struct Container {
    pub target: Option<Target>,
    /// Raw traces, by shader engine.
    pub traces: Vec<(u32, Extent)>,
    /// Code objects, by the GPU address of their ELF address 0.
    pub code: Vec<(GpuAddress, Extent)>,
    /// Why the end of the container could not be read.
    pub damage: Option<Error>,
}

pub(crate) fn read(extent: &Extent) -> Result<Container, Error> {
    let path = extent.path();
    let file = extent.open().map_err(Error::unreadable(path))?.into_inner();
    let size = file.metadata().map_err(Error::unreadable(path))?.len();
    let mut reader = Reader { extent, path, file, size };
    let first_chunk = reader.first_chunk()?;
    let mut parts = Parts::default();
    let damage = parts.read_chunks(&mut reader, first_chunk).err();
    if parts.traces.is_empty() {
        return Err(
            damage.unwrap_or_else(|| Error::malformed(path, "an RGP container that holds no thread trace"))
        );
    }
    let Parts { target, traces, code, loads, .. } = parts;
    let code = loads.iter().filter_map(|(&address, hash)| Some((address, code.get(hash)?.clone()))).collect();
    Ok(Container { target, traces: traces.into_iter().collect(), code, damage })
}

type PipelineHash = [u64; 2];

/// What the chunks so far have said.
#[derive(Default)]
struct Parts {
    target: Option<Target>,
    /// The shader engine of the trace chunk that comes next.
    engine: Option<u32>,
    traces: BTreeMap<u32, Extent>,
    code: HashMap<PipelineHash, Extent>,
    loads: BTreeMap<GpuAddress, PipelineHash>,
}

impl Parts {
    fn read_chunks(&mut self, reader: &mut Reader, mut start: u64) -> Result<(), Error> {
        for _ in 0..MAX_CHUNKS {
            if start == reader.size {
                return Ok(());
            }
            let [id, _version, size] = reader.words(start, "a chunk header")?;
            let end = start + u64::from(size);
            if end < start + CHUNK_HEADER_BYTES {
                return Err(reader.expected("a chunk of 16 bytes or more", start, size));
            }
            self.read_chunk(reader, id as u8, start + CHUNK_HEADER_BYTES..end)?;
            if end > reader.size {
                return Err(reader.cut_off(&format!("a chunk of {size} bytes"), start));
            }
            start = end;
        }
        Err(reader.expected(&format!("at most {MAX_CHUNKS} chunks"), start, "more"))
    }

    fn read_chunk(&mut self, reader: &mut Reader, kind: u8, body: Range<u64>) -> Result<(), Error> {
        match kind {
            chunk::GPU => self.target = gpu(reader, body.start)?,
            chunk::TRACE_DESCRIPTION => {
                self.engine = Some(reader.words::<1>(body.start, "a shader engine")?[0])
            }
            chunk::TRACE => {
                let [_offset, size] = reader.words(body.start, "the size of a trace")?;
                let engine = self.engine.take().unwrap_or(self.traces.len() as u32);
                let start = body.start + 8;
                self.traces.insert(engine, reader.extent.range(start..body.end.min(start + u64::from(size))));
            }
            chunk::CODE_OBJECTS => self.read_code_objects(reader, body)?,
            chunk::LOADER_EVENTS => self.read_loader_events(reader, body)?,
            _ => {}
        }
        Ok(())
    }

    /// An object that cannot be read is left out, and the verdict then tells of its unmatched instructions.
    fn read_code_objects(&mut self, reader: &mut Reader, body: Range<u64>) -> Result<(), Error> {
        let (_, count) = reader.table(body.start)?;
        let mut next = body.start + 16;
        for _ in 0..count {
            let [size] = reader.words(next, "the size of a code object")?;
            let object = next + 4..next + 4 + u64::from(size);
            if object.end > body.end {
                return Err(reader.expected(
                    "a code object within its chunk",
                    next,
                    format_args!("{size} bytes"),
                ));
            }
            next = object.end;
            let bytes = reader.bytes(object.clone())?;
            let extent = reader.extent.range(object);
            match CodeObject::parse(bytes, self.target).map(|object| object.pipeline_hash()) {
                Ok(Some(hash)) => drop(self.code.insert(hash, extent)),
                Ok(None) => tracing::debug!("leaving out the code object in {extent}, which has no hash"),
                Err(error) => tracing::debug!("leaving out {extent}: {error}"),
            }
        }
        Ok(())
    }

    fn read_loader_events(&mut self, reader: &mut Reader, body: Range<u64>) -> Result<(), Error> {
        const LOAD: u32 = 0;
        let (record_size, count) = reader.table(body.start)?;
        let records = (body.start + 16..body.end).step_by(record_size.max(32) as usize);
        for record in records.take(count as usize) {
            let [kind, _, words @ ..] = reader.words::<8>(record, "a loader event")?;
            let [address, hash @ ..] =
                [0, 2, 4].map(|low| u64::from(words[low + 1]) << 32 | u64::from(words[low]));
            if kind == LOAD {
                self.loads.insert(GpuAddress(address & ADDRESS_MASK), hash);
            }
        }
        Ok(())
    }
}

/// The first chip of the generation that the GPU chunk names.
fn gpu(reader: &mut Reader, body: u64) -> Result<Option<Target>, Error> {
    const LEVEL_OFFSET: u64 = 80;
    let version = match reader.words(body + LEVEL_OFFSET, "the GPU's generation")? {
        // A gfx9 trace can only be read with the header that ROCm's profilers put before it.
        [1..=5] => return Err(reader.unsupported("an RGP capture of a GPU before RDNA (gfx9 or older)")),
        [7] => (10, 1, 0),
        [9] => (10, 3, 0),
        [12] => (11, 0, 0),
        [13] => (11, 5, 0),
        [16] => (12, 0, 0),
        _ => return Ok(None),
    };
    Ok(Target::from_version(version))
}

struct Reader<'a> {
    extent: &'a Extent,
    path: &'a Path,
    file: File,
    size: u64,
}

impl Reader<'_> {
    fn first_chunk(&mut self) -> Result<u64, Error> {
        let start = self.bytes(0..8)?;
        match start.as_slice() {
            start if start.starts_with(MAGIC) => {}
            b"AMD_RDF " | b"RTA_DATA" => {
                return Err(
                    self.unsupported("a Radeon Data File (RDF), the newer container of AMD's own tools")
                );
            }
            [] => return Err(self.expected("an RGP container", 0, "an empty file")),
            other => {
                return Err(self.expected(
                    "an RGP container (B00P)",
                    0,
                    format_args!("the bytes {other:02x?}"),
                ));
            }
        }
        match self.words(4, "the container's header")? {
            [1, _minor, _flags, first_chunk] => Ok(first_chunk.into()),
            [major, minor, ..] => {
                Err(self.unsupported(&format!("an RGP container of version {major}.{minor}")))
            }
        }
    }

    /// As much of `range` as the file has.
    fn bytes(&mut self, range: Range<u64>) -> Result<Vec<u8>, Error> {
        let mut bytes = Vec::new();
        let read = self.file.seek(SeekFrom::Start(range.start));
        let read = read.and_then(|_| (&self.file).take(range.end - range.start).read_to_end(&mut bytes));
        read.map(|_| bytes).map_err(Error::unreadable(self.path))
    }

    fn words<const N: usize>(&mut self, offset: u64, what: &str) -> Result<[u32; N], Error> {
        if offset + 4 * N as u64 > self.size {
            return Err(self.cut_off(what, offset));
        }
        let mut words = [[0; 4]; N];
        let read = self
            .file
            .seek(SeekFrom::Start(offset))
            .and_then(|_| self.file.read_exact(words.as_flattened_mut()));
        read.map(|()| words.map(u32::from_le_bytes)).map_err(Error::unreadable(self.path))
    }

    /// The size and the record count with which a table starts.
    fn table(&mut self, offset: u64) -> Result<(u32, u32), Error> {
        match self.words(offset, "the header of a table")? {
            [_offset, _flags, size, count @ ..=MAX_RECORDS] => Ok((size, count)),
            [.., count] => Err(self.expected(&format!("at most {MAX_RECORDS} records"), offset, count)),
        }
    }

    fn expected(&self, what: &str, offset: u64, found: impl std::fmt::Display) -> Error {
        Error::malformed(self.path, format_args!("expected {what} at offset {offset:#x}, found {found}"))
    }

    fn cut_off(&self, what: &str, offset: u64) -> Error {
        self.expected(what, offset, format_args!("that the file ends after {} bytes", self.size))
    }

    fn unsupported(&self, kind: &str) -> Error {
        Error::Unsupported { path: self.path.to_owned(), kind: kind.to_owned() }
    }
}
