use std::fmt;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use wavetap_sys::hsa::{self, Hsa, hsa_agent_t};
use wavetap_sys::recent::CreateQueues;
use wavetap_sys::{Library, Search};

use crate::call::{call, check, collect, query};
use crate::fault::Faults;
use crate::{Agent, AgentKind, Error, Fault};

/// The initialised runtime. Clones share it, and the last one shuts it down.
///
/// While it exists, a memory fault or a GPU reset no longer aborts the process. It reaches the handlers
/// given to [`on_fault`](Self::on_fault), and fails every wait for that GPU.
#[derive(Clone)]
pub struct Runtime(Arc<Shared>);

struct Shared {
    api: Library<Hsa>,
    faults: Arc<Faults>,
    /// Set once a queue has been leaked, which shutting down would destroy after all.
    stays_open: AtomicBool,
}

impl Runtime {
    /// Finds the runtime in the usual places, and initialises it.
    pub fn open() -> Result<Self, Error> {
        Self::open_in(&Search::from_environment())
    }

    /// Initialises the first runtime that `search` finds.
    pub fn open_in(search: &Search) -> Result<Self, Error> {
        let api = Hsa::find(search)?;
        // SAFETY: it may be called at any time, and counts its calls.
        check("hsa_init", unsafe { api.hsa_init() })?;
        let runtime =
            Self(Arc::new(Shared { api, faults: Arc::default(), stays_open: AtomicBool::new(false) }));
        runtime.0.faults.listen(&runtime)?;
        Ok(runtime)
    }

    /// The library that was opened, or its bare name if the system's loader found it.
    pub fn library(&self) -> &Path {
        self.0.api.path()
    }

    /// The major and minor version of the HSA specification that it implements.
    pub fn version(&self) -> Result<(u16, u16), Error> {
        // SAFETY: both attributes have this type.
        let part = |attribute| unsafe { query!(self, hsa_system_get_info(attribute) -> u16) };
        Ok((part(hsa::HSA_SYSTEM_INFO_VERSION_MAJOR)?, part(hsa::HSA_SYSTEM_INFO_VERSION_MINOR)?))
    }

    /// Every processor that the runtime can use.
    pub fn agents(&self) -> Result<Vec<Agent>, Error> {
        let mut handles = Vec::<hsa_agent_t>::new();
        // SAFETY: the callback and the vector have the same item type.
        unsafe { call!(self, hsa_iterate_agents(Some(collect::<hsa_agent_t>), (&raw mut handles).cast())) }?;
        handles.into_iter().map(|handle| Agent::new(self, handle)).collect()
    }

    /// The GPUs, in the runtime's order.
    pub fn gpus(&self) -> Result<Vec<Agent>, Error> {
        Ok(self.agents()?.into_iter().filter(|agent| agent.kind() == AgentKind::Gpu).collect())
    }

    /// Has `handler` called, on a thread of the runtime, when a GPU faults or is reset.
    ///
    /// The runtime reports only the first memory fault of a process. A panic in `handler` aborts it.
    pub fn on_fault(&self, handler: impl Fn(&Agent, Fault) + Send + Sync + 'static) {
        let shared = Arc::downgrade(&self.0);
        self.0.faults.subscribe(Arc::new(move |handle, fault| {
            // `Faults` has seen the fault by now, so dropping the last reference here shuts nothing down.
            if let Some(agent) = shared.upgrade().and_then(|shared| Agent::new(&Self(shared), handle).ok()) {
                handler(&agent, fault);
            }
        }));
    }

    pub(crate) fn api(&self) -> &Hsa {
        &self.0.api
    }

    pub(crate) fn create_queues(&self) -> Option<CreateQueues> {
        self.0.api.create_queues()
    }

    pub(crate) fn faults(&self) -> &Faults {
        &self.0.faults
    }

    pub(crate) fn keep_open(&self) {
        self.0.stays_open.store(true, Ordering::Relaxed);
    }
}

impl Drop for Shared {
    fn drop(&mut self) {
        if !*self.stays_open.get_mut() && self.faults.check(None).is_ok() {
            // SAFETY: this undoes our one `hsa_init`, and nothing that was made from it is left.
            unsafe { self.api.hsa_shut_down() };
        }
    }
}

impl fmt::Debug for Runtime {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("Runtime").field(&self.library()).finish()
    }
}
