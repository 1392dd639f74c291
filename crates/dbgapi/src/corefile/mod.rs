//! Core files: finding the ones that belong together, and the memory that they hold.
//!
//! ROCm's runtime writes a GPU core with a note and device memory. The waves are in host memory, which
//! is in the core that the kernel writes when the process aborts. A debugger writes both into one file.

mod elf;
mod host_notes;
mod identity;
mod mapped;
mod names;
mod note;
mod padding;
mod partner;
mod segments;

use std::borrow::Cow;
use std::io;
use std::path::{Path, PathBuf};

use serde::Serialize;
use wavetap_core::GpuAddress;

use self::elf::CoreFile;
pub use self::note::NoteError;
pub(crate) use self::note::{AgentEntry, Note, QueueEntry};
pub use self::partner::{find_cores, is_core_file};
use self::segments::Segments;
pub use self::segments::{Mapping, MappingKind};
use crate::memory::after;
use crate::{Damage, Memory, Process, ReadOptions, Region};

/// The longest run that is copied together out of several segments.
const LARGEST_COPY: u64 = 256 << 20;
const COMPARED_AT_ONCE: usize = 64 << 10;

/// Why core files cannot be opened.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message explains its fields")]
pub enum CoreError {
    /// The file cannot be opened, unpacked or mapped. See also [`refusal`](Self::refusal).
    #[error("cannot read {}", path.display())]
    Io { path: PathBuf, source: io::Error },
    /// The file is something else.
    #[error("{}: expected a 64-bit ELF core file at offset 0, found {found}", path.display())]
    NotACore { path: PathBuf, found: &'static str },
    /// The file has been packed with xz or lz4, as an older `systemd-coredump` does.
    #[error("{}: expected a core file at offset 0, found {format} data", path.display())]
    Compressed { path: PathBuf, format: &'static str },
    /// A host core that is not merged came without its GPU core.
    #[error("{}: expected an AMDGPU note or a GPU core beside it, found neither", path.display())]
    NoGpuState { path: PathBuf },
    /// The GPU core ends before its note does, or has none.
    #[error("{}: expected an AMDGPU note, found none in its {size} bytes", path.display())]
    NoNote { path: PathBuf, size: u64 },
    /// The note cannot be understood.
    #[error("{}: the AMDGPU note at offset {offset:#x} cannot be used", path.display())]
    Note { path: PathBuf, offset: u64, source: NoteError },
}

impl CoreError {
    /// Why the file was not unpacked, if that is the trouble: it is a Git LFS pointer, damaged or too large.
    pub fn refusal(&self) -> Option<&wavetap_unpack::Error> {
        let Self::Io { source, .. } = self else { return None };
        wavetap_unpack::Error::within(source)
    }
}

/// What a core file holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum CoreKind {
    /// Host memory.
    Host,
    /// The AMDGPU note and device memory.
    Gpu,
    /// Both.
    Merged,
}

/// The core files of one process, mapped into memory. It is that process's [`Memory`].
pub struct Core {
    files: Vec<CoreFile>,
    segments: Segments,
    note: Note,
}

impl Core {
    /// Opens the files of one process: a merged core, a host core and its GPU core, or a GPU core
    /// alone. [`find_cores`] sorts files into such sets. Each may be compressed with gzip or zstd.
    pub fn open(paths: &[impl AsRef<Path>]) -> Result<Self, CoreError> {
        let mut files =
            paths.iter().map(|path| CoreFile::open(path.as_ref())).collect::<Result<Vec<_>, _>>()?;
        files.sort_by_key(|file| file.kind == CoreKind::Gpu);
        let note = match files.iter().rev().find_map(CoreFile::read_note) {
            Some(note) => note?,
            None => return Err(missing_note(files.last())),
        };
        Ok(Self { segments: Segments::new(&files), files, note })
    }

    /// Its files, with what each holds. The host core comes first.
    pub fn files(&self) -> impl Iterator<Item = (&Path, CoreKind)> {
        self.files.iter().map(|file| (file.path.as_path(), file.kind))
    }

    /// The id of the process, from the host core or else from the name of the GPU core.
    pub fn pid(&self) -> Option<u32> {
        self.files.iter().find_map(CoreFile::pid)
    }

    /// The command line of the process, as far as the host core has it.
    pub fn command(&self) -> Option<&str> {
        self.files.iter().find_map(|file| file.command.as_deref())
    }

