//! What a recorded run left behind.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::PathBuf;

use wavetap_capture::{Kernel, MANIFEST_FILE, Manifest, Process, Tool};

use super::{Settings, Traced, traced};
use crate::Ended;

/// How a recorded program ended, and what its processes captured.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Outcome {
    /// How the program ended.
    pub ended: Ended,
    /// The folders of this run.
    pub folders: Vec<Folder>,
    /// The dispatches that were chosen, by process and id.
    pub dispatches: Vec<Traced>,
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
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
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
    /// The patterns accept none of the kernels.
    #[error("nothing was traced: no kernel matched")]
    NoMatch,
    /// Kernels matched, but ran only on other GPUs.
    #[error("nothing was traced: no matching kernel ran on the chosen GPUs")]
    WrongGpu,
    /// Kernels matched, but were not launched often enough.
    #[error("nothing was traced: no matching kernel reached the chosen iterations")]
    TooFewLaunches,
    /// Some dispatches have no usable trace.
    #[error("{failed} of {chosen} chosen dispatches could not be traced")]
    Dispatches {
        /// How many failed.
        failed: usize,
        /// How many were chosen.
        chosen: usize,
    },
    /// A manifest could not be written to the end.
    #[error("the capture is incomplete: part of it could not be written")]
    Incomplete,
    /// The plug-in traced nothing, and has said why in the manifest.
    #[error("nothing was traced: the plug-in met a problem")]
    Problems,
}

impl Outcome {
    pub(super) fn read(ended: Ended, settings: &Settings, run: &str) -> Self {
        // Headers first, as each of a thousand ranks' launchers may be looking through the same place.
        let paths = fs::read_dir(&settings.output).into_iter().flatten().flatten().map(|entry| entry.path());
        let processes =
            BTreeMap::from_iter(paths.filter_map(|path| Some((path.clone(), Process::read(&path).ok()?))));
        let all_folders = processes.len();
        let ours = processes.into_iter().filter(|(_, process)| process.run == run);
        let folders = Vec::from_iter(
            ours.filter_map(|(path, _)| Some(Folder { manifest: Manifest::read(&path).ok()?, path })),
        );
        let dispatches = folders.iter().flat_map(traced::decode).collect();
        let mut outcome =
            Self { ended, other_folders: all_folders - folders.len(), folders, dispatches, failure: None };
        outcome.failure = outcome.judge(settings);
        outcome
    }

    /// The name of every kernel that was launched, sorted.
    pub fn kernels_seen(&self) -> Vec<&str> {
        Vec::from_iter(BTreeSet::from_iter(self.kernels().map(|kernel| kernel.name.as_str())))
    }

    /// What went wrong apart from any one dispatch.
    pub fn problems(&self) -> impl Iterator<Item = String> {
        self.folders.iter().flat_map(|Folder { path, manifest }| {
            let path = path.join(MANIFEST_FILE);
            let damage = manifest.damage.iter().map(move |damage| format!("{}: {damage}", path.display()));
            manifest.problems.iter().cloned().chain(damage)
        })
    }

    fn kernels(&self) -> impl Iterator<Item = &Kernel> {
        self.folders.iter().flat_map(|folder| &folder.manifest.kernels)
    }

    fn loaded(&self, tool: Tool) -> bool {
        self.folders.iter().any(|folder| folder.manifest.process.tool == tool)
    }

    fn judge(&self, settings: &Settings) -> Option<Failure> {
        if settings.sycl && !self.loaded(Tool::Sycl) {
            return Some(Failure::SubscriberNotLoaded);
        }
        if self.folders.iter().any(|folder| folder.manifest.is_incomplete) {
            return Some(Failure::Incomplete);
        }
        let chosen = self.dispatches.len();
        let failed = self.dispatches.iter().filter(|traced| traced.failure.is_some()).count();
        let events_are_enough = settings.sycl && settings.selection.include.is_none();
        match (chosen, failed) {
            (0, _) if events_are_enough => None,
            (0, _) => Some(self.why_nothing_was_chosen(settings)),
            (_, 0) => None,
            _ => Some(Failure::Dispatches { failed, chosen }),
        }
    }

    fn why_nothing_was_chosen(&self, settings: &Settings) -> Failure {
        let has_kernels = self.kernels().next().is_some();
        let matched = || self.kernels().filter(|kernel| kernel.matched);
        if !self.loaded(Tool::Hsa) {
            Failure::ToolNotLoaded
        } else if has_kernels && matched().next().is_none() {
            Failure::NoMatch
        } else if self.problems().next().is_some() {
            Failure::Problems
        } else if !has_kernels {
            Failure::NoKernels
        } else if matched().any(|kernel| settings.selection.wants_gpu(kernel.gpu)) {
            Failure::TooFewLaunches
        } else {
            Failure::WrongGpu
        }
    }
}
