use std::collections::{BTreeMap, VecDeque};
use std::mem;
use std::sync::mpsc::{self, Receiver, Sender, TryRecvError};
use std::sync::{Arc, OnceLock};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use wavetap_att::EngineTrace;

use super::capture::Capture;
use super::job::{Job, Stage, Tracing};
use crate::message::{explain, tell};
use crate::packet::Packet;
use crate::runtime::{Runtime, Signal};
use crate::sync::contained;

/// How often a wait looks up to see whether it should go on.
const POLL: Duration = Duration::from_millis(50);

/// Why a GPU is traced no more, once that is so.
pub type Stopped = Arc<OnceLock<String>>;

/// Tells queues apart. The jobs of one line become ready in the order in which they were submitted.
pub type Line = usize;

/// The thread that serves one GPU's jobs, in the order in which their queues reach them.
///
/// That is not the order in which they were submitted: a queue may first wait for another. It waits for the
/// GPU itself, since the runtime's callback thread also runs the program's callbacks, which may block.
pub struct Worker {
    sender: Sender<(Line, Arc<Job>)>,
    /// Falls whenever a job has become ready or has ended.
    knock: Arc<Signal>,
    thread: JoinHandle<()>,
}

impl Worker {
    pub fn start(
        runtime: &'static Runtime,
        capture: &'static Capture,
        gpu: u32,
        stopped: Stopped,
    ) -> Result<Self, String> {
        let ((sender, inbox), knock) = (mpsc::channel(), Arc::new(Signal::new(runtime, 0).map_err(explain)?));
        let (lines, ready, is_closing) = Default::default();
        let service =
            Service { capture, gpu, stopped, inbox, knock: Arc::clone(&knock), lines, ready, is_closing };
        let thread = thread::Builder::new().name(format!("wavetap-gpu{gpu}")).spawn(|| service.run());
        Ok(Self { sender, knock, thread: thread.map_err(explain)? })
    }

    /// Takes charge of a job, and gives the packets that must now be submitted in place of `dispatch`.
    pub fn accept(&self, line: Line, job: Job, dispatch: Packet) -> Result<Vec<Packet>, String> {
        let packets = job.packets(dispatch, &self.knock);
        self.sender.send((line, Arc::new(job))).map_err(|_| "the GPU's thread has ended")?;
        Ok(packets)
    }

    /// Waits for the thread, all of whose own waits end once the GPU is [`Stopped`].
    pub fn close(self) {
        drop(self.sender);
        let _ = self.thread.join();
    }
}

