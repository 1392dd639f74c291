//! Why a process's kernels crashed, from its core files or, in [`catch`], from a fault that was just seen.
//!
//! [`Crash::examine`] groups the saved waves by stop reason, kernel and place, across processes. For a
//! memory fault, whose PC is imprecise, it lists the accesses that may still have been in flight and
//! works out their addresses from the saved registers.
#![forbid(unsafe_code)]

mod addresses;
mod arguments;
mod callers;
pub mod catch;
mod cause;
mod code;
mod contents;
mod cores;
mod evidence;
mod flight;
mod groups;
mod model;

use std::collections::HashSet;
use std::path::PathBuf;

use wavetap_core::GpuAddress;
use wavetap_dbgapi::{CoreError, ReadOptions};

pub use self::contents::{RegisterValue, WaveContents, WaveError};
use self::cores::{Cores, Opened};
use self::groups::Grouper;
pub use self::model::{
    Argument, CallSite, Cause, CodeLine, Confidence, CoreFile, Crash, Evidence, FaultAddress, FaultMatch,
    Group, InFlight, LaneAddress, Launch, NearestArgument, Rank, SourceFrame, Standing, Trust, WaveName,
    WaveSummary,
};

/// How to examine core files.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// The address that the runtime printed. If it is a multiple of 4096, it stands for that page.
    pub fault_address: Option<GpuAddress>,
    /// Further such addresses, from other processes and in any order. Each goes to those that it fits.
    pub more_fault_addresses: Vec<GpuAddress>,
    /// Where to look for the programs and libraries that hold code objects, by file name, if they are
    /// not where the process had them. The folder of the core is always tried.
    pub code_folders: Vec<PathBuf>,
    /// How to read the processes.
    pub read: ReadOptions,
    /// Give instructions as mnemonics only.
    pub mnemonics_only: bool,
}

impl Options {
    /// Each once, in the order given.
    fn fault_addresses(&self) -> Vec<GpuAddress> {
        let mut seen = HashSet::new();
        let all = self.fault_address.iter().chain(&self.more_fault_addresses).copied();
        all.filter(|&address| seen.insert(address)).collect()
    }
}

/// Why nothing could be examined.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum CrashError {
    /// The paths are folders without GPU cores.
    #[error("found no GPU core file")]
    NoCores,
    /// No set of files could be opened; this is the first one's error.
    #[error(transparent)]
    Core(#[from] CoreError),
}

impl Crash {
    /// Examines core files, or folders of them, each with the partner that lies beside it.
    ///
    /// Files that cannot be opened are listed in [`unreadable`](Self::unreadable), unless none can.
    /// Copies of one process's cores count once.
    pub fn examine(paths: &[PathBuf], options: &Options) -> Result<Self, CrashError> {
        let mut grouper = Grouper::new(options);
        let mut errors = Vec::new();
        for opened in Cores::find(paths) {
            match opened {
                Opened::Rank(core) => grouper.add(&core),
                Opened::Copy { rank, core } => grouper.add_copy(rank, &core),
                Opened::Failed(error) => errors.push(error),
            }
        }
        let mut crash = grouper.finish();
        if crash.ranks.is_empty() {
            return Err(errors.into_iter().next().map_or(CrashError::NoCores, CrashError::Core));
        }
        crash.unreadable = errors.iter().map(with_sources).collect();
        Ok(crash)
    }
}

fn with_sources(error: &CoreError) -> String {
    let chain = std::iter::successors(Some(error as &dyn std::error::Error), |error| error.source());
    chain.map(ToString::to_string).collect::<Vec<_>>().join(": ")
}
