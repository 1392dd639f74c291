//! The values of the fields of `SQ_THREAD_TRACE_TOKEN_MASK`, from gfx10 on.

/// Bits of `TOKEN_EXCLUDE`. Each removes a kind of token.
pub(super) mod token {
    pub const VMEM_EXEC: u32 = 1 << 0;
    pub const ALU_EXEC: u32 = 1 << 1;
    pub const VALU_INSTRUCTION: u32 = 1 << 2;
    pub const WAVE_READY: u32 = 1 << 3;
    pub const WAVE_START_AND_END: u32 = 1 << 4;
    pub const IMMEDIATE: u32 = 1 << 5;
    pub const REGISTER: u32 = 1 << 6;
    pub const EVENT: u32 = 1 << 7;
    pub const INSTRUCTION: u32 = 1 << 8;
    pub const UTILISATION: u32 = 1 << 9;
    pub const WAVE_ALLOCATION: u32 = 1 << 10;

    /// When an instruction reaches its unit. The decoder needs only when it issues.
    pub const EXECUTION: u32 = VMEM_EXEC | ALU_EXEC;
    /// All that follows single instructions.
    pub const DETAIL: u32 = EXECUTION | VALU_INSTRUCTION | WAVE_READY | IMMEDIATE | INSTRUCTION;
    /// What says nothing of any one wave's progress.
    pub const BACKGROUND: u32 = EVENT | UTILISATION | WAVE_ALLOCATION;
    pub const ALL: u32 = DETAIL | BACKGROUND | WAVE_START_AND_END | REGISTER;
}

/// Values of `REG_INCLUDE`: whose writes leave a token.
pub(super) mod registers {
    pub const COMPUTE: u32 = 1 << 3;
    /// Also those of the shader core, the graphics pipeline and its contexts.
    pub const SHADER_AND_PIPELINE: u32 = 0x1f;
}

/// Every bit of `INST_EXCLUDE`.
pub(super) const ALL_INSTRUCTIONS: u32 = 0b11;
/// The bits of `REG_EXCLUDE` that AMD's library sets.
pub(super) const USUAL_WRITERS: u32 = 0b011;
/// Every bit of `REG_EXCLUDE`.
pub(super) const ALL_WRITERS: u32 = 0b111;
