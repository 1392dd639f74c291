//! Small programs of our own, and traces of waves that run them.

use wavetap_core::{Cycle, Generation, GpuAddress, Pc, WavePlace};
use wavetap_decode::{Category, Dispatch, Header, Line, LoadedCode, TraceWriter};

pub const GENERATIONS: [Generation; 5] =
    [Generation::Gfx9, Generation::Gfx10, Generation::Gfx11, Generation::Gfx12, Generation::Gfx1250];
pub const CODE: LoadedCode = LoadedCode { id: 7, address: GpuAddress(0x7f00_0010_0000), size: 1 << 20 };

pub fn place(slot: u8) -> WavePlace {
    WavePlace { cu: 1, simd: 2, slot }
}

/// Line `number` of a program.
pub fn pc(number: usize) -> Option<Pc> {
    Some(Pc::new(CODE.id, 4 * number as u64))
}

/// Each line is four bytes long.
pub fn program<'a>(lines: &'a [&str]) -> impl FnMut(Pc) -> Option<Line> + 'a {
    |pc: Pc| Line::from_text(lines.get(pc.address as usize / 4).filter(|_| pc.code_object == CODE.id)?, 4)
}

pub fn header(generation: Generation) -> Header {
    Header::new(generation, place(0).cu, Some(place(0).simd))
}

/// A trace in which the program has been loaded and dispatched.
pub fn launched(header: Header) -> TraceWriter {
    let mut shape = Dispatch::default();
    (shape.threads, shape.vgprs, shape.sgprs, shape.lds_bytes) = ([64, 2, 1], 32, 48, 4096);
    let mut writer = TraceWriter::new(header);
    writer.load_code(Cycle(0), CODE);
    writer.dispatch(Cycle(4), CODE.address, &shape);
    writer
}

pub fn end(writer: &mut TraceWriter, generation: Generation, time: Cycle, place: WavePlace) {
    if generation == Generation::Gfx9 {
        writer.issue(time, place, Category::Message);
    }
    writer.wave_end(time + 8, place);
}

/// A loop with a load, a wait, some arithmetic and a barrier.
pub fn kernel(generation: Generation) -> Vec<&'static str> {
    let barrier: &[_] = if generation < Generation::Gfx12 {
        &["s_barrier", "s_delay_alu 0"]
    } else {
        &["s_barrier_signal -1", "s_barrier_wait -1"]
    };
    let body = [
        "s_load_dword s2, s[0:1], 0",
        "global_load_dword v1, v0, s[2:3]",
        "s_waitcnt vmcnt(0)",
        "v_add_f32 v1, v1, v1",
    ];
    [&body[..], barrier, &["ds_write_b32 v0, v1", "s_cbranch_scc1 65529", "s_endpgm"]].concat()
}

/// Runs [`kernel`] on one wave, and returns when it ends.
pub fn run_kernel(
    writer: &mut TraceWriter,
    generation: Generation,
    begin: Cycle,
    place: WavePlace,
    laps: usize,
) -> Cycle {
    writer.wave_start(begin, place, 3);
    writer.issue(begin + 8, place, Category::Smem);
    let mut time = begin + 16;
    for lap in 1..=laps {
        writer.stall(time, place);
        writer.issue(time + 12, place, Category::Vmem);
        writer.wait_until(time + 200, place);
        writer.issue(time + 208, place, Category::Valu);
        writer.barrier(time + 212, time + 240, place);
        writer.issue(time + 244, place, Category::Lds);
        writer.issue(time + 248, place, if lap < laps { Category::Jump } else { Category::Next });
        time += 256;
    }
    end(writer, generation, time, place);
    time + 8
}
