//! What the host's threads did.

use std::collections::BTreeMap;

use wavetap_analyze::host::{Activity, Extent, Timeline};

use super::writer::{Label, Track, Writer};

/// A track, and the ends of the slices that are open on it, the innermost last.
struct Lane {
    track: Track,
    open: Vec<u64>,
}

impl Lane {
    fn close_until(&mut self, writer: &mut Writer<'_>, time: u64) {
        while let Some(end) = self.open.pop_if(|end| *end <= time) {
            writer.end(self.track, end);
        }
    }
}

/// The first activity is at time 0. A span that does not nest in its thread's others gets a further track.
pub(super) fn write(writer: &mut Writer<'_>, timeline: &Timeline) {
    let all = timeline.processes.iter().flat_map(|process| &process.activities);
    let origin = all.map(|activity| activity.start_ns).min().unwrap_or(0);
    for process in &timeline.processes {
        let parent = writer.track(None, 0, format!("host: {}", process.label));
        let mut threads = BTreeMap::<u32, Vec<Lane>>::new();
        for activity in &process.activities {
            let start = activity.start_ns - origin;
            let end = start.saturating_add(activity.duration_ns);
            let lanes = threads.entry(activity.thread).or_default();
            lanes.iter_mut().for_each(|lane| lane.close_until(writer, start));
            let fitting = lanes.iter().position(|lane| lane.open.last().is_none_or(|&outer| end <= outer));
            let index = fitting.unwrap_or_else(|| {
                let track =
                    writer.track(Some(parent), activity.thread as i32, format!("thread {}", activity.thread));
                lanes.push(Lane { track, open: Vec::new() });
                lanes.len() - 1
            });
            let lane = &mut lanes[index];
            if activity.extent == Extent::Point {
                writer.instant(lane.track, start, label(activity));
            } else {
                writer.begin(lane.track, start, label(activity));
                lane.open.push(end);
            }
        }
        threads.values_mut().flatten().for_each(|lane| lane.close_until(writer, u64::MAX));
    }
}

fn label(activity: &Activity) -> Label {
    let source = activity.source.as_deref().map(|source| ("source", source));
    let unfinished = (activity.extent == Extent::Unfinished).then_some(("unfinished", "true"));
    let arguments = activity.arguments.iter().map(|(name, value)| (name.as_str(), value.as_str()));
    let details = source.into_iter().chain(unfinished).chain(arguments);
    details
        .fold(Label::new(&activity.stream, activity.title()), |label, (name, value)| label.text(name, value))
}