    /// Whether the files show that the process had no memory at an address. Cut-off files may not.
    pub fn is_unmapped(&self, address: GpuAddress) -> bool {
        let lists_everything = |file: &CoreFile| file.cut.is_none_or(|cut| cut.has_all_headers);
        match self.mapping_at(address) {
            Some(mapping) => mapping.kind == MappingKind::Reserved && self.files.iter().all(lists_everything),
            // A GPU core by itself lists no host memory, and a lightweight one not even all device memory.
            None => {
                self.files.first().is_some_and(lists_everything)
                    && self.mapping_at(self.note.r_debug).is_some()
            }
        }
    }

    /// A number that copies of one process's cores share, however they are packed or merged. Other
    /// processes seldom have the same; [`is_copy_of`](Self::is_copy_of) decides.
    pub fn digest(&self) -> u64 {
        self.files.iter().rev().find_map(CoreFile::gpu_note_digest).unwrap_or_default()
    }

    /// Whether `other` is of the same process at the same moment, and has all the saved waves that this has.
    pub fn is_copy_of(&self, other: &Self) -> bool {
        let xccs = self.note.agents.iter().map(|agent| agent.xcc_count).max().unwrap_or(0).max(1);
        let mut save_areas = self.note.queues.iter().map(|queue| Region {
            address: queue.save_area,
            size: u64::from(queue.save_area_size) * u64::from(xccs),
        });
        self.digest() == other.digest()
            && self.pid().zip(other.pid()).is_none_or(|(own, other)| own == other)
            && save_areas.all(|area| self.has_nothing_but(other, area))
    }

    /// Whether the start of a region, as far as this core has it, is the same in `other`.
    fn has_nothing_but(&self, other: &Self, region: Region) -> bool {
        let (mut own, mut theirs) = (vec![0; COMPARED_AT_ONCE], vec![0; COMPARED_AT_ONCE]);
        for offset in (0..region.size).step_by(COMPARED_AT_ONCE) {
            let address = after(region.address, offset);
            let wanted = (region.size - offset).min(COMPARED_AT_ONCE as u64) as usize;
            let size = self.read_some(address, &mut own[..wanted]);
            if other.read_some(address, &mut theirs[..size]) != size || own[..size] != theirs[..size] {
                return false;
            }
            if size < wanted {
                break;
            }
        }
        true
    }

    /// The mapping that an address lies in.
    pub fn mapping_at(&self, address: GpuAddress) -> Option<Mapping> {
        self.segments.mapping_at(address)
    }

    /// A run of memory, borrowed from its file unless it spans several segments.
    pub fn bytes(&self, region: Region) -> Option<Cow<'_, [u8]>> {
        let size = usize::try_from(region.size).ok()?;
        let (file, offset, available) = self.segments.locate(region.address)?;
        if region.size <= available {
            return Some(Cow::Borrowed(self.files[file].map.bytes(offset, size)));
        }
        let mut copy = vec![0; (region.size <= LARGEST_COPY).then_some(size)?];
        self.read(region.address, &mut copy).ok().map(|()| Cow::Owned(copy))
    }

    /// Finds the agents, queues, dispatches, code objects and waves.
    pub fn read_process(&self, options: ReadOptions) -> Process {
        let mut process = Process::read(&self.note, self, options);
        let cuts = self.files.iter().filter_map(|file| {
            let cut = file.cut?;
            Some(Damage::CutShort { path: file.path.clone(), size: file.map.len(), needed: cut.needed })
        });
        process.damage.splice(..0, cuts);
        if let bytes @ 1.. = self.segments.device_bytes_left_out()
            && self.files.iter().all(|file| file.cut.is_none())
        {
            process.damage.push(Damage::DeviceMemoryLeftOut { bytes });
        }
        process
    }
}

fn missing_note(file: Option<&CoreFile>) -> CoreError {
    match file {
        Some(file) if file.kind == CoreKind::Gpu => {
            CoreError::NoNote { path: file.path.clone(), size: file.map.len() }
        }
        _ => CoreError::NoGpuState { path: file.map(|file| file.path.clone()).unwrap_or_default() },
    }
}

impl Memory for Core {
    fn read_some(&self, address: GpuAddress, buffer: &mut [u8]) -> usize {
        let mut done = 0;
        while done < buffer.len()
            && let Some(next) = address.0.checked_add(done as u64)
            && let Some((file, offset, available)) = self.segments.locate(GpuAddress(next))
        {
            let size = available.min((buffer.len() - done) as u64) as usize;
            buffer[done..done + size].copy_from_slice(self.files[file].map.bytes(offset, size));
            done += size;
        }
        done
    }
}

impl std::fmt::Debug for Core {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_list().entries(self.files()).finish()
    }
}
