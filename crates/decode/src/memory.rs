//! Keeps the decoder's lists from one trace to the next, since a fresh page costs more than decoding into it.

use std::sync::{Mutex, PoisonError};

use crate::batch::Batch;
use crate::scan::Round;

const MOST_KEPT: usize = 4;
/// A trace that needs more is long enough to pay for its own pages.
const LARGEST_KEPT_BYTES: usize = 16 << 20;

static KEPT: Mutex<Vec<Workspace>> = Mutex::new(Vec::new());

#[derive(Default)]
pub struct Workspace {
    pub round: Round,
    pub batch: Batch,
}

impl Workspace {
    pub fn take() -> Self {
        KEPT.lock().unwrap_or_else(PoisonError::into_inner).pop().unwrap_or_default()
    }

    /// The batch must have been delivered.
    pub fn give_back(mut self) {
        self.batch.recycle_pieces();
        let mut kept = KEPT.lock().unwrap_or_else(PoisonError::into_inner);
        if kept.len() < MOST_KEPT && self.round.room() + self.batch.room() <= LARGEST_KEPT_BYTES {
            kept.push(self);
        }
    }
}

/// The bytes that a list holds on to.
pub fn room<T>(list: &Vec<T>) -> usize {
    list.capacity() * size_of::<T>()
}
