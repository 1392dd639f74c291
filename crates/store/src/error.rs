use std::fmt::Display;
use std::io;
use std::path::{Path, PathBuf};

use wavetap_core::{Generation, Target};
use wavetap_decode::Error::UnknownHeader;

use crate::Extent;

/// Why a file, or a whole capture, could not be used. The message names the file and the cause.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages show what the fields are")]
pub enum Error {
    /// The operating system refused.
    #[error("cannot read {}: {cause}", path.display())]
    Unreadable { path: PathBuf, cause: io::Error },
    /// An index, a listing or a container is not what its name promises.
    #[error("{}: {cause}", path.display())]
    Malformed { path: PathBuf, cause: String },
    /// A container is of a kind that cannot be read yet.
    #[error("{}: cannot read {kind}", path.display())]
    Unsupported { path: PathBuf, kind: String },
    /// The manifest of a recording cannot be read.
    #[error("{cause}")]
    Manifest { cause: wavetap_capture::Error },
    /// The manifest of a recording says that something went wrong in the traced program.
    #[error("{}: while recording: {message}", path.display())]
    Recording { path: PathBuf, message: String },
    /// A file is not a thread trace.
    #[error("{file}: {cause}")]
    Trace { file: Extent, cause: wavetap_decode::Error },
    /// A file is not a code object.
    #[error("{file}: {cause}")]
    Code { file: Extent, cause: wavetap_codeobj::Error },
    /// A code object was compiled for another GPU than the one that was traced.
    #[error("{file}: the code object is for {found}, but the trace is from a {expected} GPU")]
    WrongGpu { file: Extent, expected: Generation, found: Target },
    /// The traces of one dispatch disagree about the GPU.
    #[error(
        "{file}: the trace is from a {found} GPU, but the others of its dispatch are from a {expected} GPU"
    )]
    MixedGpus { file: Extent, expected: Generation, found: Generation },
}

impl Error {
    pub(crate) fn unreadable(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::Unreadable { path: path.to_owned(), cause }
    }

    pub(crate) fn malformed(path: &Path, cause: impl Display) -> Self {
        Self::Malformed { path: path.to_owned(), cause: cause.to_string() }
    }

    /// What the user can do about it.
    pub fn advice(&self) -> &'static str {
        match self {
            Self::Unreadable { .. } => "check the path and its permissions",
            Self::Malformed { .. } | Self::Manifest { .. } => "copy the file again from where it was made",
            Self::Unsupported { .. } => "capture with Mesa RADV on an RDNA GPU (MESA_VK_TRACE=rgp)",
            Self::Recording { .. } => "record again",
            Self::Trace { cause: UnknownHeader(word), .. } if word.to_le_bytes().starts_with(b"\x7fELF") => {
                "this is an ELF file: `wavetap disasm` shows a code object, and `wavetap crash` reads a core"
            }
            Self::Trace { .. } => "give the .att files that a profiler wrote, or the folder that holds them",
            Self::Code { cause, .. } if cause.needs_target() => "name the GPU with --arch gfxNNN",
            Self::Code { .. } => "give the AMD GPU code object that ran, such as a .out, .co or .hsaco file",
            Self::WrongGpu { .. } => {
                "give the code object of the traced run with --code ID=FILE, and check --arch"
            }
            Self::MixedGpus { .. } => "keep each capture in a folder of its own",
        }
    }
}
