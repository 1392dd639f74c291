//! Sorts core files into the sets that belong to one process each.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::identity::Identity;
use super::{CoreError, CoreKind, names};

/// Whether a file is an ELF core file, of the host or of a GPU. It may be compressed.
pub fn is_core_file(path: &Path) -> bool {
    Identity::of(path).is_ok()
}

/// Gives the files of each process, ready for [`Core::open`](super::Core::open).
///
/// A folder stands for the cores in it that have GPU state. A host core or GPU core is joined with its
/// partner among `paths`, or else beside it: by process id, by name, or else by the mappings that both
/// list. A spare copy of one half of a pair is left out. A file that is no core is a set of its own, so
/// that opening it says why; so is one that is named like a core that is wanted, but cannot be read.
pub fn find_cores(paths: &[impl AsRef<Path>]) -> Vec<Vec<PathBuf>> {
    let paths: Vec<&Path> = paths.iter().map(AsRef::as_ref).collect();
    let named: Vec<_> = paths.iter().filter_map(|path| Identity::of(path).ok().map(Rc::new)).collect();
    let mut finder = Finder { named: &named, ..Finder::default() };
    for path in paths {
        if let Some(core) = named.iter().find(|core| core.path == path) {
            finder.add(core);
        } else if path.is_dir() {
            let folder = finder.folder(path);
            folder.unreadable.iter().for_each(|path| finder.add_unreadable(path));
            folder.cores.iter().filter(|core| core.kind != CoreKind::Host).for_each(|core| finder.add(core));
        } else {
            finder.add_unreadable(path);
        }
    }
    finder.finish()
}

enum Set {
    Cores(Vec<Rc<Identity>>),
    Unreadable(PathBuf),
}

#[derive(Default)]
struct Folder {
    cores: Vec<Rc<Identity>>,
    /// Files that are named like cores, and whose contents are out of reach.
    unreadable: Vec<PathBuf>,
}

impl Folder {
    fn read(path: &Path) -> Self {
        let mut folder = Self::default();
        let listed = if path.as_os_str().is_empty() { Path::new(".") } else { path };
        let entries = fs::read_dir(listed).inspect_err(|error| {
            tracing::debug!("cannot list {}: {error}", listed.display());
            folder.unreadable.push(listed.to_owned());
        });
        let names: BTreeSet<_> =
            entries.into_iter().flatten().flatten().map(|entry| entry.file_name()).collect();
        for path in names.iter().map(|name| path.join(name)).filter(|path| path.is_file()) {
            match Identity::of(&path) {
                Ok(core) => folder.cores.push(Rc::new(core)),
                Err(CoreError::Io { .. } | CoreError::Compressed { .. })
                    if names::suggests_a_core(&names::plain(&path)) =>
                {
                    folder.unreadable.push(path);
                }
                Err(error) => tracing::debug!("passing over {error}"),
            }
        }
        folder
    }
}

#[derive(Default)]
struct Finder<'a> {
    named: &'a [Rc<Identity>],
    folders: BTreeMap<PathBuf, Rc<Folder>>,
    taken: BTreeSet<PathBuf>,
    sets: Vec<Set>,
}

impl Finder<'_> {
    fn add(&mut self, core: &Rc<Identity>) {
        if !self.taken.insert(core.canonical.clone()) {
            return;
        }
        let mut partner = None;
        if core.kind != CoreKind::Merged {
            let beside = self.folder(core.folder());
            partner = self.named_with(core).or_else(|| self.best_fit(core, &beside));
            tracing::debug!("the partner of {:?} is {:?}", core.path, partner.as_ref().map(|it| &it.path));
            let lost =
                beside.unreadable.iter().filter(|path| partner.is_none() && core.may_belong_with(path));
            lost.for_each(|path| self.add_unreadable(path));
        }
        self.taken.extend(partner.iter().map(|partner| partner.canonical.clone()));
        self.sets.push(Set::Cores([core.clone()].into_iter().chain(partner).collect()));
    }

    fn add_unreadable(&mut self, path: &Path) {
        if self.taken.insert(path.canonicalize().unwrap_or_else(|_| path.to_owned())) {
            self.sets.push(Set::Unreadable(path.to_owned()));
        }
    }

    /// Two files that are named together belong together, whatever they are called.
    fn named_with(&self, core: &Identity) -> Option<Rc<Identity>> {
        let [first, second] = self.named else { return None };
        first.roles(second).filter(|(host, gpu)| host.may_share_pid(gpu))?;
        let index = self.named.iter().position(|named| named.canonical == core.canonical)?;
        Some(self.named[1 - index].clone())
    }

    fn best_fit(&self, core: &Identity, beside: &Folder) -> Option<Rc<Identity>> {
        let free =
            beside.cores.iter().chain(self.named).filter(|other| !self.taken.contains(&other.canonical));
        let fits: Vec<_> = free.filter_map(|other| Some((core.affinity(other)?, other))).collect();
        let &(affinity, best) = fits.iter().max_by_key(|(affinity, _)| *affinity)?;
        // Processes that were forked from one have the same mappings.
        let is_clear = affinity.is_by_name || fits.iter().all(|(_, other)| other.pid == best.pid);
        is_clear.then(|| best.clone())
    }

    fn folder(&mut self, path: &Path) -> Rc<Folder> {
        self.folders.entry(path.to_owned()).or_insert_with(|| Rc::new(Folder::read(path))).clone()
    }

    fn finish(self) -> Vec<Vec<PathBuf>> {
        let cores_of = |set: &'_ Set| match set {
            Set::Cores(cores) => cores.clone(),
            Set::Unreadable(_) => Vec::new(),
        };
        let sets: Vec<_> = self.sets.iter().map(cores_of).collect();
        let paths = self.sets.iter().enumerate().filter_map(|(index, set)| match set {
            Set::Unreadable(path) => Some(vec![path.clone()]),
            Set::Cores(_) if is_spare(&sets, index) => None,
            Set::Cores(cores) => Some(cores.iter().map(|core| core.path.clone()).collect()),
        });
        paths.collect()
    }
}

/// Whether a set is a lone half that another set has too. Of two lone ones, the first stays.
fn is_spare(sets: &[Vec<Rc<Identity>>], index: usize) -> bool {
    let [lone] = &sets[index][..] else { return false };
    let is_spare = sets.iter().enumerate().any(|(other, cores)| {
        let is_better = |core: &Identity| other < index || cores.len() > 1 || !core.adds_nothing_to(lone);
        other != index
            && cores.iter().all(|core| lone.may_share_pid(core))
            && cores.iter().any(|core| lone.adds_nothing_to(core) && is_better(core))
    });
    if is_spare {
        tracing::debug!("{} is a copy of a core that is read already", lone.path.display());
    }
    is_spare
}
