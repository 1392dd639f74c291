//! The code objects near some traces, and which of them belong to which process.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::{Found, file_name, names};
use crate::Extent;

#[derive(Debug, Default)]
pub(super) struct Shelf {
    /// By the prefix and the id in their names.
    numbered: BTreeMap<String, BTreeMap<u64, Extent>>,
    unnumbered: BTreeSet<Extent>,
}

impl Shelf {
    /// Of two files with one prefix and id, the first counts.
    pub fn new<'a>(files: impl Iterator<Item = &'a Path>) -> Self {
        let mut shelf = Self::default();
        for path in files {
            let code = Extent::file(path);
            match names::code_object(&file_name(path)) {
                Some(name) => {
                    shelf.numbered.entry(name.prefix.into()).or_default().entry(name.id).or_insert(code);
                }
                None => drop(shelf.unnumbered.insert(code)),
            }
        }
        shelf
    }

    /// Ids count from 1 in every process, so the files of the other `processes` are never offered.
    pub fn supply(&self, found: &mut Found, processes: &BTreeSet<String>) {
        let is_own = |prefix: &String| match &found.origin.process {
            Some(process) => prefix == process,
            None => prefix.is_empty() || (self.numbered.len() == 1 && !processes.contains(prefix)),
        };
        for (prefix, files) in &self.numbered {
            if is_own(prefix) {
                found.code_by_id.extend(files.clone());
            } else if !processes.contains(prefix) {
                found.spare_code.extend(files.values().cloned());
            }
        }
        let listed: BTreeSet<&Extent> = found.code_by_id.values().collect();
        found.spare_code.extend(self.unnumbered.iter().filter(|code| !listed.contains(code)).cloned());
    }
}
