//! A comgr or libLLVM that the user named.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use wavetap_core::Target;
use wavetap_isa::MAX_INSTRUCTION_SIZE;

use crate::{LIBRARY_VARIABLE, comgr, llvm};

/// An instruction followed by zeros. LLVM crashes if it finds no bytes where it expects a literal.
pub(crate) type Padded = [u8; 2 * MAX_INSTRUCTION_SIZE];

/// A library's disassembler for one GPU.
pub(crate) trait Printer: Send {
    /// The text of the first instruction, and its size.
    fn print(&mut self, bytes: &Padded) -> Option<(String, usize)>;
}

/// Why the library that the environment names is not used.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{LIBRARY_VARIABLE} names {}, but {cause}; the built-in disassembler is used", path.display())]
pub struct LibraryError {
    path: PathBuf,
    cause: Cause,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum Cause {
    #[error("it cannot be loaded ({0})")]
    Unloadable(String),
    #[error("it is neither comgr nor libLLVM {} or later with the AMDGPU target", llvm::OLDEST_VERSION)]
    Foreign,
    #[error("it does not know {0}")]
    UnknownChip(Target),
}

pub(crate) struct Library {
    path: PathBuf,
    printer: Mutex<Box<dyn Printer>>,
}

impl Library {
    pub fn open(target: Target, path: &Path) -> Result<Self, LibraryError> {
        let chip = known_chip(target);
        let opened = comgr::open(chip, path).unwrap_or_else(|| llvm::open(chip, path));
        tracing::debug!(?path, %chip, problem = ?opened.as_ref().err(), "opened a disassembler");
        match opened {
            Ok(printer) => Ok(Self { path: path.to_owned(), printer: Mutex::new(printer) }),
            Err(cause) => Err(LibraryError { path: path.to_owned(), cause }),
        }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn print(&self, instruction: &[u8]) -> Option<String> {
        let mut padded: Padded = [0; _];
        padded[..instruction.len()].copy_from_slice(instruction);
        let (text, size) = self.printer.lock().unwrap_or_else(PoisonError::into_inner).print(&padded)?;
        // Another size means that the library read it as something else.
        (size == instruction.len()).then(|| text.trim().lines().next().map(str::to_owned))?
    }
}

/// A chip with the same instructions that more versions of LLVM know.
fn known_chip(target: Target) -> Target {
    let version = match target.version() {
        (9, 4, _) => (9, 4, 2),
        (10, 3, _) => (10, 3, 0),
        (11, minor, _) => (11, minor, 0),
        version => version,
    };
    Target::from_version(version).unwrap_or(target)
}
