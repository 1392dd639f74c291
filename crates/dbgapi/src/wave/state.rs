//! Stopping and resuming, stop reasons, and traps.

use serde::{Serialize, Serializer};
use wavetap_core::GpuAddress;

use super::Wave;
use super::ttmps::{HALTED_BEFORE_STOP, STOPPED, TRAP_ID};
use crate::instruction::{ASSERT_TRAP, BREAKPOINT_TRAP, DEBUG_TRAP};
use crate::memory::ReadValue;
use crate::{Error, Instruction, Memory, MemoryMut, Register};

/// What a wave does once its queue runs again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum WaveState {
    /// It carries on.
    Run,
    /// It runs one instruction and stops.
    SingleStep,
    /// It waits for a debugger.
    Stop,
}

bitflags::bitflags! {
    /// Why a wave stopped, with amd-dbgapi's names and values. It serialises as a list of names.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
    pub struct StopReasons: u32 {
        /// `s_trap 1`.
        const BREAKPOINT = 1;
        /// It touched a watched address.
        const WATCHPOINT = 1 << 1;
        /// It finished a single step.
        const SINGLE_STEP = 1 << 2;
        /// A floating-point input was denormal.
        const FP_INPUT_DENORMAL = 1 << 3;
        /// A floating-point division by zero.
        const FP_DIVIDE_BY_0 = 1 << 4;
        /// A floating-point overflow.
        const FP_OVERFLOW = 1 << 5;
        /// A floating-point underflow.
        const FP_UNDERFLOW = 1 << 6;
        /// A rounded floating-point result.
        const FP_INEXACT = 1 << 7;
        /// An invalid floating-point operation.
        const FP_INVALID_OPERATION = 1 << 8;
        /// An integer division by zero.
        const INT_DIVIDE_BY_0 = 1 << 9;
        /// `s_trap 3`, from `__builtin_debugtrap`.
        const DEBUG_TRAP = 1 << 10;
        /// `s_trap 2`, from `assert`, `abort` or `__builtin_trap`.
        const ASSERT_TRAP = 1 << 11;
        /// Any other `s_trap`, or a trap at the wave's start or end.
        const TRAP = 1 << 12;
        /// It touched a page that is not mapped, or not with that right.
        const MEMORY_VIOLATION = 1 << 13;
        /// It used an address that is misaligned or outside every aperture.
        const ADDRESS_ERROR = 1 << 14;
        /// It met an illegal instruction.
        const ILLEGAL_INSTRUCTION = 1 << 15;
    }
}

impl Serialize for StopReasons {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.iter_names().map(|(name, _)| name))
    }
}

bitflags::bitflags! {
    /// The events that stop a wave only if they are enabled.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Traps: u32 {
        /// An invalid floating-point operation.
        const FP_INVALID_OPERATION = 1;
        /// A denormal floating-point input.
        const FP_INPUT_DENORMAL = 1 << 1;
        /// A floating-point division by zero.
        const FP_DIVIDE_BY_0 = 1 << 2;
        /// A floating-point overflow.
        const FP_OVERFLOW = 1 << 3;
        /// A floating-point underflow.
        const FP_UNDERFLOW = 1 << 4;
        /// A rounded floating-point result.
        const FP_INEXACT = 1 << 5;
        /// An integer division by zero.
        const INT_DIVIDE_BY_0 = 1 << 6;
        /// An access to a watched address.
        const ADDRESS_WATCH = 1 << 7;
        /// The end of the wave; only on gfx942, gfx950 and from gfx11 on.
        const WAVE_END = 1 << 8;
    }
}

/// In the order of the hardware's bits, which is also that of [`Traps`].
const ARITHMETIC: [StopReasons; 7] = [
    StopReasons::FP_INVALID_OPERATION,
    StopReasons::FP_INPUT_DENORMAL,
    StopReasons::FP_DIVIDE_BY_0,
    StopReasons::FP_OVERFLOW,
    StopReasons::FP_UNDERFLOW,
    StopReasons::FP_INEXACT,
    StopReasons::INT_DIVIDE_BY_0,
];

