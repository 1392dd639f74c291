//! Work on other threads, while Python's own waits without the GIL and listens for Ctrl-C.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender};
use std::time::Duration;
use std::{io, thread};

use pyo3::exceptions::PyKeyboardInterrupt;
use pyo3::panic::PanicException;
use pyo3::prelude::*;
use wavetap::store::Progress;

const SIGNAL_INTERVAL: Duration = Duration::from_millis(50);
pub const PANICKED: &str = "wavetap failed, for the reason that it has printed";

/// Tells work that nobody waits for it any more.
#[derive(Default)]
pub struct Stop(Arc<AtomicBool>);

impl Stop {
    /// For the decoding that is to end then.
    pub fn progress(&self) -> Progress {
        Progress::default().until(self.0.clone())
    }

    /// Fails if what was just decoded may be partial, so that it is not kept.
    pub fn check(&self) -> PyResult<()> {
        if self.0.load(Ordering::Relaxed) { Err(PyKeyboardInterrupt::new_err(())) } else { Ok(()) }
    }
}

/// Work that sends results. It stops when this is dropped.
pub struct Job<T> {
    results: Receiver<T>,
    stop: Stop,
}

impl<T: Send + 'static> Job<T> {
    /// With 0 `threads` there is one for each core. They are the job's own: those of a shared pool would be
    /// missing in a process that `multiprocessing` has forked.
    pub fn start(
        threads: usize,
        work: impl FnOnce(&Stop, SyncSender<T>) + Send + 'static,
    ) -> io::Result<Self> {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().map_err(io::Error::other)?;
        let ((sender, results), stop) = (mpsc::sync_channel(1), Stop::default());
        let seen = Stop(stop.0.clone());
        thread::Builder::new().name("wavetap".into()).spawn(move || pool.install(|| work(&seen, sender)))?;
        Ok(Self { results, stop })
    }

    /// The next result, or the exception of a signal's handler.
    pub fn wait(&mut self, py: Python<'_>) -> PyResult<T> {
        loop {
            py.check_signals()?;
            let results = &mut self.results;
            match py.detach(move || results.recv_timeout(SIGNAL_INTERVAL)) {
                Err(RecvTimeoutError::Timeout) => {}
                received => return received.map_err(|_| PanicException::new_err(PANICKED)),
            }
        }
    }

    /// The next result, on a thread that must not ask for the GIL. There is none after a panic.
    pub fn wait_apart(&mut self) -> Option<T> {
        self.results.recv().ok()
    }
}

impl<T> Drop for Job<T> {
    fn drop(&mut self) {
        self.stop.0.store(true, Ordering::Relaxed);
    }
}

/// Does work that has one result.
pub fn run<T: Send + 'static>(
    py: Python<'_>,
    threads: usize,
    work: impl FnOnce(&Stop) -> PyResult<T> + Send + 'static,
) -> PyResult<T> {
    // Sending fails only after an interrupt, when the result is not wanted.
    Job::start(threads, |stop, sender| drop(sender.send(work(stop))))?.wait(py)?
}
