use std::collections::VecDeque;
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, OnceLock};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};
use std::{io, mem};

use super::Capture;
use super::job::{Job, Stage, Tracing};
use crate::message::{explain, tell};
use crate::runtime::{self, Signal};
use crate::sync::contained;

/// How often a wait looks up to see whether it should go on.
const POLL: Duration = Duration::from_millis(20);

/// Why a GPU is traced no more, once that is so.
pub type Stopped = Arc<OnceLock<String>>;

enum Message {
    Ready(Arc<Job>),
    Close,
}

/// The thread that serves one GPU's jobs, in the order in which their queues reach them.
///
/// That is not the order in which they were submitted: a queue may first wait for another.
pub struct Worker {
    sender: Sender<Message>,
    thread: JoinHandle<()>,
}

impl Worker {
    pub fn start(capture: &'static Capture, gpu: u32, stopped: Stopped) -> io::Result<Self> {
        let (sender, inbox) = mpsc::channel();
        let service = Service { capture, gpu, stopped, inbox, waiting: VecDeque::new(), is_closing: false };
        let thread = thread::Builder::new().name(format!("wavetap-gpu{gpu}")).spawn(|| service.run())?;
        Ok(Self { sender, thread })
    }

    /// Takes charge of a job whose packets are about to be submitted.
    pub fn expect(&self, job: &Arc<Job>) -> Result<(), runtime::Error> {
        let (sender, ready) = (self.sender.clone(), Arc::clone(job));
        job.progress.when_fallen_to(Stage::Ready as i64, move || {
            if let Err(mpsc::SendError(Message::Ready(job))) = sender.send(Message::Ready(ready)) {
                job.release();
                mem::forget(job);
            }
        })
    }

    pub fn close(self) {
        let _ = self.sender.send(Message::Close);
        let _ = self.thread.join();
    }
}

struct Service {
    capture: &'static Capture,
    gpu: u32,
    stopped: Stopped,
    inbox: Receiver<Message>,
    waiting: VecDeque<Arc<Job>>,
    is_closing: bool,
}

impl Service {
    fn run(mut self) {
        let mut released: Vec<Arc<Job>> = Vec::new();
        while let Some(job) = self.next_job() {
            contained(|| self.serve(&job));
            job.release();
            released.retain(|job| !job.is_finished_with());
            released.push(job);
        }
        // The GPU may yet read what is left.
        released.retain(|job| !job.is_finished_with());
        mem::forget(released);
    }

    fn next_job(&mut self) -> Option<Arc<Job>> {
        while self.waiting.is_empty() && !self.is_closing {
            self.accept(self.inbox.recv().ok()?);
        }
        self.waiting.pop_front()
    }

    fn accept(&mut self, message: Message) {
        match message {
            Message::Ready(job) => self.waiting.push_back(job),
            Message::Close => self.is_closing = true,
        }
    }

    fn serve(&mut self, job: &Job) {
        let Some(tracing) = &job.tracing else {
            // An untraced kernel that takes too long costs only the promise that it runs alone.
            job.admit();
            let _ = self.wait(&job.progress, Stage::Ended as i64, |_| true);
            return;
        };
        if let Err(reason) = self.record(job, tracing) {
            // The tracer may still be running, so no later trace could be trusted.
            if self
                .stopped
                .set(format!("dispatch {} failed before it: {reason}", tracing.dispatch.id))
                .is_ok()
            {
                let (id, gpu) = (tracing.dispatch.id, self.gpu);
                tell(format_args!(
                    "dispatch {id} has no trace: {reason}; GPU {gpu} runs untraced from here on"
                ));
            }
            self.capture.fail(&tracing.dispatch, &reason);
        }
    }

    fn record(&mut self, job: &Job, Tracing { dispatch, rig, .. }: &Tracing) -> Result<(), String> {
        if let Some(reason) = self.stopped.get() {
            return Err(reason.clone());
        }
        let (capture, timeout) = (self.capture, self.capture.timeout);
        let overdue = format!("the kernel did not end within {timeout:?}");
        let mut is_told = false;
        job.admit();
        // A long kernel is waited for, unless it may itself be waiting for one that we hold back.
        let has_ended = self.wait(&job.progress, Stage::Ended as i64, |others_wait| {
            if !mem::replace(&mut is_told, true) {
                tell(format_args!("dispatch {} ({}): {overdue}", dispatch.id, dispatch.kernel));
                capture.fail(dispatch, &overdue);
            }
            others_wait
        })?;
        if !has_ended {
            return Err(overdue);
        }
        if !self.wait(rig.start_drain().map_err(explain)?, 0, |_| true)? {
            return Err(format!("the trace hardware hung, and did not stop within {timeout:?}"));
        }

        match rig.read_back() {
            Ok(engines) => {
                let traces = engines.iter().map(|trace| (trace.engine, trace.status, trace.bytes.as_slice()));
                capture.check(capture.recorder.finish_dispatch(dispatch.clone(), traces));
            }
            Err(error) => capture.fail(dispatch, &explain(error)),
        }
        Ok(())
    }

    /// Whether `signal` falls to `value`. After the time-out, `give_up` is asked again and again, and told
    /// whether other jobs are waiting.
    fn wait(
        &mut self,
        signal: &Signal,
        value: i64,
        mut give_up: impl FnMut(bool) -> bool,
    ) -> Result<bool, String> {
        let started = Instant::now();
        while !signal.falls_to(value, POLL) {
            while let Ok(message) = self.inbox.try_recv() {
                self.accept(message);
            }
            if let Some(reason) = self.stopped.get() {
                return Err(reason.clone());
            }
            if started.elapsed() >= self.capture.timeout && give_up(!self.waiting.is_empty()) {
                return Ok(false);
            }
        }
        Ok(true)
    }
}
