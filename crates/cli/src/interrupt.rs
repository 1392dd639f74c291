//! Ctrl-C and SIGTERM end a command as usual, but only after its unfinished output is gone.

use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;

use anyhow::Context;
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::iterator::Signals;
use signal_hook::low_level::emulate_default_handler;

pub fn clean_up_first() -> anyhow::Result<()> {
    static IS_WATCHING: AtomicBool = AtomicBool::new(false);
    if IS_WATCHING.swap(true, Ordering::Relaxed) {
        return Ok(());
    }
    let mut signals = Signals::new([SIGINT, SIGTERM]).context("cannot watch for Ctrl-C")?;
    let watch = move || {
        let signal = signals.forever().next()?;
        wavetap::report::atomic::remove_unfinished();
        // A shell stops its script only if the command died of the signal.
        emulate_default_handler(signal).ok()
    };
    thread::Builder::new().spawn(watch).context("cannot watch for Ctrl-C").map(drop)
}
