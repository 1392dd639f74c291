//! Each chosen dispatch's verdict.

use std::collections::HashMap;

use serde::Serialize;
use wavetap_capture::{Dispatch, EngineStatus};
use wavetap_core::Target;
use wavetap_decode::Sink;
use wavetap_store::{Capture, OpenError, Verdict};

use super::Folder;

/// A dispatch that was chosen, and what came of it.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Traced<'a> {
    /// The process that launched it.
    pub pid: u32,
    /// The architecture of its GPU.
    pub target: Option<Target>,
    /// What the manifest says of it.
    pub dispatch: &'a Dispatch,
    /// Why all or part of its trace is missing.
    pub failure: Option<String>,
    /// What decoding shows, if there is anything to decode.
    pub verdict: Option<Verdict>,
}

impl Traced<'_> {
    /// Whether the whole trace is there, and decodes without a doubt.
    pub fn is_clean(&self) -> bool {
        self.failure.is_none() && self.verdict.as_ref().is_some_and(Verdict::is_clean)
    }
}

pub(super) fn decode<'a>(folder: &'a Folder) -> Vec<Traced<'a>> {
    let manifest = &folder.manifest;
    let mut verdicts = verdicts(folder);
    let traced = |dispatch: &'a Dispatch| {
        let verdict = verdicts.as_mut().ok().and_then(|verdicts| verdicts.remove(&dispatch.id));
        let unreadable =
            || verdicts.as_ref().map_or_else(ToString::to_string, |_| "its trace cannot be read".into());
        let failure = match failure(dispatch) {
            Some(_) if manifest.is_incomplete && is_unfinished(dispatch) => {
                Some("it could not be saved".into())
            }
            failure => failure.or_else(|| verdict.is_none().then(unreadable)),
        };
        let target = manifest.gpu(dispatch.gpu).map(|gpu| gpu.target);
        Traced { pid: manifest.process.pid, target, dispatch, failure, verdict }
    };
    manifest.dispatches.iter().map(traced).collect()
}

fn verdicts(folder: &Folder) -> Result<HashMap<u64, Verdict>, OpenError> {
    struct Discard;
    impl Sink for Discard {}

    let capture = Capture::open(std::slice::from_ref(&folder.path), &Default::default())?;
    let numbered =
        capture.dispatches.iter().filter_map(|dispatch| Some((dispatch.origin().dispatch?, dispatch)));
    Ok(numbered.map(|(id, dispatch)| (id, dispatch.decode(|_| Discard).verdict)).collect())
}

/// What the manifest holds against a dispatch. A full buffer is not that: the start of the trace is good.
pub(super) fn failure(dispatch: &Dispatch) -> Option<String> {
    let is_usable = |status| matches!(status, EngineStatus::Complete | EngineStatus::BufferFull);
    let bad_engine = dispatch.engines.iter().find(|engine| !is_usable(engine.status));
    let bad_engine = bad_engine.map(|engine| format!("shader engine {}: {}", engine.index, engine.status));
    let unfinished = is_unfinished(dispatch).then(|| "the process ended before the trace did".to_owned());
    dispatch.failure.clone().or(bad_engine).or(unfinished)
}

fn is_unfinished(dispatch: &Dispatch) -> bool {
    dispatch.engines.is_empty() && dispatch.failure.is_none()
}
