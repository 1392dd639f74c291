//! What the matcher needs to know of one instruction.

use wavetap_core::{Pc, Target};
use wavetap_isa::Class;

use crate::Category;

/// The program that a trace ran. The decoder asks once for each PC that a wave reaches.
pub trait Code {
    /// The instruction at this PC, if its code is at hand.
    fn line(&mut self, pc: Pc) -> Option<Line>;
}

impl<F: FnMut(Pc) -> Option<Line>> Code for F {
    fn line(&mut self, pc: Pc) -> Option<Line> {
        self(pc)
    }
}

/// For decoding without a program: timing and occupancy come out, but no PCs.
#[derive(Clone, Copy, Debug, Default)]
pub struct NoCode;

impl Code for NoCode {
    fn line(&mut self, _: Pc) -> Option<Line> {
        None
    }
}

/// One instruction of the program, reduced to the token that it leaves and where a wave goes next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Line {
    pub(super) kind: Kind,
    pub(super) size: u32,
    /// For a branch, the bytes from its own address to its target.
    pub(super) distance: i32,
}

impl Line {
    /// From the instruction at the start of `bytes`.
    pub fn from_bytes(target: Target, bytes: &[u8]) -> Option<Self> {
        let instruction = wavetap_isa::decode(target, bytes).ok()?;
        let kind = Kind::of(instruction.class(), instruction.mnemonic());
        Self::new(kind, instruction.size() as u64, instruction.branch_target(0))
    }

    /// From an instruction's disassembly, as LLVM prints it, and its size in bytes.
    pub fn from_text(text: &str, size: u64) -> Option<Self> {
        let mnemonic = text.split_ascii_whitespace().next()?;
        let kind = Kind::of(Class::of_mnemonic(mnemonic), mnemonic);
        let target = if kind == Kind::Branch { wavetap_isa::branch_target_of_text(text, 0) } else { None };
        Self::new(kind, size.max(4), target)
    }

    fn new(kind: Kind, size: u64, target_from_zero: Option<u64>) -> Option<Self> {
        let distance = if kind == Kind::Branch { target_from_zero? as i32 } else { 0 };
        Some(Self { kind, size: size.try_into().ok()?, distance })
    }
}

/// Instructions, grouped by how they show in a trace.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Leaves no token.
    Silent,
    Salu,
    Smem,
    /// Scalar cache control, clock reads and mode changes, which generations report in different ways.
    ScalarService,
    Valu,
    /// Its token covers only the second of its two halves.
    ScaledMatrix,
    /// Takes two cycles on gfx12, although its token says one.
    Move64,
    Vmem,
    Flat,
    Lds,
    Bvh,
    Branch,
    /// A call or return. Only a `NEW_PC` token says where it leads.
    WritesPc,
    Immediate,
    /// A wait for loads, which always leaves a token.
    WaitCount,
    /// `s_waitcnt_vscnt` and its kin, which pass through the scalar ALU if they name a register.
    WaitCountWithRegister,
    Message,
    /// `s_barrier`. On gfx9 it leaves two tokens.
    Barrier,
    /// `s_barrier_wait`. On gfx12 it may leave none.
    BarrierWait,
    End,
}

/// A set of categories.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Categories(u32);

impl Categories {
    pub fn of(categories: &[Category]) -> Self {
        Self(categories.iter().fold(0, |set, &category| set | 1 << category as u8))
    }

    /// The same, marked as those of a scaled matrix instruction.
    pub fn scaled(self) -> Self {
        Self(self.0 | 1 << 31)
    }

    #[inline(always)]
    pub fn is_scaled(self) -> bool {
        self == self.scaled()
    }

    #[inline(always)]
    pub fn contains(self, category: Category) -> bool {
        self.0 >> category as u8 & 1 == 1
    }
}

impl Kind {
    fn of(class: Class, mnemonic: &str) -> Self {
        let is = |prefixes: &[&str]| prefixes.iter().any(|prefix| mnemonic.starts_with(prefix));
        match class {
            Class::VectorAlu if is(&["v_mov_b64"]) => Self::Move64,
            Class::Matrix if is(&["v_mfma_scale_"]) => Self::ScaledMatrix,
            Class::VectorAlu | Class::Matrix => Self::Valu,
            Class::ScalarAlu => Self::Salu,
            Class::ScalarMemory if is(&["s_dcache", "s_gl1_inv", "s_prefetch", "s_mem", "s_get_waveid"]) => {
                Self::ScalarService
            }
            Class::ScalarMemory => Self::Smem,
            Class::VectorMemory if is(&["buffer_nop"]) => Self::Silent,
            Class::VectorMemory => Self::Vmem,
            Class::Flat => Self::Flat,
            Class::Lds => Self::Lds,
            Class::Bvh => Self::Bvh,
            Class::Branch | Class::ConditionalBranch => Self::Branch,
            Class::Call | Class::Jump => Self::WritesPc,
            Class::Wait if is(&["s_waitcnt_"]) => Self::WaitCountWithRegister,
            Class::Wait if is(&["s_waitcnt", "s_wait_loadcnt", "s_wait_dscnt", "s_wait_kmcnt"]) => {
                Self::WaitCount
            }
            Class::Hint if is(&["s_delay_alu", "s_wait_alu", "s_set_vgpr_msb", "s_singleuse"]) => {
                Self::Silent
            }
            Class::Barrier if mnemonic == "s_barrier" => Self::Barrier,
            Class::Barrier if mnemonic == "s_barrier_wait" => Self::BarrierWait,
            Class::Barrier | Class::Message => Self::Message,
            Class::Control if is(&["s_round_mode", "s_denorm_mode", "s_set_gpr_idx", "s_setprio_inc"]) => {
                Self::ScalarService
            }
            Class::Wait | Class::Hint | Class::Nop | Class::Trap | Class::Control => Self::Immediate,
            Class::EndProgram => Self::End,
            _ => Self::Silent,
        }
    }

    /// The categories that its token can have, the usual one first.
    pub fn categories(self) -> &'static [Category] {
        use Category::*;
        match self {
            Self::Silent => &[],
            Self::Salu | Self::WritesPc => &[Salu],
            Self::Smem => &[Smem],
            Self::ScalarService => &[Smem, Salu, Immediate],
            Self::Valu | Self::ScaledMatrix | Self::Move64 => &[Valu],
            Self::Vmem => &[Vmem, Flat],
            Self::Flat => &[Flat],
            Self::Lds => &[Lds],
            Self::Bvh => &[Bvh, Lds],
            Self::Branch => &[Next, Jump],
            Self::Immediate | Self::WaitCount | Self::BarrierWait => &[Immediate, Message],
            Self::WaitCountWithRegister => &[Immediate, Salu],
            Self::Message | Self::Barrier | Self::End => &[Message, Immediate],
        }
    }

    /// Hints and services, which some chips report and others do not.
    pub fn may_leave_no_token(self) -> bool {
        matches!(self, Self::Immediate | Self::BarrierWait | Self::ScalarService)
    }

    /// With no lane active, gfx10 and later skip it and report a wait instead.
    pub fn can_be_skipped(self) -> bool {
        matches!(self, Self::Smem | Self::Valu | Self::Move64 | Self::Vmem | Self::Flat | Self::Lds)
    }
}
