use std::sync::Arc;

use wavetap_capture::Dispatch;

use super::rig::{MarkerSet, Rig};
use crate::packet::{NO_SIGNAL, Packet};
use crate::runtime::{Error, Gpu, Runtime, Signal};

/// How far a job's queue has come. The GPU counts its progress down through these.
#[derive(Clone, Copy)]
pub enum Stage {
    Submitted = 3,
    /// Everything before it in the queue has completed, and it waits to be admitted.
    Ready = 2,
    /// The kernel has ended, and the trace is halted.
    Ended = 1,
    /// The GPU needs nothing of the job any more.
    Retired = 0,
}

/// What a job traces, and with what.
pub struct Tracing {
    pub dispatch: Dispatch,
    pub rig: Arc<Rig>,
    pub markers: Arc<MarkerSet>,
}

/// A dispatch that must have the GPU's tracer to itself, or with no [`Tracing`], must not disturb one that does.
///
/// Dropping it frees what its packets name, so one that has been submitted must be kept until it retires.
pub struct Job {
    pub tracing: Option<Tracing>,
    progress: Signal,
    admitted: Signal,
    released: Signal,
}

impl Job {
    pub fn new(runtime: &'static Runtime, gpu: &Gpu, tracing: Option<Tracing>) -> Result<Self, Error> {
        Ok(Self {
            tracing,
            progress: Signal::without_interrupt(runtime, Stage::Submitted as i64, gpu.agent)?,
            admitted: Signal::without_interrupt(runtime, 1, gpu.agent)?,
            released: Signal::without_interrupt(runtime, 1, gpu.agent)?,
        })
    }

    /// The packets that take the place of `dispatch`.
    ///
    /// The program's signal fires only on release. So once the program has seen a kernel finish, its trace
    /// is on disk, whatever the program does next. `knock` wakes the worker at each stage that it waits for.
    pub fn packets(&self, dispatch: Packet, knock: &Signal) -> Vec<Packet> {
        let advance = |packet: Packet| packet.completing(self.progress.handle());
        let knock = Packet::barrier(NO_SIGNAL).completing(knock.handle());
        let mut packets =
            vec![advance(Packet::barrier(NO_SIGNAL)), knock, Packet::barrier(self.admitted.handle())];
        let mut end = Packet::barrier(NO_SIGNAL);
        if let Some(Tracing { rig, markers, .. }) = &self.tracing {
            packets.push(rig.trace.start_packet().into());
            packets.extend(markers.packets());
            end = rig.trace.halt_packet().into();
        }
        packets.extend([
            dispatch.with_barrier_bit().completing(NO_SIGNAL),
            advance(end),
            knock,
            Packet::barrier(self.released.handle()).with_system_fences().completing(dispatch.completion()),
            advance(Packet::barrier(NO_SIGNAL)),
        ]);
        packets
    }

    pub fn has_reached(&self, stage: Stage) -> bool {
        self.progress.load() <= stage as i64
    }

    pub fn admit(&self) {
        self.admitted.store(0);
    }

    /// Lets its queue go on, wherever it waits for us.
    pub fn release(&self) {
        self.admit();
        self.released.store(0);
    }

    pub fn is_finished_with(&self) -> bool {
        self.has_reached(Stage::Retired)
            && !self.tracing.as_ref().is_some_and(|tracing| tracing.rig.is_busy())
    }
}
