//! One core file's headers and notes. A file that was cut short yields what is left of them.

use std::fs::File;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use object::elf::{self, FileHeader64, ProgramHeader64, SectionHeader64};
use object::read::elf::{NoteIterator, ProgramHeader as _};
use object::{LittleEndian as Le, pod};

use super::mapped::MappedFile;
use super::{CoreError, CoreKind, Note, host_notes, names, padding};

const NT_AMDGPU_CORE_STATE: u32 = 33;
const FILE_HEADER_SIZE: usize = size_of::<FileHeader64<Le>>();
const HEADER_SIZE: usize = size_of::<ProgramHeader64<Le>>();
/// Far more than Linux allows a process by default.
const MOST_SEGMENTS: usize = 1 << 21;
/// A host core has a few kilobytes of notes for each thread.
const MOST_NOTE_BYTES: u64 = 256 << 20;
/// The most that is unpacked into memory to tell whose core a file is.
const LARGEST_START: u64 = 32 << 20;

pub(super) struct CoreFile {
    pub path: PathBuf,
    pub map: MappedFile,
    pub kind: CoreKind,
    pub loads: Vec<Load>,
    pub cut: Option<Cut>,
    pub command: Option<String>,
    pub recorded_pid: Option<u32>,
    /// Tells apart files whose notes differ.
    pub notes_digest: u64,
    /// Where the mappings of device memory start, if a host core lists its files.
    device_mappings: Vec<u64>,
    /// The offset and size of the AMDGPU note's contents.
    gpu_note: Option<(u64, usize)>,
}

#[derive(Clone, Copy)]
pub(super) struct Load {
    pub address: u64,
    pub size: u64,
    pub offset: u64,
    /// How many of its bytes the file has.
    pub present: u64,
    pub is_accessible: bool,
    /// Whether a host core names it as device memory.
    pub is_device: bool,
}

impl Load {
    /// The one around an address, among loads in order.
    pub fn at(loads: &[Self], address: u64) -> Option<&Self> {
        let load = loads[..loads.partition_point(|load| load.address <= address)].last()?;
        (address - load.address < load.size).then_some(load)
    }
}

#[derive(Clone, Copy)]
pub(super) struct Cut {
    /// The size that the headers ask for, if they tell.
    pub needed: Option<u64>,
    pub has_all_headers: bool,
}

impl CoreFile {
    pub fn open(path: &Path) -> Result<Self, CoreError> {
        let map = wavetap_unpack::open(path).and_then(|file| MappedFile::new(&file));
        Self::parse(path, map.map_err(|error| unreadable(path, error))?)
    }

    /// Of a compressed file this has only the headers and notes, which spares unpacking the rest.
    pub fn open_start(path: &Path) -> Result<Self, CoreError> {
        let mut stream = wavetap_unpack::stream(path).map_err(|error| unreadable(path, error))?;
        if !stream.is_compressed() {
            return Self::open(path);
        }
        let mut start = Vec::new();
        let mut read_up_to = |end: u64| {
            let more = end.saturating_sub(start.len() as u64);
            stream.by_ref().take(more).read_to_end(&mut start).map_err(|error| unreadable(path, error))?;
            Ok(MappedFile::of_bytes(start.clone()))
        };
        let header = *file_header(path, read_up_to(FILE_HEADER_SIZE as u64)?.bytes(0, FILE_HEADER_SIZE))?;
        let count = header.e_phnum.get(Le);
        let headers_end = header.e_phoff.get(Le).saturating_add(u64::from(count) * HEADER_SIZE as u64);
        if count != elf::PN_XNUM && headers_end <= LARGEST_START {
            let (headers, _) = program_headers(&read_up_to(headers_end)?, &header);
            let notes = headers.iter().filter(|header| header.p_type(Le) == elf::PT_NOTE);
            let ends = notes.map(|note| note.p_offset(Le).saturating_add(note.p_filesz(Le)));
            if let end @ ..=LARGEST_START = ends.max().unwrap_or(0) {
                return Self::parse(path, read_up_to(end)?);
            }
        }
        // A debugger puts the notes at the end.
        Self::open(path)
    }

