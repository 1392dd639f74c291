//! Runs the three stages of decoding: scanning, the wave rules, and delivery.

use std::io::Read;
use std::sync::mpsc;
use std::thread;

use crate::batch::Batch;
use crate::token::{Reached, Scanned, Scanner};
use crate::waves::Assembler;

/// Waking a thread takes about as long as a batch, so several travel together.
const BATCHES_PER_PARCEL: usize = 4;
const PARCELS: usize = 4;

type Source<'a> = Scanner<&'a mut dyn Read>;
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
    tokens: Vec<Scanned>,
    reached: Reached,
    batch: Batch,
}

type Parcel = Vec<Order>;

/// The wave rules take half of the time, so they get the second thread to themselves.
pub fn on_two_threads(scanner: &mut Source<'_>, assembler: &mut Assembler, deliver: Deliver<'_>) -> Reached {
    let end = thread::scope(|scope| {
        let (send_scanned, scanned) = mpsc::channel::<Parcel>();
        let (send_filled, filled) = mpsc::channel();
        let assembler = &mut *assembler;
        let fill_all =
            move || scanned.into_iter().try_for_each(|parcel| send_filled.send(fill(parcel, assembler)));
        thread::Builder::new().spawn_scoped(scope, fill_all).ok()?;

        let mut is_scanned = false;
        let mut scan_and_send = |mut parcel: Parcel| {
            if !is_scanned {
                is_scanned = scan(&mut parcel, scanner);
                let _ = send_scanned.send(parcel);
            }
        };
        (0..PARCELS).for_each(|_| scan_and_send((0..BATCHES_PER_PARCEL).map(|_| Order::default()).collect()));
        filled.into_iter().find_map(|mut parcel| {
            parcel.iter_mut().for_each(|order| deliver(&mut order.batch));
            let end = parcel.last().map(|order| order.reached).filter(|reached| reached.is_end);
            scan_and_send(parcel);
            end
        })
    });
    // There is none only if no thread could be had, and then nothing has been read.
    end.unwrap_or_else(|| on_one_thread(scanner, assembler, deliver))
}

/// Returns whether the trace has ended.
fn scan(parcel: &mut Parcel, scanner: &mut Source<'_>) -> bool {
    let last = parcel.iter_mut().position(|order| {
        order.tokens.clear();
        order.reached = scanner.scan_batch(&mut |run| order.tokens.extend_from_slice(run));
        order.reached.is_end
    });
    last.inspect(|last| parcel.truncate(last + 1)).is_some()
}

fn fill(mut parcel: Parcel, assembler: &mut Assembler) -> Parcel {
    for Order { tokens, reached, batch } in &mut parcel {
        assembler.fill(batch, |apply| {
            apply(tokens);
            *reached
        });
    }
    parcel
}
