//! Registers of Vega and CDNA.

use crate::register::registers;

registers! {
    /// Bits 43:12 of the trace buffer's address.
    struct Base = SQ_THREAD_TRACE_BASE at 0xc330 { ADDR 31:0 }
    /// The trace buffer's size, in 4 KiB pages.
    struct Size = SQ_THREAD_TRACE_SIZE at 0xc331 { SIZE 21:0 }
    /// Chooses the CU and SIMDs whose instructions are traced, and what stalls when the tracer is behind.
    struct Mask = SQ_THREAD_TRACE_MASK at 0xc332 {
        CU_SEL 4:0, SH_SEL 5:5, REG_STALL_EN 7:7, SIMD_EN 11:8, VM_ID_MASK 13:12, SPI_STALL_EN 14:14,
        SQ_STALL_EN 15:15,
    }
    /// The token types to keep.
    struct TokenMask = SQ_THREAD_TRACE_TOKEN_MASK at 0xc333 {
        TOKEN_MASK 15:0, REG_MASK 23:16, REG_DROP_ON_STALL 24:24,
    }
    /// The CUs whose counters appear in the trace.
    struct PerfMask = SQ_THREAD_TRACE_PERF_MASK at 0xc334 { SH0_MASK 15:0, SH1_MASK 31:16 }
    /// Rewinds the write pointer.
    struct Ctrl = SQ_THREAD_TRACE_CTRL at 0xc335 { RESET_BUFFER 31:31 }
    /// Turns the tracer on and off.
    struct Mode = SQ_THREAD_TRACE_MODE at 0xc336 {
        MASK_CS 20:18, MODE 22:21, CAPTURE_MODE 24:23, AUTOFLUSH_EN 25:25, WRAP 31:31,
    }
    /// Bits 47:44 of the trace buffer's address.
    struct Base2 = SQ_THREAD_TRACE_BASE2 at 0xc337 { ADDR_HI 3:0 }
    /// The instruction types to keep.
    struct TokenMask2 = SQ_THREAD_TRACE_TOKEN_MASK2 at 0xc338 { INST_MASK 31:0 }
    /// How much has been written, in units of 32 bytes.
    struct Wptr = SQ_THREAD_TRACE_WPTR at 0xc339 { WPTR 29:0, READ_OFFSET 31:30 }
    /// Whether the tracer is busy, full, or met a memory error.
    struct Status = SQ_THREAD_TRACE_STATUS at 0xc33a {
        FINISH_PENDING 9:0, FINISH_DONE 25:16, UTC_ERROR 28:28, NEW_BUF 29:29, BUSY 30:30, FULL 31:31,
    }
    /// How full the tracer's queue gets before it stalls the shader.
    struct Hiwater = SQ_THREAD_TRACE_HIWATER at 0xc33b { HIWATER 2:0 }
    /// The tracer's own count of its output.
    struct Cntr = SQ_THREAD_TRACE_CNTR at 0xc33c { CNTR 31:0 }
    /// Resets (0), runs (1) or stops (2) the counters.
    struct CpPerfmonCntl = CP_PERFMON_CNTL at 0xd808 { PERFMON_STATE 3:0 }
    /// What a counter counts. There are eight, at consecutive addresses.
    struct PerfcounterSelect[8] = SQ_PERFCOUNTER_SELECT at 0xd9c0 {
        PERF_SEL 8:0, SQC_BANK_MASK 15:12, SQC_CLIENT_MASK 19:16, SIMD_MASK 27:24,
    }
    /// The shader stages that count, and how often counters are sampled.
    struct PerfcounterCtrl = SQ_PERFCOUNTER_CTRL at 0xd9e0 { SHADER_EN 6:0, CNTR_RATE 12:8, VMID_MASK 31:16 }
    /// The CUs that count.
    struct PerfcounterMask = SQ_PERFCOUNTER_MASK at 0xd9e1 { SH0_MASK 15:0, SH1_MASK 31:16 }
    /// Keeps the counters' clock running.
    struct RlcPerfmonClkCntl = RLC_PERFMON_CLK_CNTL at 0xdcbf { PERFMON_CLOCK_STATE 0:0 }
}
