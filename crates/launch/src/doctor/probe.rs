//! The child processes that start the runtime, on both sides of the fork.

use std::error::Error;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{self, Command, Stdio};
use std::str::FromStr;
use std::time::Duration;
use std::{fmt, io, thread};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use wavetap_att::Shape;
use wavetap_core::GpuAddress;
use wavetap_hsa::{Agent, Dispatch, Executable, Fault, GpuProperties, Queue, QueueError, Runtime};

use super::kernels;
use crate::{Ended, Program};

/// Nothing is mapped there in a position-independent program, so the GPU cannot reach it even with XNACK.
pub const UNMAPPED: GpuAddress = GpuAddress(0xdead_0000);

const ANSWER_FILE: &str = "answer.json";
const LOG_FILE: &str = "output.txt";
const KERNEL_TIMEOUT: Duration = Duration::from_secs(60);
const PROBE_TIMEOUT: Duration = Duration::from_secs(120);

/// One errand for a child process of a [`Doctor`](super::Doctor), parsed from the text that it was given.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Probe(Option<(&'static str, u32)>);

/// Text that names no [`Probe`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("unknown probe {0:?}")]
pub struct BadProbe(String);

/// What the runtime has to offer.
#[derive(Debug, Serialize, Deserialize)]
pub enum Survey {
    NotFound { attempts: Vec<String> },
    NotStarted { error: String },
    Running { library: PathBuf, gpus: Vec<Gpu> },
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Gpu {
    pub index: u32,
    pub node: u32,
    pub name: String,
    pub product: String,
    pub firmware: u32,
    pub shape: Shape,
}

/// How a built-in kernel ended.
#[derive(Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Ending {
    Finished,
    /// The queue's callback heard of a trap, and the completion signal stayed unfired.
    Trapped,
    Faulted(GpuAddress),
    Failed(String),
}

impl fmt::Display for Ending {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Finished => formatter.write_str("the kernel finished"),
            Self::Trapped => formatter.write_str("the kernel trapped"),
            Self::Faulted(address) => write!(formatter, "the kernel faulted at {address}"),
            Self::Failed(error) => formatter.write_str(error),
        }
    }
}

impl Probe {
    pub(super) const SURVEY: Self = Self(None);

    pub(super) fn launch(kernel: &'static str, gpu: u32) -> Self {
        Self(Some((kernel, gpu)))
    }

    /// Runs the errand, and leaves the answer in the working folder.
    ///
    /// The process must do nothing else: this turns its core files off, and aborts it if the runtime hangs.
    pub fn run(self) -> io::Result<()> {
        // SAFETY: the structure is valid.
        unsafe { libc::setrlimit(libc::RLIMIT_CORE, &libc::rlimit { rlim_cur: 0, rlim_max: 0 }) };
        thread::spawn(|| {
            thread::sleep(PROBE_TIMEOUT);
            eprintln!("the runtime did not answer within {PROBE_TIMEOUT:?}");
            process::abort();
        });
        let answer = match self.0 {
            None => serde_json::to_vec(&survey()),
            Some((kernel, gpu)) => serde_json::to_vec(
                &launch(kernel, gpu).unwrap_or_else(|error| Ending::Failed(error.to_string())),
            ),
        };
        fs::write(ANSWER_FILE, answer?)
    }
}

impl fmt::Display for Probe {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            None => formatter.write_str("survey"),
            Some((kernel, gpu)) => write!(formatter, "{kernel}@{gpu}"),
        }
    }
}

impl FromStr for Probe {
    type Err = BadProbe;

    fn from_str(text: &str) -> Result<Self, BadProbe> {
        let launch = text.split_once('@').and_then(|(name, gpu)| {
            let kernel =
                [kernels::LOOP, kernels::TRAP, kernels::STORE].into_iter().find(|&kernel| kernel == name)?;
            Some(Self::launch(kernel, gpu.parse().ok()?))
        });
        launch.or((text == "survey").then_some(Self::SURVEY)).ok_or_else(|| BadProbe(text.to_owned()))
    }
}

fn survey() -> Survey {
    let running = Runtime::open().and_then(|runtime| {
        let gpus =
            (0..).zip(runtime.gpus()?).map(|(index, gpu)| describe(index, &gpu)).collect::<Result<_, _>>()?;
        Ok(Survey::Running { library: runtime.library().to_owned(), gpus })
    });
    running.unwrap_or_else(|error| match error {
        wavetap_hsa::Error::Load(error) => {
            Survey::NotFound { attempts: error.attempts.iter().map(ToString::to_string).collect() }
        }
        error => Survey::NotStarted { error: error.to_string() },
    })
}

