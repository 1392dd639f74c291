use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use crate::MANIFEST_FILE;

/// The process folders at or below these paths, sorted, each once.
///
/// Symbolic links are followed, but not in circles. Folders that cannot be listed are passed over.
pub fn find_folders(paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Vec<PathBuf> {
    let mut pending: Vec<PathBuf> = paths.into_iter().map(|path| path.as_ref().to_owned()).collect();
    let (mut found, mut visited) = (Vec::new(), HashSet::new());
    while let Some(folder) = pending.pop() {
        if !folder.is_dir() || !folder.canonicalize().is_ok_and(|real| visited.insert(real)) {
            continue;
        }
        let entries = fs::read_dir(&folder).into_iter().flatten().flatten();
        let may_be_folder = |entry: &fs::DirEntry| entry.file_type().is_ok_and(|kind| !kind.is_file());
        pending.extend(entries.filter(may_be_folder).map(|entry| entry.path()));
        if folder.join(MANIFEST_FILE).is_file() {
            found.push(folder);
        }
    }
    found.sort();
    found
}
