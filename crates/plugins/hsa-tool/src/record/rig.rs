use std::sync::{Arc, Mutex};

use wavetap_att::{Marker, Markers, Options, Plan, Status, Trace};
use wavetap_capture::EngineStatus;

use crate::code::CodeObject;
use crate::message::explain;
use crate::packet::Packet;
use crate::runtime::{self, Allocation, Gpu, GpuMemory, PrivateQueue, Runtime, Signal};
use crate::sync::lock;

/// The markers of all the code objects that were loaded at some time.
pub struct MarkerSet {
    pub ids: Vec<u64>,
    chunks: Vec<Markers<Allocation>>,
}

impl MarkerSet {
    pub fn packets(&self) -> impl Iterator<Item = Packet> {
        self.chunks.iter().map(|chunk| chunk.packet().into())
    }
}

/// One engine's trace, as it goes into its file.
pub struct Recording {
    pub engine: u32,
    pub status: EngineStatus,
    pub bytes: Vec<u8>,
}

/// The buffers and the queue that trace one GPU. They serve every traced dispatch in turn.
pub struct Rig {
    /// Drains the engines, so that a tracer that hangs blocks no queue of the program.
    queue: PrivateQueue,
    drained: Signal,
    pub trace: Trace<Allocation>,
    memory: GpuMemory,
    markers: Mutex<Option<Arc<MarkerSet>>>,
}

impl Rig {
    pub fn new(runtime: &'static Runtime, gpu: &Gpu, options: &Options) -> Result<Self, String> {
        let mut traced =
            wavetap_att::Gpu::new(gpu.target.clone().map_err(explain)?, gpu.shape).map_err(explain)?;
        if let Some(clock_hz) = gpu.clock_hz.filter(|&clock_hz| clock_hz != 0) {
            traced = traced.with_clock_hz(clock_hz);
        }
        let plan = Plan::new(&traced, options).map_err(explain)?;
        let memory = GpuMemory::new(runtime, gpu).map_err(explain)?;
        Ok(Self {
            trace: Trace::new(&memory, plan).map_err(explain)?,
            queue: PrivateQueue::new(runtime, gpu).map_err(explain)?,
            drained: Signal::new(runtime, 0).map_err(explain)?,
            memory,
            markers: Mutex::default(),
        })
    }

    /// The markers for these code objects, which are made anew only after a load or an unload.
    ///
    /// Each trace starts with none, so one that has been unloaded is simply left out.
    pub fn markers(&self, loaded: &[CodeObject]) -> Result<Arc<MarkerSet>, wavetap_att::Error> {
        let ids: Vec<_> = loaded.iter().map(|code| code.id).collect();
        let mut cached = lock(&self.markers);
        if let Some(markers) = cached.as_ref().filter(|markers| markers.ids == ids) {
            return Ok(Arc::clone(markers));
        }
        let load =
            |&CodeObject { id, address, size, .. }| Marker::Load { id, address, size, from_start: true };
        let chunks = loaded.chunks(Markers::<Allocation>::MAX).map(|chunk| {
            Markers::new(&self.memory, self.trace.plan().gpu(), &Vec::from_iter(chunk.iter().map(load)))
        });
        let markers = MarkerSet { ids, chunks: chunks.collect::<Result<_, _>>()? };
        Ok(Arc::clone(cached.insert(Arc::new(markers))))
    }

    /// Starts to drain a halted trace, and gives the signal that falls to 0 when that is done.
    pub fn start_drain(&self) -> Result<&Signal, runtime::Error> {
        self.drained.store(1);
        self.queue.submit(Packet::from(self.trace.drain_packet()).completing(self.drained.handle()))?;
        Ok(&self.drained)
    }

    pub fn is_draining(&self) -> bool {
        self.drained.load() != 0
    }

    pub fn read_back(&self) -> Result<Vec<Recording>, wavetap_att::Error> {
        let copy = |engine: wavetap_att::EngineTrace| {
            let mut bytes = Vec::new();
            // The program may have left little host memory, and running out would abort it.
            bytes
                .try_reserve_exact(engine.size as usize + size_of_val(&engine.header))
                .map_err(std::io::Error::from)?;
            self.trace.copy_to(&engine, &mut bytes)?;
            let status = match engine.status {
                Status::Complete => EngineStatus::Complete,
                Status::Full => EngineStatus::BufferFull,
                Status::MemoryError => EngineStatus::MemoryError,
            };
            Ok(Recording { engine: engine.engine, status, bytes })
        };
        self.trace.read_back()?.into_iter().map(copy).collect()
    }
}
