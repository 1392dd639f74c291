//! Runs the three stages of decoding: scanning, the wave rules, and delivery.

use std::io::Read;
use std::sync::mpsc;
use std::thread;

use wavetap_core::Generation;

use crate::batch::Batch;
use crate::token::{Reached, Scanned, Scanner};
use crate::waves::Assembler;

/// Waking a thread takes about as long as a batch, so several travel together.
const BATCHES_PER_GROUP: usize = 4;
const GROUPS: usize = 6;

type Source<'a> = Scanner<&'a mut (dyn Read + Send)>;
type Deliver<'a> = &'a mut dyn FnMut(&mut Batch);

pub fn on_one_thread(scanner: &mut Source<'_>, assembler: &mut Assembler, deliver: Deliver<'_>) -> Reached {
    let mut batch = Batch::default();
    loop {
        let reached = assembler.fill(&mut batch, |apply| scanner.scan_batch(apply));
        deliver(&mut batch);
        if reached.is_end {
            return reached;
        }
    }
}

/// A batch, and the tokens that it is to be made from.
#[derive(Default)]
struct ScannedBatch {
    /// Not so before its first use, or behind the end of the trace.
    is_scanned: bool,
    tokens: Vec<Scanned>,
    reached: Reached,
    batch: Batch,
}

type BatchGroup = [ScannedBatch; BATCHES_PER_GROUP];

/// The slowest stage gets the second thread to itself: the wave rules on gfx9, and the scan on later GPUs.
pub fn on_two_threads(scanner: &mut Source<'_>, assembler: &mut Assembler, deliver: Deliver<'_>) -> Reached {
    let end = if scanner.header().generation == Generation::Gfx9 {
        let deliver_and_scan = |group: &mut BatchGroup| {
            let filled = group.iter_mut().filter(|scanned| scanned.is_scanned);
            filled.for_each(|scanned| deliver(&mut scanned.batch));
            let end = end_of(group);
            scan(group, scanner);
            end
        };
        alternate_threads(deliver_and_scan, |group| {
            for ScannedBatch { tokens, reached, batch, .. } in
                group.iter_mut().filter(|scanned| scanned.is_scanned)
            {
                fill(assembler, batch, tokens, *reached);
            }
        })
    } else {
        let mut batch = Batch::default();
        let fill_and_deliver = |group: &mut BatchGroup| {
            for scanned in group.iter().filter(|scanned| scanned.is_scanned) {
                fill(assembler, &mut batch, &scanned.tokens, scanned.reached);
                deliver(&mut batch);
            }
            end_of(group)
        };
        alternate_threads(fill_and_deliver, |group| scan(group, scanner))
    };
    // There is none only if no thread could be had, and then nothing has been read.
    end.unwrap_or_else(|| on_one_thread(scanner, assembler, deliver))
}

/// Passes groups to and fro, empty ones first, until `here` comes to the end of the trace.
fn alternate_threads(
    mut here: impl FnMut(&mut BatchGroup) -> Option<Reached>,
    mut there: impl FnMut(&mut BatchGroup) + Send,
) -> Option<Reached> {
    thread::scope(|scope| {
        let ((send_out, sent), (send_back, returned)) = (mpsc::channel(), mpsc::channel());
        let serve = move || {
            sent.into_iter().try_for_each(|mut group| {
                there(&mut group);
                send_back.send(group).ok()
            })
        };
        thread::Builder::new().spawn_scoped(scope, serve).ok()?;
        (0..GROUPS).map(|_| BatchGroup::default()).chain(returned).find_map(|mut group| {
            let end = here(&mut group);
            end.is_none().then(|| send_out.send(group).ok());
            end
        })
    })
}

fn end_of(group: &BatchGroup) -> Option<Reached> {
    group.iter().find(|scanned| scanned.is_scanned && scanned.reached.is_end).map(|scanned| scanned.reached)
}

fn scan(group: &mut BatchGroup, scanner: &mut Source<'_>) {
    for scanned in group {
        scanned.tokens.clear();
        scanned.is_scanned = !scanner.has_ended();
        scanned.reached = scanner.scan_batch(&mut |run| scanned.tokens.extend_from_slice(run));
    }
}

fn fill(assembler: &mut Assembler, batch: &mut Batch, tokens: &[Scanned], reached: Reached) {
    assembler.fill(batch, |apply| {
        apply(tokens);
        reached
    });
}
