use wavetap_pm4::registers::gfx12::*;
use wavetap_pm4::{Event, Field, Packet, Register, Stream};

use super::Pages;
use super::rdna::{COMPUTE_WAVES, Detail, Rdna};

pub(super) struct Gfx12;

impl Rdna for Gfx12 {
    type Status = Status;
    type Dropped = DroppedCntr;
    type WritePointer = Wptr;

    const FINISH_PENDING: Field<Status> = Status::FINISH_PENDING;
    const BUSY: Field<Status> = Status::BUSY;

    fn set_buffer(stream: &mut Stream, pages: Pages) {
        stream.write(Buf0Size(pages.count));
        stream.write(Buf0BaseLo(pages.base_low));
        stream.write(Buf0BaseHi(pages.base_high));
        stream.write(Wptr(0));
    }

    fn mask(wgp: u32, simd: u32) -> impl Register {
        Mask::default()
            .with(Mask::WTYPE_INCLUDE, COMPUTE_WAVES)
            .with(Mask::WGP_SEL, wgp)
            .with(Mask::SIMD_SEL, simd)
            .set(Mask::EXCLUDE_NONDETAIL_SHADERDATA)
    }

    fn token_mask(detail: Detail) -> impl Register {
        TokenMask(match detail {
            Detail::Instructions => 0x8c1f_4003,
            Detail::Occupancy => 0x831f_432f,
            Detail::Muted => 0x1f00_07ff,
        })
    }

    fn control(on: bool) -> impl Register {
        Ctrl::default()
            .with(Ctrl::MODE, on.into())
            .with(Ctrl::HIWATER, 5)
            .with(Ctrl::LOWATER_OFFSET, 4)
            .set(Ctrl::SPI_STALL_EN)
            .set(Ctrl::SQ_STALL_EN)
            .set(Ctrl::UTIL_TIMER)
            .set(Ctrl::AUTO_FLUSH_MODE)
            .set(Ctrl::DRAW_EVENT_EN)
    }

    fn route_events(stream: &mut Stream, on: bool) {
        stream.write(
            SpiSqgEventCtl::default()
                .with(SpiSqgEventCtl::ENABLE_SQG_TOP_EVENTS, on.into())
                .with(SpiSqgEventCtl::ENABLE_SQG_BOP_EVENTS, on.into()),
        );
    }

    fn request_finish(stream: &mut Stream) {
        stream.push(Packet::EventWrite(Event::THREAD_TRACE_FINISH));
    }
}
