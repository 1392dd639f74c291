//! Stepping the instructions that cannot run displaced, without the GPU.

use wavetap_core::GpuAddress;

use super::flow::{Condition, Flow};
use super::{ALIGNMENT, Instruction};
use crate::field::Field;
use crate::register::Bank;
use crate::wave::{EXEC_IS_ZERO, VCC_IS_ZERO};
use crate::{Error, Memory, MemoryMut, Register, Wave, WaveState};

const DEBUG_USER: Field = Field::bit(Register::SAVED_STATUS, 20);
const DEBUG_SYSTEM: Field = Field::bit(Register::SAVED_STATUS, 21);
const EXEC: [Register; 2] = [Register::EXEC_LO, Register::EXEC_HI];

/// What came of asking a wave to step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    /// The instruction was carried out, and the wave is stopped after it.
    Simulated,
    /// The instruction ends the wave, which is left as it was for the debugger to dispose of.
    Terminated,
    /// The wave is set to single-step, which it does once its queue runs again.
    LeftToHardware,
}

impl<M: Memory> Wave<M> {
    /// Whether [`step`](Self::step) can carry out an instruction for this wave, if it is not halted.
    pub fn can_simulate(&self, instruction: &Instruction) -> bool {
        match instruction.flow {
            Flow::Branch(_) | Flow::Jump(_) | Flow::Call(_) | Flow::IndirectCall { .. } => true,
            Flow::ReadPc(Some(_)) | Flow::ReleaseVgprs | Flow::End => true,
            Flow::Fork(_) | Flow::Join(Some(_)) | Flow::LoopBegin(Some(_)) | Flow::LoopEnd(Some(_)) => {
                self.lane_count() == 64
            }
            _ => false,
        }
    }

    fn holds(&self, condition: Condition) -> Result<bool, Error> {
        Ok(match condition {
            Condition::Scc(value) => self.is_set(self.architecture().family.flags.scc)? == value,
            Condition::VccIsZero(value) => self.is_set(VCC_IS_ZERO)? == value,
            Condition::ExecIsZero(value) => self.is_set(EXEC_IS_ZERO)? == value,
            Condition::DebugSystem => self.is_set(DEBUG_SYSTEM)?,
            Condition::DebugUser => self.is_set(DEBUG_USER)?,
            Condition::DebugEither => self.is_set(DEBUG_SYSTEM)? || self.is_set(DEBUG_USER)?,
            Condition::DebugBoth => self.is_set(DEBUG_SYSTEM)? && self.is_set(DEBUG_USER)?,
        })
    }

    /// Reads an operand as the hardware does: an SGPR beyond the allocation stands for `s0`.
    fn operand(&self, register: Register) -> Result<u32, Error> {
        match register.bank() {
            _ if self.has_register(register) => self.scalar(register).map(|value| value as u32),
            Bank::Scalar(_) => self.word(Register::sgpr(0)),
            _ => Ok(0),
        }
    }

    fn pair(&self, [low, high]: [Register; 2]) -> Result<u64, Error> {
        Ok(u64::from(self.operand(high)?) << 32 | u64::from(self.operand(low)?))
    }
}

impl<M: MemoryMut> Wave<M> {
    /// Single-steps the wave over `instruction`, without the GPU if it can.
    ///
    /// That is normally [`Wave::instruction`]; at a breakpoint, it is the one that was replaced.
    pub fn step(&mut self, instruction: &Instruction) -> Result<Step, Error> {
        if instruction.is_terminating() {
            return Ok(Step::Terminated);
        }
        self.set_state(WaveState::SingleStep)?;
        // As in amd-dbgapi, only a halt in `status` holds a wave back; gfx12 keeps its own elsewhere.
        let halt = self.architecture().family.flags.halt;
        if (halt.register == Register::SAVED_STATUS && self.is_halted()?) || !self.can_simulate(instruction) {
            return Ok(Step::LeftToHardware);
        }
        let next = self.execute(instruction)?;
        self.set_scalar(Register::PC, next.0 & !(ALIGNMENT - 1))?;
        self.set(self.architecture().family.flags.step_done, true)?;
        self.set_state(WaveState::Stop)?;
        Ok(Step::Simulated)
    }

