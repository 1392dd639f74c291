//! Ties decoded directories and tables of totals to the raw traces that they were made from.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use wavetap_core::Target;

use super::walk::Walk;
use super::{Found, agent_info, names};
use crate::decoded::{Output, is_totals_table};
use crate::tree::Folder;
use crate::{Origin, SYNTHETIC_MARK};

/// One that has no raw traces becomes a dispatch of its own. A table counts only without its directory.
pub(super) fn add(dispatches: &mut Vec<Found>, walk: &Walk) {
    let mut outputs = Outputs::new(dispatches);
    let mut directories = HashMap::<PathBuf, Vec<String>>::new();
    for folder in walk.folders.values().filter(|listed| listed.is_decoded).map(|listed| &listed.folder) {
        let name = names::output(&names::of(&folder.canonical_path()));
        if let Some(parent) = folder.parent() {
            directories.entry(parent.canonical_path()).or_default().push(name.clone());
        }
        outputs.add(folder.path(), &name, folder.parent(), Output::Directory(folder.clone()));
    }
    for listed in walk.folders.values().filter(|listed| !listed.totals.is_empty()) {
        let beside = listed.folder.path();
        let directories = directories.remove(&listed.folder.canonical_path()).unwrap_or_default();
        // A directory that was renamed may be any table's.
        let has_renamed =
            listed.is_decoded || directories.iter().any(|it| names::decoded_folder(it).is_none());
        for table in &listed.totals {
            let name = names::output(&names::of(table.path()));
            let is_spare = match names::decoded_folder(&name) {
                Some(_) => (has_renamed && listed.is_whole) || directories.contains(&name),
                // People save the output of `stats` beside its traces.
                None => walk.has_traces(beside) || (listed.is_whole && !is_totals_table(table)),
            };
            if is_spare {
                tracing::debug!("passing over {table}, which adds nothing to the files beside it");
            } else {
                outputs.add(table.path(), &name, Some(listed.folder.clone()), Output::Table(table.clone()));
            }
        }
    }
}

struct Outputs<'a> {
    dispatches: &'a mut Vec<Found>,
    /// The indices of the raw dispatches, by the name that their output would have.
    raw: HashMap<String, Vec<usize>>,
    gpus: HashMap<PathBuf, Option<Target>>,
}

impl<'a> Outputs<'a> {
    fn new(dispatches: &'a mut Vec<Found>) -> Self {
        let mut raw = HashMap::<_, Vec<_>>::new();
        for (index, found) in dispatches.iter_mut().enumerate() {
            found.decoded_name.take().into_iter().for_each(|name| raw.entry(name).or_default().push(index));
        }
        Self { dispatches, raw, gpus: HashMap::new() }
    }

    /// Profilers put it beside the raw traces, or one level up. A table may lie anywhere above them.
    fn add(&mut self, path: &Path, name: &str, beside: Option<Folder>, output: Output) {
        let target = beside.and_then(|beside| {
            *self.gpus.entry(beside.path().to_owned()).or_insert_with(|| agent_info::only_gpu(&beside))
        });
        let is_its_source = |&&index: &&usize| {
            let Found { origin: Origin { path: folder, .. }, decoded, .. } = &self.dispatches[index];
            let is_near = [Some(folder.as_path()), folder.parent()].contains(&path.parent());
            let is_above =
                output.folder().is_none() && path.parent().is_some_and(|it| folder.starts_with(it));
            decoded.is_none() && (is_near || is_above)
        };
        if let Some(&index) = self.raw.get(name).into_iter().flatten().find(is_its_source) {
            let found = &mut self.dispatches[index];
            tracing::debug!("{} was decoded from {}", path.display(), found.origin);
            (found.decoded, found.target) = (Some(output), found.target.or(target));
            return;
        }
        let (agent, dispatch) = names::decoded_folder(name).unzip();
        let origin = Origin { path: path.to_owned(), agent, dispatch, process: None };
        let synthetic = output.folder().is_some_and(|folder| folder.file(SYNTHETIC_MARK).is_some());
        self.dispatches.push(Found { origin, decoded: Some(output), target, synthetic, ..Found::default() });
    }
}
