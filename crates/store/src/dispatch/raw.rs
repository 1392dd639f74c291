//! Raw traces: their headers, a look at their start, and decoding them.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Read};
use std::sync::OnceLock;

use wavetap_core::{Generation, Pc};
use wavetap_decode::{Decoder, Dispatch, Event, EventKind, Header, LoadedCode, NoCode, Occupancy, Sink};

use super::code::{Bound, Candidates, CodeFiles};
use super::{Engine, Outcome};
use crate::layout::Found;
use crate::{Doubt, Error, Extent, Options, Program, Progress};

/// Enough for a header and the first token.
const HEADER_BYTES: u64 = 16;
/// Load markers and the first waves come well within this.
const GLANCE_BYTES: u64 = 64 << 10;
/// Below these a second thread costs more than it saves. On gfx9 more data passes between the two.
const LEAST_PIPELINED_BYTES: u64 = 1 << 20;
const LEAST_PIPELINED_GFX9_BYTES: u64 = 16 << 20;

#[derive(Debug)]
struct Trace {
    extent: Extent,
    /// Stands in for the file.
    in_memory: Option<Vec<u8>>,
    size: u64,
}

impl Trace {
    fn open(&self) -> io::Result<Box<dyn Read + Send + '_>> {
        Ok(match &self.in_memory {
            Some(bytes) => Box::new(bytes.as_slice()),
            None => Box::new(self.extent.open()?),
        })
    }

    fn header(&self) -> Result<Header, Error> {
        let mut bytes = Vec::new();
        let read = self.open().and_then(|reader| reader.take(HEADER_BYTES).read_to_end(&mut bytes));
        read.map_err(Error::unreadable(self.extent.path()))?;
        Header::parse(&bytes).map_err(|cause| Error::Trace { file: self.extent.clone(), cause })
    }
}

#[derive(Debug)]
pub(super) struct Raw {
    /// In the order of the dispatch's engines.
    traces: Vec<Trace>,
    pub candidates: Candidates,
    bound: OnceLock<Bound>,
    /// The size of all the traces that compete for threads.
    pub capture_size: u64,
}

impl Raw {
    /// Gives nothing but errors if no trace is usable.
    pub fn open(
        found: &Found,
        options: &Options,
        files: &CodeFiles,
    ) -> (Option<(Self, Vec<Engine>)>, Vec<Error>) {
        let trace = |extent: &Extent| Trace { extent: extent.clone(), in_memory: None, size: extent.size() };
        let checked = Checked::new(found.traces.iter().map(|(number, extent)| (*number, trace(extent))));
        let raw = checked.generation.map(|generation| {
            let candidates = Candidates::gather(generation, found, options, files);
            (
                Self { traces: checked.traces, candidates, bound: OnceLock::new(), capture_size: 0 },
                checked.engines,
            )
        });
        (raw, checked.errors)
    }

    pub fn in_memory(traces: Vec<Vec<u8>>, program: Program) -> (Self, Vec<Engine>, Vec<Error>) {
        let checked = Checked::new((0..).zip(traces).map(|(number, bytes)| {
            let extent = Extent::file(format!("trace {number}"));
            (number, Trace { extent, size: bytes.len() as u64, in_memory: Some(bytes) })
        }));
        let raw = Self {
            capture_size: checked.traces.iter().map(|trace| trace.size).sum(),
            traces: checked.traces,
            candidates: Candidates::none(program.generation()),
            bound: Bound { program, note: None }.into(),
        };
        (raw, checked.engines, checked.errors)
    }

    pub fn files(&self) -> Vec<&Extent> {
        self.traces.iter().filter(|trace| trace.in_memory.is_none()).map(|trace| &trace.extent).collect()
    }

    pub fn size(&self) -> u64 {
        self.traces.iter().map(|trace| trace.size).sum()
    }

    pub fn bound(&self) -> &Bound {
        self.bound.get_or_init(|| self.candidates.bind(&self.survey(false)))
    }

    pub fn program(&self) -> &Program {
        &self.bound().program
    }

    /// Whether the first waves ran code for which there is no usable file.
    pub fn lacks_code(&self) -> bool {
        self.survey(false).entries.iter().any(|&entry| self.program().instruction(entry).is_none())
    }

    /// Unless `thorough`, it reads only the start of each trace, and stops at the first that has a kernel.
    pub fn survey(&self, thorough: bool) -> Survey {
        let mut survey = Survey::default();
        for reader in self.traces.iter().filter_map(|trace| trace.open().ok()) {
            let limit = if thorough { u64::MAX } else { GLANCE_BYTES };
            // Decoding proper meets the same error, and reports it.
            let _ = Decoder::new(NoCode).decode(reader.take(limit), &mut survey);
            if !thorough && survey.saw_waves {
                break;
            }
        }
        survey
    }

    pub fn decode(&self, index: usize, sink: &mut dyn Sink, progress: &Progress) -> Outcome {
        let (trace, program) = (&self.traces[index], self.program());
        let mut decoder = Decoder::new(|pc| program.line(pc))
            .target(program.target())
            .pipelined(self.leaves_a_thread_idle(trace));
        let decoded = trace.open().map_err(Error::unreadable(trace.extent.path())).and_then(|reader| {
            let decoded = decoder.decode(progress.watch(reader), sink);
            decoded.map_err(|cause| Error::Trace { file: trace.extent.clone(), cause })
        });
        let doubts = decoded.as_ref().err().map(Doubt::from).into_iter().collect();
        Outcome { listing: decoder.listing().clone(), summary: decoded.unwrap_or_default(), doubts }
    }

    /// Whether the trace is well over one thread's share of the capture.
    fn leaves_a_thread_idle(&self, trace: &Trace) -> bool {
        let share = self.capture_size / rayon::current_num_threads() as u64;
        let is_gfx9 = self.program().generation() == Generation::Gfx9;
        let least = if is_gfx9 { LEAST_PIPELINED_GFX9_BYTES } else { LEAST_PIPELINED_BYTES };
        trace.size >= least && trace.size > share + share / 2
    }
}

/// Traces sorted into usable ones and errors. The first usable one decides the generation.
#[derive(Default)]
struct Checked {
    generation: Option<Generation>,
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
        let expected = *self.generation.get_or_insert(header.generation);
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

/// Which code a trace ran, found without any code.
#[derive(Debug, Default)]
pub(super) struct Survey {
    pub entries: BTreeSet<Pc>,
    pub loads: BTreeMap<u64, LoadedCode>,
    saw_waves: bool,
}

impl Sink for Survey {
    fn occupancy(&mut self, records: &[Occupancy]) {
        self.saw_waves |= records.iter().any(|record| record.entry.is_some());
        self.entries.extend(records.iter().filter_map(|record| record.entry));
    }

    /// A launch that put no wave on these engines still names its kernel.
    fn dispatches(&mut self, records: &[Dispatch]) {
        self.entries
            .extend(records.iter().filter_map(|record| record.entry).filter(|pc| pc.code_object != 0));
    }

    fn events(&mut self, records: &[Event]) {
        for event in records {
            if let EventKind::CodeObjectLoad(load) = event.kind {
                self.loads.insert(load.id, load);
            }
        }
    }
}
