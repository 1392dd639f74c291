//! What the HSA plug-in tells `wavetap catch` when a GPU faults.
//!
//! The process is about to abort, so it only posts what it knows. Making sense of that is left to the launcher.

use std::ffi::OsString;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::SystemTime;
use std::{env, fs, process};

use serde::{Deserialize, Serialize};
use wavetap_core::GpuAddress;

use crate::{Error, Gpu, Process, Request, Tool};

const FOLDER_VARIABLE: &str = "WAVETAP_CATCH";
const PRESENCE_EXTENSION: &str = "present";
const CODE_EXTENSION: &str = "code";
const QUEUE_EXTENSION: &str = "queue";
const NOTE_EXTENSION: &str = "note";
const FAULT_EXTENSION: &str = "fault";

/// One trap or fault, and the state of its process.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Fault {
    /// The process id.
    pub pid: u32,
    /// The process's rank under MPI, Slurm or torchrun.
    pub rank: Option<u32>,
    /// The process's working directory, where its core files go.
    pub directory: String,
    /// When it happened.
    pub time: SystemTime,
    /// The GPU, if the runtime named one.
    pub gpu: Option<Gpu>,
    /// What happened.
    pub cause: Cause,
    /// That GPU's unfinished kernels and the last finished one of each queue, oldest first.
    pub launches: Vec<Launch>,
    /// The memory that is allocated, and some that was.
    pub buffers: Vec<Buffer>,
    /// The name of the process's own mapping that holds a fault's address. An anonymous one has an empty name.
    pub host_mapping: Option<String>,
    /// What the process's runtime does about core files.
    #[serde(default)]
    pub cores: CorePolicy,
}

/// What a process's environment and runtime mean for its GPU core file.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct CorePolicy {
    /// The value of [`Self::PATTERN_VARIABLE`].
    pub pattern: Option<String>,
    /// Whether `HSA_DISABLE_COREDUMP_ON_EXCEPTION` forbids it.
    pub is_disabled: bool,
    /// Whether `HSA_ENABLE_LIGHTWEIGHT_COREDUMP` leaves the program's buffers out.
    pub is_lightweight: bool,
    /// Whether the process's limit allows core files.
    pub is_allowed: bool,
    /// Whether HIP aborts if core files are allowed, and otherwise hands the program an error.
    pub limit_decides_abort: bool,
}

impl CorePolicy {
    /// Names the GPU core file, from ROCm 7.2 on.
    pub const PATTERN_VARIABLE: &str = "HSA_COREDUMP_PATTERN";

    fn from_env() -> Self {
        let is_set = |name| env::var_os(name).is_some_and(|value| value == "1");
        let limits = fs::read_to_string("/proc/self/limits").unwrap_or_default();
        let limit = limits
            .lines()
            .find_map(|line| line.strip_prefix("Max core file size")?.split_whitespace().next());
        Self {
            is_allowed: limit != Some("0"),
            pattern: env::var(Self::PATTERN_VARIABLE).ok().filter(|pattern| !pattern.is_empty()),
            is_disabled: is_set("HSA_DISABLE_COREDUMP_ON_EXCEPTION"),
            is_lightweight: is_set("HSA_ENABLE_LIGHTWEIGHT_COREDUMP"),
            limit_decides_abort: false,
        }
    }
}

impl Fault {
    /// A fault of this process, just now.
    pub fn new(gpu: Option<Gpu>, cause: Cause) -> Self {
        let Process { pid, rank, .. } = Process::current(&Request::default(), Tool::Hsa);
        let directory = env::current_dir().unwrap_or_default().to_string_lossy().into_owned();
        let (launches, buffers, host_mapping) = Default::default();
        let (time, cores) = (SystemTime::now(), CorePolicy::from_env());
        Self { pid, rank, directory, time, gpu, cause, launches, buffers, host_mapping, cores }
    }
}

/// What the runtime reported, in its own numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Cause {
    /// An access to memory was refused.
    Memory {
        /// The address. Linux's driver rounds it down to its page.
        address: GpuAddress,
        /// A mask of `hsa_amd_memory_fault_reason_t`.
        reasons: u32,
    },
    /// A queue stopped, as it does on a trap or an illegal instruction.
    Queue {
        /// The runtime's number for it.
        queue: u64,
        /// An `hsa_status_t`.
        status: u32,
    },
    /// The GPU was reset.
    Reset {
        /// A mask of `hsa_amd_hw_exception_reset_cause_t`.
        causes: u32,
    },
}

/// One kernel launch.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Launch {
    /// Its number among all dispatches of the process, from 1.
    pub dispatch: u64,
    /// The runtime's number for its queue.
    pub queue: u64,
    /// The kernel's name, demangled.
    pub kernel: String,
    /// Work-items in all, along x, y and z.
    pub grid: [u32; 3],
    /// Work-items in one workgroup.
    pub workgroup: [u32; 3],
    /// How far it got.
    pub state: LaunchState,
}

/// How far a launch got.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum LaunchState {
    /// It is the first unfinished one of its queue, so it runs unless the queue waits for another.
    Running,
    /// It waits behind an unfinished one.
    Queued,
    /// It ended.
    Finished,
}