struct Service {
    capture: &'static Capture,
    gpu: u32,
    stopped: Stopped,
    inbox: Receiver<(Line, Arc<Job>)>,
    knock: Arc<Signal>,
    /// The jobs that their queues have not reached. No line is empty.
    lines: BTreeMap<Line, VecDeque<Arc<Job>>>,
    ready: VecDeque<Arc<Job>>,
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
        released.extend(self.lines.into_values().flatten().inspect(|job| job.release()));
        released.retain(|job| !job.is_finished_with());
        if !released.is_empty() {
            // The GPU may yet read what is left.
            mem::forget((released, self.knock));
        }
    }

    fn next_job(&mut self) -> Option<Arc<Job>> {
        loop {
            let knocks = self.look();
            if !self.ready.is_empty() || self.is_closing {
                return self.ready.pop_front();
            }
            if self.lines.is_empty() {
                let (line, job) = self.inbox.recv().ok()?;
                self.lines.entry(line).or_default().push_back(job);
            } else {
                self.knock.leaves(knocks, POLL);
            }
        }
    }

    /// Takes in new jobs, and finds those that are ready. Gives the knock's value from before that.
    fn look(&mut self) -> i64 {
        let knocks = self.knock.load();
        loop {
            match self.inbox.try_recv() {
                Ok((line, job)) => self.lines.entry(line).or_default().push_back(job),
                Err(error) => break self.is_closing = error == TryRecvError::Disconnected,
            }
        }
        self.lines.retain(|_, jobs| {
            self.ready.extend(jobs.pop_front_if(|job| job.has_reached(Stage::Ready)));
            !jobs.is_empty()
        });
        knocks
    }

    fn serve(&mut self, job: &Job) {
        let Some(tracing) = &job.tracing else {
            // An untraced kernel that takes too long costs only the promise that it runs alone.
            job.admit();
            let _ = self.await_end(job, |_| true);
            return;
        };
        if let Err(reason) = self.record(job, tracing) {
            let (id, gpu) = (tracing.dispatch.id, self.gpu);
            // The tracer may still be running, so no later trace could be trusted.
            if self.stopped.set(format!("dispatch {id} failed before it: {reason}")).is_ok() {
                tell(format_args!(
                    "dispatch {id} has no trace: {reason}; GPU {gpu} runs untraced from here on"
                ));
            }
            self.capture.fail(&tracing.dispatch, &reason);
        }
    }

    fn record(&mut self, job: &Job, Tracing { dispatch, rig, .. }: &Tracing) -> Result<(), String> {
        self.check()?;
        let (capture, timeout) = (self.capture, self.capture.timeout);
        let overdue = format!("the kernel did not end within {timeout:?}");
        let mut is_told = false;
        job.admit();
        // A long kernel is waited for, unless it may itself be waiting for one that we hold back.
        let has_ended = self.await_end(job, |others_wait| {
            if !mem::replace(&mut is_told, true) {
                tell(format_args!("dispatch {} ({}): {overdue}", dispatch.id, dispatch.kernel));
                capture.fail(dispatch, &overdue);
            }
            others_wait
        })?;
        if !has_ended {
            return Err(overdue);
        }

        let engines =
            rig.drain(&mut |done| self.await_zero(done, "the trace hardware hung, and did not stop"))?;
        let mut dispatch = dispatch.clone();
        dispatch.failure = engines.iter().find_map(stray_pointer);
        let fetch = |engine| rig.fetch(engine, &mut |done| self.await_zero(done, "the trace was not copied"));
        match engines
            .iter()
            .filter(|engine| engine.overshoot.is_none())
            .map(fetch)
            .collect::<Result<Vec<_>, _>>()
        {
            Ok(traces) => {
                let traces = traces.iter().map(|trace| (trace.engine, trace.status, trace.bytes.as_slice()));
                capture.check(capture.recorder.finish_dispatch(dispatch, traces));
            }
            Err(reason) if rig.is_busy() => return Err(reason),
            Err(reason) => capture.fail(&dispatch, &reason),
        }
        Ok(())
    }

    /// Whether the job's kernel ends. After the time-out, `give_up` is asked again and again, and told whether
    /// other jobs are ready.
    fn await_end(&mut self, job: &Job, mut give_up: impl FnMut(bool) -> bool) -> Result<bool, String> {
        let started = Instant::now();
        loop {
            let knocks = self.look();
            if job.has_reached(Stage::Ended) {
                return Ok(true);
            }
            self.check()?;
            if started.elapsed() >= self.capture.timeout && give_up(!self.ready.is_empty()) {
                return Ok(false);
            }
            self.knock.leaves(knocks, POLL);
        }
    }

    fn await_zero(&self, signal: &Signal, otherwise: &str) -> Result<(), String> {
        let (started, timeout) = (Instant::now(), self.capture.timeout);
        while !signal.falls_to(0, POLL) {
            self.check()?;
            if started.elapsed() >= timeout {
                return Err(format!("{otherwise} within {timeout:?}"));
            }
        }
        Ok(())
    }

    fn check(&self) -> Result<(), String> {
        self.stopped.get().cloned().map_or(Ok(()), Err)
    }
}

fn stray_pointer(trace: &EngineTrace) -> Option<String> {
    Some(format!(
        "shader engine {} wrote no trace: its write pointer lies {} bytes past its buffer, as that of an engine \
         that is fused off does",
        trace.engine, trace.overshoot?
    ))
}
