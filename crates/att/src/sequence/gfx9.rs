use std::collections::BTreeSet;

use wavetap_core::GpuAddress;
use wavetap_pm4::registers::common::{ComputePerfcountEnable, GrbmGfxIndex, Userdata2, Userdata3};
use wavetap_pm4::registers::gfx9::*;
use wavetap_pm4::{CachePolicy, Destination, Packet, Register, Source, Stream};

use super::Site;
use crate::control::Slot;
use crate::marker::{self, Topic};
use crate::{Options, Slice};

/// Time, register writes, wave starts and ends, user data and miscellany.
const WAVE_TOKENS: u32 = 0x906f;
/// Instructions, PCs and issue slots.
const INSTRUCTION_TOKENS: u32 = 0x2c00;
const COUNTER_TOKENS: u32 = 0x4000;
/// The kinds of register whose writes leave a token: events, dispatches and user data among them.
const TRACED_REGISTERS: u32 = 0xf;
/// How full the tracer's own queue gets before the shader stalls.
const HIGH_WATER: Hiwater = Hiwater(6);
/// Counters go into the trace in groups of this many.
const COUNTERS_PER_TOKEN: usize = 4;

const COUNTERS_RESET: CpPerfmonCntl = CpPerfmonCntl(0);
const COUNTERS_RUN: CpPerfmonCntl = CpPerfmonCntl(1);
const COUNTERS_STOP: CpPerfmonCntl = CpPerfmonCntl(2);

pub(super) fn start(site: Site<'_>) -> Stream {
    let options = site.plan.options();
    let mut stream = site.stream();
    stream.comment("Keep earlier work out of the trace, and choose the CU");
    stream.write(GrbmGfxIndex::broadcast());
    if !options.concurrent {
        stream.wait_for_waves();
    }
    stream.write(mask(options));
    if options.has_counters() {
        start_counters(site, &mut stream);
    }

    stream.comment("Choose the tokens, with the tracer off");
    stream.write(token_mask(options));
    stream.write(mode(false));
    if mask(options).0 & stalls().0 != 0 {
        stream.write(HIGH_WATER);
    }
    for slice in site.plan.selected() {
        stream.comment(format!("Arm engine {}", slice.engine));
        site.on_engine(&mut stream, slice.engine, |stream| arm(site, stream, slice));
    }

    site.open_marker_channel(&mut stream);
    if options.clock_markers {
        announce_counter_interval(site, &mut stream);
        sample_clocks(site, &mut stream, Slot::StartClock);
    }
    stream
}

pub(super) fn halt(site: Site<'_>) -> Stream {
    let options = site.plan.options();
    let mut stream = site.stream();
    stream.comment("Let the traced waves end");
    stream.write(GrbmGfxIndex::broadcast());
    stream.wait_for_waves();
    if options.clock_markers {
        sample_clocks(site, &mut stream, Slot::StopClock);
        stream.wait_for_waves();
    }

    stream.comment("Turn the tracer off");
    stream.write(mode(false));
    stream.wait_for_waves();
    if options.has_counters() {
        stop_counters(&mut stream);
    }
    stream
}

pub(super) fn drain(site: Site<'_>, stream: &mut Stream) {
    for slice in site.plan.selected() {
        stream.comment(format!("Drain engine {}, and save its status and write pointer", slice.engine));
        site.on_engine(stream, slice.engine, |stream| {
            stream.wait_until_clear(Status::default().set(Status::BUSY));
            site.save::<Status, Cntr, Wptr>(stream, slice.engine);
        });
    }

    site.publish(stream);
    stream.comment("Detach the buffer");
    stream.write(Size(0));
    stream.write(Ctrl::default().set(Ctrl::RESET_BUFFER));
    stream.wait_for_waves();
    site.flush_control(stream);
    stream.wait_for_waves();
}

pub(crate) fn mask(options: &Options) -> Mask {
    match options.legacy {
        Some(legacy) => Mask(legacy.mask),
        None => stalls()
            .with(Mask::CU_SEL, options.target_cu)
            .with(Mask::SIMD_EN, options.simd)
            .with(Mask::VM_ID_MASK, options.vmid),
    }
}

/// The shader waits for the tracer, instead of tokens being lost.
fn stalls() -> Mask {
    Mask::default().set(Mask::REG_STALL_EN).set(Mask::SPI_STALL_EN).set(Mask::SQ_STALL_EN)
}

