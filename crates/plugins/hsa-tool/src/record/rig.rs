use std::sync::{Arc, Mutex};

use wavetap_att::{EngineTrace, Marker, Markers, Plan, Status, Trace, Transfer};
use wavetap_capture::EngineStatus;
use wavetap_core::GpuAddress;

use crate::code::CodeObject;
use crate::message::explain;
use crate::packet::Packet;
use crate::runtime::{Allocation, Gpu, GpuMemory, PrivateQueue, Runtime, Signal};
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

/// Waits for a signal to fall to 0, or says why it gave up.
pub type Wait<'a> = &'a mut dyn FnMut(&Signal) -> Result<(), String>;

/// The buffers and the queue that trace one GPU. They serve every traced dispatch in turn.
pub struct Rig {
    /// Drains and reads the engines. Nothing of the program can stand before that here, and a tracer that
    /// hangs blocks no queue of the program.
    queue: PrivateQueue,
    done: Signal,
    transfer: Mutex<Transfer<Allocation>>,
    pub trace: Trace<Allocation>,
    memory: GpuMemory,
    markers: Mutex<Option<Arc<MarkerSet>>>,
}

impl Rig {
    pub fn new(runtime: &'static Runtime, gpu: &Gpu, plan: Plan) -> Result<Self, String> {
        let memory = GpuMemory::new(runtime, gpu).map_err(explain)?;
        Ok(Self {
            transfer: Mutex::new(Transfer::new(&memory, plan.gpu()).map_err(explain)?),
            trace: Trace::new(&memory, plan).map_err(explain)?,
            queue: PrivateQueue::new(runtime, gpu).map_err(explain)?,
            done: Signal::new(runtime, 0).map_err(explain)?,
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

    /// Drains a halted trace, and says what each engine has recorded.
    pub fn drain(&self, wait: Wait<'_>) -> Result<Vec<EngineTrace>, String> {
        self.run(self.trace.drain_packet().into(), wait)?;
        self.trace.read_back().map_err(explain)
    }

    /// Brings an engine's trace to the host.
    pub fn fetch(&self, engine: &EngineTrace, wait: Wait<'_>) -> Result<Recording, String> {
        let mut bytes = Vec::from_iter(engine.header.into_iter().flatten());
        let (header, size) = (bytes.len(), engine.size as usize);
        // The program may have left little host memory, and running out would abort it.
        bytes.try_reserve_exact(size).map_err(explain)?;
        bytes.resize(header + size, 0);
        let (mut transfer, mut from) = (lock(&self.transfer), self.trace.address_of(engine));
        for piece in bytes[header..].chunks_mut(Transfer::<Allocation>::MAX) {
            let packet = transfer.packet(from, piece.len()).map_err(explain)?;
            self.run(Packet::from(packet).with_system_fences(), wait)?;
            transfer.read(piece).map_err(explain)?;
            from = GpuAddress(from.0 + piece.len() as u64);
        }
        let status = match engine.status {
            Status::Complete => EngineStatus::Complete,
            Status::Full => EngineStatus::BufferFull,
            Status::MemoryError => EngineStatus::MemoryError,
        };
        Ok(Recording { engine: engine.engine, status, bytes })
    }

    /// Whether its queue has a packet that has not completed.
    pub fn is_busy(&self) -> bool {
        self.done.load() != 0
    }

    fn run(&self, packet: Packet, wait: Wait<'_>) -> Result<(), String> {
        self.done.store(1);
        self.queue.submit(packet.completing(self.done.handle())).map_err(explain)?;
        wait(&self.done)
    }
}
