use std::env;
use std::sync::mpsc;
use std::time::Duration;

use wavetap_capture::fault::{Cause, LaunchState, Mailbox};
use wavetap_hsa::{Queue, Signal};
use wavetap_simkit::Failure;

use super::machine;
use crate::suite_runtime::{
    LONG, Program, gate, load_plugin, manifest, request, saved_dispatches, storing_to, submit,
};

#[test]
fn a_trace_is_saved_before_the_program_sees_its_kernel_finish() {
    let Some(sim) = machine(&["gfx1201"]) else { return };
    sim.enter(|| {
        load_plugin(1, request().to_env());
        let program = Program::start(&sim);
        let queue = program.queue();
        for launches in 1..=20 {
            queue.dispatch(&program.launch("plugin")).unwrap().wait(LONG).unwrap();
            assert_eq!(saved_dispatches().len(), launches);
        }
    });
}

#[test]
fn a_queue_that_waits_does_not_hold_up_a_later_dispatch_of_another() {
    let Some(sim) = machine(&["gfx942"]) else { return };
    sim.enter(|| {
        load_plugin(1, request().to_env());
        let program = Program::start(&sim);
        let (blocked, free) = (program.queue(), program.queue());
        let signal = Signal::new(&program.runtime, 1).unwrap();
        let _gate = submit(&blocked, gate(&signal)).unwrap();
        let first = blocked.dispatch(&program.launch("plugin")).unwrap();
        free.dispatch(&program.launch("plugin")).unwrap().wait(LONG).unwrap();
        assert_eq!(saved_dispatches(), [2]);
        signal.store(0);
        first.wait(LONG).unwrap();
        assert_eq!(saved_dispatches(), [1, 2]);
    });
}

#[test]
fn a_restarted_runtime_goes_on_in_the_same_folder_even_if_the_plugin_is_named_twice() {
    let Some(sim) = machine(&["gfx90a"]) else { return };
    sim.enter(|| {
        load_plugin(2, request().to_env());
        for _ in 0..2 {
            let program = Program::start(&sim);
            program.queue().dispatch(&program.launch("plugin")).unwrap().wait(LONG).unwrap();
        }
        assert_eq!(saved_dispatches(), [1, 2]);
        let manifest = manifest();
        assert_eq!(
            Vec::from_iter(manifest.dispatches.iter().map(|dispatch| &dispatch.code_objects[..])),
            [[1], [2]]
        );
        assert_eq!(manifest.gpus.len(), 1);
    });
}

#[test]
fn a_trap_still_reaches_its_queues_callback_and_other_queues_run_on() {
    let Some(sim) = machine(&["gfx942"]) else { return };
    sim.enter(|| {
        load_plugin(1, request().to_env());
        let program = Program::start(&sim);
        let (sender, called) = mpsc::channel();
        let trapping = Queue::with_callback(&program.gpu, move |_| sender.send(()).unwrap()).unwrap();
        let pending = trapping.dispatch(&program.launch("trap")).unwrap();
        called.recv_timeout(LONG).unwrap();
        program.queue().dispatch(&program.launch("plugin")).unwrap().wait(LONG).unwrap();
        assert!(!pending.is_finished());
        assert!(manifest().dispatches[1].failure.as_ref().unwrap().contains("a trap"));
    });
}

#[test]
fn a_hung_tracer_blocks_neither_the_program_nor_its_shutdown() {
    let Some(sim) = machine(&["gfx1100"]) else { return };
    let sim = sim.inject(Failure::Hang, "plugin");
    sim.enter(|| {
        let mut request = request();
        request.timeout_ms = Some(200);
        load_plugin(1, request.to_env());
        let program = Program::start(&sim);
        let queue = program.queue();
        for _ in 0..3 {
            queue.dispatch(&program.launch("plugin")).unwrap().wait(LONG).unwrap();
        }
        drop((queue, program));
        let failures: Vec<_> =
            manifest().dispatches.into_iter().filter_map(|dispatch| dispatch.failure).collect();
        assert!(
            failures.len() == 3 && failures.iter().all(|failure| failure.contains("hung")),
            "{failures:?}"
        );
    });
}

#[test]
fn a_kernel_that_never_ends_does_not_hold_back_other_queues_for_good() {
    let Some(sim) = machine(&["gfx942"]) else { return };
    let sim = sim.inject(Failure::Slow { millis: 600_000 }, "plugin");
    sim.enter(|| {
        let mut request = request();
        request.timeout_ms = Some(100);
        load_plugin(1, request.to_env());
        let program = Program::start(&sim);
        let (slow, other) = (program.queue(), program.queue());
        let endless = slow.dispatch(&program.launch("plugin")).unwrap();
        // It has the tracer once it is listed as overdue.
        while manifest().dispatches.first().is_none_or(|dispatch| dispatch.failure.is_none()) {
            endless.wait(Duration::from_millis(20)).unwrap_err();
        }
        let target = program.gpu.device_pool().unwrap().allocate(4096).unwrap();
        other.dispatch(&storing_to(program.launch("store"), target.address())).unwrap().wait(LONG).unwrap();
        let failure = manifest().dispatches.remove(1).failure.unwrap();
        assert_eq!(failure, "dispatch 1 failed before it: the kernel did not end within 100ms");
    });
}

#[test]
fn a_fault_is_posted_with_its_kernels_and_the_host_memory_that_it_hit() {
    let Some(sim) = machine(&["gfx1030"]) else { return };
    sim.enter(|| {
        let mailbox = Mailbox::new(env::current_dir().unwrap());
        load_plugin(1, [mailbox.to_env()]);
        let program = Program::start(&sim);
        let (queue, signal) = (program.queue(), Signal::new(&program.runtime, 1).unwrap());
        let on_host = Box::new(0_u32);
        let store = storing_to(
            program.launch("store"),
            wavetap_core::GpuAddress((&raw const *on_host).addr() as u64),
        );
        let _gate = submit(&queue, gate(&signal)).unwrap();
        let launches = [program.launch("plugin"), program.launch("plugin"), store, program.launch("plugin")];
        let pending = launches.map(|launch| queue.dispatch(&launch).unwrap());
        signal.store(0);
        pending[2].wait(LONG).unwrap_err();

        let fault = mailbox.collect().faults.remove(0);
        let states: Vec<_> = fault.launches.iter().map(|launch| (launch.dispatch, launch.state)).collect();
        assert_eq!(states, [(2, LaunchState::Finished), (3, LaunchState::Running), (4, LaunchState::Queued)]);
        assert!(matches!(fault.cause, Cause::Memory { reasons: 1, .. }) && fault.host_mapping.is_some());
    });
}
