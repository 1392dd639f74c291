//! The sample's trace: one dispatch on one shader engine.

use wavetap_core::{Cycle, Generation, GpuAddress};
use wavetap_decode::{CounterSample, Dispatch, Header, LoadedCode, TraceWriter};

use crate::compute_unit::{ComputeUnit, Unit};
use crate::kernel::Kernel;

const LOAD_ADDRESS: u64 = 0x7f42_0000_0000;
const TRACED_CU: u8 = 1;
/// Workgroups on each compute unit. The grid does not divide evenly, so the dispatch has a tail.
const WORKGROUPS: [u8; 8] = [6, 6, 6, 6, 6, 6, 5, 4];
const DISPATCH_TIME: i64 = 400;

const SHADER_KHZ: u64 = 2_100_000;
const REALTIME_KHZ: u64 = 100_000;
const REALTIME_INTERVAL: usize = 8_400;
const COUNTER_INTERVAL: i64 = 1024;
/// What the four counters count: instructions issued to these units.
const COUNTED: [Unit; 4] = [Unit::Matrix, Unit::Vector, Unit::Lds, Unit::VectorMemory];

/// The marker that announces the counters' interval: an opcode, a type and the value.
const INTERVAL_MARKER: u32 = 6 | 1 << 8 | (COUNTER_INTERVAL as u32) << 12;

/// The raw trace, as a `.att` file holds it.
pub fn trace() -> Vec<u8> {
    let kernel = Kernel::load();
    let mut writer = TraceWriter::new(Header::new(Generation::Gfx9, TRACED_CU, None));
    writer.load_code(
        Cycle(0),
        LoadedCode { id: 1, address: GpuAddress(LOAD_ADDRESS), size: kernel.loaded_size },
    );
    writer.marker_word(Cycle(100), INTERVAL_MARKER);
    writer.dispatch(Cycle(DISPATCH_TIME), GpuAddress(LOAD_ADDRESS + kernel.entry), &dispatch(&kernel));

    let mut end = 0;
    for (cu, workgroups) in (0..).zip(WORKGROUPS) {
        let start = DISPATCH_TIME + 100 + 28 * i64::from(cu);
        let issued = ComputeUnit::new(&kernel, &mut writer, cu, cu == TRACED_CU).run(start, workgroups);
        end = end.max(write_counters(&mut writer, cu, &issued));
    }
    for cycle in (200..end as u64 + REALTIME_INTERVAL as u64).step_by(REALTIME_INTERVAL) {
        writer.realtime(Cycle(cycle as i64), 5_000_000_000 + cycle * REALTIME_KHZ / SHADER_KHZ);
    }
    writer.finish()
}

fn dispatch(kernel: &Kernel) -> Dispatch {
    let mut dispatch = Dispatch::default();
    dispatch.threads = [kernel.metadata.max_workgroup_size, 1, 1];
    dispatch.vgprs = kernel.metadata.vgprs.next_multiple_of(8);
    dispatch.sgprs = kernel.metadata.sgprs.next_multiple_of(16);
    dispatch.user_sgprs = 2;
    dispatch.lds_bytes = kernel.metadata.lds_bytes;
    dispatch
}

/// Returns the time of the last sample.
fn write_counters(writer: &mut TraceWriter, cu: u8, issued: &[(i64, Unit)]) -> i64 {
    let mut samples: Vec<[u16; 4]> = Vec::new();
    for &(time, unit) in issued {
        let interval = (time / COUNTER_INTERVAL) as usize;
        samples.resize(samples.len().max(interval + 1), [0; 4]);
        if let Some(counter) = COUNTED.iter().position(|&counted| counted == unit) {
            samples[interval][counter] += 1;
        }
    }
    for (interval, &counts) in (1..).zip(&samples) {
        writer.counters(CounterSample { time: Cycle(interval * COUNTER_INTERVAL), cu, bank: 0, counts });
    }
    samples.len() as i64 * COUNTER_INTERVAL
}
