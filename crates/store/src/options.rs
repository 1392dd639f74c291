use std::fmt;
use std::io::{self, Read};
use std::path::PathBuf;
use std::sync::Arc;

use regex_lite::Regex;
use wavetap_core::{GpuAddress, Target};

/// What the user adds to a capture's files, and which part of it they want.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// Code objects by the id in their load marker. They take precedence over those that are found.
    pub code: Vec<(u64, PathBuf)>,
    /// Code objects by the GPU address of their ELF address 0.
    pub code_at: Vec<(GpuAddress, PathBuf)>,
    /// The GPU, for code objects and listings that do not name it.
    pub arch: Option<Target>,
    /// Keeps only the dispatches and traced waves of matching kernels.
    pub kernel: Option<KernelPattern>,
    /// Keeps only the dispatches with these numbers, unless it is empty.
    pub dispatches: Vec<u64>,
    /// Hears of the bytes that are decoded.
    pub progress: Progress,
}

/// Matches a kernel's symbol or demangled name, as plain text or as a regular expression.
///
/// Plain text counts too, because a pasted C++ signature is rarely the expression that it looks like.
#[derive(Clone, Debug)]
pub struct KernelPattern {
    text: String,
    regex: Option<Regex>,
}

impl KernelPattern {
    /// A pattern that may match anywhere in a name.
    pub fn new(text: &str) -> Self {
        Self { text: text.to_owned(), regex: Regex::new(text).ok() }
    }

    /// Whether it matches `name`.
    pub fn matches(&self, name: &str) -> bool {
        name.contains(&self.text) || self.regex.as_ref().is_some_and(|regex| regex.is_match(name))
    }
}

impl fmt::Display for KernelPattern {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.text.fmt(formatter)
    }
}

/// A callback for the progress of decoding. The default does nothing.
#[derive(Clone, Default)]
pub struct Progress(Option<Arc<dyn Fn(u64) + Send + Sync>>);

impl Progress {
    /// `advance` is called from any thread with the number of bytes just read.
    pub fn new(advance: impl Fn(u64) + Send + Sync + 'static) -> Self {
        Self(Some(Arc::new(advance)))
    }

    pub(crate) fn advance(&self, bytes: u64) {
        if let Some(advance) = &self.0 {
            advance(bytes);
        }
    }

    pub(crate) fn watch<R: Read + Send>(&self, reader: R) -> impl Read + Send {
        Watched { reader, progress: self }
    }
}

impl fmt::Debug for Progress {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("Progress")
    }
}

struct Watched<'a, R> {
    reader: R,
    progress: &'a Progress,
}

impl<R: Read> Read for Watched<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.reader.read(buffer).inspect(|&bytes| self.progress.advance(bytes as u64))
    }
}
