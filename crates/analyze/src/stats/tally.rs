//! The sink behind [`Stats`].

use std::collections::BTreeMap;

use serde::Serialize;
use wavetap_core::Pc;
use wavetap_decode::{self as decode, Category, Instruction, Listing, Sink, Threads, WavePiece};

use super::{Cost, InstructionCost, Stats, WaveAccount};
use crate::line_tables;
use crate::residency::Residency;

/// Categories are numbered below this.
const CATEGORIES: usize = 16;

/// The time from begin to end of the waves that have instructions, in cycles.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Lifetimes {
    /// How many waves.
    pub count: u64,
    /// Their sum.
    pub cycles: i64,
    /// The shortest.
    pub shortest: i64,
    /// The longest.
    pub longest: i64,
}

impl Lifetimes {
    fn add(&mut self, other: Self) {
        if self.count == 0 {
            *self = other;
        } else if other.count > 0 {
            self.count += other.count;
            self.cycles = self.cycles.wrapping_add(other.cycles);
            self.shortest = self.shortest.min(other.shortest);
            self.longest = self.longest.max(other.longest);
        }
    }
}

/// The waves on all compute units of one shader engine.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Occupancy {
    /// The engine.
    pub engine: u32,
    /// From the first wave's start to the last start or end.
    pub cycles: i64,
    /// The most waves that were resident at once.
    pub peak_waves: u64,
    /// The mean number over `cycles`.
    pub mean_waves: f64,
}

/// Sums the records of one engine.
#[derive(Debug, Default)]
pub(super) struct Tally {
    /// One for each thread.
    sums: Vec<Sums>,
    kernels: BTreeMap<Option<Pc>, Cost>,
    live: BTreeMap<u64, WaveAccount>,
    lifetimes: Lifetimes,
    residency: Residency,
}

#[derive(Debug, Default)]
struct Sums {
    lines: Vec<InstructionCost>,
    unmatched: [Cost; CATEGORIES],
}

impl Sums {
    /// Returns the cost of all the instructions.
    fn add(&mut self, instructions: &[Instruction], account: &mut WaveAccount, listing: &Listing) -> Cost {
        self.lines.resize(listing.index_bound().max(self.lines.len()), InstructionCost::default());
        let (lines, mut running, mut cost) = (&mut self.lines[..], *account, Cost::default());
        for instruction in instructions {
            let charge = running.charge(instruction);
            cost += charge.cost;
            match instruction.line {
                Some(line) => lines[line.index()] += charge,
                None => self.unmatched[instruction.category as usize % CATEGORIES] += charge.cost,
            }
        }
        *account = running;
        cost
    }

    fn add_to(&self, stats: &mut Stats, listing: &Listing) {
        let costs = listing.lines_from(0).filter_map(|(line, pc)| Some((pc, *self.lines.get(line.index())?)));
        for (pc, cost) in costs.filter(|(_, instruction)| *instruction != InstructionCost::default()) {
            *stats.instructions.entry(pc).or_default() += cost;
        }
        for (number, &cost) in (0..).zip(&self.unmatched).filter(|(_, cost)| cost.hits > 0) {
            *stats.unmatched.entry(Category::from_number(number).unwrap_or_default()).or_default() += cost;
        }
    }
}

impl Sink for Tally {
    fn wave(&mut self, piece: &WavePiece<'_>, listing: &Listing) {
        self.wave_group(&[*piece], listing, Threads::ONE);
    }

    fn wants_wave_groups(&self) -> bool {
        true
    }

    fn wave_group(&mut self, pieces: &[WavePiece<'_>], listing: &Listing, threads: Threads) {
        let mut jobs = Vec::new();
        for piece in pieces {
            let new_account = || (!piece.instructions.is_empty()).then(|| WaveAccount::new(piece.wave));
            let account = self.live.remove(&piece.wave.id).or_else(new_account);
            jobs.extend(account.map(|account| (piece, account, Cost::default())));
        }
        let threads = line_tables::affordable(threads, listing);
        threads.each_with(&mut self.sums, jobs.iter_mut().collect(), |sums, (piece, account, cost)| {
            *cost = sums.add(piece.instructions, account, listing);
        });
        for (&WavePiece { wave, end, .. }, account, cost) in jobs {
            *self.kernels.entry(wave.entry).or_default() += cost;
            match end.map(|end| end.time - wave.begin) {
                Some(cycles) => {
                    self.lifetimes.add(Lifetimes { count: 1, cycles, shortest: cycles, longest: cycles })
                }
                None => drop(self.live.insert(wave.id, account)),
            }
        }
    }

    fn occupancy(&mut self, records: &[decode::Occupancy]) {
        self.residency.occupancy(records);
    }
}

impl Tally {
    pub(super) fn add_to(&self, stats: &mut Stats, engine: u32, listing: &Listing) {
        self.sums.iter().for_each(|sums| sums.add_to(stats, listing));
        for kernel in &mut stats.kernels {
            kernel.cost += self.kernels.get(&kernel.kernel.entry).copied().unwrap_or_default();
        }
        stats.waves.add(self.lifetimes);

        let residency = &self.residency;
        if residency.started() > 0 {
            let (cycles, peak_waves) = (residency.duration() as i64, residency.peak());
            stats.occupancy.push(Occupancy { engine, cycles, peak_waves, mean_waves: residency.mean() });
        }
    }
}
