//! What a recorded run left behind.

use std::collections::BTreeSet;
use std::path::PathBuf;

use wavetap_capture::{Dispatch, EngineStatus, Kernel, Manifest, Tool, find_folders};

use super::Settings;
use crate::Ended;

/// How a recorded program ended, and what its processes captured.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Outcome {
    /// How the program ended.
    pub ended: Ended,
    /// The folders of this run.
    pub folders: Vec<Folder>,
    /// How many folders of other runs, or other launchers' ranks, are in the same place.
    pub other_folders: usize,
    /// Why the capture is not what was asked for.
    pub failure: Option<Failure>,
}

/// One process's capture.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Folder {
    /// Where it is.
    pub path: PathBuf,
    /// What it holds.
    pub manifest: Manifest,
}

/// Why a run did not give the capture that was asked for.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Failure {
    /// No process made a folder.
    #[error("nothing was recorded: no process loaded the HSA tool")]
    ToolNotLoaded,
    /// No process made a folder for SYCL events.
    #[error("no SYCL events were recorded: no process loaded the XPTI subscriber")]
    SubscriberNotLoaded,
    /// The runtime started, but no kernel went through its queues.
    #[error("nothing was traced: the program launched no kernel")]
    NoKernels,
    /// The patterns accept none of these kernels.
    #[error("nothing was traced: no kernel matched")]
    NoMatch(Vec<String>),
    /// These kernels matched, but ran only on other GPUs.
    #[error("nothing was traced: no matching kernel ran on the chosen GPUs")]
    WrongGpu(Vec<String>),
    /// These kernels matched, but were not launched often enough.
    #[error("nothing was traced: no matching kernel reached the chosen iterations")]
    TooFewLaunches(Vec<String>),
    /// Some dispatches have no usable trace.
    #[error("{failed} of {chosen} chosen dispatches could not be traced")]
    Dispatches {
        /// How many failed.
        failed: usize,
        /// How many were chosen.
        chosen: usize,
    },
    /// The plug-in traced nothing, and has said why in the manifest.
    #[error("nothing was traced, because of the problems above")]
    Problems,
}

impl Failure {
    /// The kernels that were seen, if the failure is that none of them was chosen.
    pub fn kernels_seen(&self) -> &[String] {
        match self {
            Self::NoMatch(kernels) | Self::WrongGpu(kernels) | Self::TooFewLaunches(kernels) => kernels,
            _ => &[],
        }
    }
}

impl Outcome {
    pub(super) fn read(ended: Ended, settings: &Settings, run: &str) -> Self {
        let paths = find_folders([&settings.output]);
        let all_folders = paths.len();
        let readable =
            paths.into_iter().filter_map(|path| Some(Folder { manifest: Manifest::read(&path).ok()?, path }));
        let folders: Vec<_> = readable.filter(|folder| folder.manifest.process.run == run).collect();
        let mut outcome = Self { ended, other_folders: all_folders - folders.len(), folders, failure: None };
        outcome.failure = outcome.judge(settings);
        outcome
    }

    /// The chosen dispatches of all processes.
    pub fn dispatches(&self) -> impl Iterator<Item = (&Folder, &Dispatch)> {
        self.folders
            .iter()
            .flat_map(|folder| folder.manifest.dispatches.iter().map(move |each| (folder, each)))
    }

    /// Whether any process loaded this plug-in.
    pub fn loaded(&self, tool: Tool) -> bool {
        self.folders.iter().any(|folder| folder.manifest.process.tool == tool)
    }

    fn judge(&self, settings: &Settings) -> Option<Failure> {
        if settings.sycl && !self.loaded(Tool::Sycl) {
            return Some(Failure::SubscriberNotLoaded);
        }
        let chosen = self.dispatches().count();
        let failed = self.dispatches().filter(|(_, dispatch)| has_failed(dispatch)).count();
        let events_are_enough = settings.sycl && settings.selection.include.is_none();
        match (chosen, failed) {
            (0, _) if events_are_enough => None,
            (0, _) => Some(self.why_nothing_was_chosen(settings)),
            (_, 0) => None,
            _ => Some(Failure::Dispatches { failed, chosen }),
        }
    }

    fn why_nothing_was_chosen(&self, settings: &Settings) -> Failure {
        let manifests = || self.folders.iter().map(|folder| &folder.manifest);
        let kernels: Vec<&Kernel> = manifests().flat_map(|manifest| &manifest.kernels).collect();
        let names = Vec::from_iter(BTreeSet::from_iter(kernels.iter().map(|kernel| kernel.name.clone())));
        let matched = || kernels.iter().filter(|kernel| kernel.matched);
        if !self.loaded(Tool::Hsa) {
            Failure::ToolNotLoaded
        } else if !kernels.is_empty() && matched().next().is_none() {
            Failure::NoMatch(names)
        } else if manifests().any(|manifest| !manifest.problems.is_empty()) {
            Failure::Problems
        } else if kernels.is_empty() {
            Failure::NoKernels
        } else if matched().any(|kernel| settings.selection.wants_gpu(kernel.gpu)) {
            Failure::TooFewLaunches(names)
        } else {
            Failure::WrongGpu(names)
        }
    }
}

/// A full buffer is no failure: the start of the trace is still good.
fn has_failed(dispatch: &Dispatch) -> bool {
    let is_usable = |status| matches!(status, EngineStatus::Complete | EngineStatus::BufferFull);
    dispatch.failure.is_some()
        || dispatch.engines.is_empty()
        || !dispatch.engines.iter().all(|engine| is_usable(engine.status))
}
