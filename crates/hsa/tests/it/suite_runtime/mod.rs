mod failures;
mod running;
mod tracing;

use std::fs;
use std::time::Duration;

use wavetap_hsa::{Agent, Dispatch, Executable, Runtime};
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
