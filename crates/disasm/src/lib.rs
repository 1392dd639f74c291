//! The text of AMD GPU instructions, with operands, as LLVM 22 prints it.
//!
//! It comes from the tables of `wavetap-isa`, so nothing is loaded, unless [`LIBRARY_VARIABLE`] names a comgr or
//! libLLVM. An instruction that LLVM rejects is printed as its mnemonic and raw dwords. Text is for people:
//! whatever a result depends on comes from `wavetap-isa`.
//!
//! ```
//! let disassembler = wavetap_disasm::Disassembler::builtin("gfx942".parse()?);
//! assert_eq!(disassembler.text(&[0x70, 0x0f, 0x8c, 0xbf]), "s_waitcnt vmcnt(0)");
//! # Ok::<(), wavetap_core::UnknownTarget>(())
//! ```

mod comgr;
mod hazards;
mod library;
mod llvm;

use std::fmt::Write;
use std::path::Path;
use std::sync::OnceLock;
use std::{env, fmt};

use wavetap_core::Target;
use wavetap_isa::{DecodeError, Instruction};

use crate::library::Library;
pub use crate::library::LibraryError;

/// The environment variable that says where text comes from: [`BUILTIN`], which is the default, the path of a
/// comgr or libLLVM, or `none` for raw dwords.
pub const LIBRARY_VARIABLE: &str = "WAVETAP_DISASSEMBLER";

/// The name of the built-in disassembler.
pub const BUILTIN: &str = "builtin";

/// Enough for most instructions, so that their text is allocated once.
const USUAL_LENGTH: usize = 64;

enum Source {
    Builtin,
    Library(Library),
    /// The built-in tables stand in.
    Failed(LibraryError),
    None,
}

impl Source {
    fn from_environment(target: Target) -> Self {
        let choice =
            env::var_os(LIBRARY_VARIABLE).filter(|choice| !choice.is_empty()).unwrap_or(BUILTIN.into());
        tracing::debug!(%target, ?choice, "choosing a disassembler");
        match choice.to_str() {
            Some(BUILTIN) => Self::Builtin,
            Some("none") => Self::None,
            _ => Library::open(target, choice.as_ref()).map_or_else(Self::Failed, Self::Library),
        }
    }
}

/// Prints the instructions of one GPU. It can be shared between threads.
pub struct Disassembler {
    target: Target,
    source: OnceLock<Source>,
}

impl Disassembler {
    /// The disassembler that [`LIBRARY_VARIABLE`] names when it is first used. See [`problem`](Self::problem).
    pub fn new(target: Target) -> Self {
        Self { target, source: OnceLock::new() }
    }

    /// The built-in disassembler, whatever the environment says.
    pub fn builtin(target: Target) -> Self {
        Self { target, source: Source::Builtin.into() }
    }

    /// A disassembler that uses this comgr or libLLVM, if it loads and knows the GPU.
    pub fn with_library(target: Target, library: &Path) -> Option<Self> {
        Some(Self { target, source: Source::Library(Library::open(target, library).ok()?).into() })
    }

    /// A disassembler that prints raw dwords for operands.
    pub fn without_library(target: Target) -> Self {
        Self { target, source: Source::None.into() }
    }

    /// The GPU whose instructions it prints.
    pub fn target(&self) -> Target {
        self.target
    }

    /// The library in use, if any.
    pub fn library(&self) -> Option<&Path> {
        match self.source() {
            Source::Library(library) => Some(library.path()),
            Source::Builtin | Source::Failed(_) | Source::None => None,
        }
    }

    /// Whether it prints operands, and not raw dwords.
    pub fn has_operands(&self) -> bool {
        !matches!(self.source(), Source::None)
    }

    /// Why the library that [`LIBRARY_VARIABLE`] names is not used. The text is then the built-in one.
    pub fn problem(&self) -> Option<&LibraryError> {
        match self.source() {
            Source::Failed(error) => Some(error),
            Source::Builtin | Source::Library(_) | Source::None => None,
        }
    }

    /// The instruction at the start of `bytes` as one line, such as `v_add_f32_e32 v0, v1, v2`.
    ///
    /// Branch offsets are numbers. Bytes that are no instruction come out as `.long` or `.byte`.
    pub fn text(&self, bytes: &[u8]) -> String {
        match wavetap_isa::decode(self.target, bytes) {
            Ok(instruction) => {
                let bytes = &bytes[..instruction.size()];
                let raw = || format!("{} [{}]", instruction.mnemonic(), dwords(bytes));
                self.print(&instruction, bytes).unwrap_or_else(raw)
            }
            Err(DecodeError::OutOfBytes { available: ..4, .. }) => {
                let bytes: Vec<_> = bytes.iter().map(|byte| format!(" {byte:#04x}")).collect();
                format!(".byte{}", bytes.join(","))
            }
            Err(_) => format!(".long {}", dwords(&bytes[..4])),
        }
    }

    fn source(&self) -> &Source {
        self.source.get_or_init(|| Source::from_environment(self.target))
    }

    fn print(&self, instruction: &Instruction, bytes: &[u8]) -> Option<String> {
        match self.source() {
            Source::Builtin | Source::Failed(_) => {
                let mut text = String::with_capacity(USUAL_LENGTH);
                write!(text, "{}", instruction.text()?).ok().map(|()| text)
            }
            Source::Library(library) => {
                hazards::is_safe(self.target, instruction).then(|| library.print(bytes))?
            }
            Source::None => None,
        }
    }
}

impl fmt::Debug for Disassembler {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Disassembler").field("target", &self.target).finish_non_exhaustive()
    }
}

fn dwords(bytes: &[u8]) -> String {
    let dwords = bytes.as_chunks().0.iter().map(|&dword| format!("{:#010x}", u32::from_le_bytes(dword)));
    dwords.collect::<Vec<_>>().join(" ")
}
