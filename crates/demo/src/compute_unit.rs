//! A rough model of one MI300 compute unit: units that are busy for a while, and memory that answers late.
//!
//! All times are in cycles, and multiples of four.

use wavetap_core::{Cycle, WavePlace};
use wavetap_decode::{Category, TraceWriter};
use wavetap_isa::Class;

use crate::kernel::{Kernel, Step};
use crate::wave::{State, Wave};

const SIMDS: usize = 4;
const LDS_BYTES: u32 = 64 << 10;
const ISSUE_CYCLES: i64 = 4;
const TAKEN_BRANCH_CYCLES: i64 = 20;
/// From the launch of a wave to its first instruction.
const LAUNCH_CYCLES: i64 = 60;

/// What instructions compete for.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Unit {
    Scalar,
    Vector,
    Matrix,
    Lds,
    VectorMemory,
}

impl Unit {
    fn is_shared_by_simds(self) -> bool {
        matches!(self, Self::Lds | Self::VectorMemory)
    }

    fn busy_cycles(self) -> i64 {
        match self {
            Self::Scalar | Self::Vector => ISSUE_CYCLES,
            Self::Lds => 8,
            Self::VectorMemory => 16,
            Self::Matrix => 32,
        }
    }
}

/// Each workgroup has one wave on each SIMD.
type Workgroup = [Wave; SIMDS];

pub(crate) struct ComputeUnit<'a> {
    kernel: &'a Kernel,
    writer: &'a mut TraceWriter,
    index: u8,
    is_traced: bool,
    /// When each unit is next free, on each SIMD.
    free_at: [[i64; SIMDS]; 5],
    random: u64,
    issued: Vec<(i64, Unit)>,
}

impl<'a> ComputeUnit<'a> {
    pub fn new(kernel: &'a Kernel, writer: &'a mut TraceWriter, index: u8, is_traced: bool) -> Self {
        let (free_at, issued) = Default::default();
        Self { kernel, writer, index, is_traced, free_at, random: index.into(), issued }
    }

    /// Runs workgroups, as many at once as fit in LDS. Returns when each instruction issued, and to where.
    pub fn run(mut self, start: i64, workgroups: u8) -> Vec<(i64, Unit)> {
        let at_once = workgroups.min((LDS_BYTES / self.kernel.metadata.lds_bytes) as u8);
        let mut resident: Vec<_> =
            (0..at_once).map(|slot| self.launch(slot, start + 240 * i64::from(slot))).collect();
        let mut waiting = workgroups - at_once;
        while let Some((now, slot, simd)) = earliest_ready(&resident) {
            let workgroup = &mut resident[slot];
            workgroup[simd].state = self.execute(&mut workgroup[simd], now);
            self.release_barrier(workgroup);
            if let Some(end) = end_of(workgroup).filter(|_| waiting > 0) {
                *workgroup = self.launch(slot as u8, end + 40);
                waiting -= 1;
            }
        }
        self.issued
    }

    fn launch(&mut self, slot: u8, time: i64) -> Workgroup {
        std::array::from_fn(|simd| {
            let place = WavePlace { cu: self.index, simd: simd as u8, slot };
            let start = time + ISSUE_CYCLES * simd as i64;
            self.writer.wave_start(Cycle(start), place, slot);
            Wave::new(place, start + LAUNCH_CYCLES)
        })
    }

