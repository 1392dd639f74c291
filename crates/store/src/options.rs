use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::{fmt, io};

use wavetap_core::{GpuAddress, Target};

use crate::{Adviser, Capture, KernelPattern, OpenError};

/// What the user adds to a capture's files, and which part of it they want.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// Code objects by the id in their load marker. They take precedence over those that are found. A path
    /// may also be a host program or a folder, of whose objects the one that fits is taken.
    pub code: Vec<(u64, PathBuf)>,
    /// Code objects by the GPU address of their ELF address 0.
    pub code_at: Vec<(GpuAddress, PathBuf)>,
    /// The GPU, for code objects and listings that do not name it.
    pub arch: Option<Target>,
    /// Keeps only the dispatches and traced waves of matching kernels.
    pub kernel: Option<KernelPattern>,
    /// Keeps only the dispatches with these numbers, unless it is empty.
    pub dispatches: Vec<u64>,
    /// Is told of the bytes that are decoded.
    pub progress: Progress,
    /// Words the advice in verdicts.
    pub adviser: Adviser,
}

/// Each adds one option: `Options::default().with_kernel("gemm").with_dispatch(3).open("run")`.
impl Options {
    /// Adds to [`code`](Self::code).
    #[must_use]
    pub fn with_code(mut self, id: u64, file: impl Into<PathBuf>) -> Self {
        self.code.push((id, file.into()));
        self
    }

    /// Adds to [`code_at`](Self::code_at).
    #[must_use]
    pub fn with_code_at(mut self, address: GpuAddress, file: impl Into<PathBuf>) -> Self {
        self.code_at.push((address, file.into()));
        self
    }

    /// Sets [`arch`](Self::arch).
    #[must_use]
    pub fn with_arch(self, arch: Target) -> Self {
        Self { arch: Some(arch), ..self }
    }

    /// Sets [`kernel`](Self::kernel).
    #[must_use]
    pub fn with_kernel(self, pattern: &str) -> Self {
        Self { kernel: Some(KernelPattern::new(pattern)), ..self }
    }

    /// Adds to [`dispatches`](Self::dispatches).
    #[must_use]
    pub fn with_dispatch(mut self, number: u64) -> Self {
        self.dispatches.push(number);
        self
    }

    /// Opens one file or folder with these options.
    pub fn open(&self, path: impl Into<PathBuf>) -> Result<Capture, OpenError> {
        Capture::open(&[path.into()], self)
    }
}

/// A callback for the progress of decoding. The default does nothing.
#[derive(Clone, Default)]
pub struct Progress {
    advance: Option<Arc<dyn Fn(u64) + Send + Sync>>,
    stop: Option<Arc<AtomicBool>>,
}

impl Progress {
    /// `advance` is called from any thread with the number of bytes just read.
    pub fn new(advance: impl Fn(u64) + Send + Sync + 'static) -> Self {
        Self { advance: Some(Arc::new(advance)), stop: None }
    }

    /// Ends decoding early once `stop` is set. The result is then partial, and its verdict has a doubt.
    #[must_use]
    pub fn until(self, stop: Arc<AtomicBool>) -> Self {
        Self { stop: Some(stop), ..self }
    }

    pub(crate) fn check_not_stopped(&self) -> io::Result<()> {
        match &self.stop {
            Some(stop) if stop.load(Relaxed) => Err(io::Error::other("decoding was stopped")),
            _ => Ok(()),
        }
    }

    pub(crate) fn advance(&self, bytes: u64) {
        if let Some(advance) = &self.advance {
            advance(bytes);
        }
    }
}

impl fmt::Debug for Progress {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("Progress")
    }
}
