//! Output that appears whole or not at all: it is written under a temporary name, then renamed.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use tempfile::{Builder, TempDir};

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
/// A symbolic link is followed. A device or pipe, such as `/dev/stdout`, is written in place.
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
        // `File::create_new` honours the umask, where tempfile's own files are private.
        let (file, temporary) = temporary().make_in(folder, |name| File::create_new(name))?.into_parts();
        let (file, result) = fill_file(file, fill)?;
        file.sync_all()?;
        drop(file);
        temporary.persist(path)?;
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

fn temporary() -> Builder<'static, 'static> {
    let mut builder = Builder::new();
    builder.prefix(".wavetap-").suffix(".tmp");
    builder
}

/// Files and folders that are made out of sight, and enter their destination only once all are complete.
/// Dropping it without [`commit`](Self::commit) leaves the destination as it was.
#[derive(Debug)]
pub struct Staging {
    destination: PathBuf,
    new: TempDir,
}

impl Staging {
    /// Prepares to add to the folder `destination`, which is made if need be.
    pub fn new(destination: &Path) -> Result<Self, WriteError> {
        let new = fs::create_dir_all(destination).and_then(|()| temporary().tempdir_in(destination));
        Ok(Self { destination: destination.to_owned(), new: new.map_err(WriteError::at(destination))? })
    }

    /// The folder to write into.
    pub fn path(&self) -> &Path {
        self.new.path()
    }

    /// Moves everything into the destination, in place of entries with the same names, and lists it.
    pub fn commit(self) -> Result<Vec<PathBuf>, WriteError> {
        let failed = || WriteError::at(&self.destination);
        let entries = fs::read_dir(self.path()).and_then(Iterator::collect::<io::Result<Vec<_>>>);
        let replaced = temporary().tempdir_in(&self.destination).map_err(failed())?;
        let mut moved = Vec::new();
        for entry in entries.map_err(failed())? {
            let to = self.destination.join(entry.file_name());
            replace(&entry.path(), &to, &replaced.path().join(entry.file_name()))
                .map_err(WriteError::at(&to))?;
            moved.push(to);
        }
        moved.sort();
        Ok(moved)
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