    /// Returns the next PC.
    fn execute(&mut self, instruction: &Instruction) -> Result<GpuAddress, Error> {
        let (next, target) = (instruction.next(), instruction.target());
        let branch_if = |taken| if taken { target } else { next };
        Ok(match instruction.flow {
            Flow::Branch(None) => target,
            Flow::Branch(Some(condition)) => branch_if(self.holds(condition)?),
            Flow::Jump(source) => GpuAddress(self.pair(source)?),
            Flow::ReadPc(Some(destination)) => self.set_pair(destination, next.0).map(|()| next)?,
            Flow::Call(link) => self.set_pair(link, next.0).map(|()| target)?,
            Flow::IndirectCall { source, link } => {
                let callee = GpuAddress(self.pair(source)?);
                self.set_pair(link, next.0).map(|()| callee)?
            }
            Flow::Fork(mask) => self.fork(self.pair(mask)?, target, next)?,
            Flow::Join(Some(depth)) => self.join(self.operand(depth)?)?.unwrap_or(next),
            Flow::LoopBegin(Some(waiting)) => branch_if(self.begin_halves(waiting)?),
            Flow::LoopEnd(Some(waiting)) => branch_if(self.end_half(waiting)?),
            Flow::ReleaseVgprs => {
                self.set(self.architecture().family.flags.vgprs_released, true).map(|()| next)?
            }
            _ => next,
        })
    }

    /// The smaller set of lanes runs first, and the other waits on the stack.
    fn fork(&mut self, mask: u64, target: GpuAddress, next: GpuAddress) -> Result<GpuAddress, Error> {
        let exec = self.pair(EXEC)?;
        let (taken, not_taken) = ((exec & mask, target), (exec & !mask, next));
        if not_taken.0 == 0 || taken.0 == 0 {
            return Ok(if not_taken.0 == 0 { target } else { next });
        }
        let taken_is_smaller = taken.0.count_ones() <= not_taken.0.count_ones();
        let (first, waiting) = if taken_is_smaller { (taken, not_taken) } else { (not_taken, taken) };
        let depth = self.operand(Register::CSP)?;
        let [saved_exec, saved_pc] = stack_entry(depth);
        self.set_pair(saved_exec, waiting.0)?;
        self.set_pair(saved_pc, waiting.1.0)?;
        self.set_operand(Register::CSP, depth + 1)?;
        self.set_pair(EXEC, first.0)?;
        Ok(first.1)
    }

    /// Resumes the lanes on top of the stack, unless it is back at its depth from before the fork.
    fn join(&mut self, depth_before: u32) -> Result<Option<GpuAddress>, Error> {
        let depth = self.operand(Register::CSP)?;
        if depth == depth_before {
            return Ok(None);
        }
        let top = depth.wrapping_sub(1);
        let [saved_exec, saved_pc] = stack_entry(top);
        self.set_operand(Register::CSP, top)?;
        self.set_pair(EXEC, self.pair(saved_exec)?)?;
        Ok(Some(GpuAddress(self.pair(saved_pc)?)))
    }

    /// Returns whether the loop is skipped, as it is with no active lane.
    fn begin_halves(&mut self, waiting: Register) -> Result<bool, Error> {
        match (self.operand(Register::EXEC_LO)?, self.operand(Register::EXEC_HI)?) {
            (0, 0) => return Ok(true),
            (0, _) => self.set_operand(waiting, 0)?,
            (_, high) => {
                self.set_operand(waiting, high)?;
                self.set_operand(Register::EXEC_HI, 0)?;
            }
        }
        Ok(false)
    }

    /// Returns whether the upper half is still to run.
    fn end_half(&mut self, waiting: Register) -> Result<bool, Error> {
        let (low, other_half) = (self.operand(Register::EXEC_LO)?, self.operand(waiting)?);
        if self.operand(Register::EXEC_HI)? != 0 {
            return self.set_operand(Register::EXEC_LO, other_half).map(|()| false);
        }
        if other_half != 0 {
            self.set_pair(EXEC, u64::from(other_half) << 32)?;
            self.set_operand(waiting, low)?;
        }
        Ok(other_half != 0)
    }

    /// Writes an operand as the hardware does: a write beyond the allocation is dropped.
    fn set_operand(&mut self, register: Register, value: u32) -> Result<(), Error> {
        let is_writable = register.size() == 4 && self.has_register(register);
        if is_writable { self.set_scalar(register, value.into()) } else { Ok(()) }
    }

    fn set_pair(&mut self, [low, high]: [Register; 2], value: u64) -> Result<(), Error> {
        self.set_operand(low, value as u32)?;
        self.set_operand(high, (value >> 32) as u32)
    }
}

/// The fork stack has eight entries from `s0` up, each an `exec` and a PC.
fn stack_entry(depth: u32) -> [[Register; 2]; 2] {
    let first = (depth % 8 * 4) as u8;
    [[0, 1], [2, 3]].map(|pair| pair.map(|index| Register::sgpr(first + index)))
}
