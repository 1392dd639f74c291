//! Host events, as the page has them.

use std::collections::HashMap;
use std::iter;

use wavetap_analyze::host::{Activity, Extent, Group, Process, Summary, Timeline};

use super::model::{Host, HostEvent, HostTotal, Index};
use crate::number::{counted, grouped};

const MAX_EVENTS: usize = 200_000;
const MAX_TOTALS: usize = 2_000;

/// Adds the events of some logs, and returns how many there are.
pub(super) fn add(index: &mut Index, logs: &[wavetap_store::Extent]) -> u64 {
    let summary = Summary::of_logs(logs);
    index.warnings.extend_from_slice(&summary.warnings);
    if summary.is_empty() {
        return 0;
    }
    let timeline = Timeline::of_logs(logs, MAX_EVENTS);
    if timeline.left_out > 0 {
        let left_out = counted(timeline.left_out, "host event");
        index.limits.push(format!("the timeline leaves out the last {left_out}; the totals count them"));
    }
    if summary.groups.len() > MAX_TOTALS {
        let (listed, all) = (grouped(MAX_TOTALS), grouped(summary.groups.len()));
        index.limits.push(format!("only the {listed} longest of {all} totals of host events are listed"));
    }
    let groups = &summary.groups[..summary.groups.len().min(MAX_TOTALS)];
    index.host = Some(Host { events: events(&timeline, groups), totals: groups.iter().map(total).collect() });
    summary.events
}

fn events(timeline: &Timeline, groups: &[Group]) -> Vec<HostEvent> {
    let keys = groups.iter().map(|group| (&group.stream, group.kind, &group.name, &group.source));
    let totals: HashMap<_, usize> = keys.zip(0..).collect();
    let all = timeline.processes.iter().flat_map(|process| iter::repeat(process).zip(&process.activities));
    let events = all.map(|(process, activity)| {
        let key = (&activity.stream, activity.kind, &activity.name, &activity.source);
        event(process, activity, totals.get(&key).copied())
    });
    events.collect()
}

fn event(process: &Process, activity: &Activity, total: Option<usize>) -> HostEvent {
    let unfinished =
        (activity.extent == Extent::Unfinished).then(|| "It had not ended when the log did".to_owned());
    let arguments = activity.arguments.iter().map(|(name, value)| format!("{name}: {value}"));
    HostEvent {
        thread: format!("{} · thread {}", process.label, activity.thread),
        kind: activity.kind,
        name: activity.name.clone(),
        total,
        details: unfinished.into_iter().chain(activity.source.clone()).chain(arguments).collect(),
        begin: activity.start_ns,
        end: activity.start_ns.saturating_add(activity.duration_ns),
    }
}

fn total(group: &Group) -> HostTotal {
    HostTotal {
        kind: group.kind,
        name: group.name.clone(),
        place: group.source.clone(),
        count: group.count,
        nanoseconds: group.total_ns,
    }
}
