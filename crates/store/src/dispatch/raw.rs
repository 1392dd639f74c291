//! The raw traces of a dispatch: their headers, their code, and decoding them.

use std::sync::{Arc, OnceLock};

use wavetap_decode::{Decoder, Header, Sink};

use super::code::{Bound, Candidates};
use super::survey::{Depth, Survey};
use super::trace::Trace;
use super::{Engine, Outcome, Shared};
use crate::layout::Found;
use crate::{Doubt, Error, Extent, Note, Program, Progress};

#[derive(Debug)]
pub(super) struct Raw {
    /// In the order of the dispatch's engines.
    traces: Vec<Trace>,
    candidates: Candidates,
    bound: OnceLock<Bound>,
}

impl Raw {
    /// Gives nothing but errors if no trace is usable.
    pub fn open(found: &Found, shared: &Arc<Shared>) -> (Option<(Self, Vec<Engine>)>, Vec<Error>) {
        let checked = Checked::new(found.traces.iter().map(|(number, extent)| {
            let recorded_size = found.trace_sizes.get(number).copied();
            (
                *number,
                Trace {
                    extent: extent.clone(),
                    in_memory: None,
                    size: extent.size(),
                    recorded_size,
                    capture_size: None,
                },
            )
        }));
        let raw = checked.first.map(|header| {
            let candidates = Candidates::new(header, found, shared.clone());
            (Self { traces: checked.traces, candidates, bound: OnceLock::new() }, checked.engines)
        });
        (raw, checked.errors)
    }

    pub fn in_memory(traces: Vec<Vec<u8>>, program: Program) -> (Self, Vec<Engine>, Vec<Error>) {
        let checked = Checked::new((0..).zip(traces).map(|(number, bytes)| {
            let extent = Extent::file(format!("trace {number}"));
            (
                number,
                Trace {
                    extent,
                    size: bytes.len() as u64,
                    in_memory: Some(bytes),
                    recorded_size: None,
                    capture_size: None,
                },
            )
        }));
        let header = Header::new(program.generation(), 0, None);
        let mut raw = Self {
            traces: checked.traces,
            candidates: Candidates::new(header, &Found::default(), Arc::default()),
            bound: Bound::new(program, None).into(),
        };
        raw.share_threads(raw.size());
        (raw, checked.engines, checked.errors)
    }

    pub fn files(&self) -> Vec<&Extent> {
        self.traces.iter().filter(|trace| trace.in_memory.is_none()).map(|trace| &trace.extent).collect()
    }

    pub fn size(&self) -> u64 {
        self.traces.iter().map(|trace| trace.size).sum()
    }

    pub fn bound(&self) -> &Bound {
        // Binding may decode on the pool, and a thread that waits there takes other jobs. So it must hold no lock.
        self.bound.get().unwrap_or_else(|| {
            let bound = self.candidates.bind(&self.traces);
            self.bound.get_or_init(|| bound)
        })
    }

    pub fn program(&self) -> &Program {
        &self.bound().program
    }

    /// Whether the first waves ran code that `program` does not have.
    pub fn runs_outside(&self, program: &Program) -> bool {
        self.survey(Depth::Glance).entries.iter().any(|&entry| program.instruction(entry).is_none())
    }

    /// Matches the traces against a listing, in place of code objects.
    pub fn use_listing(&mut self, program: Program, note: Note) {
        self.bound = Bound::new(program, Some(note)).into();
    }

    pub fn survey(&self, depth: Depth) -> Survey {
        Survey::of(&self.traces, depth)
    }

    pub fn decode(&self, index: usize, sink: &mut dyn Sink, progress: &Progress) -> Outcome {
        let (trace, program) = (&self.traces[index], self.program());
        let mut decoder = Decoder::new(|pc| program.line(pc))
            .target(program.target())
            .resynchronising(true)
            .pipelined(trace.leaves_a_thread_idle());
        let mut reader = trace.reader(progress);
        let (summary, error) = match decoder.decode(&mut reader, sink) {
            Ok(summary) => (summary, None),
            Err(cause) => (Default::default(), Some(Error::Trace { file: trace.extent.clone(), cause })),
        };
        let error = reader.error().or(error);
        let doubts = error.as_ref().map(Doubt::from).or_else(|| reader.wrong_size()).into_iter().collect();
        Outcome { listing: decoder.listing().clone(), summary, doubts, has_failed: error.is_some() }
    }

    /// Tells the traces the size of all those that compete for threads.
    pub fn share_threads(&mut self, capture_size: u64) {
        self.traces.iter_mut().for_each(|trace| trace.capture_size = Some(capture_size));
    }
}

/// Traces sorted into usable ones and errors. The first usable one decides the generation.
#[derive(Default)]
struct Checked {
    first: Option<Header>,
    traces: Vec<Trace>,
    engines: Vec<Engine>,
    errors: Vec<Error>,
}

impl Checked {
    fn new(traces: impl Iterator<Item = (u32, Trace)>) -> Self {
        let mut checked = Self::default();
        for (number, trace) in traces {
            if let Err(error) = checked.add(number, trace) {
                checked.errors.push(error);
            }
        }
        checked
    }

    fn add(&mut self, number: u32, trace: Trace) -> Result<(), Error> {
        let header = trace.header()?;
        let expected = self.first.get_or_insert(header).generation;
        if header.generation != expected {
            return Err(Error::MixedGpus { file: trace.extent, expected, found: header.generation });
        }
        self.engines.push(Engine {
            number,
            traced_cu: Some(header.traced_cu),
            traced_simd: header.traced_simd,
        });
        self.traces.push(trace);
        Ok(())
    }
}
