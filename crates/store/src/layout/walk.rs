//! Lists the files below the paths that the user named.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Bound;
use std::path::{Path, PathBuf};

use wavetap_codeobj::Container;

use super::names::{self, Kind, Series};
use crate::tree::{Children, Folder, Node, Tree, one_of_each};
use crate::{Error, Extent};

/// A folder may hold an archive, and that another.
const MOST_NESTED_ARCHIVES: usize = 2;
/// Enough to tell a file that holds code by.
pub(crate) const MAGIC_BYTES: u64 = 24;

/// The files of one folder that matter.
#[derive(Debug, Default)]
pub(super) struct Listed {
    pub folder: Folder,
    pub traces: Vec<Extent>,
    pub containers: Vec<Extent>,
    pub totals: Vec<Extent>,
    /// Code objects, and files that may be host programs.
    pub code: Vec<Extent>,
    /// The prefixes of all rocprofv3 traces in it, whether or not the user named them.
    pub processes: BTreeSet<String>,
    /// It is a `ui_output_*` directory, under whatever name.
    pub is_decoded: bool,
    /// The user named it or a folder above it, not just some of its files.
    pub is_whole: bool,
}

#[derive(Debug, Default)]
pub(super) struct Walk {
    pub folders: BTreeMap<PathBuf, Listed>,
    /// Code that the user named, which may serve traces in any folder.
    named_code: Vec<Extent>,
    /// The code in folders that the user named and that hold no traces, such as a compiler's cache.
    named_caches: Vec<Extent>,
    /// Archives that were met and not opened.
    pub archives: Vec<Extent>,
    pub pc_samples: Vec<Extent>,
    pub problems: Vec<Error>,
    /// The name under which each folder was first met, by its canonical path.
    names: BTreeMap<PathBuf, PathBuf>,
}

impl Walk {
    pub fn new(paths: &[PathBuf], tree: &mut Tree) -> Self {
        let (mut walk, mut roots) = (Self::default(), Vec::new());
        for path in paths {
            match tree.find(path) {
                Ok(Node::Folder(folder)) => roots.push(walk.named_folder(folder, tree)),
                Ok(Node::File(file)) => walk.named_file(file, tree, paths.len() == 1),
                Err(error) => walk.problems.push(error),
            }
        }
        let caches = roots.iter().filter(|root| !walk.has_traces(root));
        walk.named_caches = caches.flat_map(|root| walk.below(root)).flat_map(|it| it.code.clone()).collect();
        for listed in walk.folders.values_mut() {
            for files in [&mut listed.traces, &mut listed.containers, &mut listed.totals, &mut listed.code] {
                *files = one_of_each(std::mem::take(files));
            }
        }
        walk
    }

    /// All the files in and below a folder that may hold code.
    pub fn code_below(folder: Folder) -> Result<Vec<Extent>, Error> {
        let mut walk = Self::default();
        walk.list(folder);
        let code = walk.folders.into_values().flat_map(|listed| listed.code).collect();
        walk.problems.into_iter().next().map_or(Ok(code), Err)
    }

    /// The code of this folder, what the user named, and that of folders without traces directly above it or
    /// anywhere below, where a compiler's cache may lie. Programs below are left out: a Python environment has
    /// gigabytes of them.
    pub fn code_near<'a>(&'a self, path: &'a Path) -> impl Iterator<Item = &'a Extent> {
        let near = self.below(path).chain(path.parent().and_then(|parent| self.folders.get(parent)));
        let near = near.filter(move |listed| listed.folder.path() == path || listed.traces.is_empty());
        let near = near.flat_map(move |listed| {
            let is_below = !path.starts_with(listed.folder.path());
            listed.code.iter().filter(move |file| !is_below || names::has_name_of_code(file.path()))
        });
        self.named_code.iter().chain(near).chain(&self.named_caches)
    }

    fn below<'a>(&'a self, path: &'a Path) -> impl Iterator<Item = &'a Listed> {
        let from_here = self.folders.range::<Path, _>((Bound::Included(path), Bound::Unbounded));
        from_here.take_while(move |(other, _)| other.starts_with(path)).map(|(_, listed)| listed)
    }

    /// Whether there are traces in or below a folder, raw or decoded.
    pub fn has_traces(&self, path: &Path) -> bool {
        self.below(path).any(|it| !it.traces.is_empty() || !it.containers.is_empty() || it.is_decoded)
    }

