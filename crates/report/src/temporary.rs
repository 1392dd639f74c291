//! Temporary folders that an interrupted program can still remove.
//!
//! A signal ends a process without dropping anything, so every [`Folder`] is also on one list.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::{fs, io};

/// How often a removal is tried, as other threads may still be adding files.
const REMOVALS: usize = 100;

static LIVE: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());

fn live() -> MutexGuard<'static, BTreeSet<PathBuf>> {
    LIVE.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A folder named `.wavetap-*.tmp`, which goes with all its contents when this is dropped.
#[derive(Debug)]
pub(crate) struct Folder(PathBuf);

impl Folder {
    /// One in `parent`, so that what is made in it can be moved there by a rename.
    pub fn new_in(parent: &Path) -> io::Result<Self> {
        let mut live = live();
        let path = tempfile::Builder::new().prefix(".wavetap-").suffix(".tmp").tempdir_in(parent)?.keep();
        live.insert(path.clone());
        Ok(Self(path))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }
}

impl Drop for Folder {
    fn drop(&mut self) {
        let mut live = live();
        if let Err(error) = fs::remove_dir_all(&self.0) {
            tracing::warn!("cannot remove {}: {error}", self.0.display());
        }
        live.remove(&self.0);
    }
}

/// Does work that [`remove_unfinished`] must not cut short, such as moving finished files into place. The work must
/// not make or drop a [`Folder`].
pub(crate) fn uninterrupted<T>(work: impl FnOnce() -> T) -> T {
    let _live = live();
    work()
}

/// Removes all output that is not yet complete, for a process that a signal is about to end. From then on, a
/// thread that starts or finishes output waits for that end.
pub fn remove_unfinished() {
    let live = live();
    for _ in 0..REMOVALS {
        let left: Vec<&PathBuf> = live.iter().filter(|path| path.exists()).collect();
        if left.is_empty() {
            break;
        }
        for path in left {
            if let Err(error) = fs::remove_dir_all(path) {
                tracing::debug!("cannot remove {} yet: {error}", path.display());
            }
        }
    }
    std::mem::forget(live);
}
