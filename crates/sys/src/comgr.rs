//! The disassembler of comgr 2 and 3.

pub use crate::generated::comgr::*;
use crate::library::{self, Library, LoadError};
use crate::search::Search;

const NAMES: &[&str] = &["libamd_comgr.so.3", "libamd_comgr.so.2", "libamd_comgr.so"];

impl Comgr {
    /// Opens the first comgr that `search` finds.
    pub fn find(search: &Search) -> Result<Library<Self>, LoadError> {
        // SAFETY: a library of this name is comgr, whose initialisers are harmless, and the functions
        // that we bind have the same signatures in versions 2 and 3.
        library::find(search, NAMES, |path| unsafe { Self::new(path) })
    }

    /// The major and minor version.
    pub fn version(&self) -> (usize, usize) {
        let (mut major, mut minor) = (0, 0);
        // SAFETY: both pointers are valid for writing.
        unsafe { self.amd_comgr_get_version(&mut major, &mut minor) };
        (major, minor)
    }
}
