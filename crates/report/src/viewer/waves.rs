//! The page's waves: their rows in the table, their columns, and each one beside the median.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rayon::prelude::*;
use wavetap_analyze::explain::Cause;
use wavetap_analyze::waves::{Choice, Comparison, WaveProfile, WaveRow, WaveTable};
use wavetap_core::WavePlace;

use super::code::Code;
use super::document::Blob;
use super::recorder::RecordedWave;
use super::{causes, columns, model};

/// Of the waves that are not drawn, the table lists this many, the longest ones.
const MOST_UNDRAWN: usize = 10_000;
/// The instructions at which a wave differs most from the median.
const MOST_GAPS: usize = 12;

pub(super) struct Waves {
    /// By place, and then by time.
    pub listed: Vec<model::Wave>,
    pub median: Option<usize>,
    /// The columns of `listed`, in their order.
    pub executions: Blob,
}

type Listed<'a> = (&'a WaveRow, Option<RecordedWave>);

impl Waves {
    /// `recorded` goes by engine and number, and `shifts` by engine.
    pub fn new(
        table: &WaveTable,
        mut recorded: BTreeMap<(u32, u64), RecordedWave>,
        shifts: &BTreeMap<u32, i64>,
        code: &Code<'_>,
    ) -> Self {
        let mut own =
            |row: &WaveRow| recorded.remove(&(row.engine, row.wave)).filter(|wave| wave.columns.count > 0);
        let traced = table.waves.iter().filter(|row| row.causes[Cause::Untraced].total < row.cycles.max(1));
        let (mut waves, mut undrawn): (Vec<Listed<'_>>, Vec<_>) =
            traced.map(|row| (row, own(row))).partition(|(_, wave)| wave.is_some());
        undrawn.sort_by_key(|(row, _)| Reverse(row.cycles));
        waves.extend(undrawn.into_iter().take(MOST_UNDRAWN));
        waves.sort_by_key(|(row, _)| (row.engine, row.place.cu, row.place.simd, row.place.slot, row.begin));

        let median = median(table, &waves);
        let usual = median.and_then(|index| profile(waves[index].1.as_ref()?, code));
        let describe = |(index, (row, wave)): (usize, &mut Listed<'_>)| {
            let iterations = wave.as_mut().map(|wave| {
                wave.iterations.retain(|iteration| !wave.is_cut || iteration.end <= wave.columns.end);
                columns::of_iterations(row.begin, &mut wave.iterations)
            });
            let other = wave.as_ref().zip(usual.as_ref()).filter(|_| Some(index) != median);
            let comparison =
                other.and_then(|(wave, usual)| Some(Comparison::of(&profile(wave, code)?, usual)));
            let shift = shifts.get(&row.engine).copied().unwrap_or(0);
            (described(row, wave.as_ref(), shift, &comparison.unwrap_or_default(), code), iterations)
        };
        let (listed, iterations): (Vec<_>, Vec<_>) = waves.par_iter_mut().enumerate().map(describe).unzip();
        let drawn =
            waves.iter().zip(&iterations).filter_map(|((_, wave), more)| wave.as_ref().zip(more.as_deref()));
        let executions = Blob::of_bytes(drawn.flat_map(|(wave, more)| wave.columns.parts().chain([more])));
        Self { listed, median, executions }
    }
}

/// The median wave if it is drawn whole, or else the nearest in lifetime that is.
fn median(table: &WaveTable, waves: &[Listed<'_>]) -> Option<usize> {
    let median = table.pick(Choice::Median)?;
    let whole =
        waves.iter().enumerate().filter(|(_, (_, wave))| wave.as_ref().is_some_and(|wave| !wave.is_cut));
    let distance = |row: &WaveRow| (row.id != median.id, !row.complete, row.cycles.abs_diff(median.cycles));
    whole.min_by_key(|(_, (row, _))| distance(row)).map(|(index, _)| index)
}

/// Profiles are large, so each is made from the columns when it is needed.
fn profile(wave: &RecordedWave, code: &Code<'_>) -> Option<WaveProfile> {
    let last = wave.last.filter(|_| !wave.is_cut)?;
    let executions =
        wave.columns.replay(last, |row| code.pc(row)).chain(last.record.is_none().then_some(last));
    let mut profile = WaveProfile::default();
    executions.for_each(|execution| profile.add(&[execution]));
    Some(profile)
}

fn described(
    row: &WaveRow,
    wave: Option<&RecordedWave>,
    shift: i64,
    comparison: &Comparison,
    code: &Code<'_>,
) -> model::Wave {
    let (WavePlace { cu, simd, slot }, begin) = (row.place, (row.begin + shift).0);
    let causes = comparison.causes.iter().filter(|gap| gap.difference != 0 && gap.cause != Cause::Untraced);
    let rows = comparison.instructions.iter().take(MOST_GAPS);
    model::Wave {
        id: row.id,
        engine: row.engine,
        cu,
        simd,
        slot,
        begin,
        end: begin.saturating_add_unsigned(row.cycles),
        instructions: row.instructions,
        complete: row.complete,
        causes: causes::parts(&row.causes),
        cause_gaps: causes.map(|gap| (gap.cause as usize, gap.cycles, gap.median_cycles)).collect(),
        row_gaps: rows.filter_map(|gap| Some((code.row(gap.pc)?, gap.cycles, gap.median_cycles))).collect(),
        cut: wave.is_none_or(|wave| wave.is_cut),
        count: wave.map_or(0, |wave| wave.columns.count),
        iterations: wave.map_or(0, |wave| wave.iterations.len()),
    }
}
