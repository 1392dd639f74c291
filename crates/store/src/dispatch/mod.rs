//! One dispatch: its engines' traces, the code behind them, and decoding both into sinks.

mod code;
mod judge;
mod observer;
mod raw;
mod search;
mod shared;
mod survey;
mod trace;

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use rayon::prelude::*;
use serde::Serialize;
use wavetap_core::{Generation, Pc, Target};
use wavetap_decode::{Listing, Sink, Summary};

use self::observer::{Observed, Observer};
use self::raw::Raw;
pub(crate) use self::shared::{Role, Shared};
use self::survey::Depth;
use crate::decoded::{Contents, Directory};
use crate::layout::Found;
use crate::{
    Doubt, Error, Extent, KernelPattern, Note, Options, Origin, Program, Progress, RecordedTotals, Verdict,
};

/// The largest GPU has 32. Each costs a sink, so a small index must not be able to name thousands.
const MOST_ENGINES: usize = 256;

/// One shader engine of a [`Dispatch`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Engine {
    /// Its number on the GPU.
    pub number: u32,
    /// The compute unit that was traced in detail. Decoded output does not say.
    pub traced_cu: Option<u8>,
    /// The SIMD that was traced in detail, where only one was.
    pub traced_simd: Option<u8>,
}

/// The traces of all shader engines for one launch, or for a few consecutive ones.
#[derive(Debug)]
pub struct Dispatch {
    origin: Origin,
    engines: Vec<Engine>,
    source: Arc<Source>,
    counter_names: Vec<String>,
    /// The kernel that the file names or a manifest give, for when the code is missing.
    named_kernel: Option<String>,
    synthetic: bool,
    /// What was wrong before any decoding.
    doubts: Vec<Doubt>,
    shared: Arc<Shared>,
    progress: Progress,
}

#[derive(Debug)]
enum Source {
    Raw(Raw),
    Decoded(Directory, Program),
}

impl Source {
    /// Raw traces say more than what was decoded from them, so that is offered only if their code is gone.
    fn best(
        raw: Option<(Raw, Vec<Engine>)>,
        decoded: Option<(Directory, Program)>,
    ) -> Option<(Self, Vec<Engine>)> {
        match (raw, decoded) {
            (Some((mut raw, engines)), Some((directory, program))) if directory.is_totals_only => {
                if raw.program().generation() == program.generation() && !raw.runs_outside(&program) {
                    raw.use_listing(
                        program,
                        Note::ListingUsed { file: Extent::file(directory.output.path()) },
                    );
                }
                Some((Self::Raw(raw), engines))
            }
            (raw, Some((directory, program))) if raw.is_none() || !directory.is_empty() => {
                tracing::debug!(
                    "reading {}, for want of raw traces with code",
                    directory.output.path().display()
                );
                let engine = |&number| Engine { number, traced_cu: None, traced_simd: None };
                let engines = directory.engines.iter().map(engine).collect();
                Some((Self::Decoded(directory, program), engines))
            }
            (raw, _) => raw.map(|(raw, engines)| (Self::Raw(raw), engines)),
        }
    }

    /// What one decoding of all engines needs, and the dispatch does not keep.
    fn contents(&self) -> Contents {
        match self {
            Self::Raw(_) => Contents::default(),
            Self::Decoded(directory, _) => directory.contents(),
        }
    }
}

/// What [`Dispatch::decode`] gives.
#[derive(Debug)]
#[non_exhaustive]
pub struct Decoded<S> {
    /// In the order of [`Dispatch::engines`], whatever the number of threads.
    pub engines: Vec<DecodedEngine<S>>,
    /// The kernels that ran, the one with the most waves first.
    pub kernels: Vec<KernelRun>,
    /// How far to trust it.
    pub verdict: Verdict,
}

/// One engine's sink, after it has had all records.
#[derive(Debug)]
#[non_exhaustive]
pub struct DecodedEngine<S> {
    /// The engine's number on the GPU.
    pub number: u32,
    /// The sink.
    pub sink: S,
    /// The PCs of the lines that the sink was given.
    pub listing: Listing,
    /// The decoder's account of the trace.
    pub summary: Summary,
}

/// A kernel that ran in a dispatch.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct KernelRun {
    /// Where its waves began. Waves that were running before the trace have no entry.
    pub entry: Option<Pc>,
    /// Its demangled name, or its entry point if it has no name.
    pub name: String,
    /// Its name in the symbol table.
    pub symbol: Option<String>,
    /// Its waves on all compute units of the traced engines.
    pub waves_seen: u64,
    /// Of those, the ones that were traced in detail.
    pub waves_traced: u64,
}

impl KernelRun {
    fn matches(&self, pattern: &KernelPattern) -> bool {
        pattern.matches(&self.name) || self.symbol.as_ref().is_some_and(|symbol| pattern.matches(symbol))
    }
}

impl Dispatch {
    /// A dispatch from raw traces in memory, one per engine from 0.
    pub fn in_memory(traces: Vec<Vec<u8>>, program: Program) -> Self {
        let (raw, engines, errors) = Raw::in_memory(traces, program);
        let found = Found { doubts: errors.iter().map(Doubt::from).collect(), ..Found::default() };
        Self::new(found, engines, Source::Raw(raw), Arc::default())
    }

