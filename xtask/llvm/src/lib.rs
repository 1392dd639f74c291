//! LLVM 22's AMDGPU disassembler in this process, with what `MCInstrInfo` says of each instruction.
//!
//! The first use compiles a small C++ library, which needs Debian's `g++` and `llvm-22-dev`.

use std::ffi::{CStr, CString, c_char, c_void};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Mutex, PoisonError};
use std::{fs, ptr};

use anyhow::{Context, Result, ensure};
use libloading::Library;

const SOURCE: &str = include_str!("oracle.cpp");

type New = unsafe extern "C" fn(*const c_char, *const c_char) -> *mut c_void;
type Decode = unsafe extern "C" fn(*mut c_void, *const u8, usize, Question, *mut *const c_char) -> usize;

#[repr(u8)]
enum Question {
    Text,
    LenientText,
    Description,
}

/// LLVM's disassembler for one chip.
pub struct Oracle {
    handle: *mut c_void,
    decode: Decode,
    has_sdwa: bool,
}

/// What LLVM knows of an instruction. Registers have LLVM's own names, such as `VGPR4_VGPR5`, between spaces.
#[derive(Clone, Debug)]
pub struct Description {
    /// Its length in bytes.
    pub size: usize,
    /// As llvm-objdump prints it.
    pub text: String,
    /// The registers of the operands that it defines.
    pub writes: String,
    /// The registers of its other operands, printed or not.
    pub reads: String,
    /// What it writes whatever its operands are.
    pub implicit_writes: String,
    /// What it reads whatever its operands are.
    pub implicit_reads: String,
    /// Equal for opcodes whose flags and operand types are equal.
    pub signature: String,
}

impl Oracle {
    /// The library is compiled into `cache`, unless it is there. Waves have the chip's usual size.
    pub fn new(cache: &Path, chip: &str) -> Result<Self> {
        Self::with_features(cache, chip, c"")
    }

    /// The same for waves of 64 lanes.
    pub fn wave64(cache: &Path, chip: &str) -> Result<Self> {
        Self::with_features(cache, chip, c"+wavefrontsize64")
    }

    fn with_features(cache: &Path, chip: &str, features: &CStr) -> Result<Self> {
        static LIBRARY: Mutex<Option<Library>> = Mutex::new(None);
        let mut loaded = LIBRARY.lock().unwrap_or_else(PoisonError::into_inner);
        let name = CString::new(chip)?;
        // SAFETY: the library is built from `SOURCE`, which has these signatures, and is never unloaded.
        unsafe {
            let library = match &mut *loaded {
                Some(library) => library,
                empty => {
                    let library = Library::new(compile(cache)?)?;
                    library.get::<unsafe extern "C" fn()>(b"oracle_initialize")?();
                    empty.insert(library)
                }
            };
            Ok(Self {
                handle: library.get::<New>(b"oracle_new")?(name.as_ptr(), features.as_ptr()),
                decode: *library.get(b"oracle_decode")?,
                has_sdwa: chip.starts_with("gfx9") || chip.starts_with("gfx10"),
            })
        }
    }

    /// The text and size of the instruction at the start of `bytes`, if LLVM takes it for one.
    pub fn text(&self, bytes: &[u8]) -> Option<(String, usize)> {
        self.ask(bytes, Question::Text)
    }

    /// The same with the few wrong bits that llvm-objdump lets pass, and LLVM's C interface does not.
    pub fn lenient_text(&self, bytes: &[u8]) -> Option<(String, usize)> {
        self.ask(bytes, Question::LenientText)
    }

    /// All that LLVM knows of the instruction at the start of `bytes`.
    pub fn describe(&self, bytes: &[u8]) -> Option<Description> {
        let (answer, size) = self.ask(bytes, Question::Description)?;
        let mut lines = answer.split('\n').map(|line| line.trim().to_owned());
        Some(Description {
            size,
            text: lines.next()?,
            writes: lines.next()?,
            reads: lines.next()?,
            implicit_writes: lines.next()?,
            implicit_reads: lines.next()?,
            signature: lines.next()?,
        })
    }

    fn ask(&self, bytes: &[u8], question: Question) -> Option<(String, usize)> {
        if self.has_sdwa && has_reserved_selector(bytes) {
            return None;
        }
        let mut answer = ptr::null();
        // SAFETY: the handle is live and belongs to this thread. With a size comes a C string.
        unsafe {
            let size = (self.decode)(self.handle, bytes.as_ptr(), bytes.len(), question, &mut answer);
            (size > 0).then(|| (CStr::from_ptr(answer).to_string_lossy().trim().to_owned(), size))
        }
    }
}

/// LLVM's printer has no case for SDWA's reserved values, and may do anything with them.
fn has_reserved_selector(bytes: &[u8]) -> bool {
    let &[source, second, _, opcode, _, destination, first_source, second_source, ..] = bytes else {
        return false;
    };
    let is_sdwa = opcode < 0x80 && source == 249 && second & 1 == 0;
    let has_destination = opcode >> 1 != 0x3e;
    is_sdwa
        && (first_source & 7 == 7
            || second_source & 7 == 7
            || (has_destination && (destination & 7 == 7 || destination >> 3 & 3 == 3)))
}

fn compile(cache: &Path) -> Result<PathBuf> {
    let mut hasher = DefaultHasher::new();
    SOURCE.hash(&mut hasher);
    let library = cache.join(format!("llvm-oracle-{:x}.so", hasher.finish()));
    if library.exists() {
        return Ok(library);
    }
    let flags = Command::new("llvm-config-22")
        .args(["--cxxflags", "--ldflags", "--libs"])
        .output()
        .context("cannot start llvm-config-22; install Debian's llvm-22-dev")?;
    fs::create_dir_all(cache)?;
    let folder = tempfile::tempdir_in(cache)?;
    fs::write(folder.path().join("oracle.cpp"), SOURCE)?;
    let status = Command::new("g++")
        .args(["-shared", "-fPIC", "-O1", "-w", "-o", "oracle.so", "oracle.cpp"])
        .args(String::from_utf8(flags.stdout)?.split_whitespace())
        .current_dir(&folder)
        .status()
        .context("cannot start g++")?;
    ensure!(status.success(), "g++ ended with {status}; is Debian's llvm-22-dev installed?");
    fs::rename(folder.path().join("oracle.so"), &library)?;
    Ok(library)
}
