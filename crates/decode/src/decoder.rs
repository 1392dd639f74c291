use std::io::Read;

use wavetap_core::Target;

use crate::matching::Matcher;
use crate::token::Scanner;
use crate::waves::Assembler;
use crate::{Code, Error, Listing, Sink, Summary, pipeline};

/// Decodes traces of one program. It learns the code as waves reach it, and keeps that from trace to trace.
pub struct Decoder<C> {
    matcher: Matcher<C>,
    pipelined: bool,
    target: Option<Target>,
}

impl<C: Code> Decoder<C> {
    /// A decoder that works on the calling thread alone.
    pub fn new(code: C) -> Self {
        Self { matcher: Matcher::new(code), pipelined: false, target: None }
    }

    /// Whether to use a second thread for each trace. The sink stays on the calling thread, and gets
    /// the very same calls either way.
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
        self.matcher.resynchronise(resynchronising);
        self
    }

    /// The lines of all traces so far.
    pub fn listing(&self) -> &Listing {
        self.matcher.listing()
    }

    /// Streams one shader engine's trace into `sink`. The input needs no buffering.
    ///
    /// If the input fails part way, the sink has still had all that came before.
    pub fn decode(&mut self, mut input: impl Read + Send, sink: &mut dyn Sink) -> Result<Summary, Error> {
        let mut scanner = Scanner::new(&mut input as &mut (dyn Read + Send))?;
        let header = scanner.header().corrected_for(self.target);
        self.matcher.begin_trace(header);
        let mut assembler =
            Assembler::new(header, scanner.format(), sink.wants_timelines(), self.matcher.resynchronises());
        let run = if self.pipelined { pipeline::on_two_threads } else { pipeline::on_one_thread };
        let end = run(&mut scanner, &mut assembler, &mut |batch| self.matcher.deliver(batch, sink));
        scanner.finish(self.matcher.end_trace(assembler.into_summary(end)))
    }
}
