//! Lists the files below the paths that the user named.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::ops::Bound;
use std::path::{Path, PathBuf};

use super::file_name;
use super::names::{self, Series};
use crate::Error;

/// What a file is, going by its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Trace,
    Container,
    Code,
    DecodedIndex,
    Sidecar,
    Unknown,
}

impl Kind {
    fn of(path: &Path) -> Self {
        let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
        match extension.to_str().unwrap_or_default() {
            "att" => Self::Trace,
            "rgp" => Self::Container,
            "out" | "co" | "hsaco" | "elf" => Self::Code,
            "json" if path.ends_with("filenames.json") || path.ends_with("code.json") => Self::DecodedIndex,
            "json" | "jsonl" | "csv" | "txt" | "db" | "log" | "html" | "md" | "s" => Self::Sidecar,
            _ => Self::Unknown,
        }
    }
}

/// The files of one folder that matter.
#[derive(Debug, Default)]
pub(super) struct Folder {
    pub traces: BTreeSet<PathBuf>,
    pub containers: BTreeSet<PathBuf>,
    pub code: BTreeSet<PathBuf>,
    /// The prefixes of all rocprofv3 traces in it, whether or not the user named them.
    pub processes: BTreeSet<String>,
    /// It is a `ui_output_*` directory, under whatever name.
    pub is_decoded: bool,
    /// The user named it or a folder above it, not just some of its files.
    pub is_whole: bool,
}

#[derive(Debug, Default)]
pub(super) struct Walk {
    pub folders: BTreeMap<PathBuf, Folder>,
    /// Code objects that the user named, which may serve traces in any folder.
    named_code: BTreeSet<PathBuf>,
    pub problems: Vec<Error>,
    /// The name under which each folder was first met, by its canonical path.
    names: BTreeMap<PathBuf, PathBuf>,
}

impl Walk {
    pub fn new(paths: &[PathBuf]) -> Self {
        let mut walk = Self::default();
        for path in paths {
            match fs::metadata(path) {
                Ok(metadata) if metadata.is_dir() => walk.tree(path),
                Ok(_) => walk.named_file(path, paths.len() == 1),
                Err(error) => walk.problems.push(Error::unreadable(path)(error)),
            }
        }
        walk
    }

    /// The code objects of this folder, those that the user named, and those of folders without traces
    /// directly above it or anywhere below, where a compiler's cache may lie.
    pub fn code_near<'a>(&'a self, path: &'a Path) -> impl Iterator<Item = &'a Path> {
        let from_here = self.folders.range::<Path, _>((Bound::Included(path), Bound::Unbounded));
        let below = from_here.take_while(move |(other, _)| other.starts_with(path));
        let above = path.parent().and_then(|parent| self.folders.get_key_value(parent));
        let near =
            below.chain(above).filter(move |(other, folder)| *other == path || folder.traces.is_empty());
        self.named_code.iter().chain(near.flat_map(|(_, folder)| &folder.code)).map(AsRef::as_ref)
    }

    /// A shell's `*` names sidecars too, so one is tried as a trace only if it is all there is.
    fn named_file(&mut self, path: &Path, alone: bool) {
        let parent = path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."));
        let parent = self.first_name(parent);
        let path = parent.join(path.file_name().unwrap_or_default());
        let folder = self.folders.entry(parent.clone()).or_insert_with(|| Folder::with_code_of(&parent));
        match Kind::of(&path) {
            Kind::Code if !alone => drop(self.named_code.insert(path)),
            Kind::Sidecar if !alone => {}
            Kind::Code | Kind::Sidecar | Kind::Unknown => folder.add(Kind::Trace, path),
            kind => folder.add(kind, path),
        }
    }

    /// Follows symbolic links, but enters no folder twice.
    fn tree(&mut self, root: &Path) {
        let mut pending = vec![root.to_owned()];
        while let Some(path) = pending.pop() {
            let path = self.first_name(&path);
            let folder = self.folders.entry(path.clone()).or_default();
            if std::mem::replace(&mut folder.is_whole, true) {
                continue;
            }
            match children(&path) {
                Ok(children) => {
                    let (mut folders, files): (Vec<_>, _) =
                        children.into_iter().partition(|path| path.is_dir());
                    files.into_iter().for_each(|file| folder.add(Kind::of(&file), file));
                    folders.sort_by(|left, right| right.cmp(left));
                    pending.extend(folders);
                }
                Err(error) => self.problems.push(Error::unreadable(&path)(error)),
            }
        }
    }

    fn first_name(&mut self, folder: &Path) -> PathBuf {
        let canonical = fs::canonicalize(folder).unwrap_or_else(|_| folder.to_owned());
        self.names.entry(canonical).or_insert_with(|| folder.to_owned()).clone()
    }
}

impl Folder {
    fn with_code_of(path: &Path) -> Self {
        let mut folder = Self::default();
        children(path).into_iter().flatten().for_each(|file| folder.add(Kind::of(&file), file));
        Self { code: folder.code, processes: folder.processes, ..Self::default() }
    }

    fn add(&mut self, kind: Kind, path: PathBuf) {
        match kind {
            Kind::Trace => {
                if let (Series::Rocprofv3 { prefix, .. }, _) = names::trace(&file_name(&path)) {
                    self.processes.insert(prefix);
                }
                self.traces.insert(path);
            }
            Kind::Container => drop(self.containers.insert(path)),
            Kind::Code => drop(self.code.insert(path)),
            Kind::DecodedIndex => self.is_decoded = path.with_file_name("filenames.json").exists(),
            Kind::Sidecar | Kind::Unknown => {}
        }
    }
}

/// Leaves out hidden entries: `.git`, unfinished exports, and the `._NAME` shadows that macOS adds.
fn children(folder: &Path) -> std::io::Result<Vec<PathBuf>> {
    let entries = fs::read_dir(folder)?.collect::<Result<Vec<_>, _>>()?;
    let visible = entries.iter().filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
    Ok(visible.map(fs::DirEntry::path).collect())
}
