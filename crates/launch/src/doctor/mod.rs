//! `wavetap doctor`: whether this machine can capture traces and report crashes, and what to do if not.
//!
//! The runtime is only ever started in a child process, a [`Probe`], because on a broken machine it may
//! crash or hang. The program that uses a [`Doctor`] must therefore have a way to run one.

mod check;
mod devices;
mod gpus;
mod kernels;
mod probe;
mod self_test;
mod tools;

use std::path::{Path, PathBuf};

pub use check::{Check, Report, Status, Topic};
pub use probe::{BadProbe, Probe};

use wavetap_sys::driver::Node;

use self::probe::{Launcher, Survey};
use crate::Plugins;
use crate::catch::CoreSettings;

/// Examines the machine.
#[derive(Debug)]
pub struct Doctor<'a> {
    launcher: Launcher,
    plugins: &'a Plugins,
    survey: Result<Survey, String>,
}

/// Why the self-test could not begin.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SelfTestError {
    /// The runtime does not start, or finds no GPU.
    #[error("the self-test needs an AMD GPU, and the runtime offers none")]
    NoGpu,
    /// A GPU was asked for that is not there.
    #[error("there is no GPU {index}; the runtime offers {count}, counted from 0")]
    NoSuchGpu {
        /// The one asked for.
        index: u32,
        /// How many there are.
        count: usize,
    },
}

impl<'a> Doctor<'a> {
    /// Asks the runtime what it has.
    ///
    /// Given `arguments` and then the text of a [`Probe`], `program` must parse that text and run it.
    pub fn new(program: impl Into<PathBuf>, arguments: &[&str], plugins: &'a Plugins) -> Self {
        let launcher = Launcher::new(program.into(), arguments);
        let survey = launcher.ask(Probe::SURVEY);
        Self { launcher, plugins, survey }
    }

    /// Checks the runtime, the devices, the GPUs, the plug-in, the disassembler and the core settings.
    pub fn examine(&self) -> Report {
        let (root, gpus) = (Path::new("/"), self.gpus());
        let nodes = Node::all(root);
        let mut checks = vec![tools::system(root), devices::access(root, &nodes)];
        checks.push(gpus::runtime(&self.survey));
        checks.extend(gpus::each(&self.survey));
        checks.extend(devices::power_states(root, &nodes, gpus));
        checks.push(tools::plugin(self.plugins));
        checks.extend(tools::disassemblers(gpus));
        checks.extend(tools::core_files(&CoreSettings::read(), gpus));
        Report { checks }
    }

    /// Traces a built-in kernel and checks its decoded PCs, then provokes a trap and a memory fault.
    ///
    /// It tests the GPUs with these indices, or else the first of each kind.
    pub fn self_test(&self, indices: &[u32]) -> Result<Vec<Check>, SelfTestError> {
        let gpus = self.gpus();
        if gpus.is_empty() {
            return Err(SelfTestError::NoGpu);
        }
        if let Some(&index) = indices.iter().find(|&&index| index as usize >= gpus.len()) {
            return Err(SelfTestError::NoSuchGpu { index, count: gpus.len() });
        }
        let is_chosen = |gpu: &&probe::Gpu| match indices {
            [] => !gpus.iter().any(|other| other.name == gpu.name && other.index < gpu.index),
            _ => indices.contains(&gpu.index),
        };
        Ok(gpus
            .iter()
            .filter(is_chosen)
            .flat_map(|gpu| self_test::run(&self.launcher, self.plugins, gpu))
            .collect())
    }

    fn gpus(&self) -> &[probe::Gpu] {
        match &self.survey {
            Ok(Survey::Running { gpus, .. }) => gpus,
            _ => &[],
        }
    }
}
