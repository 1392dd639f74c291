//! The trap temporaries, through which the hardware, the trap handler and a debugger talk.

use wavetap_core::GpuAddress;

use super::Wave;
use crate::field::Field;
use crate::memory::after;
use crate::{DispatchPacket, Error, Memory, MemoryMut, Region, Register};

const HANDLER_WORD: Register = Register::ttmp(6);
pub(super) const STOPPED: Field = Field::bit(HANDLER_WORD, 30);
pub(super) const HALTED_BEFORE_STOP: Field = Field::bit(HANDLER_WORD, 29);
pub(super) const TRAP_ID: Field = Field::range(HANDLER_WORD, 25, 28);
const PARKED_PC_HIGH: Field = Field::range(Register::ttmp(11), 7, 22);

/// From this version on, the trap handler shows that it ran, and ttmp6 can mark a bare launch.
const MARKING_ABI: u32 = 10;

/// What the hardware notes in a wave's ttmp registers when it launches it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LaunchInfo {
    /// The slot of the dispatch packet in its queue's ring.
    pub packet_slot: u32,
    /// The ids of its workgroup.
    pub workgroup: [u32; 3],
    /// Its number within the workgroup.
    pub position: u32,
}

impl LaunchInfo {
    /// The address of the dispatch packet, if the ring has such a slot.
    pub fn packet_address(&self, ring: Region) -> Option<GpuAddress> {
        let offset = u64::from(self.packet_slot) * DispatchPacket::SIZE;
        (offset + DispatchPacket::SIZE <= ring.size).then(|| after(ring.address, offset))
    }
}

impl<M: Memory> Wave<M> {
    /// Its dispatch, workgroup and position, unless it was launched without ttmp set-up.
    pub fn launch_info(&self) -> Result<Option<LaunchInfo>, Error> {
        if !self.are_launch_ttmps_valid()? {
            return Ok(None);
        }
        let layout = &self.architecture().family.ttmps;
        let [x, y, z] = layout.workgroup.map(|id| self.field(id));
        let has_yz = layout.workgroup_yz_valid.is_none() || self.is_set(layout.workgroup_yz_valid)?;
        Ok(Some(LaunchInfo {
            packet_slot: self.field(layout.packet_slot)?,
            workgroup: if has_yz { [x?, y?, z?] } else { [x?, 0, 0] },
            position: self.field(layout.position)?,
        }))
    }

    /// The id that a debugger gave it, if one did. Under a runtime that does not clear ttmp4 and
    /// ttmp5 at launch, a wave that no debugger has seen may show garbage.
    pub fn id(&self) -> Result<Option<u64>, Error> {
        if !self.are_handler_ttmps_initialized()? {
            return Ok(None);
        }
        Ok(Some(self.scalar(Register::WAVE_ID)?).filter(|&id| id != 0))
    }

    /// Whether the hardware filled the ttmps when it launched this wave.
    pub fn are_launch_ttmps_valid(&self) -> Result<bool, Error> {
        let is_marked_bare = self.context.abi_version >= MARKING_ABI
            && self.are_handler_ttmps_initialized()?
            && self.is_set(self.architecture().family.ttmps.launched_bare)?;
        Ok(self.context.ttmp_setup && !is_marked_bare)
    }

    /// Whether the ttmps that belong to the trap handler are marked as free of garbage. They always
    /// are on GPUs that fill them along with the others at launch.
    pub fn are_handler_ttmps_initialized(&self) -> Result<bool, Error> {
        let ready = self.architecture().family.ttmps.handler_ready;
        Ok(ready.is_none() || self.is_set(ready)?)
    }

    /// Whether the wave waits elsewhere, with its real PC in ttmp registers.
    pub fn is_parked(&self) -> Result<bool, Error> {
        Ok(self.parks() && self.is_stopped()?)
    }

    /// The PC that was put aside when the wave was last parked.
    pub fn parked_pc(&self) -> Result<GpuAddress, Error> {
        let low = self.word(self.architecture().family.ttmps.parked_pc_low)?;
        Ok(GpuAddress(u64::from(self.field(PARKED_PC_HIGH)?) << 32 | u64::from(low)))
    }

    pub(super) fn parks(&self) -> bool {
        self.architecture().parks_stopped_waves(self.context.abi_version)
    }
}

impl<M: MemoryMut> Wave<M> {
    /// Makes the ttmps of a newly seen wave trustworthy and gives it an id. Until then, its state
    /// and stop reasons may be garbage. Read [`launch_info`](Self::launch_info) first.
    pub fn adopt(&mut self, id: u64) -> Result<(), Error> {
        if !self.context.ttmp_setup {
            self.initialize_launch_ttmps()?;
        }
        if !self.are_handler_ttmps_initialized()? {
            self.initialize_handler_ttmps()?;
        }
        self.record_ttmp_setup(self.context.ttmp_setup)?;
        self.set_scalar(Register::WAVE_ID, id)
    }

    /// Clears the ttmps that the hardware would have filled at launch.
    pub fn initialize_launch_ttmps(&mut self) -> Result<(), Error> {
        let layout = &self.architecture().family.ttmps;
        for &field in layout.launch_fields {
            self.set(field, 0_u32)?;
        }
        if layout.handler_ready.is_none() { self.clear_handler_garbage() } else { Ok(()) }
    }

    /// Clears the ttmps that belong to the trap handler, and marks them as initialised.
    pub fn initialize_handler_ttmps(&mut self) -> Result<(), Error> {
        let Some(ready) = self.architecture().family.ttmps.handler_ready else { return Ok(()) };
        self.clear_handler_garbage()?;
        self.set_scalar(Register::WAVE_ID, 0)?;
        self.set(ready, true)
    }

    /// Notes in the wave whether the hardware filled its ttmps, where there is a bit for that.
    pub fn record_ttmp_setup(&mut self, enabled: bool) -> Result<(), Error> {
        if self.context.abi_version < MARKING_ABI {
            return Ok(());
        }
        self.set(self.architecture().family.ttmps.launched_bare, !enabled)
    }

    /// Puts a PC aside for a parked wave. Only its low 48 bits are kept.
    pub fn set_parked_pc(&mut self, pc: GpuAddress) -> Result<(), Error> {
        self.set_word(self.architecture().family.ttmps.parked_pc_low, pc.0 as u32)?;
        self.set(PARKED_PC_HIGH, (pc.0 >> 32) as u32)
    }

    /// Keeps what the trap handler wrote, if it shows that it ran.
    fn clear_handler_garbage(&mut self) -> Result<(), Error> {
        let handler_ran = self.context.abi_version >= MARKING_ABI
            && self.is_set(self.architecture().family.flags.handler_entered)?;
        let written = STOPPED.mask() | HALTED_BEFORE_STOP.mask() | TRAP_ID.mask();
        self.set_word(HANDLER_WORD, if handler_ran { self.word(HANDLER_WORD)? & written } else { 0 })
    }
}
