//! One dispatch: its engines' traces, the code behind them, and decoding both into sinks.

mod code;
mod judge;
mod observer;
mod raw;

use std::collections::BTreeMap;

use rayon::prelude::*;
use serde::Serialize;
use wavetap_core::{Generation, Pc, Target};
use wavetap_decode::{Listing, Sink, Summary};

pub(crate) use self::code::CodeFiles;
use self::observer::{Observed, Observer};
use self::raw::Raw;
use crate::decoded::Directory;
use crate::layout::Found;
use crate::{Doubt, Error, KernelPattern, Options, Origin, Program, Progress, RecordedTotals, Verdict};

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
    source: Source,
    counter_names: Vec<String>,
    /// The kernel that the file names or a manifest give, for when the code is missing.
    named_kernel: Option<String>,
    synthetic: bool,
    /// What was wrong before any decoding.
    doubts: Vec<Doubt>,
    kernel_filter: Option<KernelPattern>,
    progress: Progress,
}

#[derive(Debug)]
enum Source {
    Raw(Raw),
    Decoded(Directory, Program),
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
        Self::new(found, engines, Source::Raw(raw), &Options::default())
    }

    /// Raw traces say more than what was decoded from them, unless their code objects are gone.
    pub(crate) fn open(mut found: Found, options: &Options, files: &CodeFiles) -> Result<Self, Vec<Error>> {
        let (raw, mut errors) = Raw::open(&found, options, files);
        let target = options.arch.or(found.target);
        let fallback =
            found.decoded.as_ref().filter(|_| raw.as_ref().is_none_or(|(raw, _)| raw.lacks_code()));
        let opened = fallback.map(|path| Directory::open(path, target));
        let opened = opened.and_then(|opened| opened.map_err(|error| errors.push(error)).ok());

        let (source, engines): (_, Vec<_>) = match (raw, opened) {
            (Some((raw, engines)), None) => (Source::Raw(raw), engines),
            (_, Some((directory, program))) => {
                found.counter_names.clone_from(&directory.counter_names);
                found.doubts.extend_from_slice(&directory.doubts);
                let engine = |&number| Engine { number, traced_cu: None, traced_simd: None };
                let engines = directory.engines.keys().map(engine).collect();
                (Source::Decoded(directory, program), engines)
            }
            (None, None) => return Err(errors),
        };
        if engines.len() > MOST_ENGINES {
            let cause = format!("expected at most {MOST_ENGINES} shader engines, found {}", engines.len());
            return Err(vec![Error::malformed(&found.origin.path, cause)]);
        }
        if let Some(path) = found.decoded.as_ref().filter(|_| found.counter_names.is_empty()) {
            found.counter_names = Directory::counter_names(path);
        }
        found.doubts.extend(errors.iter().map(Doubt::from));
        Ok(Self::new(found, engines, source, options))
    }

    fn new(found: Found, engines: Vec<Engine>, source: Source, options: &Options) -> Self {
        Self {
            origin: found.origin,
            engines,
            source,
            counter_names: found.counter_names,
            named_kernel: found.kernel,
            synthetic: found.synthetic,
            doubts: found.doubts,
            kernel_filter: options.kernel.clone(),
            progress: options.progress.clone(),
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
        match &self.source {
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

    /// rocprofv3's own sums, if this is decoded output from which wave files are missing.
    pub fn recorded_totals(&self) -> Option<&[RecordedTotals]> {
        let Source::Decoded(directory, _) = &self.source else { return None };
        self.doubts
            .iter()
            .any(|doubt| matches!(doubt, Doubt::MissingWaves { .. }))
            .then_some(&directory.totals)
    }

    /// The raw traces, in the order of [`engines`](Self::engines). Decoded output has none.
    pub fn trace_files(&self) -> Vec<&crate::Extent> {
        match &self.source {
            Source::Raw(raw) => raw.files(),
            Source::Decoded(..) => Vec::new(),
        }
    }

    /// The decoded folder that it is read from, unless it is read from raw traces.
    pub fn decoded_folder(&self) -> Option<&std::path::Path> {
        match &self.source {
            Source::Raw(_) => None,
            Source::Decoded(directory, _) => Some(&directory.path),
        }
    }

    /// The bytes that decoding it will read.
    pub fn size(&self) -> u64 {
        match &self.source {
            Source::Raw(raw) => raw.size(),
            Source::Decoded(directory, _) => directory.size(),
        }
    }

    /// Decodes each engine into a sink of its own, in parallel. Each call reads the files again.
    pub fn decode<S: Sink + Send>(&self, new_sink: impl Fn(&Engine) -> S + Sync) -> Decoded<S> {
        let decode = |(index, engine)| self.decode_engine(index, new_sink(engine));
        let (engines, observed) = self.engines.par_iter().enumerate().with_max_len(1).map(decode).unzip();
        self.finish(engines, observed)
    }

    /// Like [`decode`](Self::decode), but one engine after another, for sinks that share one output.
    pub fn decode_in_turn<S: Sink>(&self, mut new_sink: impl FnMut(&Engine) -> S) -> Decoded<S> {
        let decode = |(index, engine)| self.decode_engine(index, new_sink(engine));
        let (engines, observed) = self.engines.iter().enumerate().map(decode).unzip();
        self.finish(engines, observed)
    }

    fn decode_engine<S: Sink>(&self, index: usize, mut sink: S) -> (DecodedEngine<S>, Observed) {
        let number = self.engines[index].number;
        let is_wanted = |entry| self.is_wanted(&self.kernel_at(entry));
        let mut observer = Observer::new(&mut sink, &is_wanted);
        let Outcome { listing, summary, doubts } = match &self.source {
            Source::Raw(raw) => raw.decode(index, &mut observer, &self.progress),
            Source::Decoded(directory, _) => directory.replay(number, &mut observer, &self.progress),
        };
        let observed = Observed { doubts, ..observer.observed };
        (DecodedEngine { number, sink, listing, summary }, observed)
    }

    fn finish<S>(&self, engines: Vec<DecodedEngine<S>>, observed: Vec<Observed>) -> Decoded<S> {
        let observed = observed.into_iter().fold(Observed::default(), Observed::merge);
        let summaries: Vec<_> = engines.iter().map(|engine| (engine.number, &engine.summary)).collect();
        let verdict = judge::verdict(self, &summaries, &observed);
        let mut kernels = self.kernels(&observed.waves);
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
        self.kernel_filter.as_ref().is_none_or(|pattern| kernel.matches(pattern))
    }

    /// Whether a matching kernel ran, and if not, which did. Whole traces are read only if their start
    /// shows no match.
    pub(crate) fn look_for(&self, pattern: &KernelPattern) -> Result<(), Vec<String>> {
        let mut kernels = Vec::new();
        for thorough in [false, true] {
            let entries = match &self.source {
                Source::Raw(raw) => raw.survey(thorough).entries,
                Source::Decoded(directory, _) => directory.entries(),
            };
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
        if let Source::Raw(raw) = &mut self.source {
            raw.capture_size = capture_size;
        }
    }
}

/// What reading one engine leaves besides its records.
#[derive(Debug, Default)]
pub(crate) struct Outcome {
    pub listing: Listing,
    pub summary: Summary,
    pub doubts: Vec<Doubt>,
}
