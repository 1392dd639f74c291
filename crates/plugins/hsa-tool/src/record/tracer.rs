use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex};

use wavetap_capture::fault::Cause;
use wavetap_capture::{self as capture, Dispatch};

use super::Capture;
use super::job::{Job, Tracing};
use super::rig::Rig;
use super::worker::{Stopped, Worker};
use crate::code::CodeObject;
use crate::message::{explain, summary, tell};
use crate::packet::Packet;
use crate::queue::Launch;
use crate::runtime::Gpu;
use crate::sync::lock;
use crate::tool::Tool;

/// The packets that take the place of a dispatch.
pub struct Bracket {
    pub packets: Vec<Packet>,
    pub traced: bool,
}

/// Decides which of a GPU's dispatches are traced, and sets each one up.
pub struct Tracer {
    capture: &'static Capture,
    gpu: capture::Gpu,
    is_selected: bool,
    /// How many dispatches are still to be traced because they follow a chosen one.
    followers: AtomicU32,
    stopped: Stopped,
    /// Neither is made before it is needed: a program may see eight GPUs and use one.
    rig: Mutex<Option<Arc<Rig>>>,
    worker: Mutex<Option<Worker>>,
}

impl Tracer {
    pub fn new(capture: &'static Capture, gpu: &Gpu) -> Option<Self> {
        let is_selected = capture.request.selection.wants_gpu(gpu.index);
        if let Err(error) = &gpu.target
            && is_selected
        {
            capture.problem(format!("GPU {} cannot be traced: {error}", gpu.index));
        }
        let gpu = gpu.description()?;
        capture.add_gpu(&gpu);
        let (followers, stopped, rig, worker) = Default::default();
        Some(Self { capture, gpu, is_selected, followers, stopped, rig, worker })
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

    /// None for a dispatch that goes through as it is. That path takes no lock and allocates nothing.
    pub fn bracket(&self, tool: &'static Tool, launch: &Launch, packet: Packet) -> Option<Bracket> {
        let iteration = launch.kernel.count_launch();
        if self.chooses(launch, iteration) {
            let mut dispatch = Dispatch::new(launch.id, &self.gpu, launch.kernel.name());
            (dispatch.iteration, dispatch.queue) = (iteration, launch.queue);
            (dispatch.grid, dispatch.workgroup) = (launch.extent.grid, launch.extent.workgroup);
            let packets = self.trace(tool, &mut dispatch, packet);
            let packets = packets.inspect_err(|reason| self.capture.fail(&dispatch, reason)).ok()?;
            return Some(Bracket { packets, traced: true });
        }
        if self.capture.request.serialize_all && self.is_selected && self.stopped.get().is_none() {
            return Some(Bracket { packets: self.enqueue(tool, None, packet).ok()?, traced: false });
        }
        None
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
        lock(&self.rig).take();
    }

    fn chooses(&self, Launch { kernel, .. }: &Launch, iteration: u64) -> bool {
        let selection = &self.capture.request.selection;
        let is_wanted = *kernel.wanted.get_or_init(|| {
            let matched = selection.wants_kernel(&kernel.symbol, kernel.name());
            self.capture.check(self.capture.recorder.add_kernel(kernel.name(), &self.gpu, matched));
            matched && self.is_selected
        });
        if is_wanted && selection.iterations.contains(iteration) {
            self.followers.store(selection.consecutive.saturating_sub(1), Ordering::Relaxed);
            return true;
        }
        self.followers.fetch_update(Ordering::Relaxed, Ordering::Relaxed, |left| left.checked_sub(1)).is_ok()
    }

    fn trace(
        &self,
        tool: &'static Tool,
        dispatch: &mut Dispatch,
        packet: Packet,
    ) -> Result<Vec<Packet>, String> {
        let rig = self.rig(tool)?;
        let markers = rig.markers(&tool.code.loaded_on(self.gpu.index)).map_err(explain)?;
        dispatch.counters = rig.trace.plan().counters().map(ToString::to_string).collect();
        dispatch.code_objects.clone_from(&markers.ids);
        self.capture.check(self.capture.recorder.begin_dispatch(dispatch));
        self.enqueue(tool, Some(Tracing { dispatch: dispatch.clone(), rig, markers }), packet)
    }

    fn rig(&self, tool: &'static Tool) -> Result<Arc<Rig>, String> {
        let mut slot = lock(&self.rig);
        if let Some(reason) = self.stopped.get() {
            return Err(reason.clone());
        }
        if let Some(rig) = &*slot {
            return Ok(Arc::clone(rig));
        }
        let rig = Rig::new(&tool.runtime, tool.gpu_at(self.gpu.index), &self.capture.options).inspect_err(
            |reason| {
                tell(format_args!("GPU {} cannot be traced: {reason}", self.gpu.index));
                self.stopped.get_or_init(|| reason.clone());
            },
        )?;
        rig.trace.plan().cautions().into_iter().for_each(tell);
        Ok(Arc::clone(slot.insert(Arc::new(rig))))
    }

    fn enqueue(
        &self,
        tool: &'static Tool,
        tracing: Option<Tracing>,
        packet: Packet,
    ) -> Result<Vec<Packet>, String> {
        let job = Arc::new(Job::new(&tool.runtime, tool.gpu_at(self.gpu.index), tracing).map_err(explain)?);
        let mut slot = lock(&self.worker);
        let worker = match &mut *slot {
            Some(worker) => worker,
            None => slot.insert(
                Worker::start(self.capture, self.gpu.index, Arc::clone(&self.stopped)).map_err(explain)?,
            ),
        };
        worker.expect(&job).map_err(explain)?;
        Ok(job.packets(packet))
    }
}
