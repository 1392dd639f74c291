//! Adds up the shader engines. Each numbers its lines in its own way, so here they go by PC.

use std::collections::BTreeMap;

use wavetap_core::Pc;
use wavetap_decode::Summary;

use crate::explain::distribution::Samples;
use crate::explain::fold::EngineFold;
use crate::explain::fold::barriers::Meetings;
use crate::explain::fold::costs::{Details, Edge};
use crate::explain::fold::coverage::Covered;
use crate::explain::fold::signals::Signals;
use crate::explain::fold::waves::WaveTally;
use crate::explain::noise::Grouped;
use crate::explain::{Cause, Causes, Phases, Simd};
use crate::residency::Residency;

#[derive(Debug, Default)]
pub struct Merged {
    /// The instructions that ran.
    pub lines: BTreeMap<Pc, Line>,
    pub unmatched: Causes,
    /// By wait, and then by memory instruction.
    pub edges: BTreeMap<Pc, BTreeMap<Pc, Edge>>,
    /// By header.
    pub loops: BTreeMap<Pc, LoopTotals>,
    pub meetings: BTreeMap<Pc, Meetings<Pc>>,
    pub waves: WaveTally,
    pub covered: Covered,
    pub simds: Vec<Simd>,
    pub engines: Vec<Engine>,
}

#[derive(Debug, Default)]
pub struct Line {
    pub block: Pc,
    /// The header of the innermost loop around it.
    pub in_loop: Option<Pc>,
    pub matrix_cycles: u8,
    pub hits: u64,
    pub causes: Causes,
    pub grouped: Grouped,
    pub least_spacing: Option<u64>,
    pub details: Details,
}

#[derive(Debug, Default)]
pub struct LoopTotals {
    pub latch: Pc,
    pub parent: Option<Pc>,
    pub waves: u64,
    pub entries: u64,
    pub iterations: u64,
    pub durations: Samples,
    pub phases: Phases,
    pub covered: Covered,
}

/// What stays apart, because each engine has its own clock.
#[derive(Debug)]
pub struct Engine {
    pub residency: Residency,
    pub signals: Signals,
    pub realtime_hz: Option<u64>,
}

impl Merged {
    pub fn add(&mut self, mut fold: EngineFold<'_>, summary: Summary) {
        self.simds.extend(fold.finish(summary.end));
        self.simds.sort_by_key(|simd| (simd.engine, simd.cu, simd.simd));
        self.waves.merge(&fold.waves);
        self.covered += fold.coverages.kernel.finish();
        self.add_lines(&fold);
        self.add_edges(&fold);
        self.add_loops(&mut fold);
        self.add_meetings(&mut fold);
        let EngineFold { residency, signals, .. } = fold;
        self.engines.push(Engine { residency, signals, realtime_hz: summary.realtime_hz });
    }

    pub fn causes(&self) -> Causes {
        let mut causes = self.unmatched.clone();
        causes[Cause::Untraced].total = self.waves.untraced_cycles;
        self.lines.values().for_each(|line| causes += &line.causes);
        causes
    }

    fn add_lines(&mut self, fold: &EngineFold<'_>) {
        for (index, row) in fold.rows.iter().enumerate() {
            let Some(address) = fold.addresses[index].filter(|_| row.hits > 0) else {
                row.add_to(&mut self.unmatched);
                continue;
            };
            let line = self.lines.entry(address.pc).or_insert_with(|| Line {
                block: address.block,
                in_loop: fold.spots[index].in_loop.map(|id| fold.loops.tallies[id as usize].header),
                matrix_cycles: fold.facts.ops()[index].matrix_cycles,
                ..Line::default()
            });
            line.hits += row.hits;
            row.add_to(&mut line.causes);
            line.details.add(&row.details);
            line.grouped += &row.grouped;
            line.least_spacing = line.least_spacing.into_iter().chain(row.least_spacing).min();
        }
    }

    fn add_edges(&mut self, fold: &EngineFold<'_>) {
        for (producer, row) in fold.rows.iter().enumerate() {
            for (wait, edge) in &row.waits {
                if let (Some(wait), Some(producer)) = (fold.pc(*wait), fold.pc(producer)) {
                    self.edges
                        .entry(wait)
                        .or_default()
                        .entry(producer)
                        .or_insert(Edge::new(edge.cause))
                        .merge(edge);
                }
            }
        }
    }

    fn add_loops(&mut self, fold: &mut EngineFold<'_>) {
        let headers: Vec<Pc> = fold.loops.tallies.iter().map(|tally| tally.header).collect();
        for tally in fold.loop_tallies() {
            let totals = self.loops.entry(tally.header).or_insert_with(|| LoopTotals {
                latch: tally.latch,
                parent: tally.nest.iter().nth_back(1).map(|&parent| headers[parent as usize]),
                ..LoopTotals::default()
            });
            totals.waves += tally.waves;
            totals.entries += tally.entries;
            totals.iterations += tally.iterations;
            totals.durations.merge(&tally.durations);
            totals.phases.add(tally.phases);
        }
        for (&id, coverage) in &mut fold.coverages.loops {
            self.loops.entry(headers[id as usize]).and_modify(|totals| totals.covered += coverage.finish());
        }
    }

    fn add_meetings(&mut self, fold: &mut EngineFold<'_>) {
        for (row, more) in fold.barriers.finish() {
            let Some(pc) = fold.pc(row) else { continue };
            self.meetings.entry(pc).or_default().add(more, |row| fold.pc(row));
        }
    }
}

impl Phases {
    fn add(&mut self, other: Self) {
        self.prologue = self.prologue.saturating_add(other.prologue);
        self.inside = self.inside.saturating_add(other.inside);
        self.between = self.between.saturating_add(other.between);
        self.epilogue = self.epilogue.saturating_add(other.epilogue);
    }
}
