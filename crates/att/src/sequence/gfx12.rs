use wavetap_pm4::registers::gfx12::*;
use wavetap_pm4::{Event, Field, Packet, Register, Stream};

use super::Pages;
use super::rdna::{COMPUTE_WAVES, Detail, HIGH_WATER, LOW_WATER_OFFSET, Rdna};
use super::token_mask::{ALL_INSTRUCTIONS, ALL_WRITERS, USUAL_WRITERS, registers, token};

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
        let without = |tokens| TokenMask::default().with(TokenMask::TOKEN_EXCLUDE, tokens);
        match detail {
            Detail::Instructions => without(token::EXECUTION)
                .with(TokenMask::REG_INCLUDE, registers::SHADER_AND_PIPELINE)
                .set(TokenMask::REG_DETAIL_ALL)
                .with(TokenMask::REG_EXCLUDE, USUAL_WRITERS)
                .set(TokenMask::EXCLUDE_BARRIER_WAIT),
            Detail::Occupancy => without(token::DETAIL | token::UTILISATION)
                .with(TokenMask::REG_INCLUDE, registers::SHADER_AND_PIPELINE)
                .set(TokenMask::REG_DETAIL_ALL)
                .with(TokenMask::INST_EXCLUDE, ALL_INSTRUCTIONS)
                .set(TokenMask::EXCLUDE_BARRIER_WAIT),
            Detail::Muted => without(token::ALL)
                .with(TokenMask::INST_EXCLUDE, ALL_INSTRUCTIONS)
                .with(TokenMask::REG_EXCLUDE, ALL_WRITERS),
        }
    }

    fn control(on: bool) -> impl Register {
        Ctrl::default()
            .with(Ctrl::MODE, on.into())
            .with(Ctrl::HIWATER, HIGH_WATER)
            .with(Ctrl::LOWATER_OFFSET, LOW_WATER_OFFSET)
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
