//! Registers of RDNA 4.

pub use super::gfx11::{DroppedCntr, Mask, Status, Status2, Wptr};
use crate::register::registers;

registers! {
    also DroppedCntr, Mask, Status, Status2, Wptr;

    /// Lets pipeline events reach the tracer.
    struct SpiSqgEventCtl = SPI_SQG_EVENT_CTL at 0xc448 { ENABLE_SQG_TOP_EVENTS 0:0, ENABLE_SQG_BOP_EVENTS 1:1 }
    /// The trace buffer's size, in 4 KiB pages.
    struct Buf0Size = SQ_THREAD_TRACE_BUF0_SIZE at 0xd9e6 { SIZE 21:0 }
    /// Bits 43:12 of the trace buffer's address.
    struct Buf0BaseLo = SQ_THREAD_TRACE_BUF0_BASE_LO at 0xd9e7 { BASE_LO 31:0 }
    /// The trace buffer's address from bit 44 up.
    struct Buf0BaseHi = SQ_THREAD_TRACE_BUF0_BASE_HI at 0xd9e8 { BASE_HI 12:0 }
    /// Turns the tracer on and off, and says what stalls when it is behind.
    struct Ctrl = SQ_THREAD_TRACE_CTRL at 0xd9ec {
        MODE 1:0, DOUBLE_BUFFER 5:5, HIWATER 8:6, REG_AT_HWM 10:9, SPI_STALL_EN 11:11, SQ_STALL_EN 12:12,
        UTIL_TIMER 14:14, WAVESTART_MODE 16:15, LOWATER_OFFSET 22:20, GL1X_PREFETCH_PAGE 26:23,
        AUTO_FLUSH_MODE 29:29, DRAW_EVENT_EN 31:31,
    }
    /// The tokens to leave out, and the register writes to keep.
    struct TokenMask = SQ_THREAD_TRACE_TOKEN_MASK at 0xd9ee {
        TOKEN_EXCLUDE 11:0, TTRACE_EXEC 12:12, BOP_EVENTS_TOKEN_INCLUDE 13:13, EXCLUDE_BARRIER_WAIT 14:14,
        REG_INCLUDE 23:16, INST_EXCLUDE 25:24, REG_EXCLUDE 28:26, REG_DETAIL_ALL 31:31,
    }
}