    /// Archives in it are opened only if it has no traces otherwise. Beside traces, an archive is mostly a
    /// copy of them, or something large and unrelated.
    fn named_folder(&mut self, folder: Folder, tree: &mut Tree) -> PathBuf {
        let known_archives = self.archives.len();
        let root = self.list(folder);
        for _ in 0..MOST_NESTED_ARCHIVES {
            if self.has_traces(&root) {
                break;
            }
            for archive in self.archives.split_off(known_archives) {
                tracing::debug!("{} has no traces outside archives; opening {archive}", root.display());
                match tree.open_archive(&archive) {
                    Ok(folder) => drop(self.list(folder)),
                    Err(error) => self.problems.push(error),
                }
            }
        }
        root
    }

    /// A shell's `*` names sidecars too, so one is tried as a trace only if it is all there is.
    fn named_file(&mut self, file: Extent, tree: &Tree, alone: bool) {
        let folder = self.first_name(tree.folder_of(&file));
        let file = match (file.member(), file.path().file_name()) {
            (None, Some(name)) => Extent::file(folder.path().join(name)),
            _ => file,
        };
        let kind = match Kind::of(file.path()) {
            Kind::Code if !alone => return self.named_code.push(file),
            Kind::Program | Kind::Unknown if !alone && holds_code(&file) => {
                return self.named_code.push(file);
            }
            Kind::Table if alone || crate::decoded::is_totals_table(&file) => Kind::Totals,
            Kind::Sidecar | Kind::Table if !alone => Kind::Sidecar,
            Kind::Code | Kind::Program | Kind::Sidecar | Kind::Unknown => Kind::Trace,
            Kind::PcSamples => return self.pc_samples.push(file),
            kind => kind,
        };
        let listed =
            self.folders.entry(folder.path().to_owned()).or_insert_with(|| Listed::with_code_of(folder));
        listed.add(kind, file);
    }

    /// Follows symbolic links, but enters no folder twice. It gives the name that `root` is listed under.
    fn list(&mut self, root: Folder) -> PathBuf {
        let root = self.first_name(root);
        let (root_path, mut pending) = (root.path().to_owned(), vec![root]);
        while let Some(folder) = pending.pop() {
            let folder = self.first_name(folder);
            let listed = self.folders.entry(folder.path().to_owned()).or_default();
            if std::mem::replace(&mut listed.is_whole, true) {
                continue;
            }
            let Children { folders, files } = folder.children().unwrap_or_else(|error| {
                self.problems.push(Error::unreadable(folder.path())(error));
                Children::default()
            });
            tracing::debug!("searching {}, which has {} files", folder.path().display(), files.len());
            listed.folder = folder;
            for file in files {
                match Kind::of(file.path()) {
                    Kind::Archive => self.archives.push(file),
                    Kind::PcSamples => self.pc_samples.push(file),
                    kind => listed.add(kind, file),
                }
            }
            pending.extend(folders.into_iter().rev());
        }
        root_path
    }

    fn first_name(&mut self, folder: Folder) -> Folder {
        let name = self.names.entry(folder.canonical_path()).or_insert_with(|| folder.path().to_owned());
        folder.named(name.clone())
    }
}

impl Listed {
    fn with_code_of(folder: Folder) -> Self {
        let files = folder.children().map(|children| children.files).unwrap_or_else(|error| {
            tracing::debug!("cannot search {} for code: {error}", folder.path().display());
            Vec::new()
        });
        let mut all = Self::default();
        files.into_iter().for_each(|file| all.add(Kind::of(file.path()), file));
        Self { folder, code: all.code, processes: all.processes, ..Self::default() }
    }

    fn add(&mut self, kind: Kind, file: Extent) {
        match kind {
            Kind::Trace => {
                if let (Series::Rocprofv3 { prefix, .. }, _) = names::trace(&names::of(file.path())) {
                    self.processes.insert(prefix);
                }
                self.traces.push(file);
            }
            Kind::Container => self.containers.push(file),
            Kind::Totals => self.totals.push(file),
            Kind::Code | Kind::Program => self.code.push(file),
            Kind::DecodedIndex => self.is_decoded = true,
            Kind::DecodedCode => self.is_decoded = self.is_decoded || crate::decoded::is_listing(&file),
            Kind::Archive | Kind::PcSamples | Kind::Table | Kind::Sidecar | Kind::Unknown => {}
        }
    }
}

/// A file that cannot be read is tried as a trace, and reported then.
fn holds_code(file: &Extent) -> bool {
    file.start(MAGIC_BYTES).is_ok_and(|start| Container::has_magic(&start))
}