/// A piece of memory that the program got from the runtime, or gave it access to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Buffer {
    /// Where the GPU sees it.
    pub address: GpuAddress,
    /// Its size in bytes.
    pub size: u64,
    /// Where it lies.
    pub home: Home,
    /// When it was allocated, on a clock that ticks at each allocation and each release.
    pub allocated: u64,
    /// When it was freed, on the same clock.
    pub freed: Option<u64>,
}

/// Where a buffer lies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Home {
    /// In the memory of the GPU with this index.
    Gpu(u32),
    /// In host memory.
    Host,
    /// Anywhere: it was mapped by the virtual memory API, or from another process.
    Mapped,
}

/// The folder through which a program's processes reach their launcher.
#[derive(Clone, Debug)]
pub struct Mailbox(PathBuf);

/// All that was posted to a [`Mailbox`].
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Mail {
    /// How many processes loaded the plug-in.
    pub processes: usize,
    /// Their faults, earliest first.
    pub faults: Vec<Fault>,
    /// Why some of the mail could not be read.
    pub problems: Vec<Error>,
    /// What the plug-in could not watch, in its own words.
    pub notes: Vec<String>,
    /// How many processes loaded GPU code without any of their queues being seen.
    pub without_queue: usize,
}

impl Mailbox {
    /// A mailbox in an empty folder, whose path should be absolute.
    pub fn new(folder: impl Into<PathBuf>) -> Self {
        Self(folder.into())
    }

    /// The mailbox that this process was started with, if any.
    pub fn from_env() -> Option<Self> {
        env::var_os(FOLDER_VARIABLE).map(Self::new)
    }

    /// The environment variable that carries it.
    pub fn to_env(&self) -> (&'static str, OsString) {
        (FOLDER_VARIABLE, self.0.clone().into())
    }

    /// Says that this process is being watched.
    pub fn announce(&self) -> Result<(), Error> {
        self.append(PRESENCE_EXTENSION, "")
    }

    /// Says that this process has loaded GPU code.
    pub fn announce_code(&self) -> Result<(), Error> {
        self.append(CODE_EXTENSION, "")
    }

    /// Says that one of this process's queues is being watched.
    pub fn announce_queue(&self) -> Result<(), Error> {
        self.append(QUEUE_EXTENSION, "")
    }

    /// Posts a line about something that could not be watched.
    pub fn note(&self, message: &str) -> Result<(), Error> {
        self.append(NOTE_EXTENSION, &format!("{message}\n"))
    }

    fn append(&self, extension: &str, text: &str) -> Result<(), Error> {
        let path = self.0.join(format!("{}.{extension}", process::id()));
        let file = fs::File::options().append(true).create(true).open(&path);
        file.and_then(|mut file| file.write_all(text.as_bytes())).map_err(Error::io("write", &path))
    }

    /// Posts a fault.
    pub fn post(&self, fault: &Fault) -> Result<(), Error> {
        static POSTED: AtomicU32 = AtomicU32::new(0);
        let number = POSTED.fetch_add(1, Ordering::Relaxed);
        let path = self.0.join(format!("{}-{number}.{FAULT_EXTENSION}", fault.pid));
        let written = serde_json::to_vec(fault).map_err(Into::into).and_then(|json| fs::write(&path, json));
        written.map_err(Error::io("write", &path))
    }

    /// Reads what has been posted so far.
    pub fn collect(&self) -> Mail {
        let mut mail = Mail::default();
        let entries =
            fs::read_dir(&self.0).map_err(|cause| mail.problems.push(Error::io("read", &self.0)(cause)));
        for path in entries.into_iter().flatten().flatten().map(|entry| entry.path()) {
            match path.extension().and_then(|extension| extension.to_str()) {
                Some(PRESENCE_EXTENSION) => mail.processes += 1,
                Some(CODE_EXTENSION) if !path.with_extension(QUEUE_EXTENSION).exists() => {
                    mail.without_queue += 1
                }
                Some(NOTE_EXTENSION) => match fs::read_to_string(&path) {
                    Ok(notes) => mail.notes.extend(notes.lines().map(str::to_owned)),
                    Err(cause) => mail.problems.push(Error::io("read", &path)(cause)),
                },
                Some(FAULT_EXTENSION) => match read_fault(&path) {
                    Ok(fault) => mail.faults.push(fault),
                    Err(problem) => mail.problems.push(problem),
                },
                _ => {}
            }
        }
        mail.faults.sort_by_key(|fault| fault.time);
        mail
    }
}

fn read_fault(path: &Path) -> Result<Fault, Error> {
    fs::read(path).and_then(|json| Ok(serde_json::from_slice(&json)?)).map_err(Error::io("read", path))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_damaged_letter_spares_the_others() {
        let folder = tempfile::tempdir().unwrap();
        let mailbox = Mailbox::new(folder.path());
        let fault = Fault::new(None, Cause::Memory { address: GpuAddress(0x1000), reasons: 1 });
        mailbox.announce().unwrap();
        mailbox.post(&fault).unwrap();
        fs::write(folder.path().join("1-0.fault"), "{\"pid\":").unwrap();
        let mail = mailbox.collect();
        assert_eq!((mail.processes, mail.faults, mail.problems.len()), (1, vec![fault], 1));
    }
}
