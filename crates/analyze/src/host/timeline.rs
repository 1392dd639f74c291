//! Host events in order of time.

use std::cmp::Reverse;
use std::path::Path;

use serde::Serialize;

use super::Activity;
use super::log::{find_logs, for_each_log};

/// What each host thread did and when. The clock is the host's, and is not tied to any shader clock.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Timeline {
    /// One for each log that holds events.
    pub processes: Vec<Process>,
    /// How many activities were beyond the limit.
    pub left_out: u64,
    /// What could not be read.
    pub warnings: Vec<String>,
}

/// One process's activities.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Process {
    /// The name of its folder, which holds its rank, machine and process id.
    pub label: String,
    /// Its process id.
    pub pid: u32,
    /// By start time, an enclosing span before those inside it.
    pub activities: Vec<Activity>,
}

impl Timeline {
    /// Reads the logs at or below these paths, and keeps at most `limit` activities, shared evenly.
    pub fn load(paths: &[impl AsRef<Path>], limit: usize) -> Self {
        Self::of_logs(&find_logs(paths), limit)
    }

    /// Reads these logs, such as a capture's, which may lie in an archive.
    pub fn of_logs(files: &[wavetap_store::Extent], limit: usize) -> Self {
        let mut starts = Vec::new();
        for_each_log(files, |log| {
            starts.push(log.header().started_unix_ns);
            Vec::new()
        });
        let (origin, share) = (starts.iter().min().copied().unwrap_or(0), limit / starts.len().max(1));

        let (mut processes, mut left_out) = (Vec::new(), 0);
        let warnings = for_each_log(files, |log| {
            let folder = log.folder.canonicalize().unwrap_or_else(|_| log.folder.clone());
            let label = folder.file_name().unwrap_or_default().to_string_lossy().into_owned();
            let (pid, offset) = (log.header().pid, log.header().started_unix_ns.saturating_sub(origin));
            let mut activities = Vec::new();
            let problems = log.pair(|paired| {
                if activities.len() < share {
                    activities.push(paired.into_activity(offset));
                } else {
                    left_out += 1;
                }
            });
            activities.sort_by_key(|activity| (activity.start_ns, Reverse(activity.duration_ns)));
            processes.extend((!activities.is_empty()).then_some(Process { label, pid, activities }));
            problems
        });
        Self { processes, left_out, warnings }
    }

    /// Whether there are no host events.
    pub fn is_empty(&self) -> bool {
        self.processes.is_empty()
    }
}
