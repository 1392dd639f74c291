//! The named bits of each generation's mode, status and exception registers.

use wavetap_core::Bits;

use super::Register;
use super::flags::Member::{self, Choice, Flags, Number};
use super::flags::{Choices, FlagsType};

type Entry = (Register, FlagsType);
type Members = &'static [Member];

pub(crate) const GFX9: &[Entry] = &[
    mode(0x0060_0000, &[MODE_GFX9_TO_11, MODE_GFX9]),
    trapsts(0x0fc0_8200, &[TRAPSTS_GFX9_TO_11, TRAPSTS_GFX9]),
    status(0xf7cd_dee0, &[STATUS_GFX9_TO_11, STATUS_GFX9]),
];

pub(crate) const GFX942: &[Entry] = &[
    mode(0x0040_0000, &[MODE_GFX9_TO_11, MODE_GFX9, &[Flags(21, &["TRAP_ON_END"])]]),
    trapsts(
        0x0800_8200,
        &[
            TRAPSTS_GFX9_TO_11,
            TRAPSTS_GFX9,
            &[Flags(22, &["HOST_TRAP", "WAVE_BEGIN", "WAVE_END", "TRAP_AFTER_INST", "PERF_SNAPSHOT"])],
        ],
    ),
    status(
        0x67cd_dee0,
        &[STATUS_GFX9_TO_11, STATUS_GFX9, &[Flags(28, &["SCRATCH_EN"]), Flags(31, &["IDLE"])]],
    ),
];

pub(crate) const GFX10: &[Entry] = &[
    mode(0x0060_0000, &[MODE_GFX9_TO_11, &[Flags(11, &["DEBUG_EN"]), Flags(27, &["DISABLE_PERF"])]]),
    trapsts(
        0x0fc0_8200,
        &[
            TRAPSTS_GFX9_TO_11,
            &[
                Flags(15, &["BUFFER_OOB"]),
                Number(Bits::range(16, 19), "EXCP_CYCLE"),
                Number(Bits::range(20, 23), "EXCP_GROUP_MASK"),
                Flags(24, &["EXCP_WAVE64HI"]),
                Flags(28, &["UTC_ERROR"]),
                DP_RATE,
            ],
        ],
    ),
    status(0xf7cd_dee0, &[STATUS_GFX9_TO_11, &[Flags(15, &["TTRACE_SIMD_EN"])]]),
];

pub(crate) const GFX11: &[Entry] = &[
    mode(
        0xf740_0000,
        &[
            MODE_GFX9_TO_11,
            &[Flags(11, &["TRAP_AFTER_INST_EN"]), Flags(21, &["WAVE_END"]), Flags(27, &["DISABLE_PERF"])],
        ],
    ),
    trapsts(
        0xefe0_0200,
        &[
            TRAPSTS_GFX9_TO_11,
            &[
                Flags(15, &["BUFFER_OOB", "HOST_TRAP", "WAVE_START", "WAVE_END", "PERF_SNAPSHOT"]),
                Flags(20, &["TRAP_AFTER_INST"]),
                Flags(28, &["UTC_ERROR"]),
            ],
        ],
    ),
    status(
        u32::MAX,
        &[
            STATUS_GFX9_TO_11,
            &[
                Flags(15, &["TTRACE_SIMD_EN"]),
                Flags(22, &["OREO_CONFLICT"]),
                Flags(24, &["NO_VGPRS", "LDS_PARAM_READY", "MUST_GS_ALLOC"]),
                Flags(28, &["IDLE", "SCRATCH_EN"]),
            ],
        ],
    ),
];

