//! What the start of a core file tells of its process, and whether two files are of the same one.

use std::path::{Path, PathBuf};

use super::elf::{CoreFile, Load};
use super::{CoreError, CoreKind, names};

pub(super) struct Identity {
    pub path: PathBuf,
    pub canonical: PathBuf,
    pub kind: CoreKind,
    pub pid: Option<u32>,
    name: String,
    notes_digest: u64,
    gpu_note_digest: Option<u64>,
    /// Its mappings, in order, unless some of its headers are lost.
    loads: Option<Vec<Load>>,
    /// Where a GPU core says that the runtime's data is.
    r_debug: Option<u64>,
}

/// Why a host core and a GPU core seem to belong together. A greater one is a better reason.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Affinity {
    /// Without this, only their mappings agree.
    pub is_by_name: bool,
    /// Ranks on different machines may share a process id, but then not a folder.
    same_folder: bool,
    same_stem: bool,
    /// Of two copies, this one need not be unpacked.
    is_plain: bool,
}

impl Identity {
    pub fn of(path: &Path) -> Result<Self, CoreError> {
        let file = CoreFile::open_start(path)?;
        let mut loads = file.loads.clone();
        loads.sort_by_key(|load| load.address);
        Ok(Self {
            path: path.to_owned(),
            canonical: path.canonicalize().unwrap_or_else(|_| path.to_owned()),
            kind: file.kind,
            pid: file.pid(),
            name: names::plain(path),
            notes_digest: file.notes_digest,
            gpu_note_digest: file.gpu_note_digest(),
            loads: file.cut.is_none_or(|cut| cut.has_all_headers).then_some(loads),
            // A note that cannot be read is reported when the core is opened.
            r_debug: file.read_note().and_then(Result::ok).map(|note| note.r_debug.0),
        })
    }

    pub fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(Path::new(""))
    }

    /// The host core and the GPU core, if the two are one of each.
    pub fn roles<'a>(&'a self, other: &'a Self) -> Option<(&'a Self, &'a Self)> {
        match (self.kind, other.kind) {
            (CoreKind::Host, CoreKind::Gpu) => Some((self, other)),
            (CoreKind::Gpu, CoreKind::Host) => Some((other, self)),
            _ => None,
        }
    }

    /// How well two files fit; `None` if nothing says that they do.
    pub fn affinity(&self, other: &Self) -> Option<Affinity> {
        let (host, gpu) = self.roles(other)?;
        let has_runtime = gpu.r_debug.and_then(|address| host.maps(address));
        let same_pid = host.possible_pids().iter().any(|pid| gpu.possible_pids().contains(pid));
        // The runtime never overwrites a GPU core, so `core.gpu` may be older than the `core` beside it.
        let same_stem = gpu.name.strip_suffix(".gpu") == Some(&host.name) && has_runtime != Some(false);
        let same_mappings = || {
            let mut starts = gpu.loads.iter().flatten().map(|load| load.address);
            has_runtime == Some(true)
                && host.may_share_pid(gpu)
                && starts.all(|at| host.maps(at) == Some(true))
        };
        let is_by_name = same_stem || same_pid;
        (is_by_name || same_mappings()).then(|| Affinity {
            is_by_name,
            same_folder: host.canonical.parent() == gpu.canonical.parent(),
            same_stem,
            is_plain: wavetap_unpack::plain_name(&other.path) == other.path,
        })
    }

    /// Whether a file that cannot be read may, by its name, be this one's partner.
    pub fn may_belong_with(&self, path: &Path) -> bool {
        let name = names::plain(path);
        let numbers = names::numbers(&name);
        numbers.is_empty()
            || self.possible_pids().iter().any(|pid| numbers.contains(pid))
            || name.strip_suffix(".gpu") == Some(&self.name)
            || self.name.strip_suffix(".gpu") == Some(&name)
    }

    pub fn may_share_pid(&self, other: &Self) -> bool {
        self.pid.zip(other.pid).is_none_or(|(own, other)| own == other)
    }

    /// Whether it has no waves by itself, and says only what `other` says too.
    pub fn adds_nothing_to(&self, other: &Self) -> bool {
        let is_same = match self.kind {
            CoreKind::Gpu => {
                let lacks_host_memory = self.r_debug.and_then(|address| self.maps(address)) == Some(false);
                lacks_host_memory && self.gpu_note_digest == other.gpu_note_digest
            }
            CoreKind::Host if other.kind == CoreKind::Merged => self.pid.is_some() && self.pid == other.pid,
            CoreKind::Host => self.pid.is_some() && self.notes_digest == other.notes_digest,
            CoreKind::Merged => false,
        };
        is_same && self.may_share_pid(other)
    }

    /// The process id that the file records, or else the numbers in its name.
    fn possible_pids(&self) -> Vec<u32> {
        self.pid.map_or_else(|| names::numbers(&self.name), |pid| vec![pid])
    }

    fn maps(&self, address: u64) -> Option<bool> {
        Some(Load::at(self.loads.as_ref()?, address).is_some())
    }
}
