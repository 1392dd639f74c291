//! Runs a program so that its GPU traps and faults are reported, and leave core files.

mod core_pattern;
mod cores;

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::time::SystemTime;
use std::{env, path};

use wavetap_capture::fault::{CorePolicy, Fault, Mailbox};
use wavetap_core::GpuAddress;
use wavetap_crash::catch::Incident;

pub use self::cores::CoreSettings;
use crate::{Ended, Error, Plugin, Plugins, Program};

/// How to run the program.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Settings {
    /// Whether to allow core files as large as the hard limit does, or none. They can be as large as the
    /// memory of the host and the GPU together.
    pub core_files: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self { core_files: true }
    }
}

/// What became of the program.
#[derive(Debug)]
#[non_exhaustive]
pub struct Outcome {
    /// How it ended.
    pub ended: Ended,
    /// How many of its processes were watched. If none was, a fault may have gone unseen.
    pub watched: usize,
    /// Its traps and faults, earliest first.
    pub incidents: Vec<Incident>,
    /// Why a process's report could not be read.
    pub problems: Vec<String>,
    /// What could not be watched, so that its traps and kernels are missing from the incidents.
    pub unseen: Vec<String>,
    /// How the limit on core files has made the program end otherwise than it would have.
    pub changed_ending: Option<ChangedEnding>,
}

/// From ROCm 7 on, HIP aborts on a GPU error if core files are allowed, and otherwise returns the error.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ChangedEnding {
    /// Core files were allowed for this run, so HIP aborted.
    Aborted,
    /// Core files were forbidden for this run, so HIP did not abort.
    NotAborted,
}

impl ChangedEnding {
    fn of(faults: &[Fault], settings: &Settings) -> Option<Self> {
        let has_our_limit =
            |cores: &CorePolicy| cores.limit_decides_abort && cores.is_allowed == settings.core_files;
        let is_changed = cores::are_allowed() != settings.core_files
            && faults.iter().any(|fault| has_our_limit(&fault.cores));
        is_changed.then_some(if settings.core_files { Self::Aborted } else { Self::NotAborted })
    }
}

impl Outcome {
    /// Whether the program was watched, and all that it reported has arrived.
    pub fn is_complete(&self) -> bool {
        self.watched > 0 && self.problems.is_empty()
    }

    /// Every core file that was found, once.
    pub fn core_files(&self) -> Vec<PathBuf> {
        let files = self.incidents.iter().flat_map(|incident| [&incident.cores.host, &incident.cores.gpu]);
        BTreeSet::from_iter(files.flatten()).into_iter().cloned().collect()
    }

    /// The address of the first memory fault, which is the likeliest to have caused the others.
    pub fn fault_address(&self) -> Option<GpuAddress> {
        self.incidents.iter().find_map(|incident| Some(incident.address.as_ref()?.reported))
    }
}

/// Runs `program` to its end under the HSA plug-in.
pub fn catch(mut program: Program, settings: &Settings, plugins: &Plugins) -> Result<Outcome, Error> {
    let folder = path::absolute(env::temp_dir())
        .and_then(|parent| tempfile::Builder::new().prefix("wavetap-catch-").tempdir_in(parent))
        .map_err(|cause| Error::Output { folder: env::temp_dir(), cause })?;
    let mailbox = Mailbox::new(folder.path());
    let cores = CoreSettings::read();
    program.load(plugins, Plugin::HsaTool)?;
    program.command().envs([mailbox.to_env()]);
    if settings.core_files && program.variable(CorePolicy::PATTERN_VARIABLE).is_none() {
        program.command().env(CorePolicy::PATTERN_VARIABLE, cores::GPU_CORE_PATTERN);
    }
    cores::limit(program.command(), settings.core_files);
    let started = SystemTime::now();
    let ended = program.run()?;

    let mail = mailbox.collect();
    let has_several_processes = mail.faults.iter().any(|fault| fault.pid != mail.faults[0].pid);
    let explain = |fault| {
        let mut incident = Incident::explain(fault);
        if settings.core_files {
            incident.cores = cores.find(fault, started, has_several_processes);
        }
        incident
    };
    let no_queue = (mail.without_queue > 0).then(|| {
        format!(
            "{} of {} processes loaded GPU code, but no queue was seen there",
            mail.without_queue, mail.processes
        )
    });
    Ok(Outcome {
        unseen: BTreeSet::from_iter(mail.notes.iter().cloned().chain(no_queue)).into_iter().collect(),
        ended,
        changed_ending: ChangedEnding::of(&mail.faults, settings),
        watched: mail.processes,
        incidents: mail.faults.iter().map(explain).collect(),
        problems: mail.problems.iter().map(ToString::to_string).collect(),
    })
}
