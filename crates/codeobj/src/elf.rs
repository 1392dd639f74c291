//! The ELF header and section table, read leniently: hand-packed objects leave most of the header zero.

use std::ops::Range;

use object::LittleEndian as Le;
use object::elf::{self, FileHeader64, SectionHeader64};
use wavetap_core::Target;

use crate::Error;

const OS_ABI_PAL: u8 = 65;
const KERNEL_ALIGNMENT: u64 = 256;
/// How many of a file's first bytes an error message shows.
const SHOWN_BYTES: usize = 8;

pub(crate) struct Elf {
    pub sections: Vec<Section>,
    pub is_relocatable: bool,
    pub is_pal: bool,
    machine: u8,
    names_index: usize,
}

pub(crate) struct Section {
    pub kind: u32,
    pub address: u64,
    pub link: usize,
    /// Its size in memory.
    pub size: u64,
    flags: u64,
    name: u32,
    offset: u64,
    /// Where it is in the file; empty if it is not all there.
    range: Range<usize>,
}

impl Elf {
    pub fn parse(file: &[u8]) -> Result<Self, Error> {
        let header = header(file)?;
        let mut elf = Self::with_header(file, header)?;
        if header.e_ident.magic != elf::ELFMAG && !elf.sections.iter().any(Section::is_code) {
            return Err(not_elf(file));
        }
        if elf.is_relocatable {
            elf.place_code();
        }
        Ok(elf)
    }

    /// The sections and the machine of a program for another processor, if the file is one.
    pub fn parse_host(file: &[u8]) -> Option<(Result<Self, Error>, u16)> {
        let Err(Error::NotForGpu { machine }) = header(file) else { return None };
        let (header, _) = object::from_bytes::<FileHeader64<Le>>(file).ok()?;
        let is_program = header.e_ident.class == elf::ELFCLASS64 && header.e_type.get(Le) != elf::ET_CORE;
        is_program.then(|| (Self::with_header(file, header), machine))
    }

    fn with_header(file: &[u8], header: &FileHeader64<Le>) -> Result<Self, Error> {
        let headers = object::slice_from_all_bytes(&file[section_table(file, header)?]).unwrap_or_default();
        Ok(Self {
            sections: headers.iter().map(|header| Section::new(file, header)).collect::<Result<_, _>>()?,
            is_relocatable: header.e_type.get(Le) == elf::ET_REL,
            is_pal: header.e_ident.os_abi == OS_ABI_PAL,
            machine: header.e_flags.get(Le) as u8,
            names_index: header.e_shstrndx.get(Le).into(),
        })
    }

    /// The GPU that the header names, or else `fallback`.
    pub fn target(&self, fallback: Option<Target>) -> Result<Target, Error> {
        let named = Target::from_elf_machine(self.machine);
        if let (None, Some(fallback)) = (named, fallback) {
            tracing::debug!("taking a code object with GPU number {:#x} for {fallback}", self.machine);
        }
        named.or(fallback).ok_or(match self.machine {
            0 => Error::TargetMissing,
            machine => Error::TargetUnknown { machine },
        })
    }

    pub fn section_named(&self, file: &[u8], name: &str) -> Option<&Section> {
        let names = self.sections.get(self.names_index)?.bytes(file);
        let is_named = |section: &&Section| {
            let rest = names.get(section.name as usize..).and_then(|at| at.strip_prefix(name.as_bytes()));
            rest.is_some_and(|rest| rest.first() == Some(&0))
        };
        self.sections.iter().find(is_named)
    }

    /// Before linking, all sections are at address 0. This puts the code sections one after another.
    fn place_code(&mut self) {
        let mut next = 0;
        for section in self.sections.iter_mut().filter(|section| section.is_code()) {
            section.address = next;
            next += section.size.next_multiple_of(KERNEL_ALIGNMENT);
        }
    }
}

