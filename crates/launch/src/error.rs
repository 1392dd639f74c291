use std::ffi::OsString;
use std::io;
use std::path::PathBuf;

use crate::Plugin;

/// Why a program could not be run under the plug-ins.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// This build has not embedded the plug-in, and it is not installed either.
    #[error("the plug-in {} is not in {}", plugin.file_name(), listed(searched))]
    MissingPlugin {
        /// The one that is missing.
        plugin: Plugin,
        /// The folders in which it was looked for.
        searched: Vec<PathBuf>,
    },
    /// No folder would take the embedded plug-in.
    #[error("cannot unpack the plug-in {}: {}", plugin.file_name(), refusals.join("; "))]
    Unpack {
        /// The plug-in.
        plugin: Plugin,
        /// Each folder that was tried, and what was wrong with it.
        refusals: Vec<String>,
    },
    /// `XPTI_SUBSCRIBERS` has no way to quote a comma.
    #[error("a SYCL runtime cannot load {}, as its path has a comma", .0.display())]
    CommaInPath(PathBuf),
    /// The program could not be started or waited for.
    #[error("cannot run {}: {cause}", program.display())]
    Run {
        /// The program.
        program: OsString,
        /// What the system said.
        cause: io::Error,
    },
    /// The output folder cannot be made or written to.
    #[error("cannot write to {}: {cause}", folder.display())]
    Output {
        /// The folder.
        folder: PathBuf,
        /// What the system said.
        cause: io::Error,
    },
}

fn listed(folders: &[PathBuf]) -> String {
    Vec::from_iter(folders.iter().map(|folder| folder.to_string_lossy())).join(" or ")
}
