use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use serde::Serialize;
use wavetap_core::GpuAddress;

use super::{Agent, AgentId, Damage, Exceptions, Process, QueueId, ReadOptions, next_number};
use crate::corefile::{Note, QueueEntry};
use crate::memory::{ReadValue, after};
use crate::{DispatchPacket, Error, Memory, Region, ScratchRing};

/// Offsets from the read index in the runtime's `amd_queue_t`.
const TMPRING_SIZE_OFFSET: u64 = 12;
const SCRATCH_ADDRESS_OFFSET: u64 = 32;

/// What a queue carries. Only AQL queues have waves that can be found.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
#[non_exhaustive]
pub enum QueueKind {
    /// Kernel dispatches.
    HsaAql,
    /// Command processor packets.
    AmdPm4,
    /// Copies.
    AmdSdma,
    /// Copies between GPUs.
    AmdSdmaXgmi,
    /// Something else.
    Unknown,
}

/// A queue of packets for a GPU.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Queue {
    /// Its number.
    pub id: QueueId,
    /// Its GPU.
    pub agent: AgentId,
    /// The driver's id for it.
    pub os_id: u32,
    /// What it carries.
    #[serde(rename = "type")]
    pub kind: QueueKind,
    /// Where its ring is.
    pub address: GpuAddress,
    /// The size of its ring in bytes.
    pub size: u32,
    /// The ids of the packets that were submitted and not yet finished, for an AQL queue in memory.
    pub packets: Option<Range<u64>>,
    /// What the driver saw go wrong.
    pub exceptions: Exceptions,
    #[serde(skip)]
    pub(super) save_area: GpuAddress,
    #[serde(skip)]
    pub(super) save_area_size_per_xcc: u32,
    #[serde(skip)]
    pub(super) scratch: Option<ScratchRing>,
}

impl Queue {
    /// Its ring.
    pub fn ring(&self) -> Region {
        Region { address: self.address, size: self.size.into() }
    }

    /// Where the packet with this id is, or was.
    pub fn packet_address(&self, id: u64) -> Option<GpuAddress> {
        Some(after(self.address, id.checked_rem(self.slots())? * DispatchPacket::SIZE))
    }

    /// The id of the unfinished packet in a slot of the ring.
    pub fn packet_in_slot(&self, slot: u32) -> Option<u64> {
        let (packets, slots) = (self.packets.as_ref()?, self.slots());
        let slot = Some(u64::from(slot)).filter(|&slot| slot < slots)?;
        let id = packets.start.checked_add((slot + slots - packets.start % slots) % slots)?;
        packets.contains(&id).then_some(id)
    }

    pub(super) fn slots(&self) -> u64 {
        u64::from(self.size) / DispatchPacket::SIZE
    }

    fn read(id: QueueId, entry: &QueueEntry, agent: &Agent, memory: &impl Memory) -> Self {
        let kind = match entry.queue_type {
            0 => QueueKind::AmdPm4,
            1 => QueueKind::AmdSdma,
            2 => QueueKind::HsaAql,
            3 => QueueKind::AmdSdmaXgmi,
            _ => QueueKind::Unknown,
        };
        let packets = || Ok::<_, Error>(memory.u64(entry.read_index)?..memory.u64(entry.write_index)?);
        let scratch = || {
            Ok::<_, Error>(ScratchRing {
                address: GpuAddress(memory.u64(after(entry.read_index, SCRATCH_ADDRESS_OFFSET))?),
                tmpring_size: memory.u32(after(entry.read_index, TMPRING_SIZE_OFFSET))?,
                shader_engines: agent.shader_engines,
            })
        };
        Self {
            id,
            agent: agent.id,
            os_id: entry.queue_id,
            kind,
            address: entry.ring,
            size: entry.ring_size,
            packets: packets().ok().filter(|_| kind == QueueKind::HsaAql),
            exceptions: Exceptions::from_bits_truncate(entry.exceptions),
            save_area: entry.save_area,
            save_area_size_per_xcc: entry.save_area_size,
            scratch: scratch().ok(),
        }
    }
}

impl Process {
    pub(super) fn add_queues(&mut self, note: &Note, memory: &impl Memory, options: ReadOptions) {
        let agents: BTreeMap<_, _> = self.agents.iter().map(|agent| (agent.os_id, agent)).collect();
        let mut skipped = BTreeSet::new();
        for entry in &note.queues {
            match agents.get(&entry.gpu_id) {
                None => self.damage.push(Damage::StrayQueue { os_id: entry.queue_id, gpu_id: entry.gpu_id }),
                Some(agent) if agent.architecture.is_some() && (agent.can_be_debugged || options.force) => {
                    self.queues.push(Queue::read(QueueId(next_number(&self.queues)), entry, agent, memory));
                }
                Some(agent) if skipped.insert(agent.id) => {
                    let (id, chip) = (agent.id, agent.chip.clone());
                    self.damage.push(match agent.architecture {
                        None => Damage::UnknownChip { agent: id, chip },
                        Some(_) => Damage::NoDebugSupport { agent: id, chip },
                    });
                }
                Some(_) => {}
            }
        }
    }
}