impl<M: Memory> Wave<M> {
    /// What it does once its queue runs again.
    pub fn state(&self) -> Result<WaveState, Error> {
        Ok(if self.is_stopped()? {
            WaveState::Stop
        } else if self.is_set(self.architecture().family.flags.step_enabled)? {
            WaveState::SingleStep
        } else {
            WaveState::Run
        })
    }

    /// Whether the program halted it, as `s_sethalt` does. Being stopped does not count.
    pub fn is_halted(&self) -> Result<bool, Error> {
        self.is_set(if self.is_stopped()? {
            HALTED_BEFORE_STOP
        } else {
            self.architecture().family.flags.halt
        })
    }

    /// The traps and exceptions that a stopped wave has raised. A running wave has none.
    pub fn stop_reasons(&self) -> Result<StopReasons, Error> {
        if !self.is_stopped()? {
            return Ok(StopReasons::empty());
        }
        let flags = &self.architecture().family.flags;
        let mut reasons = match self.trap_id()? {
            None => StopReasons::empty(),
            Some(BREAKPOINT_TRAP) => StopReasons::BREAKPOINT,
            Some(ASSERT_TRAP) => StopReasons::ASSERT_TRAP,
            Some(DEBUG_TRAP) => StopReasons::DEBUG_TRAP,
            Some(_) => StopReasons::TRAP,
        };
        let arithmetic = self.field(flags.arithmetic_raised)? & self.enabled_traps()?.bits();
        for (index, reason) in ARITHMETIC.into_iter().enumerate() {
            reasons.set(reason, arithmetic >> index & 1 != 0);
        }
        if self.is_set(flags.start_or_end_raised)? {
            reasons |= StopReasons::TRAP;
        }
        // A page fault raises both flags.
        let page_fault = self.is_set(flags.page_fault)?;
        reasons.set(StopReasons::MEMORY_VIOLATION, page_fault);
        reasons.set(StopReasons::ADDRESS_ERROR, !page_fault && self.is_set(flags.address_error)?);
        reasons.set(StopReasons::ILLEGAL_INSTRUCTION, self.is_set(flags.illegal_instruction)?);
        reasons.set(StopReasons::SINGLE_STEP, self.is_set(flags.step_done)?);
        reasons.set(StopReasons::WATCHPOINT, !self.triggered_watchpoints()?.is_empty());
        Ok(reasons)
    }

    /// The stop reasons of a wave that was asked to step over `stepped`.
    ///
    /// Before gfx942 and gfx11 no flag says that a step is done. It is taken to be if the wave has
    /// moved, or has stopped on a branch for no other reason.
    pub fn stop_reasons_after_step(&self, stepped: &Instruction) -> Result<StopReasons, Error> {
        let mut reasons = self.stop_reasons()?;
        if self.is_stopped()? && self.architecture().family.flags.step_done.is_none() {
            let may_have_looped = reasons.is_empty() && stepped.is_branch();
            reasons.set(StopReasons::SINGLE_STEP, self.pc()? != stepped.address() || may_have_looped);
        }
        Ok(reasons)
    }

    /// The operand of the `s_trap` that stopped it. The trap handler keeps 15 for any above that.
    pub fn trap_id(&self) -> Result<Option<u8>, Error> {
        let id = self.field(TRAP_ID)? as u8;
        Ok((id != 0 && self.is_stopped()?).then_some(id))
    }

    /// The hardware watchpoints, 0 to 3, that stopped it.
    pub fn triggered_watchpoints(&self) -> Result<Vec<u8>, Error> {
        let mut triggered = Vec::new();
        if self.is_stopped()? && self.enabled_traps()?.contains(Traps::ADDRESS_WATCH) {
            for (id, flag) in (0..).zip(self.architecture().family.flags.watchpoints_raised) {
                triggered.extend(self.is_set(flag)?.then_some(id));
            }
        }
        Ok(triggered)
    }

