//! How many traced waves are in each state over time.

use std::collections::BTreeMap;
use std::io;
use std::path::Path;

use serde::Serialize;
use wavetap_core::Cycle;
use wavetap_decode::WaveState;

use super::list::create_json;

#[derive(Serialize)]
struct StatesFile<'a> {
    name: &'a str,
    state: Vec<i32>,
    time: Vec<Cycle>,
}

/// The changes of each state's count, by time.
#[derive(Debug, Default)]
pub(super) struct States([BTreeMap<Cycle, i32>; 5]);

impl States {
    pub fn add(&mut self, state: WaveState, from: Cycle, to: Cycle) {
        let changes = &mut self.0[state as usize];
        *changes.entry(from).or_default() += 1;
        *changes.entry(to).or_default() -= 1;
    }

    pub fn merge(&mut self, other: Self) {
        for (changes, others) in self.0.iter_mut().zip(other.0) {
            others.into_iter().for_each(|(time, change)| *changes.entry(time).or_default() += change);
        }
    }

    pub fn write(&self, folder: &Path) -> io::Result<()> {
        for (number, changes) in self.0.iter().enumerate().skip(1).filter(|(_, changes)| !changes.is_empty())
        {
            let name = format!("wstates{number}.json");
            let counts = changes.values().scan(0, |count, change| {
                *count += change;
                Some(*count)
            });
            let file =
                StatesFile { name: &name, state: counts.collect(), time: changes.keys().copied().collect() };
            create_json(&folder.join(&name), &file)?;
        }
        Ok(())
    }
}
