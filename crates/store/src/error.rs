use std::fmt::Display;
use std::io;
use std::path::{Path, PathBuf};

use wavetap_core::{Generation, Target};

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
    /// A folder or file is rocprofv3's output for PC sampling.
    #[error("{}: this is the output of PC sampling, not a thread trace", path.display())]
    PcSampling { path: PathBuf },
    /// Of the code objects in a given folder or host program, none or several fit the trace.
    #[error("{}: {}", path.display(), describe_fits(fitting))]
    NoSingleFit { path: PathBuf, fitting: Vec<String> },
}

fn describe_fits(fitting: &[String]) -> String {
    const SHOWN: usize = 4;
    match fitting.split_at_checked(SHOWN) {
        _ if fitting.is_empty() => "none of its code objects fits the trace".to_owned(),
        Some((shown, [_, ..])) => {
            format!("several code objects fit the trace: {} and more", shown.join(", "))
        }
        _ => format!("several code objects fit the trace: {}", fitting.join(", ")),
    }
}

impl Error {
    pub(crate) fn unreadable(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::Unreadable { path: path.to_owned(), cause }
    }

    pub(crate) fn malformed(path: &Path, cause: impl Display) -> Self {
        Self::Malformed { path: path.to_owned(), cause: cause.to_string() }
    }

    /// What the user can do about it. An [`Adviser`](crate::Adviser) may say more.
    pub fn advice(&self) -> &'static str {
        match self {
            Self::Unreadable { cause, .. } => wavetap_unpack::Error::within(cause)
                .map_or("check the path and its permissions", wavetap_unpack::Error::advice),
            Self::Malformed { .. } | Self::Manifest { .. } => "copy the file again from where it was made",
            Self::Unsupported { .. } => "capture with Mesa RADV on an RDNA GPU (MESA_VK_TRACE=rgp)",
            Self::Recording { .. } => "record again",
            Self::Trace { .. } => "give the .att files that a profiler wrote, or the folder that holds them",
            Self::Code { cause, .. } => cause.advice(),
            Self::WrongGpu { .. } => {
                "give the code object of the traced run, and check the GPU that was named"
            }
            Self::PcSampling { .. } => "capture a thread trace of the kernel",
            Self::NoSingleFit { .. } => "give the one code object that ran, or name the GPU",
            Self::MixedGpus { .. } => "keep each capture in a folder of its own",
        }
    }
}
