//! The example, and with its help the simulator's model of the trace registers.

#[allow(dead_code, reason = "its `main` is not called")]
#[path = "../../../examples/trace_dispatch/main.rs"]
mod example;

mod aqlprofile;

use std::fs;
use std::time::Duration;

use wavetap_att::{Gpu, Marker, Markers, Options, Plan, Status, Trace};
use wavetap_codeobj::CodeObject;
use wavetap_core::Pc;
use wavetap_decode::{Decoder, Header, Line, Listing, NoCode, Sink, WavePiece};
use wavetap_hsa::{Agent, Dispatch, Error, Executable, Queue, QueueError};
use wavetap_simkit::{Failure, GPUS, PLUGIN, Simulator};

use self::example::memory::{Buffer, Pools};
use super::{LONG, first_gpu, load, submit};

#[derive(Default)]
struct Pcs(Vec<Option<Pc>>);

impl Sink for Pcs {
    fn wave(&mut self, piece: &WavePiece<'_>, listing: &Listing) {
        self.0.extend(piece.instructions.iter().map(|instruction| Some(listing.pc(instruction.line?))));
    }
}

/// How often the planted instruction is in a trace whose code object has the id 1.
fn hits(sim: &Simulator, gpu: &str, trace: &[u8]) -> u64 {
    let code = CodeObject::open(sim.code_object(gpu), None).unwrap();
    let line =
        |pc: Pc| Line::from_bytes(code.target(), code.code_at(pc.address).filter(|_| pc.code_object == 1)?);
    let mut pcs = Pcs::default();
    Decoder::new(line).decode(trace, &mut pcs).unwrap();
    let planted = Pc::new(1, code.kernels().find(|kernel| kernel.name == PLUGIN.name).unwrap().address + 4);
    pcs.0.iter().filter(|&&pc| pc == Some(planted)).count() as u64
}

struct Bench {
    gpu: Agent,
    executable: Executable,
    trace: Trace<Buffer>,
    markers: Markers<Buffer>,
}

impl Bench {
    fn new(sim: &Simulator, engine_mask: u64) -> Self {
        Self::with(sim, |options| options.engine_mask = engine_mask)
    }

    fn with(sim: &Simulator, choose: impl FnOnce(&mut Options)) -> Self {
        let gpu = first_gpu();
        let executable = load(sim, &gpu);
        let shape = Gpu::usual(gpu.properties().unwrap().target().unwrap()).unwrap();
        let mut options = Options::default();
        options.buffer_size = 1 << 20;
        choose(&mut options);
        let trace = Trace::new(&Pools(&gpu), Plan::new(&shape, &options).unwrap()).unwrap();
        let place = executable.placement();
        let loaded = Marker::Load { id: 1, address: place.address, size: place.size, from_start: true };
        let markers = Markers::new(&Pools(&gpu), &shape, &[loaded]).unwrap();
        Self { gpu, executable, trace, markers }
    }

    fn start(&self) -> Queue {
        let queue = Queue::new(&self.gpu).unwrap();
        for packet in [self.trace.start_packet(), self.markers.packet()] {
            submit(&queue, packet.dwords()).unwrap().wait(LONG).unwrap();
        }
        queue
    }

    fn launch(&self, queue: &Queue, workgroups: u32) {
        let dispatch =
            Dispatch::new(&self.executable.kernel(PLUGIN.name).unwrap(), [64 * workgroups, 1, 1], [64, 1, 1]);
        queue.dispatch(&dispatch).unwrap().wait(LONG).unwrap();
    }

    fn stop(&self, queue: &Queue) -> Vec<(u32, Status, Vec<u8>)> {
        submit(queue, self.trace.stop_packet().dwords()).unwrap().wait(LONG).unwrap();
        let engines = self.trace.read_back().unwrap().into_iter().map(|engine| {
            let mut bytes = Vec::new();
            self.trace.copy_to(&engine, &mut bytes).unwrap();
            (engine.engine, engine.status, bytes)
        });
        engines.collect()
    }

    fn trace(&self, workgroups: u32) -> Vec<(u32, Status, Vec<u8>)> {
        let queue = self.start();
        self.launch(&queue, workgroups);
        self.stop(&queue)
    }
}

#[test]
fn the_example_traces_a_dispatch_on_every_gpu() {
    for gpu in GPUS.into_iter().chain(["gfx1151"]) {
        let Some(sim) = Simulator::new(&[gpu]) else { return };
        if sim.enter(|| example::trace(&sim.code_object(gpu), PLUGIN.name).unwrap()) {
            let trace = fs::read(sim.folder().join("example_1_shader_engine_0_1.att")).unwrap();
            assert_eq!(hits(&sim, gpu, &trace), PLUGIN.hits(8), "{gpu}");
        }
    }
}

