//! Runs the three stages of decoding: scanning, the wave rules, and delivery.

use std::io::Read;
use std::sync::mpsc;
use std::thread;

use wavetap_core::Generation;

use crate::batch::Batch;
use crate::token::{Reached, Scanned, Scanner};
use crate::waves::Assembler;

/// Waking a thread takes about as long as a batch, so several travel together.
const BATCHES_PER_PARCEL: usize = 4;
const PARCELS: usize = 6;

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
struct Order {
    /// Not so before its first use, or behind the end of the trace.
    is_scanned: bool,
    tokens: Vec<Scanned>,
    reached: Reached,
    batch: Batch,
}

type Parcel = [Order; BATCHES_PER_PARCEL];

/// The slowest stage gets the second thread to itself: the wave rules on gfx9, and the scan on later GPUs.
pub fn on_two_threads(scanner: &mut Source<'_>, assembler: &mut Assembler, deliver: Deliver<'_>) -> Reached {
    let end = if scanner.header().generation == Generation::Gfx9 {
        let deliver_and_scan = |parcel: &mut Parcel| {
            let filled = parcel.iter_mut().filter(|order| order.is_scanned);
            filled.for_each(|order| deliver(&mut order.batch));
            let end = end_of(parcel);
            scan(parcel, scanner);
            end
        };
        circulate(deliver_and_scan, |parcel| {
            for Order { tokens, reached, batch, .. } in parcel.iter_mut().filter(|order| order.is_scanned) {
                fill(assembler, batch, tokens, *reached);
            }
        })
    } else {
        let mut batch = Batch::default();
        let fill_and_deliver = |parcel: &mut Parcel| {
            for order in parcel.iter().filter(|order| order.is_scanned) {
                fill(assembler, &mut batch, &order.tokens, order.reached);
                deliver(&mut batch);
            }
            end_of(parcel)
        };
        circulate(fill_and_deliver, |parcel| scan(parcel, scanner))
    };
    // There is none only if no thread could be had, and then nothing has been read.
    end.unwrap_or_else(|| on_one_thread(scanner, assembler, deliver))
}

/// Passes parcels to and fro, empty ones first, until `here` comes to the end of the trace.
fn circulate(
    mut here: impl FnMut(&mut Parcel) -> Option<Reached>,
    mut there: impl FnMut(&mut Parcel) + Send,
) -> Option<Reached> {
    thread::scope(|scope| {
        let ((send_out, sent), (send_back, returned)) = (mpsc::channel(), mpsc::channel());
        let serve = move || {
            sent.into_iter().try_for_each(|mut parcel| {
                there(&mut parcel);
                send_back.send(parcel).ok()
            })
        };
        thread::Builder::new().spawn_scoped(scope, serve).ok()?;
        (0..PARCELS).map(|_| Parcel::default()).chain(returned).find_map(|mut parcel| {
            let end = here(&mut parcel);
            end.is_none().then(|| send_out.send(parcel).ok());
            end
        })
    })
}

fn end_of(parcel: &Parcel) -> Option<Reached> {
    parcel.iter().find(|order| order.is_scanned && order.reached.is_end).map(|order| order.reached)
}

fn scan(parcel: &mut Parcel, scanner: &mut Source<'_>) {
    for order in parcel {
        order.tokens.clear();
        order.is_scanned = !scanner.has_ended();
        order.reached = scanner.scan_batch(&mut |run| order.tokens.extend_from_slice(run));
    }
}

fn fill(assembler: &mut Assembler, batch: &mut Batch, tokens: &[Scanned], reached: Reached) {
    assembler.fill(batch, |apply| {
        apply(tokens);
        reached
    });
}
