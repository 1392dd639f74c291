//! Where one wave lost time against another.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::Serialize;
use wavetap_core::Pc;

use crate::explain::{Cause, Causes, Execution};

/// One wave's cycles, by cause and by instruction.
#[derive(Clone, Debug, Default)]
pub struct WaveProfile {
    causes: Causes,
    /// Hits, and where their cycles went.
    instructions: BTreeMap<Pc, (u64, Causes)>,
}

impl WaveProfile {
    /// Counts more of the wave.
    pub fn add(&mut self, executions: &[Execution]) {
        for execution in executions {
            execution.add_to(&mut self.causes);
            if let Some(pc) = execution.pc {
                let (hits, causes) = self.instructions.entry(pc).or_default();
                *hits += u64::from(execution.is_hit);
                execution.add_to(causes);
            }
        }
    }
}

/// A wave beside the median. Both lists have the largest difference first.
#[derive(Clone, Debug, Default, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Comparison {
    /// Each cause that either has. The differences add up to that of the lifetimes.
    pub causes: Vec<CauseGap>,
    /// Each instruction whose cycles differ.
    pub instructions: Vec<InstructionGap>,
}

/// The cycles of one cause in both waves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct CauseGap {
    /// The cause.
    pub cause: Cause,
    /// In the wave.
    pub cycles: u64,
    /// In the median.
    pub median_cycles: u64,
    /// The first minus the second.
    pub difference: i64,
}

/// The cycles of one instruction in both waves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct InstructionGap {
    /// The instruction.
    #[serde(flatten)]
    pub pc: Pc,
    /// How often the wave ran it.
    pub hits: u64,
    /// How often the median did.
    pub median_hits: u64,
    /// In the wave.
    pub cycles: u64,
    /// In the median.
    pub median_cycles: u64,
    /// The first minus the second.
    pub difference: i64,
    /// The cause that differs most.
    pub cause: Cause,
}

impl Comparison {
    /// Compares two whole waves.
    pub fn of(wave: &WaveProfile, median: &WaveProfile) -> Self {
        let absent = (0, Causes::default());
        let only_in_median = median.instructions.keys().filter(|pc| !wave.instructions.contains_key(pc));
        let gap = |&pc: &Pc| {
            let [(hits, causes), (median_hits, median_causes)] =
                [wave, median].map(|profile| profile.instructions.get(&pc).unwrap_or(&absent));
            let (cycles, median_cycles) = (causes.sum().total, median_causes.sum().total);
            let cause = cause_gaps(causes, median_causes).first().filter(|_| cycles != median_cycles)?.cause;
            let difference = cycles.wrapping_sub(median_cycles) as i64;
            Some(InstructionGap {
                pc,
                hits: *hits,
                median_hits: *median_hits,
                cycles,
                median_cycles,
                difference,
                cause,
            })
        };
        let mut instructions: Vec<_> =
            wave.instructions.keys().chain(only_in_median).filter_map(gap).collect();
        instructions.sort_by_key(|gap| Reverse(gap.difference.unsigned_abs()));
        Self { causes: cause_gaps(&wave.causes, &median.causes), instructions }
    }
}

fn cause_gaps(wave: &Causes, median: &Causes) -> Vec<CauseGap> {
    let gap = |&cause: &Cause| {
        let (cycles, median_cycles) = (wave[cause].total, median[cause].total);
        let difference = cycles.wrapping_sub(median_cycles) as i64;
        (cycles != 0 || median_cycles != 0).then_some(CauseGap { cause, cycles, median_cycles, difference })
    };
    let mut gaps: Vec<_> = Cause::ALL.iter().filter_map(gap).collect();
    gaps.sort_by_key(|gap| Reverse((gap.difference.unsigned_abs(), gap.cycles)));
    gaps
}
