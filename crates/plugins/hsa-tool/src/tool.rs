//! All that the plug-in knows, from `hsa_init` to `hsa_shut_down`.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, RwLock};

use wavetap_capture::fault::{Cause, Home};
use wavetap_streams::Kind;
use wavetap_sys::hsa::{HsaApiTable, hsa_agent_t, hsa_executable_t};

use crate::catch::Catcher;
use crate::code::{Code, CodeObject};
use crate::events::Events;
use crate::hooks;
use crate::message::tell;
use crate::queue::Queue;
use crate::record::{Capture, Tracer};
use crate::runtime::{self, Gpu, Runtime};
use crate::sync::{lock, read, write};

/// Hooks have no argument to find their state by. It is leaked, since the runtime may call back at any time.
static CURRENT: RwLock<Option<&'static Tool>> = RwLock::new(None);

pub struct Tool {
    pub runtime: Runtime,
    pub code: Code,
    pub events: Events,
    pub catcher: Option<Catcher>,
    /// By the address that the program knows them by.
    pub queues: Mutex<HashMap<usize, Arc<Queue>>>,
    capture: Option<&'static Capture>,
    gpus: Vec<Gpu>,
    /// One for each GPU: none without `record`, or if its architecture is unknown.
    tracers: Vec<Option<Tracer>>,
}

impl Tool {
    /// Starts whatever the environment asks for, and says whether that was anything.
    ///
    /// # Safety
    ///
    /// `table` is the runtime's live API table, which no other thread uses yet.
    pub unsafe fn load(table: *mut HsaApiTable) -> bool {
        let (capture, catcher) = (Capture::of_this_process(), Catcher::from_env());
        if capture.is_none() && catcher.is_none() {
            return false;
        }
        // SAFETY: as the caller promises.
        let started = unsafe { Self::start(table, capture, catcher) };
        started.inspect_err(|error| report(capture, format!("cannot watch this process: {error}"))).is_ok()
    }

    /// # Safety
    ///
    /// As for [`Self::load`].
    unsafe fn start(
        table: *mut HsaApiTable,
        capture: Option<&'static Capture>,
        catcher: Option<Catcher>,
    ) -> Result<(), runtime::Error> {
        // SAFETY: as the caller promises.
        let runtime = unsafe { Runtime::copy_from(table) }?;
        // `HSA_TOOLS_LIB` names us twice when one wavetap command runs another.
        if hooks::are_installed(&runtime) {
            return Ok(());
        }
        let gpus = runtime.gpus()?;
        let tracers = gpus.iter().map(|gpu| Tracer::new(capture?, gpu)).collect();
        let (code, queues, events) = (Code::default(), Mutex::default(), Events::open());
        let tool =
            Box::leak(Box::new(Self { runtime, code, events, catcher, queues, capture, gpus, tracers }));
        *write(&CURRENT) = Some(tool);
        // SAFETY: as the caller promises, and `runtime` was copied from this table.
        unsafe { hooks::install(table, &tool.runtime) }?;
        tool.catcher.iter().for_each(Catcher::announce);
        Ok(())
    }

    pub fn unload() {
        let Some(tool) = Self::current() else { return };
        tool.tracers.iter().flatten().for_each(Tracer::close);
        tool.events.finish();
    }

    pub fn current() -> Option<&'static Self> {
        *read(&CURRENT)
    }

    pub fn gpu(&self, agent: hsa_agent_t) -> Option<&Gpu> {
        self.gpus.iter().find(|gpu| gpu.agent.handle == agent.handle)
    }

    pub fn gpu_at(&self, index: u32) -> &Gpu {
        &self.gpus[index as usize]
    }

    pub fn tracer(&self, gpu: &Gpu) -> Option<&Tracer> {
        self.tracers.get(gpu.index as usize)?.as_ref()
    }

    /// Where the memory of a pool, or of the region with the same handle, lies.
    pub fn home(&self, pool: u64) -> Home {
        let owner = self.gpus.iter().find(|gpu| gpu.pools.iter().any(|own| own.handle == pool));
        owner.map_or(Home::Host, |gpu| Home::Gpu(gpu.index))
    }

    pub fn problem(&self, message: String) {
        report(self.capture, message);
    }

    /// # Safety
    ///
    /// The executable has just been frozen, so that the files that it was loaded from are still in memory.
    pub unsafe fn executable_frozen(&self, executable: hsa_executable_t) -> Result<(), runtime::Error> {
        let mut code_objects = Vec::new();
        // SAFETY: as the caller promises.
        for code in unsafe { self.runtime.loaded_code(executable) }? {
            let Some(gpu) = self.gpu(code.agent) else { continue };
            let code_object = CodeObject::new(gpu.index, &code);
            if let Some(tracer) = self.tracer(gpu) {
                tracer.save_code_object(&code_object, code.elf);
            }
            self.events.code_object(Kind::CodeObjectLoad, &code_object);
            code_objects.push(code_object);
        }
        self.code.add(executable.handle, code_objects, self.runtime.kernels(executable)?);
        Ok(())
    }

    pub fn executable_destroyed(&self, executable: hsa_executable_t) {
        for code_object in self.code.remove(executable.handle) {
            self.events.code_object(Kind::CodeObjectUnload, &code_object);
        }
    }

    /// Runs just before the runtime or the program aborts, as they usually do.
    pub fn faulted(&self, gpu: Option<&Gpu>, cause: Cause) {
        if let Some(catcher) = &self.catcher {
            let is_affected = |queue: &&Arc<Queue>| gpu.is_none_or(|gpu| gpu.index == queue.gpu.index);
            let queues: Vec<_> = lock(&self.queues).values().filter(is_affected).cloned().collect();
            catcher.post(gpu, cause, &queues);
        }
        if let Some(tracer) = gpu.and_then(|gpu| self.tracer(gpu)) {
            tracer.faulted(cause);
        }
    }
}

fn report(capture: Option<&Capture>, message: String) {
    match capture {
        Some(capture) => capture.problem(message),
        None => tell(message),
    }
}
