//! Registers of RDNA 1 and 2. They are privileged, so only `COPY_DATA` reaches them.

use crate::register::registers;

registers! {
    /// Bits 43:12 of the trace buffer's address.
    struct Buf0Base = SQ_THREAD_TRACE_BUF0_BASE at 0x2340 { BASE_LO 31:0 }
    /// Bits 47:44 of the trace buffer's address, and its size in 4 KiB pages.
    struct Buf0Size = SQ_THREAD_TRACE_BUF0_SIZE at 0x2341 { BASE_HI 3:0, SIZE 29:8 }
    /// How much has been written, in units of 32 bytes.
    struct Wptr = SQ_THREAD_TRACE_WPTR at 0x2344 { OFFSET 28:0, BUFFER_ID 31:31 }
    /// Chooses the SIMD whose instructions are traced, and the shader stages.
    struct Mask = SQ_THREAD_TRACE_MASK at 0x2345 { SIMD_SEL 1:0, WGP_SEL 7:4, SA_SEL 9:9, WTYPE_INCLUDE 16:10 }
    /// The tokens to leave out, and the register writes to keep.
    struct TokenMask = SQ_THREAD_TRACE_TOKEN_MASK at 0x2346 {
        TOKEN_EXCLUDE 10:0, REG_INCLUDE 23:16, INST_EXCLUDE 25:24, REG_EXCLUDE 28:26, REG_DETAIL_ALL 31:31,
    }
    /// Turns the tracer on and off, and says what stalls when it is behind.
    struct Ctrl = SQ_THREAD_TRACE_CTRL at 0x2347 {
        MODE 1:0, DOUBLE_BUFFER 5:5, HIWATER 8:6, REG_STALL_EN 9:9, SPI_STALL_EN 10:10, SQ_STALL_EN 11:11,
        REG_DROP_ON_STALL 12:12, UTIL_TIMER 13:13, RT_FREQ 17:16, LOWATER_OFFSET 22:20,
        AUTO_FLUSH_MODE 29:29, DRAW_EVENT_EN 31:31,
    }
    /// Whether the tracer is busy or met a memory error.
    struct Status = SQ_THREAD_TRACE_STATUS at 0x2348 {
        FINISH_PENDING 11:0, FINISH_DONE 23:12, UTC_ERR 24:24, BUSY 25:25, OWNER_VMID 31:28,
    }
    /// Counts what the tracer dropped.
    struct DroppedCntr = SQ_THREAD_TRACE_DROPPED_CNTR at 0x2349 { CNTR 31:0 }
    /// Whether a buffer is full or packets were lost.
    struct Status2 = SQ_THREAD_TRACE_STATUS2 at 0x234f {
        BUF0_FULL 0:0, BUF1_FULL 1:1, PACKET_LOST_BUF_NO_LOCKDOWN 4:4,
    }
}
