//! How a process that is being recorded is told to start or stop tracing.
//!
//! The word is an empty file in the process's folder, since that is all that the ranks of a job are sure to
//! share with the user. The process removes the file once it has obeyed.

use std::fs::{self, File, TryLockError};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use crate::process::host_name;
use crate::{Error, MANIFEST_FILE, Process};

/// What a process that was started [paused](crate::Request::paused) is told.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Trigger {
    /// Trace the next launches, counting them anew.
    Resume,
    /// Trace no more.
    Pause,
}

impl Trigger {
    /// Leaves it in a process's folder.
    pub fn send(self, folder: &Path) -> Result<(), Error> {
        fs::write(self.path(folder), "").map_err(Error::io("write", &self.path(folder)))
    }

    /// Whether it has been sent, and not yet obeyed.
    pub fn is_waiting(self, folder: &Path) -> Result<bool, Error> {
        // Opening the folder makes NFS ask its server, where it would go by old answers for up to a minute.
        let exists = fs::read_dir(folder).and_then(|_| self.path(folder).try_exists());
        exists.map_err(Error::io("read", folder))
    }

    /// Removes it, because it has been obeyed or is not wanted any more.
    pub fn clear(self, folder: &Path) -> Result<(), Error> {
        match fs::remove_file(self.path(folder)) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
            removed => removed.map_err(Error::io("remove", &self.path(folder))),
        }
    }

    fn path(self, folder: &Path) -> PathBuf {
        folder.join(match self {
            Self::Resume => "RESUME",
            Self::Pause => "PAUSE",
        })
    }
}

impl Process {
    /// Whether this paused process, whose folder that is, still runs. None if there is no telling from here.
    pub fn is_running(&self, folder: &Path) -> Option<bool> {
        match File::open(folder.join(MANIFEST_FILE)).ok()?.try_lock_shared() {
            Err(TryLockError::WouldBlock) => Some(true),
            // Some cluster file systems keep each machine's locks to itself.
            Ok(()) if self.host == host_name() => Some(false),
            _ => None,
        }
    }
}