    pub(crate) fn open(mut found: Found, shared: &Arc<Shared>) -> Result<Self, Vec<Error>> {
        let (raw, mut errors) = Raw::open(&found, shared);
        let lacks_code = || raw.as_ref().is_none_or(|(raw, _)| raw.runs_outside(raw.program()));
        let decoded = found.decoded.as_ref().filter(|_| lacks_code()).and_then(|output| {
            let opened = Directory::open(output, [found.target, shared.options.arch], &shared.listings);
            opened.map_err(|error| errors.push(error)).ok()
        });
        let Some((source, engines)) = Source::best(raw, decoded) else { return Err(errors) };
        if engines.len() > MOST_ENGINES {
            let cause = format!("expected at most {MOST_ENGINES} shader engines, found {}", engines.len());
            return Err(vec![Error::malformed(&found.origin.path, cause)]);
        }
        match (&source, &found.decoded) {
            (Source::Decoded(directory, _), _) => found.counter_names.clone_from(&directory.counter_names),
            (_, Some(output)) if found.counter_names.is_empty() => {
                found.counter_names = output.counter_names()
            }
            _ => {}
        }
        found.doubts.extend(errors.iter().map(|error| shared.options.adviser.bad_file(error)));
        Ok(Self::new(found, engines, source, shared.clone()))
    }

    fn new(found: Found, engines: Vec<Engine>, source: Source, shared: Arc<Shared>) -> Self {
        Self {
            origin: found.origin,
            engines,
            source: Arc::new(source),
            progress: shared.options.progress.clone(),
            counter_names: found.counter_names,
            named_kernel: found.kernel,
            synthetic: found.synthetic,
            doubts: found.doubts,
            shared,
        }
    }

    fn options(&self) -> &Options {
        &self.shared.options
    }

    /// The same dispatch, whose decoding reports to `progress`. It shares the traces and the code.
    #[must_use]
    pub fn with_progress(&self, progress: Progress) -> Self {
        Self {
            origin: self.origin.clone(),
            engines: self.engines.clone(),
            source: self.source.clone(),
            counter_names: self.counter_names.clone(),
            named_kernel: self.named_kernel.clone(),
            synthetic: self.synthetic,
            doubts: self.doubts.clone(),
            shared: self.shared.clone(),
            progress,
        }
    }

    /// Where it came from.
    pub fn origin(&self) -> &Origin {
        &self.origin
    }

    /// The engines that have a usable trace, by number.
    pub fn engines(&self) -> &[Engine] {
        &self.engines
    }

    /// The code that it ran.
    pub fn program(&self) -> &Program {
        match &*self.source {
            Source::Raw(raw) => raw.program(),
            Source::Decoded(_, program) => program,
        }
    }

    /// The family of its GPU.
    pub fn generation(&self) -> Generation {
        self.program().generation()
    }

    /// Its GPU, if the user or the files say.
    pub fn target(&self) -> Option<Target> {
        self.program().target()
    }

    /// The hardware counters that were sampled, in order, if the files name them.
    pub fn counter_names(&self) -> &[String] {
        &self.counter_names
    }

    /// Whether a program made it, not a GPU.
    pub fn is_synthetic(&self) -> bool {
        self.synthetic
    }

    /// A profiler's own sums for the instructions that ran, if this is decoded output without all its waves.
    pub fn recorded_totals(&self) -> Option<&[RecordedTotals]> {
        let Source::Decoded(directory, _) = &*self.source else { return None };
        directory.totals.as_deref()
    }

    /// The raw traces, in the order of [`engines`](Self::engines). Decoded output has none.
    pub fn trace_files(&self) -> Vec<&Extent> {
        match &*self.source {
            Source::Raw(raw) => raw.files(),
            Source::Decoded(..) => Vec::new(),
        }
    }

    /// The decoded folder that it is read from, unless it is read from raw traces.
    pub fn decoded_folder(&self) -> Option<&Path> {
        match &*self.source {
            Source::Raw(_) => None,
            Source::Decoded(directory, _) => directory.output.folder().map(|folder| folder.path()),
        }
    }

    /// The bytes that decoding it will read.
    pub fn size(&self) -> u64 {
        match &*self.source {
            Source::Raw(raw) => raw.size(),
            Source::Decoded(directory, _) => directory.size,
        }
    }

    /// Decodes each engine into a sink of its own, in parallel. Each call reads the files again.
    pub fn decode<S: Sink + Send>(&self, new_sink: impl Fn(&Engine) -> S + Sync) -> Decoded<S> {
        let contents = self.source.contents();
        let decode = |(index, engine)| self.decode_engine(index, &contents, new_sink(engine));
        // Even a single engine is decoded on the pool, so that its threads are the only ones.
        let (engines, observed) = rayon::scope(|_| {
            // The code is found once, not by each engine.
            self.program();
            self.engines.par_iter().enumerate().with_max_len(1).map(decode).unzip()
        });
        self.finish(engines, observed, contents.doubts)
    }

