//! Decides whether output may take the place of a file.
//!
//! Traces, code objects and cores cannot be made again, and come under any name, link or compression. But all
//! are binary, so a binary file is replaced only if it is earlier output of the same kind. A text file is
//! replaced unless it is an input, or belongs to a capture.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};

/// How much of a file's start tells text from binary data.
const SAMPLE_BYTES: u64 = 8192;
/// A file with one of these in its name is data even if it is empty, or a pointer of Git LFS.
const DATA_EXTENSIONS: [&str; 6] = ["att", "rgp", "co", "hsaco", "elf", "core"];
/// The text files of `wavetap record`, and those by which a decoded directory is known.
const RECORDED: [&str; 2] = ["manifest.jsonl", "events.jsonl"];
const DECODED: [&str; 2] = ["filenames.json", "code.json"];

/// What is about to be written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Kind {
    /// The HTML page.
    Page,
    /// A trace for Perfetto.
    Perfetto,
    /// A Parquet table.
    Parquet,
    /// Any other text.
    Text,
}

impl Kind {
    /// How such a file starts, and its usual extension.
    pub(crate) fn marks(self) -> Option<(&'static [u8], &'static str)> {
        match self {
            Self::Page => Some((b"<!doctype html>", "html")),
            Self::Perfetto => Some((b"\x0a\x04\x50\x01\x68\x01", "pftrace")),
            Self::Parquet => Some((b"PAR1", "parquet")),
            Self::Text => None,
        }
    }
}

/// A file that must stay as it is.
#[derive(Debug, thiserror::Error)]
#[error("will not replace {}: {reason}", path.display())]
#[non_exhaustive]
pub struct Refusal {
    /// The file.
    pub path: PathBuf,
    /// Why it must stay.
    pub reason: Reason,
}

/// Why a file must stay as it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Reason {
    /// The command reads it, or the folder that it is in.
    #[error("it is part of the input")]
    Input,
    /// It is not text, and not of the kind that is being written.
    #[error("it holds binary data, and may be a trace, a code object or a core")]
    Binary,
    /// Its name or its folder is that of a capture.
    #[error("it belongs to a capture")]
    OfCapture,
    /// It stands where an export would put a file, and is not what an earlier one left there.
    #[error("wavetap did not write it, or it has been changed since")]
    Foreign,
    /// It could be anything.
    #[error("it cannot be read to see what it is ({0})")]
    Unreadable(io::ErrorKind),
}

impl Refusal {
    pub(crate) fn new(path: &Path, reason: Reason) -> Self {
        Self { path: path.to_owned(), reason }
    }

    /// The refusal behind a failure to write, if that is what it was.
    pub fn behind(error: &io::Error) -> Option<&Self> {
        error.get_ref()?.downcast_ref()
    }
}

impl From<Refusal> for io::Error {
    fn from(refusal: Refusal) -> Self {
        Self::new(io::ErrorKind::AlreadyExists, refusal)
    }
}

/// Whether `path` may be written by a command that reads `inputs`, which are files or folders.
pub fn check(path: &Path, kind: Kind, inputs: &[PathBuf]) -> Result<(), Refusal> {
    let file = resolved(path);
    if !file.is_file() {
        return Ok(());
    }
    let reason =
        objection(path, &file, kind, inputs).unwrap_or_else(|error| Some(Reason::Unreadable(error.kind())));
    reason.map_or(Ok(()), |reason| Err(Refusal::new(path, reason)))
}

fn objection(path: &Path, file: &Path, kind: Kind, inputs: &[PathBuf]) -> io::Result<Option<Reason>> {
    let inputs: Vec<PathBuf> = inputs.iter().map(|input| resolved(input)).collect();
    let mut start = Vec::new();
    File::open(file)?.take(SAMPLE_BYTES).read_to_end(&mut start)?;
    let is_same_kind = kind.marks().is_some_and(|(signature, _)| start.starts_with(signature));
    let is_named_so = kind.marks().is_some_and(|(_, usual)| file.extension().is_some_and(|its| its == usual));
    let is_in_input = inputs.iter().any(|input| file.starts_with(input));
    Ok(if is_same_kind {
        None
    } else if inputs.iter().any(|input| input == file) || (is_in_input && !is_named_so && !start.is_empty()) {
        Some(Reason::Input)
    } else if start.iter().any(|byte| byte.is_ascii_control() && !byte.is_ascii_whitespace()) {
        Some(Reason::Binary)
    } else {
        (!is_named_so && (is_of_capture(path) || is_of_capture(file))).then_some(Reason::OfCapture)
    })
}

fn is_of_capture(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    name.split('.').skip(1).any(|part| DATA_EXTENSIONS.contains(&part))
        || name.contains("code_object_id_")
        || RECORDED.iter().any(|recorded| name.starts_with(recorded))
        || (name.starts_with("stats_") && name.ends_with(".csv"))
        || DECODED.iter().any(|index| path.with_file_name(index).exists())
}

/// Where `path` leads once its missing folders have been made: `new/../se0.att` is then `se0.att`.
pub(crate) fn resolved(path: &Path) -> PathBuf {
    let mut reached = PathBuf::new();
    for component in std::path::absolute(path).as_deref().unwrap_or(path).components() {
        if component == Component::ParentDir {
            reached.pop();
        } else {
            reached.push(component);
            reached = fs::canonicalize(&reached).unwrap_or(reached);
        }
    }
    reached
}
