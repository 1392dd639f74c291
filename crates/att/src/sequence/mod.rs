//! The start and stop streams. gfx9 has a sequence of its own; the RDNA families share one.

mod gfx10;
mod gfx11;
mod gfx12;
pub(crate) mod gfx9;
mod rdna;
mod token_mask;

use wavetap_core::GpuAddress;
use wavetap_pm4::registers::common::{GrbmGfxIndex, Userdata2};
use wavetap_pm4::{Family, Register, Stream};

use crate::control::Slot;
use crate::layout::PAGE;
use crate::marker::{self, Topic};
use crate::{Addresses, Plan, Slice, Streams};

/// The families that have a sequence.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Sequence {
    Gfx9,
    Gfx10,
    Gfx11,
    Gfx12,
}

impl Sequence {
    pub fn of(family: Family) -> Option<Self> {
        match family {
            Family::Gfx9 => Some(Self::Gfx9),
            Family::Gfx10 => Some(Self::Gfx10),
            Family::Gfx11 => Some(Self::Gfx11),
            Family::Gfx12 => Some(Self::Gfx12),
            _ => None,
        }
    }
}

pub(crate) fn build(plan: &Plan, addresses: Addresses) -> Streams {
    let site = Site { plan, addresses };
    match plan.gpu().sequence() {
        Sequence::Gfx9 => assemble(site, gfx9::start, gfx9::halt, gfx9::drain),
        Sequence::Gfx10 => rdna::streams::<gfx10::Gfx10>(site),
        Sequence::Gfx11 => rdna::streams::<gfx11::Gfx11>(site),
        Sequence::Gfx12 => rdna::streams::<gfx12::Gfx12>(site),
    }
}

/// The stop stream is `halt`, which ends the recording, and then `drain`, which waits for the engines.
fn assemble(
    site: Site<'_>,
    start: fn(Site<'_>) -> Stream,
    halt: fn(Site<'_>) -> Stream,
    drain: fn(Site<'_>, &mut Stream),
) -> Streams {
    let mut stop = halt(site);
    let drain_offset = stop.dwords().len();
    drain(site, &mut stop);
    Streams { start: start(site), stop, drain_offset }
}

/// A plan whose buffers have addresses.
#[derive(Clone, Copy)]
struct Site<'a> {
    plan: &'a Plan,
    addresses: Addresses,
}

/// A slice as the registers take it.
#[derive(Clone, Copy)]
struct Pages {
    /// Address bits 43:12.
    base_low: u32,
    /// Address bits from 44 up.
    base_high: u32,
    count: u32,
}

impl Site<'_> {
    fn stream(self) -> Stream {
        Stream::new(self.plan.gpu().family())
    }

    fn pages(self, slice: &Slice) -> Pages {
        let base = (self.addresses.data.0 + slice.offset) / PAGE;
        Pages { base_low: base as u32, base_high: (base >> 32) as u32, count: (slice.capacity / PAGE) as u32 }
    }

    fn slot(self, record: u32, slot: Slot) -> GpuAddress {
        GpuAddress(self.addresses.control.0 + self.plan.control().offset(record, slot))
    }

    fn on_xcc(self, stream: &mut Stream, xcc: u32, build: impl FnOnce(&mut Stream)) {
        match self.plan.gpu().shape().xccs {
            1 => build(stream),
            _ => stream.on_xccs(1 << xcc, build),
        }
    }

    /// Makes what `build` appends reach one engine. That engine stays selected afterwards.
    fn on_engine(self, stream: &mut Stream, engine: u32, build: impl FnOnce(&mut Stream)) {
        let (xcc, index) = self.plan.gpu().locate(engine);
        self.on_xcc(stream, xcc, |stream| {
            stream.write(GrbmGfxIndex::engine(index));
            build(stream);
        });
    }

    fn open_marker_channel(self, stream: &mut Stream) {
        const CLOCK_RATE: u32 = 0;
        stream.comment("Tell the decoder that markers follow");
        stream.write(GrbmGfxIndex::broadcast());
        stream.wait_for_waves();
        for word in marker::GREETING {
            stream.write(Userdata2(word));
        }
        if self.plan.options().clock_markers {
            let kilohertz = (self.plan.gpu().clock_hz() / 1000) as u32;
            stream.comment(format!("The constant-rate clock runs at {kilohertz} kHz"));
            stream.write(Userdata2(marker::header(Topic::Agent, CLOCK_RATE, kilohertz)));
        }
    }

    /// Copies the selected engine's registers to its control record.
    fn save<Status: Register, Count: Register, Pointer: Register>(self, stream: &mut Stream, engine: u32) {
        stream.read::<Status>(self.slot(engine, Slot::Status));
        stream.read::<Count>(self.slot(engine, Slot::Count));
        stream.read::<Pointer>(self.slot(engine, Slot::WritePointer));
    }

    fn flush_control(self, stream: &mut Stream) {
        stream.flush(self.addresses.control, self.plan.control().records_size());
    }

    fn publish(self, stream: &mut Stream) {
        stream.comment("Make the control and data buffers visible to the host");
        stream.write(GrbmGfxIndex::broadcast());
        self.flush_control(stream);
        stream.flush(self.addresses.data, self.plan.options().buffer_size);
    }
}
