//! Source lines and inline frames, from DWARF.

use std::borrow::Cow;
use std::collections::HashMap;
use std::fmt::Display;
use std::io::Read;
use std::sync::{Arc, Mutex, PoisonError};

use gimli::SectionId;
use object::LittleEndian as Le;
use object::elf::{CompressionHeader64, ELFCOMPRESS_ZLIB, ELFCOMPRESS_ZSTD, SHF_COMPRESSED};

use crate::elf::Elf;
use crate::{Damage, demangle};

/// DWARF shrinks to about a fifth. A section that claims to unpack to more than this many times is damaged.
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
    first_damage: Option<Damage>,
}

impl Lines {
    /// The DWARF of an object that is not linked yet means nothing without its relocations.
    pub fn are_present(elf: &Elf, file: &[u8]) -> bool {
        let has = |id: SectionId| elf.section_named(file, id.name()).is_some_and(|section| section.size > 0);
        !elf.is_relocatable && has(SectionId::DebugInfo) && has(SectionId::DebugLine)
    }

    pub fn load(elf: &Elf, file: &[u8]) -> Result<Option<Self>, Damage> {
        if !Self::are_present(elf, file) {
            tracing::debug!("the code object has no line info");
            return Ok(None);
        }
        let dwarf = gimli::Dwarf::load(|id| {
            let bytes = section(elf, file, id).map_err(|cause| damage(format!("{}: {cause}", id.name())))?;
            Ok(Reader::new(Arc::from(bytes), gimli::LittleEndian))
        })?;
        let first_damage = check_units(&dwarf).err().map(damage);
        let context = addr2line::Context::from_dwarf(dwarf).map_err(damage)?;
        Ok(Some(Self(Mutex::new(Caches { context, demangled: HashMap::new(), first_damage }))))
    }

    pub fn frames(&self, address: u64) -> Vec<Frame> {
        // The last address has no end, and looking it up would overflow.
        let address = address.min(u64::MAX - 1);
        let Caches { context, demangled, first_damage } =
            &mut *self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let mut frames = Vec::new();
        let read = context.find_frames(address).skip_all_loads().and_then(|mut found| {
            while let Some(next) = found.next()? {
                frames.push(frame(&next, demangled));
            }
            Ok(())
        });
        if let Err(error) = read {
            first_damage.get_or_insert_with(|| damage(error));
        }
        frames
    }

    pub fn damage(&self) -> Option<Damage> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).first_damage.clone()
    }
}

/// `addr2line` passes over a unit whose header it cannot read, and says nothing.
fn check_units(dwarf: &gimli::Dwarf<Reader>) -> gimli::Result<()> {
    let mut headers = dwarf.units();
    while let Some(header) = headers.next()? {
        dwarf.unit(header)?;
    }
    Ok(())
}

fn damage(cause: impl Display) -> Damage {
    Damage::LineInfo(cause.to_string())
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

fn section<'a>(elf: &Elf, file: &'a [u8], id: SectionId) -> Result<Cow<'a, [u8]>, String> {
    // Where variables live is most of a `-g` build, and no use here.
    let is_needed = !matches!(id, SectionId::DebugLoc | SectionId::DebugLocLists);
    let Some(section) = elf.section_named(file, id.name()).filter(|_| is_needed) else {
        return Ok(Cow::default());
    };
    let bytes = &file[section.whole_range(file, "a section").map_err(|error| error.to_string())?];
    if section.has_flag(SHF_COMPRESSED) { unpack(bytes).map(Cow::Owned) } else { Ok(Cow::Borrowed(bytes)) }
}

fn unpack(section: &[u8]) -> Result<Vec<u8>, String> {
    let (header, packed) =
        object::from_bytes::<CompressionHeader64<Le>>(section).map_err(|()| "its header is cut off")?;
    let size = header.ch_size.get(Le);
    if size / MAX_COMPRESSION_RATIO > packed.len() as u64 {
        return Err(format!("it would unpack to more than {MAX_COMPRESSION_RATIO} times its size"));
    }
    let reader: Box<dyn Read> = match header.ch_type.get(Le) {
        ELFCOMPRESS_ZLIB => Box::new(flate2::bufread::ZlibDecoder::new(packed)),
        ELFCOMPRESS_ZSTD => Box::new(wavetap_unpack::zstd_frame(packed)),
        other => return Err(format!("expected zlib (1) or zstd (2) as its compression, found {other}")),
    };
    let mut bytes = Vec::new();
    reader.take(size).read_to_end(&mut bytes).map_err(|error| error.to_string())?;
    Ok(bytes)
}
