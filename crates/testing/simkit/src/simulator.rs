use std::ffi::OsStr;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fmt, fs, io, thread};

use tempfile::TempDir;

use crate::journal::Journal;
use crate::process::run;

/// One GPU of each kind that capture is tested on.
pub const GPUS: [&str; 5] = ["gfx90a", "gfx942", "gfx1030", "gfx1100", "gfx1201"];
/// All that can be simulated.
pub(crate) const CHIPS: [&str; 6] = ["gfx90a", "gfx942", "gfx1030", "gfx1100", "gfx1151", "gfx1201"];

/// Something that the simulator can make go wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Failure {
    /// The trace is cut short, and its buffer is reported as full.
    FullBuffer,
    /// The trace hardware cannot write its buffer.
    MemoryError,
    /// The trace hardware never finishes, so a queue that waits for it stops for good.
    Hang,
    /// The same, but it does finish in the end.
    Stall {
        /// How long it takes.
        millis: u64,
    },
    /// The kernel takes long to finish, while other queues go on.
    Slow {
        /// How long it takes.
        millis: u64,
    },
    /// The kernel traps.
    Trap,
    /// The kernel touches the unmapped address `0xdead0000`.
    Fault,
    /// The GPU hangs and is reset.
    Reset,
}

impl fmt::Display for Failure {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::FullBuffer => "full",
            Self::MemoryError => "memory-error",
            Self::Hang => "hang",
            Self::Stall { millis } => return write!(formatter, "stall-{millis}"),
            Self::Slow { millis } => return write!(formatter, "slow-{millis}"),
            Self::Trap => "trap",
            Self::Fault => "fault",
            Self::Reset => "reset",
        })
    }
}

/// A machine with simulated GPUs, and a scratch folder that lives as long as it does.
#[derive(Debug)]
pub struct Simulator {
    gpus: String,
    injections: Vec<String>,
    variables: Vec<(&'static str, String)>,
    writes_cores: bool,
    rocm: PathBuf,
    programs: PathBuf,
    scratch: TempDir,
}

impl Simulator {
    /// A machine with these GPUs, or a named skip if ROCm or clang is missing.
    pub fn new(gpus: &[&str]) -> Option<Self> {
        let rocm = wavetap_testkit::tool("rocm")?.canonicalize().expect("the folder exists");
        let programs = crate::compile::programs(&wavetap_testkit::program("clang-22")?, &rocm);
        let scratch = TempDir::new().expect("a temporary folder can be made");
        for folder in ["driver", "work"] {
            fs::create_dir(scratch.path().join(folder)).expect("the folder is writable");
        }
        let (injections, variables) = (Vec::new(), Vec::new());
        Some(Self {
            gpus: gpus.join(","),
            injections,
            variables,
            writes_cores: false,
            rocm,
            programs,
            scratch,
        })
    }

    /// Makes `failure` happen whenever the kernel with this symbol runs.
    pub fn inject(mut self, failure: Failure, kernel: &str) -> Self {
        self.injections.push(format!("{failure}@{kernel}"));
        self
    }

    /// Reports the very address of a memory fault, and not just its page as the real driver does.
    pub fn exact_fault_addresses(mut self) -> Self {
        self.variables.push(("WAVETAP_SIM_EXACT_FAULTS", "1".to_owned()));
        self
    }

    /// Sets every GPU's `power_dpm_force_performance_level`, which is otherwise `profile_standard`.
    pub fn power_level(mut self, level: &str) -> Self {
        self.variables.push(("WAVETAP_SIM_POWER_LEVEL", level.to_owned()));
        self
    }

    /// Raises the soft limit on core files to the hard one. It is otherwise zero.
    pub fn with_core_files(mut self) -> Self {
        self.writes_cores = true;
        self
    }

    /// The working folder of [`command`](Self::command)s, which starts out empty.
    pub fn folder(&self) -> PathBuf {
        self.scratch.path().join("work")
    }

    /// The prefix that holds ROCm.
    pub fn rocm(&self) -> &Path {
        &self.rocm
    }

    /// The HIP program; see the crate's first page.
    pub fn app(&self) -> PathBuf {
        self.programs.join("app")
    }

    /// A code object for this chip, with the kernels [`PLUGIN`](crate::PLUGIN), `trap`, `illegal` and
    /// `store`, which writes to the address that is its only argument.
    pub fn code_object(&self, chip: &str) -> PathBuf {
        self.programs.join(format!("{chip}.co"))
    }

    /// A command that, with all its children, sees this machine.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command
            .current_dir(self.folder())
            .env("LD_PRELOAD", driver_library())
            .env("ROCM_PATH", &self.rocm)
            .env("WAVETAP_SIM_GPUS", &self.gpus)
            .env("WAVETAP_SIM_FOLDER", self.scratch.path().join("driver"))
            .env("WAVETAP_SIM_INJECT", self.injections.join(","))
            // Or 140 MiB of every core file would be unused scratch memory.
            .env("HSA_SCRATCH_SINGLE_LIMIT", "1048576")
            .envs(self.variables.iter().cloned());
        let writes_cores = self.writes_cores;
        // SAFETY: the closure only makes system calls, as is required between fork and exec.
        unsafe { command.pre_exec(move || limit_core_files(writes_cores)) };
        command
    }

    /// Runs `body` on this machine, by running the calling test again in a child process.
    ///
    /// Returns `true` in the first process once the child has passed, so that it can go on to read the
    /// [`journal`](Self::journal). A test may loop over machines with different GPUs or failures.
    #[track_caller]
    pub fn enter(&self, body: impl FnOnce()) -> bool {
        if let Ok(gpus) = env::var("WAVETAP_SIM_GPUS") {
            if gpus == self.gpus && env::var("WAVETAP_SIM_INJECT") == Ok(self.injections.join(",")) {
                body();
                fs::write("passed", "").expect("the working folder is writable");
            }
            return false;
        }
        let mut test = self.command(env::current_exe().expect("the test knows its file"));
        let outcome =
            run(test.args(["--exact", thread::current().name().expect("tests have names")])).succeeded();
        assert!(self.folder().join("passed").exists(), "the test did not reach its body: {outcome}");
        true
    }

    /// What the driver has seen so far.
    pub fn journal(&self) -> Journal {
        Journal::parse(&fs::read_to_string(self.scratch.path().join("driver/journal")).unwrap_or_default())
    }
}

/// Cargo puts it into `deps`, as a dependency of this crate.
fn driver_library() -> PathBuf {
    let test = env::current_exe().expect("the test knows its file");
    let mut candidates = test.ancestors().map(|folder| folder.join("deps/libwavetap_sim.so"));
    candidates
        .find(|library| library.exists())
        .expect("wavetap-sim is a dev-dependency, so that cargo builds it")
}

fn limit_core_files(allowed: bool) -> io::Result<()> {
    let mut limit = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
    // SAFETY: both calls get a valid structure.
    let failed = unsafe {
        libc::getrlimit(libc::RLIMIT_CORE, &mut limit) != 0 || {
            limit.rlim_cur = if allowed { limit.rlim_max } else { 0 };
            libc::setrlimit(libc::RLIMIT_CORE, &limit) != 0
        }
    };
    if failed { Err(io::Error::last_os_error()) } else { Ok(()) }
}
