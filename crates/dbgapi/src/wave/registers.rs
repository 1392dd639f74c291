//! Registers as a debugger's user sees them.

use wavetap_core::GpuAddress;

use super::Wave;
use super::ttmps::HALTED_BEFORE_STOP;
use crate::field::Field;
use crate::memory::ReadValue;
use crate::register::Bank;
use crate::{Error, Memory, MemoryMut, Register, RegisterInfo};

const PRIVILEGED: Field = Field::bit(Register::SAVED_STATUS, 5);
pub(crate) const EXEC_IS_ZERO: Field = Field::bit(Register::SAVED_STATUS, 9);
pub(crate) const VCC_IS_ZERO: Field = Field::bit(Register::SAVED_STATUS, 10);
const CSP: Field = Field::range(Register::MODE, 29, 31);

impl<M> Wave<M> {
    /// `v<index>` at this wave's width.
    pub fn vgpr(&self, index: u8) -> Register {
        if self.lane_count() == 32 { Register::vgpr32(index) } else { Register::vgpr64(index) }
    }

    /// `exec` at this wave's width.
    pub fn exec_register(&self) -> Register {
        if self.lane_count() == 32 { Register::EXEC_32 } else { Register::EXEC_64 }
    }

    /// The saved register that holds most of a register's value.
    fn backing(register: Register) -> Register {
        match register {
            Register::STATUS => Register::SAVED_STATUS,
            Register::STATE_PRIV => Register::SAVED_STATE_PRIV,
            Register::EXEC_32 | Register::EXEC_64 => Register::EXEC_LO,
            Register::VCC_32 | Register::VCC_64 => Register::VCC_LO,
            Register::WAVE_ID => Register::ttmp(4),
            _ => register,
        }
    }
}

impl<M: Memory> Wave<M> {
    /// The listed registers that this wave has.
    pub fn registers(&self) -> impl Iterator<Item = RegisterInfo> {
        self.architecture().registers().filter(|info| self.has_register(info.register()))
    }

    /// Whether the wave has a register, given its width and allocation.
    pub fn has_register(&self, register: Register) -> bool {
        if !self.architecture().has_register(register) {
            return false;
        }
        match (register.bank(), register) {
            (Bank::Vector32(_) | Bank::Vector64(_), _) if self.has_released_vgprs() == Ok(true) => false,
            (_, Register::EXEC_32 | Register::VCC_32) => self.lane_count() == 32,
            (_, Register::EXEC_64 | Register::VCC_64) => self.lane_count() == 64,
            _ => register.is_pseudo() || self.record.register_address(register).is_some(),
        }
    }

    /// Whether the wave has given its VGPRs back, as it may just before it ends.
    pub fn has_released_vgprs(&self) -> Result<bool, Error> {
        self.is_set(self.architecture().family.flags.vgprs_released)
    }

    /// Reads a register into a buffer of its size.
    pub fn read_register(&self, register: Register, value: &mut [u8]) -> Result<(), Error> {
        self.check(register, value.len())?;
        if value.len() > 8 {
            return self.memory.read(self.address_of(register)?, value);
        }
        value.copy_from_slice(&self.scalar(register)?.to_le_bytes()[..value.len()]);
        Ok(())
    }

    /// The value of a register of 4 or 8 bytes.
    pub fn scalar(&self, register: Register) -> Result<u64, Error> {
        self.check(register, register.size().min(8))?;
        match register {
            Register::NULL => Ok(0),
            Register::CSP => self.field(CSP).map(u64::from),
            Register::PC if self.is_parked()? => Ok(self.parked_pc()?.0),
            Register::STATUS | Register::STATE_PRIV => {
                self.own_status(Self::backing(register)).map(u64::from)
            }
            _ if register.size() == 8 => self.memory.u64(self.address_of(Self::backing(register))?),
            _ => self.word(Self::backing(register)).map(u64::from),
        }
    }

    /// The value of a vector register in each lane.
    pub fn lanes(&self, register: Register) -> Result<Vec<u32>, Error> {
        let mut bytes = vec![0; register.size()];
        self.read_register(register, &mut bytes)?;
        Ok(bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect())
    }

    /// The next instruction that the wave would run.
    pub fn pc(&self) -> Result<GpuAddress, Error> {
        self.scalar(Register::PC).map(GpuAddress)
    }

    /// The active lanes.
    pub fn exec(&self) -> Result<u64, Error> {
        self.scalar(self.exec_register())
    }

    /// A status register without the bits that only the trap handler or a debugger set.
    fn own_status(&self, saved: Register) -> Result<u32, Error> {
        let flags = &self.architecture().family.flags;
        let own_bits = [
            (Some(PRIVILEGED), false),
            (flags.handler_entered, false),
            (Some(flags.halt), self.is_halted()?),
        ];
        Ok(own_bits.into_iter().fold(self.word(saved)?, |word, (flag, value)| match flag {
            Some(flag) if flag.register == saved => flag.replace(word, value.into()),
            _ => word,
        }))
    }

    fn check(&self, register: Register, size: usize) -> Result<(), Error> {
        if !self.has_register(register) {
            return Err(Error::UnavailableRegister(register));
        }
        if size != register.size() {
            return Err(Error::RegisterSize { expected: register.size(), found: size });
        }
        Ok(())
    }
}

impl<M: MemoryMut> Wave<M> {
    /// Writes a register from a buffer of its size. Its read-only bits stay as they are.
    pub fn write_register(&mut self, register: Register, value: &[u8]) -> Result<(), Error> {
        self.check(register, value.len())?;
        if value.len() > 8 {
            return self.memory.write(self.address_of(register)?, value);
        }
        let mut wide = [0; 8];
        wide[..value.len()].copy_from_slice(value);
        self.set_scalar(register, u64::from_le_bytes(wide))
    }

    /// Writes a register of 4 or 8 bytes. Its read-only bits stay as they are.
    pub fn set_scalar(&mut self, register: Register, value: u64) -> Result<(), Error> {
        let old = self.scalar(register)?;
        let read_only = self.architecture().register(register).map_or(0, RegisterInfo::read_only_mask);
        let value = (value & !read_only | old & read_only) & (u64::MAX >> (64 - 8 * register.size()));
        match register {
            Register::NULL => return Ok(()),
            Register::CSP => return self.set(CSP, value as u32),
            Register::PC if self.is_parked()? => return self.set_parked_pc(GpuAddress(value)),
            Register::STATUS | Register::STATE_PRIV => {
                return self.change_status(Self::backing(register), (old ^ value) as u32);
            }
            Register::EXEC_32 | Register::EXEC_64 => self.set(EXEC_IS_ZERO, value == 0)?,
            Register::VCC_32 | Register::VCC_64 => self.set(VCC_IS_ZERO, value == 0)?,
            _ => {}
        }
        let address = self.address_of(Self::backing(register))?;
        self.memory.write(address, &value.to_le_bytes()[..register.size()])
    }

    /// Flips bits of a status register. A stopped wave has to stay halted, so its own halt is kept aside.
    fn change_status(&mut self, saved: Register, mut flipped: u32) -> Result<(), Error> {
        let halt = self.architecture().family.flags.halt;
        if halt.register == saved && halt.bits.of_dword(flipped) != 0 && self.is_stopped()? {
            self.set(HALTED_BEFORE_STOP, !self.is_halted()?)?;
            flipped &= !halt.mask();
        }
        self.set_word(saved, self.word(saved)? ^ flipped)
    }
}
