//! For how long the SIMDs and their compute unit were in one part of the code, and had a load in flight there.

use std::collections::BTreeMap;
use std::ops::{AddAssign, Range};

use super::costs::add;
use super::presence::Presence;
use crate::explain::replay::Step;

/// In cycles. Real gfx12 traces show eight instructions in the queue.
const LONGEST_MATRIX_QUEUE: u64 = 512;

/// Where a wave sits, and what it has under way.
#[derive(Clone, Copy, Debug, Default)]
pub struct Seat {
    pub simd: usize,
    /// No wave will report anything before this time.
    pub horizon: u64,
    /// Since when it has had a load in flight without a break.
    pub loading_since: Option<u64>,
    /// When the matrix unit is done with its instructions so far.
    matrix_free: u64,
}

impl Seat {
    pub fn on(simd: usize) -> Self {
        Self { simd, ..Self::default() }
    }

    /// When the matrix unit works on this step. From gfx11 on, instructions issue into a queue, ahead of the unit.
    #[inline]
    pub fn occupy_matrix(&mut self, step: &Step<'_>) -> Range<u64> {
        let start = self.matrix_free.clamp(step.issued, step.issued + LONGEST_MATRIX_QUEUE);
        self.matrix_free = start + u64::from(step.matrix_cycles);
        start..self.matrix_free
    }
}

/// A stretch for which a wave was in one part of the code.
#[derive(Debug)]
pub struct Stay {
    /// The index of a loop's tally, or none for the whole kernel.
    pub in_loop: Option<u32>,
    pub cycles: Range<u64>,
    pub seat: Seat,
    /// It lasts until the wave's last load arrived, and a longer stay will count all but that load.
    pub ends_loads: bool,
}

/// The coverage of the kernel and of each loop.
#[derive(Debug, Default)]
pub struct Coverages {
    pub kernel: Coverage,
    pub loops: BTreeMap<u32, Coverage>,
    pub uncounted: Vec<Stay>,
}

impl Coverages {
    pub fn count(&mut self) {
        for Stay { in_loop, cycles, seat, ends_loads } in self.uncounted.drain(..) {
            let coverage = in_loop.map_or(&mut self.kernel, |id| self.loops.entry(id).or_default());
            if ends_loads { coverage.end_loads(cycles, &seat) } else { coverage.add(cycles, &seat) }
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Coverage {
    simds: Vec<Presence>,
    unit: Presence,
    unit_loading: Presence,
    waves_loading: u64,
    round_trips: u64,
    pub between_loads: u64,
}

/// The sums of a [`Coverage`].
#[derive(Clone, Copy, Debug, Default)]
pub struct Covered {
    /// The cycles in which a SIMD had a wave there, summed over SIMDs.
    pub simds: u64,
    /// The cycles in which any traced SIMD of an engine had one.
    pub unit: u64,
    /// The part of those in which such a wave had a load in flight.
    pub unit_loading: u64,
    /// The wave cycles with a load in flight.
    pub waves_loading: u64,
    /// How often a wave waited until it had none.
    pub round_trips: u64,
    /// Of the whole kernel: the wave cycles from then to its next load.
    pub between_loads: u64,
}

impl Coverage {
    fn add(&mut self, cycles: Range<u64>, seat: &Seat) {
        if self.simds.len() <= seat.simd {
            self.simds.resize(seat.simd + 1, Presence::default());
        }
        // Queued matrix work outlasts the instructions that issued it.
        self.simds[seat.simd].add(cycles.start..cycles.end.max(seat.matrix_free), seat.horizon);
        self.unit.add(cycles.clone(), seat.horizon);
        self.add_loading(cycles, seat);
    }

    fn end_loads(&mut self, cycles: Range<u64>, seat: &Seat) {
        self.round_trips += 1;
        self.add_loading(cycles, seat);
    }

    pub fn simd_cycles(&mut self, simd: usize) -> u64 {
        self.simds.get_mut(simd).map_or(0, Presence::finish)
    }

    pub fn finish(&mut self) -> Covered {
        Covered {
            simds: self.simds.iter_mut().map(Presence::finish).fold(0, u64::saturating_add),
            unit: self.unit.finish(),
            unit_loading: self.unit_loading.finish(),
            waves_loading: self.waves_loading,
            round_trips: self.round_trips,
            between_loads: self.between_loads,
        }
    }

    fn add_loading(&mut self, cycles: Range<u64>, seat: &Seat) {
        if let Some(start) =
            seat.loading_since.map(|since| since.max(cycles.start)).filter(|&start| start < cycles.end)
        {
            add(&mut self.waves_loading, cycles.end - start);
            self.unit_loading.add(start..cycles.end, seat.horizon);
        }
    }
}

impl AddAssign for Covered {
    fn add_assign(&mut self, more: Self) {
        add(&mut self.simds, more.simds);
        add(&mut self.unit, more.unit);
        add(&mut self.unit_loading, more.unit_loading);
        add(&mut self.waves_loading, more.waves_loading);
        add(&mut self.round_trips, more.round_trips);
        add(&mut self.between_loads, more.between_loads);
    }
}
