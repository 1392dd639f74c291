//! Register numbers and ids, and what an architecture says about them.

mod catalog;
pub(crate) mod flag_types;
mod flags;

pub use catalog::{RegisterClass, RegisterInfo, RegisterProperties};
pub(crate) use flags::FlagsType;

use crate::{Architecture, ArchitectureId};

/// A register, by the number that amd-dbgapi gives it. Names repeat; numbers do not.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Register(u32);

impl Register {
    /// The memory operand register.
    pub const M0: Self = Self(1313);
    /// The program counter. A parked wave shows its real one here.
    pub const PC: Self = Self(1314);
    pub(crate) const SAVED_STATUS: Self = Self(1315);
    pub(crate) const SAVED_STATE_PRIV: Self = Self(1316);
    /// Rounding modes, and before gfx12 the enabled traps.
    pub const MODE: Self = Self(1317);
    /// Raised exceptions, before gfx12.
    pub const TRAPSTS: Self = Self(1318);
    /// Enabled traps, on gfx12.
    pub const TRAP_CTRL: Self = Self(1319);
    /// Raised memory and debug exceptions, on gfx12.
    pub const EXCP_FLAG_PRIV: Self = Self(1320);
    /// Raised arithmetic exceptions, on gfx12.
    pub const EXCP_FLAG_USER: Self = Self(1321);
    /// The lanes to replay after a page fault, in wave32.
    pub const XNACK_MASK_32: Self = Self(1326);
    /// The lanes to replay after a page fault, in wave64.
    pub const XNACK_MASK_64: Self = Self(1327);
    /// The wave's scratch address; `scratch_base` on gfx12.
    pub const FLAT_SCRATCH: Self = Self(1328);
    /// The low half of [`FLAT_SCRATCH`](Self::FLAT_SCRATCH).
    pub const FLAT_SCRATCH_LO: Self = Self(1330);
    /// The high half of [`FLAT_SCRATCH`](Self::FLAT_SCRATCH).
    pub const FLAT_SCRATCH_HI: Self = Self(1331);
    /// The low half of `exec`.
    pub const EXEC_LO: Self = Self(1332);
    /// The high half of `exec`.
    pub const EXEC_HI: Self = Self(1333);
    /// The low half of `vcc`.
    pub const VCC_LO: Self = Self(1334);
    /// The high half of `vcc`.
    pub const VCC_HI: Self = Self(1335);
    /// The low half of `xnack_mask`.
    pub const XNACK_MASK_LO: Self = Self(1336);
    /// The high half of `xnack_mask`.
    pub const XNACK_MASK_HI: Self = Self(1337);
    /// A pseudo register: `status` as the program sees it, without the traces of being stopped.
    pub const STATUS: Self = Self(1338);
    /// A pseudo register: gfx12's `state_priv` as the program sees it.
    pub const STATE_PRIV: Self = Self(1339);
    /// A pseudo register: the active lanes of a wave32. Writing it updates `status.EXECZ`.
    pub const EXEC_32: Self = Self(1340);
    /// A pseudo register: the active lanes of a wave64. Writing it updates `status.EXECZ`.
    pub const EXEC_64: Self = Self(1341);
    /// A pseudo register: the condition mask of a wave32. Writing it updates `status.VCCZ`.
    pub const VCC_32: Self = Self(1342);
    /// A pseudo register: the condition mask of a wave64. Writing it updates `status.VCCZ`.
    pub const VCC_64: Self = Self(1343);
    /// A pseudo register: the id that a debugger keeps in ttmp4 and ttmp5.
    pub const WAVE_ID: Self = Self(1344);
    /// A pseudo register: the depth of the fork and join stack, which is part of `mode`.
    pub const CSP: Self = Self(1345);
    /// A pseudo register that reads as zero and ignores writes.
    pub const NULL: Self = Self(1346);

    /// `v<index>` with 64 lanes.
    pub const fn vgpr64(index: u8) -> Self {
        Self(index as u32)
    }

    /// `a<index>`.
    pub const fn agpr(index: u8) -> Self {
        Self(256 + index as u32)
    }

    /// `v<index>` with 32 lanes.
    pub const fn vgpr32(index: u8) -> Self {
        Self(512 + index as u32)
    }

    /// `s<index>`, for an index below 128.
    pub const fn sgpr(index: u8) -> Self {
        Self(1024 + index as u32 % 128)
    }

    /// `s<index>` in a wave that keeps `vcc`, `flat_scratch` or `xnack_mask` in that slot.
    pub const fn aliased_sgpr(index: u8) -> Self {
        Self(1152 + index as u32 % 128)
    }

    /// `ttmp<index>`, for an index below 16.
    pub const fn ttmp(index: u8) -> Self {
        Self(1296 + index as u32 % 16)
    }

    /// The register with this number, whether or not any architecture has it.
    pub const fn from_number(number: u32) -> Self {
        Self(number)
    }

    /// Its number.
    pub const fn number(self) -> u32 {
        self.0
    }

    /// Whether it is computed from other registers, and so has no place of its own in a save area.
    pub const fn is_pseudo(self) -> bool {
        Self::STATUS.0 <= self.0 && self.0 <= Self::NULL.0
    }

    /// The second register of a pair.
    pub(crate) const fn next(self) -> Self {
        Self(self.0.wrapping_add(1))
    }

    pub(crate) fn bank(self) -> Bank {
        match self.0 {
            0..256 => Bank::Vector64(self.0),
            256..512 => Bank::Accumulator(self.0 - 256),
            512..768 => Bank::Vector32(self.0 - 512),
            1024..1152 => Bank::Scalar(self.0 - 1024),
            1152..1280 => Bank::AliasedScalar(self.0 - 1152),
            1296..1312 => Bank::Trap(self.0 - 1296),
            _ => Bank::Special,
        }
    }

    /// Its size in bytes, which is the same on every architecture that has it.
    pub(crate) fn size(self) -> usize {
        match (self.bank(), self) {
            (Bank::Vector64(_) | Bank::Accumulator(_), _) => 256,
            (Bank::Vector32(_), _) => 128,
            (_, Self::PC | Self::XNACK_MASK_64 | Self::FLAT_SCRATCH) => 8,
            (_, Self::EXEC_64 | Self::VCC_64 | Self::WAVE_ID) => 8,
            _ => 4,
        }
    }
}

/// A run of numbered registers, and an index into it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Bank {
    Vector64(u32),
    Accumulator(u32),
    Vector32(u32),
    Scalar(u32),
    AliasedScalar(u32),
    Trap(u32),
    Special,
}

/// A register of one architecture: the architecture's id in the upper half, its number in the lower.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RegisterId(pub u64);

impl RegisterId {
    /// Packs the two.
    pub fn new(architecture: Architecture, register: Register) -> Self {
        Self(u64::from(architecture.id().0) << 32 | u64::from(register.0))
    }

    /// The architecture, if the upper half names one.
    pub fn architecture(self) -> Option<Architecture> {
        Architecture::from_id(ArchitectureId((self.0 >> 32) as u32))
    }

    /// The register.
    pub fn register(self) -> Register {
        Register(self.0 as u32)
    }
}