    fn execute(&mut self, wave: &mut Wave, now: i64) -> State {
        let Step { instruction, jumps } = self.kernel.path[wave.next];
        wave.next += 1;
        let mut issue = |unit, category| self.issue(wave.place, now, unit, category);
        let issued = match instruction.class() {
            Class::Barrier => return State::AtBarrierSince(now),
            Class::EndProgram => return self.end(wave, now),
            Class::ScalarAlu => issue(Unit::Scalar, Category::Salu),
            Class::VectorAlu => issue(Unit::Vector, Category::Valu),
            Class::Matrix => issue(Unit::Matrix, Category::Valu),
            Class::ScalarMemory => issue(Unit::Scalar, Category::Smem),
            Class::Lds => issue(Unit::Lds, Category::Lds),
            Class::VectorMemory => issue(Unit::VectorMemory, Category::Vmem),
            Class::ConditionalBranch => {
                issue(Unit::Scalar, if jumps { Category::Jump } else { Category::Next })
            }
            _ => self.wait(wave.place, now.max(wave.when_satisfied(instruction.wait_counts()))),
        };
        match instruction.class() {
            Class::ScalarMemory => wave.lds_and_scalar.push(issued + self.between(160, 320)),
            Class::Lds => wave.lds_and_scalar.push(issued + self.between(56, 80)),
            Class::VectorMemory => wave.vector_memory.push(issued + self.between(800, 1300)),
            _ => {}
        }
        State::ReadyAt(issued + if jumps { TAKEN_BRANCH_CYCLES } else { ISSUE_CYCLES })
    }

    /// Issues as soon as the unit is free, and returns that time.
    fn issue(&mut self, place: WavePlace, now: i64, unit: Unit, category: Category) -> i64 {
        let simd = if unit.is_shared_by_simds() { 0 } else { place.simd.into() };
        let free_at = &mut self.free_at[unit as usize][simd];
        let time = now.max(*free_at);
        *free_at = time + unit.busy_cycles();
        self.issued.push((time, unit));
        if self.is_traced {
            if time > now {
                self.writer.stall(Cycle(now), place);
            }
            self.writer.issue(Cycle(time), place, category);
        }
        time
    }

    fn wait(&mut self, place: WavePlace, until: i64) -> i64 {
        if self.is_traced {
            self.writer.wait_until(Cycle(until), place);
        }
        until
    }

    /// A wave keeps its slot until its stores are done.
    fn end(&mut self, wave: &Wave, now: i64) -> State {
        let drained = now.max(wave.vector_memory.when_at_most(0));
        let end = self.issue(wave.place, drained, Unit::Scalar, Category::Message) + ISSUE_CYCLES;
        self.writer.wave_end(Cycle(end), wave.place);
        State::EndedAt(end)
    }

    fn release_barrier(&mut self, workgroup: &mut Workgroup) {
        let arrivals = workgroup.each_ref().map(|wave| match wave.state {
            State::AtBarrierSince(time) => Some(time),
            _ => None,
        });
        let Some(last) = latest_of_all(arrivals) else { return };
        let leave = last + 2 * ISSUE_CYCLES;
        for (wave, arrival) in workgroup.iter_mut().zip(arrivals.into_iter().flatten()) {
            if self.is_traced {
                self.writer.barrier(Cycle(arrival), Cycle(leave), wave.place);
            }
            wave.state = State::ReadyAt(leave + ISSUE_CYCLES);
        }
    }

    /// A latency that looks random, and is the same in every run.
    fn between(&mut self, least: i64, most: i64) -> i64 {
        self.random = self.random.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        least + (self.random >> 40) as i64 % (most - least) / ISSUE_CYCLES * ISSUE_CYCLES
    }
}

/// The time, workgroup and SIMD of the wave that goes next.
fn earliest_ready(resident: &[Workgroup]) -> Option<(i64, usize, usize)> {
    let waves = resident.as_flattened().iter().enumerate();
    let ready = waves.filter_map(|(index, wave)| match wave.state {
        State::ReadyAt(time) => Some((time, index / SIMDS, index % SIMDS)),
        _ => None,
    });
    ready.min()
}

fn end_of(workgroup: &Workgroup) -> Option<i64> {
    latest_of_all(workgroup.each_ref().map(|wave| match wave.state {
        State::EndedAt(time) => Some(time),
        _ => None,
    }))
}

fn latest_of_all(times: [Option<i64>; SIMDS]) -> Option<i64> {
    times.into_iter().try_fold(0, |latest, time| Some(latest.max(time?)))
}
