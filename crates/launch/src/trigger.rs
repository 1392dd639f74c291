//! `wavetap trigger`: starts or stops the tracing in a program that is being recorded paused.

use std::path::{Path, PathBuf};
use std::thread;
use std::time::{Duration, Instant};

use serde::Serialize;
use wavetap_capture::Process;
pub use wavetap_capture::Trigger;

use crate::listing::Listing;

const POLL: Duration = Duration::from_millis(20);

/// A process that was sent a trigger.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Recipient {
    /// Its folder.
    pub folder: PathBuf,
    /// Its machine.
    pub host: String,
    /// Its process id.
    pub pid: u32,
    /// Its rank under MPI, Slurm or torchrun.
    pub rank: Option<u32>,
    /// Whether it obeyed in time. If not, the trigger was taken back.
    pub obeyed: bool,
    /// Whether it is known to run. One on another machine may have ended long ago.
    pub is_running: bool,
}

/// Why no process was sent a trigger.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// No process has started its GPU runtime there.
    #[error("no process is being recorded into {}", .0.display())]
    NoProcess(PathBuf),
    /// The processes do not listen.
    #[error("no process in {} was started paused", .0.display())]
    NotPaused(PathBuf),
    /// All that listened are gone.
    #[error("every paused process in {} has ended", .0.display())]
    Ended(PathBuf),
    /// A rank was asked for that no listening process has.
    #[error("no running process has rank {rank}; {}", described(found))]
    NoSuchRank {
        /// The one asked for.
        rank: u32,
        /// Those that there are.
        found: Vec<u32>,
    },
    /// The folder, or the only manifests in it, cannot be read.
    #[error("{0}")]
    Unreadable(String),
    /// The file system refused.
    #[error(transparent)]
    Folder(#[from] wavetap_capture::Error),
}

fn described(ranks: &[u32]) -> String {
    match ranks {
        [] => "none has a rank".to_owned(),
        _ => format!("the ranks are {}", Vec::from_iter(ranks.iter().map(u32::to_string)).join(", ")),
    }
}

/// Sends a trigger to the processes of these ranks, or to all, and waits until they have obeyed.
///
/// `folder` is the output folder of a recording, or one process's own. A launch that a process makes after this
/// has returned falls under the trigger.
pub fn send(
    trigger: Trigger,
    folder: &Path,
    ranks: &[u32],
    timeout: Duration,
) -> Result<Vec<Recipient>, Error> {
    let mut recipients = listeners(folder)?;
    let mut found = Vec::from_iter(recipients.iter().filter_map(|recipient| recipient.rank));
    found.sort_unstable();
    found.dedup();
    if let Some(&rank) = ranks.iter().find(|rank| !found.contains(rank)) {
        return Err(Error::NoSuchRank { rank, found });
    }
    recipients
        .retain(|recipient| ranks.is_empty() || recipient.rank.is_some_and(|rank| ranks.contains(&rank)));

    let delivered = deliver(trigger, &mut recipients, timeout);
    let mut silent = recipients.iter().filter(|recipient| !recipient.obeyed);
    let taken_back = silent.try_for_each(|recipient| trigger.clear(&recipient.folder));
    delivered.and(taken_back)?;
    Ok(recipients)
}

fn listeners(folder: &Path) -> Result<Vec<Recipient>, Error> {
    let mut listing = Listing::of(folder);
    listing.add(folder.to_owned());
    if listing.processes.is_empty() {
        return Err(listing
            .unreadable
            .into_values()
            .next()
            .map_or_else(|| Error::NoProcess(folder.to_owned()), Error::Unreadable));
    }
    listing.processes.retain(|_, process| process.paused);
    if listing.processes.is_empty() {
        return Err(Error::NotPaused(folder.to_owned()));
    }
    let recipient = |(folder, process): (PathBuf, Process)| {
        let is_running = process.is_running(&folder);
        tracing::debug!(?folder, ?is_running, "found a paused process");
        let Process { host, pid, rank, .. } = process;
        (is_running != Some(false)).then(|| Recipient {
            folder,
            host,
            pid,
            rank,
            obeyed: false,
            is_running: is_running.is_some(),
        })
    };
    let recipients = Vec::from_iter(listing.processes.into_iter().filter_map(recipient));
    if recipients.is_empty() { Err(Error::Ended(folder.to_owned())) } else { Ok(recipients) }
}

fn deliver(
    trigger: Trigger,
    recipients: &mut [Recipient],
    timeout: Duration,
) -> Result<(), wavetap_capture::Error> {
    recipients.iter().try_for_each(|recipient| trigger.send(&recipient.folder))?;
    let started = Instant::now();
    while recipients.iter().any(|recipient| !recipient.obeyed) && started.elapsed() < timeout {
        thread::sleep(POLL);
        for recipient in recipients.iter_mut().filter(|recipient| !recipient.obeyed) {
            recipient.obeyed = !trigger.is_waiting(&recipient.folder)?;
        }
    }
    Ok(())
}
