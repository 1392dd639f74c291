//! Folders and files, alike whether they lie on disk or in an archive.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ffi::OsStr;
use std::ops::Bound;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fmt, fs, io};

use wavetap_unpack::{Archive, Member, plain_name};

use crate::{Error, Extent};

/// What may follow the name of a file that is looked for.
const ENDINGS: [&str; 3] = ["", ".zst", ".gz"];

#[derive(Clone, Debug, Default)]
pub(crate) struct Folder {
    path: PathBuf,
    archive: Option<Arc<Members>>,
}

struct Members {
    root: PathBuf,
    /// By paths that start with the archive's own.
    by_path: BTreeMap<PathBuf, Arc<Member>>,
}

/// What a folder holds, by name. Hidden entries are left out: `.git`, unfinished exports, and the `._NAME`
/// shadows that macOS adds.
#[derive(Debug, Default)]
pub(crate) struct Children {
    pub folders: Vec<Folder>,
    pub files: Vec<Extent>,
}

#[derive(Clone, Debug)]
pub(crate) enum Node {
    Folder(Folder),
    File(Extent),
}

impl Folder {
    pub fn on_disk(path: impl Into<PathBuf>) -> Self {
        Self { path: path.into(), archive: None }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The same folder under another spelling of its path.
    pub fn named(self, path: PathBuf) -> Self {
        if self.archive.is_some() { self } else { Self::on_disk(path) }
    }

    /// Its path without links, `.` and `..`.
    pub fn canonical_path(&self) -> PathBuf {
        let root = self.archive.as_ref().map_or(&self.path, |archive| &archive.root);
        let within = self.path.strip_prefix(root).unwrap_or(Path::new(""));
        fs::canonicalize(root).map_or_else(|_| self.path.clone(), |root| root.iter().chain(within).collect())
    }

    /// The folder that it really lies in.
    pub fn parent(&self) -> Option<Self> {
        match self.archive.as_ref().filter(|archive| archive.root != self.path) {
            Some(_) => Some(self.at(self.path.parent()?)),
            None => Some(Self::on_disk(self.canonical_path().parent()?)),
        }
    }

    /// The file of this name, or else its `.zst` or `.gz`. A dangling link counts, so that it is reported.
    pub fn file(&self, name: impl AsRef<OsStr>) -> Option<Extent> {
        ENDINGS.iter().find_map(|ending| {
            let path = self.path.join([name.as_ref(), ending.as_ref()].join(OsStr::new("")));
            match &self.archive {
                Some(archive) => archive.file(&path),
                None => fs::symlink_metadata(&path).is_ok().then(|| Extent::file(path)),
            }
        })
    }

    /// Like [`file`](Self::file), for one whose absence is an error.
    pub fn needed_file(&self, name: &str) -> Result<Extent, Error> {
        let absent = || io::Error::new(io::ErrorKind::NotFound, "there is no such file");
        self.file(name).ok_or_else(|| Error::unreadable(&self.path.join(name))(absent()))
    }

    pub fn children(&self) -> io::Result<Children> {
        let is_visible = |name: &OsStr| !name.as_encoded_bytes().starts_with(b".");
        let (mut folders, mut files) = (BTreeSet::new(), Vec::new());
        if let Some(archive) = &self.archive {
            for path in archive.below(&self.path) {
                let mut names = path.strip_prefix(&self.path).into_iter().flatten();
                match (names.next().filter(|name| is_visible(name)), names.next()) {
                    (Some(name), Some(_)) => drop(folders.insert(self.path.join(name))),
                    (Some(_), None) => files.extend(archive.file(path)),
                    (None, _) => {}
                }
            }
        } else {
            for entry in fs::read_dir(&self.path)? {
                let entry = entry?;
                match (is_visible(&entry.file_name()), entry.path()) {
                    (true, path) if path.is_dir() => drop(folders.insert(path)),
                    (true, path) => files.push(Extent::file(path)),
                    (false, _) => {}
                }
            }
        }
        Ok(Children {
            folders: folders.iter().map(|path| self.at(path)).collect(),
            files: one_of_each(files),
        })
    }

    fn at(&self, path: &Path) -> Self {
        Self { path: path.to_owned(), archive: self.archive.clone() }
    }
}

/// `zstd` keeps the file that it compresses. The two count once, as the plain one.
pub(crate) fn one_of_each(mut files: Vec<Extent>) -> Vec<Extent> {
    files.sort_by_cached_key(|file| (plain_name(file.path()).into_owned(), file.path().as_os_str().len()));
    files.dedup_by(|copy, first| {
        let is_copy = plain_name(copy.path()) == plain_name(first.path());
        if is_copy && copy != first {
            tracing::debug!("passing over {copy} for {first}");
        }
        is_copy
    });
    files
}

impl Members {
    fn file(&self, path: &Path) -> Option<Extent> {
        self.by_path.get(path).map(|member| Extent::archived(path.to_owned(), member.clone()))
    }

