use wavetap_pm4::registers::gfx10::*;
use wavetap_pm4::{Field, Register, Stream};

use super::Pages;
use super::rdna::{COMPUTE_WAVES, Detail, HIGH_WATER, LOW_WATER_OFFSET, REAL_TIME_EVERY_4096_CYCLES, Rdna};
use super::token_mask::{ALL_INSTRUCTIONS, registers, token};

pub(super) struct Gfx10;

impl Rdna for Gfx10 {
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
    }

    fn token_mask(detail: Detail) -> impl Register {
        let without = |tokens| TokenMask::default().with(TokenMask::TOKEN_EXCLUDE, tokens);
        match detail {
            Detail::Instructions => {
                without(token::EXECUTION | token::BACKGROUND).with(TokenMask::REG_INCLUDE, registers::COMPUTE)
            }
            Detail::Occupancy => without(token::ALL & !(token::WAVE_START_AND_END | token::IMMEDIATE))
                .with(TokenMask::REG_INCLUDE, registers::COMPUTE)
                .with(TokenMask::INST_EXCLUDE, ALL_INSTRUCTIONS),
            Detail::Muted => without(token::ALL).with(TokenMask::INST_EXCLUDE, ALL_INSTRUCTIONS),
        }
    }

    fn control(on: bool) -> impl Register {
        Ctrl::default()
            .with(Ctrl::MODE, on.into())
            .with(Ctrl::HIWATER, HIGH_WATER)
            .with(Ctrl::LOWATER_OFFSET, LOW_WATER_OFFSET)
            .set(Ctrl::SPI_STALL_EN)
            .set(Ctrl::SQ_STALL_EN)
            .set(Ctrl::REG_STALL_EN)
            .set(Ctrl::REG_DROP_ON_STALL)
            .with(Ctrl::RT_FREQ, REAL_TIME_EVERY_4096_CYCLES)
            .set(Ctrl::UTIL_TIMER)
            .set(Ctrl::AUTO_FLUSH_MODE)
            .set(Ctrl::DRAW_EVENT_EN)
    }
}
