//! All that the plug-in knows, from `hsa_init` to `hsa_shut_down`.

use std::collections::BTreeMap;
use std::process;
use std::sync::{Arc, RwLock};

use wavetap_capture::fault::{Cause, Home};
use wavetap_streams::Kind;
use wavetap_sys::hsa::{hsa_agent_t, hsa_executable_t, hsa_queue_t, hsa_signal_t};

use crate::catch::InFlight;
use crate::code::{Code, CodeObject};
use crate::events::Events;
use crate::launchers::Launchers;
use crate::message::explain;
use crate::record::Tracer;
use crate::relay::Relay;
use crate::runtime::{self, Gpu, Ring, Runtime, SoftQueue};
use crate::sync::{read, write};
use crate::visible;
use crate::watch::Watch;

/// Hooks have no argument to find their state by. It is leaked, since the runtime may call back at any time.
static CURRENT: RwLock<Option<&'static Tool>> = RwLock::new(None);

pub struct Tool {
    pub runtime: &'static Runtime,
    pub events: Events,
    pub launchers: Launchers,
    code: &'static Code,
    /// The program's queues, by the doorbell that it rings.
    relays: RwLock<BTreeMap<u64, Arc<Relay>>>,
    pid: u32,
    gpus: &'static [Gpu],
    /// One for each GPU: none without `record`, or if its architecture is unknown.
    tracers: Vec<Option<Tracer>>,
}

impl Tool {
    /// Makes the current tool.
    pub fn start(runtime: Runtime, launchers: Launchers) -> Result<&'static Self, runtime::Error> {
        let (runtime, code) = (&*Box::leak(Box::new(runtime)), &*Box::leak(Box::default()));
        let gpus = runtime.gpus()?.leak();
        visible::renumber(gpus);
        let gpus = &*gpus;
        let tracers = gpus.iter().map(|gpu| Tracer::new(runtime, code, launchers.capture?, gpu)).collect();
        let (relays, events) = (RwLock::default(), Events::open());
        let tool = Box::leak(Box::new(Self {
            runtime,
            events,
            launchers,
            code,
            relays,
            pid: process::id(),
            gpus,
            tracers,
        }));
        Ok(write(&CURRENT).insert(tool))
    }

    pub fn unload() {
        // A forked child has none of the threads.
        let Some(tool) = Self::current().filter(|tool| tool.pid == process::id()) else { return };
        tool.relays().iter().for_each(|relay| relay.close());
        tool.tracers.iter().flatten().for_each(Tracer::close);
        tool.events.finish();
    }

    pub fn current() -> Option<&'static Self> {
        *read(&CURRENT)
    }

    pub fn gpu(&self, agent: hsa_agent_t) -> Option<&'static Gpu> {
        self.gpus.iter().find(|gpu| gpu.agent.handle == agent.handle)
    }

    pub fn tracer(&self, gpu: &Gpu) -> Option<&Tracer> {
        self.tracers.get(gpu.index as usize)?.as_ref()
    }

    /// Where the memory of a pool, or of the region with the same handle, lies.
    pub fn home(&self, pool: u64) -> Home {
        let owner = self.gpus.iter().find(|gpu| gpu.pools.iter().any(|own| own.handle == pool));
        owner.map_or(Home::Host, |gpu| Home::Gpu(gpu.index))
    }

    /// The program is about to use a GPU, and may then take all its memory.
    pub fn prepare(&self, gpu: u32) {
        self.tracers[gpu as usize].iter().for_each(Tracer::prepare);
    }

    /// Gives the queue that the program is to use in place of `hardware`. That is itself if it cannot be watched.
    ///
    /// # Safety
    ///
    /// `hardware` is a new queue of AQL packets on `gpu`.
    pub unsafe fn adopt(&'static self, gpu: &'static Gpu, hardware: *mut hsa_queue_t) -> *mut hsa_queue_t {
        self.prepare(gpu.index);
        // SAFETY: as the caller promises, and the program's call to destroy it closes the relay first.
        let (ring, queue) = unsafe { (Ring::new(self.runtime, hardware), (*hardware).id) };
        match ring.map_err(explain).and_then(|ring| self.start_relay(gpu, queue, ring)) {
            Ok(relay) => {
                self.launchers.saw_queue();
                self.events.queue(Kind::QueueCreate, queue, gpu);
                let front = relay.front.raw();
                write(&self.relays).insert(relay.front.doorbell(), relay);
                front
            }
            Err(reason) => {
                self.launchers.problem(format!(
                    "the kernels of one queue on GPU {} were not seen: {reason}",
                    gpu.index
                ));
                hardware
            }
        }
    }

    fn start_relay(
        &'static self,
        gpu: &'static Gpu,
        queue: u64,
        hardware: Ring,
    ) -> Result<Arc<Relay>, String> {
        let front = SoftQueue::standing_for(self.runtime, gpu, &hardware).map_err(explain)?;
        let Self { runtime, code, ref events, launchers, .. } = *self;
        let in_flight =
            launchers.catcher.map(|_| InFlight::new(runtime, gpu)).transpose().map_err(explain)?;
        let watch = Watch { queue, gpu, code, events, launchers, tracer: self.tracer(gpu), in_flight };
        Relay::start(front, hardware, watch).map_err(explain)
    }

    /// Stops watching a queue that the program is about to destroy.
    pub fn abandon(&self, relay: &Relay) {
        write(&self.relays).remove(&relay.front.doorbell());
        relay.close();
        self.events.queue(Kind::QueueDestroy, relay.watch.queue, relay.watch.gpu);
    }

    pub fn relay_with_doorbell(&self, signal: hsa_signal_t) -> Option<Arc<Relay>> {
        read(&self.relays).get(&signal.handle).cloned()
    }

    /// The relay at either end of which this queue lies.
    pub fn relay_of(&self, queue: *const hsa_queue_t) -> Option<Arc<Relay>> {
        let has_queue =
            |relay: &&Arc<Relay>| [relay.front.raw(), relay.hardware.raw()].contains(&queue.cast_mut());
        read(&self.relays).values().find(has_queue).cloned()
    }

    fn relays(&self) -> Vec<Arc<Relay>> {
        read(&self.relays).values().cloned().collect()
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
                tracer.prepare();
                tracer.save_code_object(&code_object, code.elf);
            }
            self.launchers.catcher.inspect(|catcher| catcher.announce_code());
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
        if let Some(catcher) = self.launchers.catcher {
            let relays = self.relays();
            let watches = relays.iter().map(|relay| &relay.watch);
            let affected = watches.filter(|watch| gpu.is_none_or(|gpu| gpu.index == watch.gpu.index));
            catcher.post(self.runtime, gpu, cause, affected.flat_map(|watch| &watch.in_flight));
        }
        if let Some(tracer) = gpu.and_then(|gpu| self.tracer(gpu)) {
            tracer.faulted(cause);
        }
    }
}
