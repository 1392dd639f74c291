//! Takes a trace through the stages, a round at a time.
//!
//! With several threads, the sink gets one round while the next is made into waves and a third is scanned. So what
//! one stage must do in order lies beside the work of the others.

use std::io::Read;
use std::mem;

use crate::batch::Batch;
use crate::delivery::Delivery;
use crate::matching::{Known, Matcher, SlotMatcher};
use crate::memory::Workspace;
use crate::scan::{Round, Scanner};
use crate::waves::{Assembler, WaveRules};
use crate::{Code, Header, Sink, Summary, Threads};

type Source<'a> = Scanner<&'a mut (dyn Read + Send)>;

pub struct Pipeline<'a> {
    pub matcher: &'a mut Matcher,
    pub code: &'a mut dyn Code,
    pub sink: &'a mut dyn Sink,
    pub threads: Threads,
}

impl Pipeline<'_> {
    pub fn run<R: WaveRules>(self, header: Header, scanner: &mut Source<'_>, rules: R) -> Summary {
        let Self { matcher, code, sink, threads } = self;
        matcher.begin_trace(header, sink.wants_timelines());
        let (mut assembler, mut delivery) = (Assembler::new(header, rules), Delivery::new(sink, threads));
        let mut assemble = |round: &Round, batch: &mut Batch, slots: &mut [SlotMatcher], known: &Known| {
            assembler.fill(batch, round, threads, slots, |slot, batch| slot.match_known(batch, known));
        };

        let (mut current, mut other) = (Workspace::take(), None);
        scanner.fill(&mut current.round, threads);
        // Only with several threads: whether `other` holds a batch that has yet to be delivered.
        let mut is_due = false;
        loop {
            let (Workspace { round, batch }, Matcher { known, slots }) = (&mut current, &mut *matcher);
            let is_last = round.reached.is_end;
            if threads == Threads::ONE {
                assemble(round, batch, slots, known);
            } else {
                let other = other.get_or_insert_with(Workspace::take);
                rayon::in_place_scope(|scope| {
                    scope.spawn(|_| assemble(round, batch, slots, known));
                    if !is_last {
                        scope.spawn(|_| scanner.fill(&mut other.round, threads));
                    }
                    if mem::replace(&mut is_due, true) {
                        delivery.deliver(&mut other.batch, known.listing());
                    }
                });
            }
            matcher.finish_batch(batch, code);
            match &mut other {
                Some(other) if !is_last => mem::swap(&mut current, other),
                _ => {
                    delivery.deliver(batch, matcher.known.listing());
                    if is_last {
                        break;
                    }
                    scanner.fill(round, threads);
                }
            }
        }
        other.into_iter().chain([current]).for_each(Workspace::give_back);
        matcher.end_trace(assembler.into_summary())
    }
}