    fn below<'a>(&'a self, folder: &'a Path) -> impl Iterator<Item = &'a Path> {
        let after = self.by_path.range::<Path, _>((Bound::Excluded(folder), Bound::Unbounded));
        after.map(|(path, _)| path.as_path()).take_while(move |path| path.starts_with(folder))
    }
}

impl fmt::Debug for Members {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Members").field("root", &self.root).finish_non_exhaustive()
    }
}

/// Finds what paths lead to, and opens each archive on the way once.
#[derive(Debug, Default)]
pub(crate) struct Tree {
    archives: HashMap<PathBuf, Arc<Members>>,
    /// What is wrong with archives that opened all the same.
    pub problems: Vec<Error>,
}

impl Tree {
    /// An archive counts as a folder, and a path may lead into one.
    pub fn find(&mut self, path: &Path) -> Result<Node, Error> {
        let node = match fs::metadata(path) {
            Ok(metadata) if metadata.is_dir() => Node::Folder(Folder::on_disk(path)),
            Ok(_) => Node::File(Extent::file(path)),
            Err(error) => self.find_in_archive(path)?.ok_or_else(|| Error::unreadable(path)(error))?,
        };
        match node {
            Node::File(file) if Archive::has_name(path) => self.open_archive(&file).map(Node::Folder),
            node => Ok(node),
        }
    }

    fn find_in_archive(&mut self, path: &Path) -> Result<Option<Node>, Error> {
        let mut outer = path.ancestors().skip(1).filter(|outer| Archive::has_name(outer) && !outer.is_dir());
        let Some(outer) = outer.next() else { return Ok(None) };
        let Node::Folder(Folder { archive: Some(archive), .. }) = self.find(outer)? else { return Ok(None) };
        let is_folder = archive.below(path).next().is_some();
        let folder = is_folder.then(|| Folder { path: path.to_owned(), archive: Some(archive.clone()) });
        let absent = io::Error::new(io::ErrorKind::NotFound, "the archive has no such file or folder");
        let node = archive.file(path).map(Node::File).or(folder.map(Node::Folder));
        node.map(Some).ok_or_else(|| Error::unreadable(path)(absent))
    }

    /// The folder of a file that [`find`](Self::find) gave.
    pub fn folder_of(&self, file: &Extent) -> Folder {
        let path = file.path().parent().filter(|path| !path.as_os_str().is_empty()).unwrap_or(Path::new("."));
        Folder {
            path: path.to_owned(),
            archive: path.ancestors().find_map(|it| self.archives.get(it)).cloned(),
        }
    }

    pub fn open_archive(&mut self, file: &Extent) -> Result<Folder, Error> {
        let root = file.path();
        if !self.archives.contains_key(root) {
            let archive = file.member().map_or_else(|| Archive::open(root), Archive::within);
            let archive = archive.map_err(Error::unreadable(root))?;
            tracing::debug!("{file} is an archive of {} files", archive.members.len());
            self.problems.extend(archive.damage.map(Error::unreadable(root)));
            self.problems.extend(archive.escaping.first().map(|name| {
                let count = wavetap_core::number::counted(archive.escaping.len(), "name");
                Error::malformed(root, format_args!("left out {count} leading out of it, such as {name:?}"))
            }));
            let by_path =
                archive.members.into_iter().map(|(path, it)| (root.join(path), Arc::new(it))).collect();
            self.archives.insert(root.to_owned(), Arc::new(Members { root: root.to_owned(), by_path }));
        }
        Ok(Folder { path: root.to_owned(), archive: self.archives.get(root).cloned() })
    }
}
