//! The process folders in an output folder, by their manifests' first lines.

use std::collections::BTreeMap;
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use wavetap_capture::{Error, Process};

#[derive(Default)]
pub struct Listing {
    pub processes: BTreeMap<PathBuf, Process>,
    /// Each folder that has a manifest which cannot be read, or cannot be listed itself, and why.
    pub unreadable: BTreeMap<PathBuf, String>,
}

impl Listing {
    pub fn of(output: &Path) -> Self {
        let mut listing = Self::default();
        match fs::read_dir(output).and_then(Iterator::collect::<Result<Vec<_>, _>>) {
            Ok(entries) => entries.iter().for_each(|entry| listing.add(entry.path())),
            Err(error) => drop(
                listing
                    .unreadable
                    .insert(output.to_owned(), format!("cannot list {}: {error}", output.display())),
            ),
        }
        listing
    }

    pub fn add(&mut self, folder: PathBuf) {
        match Process::read(&folder) {
            Ok(process) => drop(self.processes.insert(folder, process)),
            Err(Error::Io { cause, .. })
                if matches!(cause.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) =>
            {
                tracing::debug!(?folder, "not a process's folder");
            }
            Err(error) => drop(self.unreadable.insert(folder, error.to_string())),
        }
    }
}
