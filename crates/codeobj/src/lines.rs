//! Source lines and inline frames, from DWARF.

use std::borrow::Cow;
use std::collections::HashMap;
use std::convert::Infallible;
use std::io::Read;
use std::sync::{Arc, Mutex, PoisonError};

use gimli::SectionId;
use object::LittleEndian as Le;
use object::elf::{CompressionHeader64, ELFCOMPRESS_ZLIB, ELFCOMPRESS_ZSTD, SHF_COMPRESSED};

use crate::demangle;
use crate::elf::Elf;

/// DWARF shrinks to about a fifth. A section that claims to unpack to more than this many times is dropped.
const MAX_COMPRESSION_RATIO: u64 = 100;

type Reader = gimli::EndianArcSlice<gimli::LittleEndian>;

/// One level of an instruction's place in the source.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Frame {
    /// The demangled name of the function that the line is in.
    pub function: Option<String>,
    /// The file's path on the machine that compiled it.
    pub file: Option<String>,
    /// The line, from 1. Code that the compiler merged or made up has none.
    pub line: Option<u32>,
    /// The column, from 1.
    pub column: Option<u32>,
}

pub(crate) struct Lines(Mutex<Caches>);

struct Caches {
    /// It parses units as they are asked for.
    context: addr2line::Context<Reader>,
    /// Every instruction of a templated kernel is under the same few long names.
    demangled: HashMap<String, String>,
}

impl Lines {
    /// The DWARF of an object that is not linked yet means nothing without its relocations.
    pub fn are_present(elf: &Elf, file: &[u8]) -> bool {
        let has = |id: SectionId| elf.section_named(file, id.name()).is_some_and(|section| section.size > 0);
        !elf.is_relocatable && has(SectionId::DebugInfo) && has(SectionId::DebugLine)
    }

    pub fn load(elf: &Elf, file: &[u8]) -> Option<Self> {
        if !Self::are_present(elf, file) {
            return None;
        }
        let Ok(dwarf) = gimli::Dwarf::load(|id| {
            let bytes = section(elf, file, id).unwrap_or_default();
            Ok::<_, Infallible>(Reader::new(Arc::from(bytes), gimli::LittleEndian))
        });
        let context = addr2line::Context::from_dwarf(dwarf).ok()?;
        Some(Self(Mutex::new(Caches { context, demangled: HashMap::new() })))
    }

    pub fn frames(&self, address: u64) -> Vec<Frame> {
        // The last address has no end, and looking it up would overflow.
        let address = address.min(u64::MAX - 1);
        let Caches { context, demangled } = &mut *self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let Ok(mut frames) = context.find_frames(address).skip_all_loads() else { return Vec::new() };
        std::iter::from_fn(|| frames.next().ok()?).map(|found| frame(&found, demangled)).collect()
    }
}

fn frame(frame: &addr2line::Frame<'_, Reader>, demangled: &mut HashMap<String, String>) -> Frame {
    let name = frame.function.as_ref().and_then(|function| function.raw_name().ok());
    let location = frame.location.as_ref();
    Frame {
        function: name.map(|name| {
            demangled.entry(name.into_owned()).or_insert_with_key(|name| demangle(name).into_owned()).clone()
        }),
        file: location.and_then(|location| location.file).map(str::to_owned),
        line: location.and_then(|location| location.line).filter(|&line| line > 0),
        column: location.and_then(|location| location.column).filter(|&column| column > 0),
    }
}

fn section<'a>(elf: &Elf, file: &'a [u8], id: SectionId) -> Option<Cow<'a, [u8]>> {
    // Where variables live is most of a `-g` build, and no use here.
    if matches!(id, SectionId::DebugLoc | SectionId::DebugLocLists) {
        return None;
    }
    let section = elf.section_named(file, id.name())?;
    let bytes = section.bytes(file);
    if section.has_flag(SHF_COMPRESSED) { unpack(bytes).map(Cow::Owned) } else { Some(Cow::Borrowed(bytes)) }
}

fn unpack(section: &[u8]) -> Option<Vec<u8>> {
    let (header, packed) = object::from_bytes::<CompressionHeader64<Le>>(section).ok()?;
    let size =
        Some(header.ch_size.get(Le)).filter(|size| size / MAX_COMPRESSION_RATIO <= packed.len() as u64)?;
    let reader: Box<dyn Read> = match header.ch_type.get(Le) {
        ELFCOMPRESS_ZLIB => Box::new(flate2::bufread::ZlibDecoder::new(packed)),
        ELFCOMPRESS_ZSTD => Box::new(ruzstd::decoding::StreamingDecoder::new(packed).ok()?),
        _ => return None,
    };
    let mut bytes = Vec::new();
    reader.take(size).read_to_end(&mut bytes).ok()?;
    Some(bytes)
}