fn describe(index: u32, gpu: &Agent) -> Result<Gpu, wavetap_hsa::Error> {
    let GpuProperties {
        node, name, product, firmware, engines, xccs, compute_units, arrays_per_engine, ..
    } = gpu.properties()?;
    Ok(Gpu {
        index,
        node,
        name,
        product,
        firmware,
        shape: Shape { engines, xccs, compute_units, arrays_per_engine },
    })
}

fn launch(name: &str, index: u32) -> Result<Ending, Box<dyn Error>> {
    const WORKGROUP: u16 = 64;
    /// Enough that some are sure to land on the traced SIMD.
    const WORKGROUPS_PER_CU: u32 = 32;
    let gpu = Runtime::open()?.gpus()?.into_iter().nth(index as usize).ok_or("the GPU has gone")?;
    let properties = gpu.properties()?;
    let code =
        properties.target().and_then(kernels::code_object).ok_or("there are no built-in kernels for it")?;
    let kernel = Executable::load(&gpu, code)?.kernel(name)?;

    let workgroups = if name == kernels::LOOP { properties.compute_units * WORKGROUPS_PER_CU } else { 1 };
    let dispatch = Dispatch::new(&kernel, [workgroups * u32::from(WORKGROUP), 1, 1], [WORKGROUP, 1, 1]);
    let dispatch = match name {
        // SAFETY: the kernel stores to that address alone, where nothing is mapped.
        kernels::STORE => unsafe { dispatch.pointer_unchecked(UNMAPPED) },
        _ => dispatch,
    };
    let queue = Queue::like_hips(&gpu)?;
    let pending = queue.dispatch(&dispatch)?;
    match pending.wait(KERNEL_TIMEOUT) {
        Ok(()) => Ok(Ending::Finished),
        Err(wavetap_hsa::Error::Queue(QueueError::Trap)) if !pending.is_finished() => Ok(Ending::Trapped),
        Err(wavetap_hsa::Error::Fault(Fault::Memory { address, .. })) => Ok(Ending::Faulted(address)),
        Err(error) => Err(error.into()),
    }
}

/// The parent's side.
#[derive(Debug)]
pub struct Launcher {
    program: PathBuf,
    arguments: Vec<String>,
}

impl Launcher {
    pub fn new(program: PathBuf, arguments: &[&str]) -> Self {
        Self { program, arguments: arguments.iter().map(|&argument| argument.to_owned()).collect() }
    }

    /// Runs a probe. The error says what became of it instead, and then what it printed.
    pub fn ask<T: DeserializeOwned>(&self, probe: Probe) -> Result<T, String> {
        let folder = scratch_folder()?;
        let ended = self.program(probe, folder.path())?.run().map_err(|error| error.to_string())?;
        answer(folder.path(), ended)
    }

    /// A probe that is to work in `folder`.
    pub fn program(&self, probe: Probe, folder: &Path) -> Result<Program, String> {
        let log = File::create(folder.join(LOG_FILE)).and_then(|log| Ok((log.try_clone()?, log)));
        let (stdout, stderr) =
            log.map_err(|error| format!("cannot write to {}: {error}", folder.display()))?;
        let mut command = Command::new(&self.program);
        command.args(&self.arguments).arg(probe.to_string()).current_dir(folder);
        command.stdin(Stdio::null()).stdout(stdout).stderr(stderr);
        Ok(command.into())
    }
}

pub fn scratch_folder() -> Result<tempfile::TempDir, String> {
    let folder = tempfile::Builder::new().prefix("wavetap-doctor-").tempdir();
    folder.map_err(|error| format!("cannot make a temporary folder: {error}"))
}

/// What a probe that has worked in `folder` had to say.
pub fn answer<T: DeserializeOwned>(folder: &Path, ended: Ended) -> Result<T, String> {
    const MOST_LINES: usize = 12;
    let answer =
        fs::read(folder.join(ANSWER_FILE)).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok());
    answer.filter(|_| ended.status.success()).ok_or_else(|| {
        let log = fs::read(folder.join(LOG_FILE)).unwrap_or_default();
        let said: String =
            String::from_utf8_lossy(&log).lines().take(MOST_LINES).flat_map(|line| ["\n", line]).collect();
        format!("the process that ran it {ended}{said}")
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_probe_survives_the_command_line() {
        for probe in [Probe::SURVEY, Probe::launch(kernels::TRAP, 7)] {
            assert_eq!(probe.to_string().parse(), Ok(probe));
        }
        assert!("other@0".parse::<Probe>().is_err());
    }

    #[test]
    fn a_probe_that_dies_is_described_with_its_last_words() {
        let launcher = Launcher::new("sh".into(), &["-c", "echo no luck >&2; kill -KILL $$"]);
        let error = launcher.ask::<Survey>(Probe::SURVEY).unwrap_err();
        assert_eq!(error, "the process that ran it was killed by SIGKILL\nno luck");
    }
}
