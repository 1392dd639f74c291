//! What the manifest of `wavetap record` adds to the names of the files in its folder.

use std::collections::HashMap;

use wavetap_capture::{EngineStatus, INCOMPLETE_FILE, Manifest};

use super::Found;
use super::walk::Listed;
use crate::tree::Folder;
use crate::{Doubt, Error, Extent, text};

/// Room for some 100,000 traced dispatches.
const MOST_MANIFEST_BYTES: u64 = 256 << 20;

/// Describes the dispatches that were `found` beside a manifest, and gives the problems that belong to none.
pub(super) fn describe(file: &Extent, listed: &Listed, found: &mut [Found]) -> Vec<Error> {
    let (folder, path) = (&listed.folder, file.path());
    let manifest = match read(file, folder) {
        Ok(manifest) => manifest,
        Err(error) if found.is_empty() => return vec![error],
        // Only the manifest knows whether a buffer was full, or a trace was cut short later.
        Err(error) => {
            found.iter_mut().for_each(|found| found.doubts.push(Doubt::from(&error)));
            return Vec::new();
        }
    };
    let mut by_id: HashMap<_, _> =
        found.iter_mut().rev().map(|found| (found.origin.dispatch, found)).collect();
    let recorded = |message: String| Error::Recording { path: folder.path().to_owned(), message };
    let mut problems: Vec<Error> = manifest.damage.iter().map(|line| Error::malformed(path, line)).collect();
    problems.extend(manifest.problems.iter().cloned().map(recorded));
    problems.extend(
        manifest.is_incomplete.then(|| recorded("parts of the manifest could not be written".into())),
    );
    for dispatch in &manifest.dispatches {
        match by_id.get_mut(&Some(dispatch.id)) {
            Some(found) => {
                found.kernel = Some(dispatch.kernel.clone());
                found.counter_names.clone_from(&dispatch.counters);
                found.target = manifest.gpu(dispatch.gpu).map(|gpu| gpu.target);
                let saved = dispatch.engines.iter().filter(|engine| engine.file.is_some());
                found.trace_sizes = saved.map(|engine| (engine.index, engine.bytes)).collect();
                found.doubts.extend(doubts(dispatch, folder));
            }
            None if listed.is_whole => {
                let reason = dispatch.failure.as_deref().unwrap_or(match dispatch.engines.as_slice() {
                    [] if manifest.is_incomplete => "it could not be saved",
                    [] => "the program ended before the kernel did",
                    _ => "its files are missing",
                });
                problems.push(recorded(format!(
                    "dispatch {} of {} has no trace: {reason}",
                    dispatch.id, dispatch.kernel
                )));
            }
            None => {}
        }
    }
    problems
}

fn read(file: &Extent, folder: &Folder) -> Result<Manifest, Error> {
    let bytes = text::read_bytes(file, MOST_MANIFEST_BYTES)?;
    let mut manifest = Manifest::parse(&bytes, file.path()).map_err(|cause| Error::Manifest { cause })?;
    manifest.is_incomplete = folder.file(INCOMPLETE_FILE).is_some();
    Ok(manifest)
}

fn doubts(dispatch: &wavetap_capture::Dispatch, folder: &Folder) -> impl Iterator<Item = Doubt> {
    let engines = dispatch.engines.iter().filter_map(move |engine| {
        let is_gone = engine.file.as_ref().is_some_and(|file| folder.file(file).is_none());
        let status = match engine.status {
            _ if is_gone => "its file is missing".to_owned(),
            EngineStatus::Complete => return None,
            EngineStatus::BufferFull => return Some(Doubt::BufferFull { engine: engine.index }),
            status => status.to_string(),
        };
        Some(Doubt::Recording { problem: format!("shader engine {}: {status}", engine.index) })
    });
    engines.chain(dispatch.failure.clone().map(|problem| Doubt::Recording { problem }))
}