/// The size and the GPU of the code object with which `bytes` start, if they do.
pub(crate) fn embedded(bytes: &[u8]) -> Option<(usize, Target)> {
    let header = header(bytes).ok().filter(|header| header.e_machine.get(Le) == elf::EM_AMDGPU)?;
    let target = Target::from_elf_machine(header.e_flags.get(Le) as u8)?;
    // Linkers put the section table last.
    let table = section_table(bytes, header).ok().filter(|table| !table.is_empty())?;
    Some((table.end, target))
}

fn section_table(file: &[u8], header: &FileHeader64<Le>) -> Result<Range<usize>, Error> {
    let size = u64::from(header.e_shnum.get(Le)) * size_of::<SectionHeader64<Le>>() as u64;
    range_in(file, "a section table", header.e_shoff.get(Le), size)
}

fn header(file: &[u8]) -> Result<&FileHeader64<Le>, Error> {
    if file.is_empty() {
        return Err(Error::Empty);
    }
    let has_magic = file.starts_with(&elf::ELFMAG);
    if has_magic {
        range_in(file, "an ELF header", 0, size_of::<FileHeader64<Le>>() as u64)?;
    }
    let (header, _) = object::from_bytes::<FileHeader64<Le>>(file).map_err(|()| not_elf(file))?;
    match header.e_machine.get(Le) {
        0 | elf::EM_AMDGPU if has_magic => Ok(header),
        machine if has_magic => Err(Error::NotForGpu { machine }),
        0 if header.e_ident.magic == [0; 4] => Ok(header),
        _ => Err(not_elf(file)),
    }
}

fn not_elf(file: &[u8]) -> Error {
    let kinds: [(&[u8], _); _] = [
        (b"B00P", "an RGP capture"),
        (b"BC\xc0\xde", "LLVM bitcode"),
        (wavetap_unpack::LFS_POINTER, "a Git LFS pointer"),
    ];
    let found = match kinds.iter().find(|(magic, _)| file.starts_with(magic)) {
        Some((_, kind)) => (*kind).to_owned(),
        None => format!("the bytes {:02x?}", &file[..file.len().min(SHOWN_BYTES)]),
    };
    Error::NotElf { found }
}

/// The range of `size` bytes at `offset`, if the file has them all.
pub(crate) fn range_in(
    file: &[u8],
    part: &'static str,
    offset: u64,
    size: u64,
) -> Result<Range<usize>, Error> {
    match offset.checked_add(size) {
        Some(end) if end <= file.len() as u64 => Ok(offset as usize..end as usize),
        _ => Err(Error::CutOff { part, offset, size, file_size: file.len() }),
    }
}

impl Section {
    fn new(file: &[u8], header: &SectionHeader64<Le>) -> Result<Self, Error> {
        let mut section = Self {
            kind: header.sh_type.get(Le),
            address: header.sh_addr.get(Le),
            link: header.sh_link.get(Le) as usize,
            size: header.sh_size.get(Le),
            flags: header.sh_flags.get(Le),
            name: header.sh_name.get(Le),
            offset: header.sh_offset.get(Le),
            range: 0..0,
        };
        match range_in(file, "code", section.offset, section.size) {
            Ok(range) if section.kind != elf::SHT_NOBITS => section.range = range,
            Err(error) if section.is_code() => return Err(error),
            _ => {}
        }
        Ok(section)
    }

    pub fn bytes<'a>(&self, file: &'a [u8]) -> &'a [u8] {
        file.get(self.range.clone()).unwrap_or_default()
    }

    /// Where it is in the file, or that the file lacks some of it.
    pub fn whole_range(&self, file: &[u8], part: &'static str) -> Result<Range<usize>, Error> {
        if self.kind == elf::SHT_NOBITS { Ok(0..0) } else { range_in(file, part, self.offset, self.size) }
    }

    pub fn has_flag(&self, flag: u32) -> bool {
        self.flags & u64::from(flag) != 0
    }

    pub fn is_code(&self) -> bool {
        self.kind == elf::SHT_PROGBITS && self.has_flag(elf::SHF_EXECINSTR) && self.end().is_some()
    }

    /// The address after its last byte, unless that overflows.
    pub fn end(&self) -> Option<u64> {
        self.address.checked_add(self.size)
    }
}
