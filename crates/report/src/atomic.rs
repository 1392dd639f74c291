//! Output that appears whole or not at all: it is written under a temporary name, then renamed.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use crate::overwrite::{self, Kind, Reason, Refusal};
pub use crate::temporary::remove_unfinished;
use crate::temporary::{Folder, uninterrupted};

/// Output that could not be written. Whatever was at the path before is unharmed.
#[derive(Debug, thiserror::Error)]
#[error("cannot write {}", path.display())]
#[non_exhaustive]
pub struct WriteError {
    /// Where the output was meant to go.
    pub path: PathBuf,
    /// The cause.
    pub source: io::Error,
}

impl WriteError {
    pub(crate) fn at(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |source| Self { path: path.to_owned(), source }
    }
}

/// Makes the file at `path`, and any missing folders above it, from what `fill` writes.
///
/// A symbolic link is followed. A device or pipe, such as `/dev/stdout`, is written in place. Any file that is
/// there is replaced, so ask [`overwrite::check`] about a path that a user gave.
pub fn write_file<T>(
    path: &Path,
    fill: impl FnOnce(&mut BufWriter<File>) -> io::Result<T>,
) -> Result<T, WriteError> {
    let write = || {
        if fs::metadata(path).is_ok_and(|existing| !existing.is_file()) {
            return fill_file(File::options().write(true).open(path)?, fill).map(|(_, result)| result);
        }
        let path = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        fs::create_dir_all(folder)?;
        let temporary = Folder::new_in(folder)?;
        let unfinished = temporary.path().join("unfinished");
        let (file, result) = fill_file(File::create_new(&unfinished)?, fill)?;
        file.sync_all()?;
        drop(file);
        uninterrupted(|| fs::rename(unfinished, path))?;
        Ok(result)
    };
    write().map_err(WriteError::at(path))
}

fn fill_file<T>(
    file: File,
    fill: impl FnOnce(&mut BufWriter<File>) -> io::Result<T>,
) -> io::Result<(File, T)> {
    let mut out = BufWriter::new(file);
    let result = fill(&mut out)?;
    out.flush()?;
    Ok((out.into_inner()?, result))
}

/// Files and folders that are made out of sight, and enter their destination only once all are complete.
/// Dropping it without [`commit`](Self::commit) leaves the destination as it was.
#[derive(Debug)]
pub struct Staging {
    destination: PathBuf,
    new: Folder,
}

impl Staging {
    /// Prepares to add to the folder `destination`, which is made if need be.
    pub fn new(destination: &Path) -> Result<Self, WriteError> {
        let new = fs::create_dir_all(destination).and_then(|()| Folder::new_in(destination));
        Ok(Self { destination: destination.to_owned(), new: new.map_err(WriteError::at(destination))? })
    }

    /// The folder to write into.
    pub fn path(&self) -> &Path {
        self.new.path()
    }

    /// Moves everything into the destination, in place of entries with the same names, and lists it. A folder
    /// that is replaced goes with all that is in it.
    pub fn commit(self) -> Result<Vec<PathBuf>, WriteError> {
        let names = self.names()?;
        let replaced = Folder::new_in(&self.destination).map_err(WriteError::at(&self.destination))?;
        let enter = |name: &OsString| {
            let to = self.destination.join(name);
            replace(&self.path().join(name), &to, &replaced.path().join(name))
                .map_err(WriteError::at(&to))?;
            Ok(to)
        };
        uninterrupted(|| names.iter().map(enter).collect())
    }

    /// Commits files of one kind, unless [`overwrite::check`] objects to one. Then none is moved.
    pub fn commit_checked(self, kind: Kind) -> Result<Vec<PathBuf>, WriteError> {
        for name in self.names()? {
            overwrite::check(&self.destination.join(name), kind, &[])
                .map_err(|refusal| WriteError::at(&self.destination)(refusal.into()))?;
        }
        self.commit()
    }

    /// Refuses unless each staged file is missing in the destination, or is the same there.
    pub fn check_repeats(&self) -> Result<(), WriteError> {
        for name in self.names()? {
            let (new, old) = (self.path().join(&name), self.destination.join(&name));
            let check = || match old.exists() && fs::read(&old)? != fs::read(&new)? {
                true => Err(Refusal::new(&old, Reason::Foreign).into()),
                false => Ok(()),
            };
            check().map_err(WriteError::at(&old))?;
        }
        Ok(())
    }

    /// What is directly in the folder, in order.
    pub(crate) fn names(&self) -> Result<Vec<OsString>, WriteError> {
        let list = || fs::read_dir(self.path())?.map(|entry| Ok(entry?.file_name())).collect();
        let mut names: Vec<OsString> = io::Result::map_err(list(), WriteError::at(&self.destination))?;
        names.sort();
        Ok(names)
    }
}

/// A rename cannot replace a folder, so the old one steps `aside`, and comes back on failure.
fn replace(from: &Path, to: &Path, aside: &Path) -> io::Result<()> {
    if !(from.is_dir() && to.is_dir()) {
        return fs::rename(from, to);
    }
    fs::rename(to, aside)?;
    fs::rename(from, to).or_else(|error| fs::rename(aside, to).and(Err(error)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failure_keeps_the_earlier_file_and_leaves_nothing_behind() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("report.html");
        write_file(&path, |out| out.write_all(b"earlier")).unwrap();

        let failed = write_file(&path, |out| {
            out.write_all(&[0; 100_000])?;
            Err::<(), _>(io::ErrorKind::StorageFull.into())
        });

        assert_eq!(failed.unwrap_err().source.kind(), io::ErrorKind::StorageFull);
        assert_eq!(fs::read(&path).unwrap(), b"earlier");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }

    #[test]
    fn staged_folders_replace_their_namesakes_only_when_committed() {
        let folder = tempfile::tempdir().unwrap();
        let stage = |file: &str| {
            let staging = Staging::new(folder.path()).unwrap();
            fs::create_dir(staging.path().join("ui")).unwrap();
            fs::write(staging.path().join("ui").join(file), "").unwrap();
            staging
        };
        stage("first").commit().unwrap();
        stage("second").commit().unwrap();
        drop(stage("third"));

        let exists = |file| folder.path().join("ui").join(file).exists();
        assert_eq!(["first", "second", "third"].map(exists), [false, true, false]);
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }
}
