//! What a recorded run left behind.

use std::collections::BTreeSet;
use std::path::PathBuf;

use wavetap_capture::{Kernel, MANIFEST_FILE, Manifest, Tool};
use wavetap_store::Options;

use super::{Settings, Traced, traced};
use crate::Ended;
use crate::listing::Listing;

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
    /// Why a manifest of this run, or the folder that holds them, could not be read.
    pub unreadable: Vec<String>,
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
    /// Code was loaded, so the program used a GPU, but in a way that the plug-in does not know.
    #[error("nothing was traced: the program loaded GPU code, but none of its queues was seen")]
    NoQueueSeen,
    /// The run was started paused, and no kernel followed a resume.
    #[error("nothing was traced: no kernel was launched after a resume")]
    NeverResumed,
    /// What a process recorded cannot be read back.
    #[error("the capture is incomplete: part of it cannot be read")]
    Unreadable,
}

impl Outcome {
    /// `earlier` is what was in the output folder before the run.
    pub(super) fn read(
        ended: Ended,
        settings: &Settings,
        run: &str,
        earlier: &Listing,
        opening: &Options,
    ) -> Self {
        // Headers first, as each of a thousand ranks' launchers may be looking through the same place.
        let Listing { processes, mut unreadable } = Listing::of(&settings.output);
        unreadable.retain(|path, _| !earlier.unreadable.contains_key(path));
        let (mut folders, mut other_folders) = (Vec::new(), 0);
        for (path, process) in processes {
            match (process.run == run).then(|| Manifest::read(&path)) {
                Some(Ok(manifest)) => folders.push(Folder { path, manifest }),
                Some(Err(error)) => drop(unreadable.insert(path, error.to_string())),
                None => other_folders += 1,
            }
        }
        let (dispatches, unreadable) = (
            folders.iter().flat_map(|folder| traced::decode(folder, opening)).collect(),
            unreadable.into_values().collect(),
        );
        let mut outcome = Self { ended, other_folders, folders, dispatches, failure: None, unreadable };
        outcome.failure = outcome.judge(settings);
        outcome
    }

    /// The name of every kernel that was launched, sorted.
    pub fn kernels_seen(&self) -> Vec<&str> {
        Vec::from_iter(BTreeSet::from_iter(self.kernels().map(|kernel| kernel.name.as_str())))
    }

    /// What went wrong apart from any one dispatch.
    pub fn problems(&self) -> impl Iterator<Item = String> {
        self.folders
            .iter()
            .flat_map(|Folder { path, manifest }| {
                let path = path.join(MANIFEST_FILE);
                let damage =
                    manifest.damage.iter().map(move |damage| format!("{}: {damage}", path.display()));
                manifest.problems.iter().cloned().chain(damage)
            })
            .chain(self.unreadable.iter().cloned())
    }

    /// What may have spoilt traces without preventing them, such as a GPU's power level.
    pub fn cautions(&self) -> impl Iterator<Item = &String> {
        self.manifests().flat_map(|manifest| &manifest.cautions)
    }

    fn manifests(&self) -> impl Iterator<Item = &Manifest> {
        self.folders.iter().map(|folder| &folder.manifest)
    }

    fn kernels(&self) -> impl Iterator<Item = &Kernel> {
        self.manifests().flat_map(|manifest| &manifest.kernels)
    }

    fn loaded(&self, tool: Tool) -> bool {
        self.folders.iter().any(|folder| folder.manifest.process.tool == tool)
    }

    fn judge(&self, settings: &Settings) -> Option<Failure> {
        if !self.unreadable.is_empty() {
            return Some(Failure::Unreadable);
        }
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
        } else if !has_kernels
            && self.manifests().any(|manifest| !manifest.code_objects.is_empty() && !manifest.has_queue)
        {
            Failure::NoQueueSeen
        } else if !has_kernels {
            Failure::NoKernels
        } else if settings.paused && self.manifests().all(|manifest| manifest.resumes == 0) {
            Failure::NeverResumed
        } else if matched().any(|kernel| settings.selection.wants_gpu(kernel.gpu)) {
            Failure::TooFewLaunches
        } else {
            Failure::WrongGpu
        }
    }
}
