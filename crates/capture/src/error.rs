use std::io;
use std::path::{Path, PathBuf};

use wavetap_core::printable;

use crate::SCHEMA;

/// Why a capture folder cannot be written or read.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The file system refused.
    #[error("cannot {action} {}: {cause}", shown(path))]
    Io {
        /// What was tried.
        action: &'static str,
        /// The file or folder.
        path: PathBuf,
        /// What the system said.
        cause: io::Error,
    },
    /// The file does not start as a manifest does.
    #[error("{}: line 1: expected a wavetap manifest: {}", shown(path), printable(problem))]
    NotAManifest {
        /// The file.
        path: PathBuf,
        /// What was found.
        problem: String,
    },
    /// A later wavetap wrote it.
    #[error("{}: expected a capture of schema {SCHEMA}, found schema {found}", shown(path))]
    Schema {
        /// The manifest.
        path: PathBuf,
        /// Its version.
        found: u32,
    },
    /// The environment does not hold what `wavetap record` puts there.
    #[error("{variable} is not a request from this version of wavetap: {problem}")]
    Request {
        /// The environment variable.
        variable: &'static str,
        /// What is wrong with it.
        problem: String,
    },
}

impl Error {
    pub(crate) fn io(action: &'static str, path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::Io { action, path: path.to_owned(), cause }
    }
}

fn shown(path: &Path) -> String {
    printable(&path.to_string_lossy()).into_owned()
}
