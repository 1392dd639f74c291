use wavetap_pm4::registers::gfx11::*;
use wavetap_pm4::{Field, Register, Stream};

use super::Pages;
use super::rdna::{COMPUTE_WAVES, Detail, Rdna};

pub(super) struct Gfx11;

impl Rdna for Gfx11 {
    type Status = Status;
    type Dropped = DroppedCntr;
    type WritePointer = Wptr;

    const FINISH_PENDING: Field<Status> = Status::FINISH_PENDING;
    const BUSY: Field<Status> = Status::BUSY;

    fn set_buffer(stream: &mut Stream, pages: Pages) {
        stream.write(
            Buf0Size::default().with(Buf0Size::SIZE, pages.count).with(Buf0Size::BASE_HI, pages.base_high),
        );
        stream.write(Buf0Base(pages.base_low));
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
            Detail::Instructions => 0x0c08_0683,
            Detail::Occupancy => 0x831f_032f,
            Detail::Muted => 0x0f00_07ff,
        })
    }

    fn control(on: bool) -> impl Register {
        Ctrl::default()
            .with(Ctrl::MODE, on.into())
            .with(Ctrl::HIWATER, 5)
            .with(Ctrl::LOWATER_OFFSET, 4)
            .set(Ctrl::SPI_STALL_EN)
            .set(Ctrl::SQ_STALL_EN)
            .with(Ctrl::RT_FREQ, 2)
            .set(Ctrl::UTIL_TIMER)
            .set(Ctrl::AUTO_FLUSH_MODE)
            .set(Ctrl::DRAW_EVENT_EN)
    }
}
