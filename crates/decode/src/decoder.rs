use std::io::Read;
use std::sync::mpsc;
use std::thread;

use crate::batch::Batch;
use crate::matching::Matcher;
use crate::waves::Assembler;
use crate::{Code, Error, Listing, Sink, Summary};

/// Enough that neither thread waits for the other's slow batches.
const BATCHES_IN_FLIGHT: usize = 8;

/// Decodes traces of one program. It learns the code as waves reach it, and keeps that from trace to trace.
pub struct Decoder<C> {
    matcher: Matcher<C>,
    pipelined: bool,
}

impl<C: Code> Decoder<C> {
    /// A decoder that works on the calling thread alone.
    pub fn new(code: C) -> Self {
        Self { matcher: Matcher::new(code), pipelined: false }
    }

    /// Whether to use a second thread for each trace. The sink stays on the calling thread, and gets the
    /// very same calls either way.
    pub fn pipelined(self, pipelined: bool) -> Self {
        Self { pipelined, ..self }
    }

    /// The lines of all traces so far.
    pub fn listing(&self) -> &Listing {
        self.matcher.listing()
    }

    /// Streams one shader engine's trace into `sink`. The input needs no buffering.
    ///
    /// If the input fails part way, the sink has still had all that came before.
    pub fn decode(&mut self, input: impl Read + Send, sink: &mut dyn Sink) -> Result<Summary, Error> {
        self.decode_erased(Box::new(input), sink)
    }

    fn decode_erased(
        &mut self,
        input: Box<dyn Read + Send + '_>,
        sink: &mut dyn Sink,
    ) -> Result<Summary, Error> {
        let mut assembler = Assembler::new(input, sink.wants_timelines())?;
        self.matcher.begin_trace(assembler.header());
        let pipelined = self.pipelined.then(|| self.run_on_two_threads(&mut assembler, sink)).flatten();
        let summary = pipelined.unwrap_or_else(|| self.run(&mut assembler, sink))?;
        Ok(self.matcher.end_trace(summary))
    }

    fn run(&mut self, assembler: &mut Assembler<impl Read>, sink: &mut dyn Sink) -> Result<Summary, Error> {
        let mut batch = Batch::default();
        loop {
            let outcome = assembler.fill(&mut batch);
            self.matcher.deliver(&mut batch, sink);
            if let Some(outcome) = outcome {
                return outcome;
            }
        }
    }

    /// `None` if no thread can be had.
    fn run_on_two_threads(
        &mut self,
        assembler: &mut Assembler<impl Read + Send>,
        sink: &mut dyn Sink,
    ) -> Option<Result<Summary, Error>> {
        thread::scope(|scope| {
            let (send_full, full) = mpsc::channel();
            let (send_empty, empty) = mpsc::channel();
            let fill = move || {
                for mut batch in (0..BATCHES_IN_FLIGHT).map(|_| Batch::default()).chain(empty) {
                    let outcome = assembler.fill(&mut batch);
                    let is_last = outcome.is_some();
                    if send_full.send((batch, outcome)).is_err() || is_last {
                        break;
                    }
                }
            };
            thread::Builder::new().spawn_scoped(scope, fill).ok()?;
            full.into_iter().find_map(|(mut batch, outcome)| {
                self.matcher.deliver(&mut batch, sink);
                let _ = send_empty.send(batch);
                outcome
            })
        })
    }
}
