//! Gathers rows into batches, and hands those on.

use std::{io, mem};

use wavetap_store::Origin;

use super::Name;
use super::batch::{Batch, Row, Values, columns};

/// About 5 MB of instructions.
const ROWS_PER_BATCH: usize = 1 << 14;
/// Long kernel names, repeated in every row, end a batch sooner.
const MOST_TEXT_BYTES: usize = 1 << 24;
const ROWS_BETWEEN_TEXT_CHECKS: usize = 1 << 6;

/// The start of every row.
pub(super) struct Key<'a> {
    hash: u64,
    origin: &'a Origin,
}

columns!(Key<'_>, |Key { hash, origin }| {
    "dispatch_key": Signed = *hash,
    "process": Text = origin.process.as_deref(),
    "gpu": Unsigned = origin.agent,
    "dispatch": Unsigned = origin.dispatch,
});

impl<'a> Key<'a> {
    /// It hashes the whole origin (FNV-1a), so that the tables of separate exports can be joined too.
    fn new(origin: &'a Origin) -> Self {
        let mut absolute = origin.clone();
        absolute.path = std::path::absolute(&origin.path).unwrap_or(absolute.path);
        let step = |hash: u64, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
        Self { hash: absolute.to_string().bytes().fold(0xcbf2_9ce4_8422_2325, step) >> 1, origin }
    }
}

pub(super) struct Outlet<'a> {
    key: Key<'a>,
    /// Indexed by `name as usize`. None for a table that is not wanted.
    batches: Vec<Option<Batch>>,
    deliver: &'a mut dyn FnMut(Name, Batch) -> io::Result<()>,
    /// A sink cannot return an error, so it waits here.
    outcome: io::Result<()>,
}

impl<'a> Outlet<'a> {
    pub fn new(
        origin: &'a Origin,
        wanted: &[Name],
        deliver: &'a mut dyn FnMut(Name, Batch) -> io::Result<()>,
    ) -> Self {
        let empty = |name: &Name| {
            let columns = name.columns().iter().map(|_| Values::default()).collect();
            wanted.contains(name).then_some(Batch { rows: 0, columns })
        };
        Self {
            key: Key::new(origin),
            batches: Name::ALL.iter().map(empty).collect(),
            deliver,
            outcome: Ok(()),
        }
    }

    pub fn wants(&self, name: Name) -> bool {
        self.batches[name as usize].is_some()
    }

    #[inline]
    pub fn push(&mut self, name: Name, row: &impl Row) {
        let Some(batch) = &mut self.batches[name as usize] else { return };
        let (key, rest) = batch.columns.split_at_mut(Key::COLUMNS.len());
        self.key.append_to(key);
        row.append_to(rest);
        batch.rows += 1;
        let has_much_text = || batch.columns.iter().any(|values| values.text.len() > MOST_TEXT_BYTES);
        if batch.rows == ROWS_PER_BATCH || (batch.rows % ROWS_BETWEEN_TEXT_CHECKS == 0 && has_much_text()) {
            self.flush(name);
        }
    }

    pub fn finish(mut self) -> io::Result<()> {
        Name::ALL.iter().for_each(|&name| self.flush(name));
        self.outcome
    }

    #[cold]
    fn flush(&mut self, name: Name) {
        let Some(batch) = self.batches[name as usize].as_mut().filter(|batch| batch.rows > 0) else { return };
        let next = Batch { rows: 0, columns: batch.columns.iter().map(Values::successor).collect() };
        self.outcome = (self.deliver)(name, mem::replace(batch, next));
        if self.outcome.is_err() {
            self.batches.fill_with(|| None);
        }
    }
}
