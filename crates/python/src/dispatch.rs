//! What can be asked of a dispatch.

use std::slice;
use std::sync::{Arc, OnceLock};

use pyo3::prelude::*;
use rayon::prelude::*;
use wavetap::analyze::diff::diff_runs;
use wavetap::analyze::explain::{Explanation, explain};
use wavetap::analyze::host;
use wavetap::analyze::listing::{AnnotatedListing, Scope};
use wavetap::analyze::stats::{Grouping, Stats};
use wavetap::decode::Sink;
use wavetap::report::stats::{Profile, Selection};
use wavetap::{report, store};

use crate::document::{Document, document, json};
use crate::errors::{UsageError, raise};
use crate::work::{self, Stop};

/// The rows of each table in a result's text, as the commands have them by default.
const EXPLAIN_ROWS: usize = 3;
const DIFF_ROWS: usize = 5;
const STATS_ROWS: usize = 20;

#[pyclass(frozen, from_py_object, module = "wavetap._native")]
#[derive(Clone)]
pub struct Dispatch {
    source: Arc<store::Dispatch>,
    explanation: Arc<OnceLock<Arc<Explanation>>>,
    pub threads: usize,
}

struct Discard;

impl Sink for Discard {}

impl Dispatch {
    pub fn new(source: store::Dispatch, threads: usize) -> Self {
        Self { source: Arc::new(source), explanation: Arc::default(), threads }
    }

    pub fn source(&self) -> &store::Dispatch {
        &self.source
    }

    pub fn until(&self, stop: &Stop) -> store::Dispatch {
        self.source.with_progress(stop.progress())
    }

    /// The explanation, which is kept for later calls.
    pub fn explanation(&self, stop: &Stop) -> PyResult<Arc<Explanation>> {
        let explanation = self.passing_explanation(stop)?;
        Ok(self.explanation.get_or_init(|| explanation).clone())
    }

    /// The same without keeping it, as those of thousands of dispatches would fill the memory.
    pub fn passing_explanation(&self, stop: &Stop) -> PyResult<Arc<Explanation>> {
        let explanation =
            self.explanation.get().cloned().unwrap_or_else(|| explain(&self.until(stop)).into());
        stop.check().map(|()| explanation)
    }

    fn run<T: Send + 'static>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&Self, &Stop) -> PyResult<T> + Send + 'static,
    ) -> PyResult<T> {
        let this = self.clone();
        work::run(py, self.threads, move |stop| work(&this, stop))
    }
}

#[pymethods]
impl Dispatch {
    fn origin(&self) -> PyResult<Document> {
        Ok((json(self.source.origin())?, self.source.origin().to_string()))
    }

    fn verdict(&self, py: Python<'_>) -> PyResult<Document> {
        self.run(py, |this, stop| {
            let known = this.explanation.get().map(|explanation| explanation.verdict.clone());
            let verdict = known.unwrap_or_else(|| this.until(stop).decode(|_| Discard).verdict);
            document(&verdict, |out, style| report::verdict::write(out, &verdict, style))
        })
    }

    fn explain(&self, py: Python<'_>) -> PyResult<Document> {
        self.run(py, |this, stop| {
            let explanation = &*this.explanation(stop)?;
            let all = slice::from_ref(explanation);
            document(explanation, |out, style| report::explain::write(out, all, EXPLAIN_ROWS, style))
        })
    }

    fn listing(
        &self,
        py: Python<'_>,
        in_loop: Option<usize>,
        line: Option<&str>,
        function: Option<String>,
        fold: bool,
    ) -> PyResult<Document> {
        let line = line.map(Scope::line).transpose().map_err(raise::<UsageError>)?;
        let scope = in_loop.map(Scope::Loop).or(line).or(function.map(Scope::Function)).unwrap_or(Scope::All);
        self.run(py, move |this, stop| {
            let listing = AnnotatedListing::of(&this.until(stop), &*this.explanation(stop)?, &scope, fold);
            let listing = listing.map_err(raise::<UsageError>)?;
            document(&listing, |out, style| report::annotated::write(out, &listing, style))
        })
    }

    fn stats(&self, py: Python<'_>, by: &str, top: Option<usize>) -> PyResult<Document> {
        let by = match by {
            "instruction" => Grouping::Instruction,
            "line" => Grouping::Line,
            "kernel" => Grouping::Kernel,
            "opcode" => Grouping::Opcode,
            _ => Err(UsageError::new_err(format!(
                "expected instruction, line, kernel or opcode, found {by:?}"
            )))?,
        };
        self.run(py, move |this, stop| {
            let stats = Stats::of(&this.until(stop));
            let profiles = [Profile { stats: &stats, program: this.source.program() }];
            let [all, shown] = [usize::MAX, STATS_ROWS].map(|rows| Selection::new(by, top.unwrap_or(rows)));
            document(
                &report::stats::Document::new(&profiles, all, &[], &host::Summary::default()),
                |out, style| report::stats::write_table(out, &profiles, shown, style),
            )
        })
    }
}

/// Each side is a list of runs, and a run is a list of dispatches.
#[pyfunction]
pub fn diff(py: Python<'_>, before: Vec<Vec<Dispatch>>, after: Vec<Vec<Dispatch>>) -> PyResult<Document> {
    let threads = before.iter().flatten().next().map_or(0, |first| first.threads);
    work::run(py, threads, move |stop| {
        let explained = |runs: &[Vec<Dispatch>]| -> PyResult<Vec<Vec<_>>> {
            runs.iter()
                .map(|run| run.par_iter().map(|dispatch| dispatch.explanation(stop)).collect())
                .collect()
        };
        let diff = diff_runs(&explained(&before)?, &explained(&after)?);
        document(&diff, |out, style| report::diff::write(out, &diff, DIFF_ROWS, style))
    })
}
