//! The sequence that gfx10, gfx11 and gfx12 share.

use wavetap_pm4::registers::common::{ComputeThreadTraceEnable, GrbmGfxIndex};
use wavetap_pm4::{Field, Register, Stream};

use super::{Pages, Site, assemble};
use crate::{Options, Streams};

/// The compute stage's bit in `WTYPE_INCLUDE`.
pub(super) const COMPUTE_WAVES: u32 = 1 << 6;
/// The bits of `FINISH_PENDING` that AMD's library waits for.
const AWAITED_FINISHES: u32 = 0x3fc;
/// How full the tracer's own queue gets before the shader stalls, and how far below that it goes on.
pub(super) const HIGH_WATER: u32 = 5;
pub(super) const LOW_WATER_OFFSET: u32 = 4;
/// A value of `RT_FREQ`.
pub(super) const REAL_TIME_EVERY_4096_CYCLES: u32 = 2;

/// How much an engine records.
#[derive(Clone, Copy)]
pub(super) enum Detail {
    Instructions,
    Occupancy,
    Muted,
}

/// What differs between the families.
pub(super) trait Rdna {
    type Status: Register;
    type Dropped: Register;
    type WritePointer: Register;

    const FINISH_PENDING: Field<Self::Status>;
    const BUSY: Field<Self::Status>;

    fn set_buffer(stream: &mut Stream, pages: Pages);
    fn mask(wgp: u32, simd: u32) -> impl Register;
    fn token_mask(detail: Detail) -> impl Register;
    fn control(on: bool) -> impl Register;

    /// Connects pipeline events to the tracer, or disconnects them, where that takes a register.
    fn route_events(_stream: &mut Stream, _on: bool) {}

    /// Asks the tracer to finish, where turning it off for the queue is not enough.
    fn request_finish(_stream: &mut Stream) {}
}

pub(super) fn streams<F: Rdna>(site: Site<'_>) -> Streams {
    assemble(site, start::<F>, halt::<F>, drain::<F>)
}

fn start<F: Rdna>(site: Site<'_>) -> Stream {
    let options = site.plan.options();
    let mut stream = site.stream();
    stream.comment("Clear old errors");
    stream.write(GrbmGfxIndex::broadcast());
    stream.write_by_copy(F::Status::default());
    F::route_events(&mut stream, true);

    for slice in site.plan.slices() {
        stream.comment(format!("Arm engine {}{}", slice.engine, if slice.selected { "" } else { ", muted" }));
        site.on_engine(&mut stream, slice.engine, |stream| {
            F::set_buffer(stream, site.pages(slice));
            stream.write(F::mask(options.traced_cu(), options.simd));
            stream.write(F::token_mask(detail(options, slice.selected)));
            stream.write(F::control(true));
        });
    }

    stream.comment("Trace this queue's waves");
    for slice in site.plan.selected() {
        site.on_engine(&mut stream, slice.engine, |stream| stream.write(ComputeThreadTraceEnable(1)));
    }
    site.open_marker_channel(&mut stream);
    stream
}

fn halt<F: Rdna>(site: Site<'_>) -> Stream {
    let mut stream = site.stream();
    stream.comment("Let the traced waves end, and stop tracing this queue");
    stream.write(GrbmGfxIndex::broadcast());
    stream.wait_for_waves();
    // Redundant, but AMD's library has it and it is no fault.
    stream.write(GrbmGfxIndex::broadcast());
    stream.write(ComputeThreadTraceEnable(0));
    F::request_finish(&mut stream);
    stream
}

fn drain<F: Rdna>(site: Site<'_>, stream: &mut Stream) {
    for slice in site.plan.slices() {
        stream.comment(format!("Drain engine {}, and save its status and write pointer", slice.engine));
        site.on_engine(stream, slice.engine, |stream| {
            stream.wait_until_clear(F::Status::default().with(F::FINISH_PENDING, AWAITED_FINISHES));
            stream.write(F::control(false));
            stream.wait_until_clear(F::Status::default().set(F::BUSY));
            site.save::<F::Status, F::Dropped, F::WritePointer>(stream, slice.engine);
        });
    }

    site.publish(stream);
    F::route_events(stream, false);
    stream.wait_for_waves();
}

fn detail(options: &Options, selected: bool) -> Detail {
    match (selected, options.occupancy_only) {
        (false, _) => Detail::Muted,
        (true, true) => Detail::Occupancy,
        (true, false) => Detail::Instructions,
    }
}
