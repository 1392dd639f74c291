//! Whether launches are being traced at all, as the program and `wavetap trigger` have it.

use std::path::Path;
use std::sync::atomic::{AtomicU8, AtomicU32, Ordering};
use std::thread;
use std::time::Duration;

use wavetap_capture::{Error, Trigger};

/// How often the folder is looked at. A thousand ranks may share its file server.
const POLL: Duration = Duration::from_millis(100);

const AS_REQUESTED: u8 = 0;
const RESUMED: u8 = 1;
const PAUSED: u8 = 2;

/// These belong to no capture, as a program may resume before it starts the runtime.
static STATE: AtomicU8 = AtomicU8::new(AS_REQUESTED);
static RESUMES: AtomicU32 = AtomicU32::new(0);

pub fn resume() {
    RESUMES.fetch_add(1, Ordering::SeqCst);
    STATE.store(RESUMED, Ordering::SeqCst);
}

pub fn pause() {
    STATE.store(PAUSED, Ordering::SeqCst);
}

/// How many resumes there have been, unless tracing is paused.
pub fn current(starts_paused: bool) -> Option<u32> {
    let is_open = match STATE.load(Ordering::SeqCst) {
        AS_REQUESTED => !starts_paused,
        state => state == RESUMED,
    };
    is_open.then(|| RESUMES.load(Ordering::SeqCst))
}

/// Obeys the triggers that are left in a process's folder. `report` hears of the first failure.
pub fn listen(folder: &Path, report: impl FnOnce(Error)) {
    let mut report = Some(report);
    let mut fail = |error| report.take().map_or((), |report| report(error));
    loop {
        for (trigger, obey) in [(Trigger::Resume, resume as fn()), (Trigger::Pause, pause)] {
            // A file server that fails once may answer the next time.
            if trigger.is_waiting(folder).map_err(&mut fail) == Ok(true) {
                obey();
                // One that stayed would be obeyed without end.
                if let Err(error) = trigger.clear(folder) {
                    return fail(error);
                }
            }
        }
        thread::sleep(POLL);
    }
}
