use std::fmt;

use crate::{mnemonic_of, starts_with_any};

/// The kind of work that an instruction does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Class {
    /// Scalar arithmetic, and access to hardware registers.
    ScalarAlu,
    /// Vector arithmetic.
    VectorAlu,
    /// MFMA, SMFMAC, WMMA and SWMMAC.
    Matrix,
    /// Loads, stores and cache control through the scalar cache.
    ScalarMemory,
    /// Buffer, global, scratch, image and tensor instructions.
    VectorMemory,
    /// An access at a generic address, which may turn out to be in LDS.
    Flat,
    /// LDS and GDS instructions, including the permutes that only pass through LDS.
    Lds,
    /// Ray-tracing intersection and stack instructions.
    Bvh,
    /// An export to the graphics pipeline.
    Export,
    /// `s_branch`.
    Branch,
    /// A branch that may fall through.
    ConditionalBranch,
    /// A call, direct or through registers.
    Call,
    /// Any other write to the PC: a return, a long or computed jump.
    Jump,
    /// A wait for counters of outstanding operations.
    Wait,
    /// A workgroup barrier, or a part of a split one.
    Barrier,
    /// `s_nop`.
    Nop,
    /// Advice to the issue logic, such as `s_delay_alu`, `s_wait_alu` or `s_clause`.
    Hint,
    /// `s_sendmsg` and its kin.
    Message,
    /// `s_trap`.
    Trap,
    /// Other program control: priority, sleep, halt, modes, trace data and padding.
    Control,
    /// The end of a wave.
    EndProgram,
    /// Text that names no instruction.
    Unknown,
}

/// Starts of mnemonics, after `s_`. The first class that fits applies; the rest is arithmetic.
#[rustfmt::skip]
const SCALAR: &[(Class, &[&str])] = &[
    (Class::Hint, &["delay_alu", "wait_alu", "waitcnt_depctr", "clause", "inst_prefetch", "set_inst_prefetch",
        "set_vgpr_msb", "singleuse_vdst"]),
    (Class::Wait, &["wait"]),
    (Class::Nop, &["nop"]),
    (Class::Branch, &["branch"]),
    (Class::Jump, &["setpc", "set_pc", "add_pc", "rfe", "cbranch_join", "cbranch_g_fork"]),
    (Class::ConditionalBranch, &["cbranch", "subvector_loop"]),
    (Class::Call, &["call", "swappc", "swap_pc"]),
    (Class::Barrier, &["barrier"]),
    (Class::EndProgram, &["endpgm"]),
    (Class::Message, &["sendmsg"]),
    (Class::Trap, &["trap"]),
    (Class::ScalarMemory, &["load", "store", "buffer", "scratch", "atomic", "dcache", "gl1_inv", "atc_probe",
        "prefetch", "memtime", "memrealtime", "get_waveid", "unknown_smem"]),
    (Class::Control, &["setprio", "sleep", "monitor_sleep", "wakeup", "sethalt", "setkill", "setvskip", "icache_inv",
        "incperflevel", "decperflevel", "ttracedata", "set_gpr_idx_off", "set_gpr_idx_mode", "round_mode",
        "denorm_mode", "version", "code_end", "unknown_sopp"]),
];

impl Class {
    /// The class of a mnemonic. Operands after it are ignored.
    pub fn of_mnemonic(text: &str) -> Self {
        let mnemonic = mnemonic_of(text);
        let (unit, operation) = mnemonic.split_once('_').unwrap_or((mnemonic, ""));
        match unit {
            "s" => SCALAR
                .iter()
                .find(|(_, prefixes)| starts_with_any(operation, prefixes))
                .map_or(Self::ScalarAlu, |&(class, _)| class),
            "v" if operation.contains("_ld_scale") => Self::VectorAlu,
            "v" if starts_with_any(operation, &["mfma", "smfmac", "wmma", "swmmac"]) => Self::Matrix,
            "v" => Self::VectorAlu,
            "image" | "ds" if operation.starts_with("bvh") => Self::Bvh,
            "ds" | "lds" => Self::Lds,
            "flat" => Self::Flat,
            "buffer" | "tbuffer" | "global" | "scratch" | "image" | "tensor" | "cluster" | "dds" => {
                Self::VectorMemory
            }
            "exp" | "export" => Self::Export,
            _ => Self::Unknown,
        }
    }

    /// Whether it goes to memory, a cache or LDS.
    pub fn is_memory(self) -> bool {
        matches!(self, Self::ScalarMemory | Self::VectorMemory | Self::Flat | Self::Lds | Self::Bvh)
    }

    /// Whether the next instruction to run may be another than the one that follows.
    pub fn is_control_flow(self) -> bool {
        matches!(self, Self::Branch | Self::ConditionalBranch | Self::Call | Self::Jump | Self::EndProgram)
    }

    /// A lower-case name, such as `vector_memory`.
    pub fn name(self) -> &'static str {
        match self {
            Self::ScalarAlu => "scalar_alu",
            Self::VectorAlu => "vector_alu",
            Self::Matrix => "matrix",
            Self::ScalarMemory => "scalar_memory",
            Self::VectorMemory => "vector_memory",
            Self::Flat => "flat",
            Self::Lds => "lds",
            Self::Bvh => "bvh",
            Self::Export => "export",
            Self::Branch => "branch",
            Self::ConditionalBranch => "conditional_branch",
            Self::Call => "call",
            Self::Jump => "jump",
            Self::Wait => "wait",
            Self::Barrier => "barrier",
            Self::Nop => "nop",
            Self::Hint => "hint",
            Self::Message => "message",
            Self::Trap => "trap",
            Self::Control => "control",
            Self::EndProgram => "end_program",
            Self::Unknown => "unknown",
        }
    }
}

impl fmt::Display for Class {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}