    fn parse(path: &Path, map: MappedFile) -> Result<Self, CoreError> {
        let header = *file_header(path, map.bytes(0, FILE_HEADER_SIZE))?;
        let kind = if header.e_machine.get(Le) == elf::EM_AMDGPU { CoreKind::Gpu } else { CoreKind::Host };
        let (mut headers, declared) = program_headers(&map, &header);
        if kind == CoreKind::Gpu {
            let missing = padding::missing(&map, &headers);
            for load in headers.iter_mut().filter(|header| header.p_type(Le) == elf::PT_LOAD) {
                load.p_offset.set(Le, load.p_offset(Le).saturating_sub(missing));
            }
        }
        let mut file = Self {
            path: path.to_owned(),
            kind,
            loads: Vec::new(),
            cut: find_cut(&headers, declared, map.len()),
            command: None,
            recorded_pid: None,
            notes_digest: 0,
            device_mappings: Vec::new(),
            gpu_note: None,
            map,
        };
        let mut note_bytes_left = MOST_NOTE_BYTES;
        for header in &headers {
            let (offset, size) = header.file_range(Le);
            let present = size.min(file.map.len().saturating_sub(offset));
            match header.p_type(Le) {
                elf::PT_LOAD => file.add_load(header, present),
                elf::PT_NOTE => {
                    let size = present.min(note_bytes_left);
                    note_bytes_left -= size;
                    file.scan_notes(offset, size as usize);
                }
                _ => {}
            }
        }
        file.device_mappings.sort_unstable();
        for load in &mut file.loads {
            load.is_device = file.device_mappings.binary_search(&load.address).is_ok();
        }
        Ok(file)
    }

    pub fn pid(&self) -> Option<u32> {
        self.recorded_pid.or_else(|| names::pid(&names::plain(&self.path)))
    }

    pub fn gpu_note_digest(&self) -> Option<u64> {
        self.gpu_note.map(|(offset, size)| digest(self.map.bytes(offset, size)))
    }

    pub fn read_note(&self) -> Option<Result<Note, CoreError>> {
        let (offset, size) = self.gpu_note?;
        let note = Note::parse(self.map.bytes(offset, size));
        Some(note.map_err(|source| CoreError::Note { path: self.path.clone(), offset, source }))
    }

    fn add_load(&mut self, header: &ProgramHeader64<Le>, present: u64) {
        let address = header.p_vaddr(Le);
        let size = header.p_memsz(Le).min(u64::MAX - address);
        // A GPU core's flags are section flags, and say nothing about access.
        let is_accessible = self.kind == CoreKind::Gpu || header.p_flags(Le) != 0 || present != 0;
        if size > 0 {
            let (offset, present) = (header.p_offset(Le), present.min(size));
            self.loads.push(Load { address, size, offset, present, is_accessible, is_device: false });
        }
    }

    /// Notes are padded to four bytes whatever `p_align` says: in a GPU core that is an exponent.
    fn scan_notes(&mut self, offset: u64, size: usize) {
        let segment = self.map.bytes(offset, size);
        self.notes_digest = digest((self.notes_digest, segment));
        let Ok(mut notes) = NoteIterator::<FileHeader64<Le>>::new(Le, 4, segment) else { return };
        while let Ok(Some(note)) = notes.next() {
            match (note.name(), note.n_type(Le)) {
                (b"AMDGPU", NT_AMDGPU_CORE_STATE) => {
                    let within = note.desc().as_ptr().addr().saturating_sub(segment.as_ptr().addr());
                    self.gpu_note = Some((offset + within as u64, note.desc().len()));
                    if self.kind == CoreKind::Host {
                        self.kind = CoreKind::Merged;
                    }
                }
                (elf::ELF_NOTE_CORE, elf::NT_PRPSINFO) => {
                    (self.recorded_pid, self.command) = host_notes::process_info(note.desc());
                }
                (elf::ELF_NOTE_CORE, elf::NT_FILE) => {
                    self.device_mappings = host_notes::device_mappings(note.desc())
                }
                _ => {}
            }
        }
    }
}