pub(crate) const GFX12: &[Entry] = &[
    mode(0xf67f_ff00, &[MODE_GFX12]),
    (
        Register::TRAP_CTRL,
        FlagsType {
            register_name: "trap_ctrl",
            type_name: "trapctrl",
            read_only: 0xffff_fc00,
            members: &[ALU_GFX12, &[Flags(7, &["ADDR_WATCH", "WAVE_END", "TRAP_AFTER_INST"])]],
        },
    ),
    entry(Register::EXCP_FLAG_PRIV, "excp_flag_priv", 0x3fff_e000, &[EXCP_FLAG_PRIV]),
    entry(
        Register::EXCP_FLAG_USER,
        "excp_flag_user",
        0x3fff_ff80,
        &[ALU_GFX12, &[Flags(30, &["BUFFER_OOB", "LOD_CLAMPED"])]],
    ),
    status(0x003a_30bf, &[STATUS_GFX12]),
    entry(Register::STATE_PRIV, "state_priv", 0xfffb_8000, &[STATE_PRIV]),
];

const fn entry(register: Register, name: &'static str, read_only: u32, members: &'static [Members]) -> Entry {
    (register, FlagsType { register_name: name, type_name: name, read_only, members })
}

const fn mode(read_only: u32, members: &'static [Members]) -> Entry {
    entry(Register::MODE, "mode", read_only, members)
}

const fn trapsts(read_only: u32, members: &'static [Members]) -> Entry {
    entry(Register::TRAPSTS, "trapsts", read_only, members)
}

const fn status(read_only: u32, members: &'static [Members]) -> Entry {
    entry(Register::STATUS, "status", read_only, members)
}

const ROUNDING: Choices = Choices {
    name: "fp_round",
    width: 9,
    values: &[("NEAREST_EVEN", 0), ("PLUS_INF", 1), ("MINUS_INF", 2), ("ZERO", 3)],
};

const ROUNDING_GFX12: Choices = Choices { width: 12, ..ROUNDING };

const DENORMALS: Choices = Choices {
    name: "fp_denorm",
    width: 13,
    values: &[("FLUSH_SRC_DST", 0), ("FLUSH_DST", 1), ("FLUSH_SRC", 2), ("FLUSH_NONE", 3)],
};

const DP_RATE: Member = Choice(
    Bits::range(29, 31),
    "DP_RATE",
    &Choices { name: "dp_rate", width: 7, values: &[("NONE", 0), ("QUARTER", 1), ("FULL", 4)] },
);

const MODE_GFX9_TO_11: Members = &[
    Choice(Bits::range(0, 1), "FP_ROUND.32", &ROUNDING),
    Choice(Bits::range(2, 3), "FP_ROUND.64_16", &ROUNDING),
    Choice(Bits::range(4, 5), "FP_DENORM.32", &DENORMALS),
    Choice(Bits::range(6, 7), "FP_DENORM.64_16", &DENORMALS),
    Flags(8, &["DX10_CLAMP", "IEEE", "LOD_CLAMPED"]),
    Flags(12, &["EXCP_EN.INVALID", "EXCP_EN.DENORM", "EXCP_EN.DIV0", "EXCP_EN.OVERFLOW"]),
    Flags(16, &["EXCP_EN.UNDERFLOW", "EXCP_EN.INEXACT", "EXCP_EN.INT_DIV0", "EXCP_EN.ADDR_WATCH"]),
    Flags(23, &["FP16_OVFL"]),
];

const MODE_GFX9: Members = &[
    Flags(11, &["DEBUG_EN"]),
    Flags(24, &["POPS_PACKER0", "POPS_PACKER1", "DISABLE_PERF", "GPR_IDX_EN", "VSKIP"]),
    Number(Bits::range(29, 31), "CSP"),
];

const MODE_GFX12: Members = &[
    Choice(Bits::range(0, 1), "FP_ROUND.32", &ROUNDING_GFX12),
    Choice(Bits::range(2, 3), "FP_ROUND.64_16", &ROUNDING_GFX12),
    Choice(Bits::range(4, 5), "FP_DENORM.32", &DENORMALS),
    Choice(Bits::range(6, 7), "FP_DENORM.64_16", &DENORMALS),
    Flags(23, &["FP16_OVFL", "SCALAR_PREFETCH_EN"]),
    Flags(27, &["DISABLE_PERF"]),
];

