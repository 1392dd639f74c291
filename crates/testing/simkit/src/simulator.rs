use std::ffi::OsStr;
use std::os::unix::process::CommandExt;
use std::path::{self, Path, PathBuf};
use std::process::Command;
use std::{env, fmt, fs, io, thread};

use tempfile::TempDir;

use crate::compile;
use crate::journal::Journal;
use crate::process::run;
use crate::release::{Release, Rocm};

/// One GPU of each kind that capture is tested on.
pub const GPUS: [&str; 5] = ["gfx90a", "gfx942", "gfx1030", "gfx1100", "gfx1201"];
/// All that can be simulated.
pub(crate) const CHIPS: [&str; 7] =
    ["gfx90a", "gfx942", "gfx950", "gfx1030", "gfx1100", "gfx1151", "gfx1201"];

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
    rocm: Rocm,
    objects: PathBuf,
    app: PathBuf,
    scratch: TempDir,
}

impl Simulator {
    /// A machine with these GPUs and ROCm 6.3.3, or a named skip if that or clang is missing.
    pub fn new(gpus: &[&str]) -> Option<Self> {
        Self::on(Release::V6_3, gpus)
    }

    /// The same with any release.
    pub fn on(release: Release, gpus: &[&str]) -> Option<Self> {
        let (rocm, clang) = (Rocm::find(release)?, wavetap_testkit::program("clang-22")?);
        let objects = compile::objects(&clang, &rocm);
        let app = compile::app(&clang, &objects, &rocm);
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
            objects,
            app,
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

    /// Fuses parts of every GPU off: a list of `ENGINE` or `ENGINE:CU`, with commas between.
    pub fn fused_off(mut self, places: &str) -> Self {
        self.variables.push(("WAVETAP_SIM_FUSED_OFF", places.to_owned()));
        self
    }

    /// Gives programs that look for the runtime under `ROCM_PATH` a stand-in for one after ROCm 7.2, which has
    /// `hsa_amd_queue_create`. It must stay first in `HSA_TOOLS_LIB`.
    pub fn with_recent_runtime(mut self) -> Option<Self> {
        let prefix =
            compile::recent_runtime(&wavetap_testkit::program("clang-22")?, &self.objects, &self.rocm);
        let library = format!("{:?}", prefix.join("lib/libhsa-runtime64.so.1"));
        self.variables.extend([("ROCM_PATH", prefix.display().to_string()), ("HSA_TOOLS_LIB", library)]);
        Some(self)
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
        &self.rocm.prefix
    }

    /// One of ROCm's libraries, such as `libamdhip64.so`, whatever its version.
    pub fn library(&self, name: &str) -> PathBuf {
        self.rocm.library(name)
    }

    /// The words that make any program run with this release's libraries, followed by `program`.
    pub fn with_libraries(&self, program: impl Into<PathBuf>) -> Vec<PathBuf> {
        let Rocm { loader, libraries, .. } = &self.rocm;
        let words =
            loader.iter().flat_map(|loader| [loader.clone(), "--library-path".into(), libraries.clone()]);
        words.chain([program.into()]).collect()
    }

    /// The HIP program; see the crate's first page.
    pub fn app(&self) -> PathBuf {
        self.app.clone()
    }

    /// A code object for this chip, with the kernels [`PLUGIN`](crate::PLUGIN), `trap`, `illegal` and
    /// `store`, which writes to the address that is its only argument.
    pub fn code_object(&self, chip: &str) -> PathBuf {
        self.objects.join(format!("{chip}.co"))
    }

    /// A command that, with all its children, sees this machine.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command
            .current_dir(self.folder())
            .env("LD_PRELOAD", built_library("libwavetap_sim.so"))
            .env("ROCM_PATH", self.rocm())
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
        let words = self.with_libraries(test_file());
        let mut test = self.command(&words[0]);
        test.args(&words[1..]);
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

/// A shared library of this workspace. Cargo puts those that a test depends on into `deps`.
pub fn built_library(name: &str) -> PathBuf {
    let test = test_file();
    let mut candidates = test.ancestors().map(|folder| folder.join("deps").join(name));
    candidates.find(|library| library.exists()).unwrap_or_else(|| panic!("cargo has not built {name}"))
}

/// `current_exe` would name the loader, where that was run by hand.
fn test_file() -> PathBuf {
    path::absolute(env::args_os().next().expect("a test has a name")).expect("the working folder exists")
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
