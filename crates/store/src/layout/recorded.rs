//! What the manifest of `wavetap record` adds to the names of the files in its folder.

use std::path::Path;

use wavetap_capture::{EngineStatus, MANIFEST_FILE, Manifest};

use super::Found;
use crate::{Doubt, Error};

/// Describes the dispatches that were `found` in `folder`, and gives the problems that belong to none.
pub(super) fn describe(folder: &Path, found: &mut [Found], all_were_listed: bool) -> Vec<Error> {
    let path = folder.join(MANIFEST_FILE);
    let manifest = match Manifest::read(folder) {
        Ok(manifest) => manifest,
        Err(cause) => return vec![Error::Manifest { cause }],
    };
    let recorded = |message: String| Error::Recording { path: folder.to_owned(), message };
    let mut problems: Vec<Error> = manifest.damage.iter().map(|line| Error::malformed(&path, line)).collect();
    problems.extend(manifest.problems.iter().cloned().map(recorded));
    problems.extend(
        manifest.is_incomplete.then(|| recorded("parts of the manifest could not be written".into())),
    );
    for dispatch in &manifest.dispatches {
        match found.iter_mut().find(|found| found.origin.dispatch == Some(dispatch.id)) {
            Some(found) => {
                found.kernel = Some(dispatch.kernel.clone());
                found.counter_names.clone_from(&dispatch.counters);
                found.target = manifest.gpu(dispatch.gpu).map(|gpu| gpu.target);
                found.doubts.extend(doubts(dispatch, folder));
            }
            None if all_were_listed => {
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

fn doubts(dispatch: &wavetap_capture::Dispatch, folder: &Path) -> impl Iterator<Item = Doubt> {
    let engines = dispatch.engines.iter().filter_map(move |engine| {
        let is_gone = engine.file.as_ref().is_some_and(|file| !folder.join(file).exists());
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
