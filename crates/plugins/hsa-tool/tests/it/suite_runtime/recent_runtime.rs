//! The hooks for runtimes after ROCm 7.2, of which none can be had. A stand-in gives them its table.

use std::ptr;
use std::sync::mpsc::{self, Sender};

use wavetap_hsa::Queue;
use wavetap_simkit::Simulator;
use wavetap_sys::hsa::*;
use wavetap_sys::recent::QueueDescriptor;

use super::{LONG, Program, function, load_plugin, manifest, raw_runtime, request, saved_dispatches};

fn machine() -> Option<Simulator> {
    Simulator::new(&["gfx942"])?.with_recent_runtime()
}

/// A hardware queue's doorbell is a signal of a kind of its own.
fn is_relayed(queue: *mut hsa_queue_t) -> bool {
    // SAFETY: the queue is alive, and a signal's handle is its address.
    unsafe { (*((*queue).doorbell_signal.handle as *const amd_signal_t)).kind == 1 }
}

#[test]
fn a_queue_from_a_descriptor_is_traced() {
    let Some(sim) = machine() else { return };
    sim.enter(|| {
        load_plugin(1, request().to_env());
        let program = Program::start(&sim);
        assert!(raw_runtime().0.create_queues().is_some());
        Queue::like_hips(&program.gpu)
            .unwrap()
            .dispatch(&program.launch("plugin"))
            .unwrap()
            .wait(LONG)
            .unwrap();
        assert_eq!(saved_dispatches(), [1]);
    });
}

#[test]
fn a_call_may_mix_engines_and_succeed_in_part() {
    unsafe extern "C" fn report(_: hsa_status_t, source: *mut hsa_queue_t, sender: *mut std::ffi::c_void) {
        // SAFETY: this is the sender that was passed below.
        unsafe { &*sender.cast::<Sender<usize>>() }.send(source.addr()).unwrap();
    }

    let Some(sim) = machine() else { return };
    sim.enter(|| {
        load_plugin(1, request().to_env());
        let program = Program::start(&sim);
        let ((api, gpu), (sender, failed)) = (raw_runtime(), mpsc::channel::<usize>());
        let data = (&raw const sender).cast_mut().cast();
        let mut descriptors =
            [64, 100, 64, 256].map(|packets| QueueDescriptor::compute(packets, Some(report), data));
        descriptors[2].engine_type = 1;
        // SAFETY: four descriptors are given.
        let status = unsafe { api.create_queues().unwrap()(gpu, descriptors.as_mut_ptr(), 4) };

        assert_eq!(status, HSA_STATUS_ERROR_INVALID_ARGUMENT);
        let relayed = descriptors.map(|made| (!made.queue.is_null()).then(|| is_relayed(made.queue)));
        assert_eq!(relayed, [Some(true), None, Some(false), Some(true)]);
        assert!(descriptors.iter().all(|made| made.callback_data == data));

        let last = descriptors[3].queue;
        // SAFETY: the queue is new, so its first slot is free. The GPU refuses a packet of zeros.
        unsafe {
            assert_eq!((*last).size, 256);
            (*last).base_address.cast::<[u64; 8]>().write([0; 8]);
            api.hsa_queue_add_write_index_scacq_screl(last, 1);
            api.hsa_signal_store_screlease((*last).doorbell_signal, 0);
        }
        assert_eq!(failed.recv_timeout(LONG), Ok(last.addr()));
        // Shutting down would destroy the failed queue, which can hang the runtime.
        std::mem::forget(program);
    });
}

#[test]
fn a_counted_queue_is_left_alone_and_reported() {
    let Some(sim) = machine() else { return };
    sim.enter(|| {
        load_plugin(1, request().to_env());
        let _program = Program::start(&sim);
        let ((api, gpu), mut queue) = (raw_runtime(), ptr::null_mut());
        // SAFETY: the stand-in's function has this type, and `queue` takes the result.
        unsafe {
            let acquire: unsafe extern "C" fn(hsa_agent_t, *mut *mut hsa_queue_t) -> u32 =
                function(&api, "acquire_counted_queue");
            assert_eq!(acquire(gpu, &mut queue), 0);
        }
        assert!(!is_relayed(queue));
        assert_eq!(
            manifest().problems,
            ["the kernels of counted queues on GPU 0 were not seen, as wavetap leaves those alone"]
        );
    });
}
