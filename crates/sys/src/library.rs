use std::fmt;
use std::mem::ManuallyDrop;
use std::ops::{Deref, DerefMut};
use std::path::{Path, PathBuf};

use crate::search::{Candidate, Search};

/// The functions of an opened library, and where it was found.
///
/// The library stays loaded for good: ROCm's leave threads and exit handlers behind.
pub struct Library<Functions> {
    functions: ManuallyDrop<Functions>,
    path: PathBuf,
}

impl<Functions> Library<Functions> {
    /// The file that was opened, or its bare name if the system's loader found it.
    pub fn path(&self) -> &Path {
        &self.path
    }
}

impl<Functions> Deref for Library<Functions> {
    type Target = Functions;

    fn deref(&self) -> &Functions {
        &self.functions
    }
}

impl<Functions> DerefMut for Library<Functions> {
    fn deref_mut(&mut self) -> &mut Functions {
        &mut self.functions
    }
}

impl<Functions> fmt::Debug for Library<Functions> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("Library").field(&self.path).finish()
    }
}

/// No usable copy of a library was found.
#[derive(Clone, Debug, thiserror::Error)]
#[error("cannot load {library}; tried:{}", one_a_line(attempts))]
#[non_exhaustive]
pub struct LoadError {
    /// The library's file name, without a version.
    pub library: &'static str,
    /// Every place that was tried, in order.
    pub attempts: Vec<Attempt>,
}

fn one_a_line(attempts: &[Attempt]) -> String {
    attempts.iter().map(|attempt| format!("\n  {attempt}")).collect()
}

/// One place where a library was sought in vain.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Attempt {
    /// A folder, a file, or a bare name that was left to the system's loader.
    pub path: PathBuf,
    /// Why it did not do: absent, or the loader's words on a missing dependency or symbol.
    pub reason: String,
}

impl fmt::Display for Attempt {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}: {}", self.path.display(), self.reason)
    }
}

/// `names` runs from the most wanted version to the name without one.
pub(crate) fn find<Functions>(
    search: &Search,
    names: &[&'static str],
    open: impl Fn(&Path) -> Result<Functions, libloading::Error>,
) -> Result<Library<Functions>, LoadError> {
    let mut attempts = Vec::new();
    for candidate in search.candidates(names) {
        let attempt = match candidate {
            Candidate::EmptyFolder(path) => Attempt { path, reason: "not there".to_owned() },
            Candidate::File(path) => match open(&path) {
                Ok(functions) => {
                    tracing::debug!(?path, "opened a library");
                    return Ok(Library { functions: ManuallyDrop::new(functions), path });
                }
                Err(error) => Attempt { reason: without_path(&error.to_string(), &path), path },
            },
        };
        tracing::debug!(library = names.last(), %attempt, "passed over");
        attempts.push(attempt);
    }
    Err(LoadError { library: names.last().copied().unwrap_or_default(), attempts })
}

fn without_path(message: &str, path: &Path) -> String {
    message.strip_prefix(&format!("{}: ", path.display())).unwrap_or(message).to_owned()
}
