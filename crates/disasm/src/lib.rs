//! The text of AMD GPU instructions, with operands, from comgr or libLLVM.
//!
//! The libraries are opened at run time, on first use. The first that knows the GPU is taken: ROCm's comgr,
//! a system libLLVM (16 or later), the Rust toolchain's libLLVM. With none of them, and for an instruction
//! that they reject, the text is the mnemonic and the raw dwords. Text is for people: whatever a result
//! depends on comes from `wavetap-isa`.
//!
//! ```
//! let disassembler = wavetap_disasm::Disassembler::new("gfx942".parse()?);
//! let text = disassembler.text(&[0x70, 0x0f, 0x8c, 0xbf]);
//! assert!(text == "s_waitcnt vmcnt(0)" || text == "s_waitcnt [0xbf8c0f70]");
//! # Ok::<(), wavetap_core::UnknownTarget>(())
//! ```

mod comgr;
mod hazards;
mod llvm;
mod llvm_search;

use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock, PoisonError};
use std::{env, fmt};

use wavetap_core::Target;
use wavetap_isa::{DecodeError, MAX_INSTRUCTION_SIZE};
use wavetap_sys::Search;

/// The environment variable that overrides the search: the path of a library, or `none`.
pub const LIBRARY_VARIABLE: &str = "WAVETAP_DISASSEMBLER";

/// An instruction followed by zeros. LLVM crashes if it finds no bytes where it expects a literal.
type Padded = [u8; 2 * MAX_INSTRUCTION_SIZE];

/// A library's disassembler for one GPU.
trait Printer: Send {
    /// The text of the first instruction, and its size.
    fn print(&mut self, bytes: &Padded) -> Option<(String, usize)>;
}

struct Backend {
    library: PathBuf,
    printer: Mutex<Box<dyn Printer>>,
}

impl Backend {
    fn new(library: &Path, printer: impl Printer + 'static) -> Self {
        Self { library: library.to_owned(), printer: Mutex::new(Box::new(printer)) }
    }

    fn find(chip: Target) -> Option<Self> {
        match env::var_os(LIBRARY_VARIABLE).filter(|choice| !choice.is_empty()) {
            Some(choice) if choice == "none" => None,
            Some(library) => Self::open(chip, library.as_ref()),
            None => comgr::open(chip, &Search::from_environment())
                .or_else(|| llvm_search::candidates().find_map(|library| llvm::open(chip, &library))),
        }
    }

    fn open(chip: Target, library: &Path) -> Option<Self> {
        comgr::open(chip, &Search::file(library)).or_else(|| llvm::open(chip, library))
    }
}

/// Prints the instructions of one GPU. It can be shared between threads.
pub struct Disassembler {
    target: Target,
    backend: OnceLock<Option<Backend>>,
}

impl Disassembler {
    /// A disassembler that looks for a library when it is first used.
    pub fn new(target: Target) -> Self {
        Self { target, backend: OnceLock::new() }
    }

    /// A disassembler that uses this comgr or libLLVM, if it loads and knows the GPU.
    pub fn with_library(target: Target, library: &Path) -> Option<Self> {
        Some(Self { target, backend: Some(Backend::open(known_chip(target), library)?).into() })
    }

    /// A disassembler that prints raw dwords for operands, the same on every machine.
    pub fn without_library(target: Target) -> Self {
        Self { target, backend: OnceLock::from(None) }
    }

    /// The GPU whose instructions it prints.
    pub fn target(&self) -> Target {
        self.target
    }

    /// The library in use, if any. Opening one takes tens of milliseconds, which a call of this on a spare
    /// thread hides.
    pub fn library(&self) -> Option<&Path> {
        self.backend().map(|backend| backend.library.as_path())
    }

    /// The instruction at the start of `bytes` as one line, such as `v_add_f32_e32 v0, v1, v2`.
    ///
    /// Branch offsets are numbers. Bytes that are no instruction come out as `.long` or `.byte`.
    pub fn text(&self, bytes: &[u8]) -> String {
        match wavetap_isa::decode(self.target, bytes) {
            Ok(instruction) => {
                let bytes = &bytes[..instruction.size()];
                let printed = hazards::is_safe(self.target, &instruction).then(|| self.print(bytes));
                printed.flatten().unwrap_or_else(|| format!("{} [{}]", instruction.mnemonic(), dwords(bytes)))
            }
            Err(DecodeError::OutOfBytes { available: ..4, .. }) => {
                let bytes: Vec<_> = bytes.iter().map(|byte| format!(" {byte:#04x}")).collect();
                format!(".byte{}", bytes.join(","))
            }
            Err(_) => format!(".long {}", dwords(&bytes[..4])),
        }
    }

    fn backend(&self) -> Option<&Backend> {
        self.backend.get_or_init(|| Backend::find(known_chip(self.target))).as_ref()
    }

    fn print(&self, instruction: &[u8]) -> Option<String> {
        let mut padded: Padded = [0; _];
        padded[..instruction.len()].copy_from_slice(instruction);
        let mut printer = self.backend()?.printer.lock().unwrap_or_else(PoisonError::into_inner);
        let (text, size) = printer.print(&padded)?;
        // Another size means that the library read it as something else.
        (size == instruction.len()).then(|| text.trim().lines().next().map(str::to_owned))?
    }
}

impl fmt::Debug for Disassembler {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Disassembler").field("target", &self.target).finish_non_exhaustive()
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

fn dwords(bytes: &[u8]) -> String {
    let dwords = bytes.as_chunks().0.iter().map(|&dword| format!("{:#010x}", u32::from_le_bytes(dword)));
    dwords.collect::<Vec<_>>().join(" ")
}
