//! Traces one dispatch with `wavetap-hsa` and `wavetap-att` alone.
//!
//! Give it a code object for the first GPU, and the name of a kernel that takes no arguments. It writes a
//! capture into the current folder, for `wavetap stats .` to read.

pub(crate) mod memory;

use std::error::Error;
use std::path::Path;
use std::time::Duration;
use std::{env, fs, mem};

use wavetap_att::{AqlPacket, Gpu, Marker, Markers, Options, Plan, Shape, Trace};
use wavetap_hsa::{Dispatch, Executable, GpuProperties, Placement, Queue, Runtime};

const CODE_OBJECT_ID: u64 = 1;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = env::args().skip(1).collect();
    let [code_object, kernel] = arguments.as_slice() else {
        return Err("usage: trace_dispatch CODE_OBJECT KERNEL".into());
    };
    trace(Path::new(code_object), kernel)
}

pub(crate) fn trace(code_object: &Path, kernel: &str) -> Result<(), Box<dyn Error>> {
    let agent = Runtime::open()?.gpus()?.into_iter().next().ok_or("there is no GPU")?;
    let properties = agent.properties()?;
    let GpuProperties { engines, xccs, compute_units, arrays_per_engine, .. } = properties;
    let gpu = Gpu::new(properties.name.parse()?, Shape { engines, xccs, compute_units, arrays_per_engine })?;

    let executable = Executable::load(&agent, fs::read(code_object)?)?;
    let Placement { address, size } = executable.placement();
    // Enough workgroups that some land on the traced compute unit.
    let dispatch = Dispatch::new(&executable.kernel(kernel)?, [64 * 32 * compute_units, 1, 1], [64, 1, 1]);

    let pools = memory::Pools(&agent);
    let trace = Trace::new(&pools, Plan::new(&gpu, &Options::default())?)?;
    let loaded = Marker::Load { id: CODE_OBJECT_ID, address, size, from_start: true };
    let markers = Markers::new(&pools, &gpu, &[loaded])?;

    let queue = Queue::new(&agent)?;
    // SAFETY: the streams touch only the buffers of `trace` and `markers`, which outlive them.
    let submit = |packet: AqlPacket| unsafe { queue.submit_unchecked(packet.with_barrier().dwords()) };
    let submitted = [
        submit(trace.start_packet())?,
        submit(markers.packet())?,
        queue.dispatch(&dispatch)?,
        submit(trace.stop_packet())?,
    ];
    if let Err(error) = submitted.iter().try_for_each(|packet| packet.wait(Duration::from_secs(60))) {
        // The hardware may still be writing to the buffers.
        mem::forget((trace, markers));
        return Err(error.into());
    }

    fs::copy(code_object, format!("example_{}_code_object_id_{CODE_OBJECT_ID}.out", gpu.target()))?;
    for engine in trace.read_back()? {
        let name = format!("example_{}_shader_engine_{}_1.att", properties.node, engine.engine);
        trace.copy_to(&engine, fs::File::create_new(&name)?)?;
        println!("{name}: {} bytes, {:?}", engine.size, engine.status);
    }
    Ok(())
}
