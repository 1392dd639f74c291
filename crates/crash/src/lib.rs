//! Why a process's kernels crashed, from its core files or, in [`catch`], from a fault that was just seen.
//!
//! [`Crash::examine`] groups the saved waves by stop reason, kernel and place, across processes. For a
//! memory fault, whose PC is imprecise, it lists the accesses that may still have been in flight and
//! works out their addresses from the saved registers.
#![forbid(unsafe_code)]

mod addresses;
mod arguments;
pub mod catch;
mod cause;
mod code;
mod contents;
mod fault;
mod flight;
mod groups;
mod model;

use std::path::PathBuf;

use wavetap_core::GpuAddress;
use wavetap_dbgapi::{Core, CoreError, ReadOptions, find_cores};

pub use self::contents::{RegisterValue, WaveContents, WaveError};
use self::groups::Grouper;
pub use self::model::{
    Argument, Cause, CodeLine, Confidence, CoreFile, Crash, Evidence, Group, InFlight, LaneAddress, Launch,
    NearestArgument, Rank, SourceFrame, Standing, Trust, WaveName, WaveSummary,
};

/// How to examine core files.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// The address that the runtime printed. If it is a multiple of 4096, it stands for that page.
    pub fault_address: Option<GpuAddress>,
    /// Where to look for the programs and libraries that hold code objects, by file name, if they are
    /// not where the process had them. The folder of the core is always tried.
    pub code_folders: Vec<PathBuf>,
    /// How to read the processes.
    pub read: ReadOptions,
    /// Give instructions as mnemonics only, which needs no disassembler library.
    pub mnemonics_only: bool,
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
    pub fn examine(paths: &[PathBuf], options: &Options) -> Result<Self, CrashError> {
        let mut grouper = Grouper::new(options);
        let mut errors = Vec::new();
        for files in find_cores(paths) {
            match Core::open(&files) {
                Ok(core) => grouper.add(&core),
                Err(error) => errors.push(error),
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
