use wavetap_core::Cycle;

use crate::{
    CounterSample, Dispatch, Event, Listing, Occupancy, OtherSimdInstruction, RealtimeSample, ShaderData,
    Threads, WavePiece,
};

/// Receives the records of one trace as they are decoded. Implement the methods that you need.
///
/// Records of one kind come in the order of the trace. Different kinds are not ordered against each other.
#[allow(unused_variables)]
pub trait Sink {
    /// Whether to build state timelines. Decoding is faster without.
    fn wants_timelines(&self) -> bool {
        false
    }

    /// More of a traced wave. `listing` gives the PC of each instruction's line.
    fn wave(&mut self, piece: &WavePiece<'_>, listing: &Listing) {}

    /// Whether to get waves through [`wave_group`](Self::wave_group), in place of [`wave`](Self::wave).
    fn wants_wave_groups(&self) -> bool {
        false
    }

    /// More of several traced waves, one piece for each, which the sink can work on side by side.
    ///
    /// A group covers up to half a mebibyte of the trace. Groups are the same whatever the `threads`.
    fn wave_group(&mut self, pieces: &[WavePiece<'_>], listing: &Listing, threads: Threads) {
        pieces.iter().for_each(|piece| self.wave(piece, listing));
    }

    /// Every wave has had a piece if it began before `time`, and every instruction with an earlier time
    /// has been delivered, as have other-SIMD instructions. Analyses across waves can forget what is older.
    ///
    /// It never goes back. A wave that sleeps holds it up, so bound what you keep meanwhile.
    fn settled(&mut self, time: Cycle) {}

    /// Starts and ends of waves on all compute units.
    fn occupancy(&mut self, records: &[Occupancy]) {}

    /// Kernel launches.
    fn dispatches(&mut self, records: &[Dispatch]) {}

    /// Flushes, stalls of the trace unit, code-object loads and the like.
    fn events(&mut self, records: &[Event]) {}

    /// Hardware counter samples.
    fn counters(&mut self, records: &[CounterSample]) {}

    /// Values that waves wrote into the trace.
    fn shader_data(&mut self, records: &[ShaderData]) {}

    /// Pairs of shader and constant-rate clock.
    fn realtime(&mut self, records: &[RealtimeSample]) {}

    /// Memory instructions of the neighbouring SIMD.
    fn other_simd(&mut self, records: &[OtherSimdInstruction]) {}
}
