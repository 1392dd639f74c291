use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use wavetap_capture::fault::Cause;
use wavetap_capture::{self as capture, Dispatch};

use super::capture::Capture;
use super::job::{Job, Tracing};
use super::place;
use super::rig::Rig;
use super::worker::{Line, Stopped, Worker};
use crate::code::{Code, CodeObject};
use crate::launch::Launch;
use crate::message::{explain, summary, tell};
use crate::packet::Packet;
use crate::runtime::{Gpu, Runtime};
use crate::sync::lock;

/// What is to be done with a dispatch that does not go through as it is.
#[derive(Clone, Copy)]
pub enum Choice {
    Trace {
        iteration: u64,
    },
    /// It must not run beside a traced one.
    Serialize,
}

/// Decides which of a GPU's dispatches are traced, and sets each one up.
pub struct Tracer {
    runtime: &'static Runtime,
    code: &'static Code,
    capture: &'static Capture,
    agent: &'static Gpu,
    gpu: capture::Gpu,
    is_selected: bool,
    /// Since which resume, and how many dispatches are still to be traced because they follow a chosen one.
    followers: Mutex<(u32, u32)>,
    stopped: Stopped,
    /// Neither is made before it is needed: a program may see eight GPUs and use one.
    equipment: Mutex<Option<Equipment>>,
    worker: Mutex<Option<Worker>>,
    is_prepared: AtomicBool,
    has_failed_to_serialize: AtomicBool,
}

struct Equipment {
    rig: Result<Arc<Rig>, String>,
    /// What the user is told when the GPU is first traced.
    cautions: Vec<String>,
}

impl Tracer {
    pub fn new(
        runtime: &'static Runtime,
        code: &'static Code,
        capture: &'static Capture,
        agent: &'static Gpu,
    ) -> Option<Self> {
        let is_selected = capture.request.selection.wants_gpu(agent.index);
        if let Err(error) = &agent.target
            && is_selected
        {
            capture.problem(format!("GPU {} cannot be traced: {error}", agent.index));
        }
        let gpu = agent.description()?;
        capture.add_gpu(&gpu);
        let (followers, stopped, equipment, worker, is_prepared, has_failed_to_serialize) =
            Default::default();
        Some(Self {
            runtime,
            code,
            capture,
            agent,
            gpu,
            is_selected,
            followers,
            stopped,
            equipment,
            worker,
            is_prepared,
            has_failed_to_serialize,
        })
    }

    /// Allocates the buffers while there is memory. If that fails, the first chosen dispatch tries again.
    pub fn prepare(&self) {
        // A tool that was loaded before us may come back here through the hooks.
        if self.is_selected && !self.is_prepared.swap(true, Ordering::Relaxed) {
            let mut slot = lock(&self.equipment);
            *slot = slot.take().or_else(|| Some(self.equip()).filter(|equipment| equipment.rig.is_ok()));
        }
    }

    /// Saves it now, since the program may free the file as soon as it is loaded.
    pub fn save_code_object(&self, code: &CodeObject, elf: Option<&[u8]>) {
        let mut entry = capture::CodeObject::new(code.id, &self.gpu, code.address, code.size);
        entry.uri.clone_from(&code.uri);
        match elf {
            _ if !self.is_selected => {}
            Some(elf) => self.capture.check(self.capture.recorder.save_code_object(entry, elf)),
            None => self.capture.problem(format!("the runtime does not show the code object {}", code.uri)),
        }
    }

    /// None for a dispatch that goes through as it is. That path allocates nothing.
    pub fn choose(&self, Launch { kernel, .. }: &Launch) -> Option<Choice> {
        let selection = &self.capture.request.selection;
        let is_wanted = *kernel.wanted.get_or_init(|| {
            let matched = selection.wants_kernel(&kernel.symbol, kernel.name());
            self.capture.check(self.capture.recorder.add_kernel(kernel.name(), &self.gpu, matched));
            matched
        });
        let resume = self.capture.window_of_launch().filter(|_| self.is_selected)?;
        let (iteration, mut followers) = (kernel.count_launch(resume), lock(&self.followers));
        if is_wanted && selection.iterations.contains(iteration) {
            *followers = (resume, selection.consecutive.saturating_sub(1));
        } else if followers.0 == resume && followers.1 > 0 {
            followers.1 -= 1;
        } else {
            return self.capture.request.serialize_all.then_some(Choice::Serialize);
        }
        Some(Choice::Trace { iteration })
    }

