use std::time::Duration;
use std::{fs, thread};

use wavetap_hsa::{AgentKind, Dispatch, Error, Executable, Queue, Runtime, Signal};
use wavetap_simkit::{GPUS, Simulator};

use super::{LONG, first_gpu, load, one_workgroup, storing_to, submit};

#[test]
fn agents_describe_their_gpus() {
    let Some(sim) = Simulator::new(&["gfx942", "gfx1100"]) else { return };
    sim.enter(|| {
        let runtime = Runtime::open().unwrap();
        let kinds: Vec<_> = runtime.agents().unwrap().iter().map(|agent| agent.kind()).collect();
        assert_eq!(kinds, [AgentKind::Cpu, AgentKind::Gpu, AgentKind::Gpu]);

        let gpus: Vec<_> = runtime.gpus().unwrap().iter().map(|gpu| gpu.properties().unwrap()).collect();
        let shapes = gpus
            .iter()
            .map(|gpu| (&*gpu.name, gpu.compute_units, gpu.engines, gpu.xccs, gpu.arrays_per_engine));
        assert_eq!(shapes.collect::<Vec<_>>(), [("gfx942", 304, 32, 8, 1), ("gfx1100", 96, 6, 1, 2)]);
        assert_eq!((gpus[1].node, gpus[1].clock_hz, &*gpus[1].product), (2, 100_000_000, "Simulated GPU"));
    });
}

#[test]
fn a_kernel_runs_on_every_gpu_and_its_queue_is_destroyed() {
    for gpu in GPUS {
        let Some(sim) = Simulator::new(&[gpu]) else { return };
        let passed = sim.enter(|| {
            let gpu = first_gpu();
            let output = gpu.device_pool().unwrap().allocate(4).unwrap();
            // The dispatch alone keeps the executable loaded.
            let dispatch = storing_to(one_workgroup(&load(&sim, &gpu), "store"), output.address());
            Queue::new(&gpu).unwrap().dispatch(&dispatch).unwrap().wait(LONG).unwrap();
        });
        if passed {
            let journal = sim.journal();
            assert_eq!(journal.dispatches[0].kernel, "store");
            assert!(journal.destroyed_queues.contains(&(0, journal.dispatches[0].queue)));
        }
    }
}

#[test]
fn threads_share_a_queue_beyond_the_end_of_its_ring() {
    let Some(sim) = Simulator::new(&["gfx1201"]) else { return };
    let passed = sim.enter(|| {
        let gpu = first_gpu();
        let (queue, dispatch) = (Queue::new(&gpu).unwrap(), one_workgroup(&load(&sim, &gpu), "plugin"));
        let launch_all = || (0..300).map(|_| queue.dispatch(&dispatch).unwrap()).collect::<Vec<_>>();
        for _ in 0..2 {
            thread::scope(|scope| {
                for _ in 0..2 {
                    scope.spawn(|| launch_all().iter().for_each(|pending| pending.wait(LONG).unwrap()));
                }
            });
        }
    });
    assert!(!passed || sim.journal().dispatches.len() == 1200);
}

#[test]
fn buffers_keep_their_bytes_and_refuse_access_beyond_their_end() {
    let Some(sim) = Simulator::new(&["gfx90a"]) else { return };
    sim.enter(|| {
        let gpu = first_gpu();
        // Longer than one staged piece.
        let sent = (0..=250).collect::<Vec<u8>>().repeat(70_000);
        for pool in [gpu.device_pool(), gpu.host_pool()] {
            let mut buffer = pool.unwrap().allocate(sent.len() as u64 + 3).unwrap();
            let mut received = vec![0; sent.len()];
            buffer.write(3, &sent).unwrap();
            buffer.read(3, &mut received).unwrap();
            assert!(sent == received);
            assert!(matches!(buffer.read(4, &mut received), Err(Error::OutOfBounds { offset: 4, .. })));
            assert!(matches!(buffer.write(u64::MAX, &[0]), Err(Error::OutOfBounds { .. })));
        }
        assert!(matches!(gpu.device_pool().unwrap().allocate(1 << 40), Err(Error::Call { .. })));
    });
}

#[test]
fn waits_time_out_and_a_full_queue_says_so() {
    const BARRIER_AND: u32 = 0x103;
    let Some(sim) = Simulator::new(&["gfx1030"]) else { return };
    sim.enter(|| {
        let gpu = first_gpu();
        let (queue, gate) = (Queue::new(&gpu).unwrap(), Signal::new(gpu.runtime(), 1).unwrap());
        let mut barrier = [0; 16];
        barrier[..4].copy_from_slice(&[BARRIER_AND, 0, gate.handle() as u32, (gate.handle() >> 32) as u32]);
        let held: Vec<_> = (0..1024).map(|_| submit(&queue, barrier).unwrap()).collect();

        assert!(matches!(submit(&queue, barrier), Err(Error::QueueFull)));
        assert!(matches!(held[0].wait(Duration::from_millis(30)), Err(Error::TimedOut(_))));
        assert!(matches!(gate.wait_for(0, Duration::ZERO), Err(Error::TimedOut(_))));
        gate.store(0);
        held[1023].wait(LONG).unwrap();
    });
}

#[test]
fn wrong_code_and_wrong_dispatches_are_errors() {
    let Some(sim) = Simulator::new(&["gfx942", "gfx1100"]) else { return };
    sim.enter(|| {
        let gpus = Runtime::open().unwrap().gpus().unwrap();
        let foreign = Executable::load(&gpus[0], fs::read(sim.code_object("gfx1100")).unwrap());
        assert!(foreign.unwrap_err().to_string().contains("code for another GPU"));
        let whole = fs::read(sim.code_object("gfx942")).unwrap();
        for length in [0, 63, whole.len() / 2, whole.len() - 1] {
            let cut_off = Executable::load(&gpus[0], whole[..length].to_vec());
            assert!(matches!(cut_off, Err(Error::NotACodeObject(_))));
        }

        let executable = load(&sim, &gpus[0]);
        assert!(matches!(executable.kernel("absent"), Err(Error::NoKernel(_))));
        let kernel = executable.kernel("store").unwrap();
        let refusals = [
            (1, one_workgroup(&executable, "store"), "another GPU"),
            (0, Dispatch::new(&kernel, [0, 1, 1], [1, 1, 1]), "is empty"),
            (0, Dispatch::new(&kernel, [1, 1, 1], [64, 64, 1]), "not 4096"),
            (
                0,
                one_workgroup(&executable, "store").argument([0; 4]).argument([0; 8]),
                "takes 8 bytes of arguments, not 16",
            ),
        ];
        for (gpu, dispatch, reason) in refusals {
            let message = Queue::new(&gpus[gpu]).unwrap().dispatch(&dispatch).unwrap_err().to_string();
            assert!(message.contains(reason), "{message}");
        }
    });
}

#[test]
fn the_runtime_can_be_opened_again() {
    let Some(sim) = Simulator::new(&["gfx1100"]) else { return };
    let passed = sim.enter(|| {
        for _ in 0..2 {
            let gpu = first_gpu();
            let dispatch = one_workgroup(&load(&sim, &gpu), "plugin");
            Queue::new(&gpu).unwrap().dispatch(&dispatch).unwrap().wait(LONG).unwrap();
        }
    });
    assert!(!passed || sim.journal().dispatches.len() == 2);
}
