//! The `wstates` files, which say how many traced waves are in each state over time.
//!
//! Waves report out of order, and there are as many changes as instructions. So the changes are sorted in
//! batches, which wait in a temporary file and are merged at the end.

use std::cell::RefCell;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::iter;
use std::ops::Range;
use std::path::Path;

use wavetap_analyze::timeline::{CountChange, CountChanges, counts};
use wavetap_core::Cycle;
use wavetap_decode::WaveState;

use super::list::{List, create};
use crate::export::FirstError;

const STATES: usize = 5;
const MOST_CHANGES_IN_MEMORY: usize = 1 << 15;
/// A change is stored as its time and its amount.
const CHANGE_BYTES: usize = 2 * size_of::<i64>();
const BYTES_READ_AT_ONCE: u64 = 64 * CHANGE_BYTES as u64;

/// One engine's changes of each state's count.
#[derive(Debug)]
pub(super) struct States<'a> {
    folder: &'a Path,
    latest: [CountChanges; STATES],
    /// Where in `file` the earlier batches are.
    stored: [Vec<Range<u64>>; STATES],
    file: Option<File>,
}

impl<'a> States<'a> {
    pub fn new(folder: &'a Path) -> Self {
        Self { folder, latest: Default::default(), stored: Default::default(), file: None }
    }

    pub fn add(&mut self, state: WaveState, from: Cycle, to: Cycle) -> io::Result<()> {
        let latest = &mut self.latest[state as usize];
        latest.add(from..to);
        if latest.len() < MOST_CHANGES_IN_MEMORY {
            return Ok(());
        }
        let mut file = match &mut self.file {
            Some(file) => &*file,
            none => none.insert(tempfile::tempfile_in(self.folder)?),
        };
        let numbers = latest.take_sorted().into_iter().flat_map(|(time, amount)| [time.0, amount]);
        let start = file.stream_position()?;
        file.write_all(&Vec::from_iter(numbers.flat_map(i64::to_le_bytes)))?;
        self.stored[state as usize].push(start..file.stream_position()?);
        Ok(())
    }
}

/// Writes a file for each state that occurred on any engine.
pub(super) fn write<'a, 'f: 'a>(
    folder: &Path,
    engines: impl Iterator<Item = &'a mut States<'f>>,
) -> io::Result<()> {
    let mut engines: Vec<_> = engines.collect();
    // State 0 is that of an empty slot.
    for state in 1..STATES {
        let error = RefCell::new(FirstError::default());
        let mut batches: Vec<Box<dyn Iterator<Item = CountChange>>> = Vec::new();
        for States { latest, stored, file, .. } in &mut engines {
            batches.push(Box::new(latest[state].take_sorted().into_iter()));
            for (file, place) in file.iter().cycle().zip(&stored[state]) {
                batches.push(Box::new(read(file, place.clone(), &error)));
            }
        }
        let (mut times, mut waves) = (List::new(folder), List::new(folder));
        for (time, count) in counts(batches) {
            times.push(format_args!("{time}"))?;
            waves.push(format_args!("{count}"))?;
        }
        error.into_inner().into_result()?;
        if times.len > 0 {
            let name = format!("wstates{state}.json");
            create(&folder.join(&name), |out| {
                waves.write(out, format_args!(r#"{{"name":"{name}","state":"#))?;
                times.write(out, format_args!(r#","time":"#))?;
                write!(out, "}}")
            })?;
        }
    }
    Ok(())
}

/// One stored batch, a little at a time. It ends early if `error` gets one.
fn read(
    mut file: &File,
    mut place: Range<u64>,
    error: &RefCell<FirstError>,
) -> impl Iterator<Item = CountChange> {
    let next_piece = move || {
        let mut bytes = vec![0; (place.end - place.start).min(BYTES_READ_AT_ONCE) as usize];
        let mut error = error.borrow_mut();
        error.attempt(|| file.seek(SeekFrom::Start(place.start)).and_then(|_| file.read_exact(&mut bytes)));
        place.start += bytes.len() as u64;
        let (numbers, _) = bytes.as_chunks();
        let change = |&[time, amount]: &[_; 2]| (Cycle(i64::from_le_bytes(time)), i64::from_le_bytes(amount));
        (!bytes.is_empty() && error.0.is_none())
            .then(|| Vec::from_iter(numbers.as_chunks().0.iter().map(change)))
    };
    iter::from_fn(next_piece).flatten()
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    #[test]
    fn stored_batches_of_several_engines_merge_into_one_series() {
        const SPANS: i64 = 40_000;
        let folder = tempfile::tempdir().unwrap();
        let mut engines = [(); 2].map(|()| States::new(folder.path()));
        for span in 0..SPANS {
            let backwards = SPANS - 1 - span;
            engines[0].add(WaveState::Executing, Cycle(4 * span), Cycle(4 * span + 2)).unwrap();
            engines[1].add(WaveState::Executing, Cycle(4 * backwards + 1), Cycle(4 * backwards + 2)).unwrap();
        }
        assert!(engines.iter().all(|engine| engine.stored[2].len() == 2));
        write(folder.path(), engines.iter_mut()).unwrap();

        let found: Value =
            serde_json::from_slice(&std::fs::read(folder.path().join("wstates2.json")).unwrap()).unwrap();
        let times: Vec<i64> = (0..4 * SPANS).filter(|time| time % 4 < 3).collect();
        let waves = [1, 2, 0].repeat(SPANS as usize);
        assert!(found == json!({"name": "wstates2.json", "state": waves, "time": times}));
    }
}
