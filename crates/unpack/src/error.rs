use std::io;

/// Why a file was refused. It travels inside an [`io::Error`], where [`Error::within`] finds it.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// It is a folder, a pipe or a device.
    #[error("not a regular file")]
    NotAFile,
    /// It is the few lines that Git LFS leaves in place of a file that was not fetched.
    #[error("it is a Git LFS pointer, not the file itself")]
    LfsPointer,
    /// It is packed in a way that cannot be read.
    #[error("it is {what}, which is not supported")]
    Unsupported {
        /// Such as `compressed with xz`.
        what: &'static str,
    },
    /// It unpacks to more than its limit.
    #[error("it unpacks to more than the limit of {limit} bytes")]
    TooLarge {
        /// The limit.
        limit: u64,
    },
    /// An archive has more entries than its limit.
    #[error("it has more than the limit of {limit} entries")]
    TooManyEntries {
        /// The limit.
        limit: usize,
    },
    /// The packed data ends early or contradicts itself.
    #[error("its {format} data is damaged or cut off: {cause}")]
    Damaged {
        /// Such as `gzip`.
        format: &'static str,
        /// What the unpacker said.
        cause: String,
    },
    /// The temporary file for the unpacked data could not be written.
    #[error("cannot unpack it into {}: {cause}", std::env::temp_dir().display())]
    NoRoom {
        /// What the operating system said.
        cause: io::Error,
    },
}

impl Error {
    /// The refusal that `error` holds, if it is one of this crate's.
    pub fn within(error: &io::Error) -> Option<&Self> {
        error.get_ref()?.downcast_ref()
    }

    /// What the user can do about it.
    pub fn advice(&self) -> &'static str {
        match self {
            Self::NotAFile => "save the data to a file, and name that",
            Self::LfsPointer => "fetch the file with `git lfs pull`",
            Self::Unsupported { .. } | Self::TooLarge { .. } | Self::TooManyEntries { .. } => {
                "unpack it yourself, and name the result"
            }
            Self::Damaged { .. } => "copy the file again from where it was made",
            Self::NoRoom { .. } => "set TMPDIR to a folder with room, or unpack the file yourself",
        }
    }

    /// Blames the packed data, unless the error comes from the system or from a reader further down.
    pub(crate) fn damaged(format: &'static str, error: io::Error) -> io::Error {
        if error.raw_os_error().is_some() || Self::within(&error).is_some() {
            return error;
        }
        Self::Damaged { format, cause: error.to_string() }.into()
    }
}

impl From<Error> for io::Error {
    fn from(error: Error) -> Self {
        let kind = match &error {
            Error::NotAFile => io::ErrorKind::InvalidInput,
            Error::NoRoom { cause } => cause.kind(),
            _ => io::ErrorKind::InvalidData,
        };
        Self::new(kind, error)
    }
}
