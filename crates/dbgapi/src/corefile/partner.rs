//! Sorts core files into the sets that belong to one process each.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use super::CoreKind;
use super::elf::CoreFile;

/// Whether a file is an ELF core file, of the host or of a GPU.
pub fn is_core_file(path: &Path) -> bool {
    Identity::of(path).is_some()
}

/// Gives the files of each process, ready for [`Core::open`](super::Core::open).
///
/// A folder stands for the cores in it that have GPU state. A host core or GPU core is joined with its
/// partner among `paths`, or else beside it. A file that is no core is a set of its own, so that
/// opening it says why.
pub fn find_cores(paths: &[impl AsRef<Path>]) -> Vec<Vec<PathBuf>> {
    let paths: Vec<&Path> = paths.iter().map(AsRef::as_ref).collect();
    let named: Vec<_> = paths.iter().filter_map(|path| Identity::of(path)).collect();
    let mut finder =
        Finder { named: &named, folders: BTreeMap::new(), taken: BTreeSet::new(), sets: Vec::new() };
    for path in paths {
        if let Some(core) = named.iter().find(|core| core.path == path) {
            finder.add(core);
        } else if path.is_dir() {
            let cores = finder.cores_in(path).to_vec();
            cores.iter().filter(|core| core.kind != CoreKind::Host).for_each(|core| finder.add(core));
        } else {
            finder.sets.push(vec![path.to_owned()]);
        }
    }
    finder.sets
}

#[derive(Clone)]
struct Identity {
    path: PathBuf,
    canonical: PathBuf,
    kind: CoreKind,
    pid: Option<u32>,
}

impl Identity {
    fn of(path: &Path) -> Option<Self> {
        let file = CoreFile::open(path).ok()?;
        let canonical = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        Some(Self { path: path.to_owned(), canonical, kind: file.kind, pid: file.pid() })
    }

    fn name(&self) -> &str {
        self.path.file_name().and_then(|name| name.to_str()).unwrap_or_default()
    }

    fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(Path::new(""))
    }

    /// The process id that the file records, or else the numbers in its name.
    fn possible_pids(&self) -> Vec<u32> {
        let numbers = self.name().split(|c: char| !c.is_ascii_alphanumeric()).flat_map(str::parse);
        self.pid.map_or_else(|| numbers.collect(), |pid| vec![pid])
    }

    /// The host core and the GPU core, if the two are one of each.
    fn roles<'a>(&'a self, other: &'a Self) -> Option<(&'a Self, &'a Self)> {
        match (self.kind, other.kind) {
            (CoreKind::Host, CoreKind::Gpu) => Some((self, other)),
            (CoreKind::Gpu, CoreKind::Host) => Some((other, self)),
            _ => None,
        }
    }

    /// How well two files fit; `None` if nothing says that they do.
    fn affinity(&self, other: &Self) -> Option<(bool, bool)> {
        let (host, gpu) = self.roles(other)?;
        let same_stem = gpu.name().strip_suffix(".gpu") == Some(host.name());
        let same_pid = host.possible_pids().iter().any(|pid| gpu.possible_pids().contains(pid));
        // Ranks on different machines may share a process id, but then not a folder.
        let same_folder = host.canonical.parent() == gpu.canonical.parent();
        (same_stem || same_pid).then_some((same_folder, same_stem))
    }
}

struct Finder<'a> {
    named: &'a [Identity],
    folders: BTreeMap<PathBuf, Vec<Identity>>,
    taken: BTreeSet<PathBuf>,
    sets: Vec<Vec<PathBuf>>,
}

impl Finder<'_> {
    fn add(&mut self, core: &Identity) {
        if !self.taken.insert(core.canonical.clone()) {
            return;
        }
        let partner = if core.kind == CoreKind::Merged { None } else { self.partner_of(core) };
        self.taken.extend(partner.iter().map(|partner| partner.canonical.clone()));
        self.sets.push([core.path.clone()].into_iter().chain(partner.map(|partner| partner.path)).collect());
    }

    fn partner_of(&mut self, core: &Identity) -> Option<Identity> {
        // Two files that are named together belong together, whatever they are called.
        if let [first, second] = self.named
            && let Some((host, gpu)) = first.roles(second)
            && (host.pid.is_none() || gpu.pid.is_none() || host.pid == gpu.pid)
            && let Some(index) = self.named.iter().position(|named| named.canonical == core.canonical)
        {
            return Some(self.named[1 - index].clone());
        }
        let beside = self.cores_in(core.folder()).to_vec();
        let free = beside.iter().chain(self.named).filter(|other| !self.taken.contains(&other.canonical));
        let (_, best) =
            free.filter_map(|other| Some((core.affinity(other)?, other))).max_by_key(|fit| fit.0)?;
        Some(best.clone())
    }

    fn cores_in(&mut self, folder: &Path) -> &[Identity] {
        self.folders.entry(folder.to_owned()).or_insert_with(|| {
            let listed = if folder.as_os_str().is_empty() { Path::new(".") } else { folder };
            let names = fs::read_dir(listed).into_iter().flatten().flatten().map(|entry| entry.file_name());
            let names: BTreeSet<_> = names.collect();
            names.iter().filter_map(|name| Identity::of(&folder.join(name))).collect()
        })
    }
}