    /// Like [`decode`](Self::decode), but one engine after another, for sinks that share one output.
    pub fn decode_in_turn<S: Sink>(&self, mut new_sink: impl FnMut(&Engine) -> S) -> Decoded<S> {
        let contents = self.source.contents();
        let decode = |(index, engine)| self.decode_engine(index, &contents, new_sink(engine));
        let (engines, observed) = self.engines.iter().enumerate().map(decode).unzip();
        self.finish(engines, observed, contents.doubts)
    }

    fn decode_engine<S: Sink>(
        &self,
        index: usize,
        contents: &Contents,
        mut sink: S,
    ) -> (DecodedEngine<S>, Observed) {
        let number = self.engines[index].number;
        let is_wanted = |entry| self.is_wanted(&self.kernel_at(entry));
        let mut observer = Observer::new(&mut sink, &is_wanted);
        let progress = &self.progress;
        let Outcome { listing, summary, doubts, has_failed } = match &*self.source {
            Source::Raw(raw) => raw.decode(index, &mut observer, progress),
            Source::Decoded(directory, _) => directory.replay(contents, number, &mut observer, progress),
        };
        let observed = Observed { doubts, has_failed, ..observer.observed };
        (DecodedEngine { number, sink, listing, summary }, observed)
    }

    fn finish<S>(
        &self,
        engines: Vec<DecodedEngine<S>>,
        observed: Vec<Observed>,
        doubts: Vec<Doubt>,
    ) -> Decoded<S> {
        let observed = observed.into_iter().fold(Observed { doubts, ..Observed::default() }, Observed::merge);
        let summaries: Vec<_> = engines.iter().map(|engine| (engine.number, &engine.summary)).collect();
        let verdict = judge::verdict(self, &summaries, &observed);
        let mut kernels = self.kernels(&observed.waves);
        if let (Source::Decoded(directory, _), true) = (&*self.source, kernels.is_empty()) {
            kernels = directory.entries.iter().map(|&entry| self.kernel_at(Some(entry))).collect();
        }
        kernels.retain(|kernel| self.is_wanted(kernel));
        Decoded { engines, kernels, verdict }
    }

    fn kernels(&self, waves: &BTreeMap<Option<Pc>, observer::Waves>) -> Vec<KernelRun> {
        let run = |(&entry, waves): (_, &observer::Waves)| KernelRun {
            waves_seen: waves.seen.max(waves.traced),
            waves_traced: waves.traced,
            ..self.kernel_at(entry)
        };
        let mut kernels: Vec<_> = waves.iter().map(run).collect();
        kernels.sort_by_key(|kernel| (kernel.entry.is_none(), std::cmp::Reverse(kernel.waves_seen)));
        kernels
    }

    fn kernel_at(&self, entry: Option<Pc>) -> KernelRun {
        let function = entry.and_then(|entry| self.program().function(entry));
        let symbol = function.map(|function| function.symbol).or(entry.and(self.named_kernel.clone()));
        let name = match (&symbol, entry) {
            (Some(symbol), _) => wavetap_codeobj::demangle(symbol).into_owned(),
            (None, Some(entry)) => format!("kernel at {entry}"),
            (None, None) => "unknown kernel".to_owned(),
        };
        KernelRun { entry, name, symbol, waves_seen: 0, waves_traced: 0 }
    }

    fn is_wanted(&self, kernel: &KernelRun) -> bool {
        self.options().kernel.as_ref().is_none_or(|pattern| kernel.matches(pattern))
    }

    /// Whether a matching kernel ran, and if not, which did. Whole traces are read only if their start
    /// shows no match. One that cannot be read may hold it, and so its error is not lost.
    pub(crate) fn look_for(&self, pattern: &KernelPattern) -> Result<(), Vec<String>> {
        let mut kernels = Vec::new();
        for depth in [Depth::Glance, Depth::Whole] {
            let entries = match &*self.source {
                Source::Raw(raw) => Some(raw.survey(depth)).filter(|it| !it.is_partial).map(|it| it.entries),
                Source::Decoded(directory, _) => Some(directory.entries.clone()),
            };
            let Some(entries) = entries else { return Ok(()) };
            kernels = entries.into_iter().map(|entry| self.kernel_at(Some(entry))).collect();
            if kernels.iter().any(|kernel| kernel.matches(pattern)) {
                return Ok(());
            }
        }
        match &self.named_kernel {
            Some(name) if kernels.is_empty() && pattern.matches(name) => Ok(()),
            _ => Err(kernels.into_iter().map(|kernel| kernel.name).collect()),
        }
    }

    pub(crate) fn share_threads(&mut self, capture_size: u64) {
        if let Some(Source::Raw(raw)) = Arc::get_mut(&mut self.source) {
            raw.share_threads(capture_size);
        }
    }
}

/// What reading one engine leaves besides its records.
#[derive(Debug, Default)]
pub(crate) struct Outcome {
    pub listing: Listing,
    pub summary: Summary,
    pub doubts: Vec<Doubt>,
    /// The trace could not be read to its end.
    pub has_failed: bool,
}
