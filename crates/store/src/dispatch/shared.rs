//! What the dispatches of one capture have in common.

use std::path::{Path, PathBuf};

use wavetap_core::GpuAddress;

use crate::decoded::Listings;
use crate::program::CodeFiles;
use crate::tree::Tree;
use crate::{Error, Extent, Options, layout};

#[derive(Debug, Default)]
pub(crate) struct Shared {
    pub options: Options,
    pub given_code: Vec<GivenCode>,
    pub code_files: CodeFiles,
    pub listings: Listings,
}

/// A file or folder that the user gave as code.
#[derive(Debug)]
pub(crate) struct GivenCode {
    pub role: Role,
    pub path: PathBuf,
    pub files: Vec<Extent>,
}

/// Which code object of a trace something stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Id(u64),
    LoadedAt(GpuAddress),
}

impl Shared {
    /// A mistyped path should not wait to be noticed until a wave needs it.
    pub fn new(options: &Options, tree: &mut Tree) -> Result<Self, Vec<Error>> {
        let by_id = options.code.iter().map(|(id, path)| (Role::Id(*id), path));
        let by_address = options.code_at.iter().map(|(address, path)| (Role::LoadedAt(*address), path));
        let (mut given_code, mut errors) = (Vec::new(), Vec::new());
        for (role, path) in by_id.chain(by_address) {
            match layout::code_files(path, tree) {
                Ok(files) => given_code.push(GivenCode { role, path: path.clone(), files }),
                Err(error) => errors.push(error),
            }
        }
        let shared = Self { options: options.clone(), given_code, ..Self::default() };
        if errors.is_empty() { Ok(shared) } else { Err(errors) }
    }
}

impl GivenCode {
    /// The file, unless it is a folder.
    pub fn file(&self) -> Option<&Extent> {
        self.files.first().filter(|file| file.path() == Path::new(&self.path))
    }
}
