//! The code objects near some traces, and which of them belong to which process.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use super::names;
use crate::Extent;

/// The code files that one process may have run. Its dispatches share them.
#[derive(Debug, Default)]
pub(crate) struct NearbyCode {
    pub by_id: BTreeMap<u64, Extent>,
    /// Files whose names tie them to no process.
    pub spare: BTreeSet<Extent>,
}

#[derive(Debug, Default)]
pub(super) struct Shelf {
    /// By the prefix and the id in their names.
    numbered: BTreeMap<String, BTreeMap<u64, Extent>>,
    unnumbered: BTreeSet<Extent>,
    by_process: HashMap<Option<String>, Arc<NearbyCode>>,
}

impl Shelf {
    /// Of two files with one prefix and id, the first counts.
    pub fn new<'a>(files: impl Iterator<Item = &'a Extent>) -> Self {
        let mut shelf = Self::default();
        for file in files.cloned() {
            match names::code_object(&names::of(file.path())) {
                Some(name) => {
                    shelf.numbered.entry(name.prefix.into()).or_default().entry(name.id).or_insert(file);
                }
                None => drop(shelf.unnumbered.insert(file)),
            }
        }
        shelf
    }

    /// Ids count from 1 in every process, so the files of the other `processes` are never offered.
    pub fn code_of(&mut self, process: &Option<String>, processes: &BTreeSet<String>) -> Arc<NearbyCode> {
        let is_own = |prefix: &String| match process {
            Some(process) => prefix == process,
            None => prefix.is_empty() || (self.numbered.len() == 1 && !processes.contains(prefix)),
        };
        let gather = || {
            let mut code = NearbyCode { by_id: BTreeMap::new(), spare: self.unnumbered.clone() };
            for (prefix, files) in &self.numbered {
                if is_own(prefix) {
                    code.by_id.extend(files.clone());
                } else if !processes.contains(prefix) {
                    code.spare.extend(files.values().cloned());
                }
            }
            Arc::new(code)
        };
        self.by_process.entry(process.clone()).or_insert_with(gather).clone()
    }
}
