//! From save areas to waves, workgroups and dispatches.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use wavetap_core::GpuAddress;

use super::{
    AgentId, Damage, DispatchId, KNOWN_ABI, Process, Queue, QueueId, QueueKind, WaveId, WorkgroupId,
    next_number,
};
use crate::memory::after;
use crate::{
    Architecture, DispatchPacket, Error, KernelDescriptor, LaunchInfo, Memory, Overlay, SaveAreaFlaw,
    StopReasons, Wave, WaveContext, WaveRecord, WaveState,
};

/// Each wave takes four bytes of control stack, and eight of the largest GPUs hold 80,000.
const MOST_STACK_BYTES: u64 = 2 << 20;
/// What an area costs on top of its stack, so that empty ones are bounded too.
const AREA_OVERHEAD: u64 = 4;

/// A kernel launch that has waves.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Dispatch {
    /// Its number.
    pub id: DispatchId,
    /// Its queue.
    pub queue: QueueId,
    /// How many packets the queue was given before it.
    pub packet_id: u64,
    /// If set, the queue's pointers are not in the core, and `packet_id` is only its slot in the ring.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub packet_id_is_slot: bool,
    /// Its packet.
    #[serde(flatten)]
    pub packet: DispatchPacket,
    /// The kernel's first instruction, if its descriptor is in memory.
    pub kernel_entry_address: Option<GpuAddress>,
}

/// A workgroup that has waves.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Workgroup {
    /// Its number.
    pub id: WorkgroupId,
    /// Its dispatch, if its waves know it.
    pub dispatch: Option<DispatchId>,
    /// Its queue.
    pub queue: QueueId,
    /// Its place in the grid, if its waves know it.
    pub coord: Option<[u32; 3]>,
}

/// What is known of a wave without looking at it again.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SavedWave {
    /// Its number. The numbers of the waves that are left out are not used again.
    pub id: WaveId,
    /// Its GPU.
    pub agent: AgentId,
    /// Its queue.
    pub queue: QueueId,
    /// Its dispatch, if it knows it.
    pub dispatch: Option<DispatchId>,
    /// Its workgroup.
    pub workgroup: WorkgroupId,
    /// Its workgroup's place in the grid and its own in the workgroup, if it knows them.
    pub launch: Option<LaunchInfo>,
    /// Why it had stopped; nothing if it was running.
    pub stop_reasons: StopReasons,
    /// Whether it had halted itself.
    pub is_halted: bool,
    /// Its next instruction.
    pub pc: GpuAddress,
    /// Its active lanes.
    pub exec: u64,
    /// Where it is saved.
    pub record: WaveRecord,
    context: WaveContext,
}

impl SavedWave {
    /// Its registers and memory as a debugger shows them: adopted and stopped. Writes stay in the overlay.
    pub fn open<M: Memory>(&self, memory: M) -> Result<Wave<Overlay<M>>, Error> {
        let mut wave = Wave::new(self.record, self.context, Overlay::new(memory));
        wave.adopt(self.id.0.into())?;
        wave.set_state(WaveState::Stop)?;
        Ok(wave)
    }
}

pub(super) struct WaveFinder<'a, M> {
    process: &'a mut Process,
    memory: &'a M,
    dispatches: BTreeMap<(QueueId, u64), Option<DispatchId>>,
    /// The workgroup that the last record left open.
    workgroup: Option<WorkgroupId>,
    waves_seen: u32,
    stack_bytes: u64,
}

impl<'a, M: Memory> WaveFinder<'a, M> {
    pub fn new(process: &'a mut Process, memory: &'a M) -> Self {
        Self { process, memory, dispatches: BTreeMap::new(), workgroup: None, waves_seen: 0, stack_bytes: 0 }
    }

    pub fn search_queues(mut self) {
        let queues = self.process.queues.clone();
        for queue in queues.iter().filter(|queue| queue.kind == QueueKind::HsaAql) {
            let Some(agent) = queue.agent.get(self.process) else { continue };
            let Some(architecture) = agent.architecture else { continue };
            let abi_version = self.process.abi_version.unwrap_or(*KNOWN_ABI.end());
            let mut context = WaveContext::new(abi_version, agent.ttmp_setup);
            context.scratch = queue.scratch;
            for xcc in 0..agent.xcc_count {
                if self.stack_bytes > MOST_STACK_BYTES {
                    return self.process.damage.push(Damage::TooManyWaves { queue: queue.id });
                }
                self.search_area(architecture, queue, xcc, context);
            }
        }
        let with_waves: BTreeSet<_> = self.process.waves.iter().map(|wave| wave.queue).collect();
        let queues = queues.iter().filter(|queue| queue.packets.is_none() && with_waves.contains(&queue.id));
        let queues: Vec<_> = queues.map(|queue| queue.id).collect();
        if !queues.is_empty() {
            self.process.damage.push(Damage::NoQueuePointers { queues });
        }
    }

