//! The few instructions that touch the PC, with their operands.

use wavetap_isa::{Encoding, Instruction};

use crate::family::OddPairs;
use crate::{Architecture, Register};

/// The message that gives a wave's VGPRs back, from gfx11 on.
const DEALLOC_VGPRS: u32 = 3;

type Pair = [Register; 2];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Flow {
    Next,
    Undefined,
    Branch(Option<Condition>),
    Jump(Pair),
    Call(Pair),
    IndirectCall {
        source: Pair,
        link: Pair,
    },
    /// `s_getpc_b64`; `None` if its destination is undefined.
    ReadPc(Option<Pair>),
    /// Splits the lanes by the mask in a pair.
    Fork(Pair),
    IndirectFork(Pair),
    /// Ends a fork, given a register with the stack depth from before it.
    Join(Option<Register>),
    /// Runs a wave64 as two halves, with the waiting half's mask in a register.
    LoopBegin(Option<Register>),
    LoopEnd(Option<Register>),
    ReleaseVgprs,
    End,
    Trap,
    Halt,
    Barrier,
    Sleep,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Condition {
    Scc(bool),
    VccIsZero(bool),
    ExecIsZero(bool),
    DebugSystem,
    DebugUser,
    DebugEither,
    DebugBoth,
}

impl Flow {
    pub fn of(architecture: Architecture, instruction: &Instruction) -> Self {
        match instruction.encoding() {
            Encoding::Sopp => Self::of_program_control(architecture, instruction),
            Encoding::Sop1 | Encoding::Sop2 | Encoding::Sopk => {
                Self::of_register_operands(architecture, instruction).unwrap_or(Self::Undefined)
            }
            _ => Self::Next,
        }
    }

    fn of_program_control(architecture: Architecture, instruction: &Instruction) -> Self {
        let can_release = architecture.family.flags.vgprs_released.is_some();
        let branch_if = |condition| Self::Branch(Some(condition));
        match instruction.mnemonic() {
            "s_branch" => Self::Branch(None),
            "s_cbranch_scc0" => branch_if(Condition::Scc(false)),
            "s_cbranch_scc1" => branch_if(Condition::Scc(true)),
            "s_cbranch_vccz" => branch_if(Condition::VccIsZero(true)),
            "s_cbranch_vccnz" => branch_if(Condition::VccIsZero(false)),
            "s_cbranch_execz" => branch_if(Condition::ExecIsZero(true)),
            "s_cbranch_execnz" => branch_if(Condition::ExecIsZero(false)),
            "s_cbranch_cdbgsys" => branch_if(Condition::DebugSystem),
            "s_cbranch_cdbguser" => branch_if(Condition::DebugUser),
            "s_cbranch_cdbgsys_or_user" => branch_if(Condition::DebugEither),
            "s_cbranch_cdbgsys_and_user" => branch_if(Condition::DebugBoth),
            "s_endpgm" => Self::End,
            "s_trap" => Self::Trap,
            "s_sethalt" if instruction.bits(0, 1) == 1 => Self::Halt,
            "s_barrier" | "s_barrier_wait" => Self::Barrier,
            "s_sleep" => Self::Sleep,
            "s_sendmsg" if can_release && instruction.bits(0, 8) == DEALLOC_VGPRS => Self::ReleaseVgprs,
            "s_code_end" => Self::Undefined,
            _ => Self::Next,
        }
    }

    /// `None` if an operand that has to be a register pair is not.
    fn of_register_operands(architecture: Architecture, instruction: &Instruction) -> Option<Self> {
        let odd_pairs = architecture.family.instructions.odd_pairs;
        let (strict, strict_in_calls) =
            (odd_pairs == OddPairs::AlwaysUndefined, odd_pairs != OddPairs::Allowed);
        let (source0, source1, destination) =
            (instruction.bits(0, 8), instruction.bits(8, 8), instruction.bits(16, 7));
        let pair = |operand: u32, must_be_even: bool| {
            let first = architecture
                .scalar_operand(operand)
                .filter(|_| !must_be_even || operand.is_multiple_of(2))?;
            Some([first, first.next()])
        };
        Some(match instruction.mnemonic() {
            "s_getpc_b64" => Self::ReadPc(pair(destination, strict_in_calls)),
            "s_setpc_b64" => Self::Jump(pair(source0, strict)?),
            "s_call_b64" => Self::Call(pair(destination, strict_in_calls)?),
            "s_swappc_b64" => Self::IndirectCall {
                source: pair(source0, strict_in_calls)?,
                link: pair(destination, strict)?,
            },
            "s_cbranch_i_fork" => Self::Fork(pair(destination, strict)?),
            "s_cbranch_g_fork" if source0 % 2 == 1 => return None,
            "s_cbranch_g_fork" => Self::IndirectFork(pair(source1, strict)?),
            "s_cbranch_join" => Self::Join(architecture.scalar_operand(source0)),
            "s_subvector_loop_begin" => Self::LoopBegin(architecture.scalar_operand(destination)),
            "s_subvector_loop_end" => Self::LoopEnd(architecture.scalar_operand(destination)),
            _ => Self::Next,
        })
    }
}

impl Architecture {
    /// The register that a scalar operand field names, unless it is a constant. Outside the trap
    /// handler, a ttmp acts as [`Register::NULL`].
    pub fn scalar_operand(self, operand: u32) -> Option<Register> {
        let rules = &self.family.instructions;
        Some(match operand {
            _ if operand < self.family.registers.scalars.into() => Register::sgpr(operand as u8),
            _ if operand == rules.m0_operand => Register::M0,
            _ if Some(operand) == rules.null_operand => Register::NULL,
            102 => Register::FLAT_SCRATCH_LO,
            103 => Register::FLAT_SCRATCH_HI,
            104 => Register::XNACK_MASK_LO,
            105 => Register::XNACK_MASK_HI,
            106 => Register::VCC_LO,
            107 => Register::VCC_HI,
            108..=123 => Register::NULL,
            126 => Register::EXEC_LO,
            127 => Register::EXEC_HI,
            _ => return None,
        })
    }
}