fn token_mask(options: &Options) -> TokenMask {
    if let Some(legacy) = options.legacy {
        return TokenMask(legacy.token_mask);
    }
    let instructions = if options.occupancy_only { 0 } else { INSTRUCTION_TOKENS };
    let counters = if options.has_counters() { COUNTER_TOKENS } else { 0 };
    TokenMask::default()
        .with(TokenMask::TOKEN_MASK, WAVE_TOKENS | instructions | counters)
        .with(TokenMask::REG_MASK, TRACED_REGISTERS)
}

fn mode(on: bool) -> Mode {
    Mode::default().with(Mode::MASK_CS, 1).set(Mode::AUTOFLUSH_EN).with(Mode::MODE, on.into())
}

fn arm(site: Site<'_>, stream: &mut Stream, slice: &Slice) {
    let options = site.plan.options();
    let pages = site.pages(slice);
    stream.write(TokenMask2(options.legacy.map_or(u32::MAX, |legacy| legacy.token_mask2)));
    stream.write_by_copy(Status(0));
    stream.write(Base(pages.base_low));
    stream.write(Base2(pages.base_high));
    stream.write(Size(pages.count));
    stream.write(Ctrl::default().set(Ctrl::RESET_BUFFER));
    if !options.concurrent {
        stream.wait_for_waves();
    }
    stream.write(mode(true));
}

fn start_counters(site: Site<'_>, stream: &mut Stream) {
    let options = site.plan.options();
    let selects = site.plan.counter_events().iter().map(|(counter, event)| {
        PerfcounterSelect::default()
            .with(PerfcounterSelect::PERF_SEL, *event)
            .with(PerfcounterSelect::SIMD_MASK, counter.simd_mask.into())
    });
    stream.comment("Reset, choose and run the counters");
    stream.write(RlcPerfmonClkCntl(1));
    stream.write(ComputePerfcountEnable(1));
    stream.write(COUNTERS_RESET);
    stream.write_all(selects.chain(std::iter::repeat(PerfcounterSelect(0))));
    stream.write(PerfMask(options.counter_cu_mask));
    stream.write(PerfcounterMask(options.counter_cu_mask));
    stream.write(
        PerfcounterCtrl::default()
            .set(PerfcounterCtrl::SHADER_EN)
            .set(PerfcounterCtrl::VMID_MASK)
            .with(PerfcounterCtrl::CNTR_RATE, options.counter_period - 1),
    );
    stream.write(COUNTERS_RUN);
    stream.wait_for_waves();
}

fn stop_counters(stream: &mut Stream) {
    stream.comment("Turn the counters off");
    stream.write(COUNTERS_STOP);
    stream.write(COUNTERS_RESET);
    stream.write(RlcPerfmonClkCntl(0));
    stream.wait_for_waves();
}

/// The decoder fills the gaps between counter samples with zeros, for which it needs their interval.
fn announce_counter_interval(site: Site<'_>, stream: &mut Stream) {
    const COUNTER_INTERVAL: u32 = 1;
    let counters = site.plan.counters().len().next_multiple_of(COUNTERS_PER_TOKEN) as u32;
    if counters == 0 {
        return;
    }
    let shape = site.plan.gpu().shape();
    let turns = (shape.compute_units / shape.engines).saturating_add(1);
    let interval = turns.saturating_mul(counters * site.plan.options().counter_period);
    stream.comment(format!("Counters are sampled every {interval} cycles"));
    stream.write(Userdata2(marker::header(Topic::Agent, COUNTER_INTERVAL, interval)));
}

/// gfx9 traces hold no real time of their own. The clock goes through memory, since a register takes only
/// half of it, and its low half is then sent again to pin the moment.
fn sample_clocks(site: Site<'_>, stream: &mut Stream, slot: Slot) {
    let copy = |source, destination, wide, confirm| {
        let (source_policy, destination_policy) = (CachePolicy(1), CachePolicy(1));
        Packet::CopyData { source, destination, source_policy, destination_policy, wide, confirm }
    };
    let trace = Destination::Register(Userdata3::INFO.address);
    let xccs: BTreeSet<_> =
        site.plan.selected().map(|slice| site.plan.gpu().locate(slice.engine).0).collect();
    stream.comment("Write the constant-rate clock into the trace");
    for xcc in xccs {
        let saved = site.slot(xcc, slot);
        site.on_xcc(stream, xcc, |stream| {
            stream.write(GrbmGfxIndex::broadcast());
            stream.write(Userdata3(marker::header(Topic::Clock, 0, 0)));
            stream.push(copy(Source::Clock, Destination::Memory(saved), true, true));
            stream.push(copy(Source::Memory(saved), trace, false, false));
            stream.push(copy(Source::Memory(GpuAddress(saved.0 + 4)), trace, false, false));
            stream.push(copy(Source::Clock, trace, false, true));
        });
    }
}
