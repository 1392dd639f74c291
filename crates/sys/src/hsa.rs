//! The HSA runtime: its core, AMD's extensions, the loader extension and the API table of tools.

pub use crate::generated::hsa::*;
use crate::library::{self, Library, LoadError};
use crate::search::Search;

const NAMES: &[&str] = &["libhsa-runtime64.so.1", "libhsa-runtime64.so"];

impl Hsa {
    /// Opens the first HSA runtime that `search` finds, without initialising it.
    pub fn find(search: &Search) -> Result<Library<Self>, LoadError> {
        // SAFETY: a library of this name is the HSA runtime, whose initialisers are harmless and whose
        // functions keep their signatures.
        library::find(search, NAMES, |path| unsafe { Self::new(path) })
    }
}
