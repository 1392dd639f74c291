//! Runs a program so that its GPU traps and faults are reported, and leave core files.

mod core_pattern;
mod cores;

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::time::SystemTime;
use std::{env, path};

use wavetap_capture::fault::Mailbox;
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
    Ok(Outcome {
        ended,
        watched: mail.processes,
        incidents: mail.faults.iter().map(explain).collect(),
        problems: mail.problems.iter().map(ToString::to_string).collect(),
    })
}
