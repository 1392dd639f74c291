//! Captures in the formats of other tools. All output is written under a temporary name and renamed.

#[cfg(feature = "parquet")]
mod parquet;
mod perfetto;
mod rocprof;

use std::io;
use std::path::PathBuf;

use wavetap_store::Verdict;

#[cfg(feature = "parquet")]
pub use self::parquet::write_parquet;
pub use self::perfetto::{stream_perfetto, write_perfetto};
pub use self::rocprof::write_rocprof;

/// What an export did.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Exported {
    /// The files and folders that it made.
    pub paths: Vec<PathBuf>,
    /// One per dispatch, in order.
    pub verdicts: Vec<Verdict>,
    /// What the user should know of the output.
    pub remarks: Vec<String>,
}

/// A sink cannot return errors, so it keeps its first one and writes no more.
#[derive(Debug, Default)]
struct FirstError(Option<io::Error>);

impl FirstError {
    fn attempt(&mut self, write: impl FnOnce() -> io::Result<()>) {
        if self.0.is_none() {
            self.0 = write().err();
        }
    }

    fn into_result(self) -> io::Result<()> {
        self.0.map_or(Ok(()), Err)
    }
}
