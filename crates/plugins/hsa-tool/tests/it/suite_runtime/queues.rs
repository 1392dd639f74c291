//! The queue that a program is given stands for the hardware's in all that the program can do with it.

use std::ptr;
use std::sync::atomic::{AtomicU32, Ordering};

use wavetap_hsa::{Error, Signal};
use wavetap_sys::hsa::*;

use super::machine;
use crate::suite_runtime::{
    LONG, Program, function, gate, load_plugin, manifest, raw_runtime, request, saved_dispatches, submit,
};

fn raw_queue(api: &Hsa, gpu: hsa_agent_t) -> *mut hsa_queue_t {
    let mut queue = ptr::null_mut();
    // SAFETY: `queue` takes the result.
    let status = unsafe {
        api.hsa_queue_create(gpu, 64, HSA_QUEUE_TYPE_MULTI, None, ptr::null_mut(), 0, 0, &mut queue)
    };
    assert_eq!(status, 0);
    queue
}

#[test]
fn a_program_that_runs_ahead_meets_a_full_queue_and_loses_nothing() {
    let Some(sim) = machine(&["gfx942"]) else { return };
    sim.enter(|| {
        let mut request = request();
        request.selection.iterations = "1,1000,2000".parse().unwrap();
        load_plugin(1, request.to_env());
        let program = Program::start(&sim);
        let (queue, signal) = (program.queue(), Signal::new(&program.runtime, 1).unwrap());
        let _gate = submit(&queue, gate(&signal)).unwrap();
        let launch = program.launch("plugin");
        let pending = Vec::from_iter((0..4096).map_while(|_| queue.dispatch(&launch).ok()));
        // Each of the two rings has 1024 slots.
        assert!((2000..2048).contains(&pending.len()), "{}", pending.len());
        assert!(matches!(queue.dispatch(&launch), Err(Error::QueueFull)));

        signal.store(0);
        pending.iter().for_each(|launch| launch.wait(LONG).unwrap());
        assert_eq!(saved_dispatches(), [1, 1000, 2000]);
    });
}

#[test]
fn settings_reach_the_hardware_but_its_doorbell_is_not_given_away() {
    let Some(sim) = machine(&["gfx90a"]) else { return };
    sim.enter(|| {
        load_plugin(1, request().to_env());
        let _program = Program::start(&sim);
        let (api, gpu) = raw_runtime();
        let (queue, mut mask, mut answer) = (raw_queue(&api, gpu), [0_u32; 4], 0_u64);
        // SAFETY: these are the functions' types, and each call has a live queue and room for its answer.
        unsafe {
            type Mask = unsafe extern "C" fn(*const hsa_queue_t, u32, *mut u32) -> u32;
            let [set_mask, get_mask] = ["hsa_amd_queue_cu_set_mask", "hsa_amd_queue_cu_get_mask"]
                .map(|name| function::<Mask>(&api, name));
            let set_priority: unsafe extern "C" fn(*mut hsa_queue_t, u32) -> u32 =
                function(&api, "hsa_amd_queue_set_priority");
            let info: unsafe extern "C" fn(*mut hsa_queue_t, u32, *mut u64) -> u32 =
                function(&api, "hsa_amd_queue_get_info");

            // A soft queue would refuse each of these.
            assert_eq!(set_priority(queue, HSA_AMD_QUEUE_PRIORITY_HIGH), 0);
            assert_eq!((set_mask(queue, 32, &mut 0xff), get_mask(queue, 128, mask.as_mut_ptr())), (0, 0));
            assert_eq!((info(queue, HSA_AMD_QUEUE_INFO_AGENT, &mut answer), answer), (0, gpu.handle));
            assert_eq!(
                info(queue, HSA_AMD_QUEUE_INFO_DOORBELL_ID, &mut answer),
                HSA_STATUS_ERROR_INVALID_ARGUMENT
            );
            assert_eq!(api.hsa_queue_destroy(queue), 0);
        }
    });
}

#[test]
fn a_ring_that_passes_no_hook_is_heard() {
    let Some(sim) = machine(&["gfx1100"]) else { return };
    sim.enter(|| {
        load_plugin(1, request().to_env());
        let program = Program::start(&sim);
        let (api, gpu) = raw_runtime();
        let (queue, done) = (raw_queue(&api, gpu), Signal::new(&program.runtime, 1).unwrap());
        // SAFETY: the queue is new, so its first slot is free. The function has this type.
        unsafe {
            let slot = (*queue).base_address.cast::<[u64; 8]>();
            api.hsa_queue_add_write_index_scacq_screl(queue, 1);
            slot.write([HSA_PACKET_TYPE_INVALID.into(), 0, 0, 0, 0, 0, 0, done.handle()]);
            AtomicU32::from_ptr(slot.cast()).store(HSA_PACKET_TYPE_BARRIER_AND, Ordering::Release);
            let exchange: unsafe extern "C" fn(hsa_signal_t, i64) -> i64 =
                function(&api, "hsa_signal_exchange_screlease");
            exchange((*queue).doorbell_signal, 0);
        }
        done.wait_for(0, LONG).unwrap();
    });
}

#[test]
fn an_extended_dispatch_is_left_alone_and_reported() {
    let Some(sim) = machine(&["gfx1201"]) else { return };
    sim.enter(|| {
        load_plugin(1, request().to_env());
        let program = Program::start(&sim);
        let (queue, mut packet) = (program.queue(), [0; 16]);
        (packet[0], packet[8]) = (3 << 16, 0x1000);
        // No GPU that is simulated has such packets, so its refusal shows that the packet came through.
        submit(&queue, packet).unwrap().wait(LONG).unwrap_err();
        assert!(manifest().problems[0].starts_with("kernels in extended dispatch packets were not seen"));
    });
}

#[test]
fn our_own_queue_has_profiling_on() {
    let Some(sim) = machine(&["gfx1030"]) else { return };
    let passed = sim.enter(|| {
        load_plugin(1, request().to_env());
        let program = Program::start(&sim);
        program.queue().dispatch(&program.launch("plugin")).unwrap().wait(LONG).unwrap();
    });
    if passed {
        let journal = sim.journal();
        let (queue, is_profiled) = journal
            .command_buffers
            .into_iter()
            .rfind(|(queue, _)| *queue != journal.dispatches[0].queue)
            .unwrap();
        assert!(is_profiled, "queue {queue}");
    }
}