const TRAPSTS_GFX9_TO_11: Members = &[
    Flags(0, &["EXCP.INVALID", "EXCP.DENORM", "EXCP.DIV0", "EXCP.OVERFLOW", "EXCP.UNDERFLOW"]),
    Flags(5, &["EXCP.INEXACT", "EXCP.INT_DIV0", "EXCP.ADDR_WATCH", "EXCP.MEM_VIOL"]),
    Flags(10, &["SAVE_CTX", "ILLEGAL_INST"]),
    Flags(12, &["EXCP_HI.ADDR_WATCH1", "EXCP_HI.ADDR_WATCH2", "EXCP_HI.ADDR_WATCH3"]),
];

const TRAPSTS_GFX9: Members =
    &[Number(Bits::range(16, 21), "EXCP_CYCLE"), Flags(28, &["XNACK_ERROR"]), DP_RATE];

const STATUS_GFX9_TO_11: Members = &[
    Flags(0, &["SCC"]),
    Number(Bits::range(1, 2), "SPI_PRIO"),
    Number(Bits::range(3, 4), "USER_PRIO"),
    Flags(5, &["PRIV", "TRAP_EN", "TTRACE_EN", "EXPORT_RDY", "EXECZ", "VCCZ", "IN_TG", "IN_BARRIER"]),
    Flags(13, &["HALT", "TRAP"]),
    Flags(16, &["VALID", "ECC_ERR", "SKIP_EXPORT", "PERF_EN", "COND_DBG_USER", "COND_DBG_SYS"]),
    Flags(23, &["FATAL_HALT"]),
    Flags(27, &["MUST_EXPORT"]),
];

const STATUS_GFX9: Members = &[Flags(15, &["TTRACE_CU_EN"]), Flags(22, &["ALLOW_REPLAY"])];

const STATUS_GFX12: Members = &[
    Flags(5, &["PRIV", "TRAP_EN"]),
    Flags(8, &["EXPORT_RDY", "EXECZ", "VCCZ", "IN_WG"]),
    Flags(14, &["TRAP", "TRAP_BARRIER_COMPLETE", "VALID"]),
    Flags(18, &["SKIP_EXPORT"]),
    Flags(22, &["OREO_CONFLICT", "FATAL_HALT", "NO_VGPRS", "LDS_PARAM_RDY", "MUST_GS_ALLOC"]),
    Flags(27, &["MUST_EXPORT", "IDLE", "WAVE64", "DYN_VGPR_EN", "WGP_TAKEOVER"]),
];

const ALU_GFX12: Members = &[
    Flags(0, &["ALU_INVALID", "ALU_INPUT_DENORM", "ALU_FLOAT_DIV0", "ALU_OVERFLOW"]),
    Flags(4, &["ALU_UNDERFLOW", "ALU_INEXACT", "ALU_INT_DIV0"]),
];

const EXCP_FLAG_PRIV: Members = &[
    Flags(0, &["ADDR_WATCH0", "ADDR_WATCH1", "ADDR_WATCH2", "ADDR_WATCH3", "MEMVIOL", "SAVE_CONTEXT"]),
    Flags(6, &["ILLEGAL_INST", "HOST_TRAP", "WAVE_START", "WAVE_END", "PERF_SNAPSHOT"]),
    Flags(11, &["TRAP_AFTER_INST", "XNACK_ERROR"]),
    Choice(
        Bits::range(30, 31),
        "FIRST_MEMVIOL_SOURCE",
        &Choices {
            name: "first_memviol_source",
            width: 11,
            values: &[("INSTRUCTION", 0), ("SMEM", 1), ("LDS", 2), ("VMEM", 3)],
        },
    ),
];

const STATE_PRIV: Members = &[
    Flags(0, &["WG_RR_EN", "SLEEP_WAKEUP", "BARRIER_COMPLETE", "NAMED_BARRIER_COMPLETE"]),
    Number(Bits::range(4, 8), "NAMED_BARRIER_ID"),
    Flags(9, &["SCC"]),
    Number(Bits::range(10, 11), "SYS_PRIO"),
    Number(Bits::range(12, 13), "USER_PRIO"),
    Flags(14, &["HALT"]),
    Flags(18, &["SCRATCH_EN", "PERF_EN", "TTRACE_EN"]),
];
