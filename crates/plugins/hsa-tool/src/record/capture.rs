use std::collections::BTreeSet;
use std::error::Error;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Mutex, Once};
use std::time::Duration;
use std::{process, thread};

use wavetap_att::Options;
use wavetap_capture::{Dispatch, Gpu, Recorder, Request, Tool};
use wavetap_streams::Registry;

use super::window;
use crate::message::tell;
use crate::sync::lock;

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(30);
/// A full disk fails every write, and must not bury the program's own output.
const MAX_WRITE_MESSAGES: u32 = 3;

/// What was asked for, and this process's folder. It lasts across restarts of the runtime.
pub struct Capture {
    pub request: Request,
    pub options: Options,
    pub timeout: Duration,
    pub recorder: Recorder,
    pid: u32,
    failed_writes: AtomicU32,
    listed_gpus: Mutex<BTreeSet<u32>>,
    first_queue: Once,
    /// The last resume that the manifest has.
    noted_resume: AtomicU32,
}

impl Capture {
    /// None unless the environment asks for a capture, and one can be started.
    pub fn of_this_process() -> Option<&'static Self> {
        static CURRENT: Mutex<Option<&'static Capture>> = Mutex::new(None);
        let mut current = lock(&CURRENT);
        // A forked child that starts the runtime gets its own folder.
        if current.is_none_or(|capture| capture.pid != process::id()) {
            let opened =
                Self::open().inspect_err(|error| tell(format_args!("nothing will be traced: {error}")));
            *current = opened.ok().flatten().map(|capture| &*Box::leak(Box::new(capture)));
            current.filter(|capture| capture.request.paused).inspect(|capture| capture.listen());
        }
        *current
    }

    fn open() -> Result<Option<Self>, Box<dyn Error>> {
        let Some(request) = Request::from_env()? else { return Ok(None) };
        let options = serde_json::from_value::<Option<Options>>(request.options.clone())?.unwrap_or_default();
        let timeout = request.timeout_ms.map_or(DEFAULT_TIMEOUT, Duration::from_millis);
        let recorder = Recorder::create(&request, Tool::Hsa)?;
        let (failed_writes, listed_gpus, noted_resume) = Default::default();
        let (pid, first_queue) = (process::id(), Once::new());
        let capture = Self {
            request,
            options,
            timeout,
            recorder,
            pid,
            failed_writes,
            listed_gpus,
            first_queue,
            noted_resume,
        };
        capture.check(capture.recorder.save_events(Registry::global()));
        Ok(Some(capture))
    }

    fn listen(&'static self) {
        let report = |error: &dyn Error| {
            self.problem(format!("`wavetap trigger` may not reach this process: {error}"))
        };
        let listen = move || window::listen(self.recorder.folder(), |error| report(&error));
        if let Err(error) = thread::Builder::new().name("wavetap-trigger".to_owned()).spawn(listen) {
            report(&error);
        }
    }

    /// The resume that a launch falls under, unless tracing is paused.
    pub fn window_of_launch(&self) -> Option<u32> {
        let resume = window::current(self.request.paused)?;
        if resume > 0 && self.noted_resume.fetch_max(resume, Ordering::Relaxed) < resume {
            self.check(self.recorder.note_resume());
        }
        Some(resume)
    }

    pub fn note_queue(&self) {
        self.first_queue.call_once(|| self.check(self.recorder.note_queue()));
    }

    /// Lists a GPU, unless an earlier start of the runtime has.
    pub fn add_gpu(&self, gpu: &Gpu) {
        if lock(&self.listed_gpus).insert(gpu.index) {
            self.check(self.recorder.add_gpu(gpu));
        }
    }

    /// Reports a write to the folder that failed.
    pub fn check(&self, written: Result<(), wavetap_capture::Error>) {
        if let Err(error) = written
            && self.failed_writes.fetch_add(1, Ordering::Relaxed) < MAX_WRITE_MESSAGES
        {
            self.problem(error.to_string());
        }
    }

    /// Says it now, and leaves it for `wavetap record` to repeat at the end if the disk has room.
    pub fn problem(&self, message: String) {
        tell(&message);
        let _ = self.recorder.note_problem(message);
    }

    /// The same for what may spoil a trace, but does not prevent it.
    pub fn caution(&self, message: String) {
        tell(&message);
        self.check(self.recorder.note_caution(message));
    }

    pub fn fail(&self, dispatch: &Dispatch, reason: &str) {
        self.check(self.recorder.fail_dispatch(dispatch.clone(), reason));
    }
}
