//! The decoder's records, as the C interface has them.

use wavetap_core::Generation;
use wavetap_decode::{self as decode, EventKind, Header, LineId};

use crate::types::*;

#[inline]
pub fn pc(pc: Option<wavetap_core::Pc>) -> Pc {
    pc.map_or_else(Pc::default, |pc| Pc { address: pc.address, code_object_id: pc.code_object })
}

pub fn occupancy(record: &decode::Occupancy, header: Header) -> Occupancy {
    let has_workgroup = record.workgroup.is_some() || header.generation == Generation::Gfx9;
    let bits = u32::from(record.start)
        | u32::from(record.me) << 1
        | u32::from(record.pipe) << 4
        | u32::from(has_workgroup) << 8
        | u32::from(record.workgroup.unwrap_or(0)) << 9
        | u32::from(record.cluster) << 16;
    let (cu, simd, wave_id) = (record.place.cu, record.place.simd, record.place.slot);
    Occupancy { pc: pc(record.entry), time: record.time.0 as u64, reserved: 0, cu, simd, wave_id, bits }
}

/// `pcs` is indexed like the listing.
#[inline]
pub fn instruction(record: &decode::Instruction, pcs: &[Pc]) -> Instruction {
    Instruction {
        category_and_stall: record.stall << 8 | record.category as u32,
        duration: record.duration,
        time: record.time.0,
        pc: pcs[record.line.map_or(0, LineId::index)],
    }
}

#[inline]
pub fn span(span: &decode::Span) -> Span {
    Span { state: span.state as i32, duration: span.duration }
}

pub fn wave(
    wave: &decode::Wave,
    end: decode::WaveEnd,
    spans: &mut [Span],
    instructions: &mut [Instruction],
) -> Wave {
    Wave {
        cu: wave.place.cu,
        simd: wave.place.simd,
        wave_id: wave.place.slot,
        contexts: end.contexts,
        dispatcher: wave.dispatcher,
        workgroup_id: wave.workgroup.unwrap_or(0),
        cluster_id: wave.cluster,
        reserved: 0,
        size: size_of::<Wave>() as u64,
        begin_time: wave.begin.0,
        end_time: end.time.0,
        timeline_size: spans.len() as u64,
        instructions_size: instructions.len() as u64,
        timeline_array: spans.as_mut_ptr(),
        instructions_array: instructions.as_mut_ptr(),
    }
}

pub fn event(event: &decode::Event) -> Option<Event> {
    let (kind, payload) = match event.kind {
        EventKind::PartialFlush => (1, 0),
        EventKind::BottomOfPipe => (2, 0),
        EventKind::SaveContext => (3, 0),
        EventKind::CacheFlush => (5, 0),
        EventKind::PacketLoss => (6, 0),
        EventKind::CodeObjectLoad(code) => (7, code.id),
        EventKind::CodeObjectUnload(code) => (8, code.id),
        EventKind::TraceStallBegin => (9, 0),
        EventKind::TraceStallEnd => (10, 0),
        EventKind::TraceFlush => (11, 0),
        EventKind::PowerStallBegin => (12, 0),
        EventKind::PowerStallEnd => (13, 0),
        EventKind::Rinse => (16, 0),
        EventKind::MonitorSample => (17, 0),
        _ => return None,
    };
    let flags = u16::from(event.per_pipe) | u16::from(event.bottom_of_pipe) << 1;
    let size = size_of::<Event>() as u64;
    Some(Event {
        size,
        time: event.time.0,
        kind,
        me_id: event.me,
        pipe_id: event.pipe,
        flags,
        payload,
        byte_offset: 0,
    })
}

pub fn dispatch(record: &decode::Dispatch) -> Dispatch {
    Dispatch {
        size: size_of::<Dispatch>() as u64,
        time: record.time.0,
        me_id: record.me,
        pipe_id: record.pipe,
        user_sgprs: record.user_sgprs.into(),
        flags: i32::from(record.invalidates_scalar_cache)
            | i32::from(record.invalidates_vector_cache) << 1
            | i32::from(record.restores_context) << 2
            | i32::from(record.uses_scratch) << 3,
        vgprs: record.vgprs,
        sgprs: record.sgprs,
        lds_size: record.lds_bytes,
        thread_dim: record.threads,
        dispatch_pkt_addr: record.packet.0,
        byte_offset: 0,
        entry_point: pc(record.entry),
    }
}

pub fn counters(sample: &decode::CounterSample) -> CounterSample {
    CounterSample { time: sample.time.0, events: sample.counts, cu: sample.cu, bank: sample.bank }
}

pub fn shader_data(record: &decode::ShaderData) -> ShaderData {
    let (cu, simd, wave_id) = (record.place.cu, record.place.simd, record.place.slot);
    let flags = u8::from(record.immediate) | u8::from(record.privileged) << 1;
    ShaderData { time: record.time.0, value: record.value.into(), cu, simd, wave_id, flags, reserved: 0 }
}

pub fn realtime(sample: &decode::RealtimeSample) -> Realtime {
    Realtime { shader_clock: sample.time.0, realtime_clock: sample.ticks, reserved: 0 }
}

pub fn other_simd(record: &decode::OtherSimdInstruction, header: Header) -> OtherSimd {
    let size = size_of::<OtherSimd>() as u64;
    OtherSimd {
        size,
        time: record.time.0,
        cycles: record.cycles,
        wgp: header.traced_cu,
        category: record.category as u8,
    }
}