    /// The optional events that would stop it.
    pub fn enabled_traps(&self) -> Result<Traps, Error> {
        let flags = &self.architecture().family.flags;
        let mut traps = Traps::from_bits_truncate(self.field(flags.traps_enabled)?);
        traps.set(Traps::WAVE_END, self.is_set(flags.end_enabled)?);
        Ok(traps)
    }

    pub(super) fn is_stopped(&self) -> Result<bool, Error> {
        self.is_set(STOPPED)
    }
}

impl<M: MemoryMut> Wave<M> {
    /// Stops, resumes or single-steps it, and parks or unparks it as the GPU needs.
    ///
    /// Resuming clears the exceptions that were reported as stop reasons.
    pub fn set_state(&mut self, state: WaveState) -> Result<(), Error> {
        match (self.is_stopped()?, state) {
            (true, WaveState::Stop) => return Ok(()),
            (false, WaveState::Stop) => return self.stop(),
            (true, _) => self.resume()?,
            (false, _) => {}
        }
        self.set(self.architecture().family.flags.step_enabled, state == WaveState::SingleStep)
    }

    /// Halts it or lets it go on, as `s_sethalt` would. A stopped wave stays stopped.
    pub fn set_halted(&mut self, halted: bool) -> Result<(), Error> {
        let flag =
            if self.is_stopped()? { HALTED_BEFORE_STOP } else { self.architecture().family.flags.halt };
        self.set(flag, halted)
    }

    /// Makes these events stop it. Those that the GPU lacks are left out.
    pub fn enable_traps(&mut self, traps: Traps) -> Result<(), Error> {
        self.set_enabled_traps(self.enabled_traps()? | traps)
    }

    /// Makes it ignore these events.
    pub fn disable_traps(&mut self, traps: Traps) -> Result<(), Error> {
        self.set_enabled_traps(self.enabled_traps()? - traps)
    }

    fn set_enabled_traps(&mut self, traps: Traps) -> Result<(), Error> {
        let flags = &self.architecture().family.flags;
        self.set(flags.traps_enabled, traps.bits())?;
        self.set(flags.end_enabled, traps.contains(Traps::WAVE_END))
    }

    /// Does what the trap handler does for a trap without an id.
    fn stop(&mut self) -> Result<(), Error> {
        let flags = &self.architecture().family.flags;
        if self.parks() {
            let pc_slot = self.address_of(Register::PC)?;
            self.set_parked_pc(GpuAddress(self.memory.u64(pc_slot)?))?;
            self.memory.write(pc_slot, &self.context.park_address.0.to_le_bytes())?;
        }
        self.set(HALTED_BEFORE_STOP, self.is_halted()?)?;
        self.set(STOPPED, true)?;
        self.set(flags.handler_entered, true)?;
        self.set(flags.halt, true)
    }

    fn resume(&mut self) -> Result<(), Error> {
        let flags = &self.architecture().family.flags;
        let (pc, halted) = (self.pc()?, self.is_halted()?);
        self.clear_exceptions()?;
        self.set(STOPPED, false)?;
        self.set(HALTED_BEFORE_STOP, false)?;
        self.set(flags.handler_entered, false)?;
        self.set(flags.halt, halted)?;
        self.set_scalar(Register::PC, pc.0)
    }

    /// The program may poll the flags of the arithmetic exceptions that do not trap, so those stay.
    fn clear_exceptions(&mut self) -> Result<(), Error> {
        let flags = &self.architecture().family.flags;
        let untrapped = self.field(flags.arithmetic_raised)? & !self.enabled_traps()?.bits();
        self.set(flags.arithmetic_raised, untrapped)?;
        let always = [flags.page_fault, flags.address_error, flags.illegal_instruction, TRAP_ID];
        let optional = [flags.step_done, flags.start_or_end_raised].into_iter().flatten();
        always
            .into_iter()
            .chain(optional)
            .chain(flags.watchpoints_raised)
            .try_for_each(|flag| self.set(flag, false))
    }
}

#[cfg(feature = "schema")]
wavetap_core::schema_like!(StopReasons, Vec<String>);