fn digest(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// A compression that `systemd-coredump` may use, but that is not unpacked here, has an error of its own.
fn unreadable(path: &Path, source: io::Error) -> CoreError {
    // A folder gets here only if it cannot be listed.
    let source = path.is_dir().then(|| path.read_dir().err()).flatten().unwrap_or(source);
    let is_unsupported =
        matches!(wavetap_unpack::Error::within(&source), Some(wavetap_unpack::Error::Unsupported { .. }));
    let mut start = [0; 4];
    let is_read = is_unsupported && File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok();
    let path = path.to_owned();
    match start {
        [0x04, 0x22, 0x4d, 0x18] if is_read => CoreError::Compressed { path, format: "lz4" },
        [0xfd, b'7', b'z', b'X'] if is_read => CoreError::Compressed { path, format: "xz" },
        _ => CoreError::Io { path, source },
    }
}

fn file_header<'a>(path: &Path, bytes: &'a [u8]) -> Result<&'a FileHeader64<Le>, CoreError> {
    let other = |found| Err(CoreError::NotACore { path: path.to_owned(), found });
    match (bytes, pod::from_bytes::<FileHeader64<Le>>(bytes)) {
        ([], _) => other("an empty file"),
        _ if !bytes.starts_with(&elf::ELFMAG) => other("no ELF signature"),
        (_, Err(())) => other("only part of an ELF header"),
        ([_, _, _, _, elf::ELFCLASS64, elf::ELFDATA2LSB, ..], Ok((header, _))) => {
            if header.e_type.get(Le) != elf::ET_CORE {
                other("a program, library or code object")
            } else if usize::from(header.e_phentsize.get(Le)) != HEADER_SIZE {
                other("program headers of another size")
            } else {
                Ok(header)
            }
        }
        _ => other("a 32-bit or big-endian ELF file"),
    }
}

/// The program headers that are in the file, and how many there should be.
fn program_headers(map: &MappedFile, header: &FileHeader64<Le>) -> (Vec<ProgramHeader64<Le>>, usize) {
    let offset = header.e_phoff.get(Le);
    let at = |count: usize| {
        let bytes = map.bytes(offset, count.min(MOST_SEGMENTS) * HEADER_SIZE);
        let headers = pod::slice_from_bytes::<ProgramHeader64<Le>>(bytes, bytes.len() / HEADER_SIZE);
        headers.map_or(&[][..], |(headers, _)| headers)
    };
    let mut declared = usize::from(header.e_phnum.get(Le));
    if declared == usize::from(elf::PN_XNUM) {
        // The real count is in a section header at the very end. If that is lost, the headers still
        // reach up to the first segment.
        let section = map.bytes(header.e_shoff.get(Le), size_of::<SectionHeader64<Le>>());
        declared = match pod::from_bytes::<SectionHeader64<Le>>(section) {
            Ok((section, _)) if header.e_shoff.get(Le) != 0 => section.sh_info.get(Le) as usize,
            _ => at(1)
                .first()
                .map_or(0, |first| first.p_offset(Le).saturating_sub(offset) as usize / HEADER_SIZE),
        };
    }
    (at(declared).to_vec(), declared)
}

/// At its size limit, ROCm 6 leaves the remaining headers zero; other writers let them point past the end.
fn find_cut(headers: &[ProgramHeader64<Le>], declared: usize, file_size: u64) -> Option<Cut> {
    let has_all_headers =
        headers.iter().filter(|header| header.p_type(Le) != elf::PT_NULL).count() == declared;
    let ranges = headers.iter().map(|header| header.file_range(Le)).filter(|&(_, size)| size > 0);
    let needed =
        ranges.map(|(offset, size)| offset.saturating_add(size)).max().filter(|&end| end > file_size);
    (needed.is_some() || !has_all_headers).then_some(Cut { needed, has_all_headers })
}
