use std::sync::mpsc;
use std::time::Duration;

use wavetap_core::GpuAddress;
use wavetap_hsa::{Error, Executable, Fault, FaultReasons, Queue, QueueError, ResetCause, Runtime};
use wavetap_simkit::{Failure, GPUS, Simulator};

use super::{LONG, first_gpu, load, one_workgroup, storing_to, submit};

#[test]
fn a_trap_reaches_its_own_queue_whose_signal_stays_unfired() {
    for gpu in GPUS {
        let Some(sim) = Simulator::new(&[gpu]) else { return };
        let passed = sim.enter(|| {
            let gpu = first_gpu();
            let executable = load(&sim, &gpu);
            let (sender, heard) = mpsc::channel();
            let [healthy, trapping] = ["healthy", "trapping"].map(|name| {
                let sender = sender.clone();
                Queue::with_callback(&gpu, move |error| sender.send((name, error)).unwrap()).unwrap()
            });

            let trap = trapping.dispatch(&one_workgroup(&executable, "trap")).unwrap();
            assert!(matches!(trap.wait(LONG), Err(Error::Queue(QueueError::Trap))));
            let plugin = one_workgroup(&executable, "plugin");
            healthy.dispatch(&plugin).unwrap().wait(LONG).unwrap();

            assert_eq!(heard.try_iter().collect::<Vec<_>>(), [("trapping", QueueError::Trap)]);
            assert!(!trap.is_finished());
            assert!(matches!(trapping.dispatch(&plugin), Err(Error::Queue(QueueError::Trap))));
        });
        if passed {
            let journal = sim.journal();
            let destroyed =
                journal.dispatches.iter().map(|run| journal.destroyed_queues.contains(&(0, run.queue)));
            assert_eq!(destroyed.collect::<Vec<_>>(), [false, true], "only the healthy queue is destroyed");
        }
    }
}

#[test]
fn an_illegal_instruction_and_a_bad_packet_have_errors_of_their_own() {
    let Some(sim) = Simulator::new(&["gfx942"]) else { return };
    sim.enter(|| {
        let gpu = first_gpu();
        let queues = [(); 2].map(|()| Queue::new(&gpu).unwrap());
        let illegal = queues[0].dispatch(&one_workgroup(&load(&sim, &gpu), "illegal")).unwrap();
        assert!(matches!(illegal.wait(LONG), Err(Error::Queue(QueueError::IllegalInstruction))));
        let unknown = submit(&queues[1], [0; 16]).unwrap();
        assert!(matches!(unknown.wait(LONG), Err(Error::Queue(QueueError::InvalidPacket))));
    });
}

#[test]
fn an_illegal_access_reaches_the_system_handler_with_its_address() {
    for gpu in GPUS {
        let Some(sim) = Simulator::new(&["gfx1151", gpu]) else { return };
        let passed = sim.enter(|| {
            let runtime = Runtime::open().unwrap();
            let (sender, heard) = mpsc::channel();
            runtime.on_fault(move |gpu, fault| sender.send((gpu.clone(), fault)).unwrap());
            let [bystander, gpu] = runtime.gpus().unwrap().try_into().unwrap();

            let queue = Queue::new(&gpu).unwrap();
            let store = storing_to(one_workgroup(&load(&sim, &gpu), "store"), GpuAddress(0x1234_5678));
            let pending = queue.dispatch(&store).unwrap();

            let expected =
                Fault::Memory { address: GpuAddress(0x1234_5000), reasons: FaultReasons::NOT_PRESENT };
            assert!(matches!(pending.wait(LONG), Err(Error::Fault(fault)) if fault == expected));
            assert_eq!(heard.recv_timeout(LONG).unwrap(), (gpu.clone(), expected));
            assert_eq!(expected.to_string(), "GPU memory fault at 0x12345000: not present");
            assert!(!pending.is_finished());
            assert!(matches!(Executable::load(&gpu, Vec::new()), Err(Error::Fault(_))));
            Queue::new(&bystander).unwrap().check().unwrap();
        });
        if passed {
            let journal = sim.journal();
            assert!(!journal.destroyed_queues.contains(&(1, journal.dispatches[0].queue)));
        }
    }
}

#[test]
fn a_hardware_exception_ends_the_wait() {
    let Some(sim) = Simulator::new(&["gfx1100"]) else { return };
    let sim = sim.inject(Failure::Reset, "plugin");
    sim.enter(|| {
        let gpu = first_gpu();
        let queue = Queue::new(&gpu).unwrap();
        let outcome = queue.dispatch(&one_workgroup(&load(&sim, &gpu), "plugin")).unwrap().wait(LONG);
        assert!(matches!(outcome, Err(Error::Fault(Fault::Reset(ResetCause::Hang)))), "{outcome:?}");
    });
}

#[test]
fn a_queue_whose_kernel_never_ends_holds_up_no_other_and_is_not_destroyed() {
    let Some(sim) = Simulator::new(&["gfx90a"]) else { return };
    let sim = sim.inject(Failure::Slow { millis: 3_600_000 }, "plugin");
    let passed = sim.enter(|| {
        let gpu = first_gpu();
        let (executable, output) = (load(&sim, &gpu), gpu.device_pool().unwrap().allocate(4).unwrap());
        let [stuck, other] = [(); 2].map(|()| Queue::new(&gpu).unwrap());
        let slow = stuck.dispatch(&one_workgroup(&executable, "plugin")).unwrap();
        let store = storing_to(one_workgroup(&executable, "store"), output.address());
        other.dispatch(&store).unwrap().wait(LONG).unwrap();
        assert!(matches!(slow.wait(Duration::from_millis(50)), Err(Error::TimedOut(_))));
    });
    if passed {
        let journal = sim.journal();
        let destroyed =
            journal.dispatches.iter().map(|run| journal.destroyed_queues.contains(&(0, run.queue)));
        assert_eq!(destroyed.collect::<Vec<_>>(), [false, true]);
    }
}

#[test]
fn one_handler_hears_which_of_its_queues_failed() {
    let Some(sim) = Simulator::new(&["gfx942"]) else { return };
    sim.enter(|| {
        let (gpu, (sender, heard)) = (first_gpu(), mpsc::channel());
        let queues = [sender.clone(), sender]
            .map(|sender| Queue::with_handler(&gpu, move |failure| sender.send(failure).unwrap()).unwrap());
        let trap = queues[1].dispatch(&one_workgroup(&load(&sim, &gpu), "trap")).unwrap();
        trap.wait(LONG).unwrap_err();
        let failure = heard.recv_timeout(LONG).unwrap();
        assert_eq!((failure.queue, failure.error), (trap.queue().id(), QueueError::Trap));
        assert_ne!(queues[0].id(), queues[1].id());
        assert_eq!(queues.each_ref().map(Queue::failure), [None, Some(failure)]);
    });
}
