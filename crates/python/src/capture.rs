//! Opening a capture, and its page.

use std::path::PathBuf;
use std::sync::Arc;

use pyo3::prelude::*;
use wavetap::core::GpuAddress;
use wavetap::report::overwrite::{self, Kind};
use wavetap::report::{atomic, viewer};
use wavetap::store::{self, KernelPattern};

use crate::dispatch::Dispatch;
use crate::document::{Document, document};
use crate::errors::{OpenError, UsageError, WriteError, raise};
use crate::work::{self, Stop};

/// What `wavetap.open` was given.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct Request {
    paths: Vec<PathBuf>,
    kernel: Option<String>,
    dispatches: Vec<u64>,
    code: Vec<(u64, PathBuf)>,
    code_at: Vec<(u64, PathBuf)>,
    arch: Option<String>,
    threads: usize,
}

impl Request {
    fn open(&self, stop: &Stop) -> PyResult<store::Capture> {
        let mut options = wavetap_cli::store_options();
        options.kernel = self.kernel.as_deref().map(KernelPattern::new);
        options.dispatches.clone_from(&self.dispatches);
        options.code.clone_from(&self.code);
        options.code_at = self.code_at.iter().map(|(at, file)| (GpuAddress(*at), file.clone())).collect();
        options.arch = self.arch.as_deref().map(str::parse).transpose().map_err(raise::<UsageError>)?;
        options.progress = stop.progress();
        store::Capture::open(&self.paths, &options).map_err(raise::<OpenError>)
    }

    fn files(&self) -> impl Iterator<Item = PathBuf> {
        let code = self.code.iter().chain(&self.code_at).map(|(_, file)| file);
        self.paths.iter().chain(code).cloned()
    }
}

#[pyclass(frozen, module = "wavetap._native")]
pub struct Capture {
    request: Arc<Request>,
    #[pyo3(get)]
    dispatches: Vec<Dispatch>,
    #[pyo3(get)]
    problems: Vec<String>,
}

#[pymethods]
impl Capture {
    #[new]
    fn new(py: Python<'_>, request: Request) -> PyResult<Self> {
        let threads = request.threads;
        work::run(py, threads, move |stop| {
            let capture = request.open(stop)?;
            Ok(Self {
                request: Arc::new(request),
                problems: capture.problems.iter().map(ToString::to_string).collect(),
                dispatches: capture
                    .dispatches
                    .into_iter()
                    .map(|found| Dispatch::new(found, threads))
                    .collect(),
            })
        })
    }

    /// Writes the page of all dispatches, or of `only` one.
    fn view(
        &self,
        py: Python<'_>,
        path: PathBuf,
        only: Option<PyRef<'_, Dispatch>>,
        source: bool,
        source_maps: Vec<String>,
        max_instructions: Option<u64>,
    ) -> PyResult<Document> {
        let mut options = viewer::Options::default();
        options.source_text = source;
        options.source_maps = source_maps
            .iter()
            .map(|map| map.parse())
            .collect::<Result<_, _>>()
            .map_err(raise::<UsageError>)?;
        options.max_instructions = max_instructions.unwrap_or(options.max_instructions);
        let spare =
            |inputs: Vec<_>| overwrite::check(&path, Kind::Page, &inputs).map_err(raise::<WriteError>);
        spare(self.request.files().collect())?;

        let (request, only) = (self.request.clone(), only.map(|dispatch| dispatch.source().origin().clone()));
        let page = work::run(py, request.threads, move |stop| {
            // A page is made from a whole capture, and this one can be stopped.
            let mut capture = request.open(stop)?;
            capture.dispatches.retain(|found| only.as_ref().is_none_or(|origin| origin == found.origin()));
            Ok(viewer::Page::new(&capture, &options))
        })?;
        spare(page.contents().embedded.iter().map(|source| source.file.as_str().into()).collect())?;
        py.detach(|| atomic::write_file(&path, |out| page.write(out))).map_err(raise::<WriteError>)?;
        document(page.contents(), |out, _| page.contents().write(out))
    }
}
