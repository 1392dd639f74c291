//! The registers that a thread trace touches, by generation. Addresses count dwords.

use crate::chip::Family;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Register {
    /// `GRBM_GFX_INDEX`: which engines later accesses reach.
    Select,
    /// One of the two whose writes appear in the trace, with its address.
    Userdata(u16),
    /// `COMPUTE_THREAD_TRACE_ENABLE`, of which each queue has its own.
    QueueEnable,
    Base,
    BaseHigh,
    Size,
    Mask,
    TokenMask,
    /// gfx9's `TOKEN_MASK2`.
    InstructionMask,
    /// gfx9's `CTRL`.
    Reset,
    /// gfx9's `MODE`, and `CTRL` later.
    Mode,
    WritePointer,
    Status,
    Status2,
    /// Accepted, and without effect here: counters, thresholds and events.
    Inert,
}

impl Register {
    pub fn at(address: u32, family: Family) -> Option<Self> {
        use Family::{Gfx9, Gfx10, Gfx11, Gfx12};
        Some(match (family, address) {
            (_, 0xc200) => Self::Select,
            (_, 0xc342 | 0xc343) => Self::Userdata(address as u16),
            (_, 0x2e1e) => Self::QueueEnable,
            (Gfx9, 0xc330) | (Gfx10, 0x2340) | (Gfx11, 0xd9e8) | (Gfx12, 0xd9e7) => Self::Base,
            (Gfx9, 0xc337) | (Gfx12, 0xd9e8) => Self::BaseHigh,
            (Gfx9, 0xc331) | (Gfx10, 0x2341) | (Gfx11, 0xd9e9) | (Gfx12, 0xd9e6) => Self::Size,
            (Gfx9, 0xc332) | (Gfx10, 0x2345) | (Gfx11 | Gfx12, 0xd9ed) => Self::Mask,
            (Gfx9, 0xc333) | (Gfx10, 0x2346) | (Gfx11 | Gfx12, 0xd9ee) => Self::TokenMask,
            (Gfx9, 0xc338) => Self::InstructionMask,
            (Gfx9, 0xc335) => Self::Reset,
            (Gfx9, 0xc336) | (Gfx10, 0x2347) | (Gfx11 | Gfx12, 0xd9ec) => Self::Mode,
            (Gfx9, 0xc339) | (Gfx10, 0x2344) | (Gfx11 | Gfx12, 0xd9ef) => Self::WritePointer,
            (Gfx9, 0xc33a) | (Gfx10, 0x2348) | (Gfx11 | Gfx12, 0xd9f4) => Self::Status,
            (Gfx10, 0x234f) | (Gfx11 | Gfx12, 0xd9f5) => Self::Status2,
            (_, 0x2e0b)
            | (Gfx9, 0xc334 | 0xc33b | 0xc33c | 0xd808 | 0xd9c0..=0xd9c7 | 0xd9e0 | 0xd9e1 | 0xdcbf)
            | (Gfx10, 0x2349)
            | (Gfx11 | Gfx12, 0xd9fa)
            | (Gfx12, 0xc448) => Self::Inert,
            _ => return None,
        })
    }
}
