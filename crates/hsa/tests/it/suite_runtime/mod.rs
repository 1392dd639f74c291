mod failures;
mod running;
mod tracing;

use std::fs;
use std::time::Duration;

use wavetap_core::GpuAddress;
use wavetap_hsa::{Agent, Dispatch, Error, Executable, Pending, Queue, Runtime};
use wavetap_simkit::Simulator;

/// For waits that are meant to end for another reason.
const LONG: Duration = Duration::from_secs(120);

fn first_gpu() -> Agent {
    Runtime::open().unwrap().gpus().unwrap().remove(0)
}

fn load(sim: &Simulator, gpu: &Agent) -> Executable {
    Executable::load(gpu, fs::read(sim.code_object(&gpu.properties().unwrap().name)).unwrap()).unwrap()
}

fn one_workgroup(executable: &Executable, kernel: &str) -> Dispatch {
    Dispatch::new(&executable.kernel(kernel).unwrap(), [64, 1, 1], [64, 1, 1])
}

fn submit(queue: &Queue, packet: [u32; 16]) -> Result<Pending<'_>, Error> {
    // SAFETY: the tests' packets name only signals and buffers that outlive them.
    unsafe { queue.submit_unchecked(packet) }
}

fn storing_to(store: Dispatch, address: GpuAddress) -> Dispatch {
    // SAFETY: the tests give a buffer of the runtime, or an address that the GPU cannot reach.
    unsafe { store.pointer_unchecked(address) }
}
