use std::io::Read;

use wavetap_core::{Generation, Target};

use crate::matching::Matcher;
use crate::pipeline::Pipeline;
use crate::scan::Scanner;
use crate::waves::{Gfx9, Rdna};
use crate::{Code, Error, Listing, Sink, Summary, Threads};

/// Decodes traces of one program. It learns the code as waves reach it, and keeps that from trace to trace.
pub struct Decoder<C> {
    code: C,
    matcher: Matcher,
    pipelined: bool,
    target: Option<Target>,
}

impl<C: Code> Decoder<C> {
    /// A decoder that works on the calling thread alone.
    pub fn new(code: C) -> Self {
        Self { code, matcher: Matcher::new(), pipelined: false, target: None }
    }

    /// Whether to share each trace among the threads of rayon's current pool. The sink and the code stay on the
    /// calling thread, and get the very same calls either way.
    pub fn pipelined(self, pipelined: bool) -> Self {
        Self { pipelined, ..self }
    }

    /// The GPU that the traces are from, if that is known.
    ///
    /// The header of a gfx9 trace often names an older chip, which makes an MI350's LDS sizes come out wrong.
    pub fn target(self, target: Option<Target>) -> Self {
        Self { target, ..self }
    }

    /// Whether a wave that has lost its place in the code looks for it again.
    ///
    /// It goes on only where the tokens and the code allow one reading, and the [`Summary`] lists the gaps.
    /// Without this a wave has no PCs from the loss on, unless the trace itself gives one, as with AMD's decoder.
    pub fn resynchronising(mut self, resynchronising: bool) -> Self {
        self.matcher.known.resynchronises = resynchronising;
        self
    }

    /// The lines of all traces so far.
    pub fn listing(&self) -> &Listing {
        self.matcher.known.listing()
    }

    /// Streams one shader engine's trace into `sink`. The input needs no buffering.
    ///
    /// If the input fails part way, the sink has still had all that came before.
    pub fn decode(&mut self, mut input: impl Read + Send, sink: &mut dyn Sink) -> Result<Summary, Error> {
        let threads = if self.pipelined { Threads::of_pool() } else { Threads::ONE };
        decode(
            &mut input,
            self.target,
            Pipeline { matcher: &mut self.matcher, code: &mut self.code, sink, threads },
        )
    }
}

fn decode(
    input: &mut (dyn Read + Send),
    target: Option<Target>,
    pipeline: Pipeline<'_>,
) -> Result<Summary, Error> {
    let mut scanner = Scanner::new(input)?;
    let (header, keeps_spans) = (scanner.header().corrected_for(target), pipeline.sink.wants_timelines());
    let summary = if header.generation == Generation::Gfx9 {
        let rules = Gfx9::new(header.traced_cu, keeps_spans, pipeline.matcher.known.resynchronises);
        pipeline.run(header, &mut scanner, rules)
    } else {
        let rules = Rdna::new(header, scanner.format(), keeps_spans);
        pipeline.run(header, &mut scanner, rules)
    };
    scanner.finish(summary)
}
