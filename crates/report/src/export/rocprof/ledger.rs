//! Adds an export to a folder that may hold other people's files, under the same names as its own.
//!
//! A hidden file lists what exports have written there. Only a file that is still as listed is ever replaced
//! or removed.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader};
use std::path::{Component, Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::list::create_json;
use crate::overwrite::{Reason, Refusal};
use crate::temporary::uninterrupted;

const LEDGER: &str = ".written-by-wavetap";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
struct Fingerprint {
    bytes: u64,
    crc32: u32,
}

/// By each file's path from the folder.
type Ledger = BTreeMap<PathBuf, Fingerprint>;

/// Moves the files of `staged` into `folder`, and removes what earlier exports left in the same `directories`.
pub(super) fn merge(staged: &Path, folder: &Path, directories: &[PathBuf]) -> io::Result<()> {
    let (mut ledger, mut new) = (read(folder)?, Ledger::new());
    list(staged, Path::new(""), &mut new)?;
    for (name, fresh) in &new {
        let path = folder.join(name);
        match Fingerprint::of(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => {}
            // Nothing is lost with a file that is the same as its successor.
            Ok(Some(present)) if present == *fresh || ledger.get(name) == Some(&present) => {}
            Ok(_) => return Err(Refusal::new(&path, Reason::Foreign).into()),
            Err(error) => return Err(Refusal::new(&path, Reason::Unreadable(error.kind())).into()),
        }
    }

    let rewritten: BTreeSet<&Path> = directories.iter().map(AsRef::as_ref).collect();
    let is_stale = |name: &PathBuf, _: &mut Fingerprint| {
        name.parent().is_some_and(|parent| rewritten.contains(parent)) && !new.contains_key(name)
    };
    let stale = ledger.extract_if(.., is_stale).map(|(name, listed)| (folder.join(name), listed));
    let stale: Vec<_> =
        stale.filter(|(path, listed)| Fingerprint::of(path).is_ok_and(|now| now == Some(*listed))).collect();
    ledger.extend(new.clone());
    create_json(&staged.join(LEDGER), &ledger)?;

    uninterrupted(|| {
        directories.iter().try_for_each(|directory| fs::create_dir_all(folder.join(directory)))?;
        for name in new.keys().map(AsRef::as_ref).chain([Path::new(LEDGER)]) {
            fs::rename(staged.join(name), folder.join(name))?;
        }
        stale.iter().try_for_each(|(path, _)| fs::remove_file(path))
    })
}

fn read(folder: &Path) -> io::Result<Ledger> {
    let path = folder.join(LEDGER);
    let text = match fs::read(&path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Ledger::new()),
        text => text?,
    };
    let is_inside = |name: &PathBuf| name.components().all(|part| matches!(part, Component::Normal(_)));
    let ledger = serde_json::from_slice::<Ledger>(&text).ok().filter(|ledger| ledger.keys().all(is_inside));
    ledger.ok_or_else(|| Refusal::new(&path, Reason::Foreign).into())
}

fn list(root: &Path, below: &Path, files: &mut Ledger) -> io::Result<()> {
    for entry in fs::read_dir(root.join(below))? {
        let name = below.join(entry?.file_name());
        match Fingerprint::of(&root.join(&name))? {
            Some(fingerprint) => drop(files.insert(name, fingerprint)),
            None => list(root, &name, files)?,
        }
    }
    Ok(())
}

impl Fingerprint {
    /// None for a folder, a link or the like.
    fn of(path: &Path) -> io::Result<Option<Self>> {
        let metadata = fs::symlink_metadata(path)?;
        if !metadata.is_file() {
            return Ok(None);
        }
        let (mut file, mut hasher) = (BufReader::new(File::open(path)?), crc32fast::Hasher::new());
        while let piece @ [_, ..] = file.fill_buf()? {
            hasher.update(piece);
            let length = piece.len();
            file.consume(length);
        }
        Ok(Some(Self { bytes: metadata.len(), crc32: hasher.finalize() }))
    }
}
