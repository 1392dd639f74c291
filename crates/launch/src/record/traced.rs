//! Each chosen dispatch's verdict.

use std::collections::HashMap;
use std::slice;

use rayon::prelude::*;
use serde::Serialize;
use wavetap_capture::{Dispatch, EngineStatus, Manifest};
use wavetap_core::Target;
use wavetap_decode::Sink;
use wavetap_store::{Capture, Options, Verdict};

use super::Folder;

/// A dispatch that was chosen, and what came of it.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Traced {
    /// The process that launched it.
    pub pid: u32,
    /// The architecture of its GPU.
    pub target: Option<Target>,
    /// What the manifest says of it.
    pub dispatch: Dispatch,
    /// Why all or part of its trace is missing.
    pub failure: Option<String>,
    /// What decoding shows, if there is anything to decode.
    pub verdict: Option<Verdict>,
}

impl Traced {
    /// Whether the whole trace is there, and decodes without a doubt.
    pub fn is_clean(&self) -> bool {
        self.failure.is_none() && self.verdict.as_ref().is_some_and(Verdict::is_clean)
    }
}

pub(super) fn decode(folder: &Folder, opening: &Options) -> Vec<Traced> {
    let manifest = &folder.manifest;
    if manifest.dispatches.is_empty() {
        return Vec::new();
    }
    let (mut verdicts, problem) = verdicts(folder, opening);
    let traced = |dispatch: &Dispatch| {
        let verdict = verdicts.remove(&dispatch.id);
        let unreadable = || problem.clone().unwrap_or_else(|| "its trace is not in the folder".to_owned());
        let failure = failure(dispatch, manifest).or_else(|| verdict.is_none().then(unreadable));
        let target = manifest.gpu(dispatch.gpu).map(|gpu| gpu.target);
        Traced { pid: manifest.process.pid, target, dispatch: dispatch.clone(), failure, verdict }
    };
    manifest.dispatches.iter().map(traced).collect()
}

/// The verdict of each dispatch that can be decoded, and the first reason why one cannot.
fn verdicts(folder: &Folder, opening: &Options) -> (HashMap<u64, Verdict>, Option<String>) {
    struct Discard;
    impl Sink for Discard {}

    let capture = match Capture::open(slice::from_ref(&folder.path), opening) {
        Ok(capture) => capture,
        Err(error) => return (HashMap::new(), Some(error.to_string())),
    };
    let verdict = |dispatch: &wavetap_store::Dispatch| {
        Some((dispatch.origin().dispatch?, dispatch.decode(|_| Discard).verdict))
    };
    (
        capture.dispatches.par_iter().filter_map(verdict).collect(),
        capture.problems.first().map(ToString::to_string),
    )
}

/// What the manifest holds against a dispatch. A full buffer is not that: the start of the trace is good.
fn failure(dispatch: &Dispatch, manifest: &Manifest) -> Option<String> {
    let is_usable = |status| matches!(status, EngineStatus::Complete | EngineStatus::BufferFull);
    let bad_engine = dispatch.engines.iter().find(|engine| !is_usable(engine.status));
    let bad_engine = bad_engine.map(|engine| format!("shader engine {}: {}", engine.index, engine.status));
    let unfinished = if manifest.is_incomplete {
        "it could not be saved"
    } else {
        "the process ended before the trace did"
    };
    dispatch
        .failure
        .clone()
        .or(bad_engine)
        .or_else(|| dispatch.engines.is_empty().then(|| unfinished.to_owned()))
}