    fn search_area(&mut self, architecture: Architecture, queue: &Queue, xcc: u32, mut context: WaveContext) {
        let address = after(queue.save_area, u64::from(xcc) * u64::from(queue.save_area_size_per_xcc));
        let area = architecture.read_save_area(self.memory, address, xcc);
        self.stack_bytes += u64::from(area.stack_bytes) + AREA_OVERHEAD;
        let has_host_memory = self.process.abi_version.is_some();
        let flaws = area.flaws.into_iter();
        let news = flaws.filter(|flaw| has_host_memory || !matches!(flaw, SaveAreaFlaw::Missing { .. }));
        self.process.damage.extend(news.map(|flaw| Damage::SaveArea { queue: queue.id, xcc, address, flaw }));

        self.workgroup = None;
        for record in area.records {
            if record.is_first_wave() {
                (self.workgroup, context.lds) = (None, record.lds());
            }
            self.waves_seen += 1;
            let wave = WaveId(self.waves_seen);
            if let Err(cause) = self.add_wave(wave, queue, record, context) {
                self.process.damage.push(Damage::CorruptWave {
                    wave,
                    address: record.bounds().address,
                    cause,
                });
            }
            if record.is_last_wave() {
                (self.workgroup, context.lds) = (None, None);
            }
        }
    }

    fn add_wave(
        &mut self,
        id: WaveId,
        queue: &Queue,
        record: WaveRecord,
        context: WaveContext,
    ) -> Result<(), Error> {
        let mut wave = Wave::new(record, context, Overlay::new(self.memory));
        let launch = wave.launch_info()?;
        wave.adopt(id.0.into())?;
        let (pc, is_halted) = (wave.pc()?, wave.is_halted()?);
        if !pc.0.is_multiple_of(record.architecture().instruction_alignment()) {
            return Err(Error::Misaligned(pc));
        }
        let dispatch = launch.and_then(|launch| self.dispatch(id, queue, launch.packet_slot));
        let workgroup = self.workgroup(queue.id, dispatch, launch);
        let entry = dispatch.and_then(|dispatch| dispatch.get(self.process)?.kernel_entry_address);
        if is_halted && entry == Some(pc) && wave.state()? != WaveState::Stop {
            return Ok(());
        }
        if wave.has_released_vgprs()? {
            self.process.damage.push(Damage::ReleasedVgprs { wave: id });
        }
        self.process.waves.push(SavedWave {
            id,
            agent: queue.agent,
            queue: queue.id,
            dispatch,
            workgroup,
            launch,
            stop_reasons: wave.stop_reasons()?,
            is_halted,
            pc,
            exec: wave.exec()?,
            record,
            context,
        });
        Ok(())
    }

    fn workgroup(
        &mut self,
        queue: QueueId,
        dispatch: Option<DispatchId>,
        launch: Option<LaunchInfo>,
    ) -> WorkgroupId {
        *self.workgroup.get_or_insert_with(|| {
            let id = WorkgroupId(next_number(&self.process.workgroups));
            let coord = launch.map(|launch| launch.workgroup);
            self.process.workgroups.push(Workgroup { id, dispatch, queue, coord });
            id
        })
    }

    fn dispatch(&mut self, wave: WaveId, queue: &Queue, slot: u32) -> Option<DispatchId> {
        let packet_id = match queue.packets {
            Some(_) => queue.packet_in_slot(slot),
            None => Some(u64::from(slot)).filter(|&slot| slot < queue.slots()),
        };
        let found = packet_id.and_then(|id| Some((id, queue.packet_address(id)?)));
        let Some((packet_id, address)) = found else {
            self.process.damage.push(Damage::NoPacket { wave, queue: queue.id, slot });
            return None;
        };
        if let Some(&known) = self.dispatches.get(&(queue.id, packet_id)) {
            return known;
        }
        // A packet that is missing is reported for its first wave only.
        self.dispatches.insert((queue.id, packet_id), None);
        let damage = &mut self.process.damage;
        let packet = DispatchPacket::read(self.memory, address)
            .map_err(|cause| damage.push(Damage::MissingPacket { wave, cause }))
            .ok()?;
        let id = DispatchId(next_number(&self.process.dispatches));
        let kernel_entry_address = KernelDescriptor::read(self.memory, packet.kernel_descriptor_address)
            .map(|descriptor| descriptor.entry_address)
            .map_err(|cause| damage.push(Damage::MissingDescriptor { dispatch: id, cause }))
            .ok();
        self.process.dispatches.push(Dispatch {
            id,
            queue: queue.id,
            packet_id,
            packet_id_is_slot: queue.packets.is_none(),
            packet,
            kernel_entry_address,
        });
        self.dispatches.insert((queue.id, packet_id), Some(id));
        Some(id)
    }
}
