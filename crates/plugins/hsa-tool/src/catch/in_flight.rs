use std::collections::VecDeque;
use std::sync::Mutex;

use wavetap_capture::fault::{self, LaunchState};

use crate::launch::Launch;
use crate::packet::{NO_SIGNAL, Packet};
use crate::runtime::{Error, Gpu, Runtime, Signal};
use crate::sync::lock;

/// Knows which of a queue's kernels have not finished.
///
/// Most dispatches have no signal, and a queue's read index passes a kernel when it starts. So a barrier
/// after each one counts it down on a signal of ours.
pub struct InFlight {
    countdown: Signal,
    recent: Mutex<Recent>,
}

/// The unfinished launches, after the last finished one if there is any.
#[derive(Default)]
struct Recent {
    launches: VecDeque<Launch>,
    /// How many earlier ones were dropped.
    dropped: usize,
}

impl InFlight {
    pub fn new(runtime: &'static Runtime, gpu: &Gpu) -> Result<Self, Error> {
        Ok(Self { countdown: Signal::without_interrupt(runtime, 0, gpu.agent)?, recent: Mutex::default() })
    }

    /// Notes a launch, and gives the packet that has to follow it.
    pub fn follow(&self, launch: Launch) -> Packet {
        let mut recent = lock(&self.recent);
        let stale = self.finished_in(&recent).saturating_sub(1);
        recent.launches.drain(..stale);
        recent.dropped += stale;
        recent.launches.push_back(launch);
        Packet::barrier(NO_SIGNAL).completing(self.countdown.handle())
    }

    pub fn launches(&self) -> Vec<fault::Launch> {
        let recent = lock(&self.recent);
        let finished = self.finished_in(&recent);
        let describe = |(index, launch): (usize, &Launch)| fault::Launch {
            dispatch: launch.id,
            queue: launch.queue,
            kernel: launch.kernel.name().to_owned(),
            grid: launch.extent.grid,
            workgroup: launch.extent.workgroup,
            state: match index.checked_sub(finished) {
                None => LaunchState::Finished,
                Some(0) => LaunchState::Running,
                Some(_) => LaunchState::Queued,
            },
        };
        recent.launches.iter().enumerate().skip(finished.saturating_sub(1)).map(describe).collect()
    }

    fn finished_in(&self, recent: &Recent) -> usize {
        let in_all = self.countdown.load().unsigned_abs() as usize;
        in_all.saturating_sub(recent.dropped).min(recent.launches.len())
    }
}