#[test]
fn only_armed_engines_record_and_each_trace_starts_afresh() {
    // The second engine of gfx942 is on another XCC.
    for (gpu, second) in [("gfx90a", 6), ("gfx942", 29), ("gfx1030", 3), ("gfx1100", 5), ("gfx1201", 2)] {
        let Some(sim) = Simulator::new(&[gpu]) else { return };
        let mask = 1 << 1 | 1 << second;
        let passed = sim.enter(|| {
            let bench = Bench::new(&sim, mask);
            for workgroups in [5, 2] {
                bench.launch(&Queue::new(&bench.gpu).unwrap(), 1);
                let engines = bench.trace(workgroups);
                let found =
                    engines.iter().map(|(engine, status, bytes)| (*engine, *status, hits(&sim, gpu, bytes)));
                let expected =
                    [1, second].map(|engine| (engine, Status::Complete, PLUGIN.hits(workgroups.into())));
                assert_eq!(found.collect::<Vec<_>>(), expected);
            }
        });
        if passed {
            let traced: Vec<_> =
                sim.journal().dispatches.iter().map(|dispatch| dispatch.traced_engines).collect();
            assert_eq!(traced, [0, mask, 0, mask], "{gpu}");
        }
    }
}

#[test]
fn the_masks_choose_the_cu_and_the_tokens() {
    for gpu in GPUS {
        let Some(sim) = Simulator::new(&[gpu]) else { return };
        sim.enter(|| {
            let bench = Bench::with(&sim, |options| (options.target_cu, options.occupancy_only) = (3, true));
            let trace = bench.trace(4).remove(0).2;
            let summary = Decoder::new(NoCode).decode(&trace[..], &mut Pcs::default()).unwrap();
            assert_eq!((Header::parse(&trace).unwrap().traced_cu, summary.waves_traced), (3, 4));
            assert_eq!(hits(&sim, gpu, &trace), 0);
        });
    }
}

#[test]
fn another_queue_shows_in_the_trace_on_gfx9_alone() {
    for (gpu, waves) in [("gfx942", 3), ("gfx1100", 1)] {
        let Some(sim) = Simulator::new(&[gpu]) else { return };
        sim.enter(|| {
            let bench = Bench::new(&sim, 1);
            let queue = bench.start();
            bench.launch(&queue, 1);
            bench.launch(&Queue::new(&bench.gpu).unwrap(), 2);
            assert_eq!(hits(&sim, gpu, &bench.stop(&queue)[0].2), PLUGIN.hits(waves));
        });
    }
}

#[test]
fn a_full_buffer_and_a_memory_error_show_in_the_status() {
    for (failure, status) in
        [(Failure::FullBuffer, Status::Full), (Failure::MemoryError, Status::MemoryError)]
    {
        for gpu in GPUS {
            let Some(sim) = Simulator::new(&[gpu]) else { return };
            let sim = sim.inject(failure, PLUGIN.name);
            sim.enter(|| {
                let bench = Bench::new(&sim, 1);
                assert_eq!(bench.trace(8)[0].1, status);
                assert_eq!(bench.stop(&bench.start())[0].1, Status::Complete, "the next start clears it");
            });
        }
    }
}

#[test]
fn a_hung_trace_times_out() {
    for gpu in ["gfx942", "gfx1201"] {
        let Some(sim) = Simulator::new(&[gpu]) else { return };
        let sim = sim.inject(Failure::Hang, PLUGIN.name);
        sim.enter(|| {
            let bench = Bench::new(&sim, 1);
            let queue = bench.start();
            bench.launch(&queue, 1);
            let stop = submit(&queue, bench.trace.stop_packet().dwords()).unwrap();
            assert!(matches!(stop.wait(Duration::from_millis(200)), Err(Error::TimedOut(_))));
        });
    }
}

#[test]
fn the_stream_of_another_generation_is_refused() {
    for (gpu, other) in [("gfx942", "gfx1100"), ("gfx1030", "gfx90a"), ("gfx1100", "gfx1201")] {
        let Some(sim) = Simulator::new(&[gpu]) else { return };
        sim.enter(|| {
            let (gpu, other) = (first_gpu(), Gpu::usual(other.parse().unwrap()).unwrap());
            let trace = Trace::new(&Pools(&gpu), Plan::new(&other, &Options::default()).unwrap()).unwrap();
            let queue = Queue::new(&gpu).unwrap();
            let outcome = submit(&queue, trace.start_packet().dwords()).unwrap().wait(LONG);
            assert!(matches!(outcome, Err(Error::Queue(QueueError::InvalidPacket))), "{outcome:?}");
        });
    }
}
