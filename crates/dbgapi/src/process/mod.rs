//! What a process had on its GPUs: agents, queues, code objects, dispatches, workgroups and waves.

mod agent;
mod damage;
mod loader;
mod queue;
mod waves;

use std::fmt;

use serde::Serialize;

pub use self::agent::{Agent, Exceptions};
pub use self::damage::Damage;
pub use self::loader::{CodeLocation, LoadedCode};
pub use self::queue::{Queue, QueueKind};
use self::waves::WaveFinder;
pub use self::waves::{Dispatch, SavedWave, Workgroup};
use crate::Memory;
use crate::corefile::Note;
use crate::memory::ReadValue;

/// The versions of the runtime's debugger interface whose conventions are known.
const KNOWN_ABI: std::ops::RangeInclusive<u32> = 8..=11;
const RUNTIME_ENABLED: u32 = 1;

macro_rules! ids {
    ($($name:ident: $item:ty, in $list:ident;)*) => {$(
        #[doc = concat!("The number of a [`", stringify!($item), "`], from 1 in order of discovery.")]
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
        #[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
        pub struct $name(pub u32);

        impl fmt::Display for $name {
            fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.0.fmt(formatter)
            }
        }

        impl $name {
            #[doc = concat!("Its entry in [`Process::", stringify!($list), "`].")]
            pub fn get(self, process: &Process) -> Option<&$item> {
                let index = process.$list.binary_search_by_key(&self, |item| item.id).ok()?;
                Some(&process.$list[index])
            }
        }
    )*};
}

ids! {
    AgentId: Agent, in agents;
    QueueId: Queue, in queues;
    DispatchId: Dispatch, in dispatches;
    WorkgroupId: Workgroup, in workgroups;
    WaveId: SavedWave, in waves;
}

/// The number for the next entry of a list.
fn next_number<T>(list: &[T]) -> u32 {
    list.len() as u32 + 1
}

/// How to read a process.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct ReadOptions {
    /// Also look for waves under a runtime of unknown version, and on GPUs whose firmware does not
    /// claim to support debugging. What is found there may be wrong.
    pub force: bool,
}

/// The GPU state of a process. Reading it never fails: what cannot be read is listed as damage.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Process {
    /// The version of the runtime's debugger interface, if it could be read.
    pub abi_version: Option<u32>,
    /// Its GPUs.
    pub agents: Vec<Agent>,
    /// The queues on those GPUs that can be debugged.
    pub queues: Vec<Queue>,
    /// The code that the runtime had loaded.
    pub code_objects: Vec<LoadedCode>,
    /// The dispatches that have waves.
    pub dispatches: Vec<Dispatch>,
    /// The workgroups that have waves.
    pub workgroups: Vec<Workgroup>,
    /// Its waves, but for those that were halted before their first instruction.
    pub waves: Vec<SavedWave>,
    /// What is missing or corrupt.
    pub damage: Vec<Damage>,
}

impl Process {
    pub(crate) fn read(note: &Note, memory: &impl Memory, options: ReadOptions) -> Self {
        let mut process = Self::default();
        if note.runtime_state != RUNTIME_ENABLED {
            process.damage.push(Damage::RuntimeDisabled { state: note.runtime_state });
            if !options.force {
                return process;
            }
        }
        process.add_agents(note);
        process.abi_version = memory.u32(note.r_debug).ok();
        match process.abi_version {
            None => process.damage.push(Damage::NoHostMemory { address: note.r_debug }),
            Some(version) if !KNOWN_ABI.contains(&version) => {
                process.damage.push(Damage::UnknownRuntime { version });
                if !options.force {
                    return process;
                }
            }
            Some(_) => {}
        }
        process.add_queues(note, memory, options);
        if process.abi_version.is_some() {
            process.add_code_objects(note.r_debug, memory);
        }
        WaveFinder::new(&mut process, memory).search_queues();
        process
    }
}
