mod queues;
mod recent_runtime;
mod tracing;

#[path = "."]
#[allow(clippy::duplicate_mod, reason = "the same tests run on a second release")]
mod rocm_7 {
    mod queues;
    mod tracing;

    fn machine(gpus: &[&str]) -> Option<super::Simulator> {
        super::Simulator::on(wavetap_simkit::Release::V7, gpus)
    }
}

use std::ffi::OsString;
use std::time::Duration;
use std::{env, fs};

use wavetap_capture::{EngineStatus, Manifest, Request, find_folders};
use wavetap_core::GpuAddress;
use wavetap_hsa::{Agent, Dispatch, Error, Executable, Pending, Queue, Runtime, Signal};
use wavetap_simkit::{Simulator, built_library};
use wavetap_sys::hsa::{Hsa, hsa_agent_t};
use wavetap_sys::{Library, Search};

fn machine(gpus: &[&str]) -> Option<Simulator> {
    Simulator::new(gpus)
}

/// For waits that are meant to end for another reason.
const LONG: Duration = Duration::from_secs(120);

struct Program {
    runtime: Runtime,
    gpu: Agent,
    executable: Executable,
}

impl Program {
    fn start(sim: &Simulator) -> Self {
        let runtime = Runtime::open().unwrap();
        let gpu = runtime.gpus().unwrap().remove(0);
        let elf = fs::read(sim.code_object(&gpu.properties().unwrap().name)).unwrap();
        Self { executable: Executable::load(&gpu, elf).unwrap(), runtime, gpu }
    }

    fn launch(&self, kernel: &str) -> Dispatch {
        Dispatch::new(&self.executable.kernel(kernel).unwrap(), [64, 1, 1], [64, 1, 1])
    }

    fn queue(&self) -> Queue {
        Queue::new(&self.gpu).unwrap()
    }
}

/// Has the runtime load the plug-in, which `HSA_TOOLS_LIB` names `times` times.
fn load_plugin(times: usize, variables: impl IntoIterator<Item = (&'static str, OsString)>) {
    let plugin = built_library("libwavetap_hsa_tool.so");
    let list =
        Vec::from_iter(env::var("HSA_TOOLS_LIB").into_iter().chain(vec![format!("{plugin:?}"); times]))
            .join(" ");
    for (name, value) in variables.into_iter().chain([("HSA_TOOLS_LIB", list.into())]) {
        // SAFETY: `Simulator::enter` gives each test a process of its own, and the runtime has no threads yet.
        unsafe { env::set_var(name, value) };
    }
}

fn request() -> Request {
    let mut request = Request::new(env::current_dir().unwrap().join("capture"));
    request.selection.iterations = "all".parse().unwrap();
    request.options = serde_json::json!({ "buffer_size": 1 << 20 });
    request
}

fn manifest() -> Manifest {
    let folders = find_folders(["capture"]);
    assert_eq!(folders.len(), 1);
    Manifest::read(&folders[0]).unwrap()
}

fn saved_dispatches() -> Vec<u64> {
    let is_saved = |dispatch: &wavetap_capture::Dispatch| matches!(&dispatch.engines[..], [engine] if engine.status == EngineStatus::Complete && engine.bytes > 8);
    let mut ids: Vec<_> =
        manifest().dispatches.into_iter().filter(is_saved).map(|dispatch| dispatch.id).collect();
    ids.sort_unstable();
    ids
}

/// A barrier that holds its queue until `signal` is 0.
fn gate(signal: &Signal) -> [u32; 16] {
    let mut packet = [0; 16];
    packet[..4].copy_from_slice(&[0x103, 0, signal.handle() as u32, (signal.handle() >> 32) as u32]);
    packet
}

fn submit(queue: &Queue, packet: [u32; 16]) -> Result<Pending<'_>, Error> {
    // SAFETY: the tests' packets name only signals and buffers that outlive them.
    unsafe { queue.submit_unchecked(packet) }
}

fn storing_to(store: Dispatch, address: GpuAddress) -> Dispatch {
    // SAFETY: the tests give a buffer of the runtime, or an address that the GPU cannot reach.
    unsafe { store.pointer_unchecked(address) }
}

/// The runtime's C functions and its last agent, which is a GPU, once a [`Program`] has started it.
fn raw_runtime() -> (Library<Hsa>, hsa_agent_t) {
    unsafe extern "C" fn keep(agent: hsa_agent_t, last: *mut std::ffi::c_void) -> u32 {
        // SAFETY: this is the agent that was passed below.
        unsafe { *last.cast() = agent };
        0
    }
    let (api, mut last) = (Hsa::find(&Search::from_environment()).unwrap(), hsa_agent_t::default());
    // SAFETY: the callback is given an agent.
    assert_eq!(unsafe { api.hsa_iterate_agents(Some(keep), (&raw mut last).cast()) }, 0);
    (api, last)
}

/// A function of the runtime that the bindings lack.
///
/// # Safety
/// `F` is its type.
unsafe fn function<F: Copy>(api: &Library<Hsa>, name: &str) -> F {
    // SAFETY: the library is open already and stays so, and the caller knows the type.
    unsafe { *libloading::Library::new(api.path()).unwrap().get(name.as_bytes()).unwrap() }
}
