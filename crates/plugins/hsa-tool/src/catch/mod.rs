//! The part of `wavetap catch` that runs in the program: it keeps what a fault's report will need.

mod buffers;
mod host_memory;
mod in_flight;

use std::env;
use std::sync::{Mutex, MutexGuard, Once};

use wavetap_capture::fault::{Cause, Fault, Mailbox};

use self::buffers::Buffers;
pub use self::in_flight::InFlight;
use crate::message::{summary, tell};
use crate::runtime::{Gpu, Runtime};
use crate::sync::lock;
use crate::visible;

pub struct Catcher {
    mailbox: Mailbox,
    buffers: Mutex<Buffers>,
    first_code: Once,
    first_queue: Once,
}

impl Catcher {
    pub fn from_env() -> Option<Self> {
        Some(Self {
            mailbox: Mailbox::from_env()?,
            buffers: Mutex::default(),
            first_code: Once::new(),
            first_queue: Once::new(),
        })
    }

    pub fn announce(&self) {
        check(self.mailbox.announce());
    }

    pub fn announce_code(&self) {
        self.first_code.call_once(|| check(self.mailbox.announce_code()));
    }

    pub fn announce_queue(&self) {
        self.first_queue.call_once(|| check(self.mailbox.announce_queue()));
    }

    pub fn note(&self, message: &str) {
        check(self.mailbox.note(message));
    }

    pub fn buffers(&self) -> MutexGuard<'_, Buffers> {
        lock(&self.buffers)
    }

    pub fn post<'a>(
        &self,
        runtime: &Runtime,
        gpu: Option<&Gpu>,
        cause: Cause,
        queues: impl Iterator<Item = &'a InFlight>,
    ) {
        let mut fault = Fault::new(gpu.and_then(Gpu::description), cause);
        fault.cores.limit_decides_abort = limit_decides_abort(runtime);
        fault.launches = queues.flat_map(InFlight::launches).collect();
        fault.launches.sort_by_key(|launch| launch.dispatch);
        if let Cause::Memory { address, .. } = cause {
            fault.host_mapping = host_memory::mapping_at(address);
            fault.buffers = self.buffers().all().collect();
        }
        let summary = summary(gpu.map(|gpu| gpu.index), cause);
        // Core files can take minutes to write, and a program that survives may hang.
        match self.mailbox.post(&fault) {
            Ok(()) => tell(format_args!("caught {summary}; the report follows when the program ends")),
            Err(error) => tell(format_args!("caught {summary}, but cannot report it: {error}")),
        }
    }
}

fn check(posted: Result<(), wavetap_capture::Error>) {
    if let Err(error) = posted {
        tell(format_args!("faults of this process may go unreported: {error}"));
    }
}

/// From ROCm 7 on, HIP aborts only to get core files, unless it is told to abort in any case.
fn limit_decides_abort(runtime: &Runtime) -> bool {
    /// HIP cannot be asked its version from here, but it comes with the runtime, whose table only grows.
    const AMD_TABLE_BYTES_OF_ROCM_7: u32 = 608;
    let always_aborts =
        env::var_os("HIP_SKIP_ABORT_ON_GPU_ERROR").is_some_and(|value| value == "0" || value == "false");
    runtime.amd.version.minor_id >= AMD_TABLE_BYTES_OF_ROCM_7 && !always_aborts && visible::has_hip()
}
