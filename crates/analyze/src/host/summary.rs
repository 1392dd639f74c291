//! Totals of host events.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::Path;

use serde::Serialize;
use wavetap_streams::Kind;

use super::Extent;
use super::activity::Paired;
use super::log::{find_logs, for_each_log};

/// Host events, totalled by kind, name and source line. Its memory follows the groups, not the events.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Summary {
    /// How many logs held events: one for each process and runtime.
    pub logs: usize,
    /// How many points and spans there are.
    pub events: u64,
    /// The totals, longest first. Points follow, most frequent first, with the task graph's last.
    pub groups: Vec<Group>,
    /// What could not be read.
    pub warnings: Vec<String>,
}

/// All events of one kind and name from one source line.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Group {
    /// The stream, such as `sycl` or `hsa`.
    pub stream: String,
    /// What they were, such as `task`, `wait` or `dispatch`.
    pub kind: &'static str,
    /// The function, kernel or operation. It may be empty.
    pub name: String,
    /// The `file:line` that caused them.
    pub source: Option<String>,
    /// How many there are.
    pub count: u64,
    /// How many of them had not ended when the log did.
    pub unfinished: u64,
    /// The time that they took together. Point events have none.
    pub total_ns: Option<u64>,
    /// The time that the longest took.
    pub longest_ns: Option<u64>,
    /// The memory that they allocated, released or wrapped in buffers.
    pub bytes: u64,
}

impl Summary {
    /// Totals the logs at or below these paths.
    pub fn load(paths: &[impl AsRef<Path>]) -> Self {
        Self::of_logs(&find_logs(paths))
    }

    /// Totals these logs, such as a capture's, which may lie in an archive.
    pub fn of_logs(files: &[wavetap_store::Extent]) -> Self {
        let mut groups: BTreeMap<_, Group> = BTreeMap::new();
        let mut logs = 0;
        let warnings = for_each_log(files, |log| {
            let mut has_events = false;
            let problems = log.pair(|paired| {
                let record = &paired.record;
                let key = (
                    record.stream.to_string(),
                    record.kind.label(),
                    paired.source(),
                    record.name.to_string(),
                );
                groups.entry(key).or_default().add(&paired);
                has_events = true;
            });
            logs += usize::from(has_events);
            problems
        });
        let named = |((stream, kind, source, name), totals)| Group { stream, kind, source, name, ..totals };
        let mut groups: Vec<Group> = groups.into_iter().map(named).collect();
        groups.sort_by_key(|group| Reverse((group.total_ns, !group.is_bookkeeping(), group.count)));
        Self { logs, events: groups.iter().map(|group| group.count).sum(), groups, warnings }
    }

    /// Whether there are no host events.
    pub fn is_empty(&self) -> bool {
        self.groups.is_empty()
    }

    /// How many events there are of each kind, most frequent first.
    pub fn counts_by_kind(&self) -> Vec<(&'static str, u64)> {
        let mut counts = BTreeMap::new();
        self.groups.iter().for_each(|group| *counts.entry(group.kind).or_default() += group.count);
        let mut counts = Vec::from_iter(counts);
        counts.sort_by_key(|&(_, count)| Reverse(count));
        counts
    }
}

impl Group {
    fn is_bookkeeping(&self) -> bool {
        [Kind::GraphCreate, Kind::NodeCreate, Kind::EdgeCreate, Kind::Signal]
            .map(Kind::label)
            .contains(&self.kind)
    }

    fn add(&mut self, paired: &Paired) {
        self.count += 1;
        self.unfinished += u64::from(paired.extent == Extent::Unfinished);
        self.bytes = self.bytes.saturating_add(paired.bytes());
        if paired.extent != Extent::Point {
            self.total_ns = Some(self.total_ns.unwrap_or(0).saturating_add(paired.duration_ns));
            self.longest_ns = self.longest_ns.max(Some(paired.duration_ns));
        }
    }
}
