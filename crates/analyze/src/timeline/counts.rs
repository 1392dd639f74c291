//! How many spans of time overlap at each moment, when they come in any order and may outgrow memory.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::iter;
use std::ops::Range;

use wavetap_core::Cycle;

/// When a count changes, and by how much.
pub type CountChange = (Cycle, i64);

/// A batch of changes, which its owner takes away whenever it has grown large.
#[derive(Debug, Default)]
pub struct CountChanges(Vec<CountChange>);

impl CountChanges {
    /// Counts one more during `span`.
    pub fn add(&mut self, span: Range<Cycle>) {
        self.0.extend([(span.start, 1), (span.end, -1)]);
    }

    /// The number of changes.
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Whether there is none.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Empties the batch into a list by time, for [`counts`].
    pub fn take_sorted(&mut self) -> Vec<CountChange> {
        self.0.sort_unstable();
        std::mem::take(&mut self.0)
    }
}

/// Merges sorted batches into the count that holds from each time on.
pub fn counts(mut batches: Vec<impl Iterator<Item = CountChange>>) -> impl Iterator<Item = (Cycle, i64)> {
    let heads =
        batches.iter_mut().zip(0..).filter_map(|(batch, index)| Some(Reverse((batch.next()?, index))));
    let mut heads: BinaryHeap<Reverse<(CountChange, usize)>> = heads.collect();
    let mut count = 0;
    iter::from_fn(move || {
        let &Reverse(((now, _), _)) = heads.peek()?;
        while let Some(&Reverse(((time, amount), index))) = heads.peek()
            && time == now
        {
            count += amount;
            heads.pop();
            heads.extend(batches[index].next().map(|change| Reverse((change, index))));
        }
        Some((now, count))
    })
}
