use std::io;
use std::path::PathBuf;

/// Why bytes are not a usable code object.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// There are no bytes at all.
    #[error("expected a code object, found an empty file")]
    Empty,
    /// It is some other kind of file.
    #[error("expected a code object (an ELF file) at offset 0, found {found}")]
    NotElf {
        /// What it seems to be, or its first bytes.
        found: String,
    },
    /// It is an ELF file for another processor, such as the host's, with no GPU code inside.
    #[error("it holds no GPU code: expected ELF machine 224 (AMD GPU) at offset 0x12, found {machine}")]
    NotForGpu {
        /// Its `e_machine`.
        machine: u16,
    },
    /// A part lies beyond the end of the file.
    #[error("expected {part} of {size} bytes at offset {offset:#x}, but the file has {file_size} bytes")]
    CutOff {
        /// Which part.
        part: &'static str,
        /// Where it should start.
        offset: u64,
        /// How long it should be.
        size: u64,
        /// How many bytes there are.
        file_size: usize,
    },
    /// The object does not say which GPU it is for, and the caller did not either.
    #[error("the code object does not say which GPU it is for")]
    TargetMissing,
    /// The object is for a GPU that is not in the table of targets.
    #[error("expected the number of a GPU from gfx900 to gfx1251 at offset 0x30, found {machine:#x}")]
    TargetUnknown {
        /// Its `EF_AMDGPU_MACH`.
        machine: u8,
    },
    /// An offload bundle has no entry for the GPU, or has several and no GPU was named.
    #[error("expected an offload bundle with code for one chosen GPU, found entries for [{}]", .targets.join(", "))]
    AmbiguousBundle {
        /// The GPUs of its entries.
        targets: Vec<&'static str>,
    },
    /// The file could not be read.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// A compressed offload bundle cannot be unpacked.
    #[error("the compressed offload bundle at offset {offset:#x} cannot be read: {cause}")]
    BadBundle {
        /// Where it is.
        offset: usize,
        /// What is wrong with it.
        cause: String,
    },
    /// One object was wanted of a host program that has several for the GPU.
    #[error("expected one code object for the GPU, found {count}")]
    SeveralObjects {
        /// How many.
        count: usize,
    },
}

impl Error {
    /// Whether naming the GPU would get past this error.
    pub fn needs_target(&self) -> bool {
        matches!(self, Self::TargetMissing | Self::TargetUnknown { .. } | Self::AmbiguousBundle { .. })
    }

    /// What the user can do about it.
    pub fn advice(&self) -> &'static str {
        match self {
            Self::Io(error) => wavetap_unpack::Error::within(error)
                .map_or("check the path and its permissions", |it| it.advice()),
            Self::CutOff { .. } | Self::BadBundle { .. } => "copy the file again from where it was made",
            _ if self.needs_target() => "name the GPU",
            _ => {
                "give the AMD GPU code object that ran, such as a .out, .co or .hsaco file, or its host program"
            }
        }
    }
}

/// A fault in a part of a code object that its code can do without.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Damage {
    /// Registers, LDS and arguments of some or all kernels are unknown.
    #[error("its kernel metadata is damaged: {0}")]
    Metadata(String),
    /// Some or all instructions have no source line.
    #[error("its line info (DWARF) is damaged: {0}")]
    LineInfo(String),
}

/// An [`Error`] with the file that it is about.
#[derive(Debug, thiserror::Error)]
#[error("{}: {cause}", wavetap_core::printable(&.path.to_string_lossy()))]
#[non_exhaustive]
pub struct OpenError {
    /// The file.
    pub path: PathBuf,
    /// What is wrong with it.
    pub cause: Error,
}