    /// The packets that take a dispatch's place, unless it has to go through as it is after all.
    pub fn bracket(
        &self,
        line: Line,
        launch: &Launch,
        choice: Choice,
        packet: Packet,
    ) -> Option<Vec<Packet>> {
        let Choice::Trace { iteration } = choice else { return self.serialize(line, launch, packet) };
        let mut dispatch = Dispatch::new(launch.id, &self.gpu, launch.kernel.name());
        (dispatch.iteration, dispatch.queue) = (iteration, launch.queue);
        (dispatch.grid, dispatch.workgroup) = (launch.extent.grid, launch.extent.workgroup);
        self.trace(line, &mut dispatch, packet)
            .inspect_err(|reason| self.capture.fail(&dispatch, reason))
            .ok()
    }

    pub fn faulted(&self, cause: Cause) {
        let reason = format!("there was {}", summary(Some(self.gpu.index), cause));
        self.capture.problem(format!("{reason}; `wavetap catch` reports the cause"));
        self.stopped.get_or_init(|| reason);
    }

    /// Ends all use of the runtime, and frees what the GPU no longer needs.
    pub fn close(&self) {
        self.stopped.get_or_init(|| "the program shut the runtime down before the kernel ended".into());
        if let Some(worker) = lock(&self.worker).take() {
            worker.close();
        }
        lock(&self.equipment).take();
    }

    fn serialize(&self, line: Line, launch: &Launch, packet: Packet) -> Option<Vec<Packet>> {
        if self.stopped.get().is_some() {
            return None;
        }
        let report = |reason: &String| {
            if !self.has_failed_to_serialize.swap(true, Ordering::Relaxed) {
                let (id, gpu) = (launch.id, self.gpu.index);
                self.capture.problem(format!(
                    "from dispatch {id} on, kernels on GPU {gpu} may run beside a traced one: {reason}"
                ));
            }
        };
        self.enqueue(line, None, packet).inspect_err(report).ok()
    }

    fn trace(&self, line: Line, dispatch: &mut Dispatch, packet: Packet) -> Result<Vec<Packet>, String> {
        let rig = self.rig()?;
        let markers = rig.markers(&self.code.loaded_on(self.gpu.index)).map_err(explain)?;
        dispatch.counters = rig.trace.plan().counters().map(ToString::to_string).collect();
        dispatch.code_objects.clone_from(&markers.ids);
        self.capture.check(self.capture.recorder.begin_dispatch(dispatch));
        self.enqueue(line, Some(Tracing { dispatch: dispatch.clone(), rig, markers }), packet)
    }

    fn rig(&self) -> Result<Arc<Rig>, String> {
        let (mut slot, gpu) = (lock(&self.equipment), self.gpu.index);
        if let Some(reason) = self.stopped.get() {
            return Err(reason.clone());
        }
        let equipment = slot.get_or_insert_with(|| self.equip());
        equipment
            .cautions
            .drain(..)
            .for_each(|caution| self.capture.caution(format!("GPU {gpu}: {caution}")));
        equipment.rig.clone().inspect_err(|reason| {
            tell(format_args!("GPU {gpu} cannot be traced: {reason}"));
            self.stopped.get_or_init(|| reason.clone());
        })
    }

    fn equip(&self) -> Equipment {
        match place::plan(self.agent, &self.capture.options, self.capture.request.pinned) {
            Ok((plan, cautions)) => {
                Equipment { rig: Rig::new(self.runtime, self.agent, plan).map(Arc::new), cautions }
            }
            Err(reason) => Equipment { rig: Err(reason), cautions: Vec::new() },
        }
    }

    fn enqueue(&self, line: Line, tracing: Option<Tracing>, packet: Packet) -> Result<Vec<Packet>, String> {
        let job = Job::new(self.runtime, self.agent, tracing).map_err(explain)?;
        let mut slot = lock(&self.worker);
        let worker = match &mut *slot {
            Some(worker) => worker,
            None => slot.insert(Worker::start(
                self.runtime,
                self.capture,
                self.gpu.index,
                Arc::clone(&self.stopped),
            )?),
        };
        worker.accept(line, job, packet)
    }
}
