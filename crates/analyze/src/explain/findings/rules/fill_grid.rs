//! The grid leaves compute units empty: all along, or in its last round.

use crate::explain::findings::draft::{Draft, HALF, Saving};
use crate::explain::findings::kernel::Kernel;
use crate::explain::words::{counted, number, percent};
use crate::explain::{Confidence, FindingKind, Grid, Occupancy, ratio};

/// Most products of one chip differ by a few compute units, so only a smaller share than this is too few.
const FEW_UNITS: f64 = 0.8;
/// A cut-down product, such as the MI308X, has no fewer than this share.
const SURELY_FEW_UNITS: f64 = 0.5;
/// Equal waves that start together end within 5% of the duration.
const UNFILLED: f64 = 0.05;
/// Beyond this many rounds, workgroups drift apart and the last round is at most an eighth.
const MOST_ROUNDS: f64 = 8.0;
/// So few waves on a SIMD hide little, and matter once this share of wave time could be hidden.
const FEW_WAVES: u32 = 2;
const HIDEABLE: f64 = 0.25;
/// A port that is this busy has no room for twice the waves.
const BUSY_PORT: f64 = 0.5;

pub fn find(kernel: &Kernel<'_>) -> Option<Draft> {
    let explanation = kernel.explanation;
    let occupancy = explanation.occupancy.as_ref().filter(|occupancy| occupancy.unfinished_waves == 0)?;
    let grid = explanation.work.grid?;
    // Fewer compute units than all can draw the whole bandwidth.
    if explanation.main_measures().memory.is_some_and(|memory| memory.saturated) {
        return None;
    }
    if grid.rounds > 1.0 {
        last_round(occupancy, grid)
    } else {
        few_units(kernel, occupancy, grid).or_else(|| few_waves(kernel, occupancy))
    }
}

fn draft(
    kind: FindingKind,
    confidence: Confidence,
    saving: Saving,
    [title, evidence, advice]: [&str; 3],
) -> Draft {
    let [title, evidence, advice] = [title, evidence, advice].map(str::to_owned);
    Draft { kind, cause: None, confidence, saving, title, evidence, advice, sites: Vec::new() }
}

fn few_units(kernel: &Kernel<'_>, occupancy: &Occupancy, grid: Grid) -> Option<Draft> {
    let fill = grid.fill().filter(|&fill| fill < FEW_UNITS)?;
    // Every workgroup pays for its start, however little it has to do.
    let divisible = 1.0 - kernel.explanation.share(kernel.cold_cycles().exposed).min(1.0);
    let saving = Saving { expected: divisible * HALF.min(1.0 - fill), most: divisible * (1.0 - fill) };
    let unit = if kernel.gpu.family.units_per_place == 1 { "CU" } else { "WGP" };
    let evidence = format!(
        "The traced engines ran {} in all, on {} of the {} that they have on the usual product.",
        counted(occupancy.waves as f64, "wave"),
        grid.units_used,
        counted(grid.units? as f64, unit),
    );
    let advice = "Launch more and smaller workgroups, as with smaller tiles or split-K, or run other kernels beside it.";
    let confidence = if fill < SURELY_FEW_UNITS { Confidence::Measured } else { Confidence::Likely };
    Some(draft(
        FindingKind::Occupancy,
        confidence,
        saving,
        ["The grid leaves compute units empty", &evidence, advice],
    ))
}

fn few_waves(kernel: &Kernel<'_>, occupancy: &Occupancy) -> Option<Draft> {
    let (explanation, seen, hideable) =
        (kernel.explanation, occupancy.peak_waves_per_simd, kernel.hideable());
    let bound = explanation.main_measures().bound?;
    // Matrix kernels usually take all the registers and LDS that they can, so there the room must be known.
    let has_room = explanation
        .resources
        .limits
        .first()
        .map_or(explanation.matrix.is_none(), |limit| limit.waves_per_simd >= 2 * seen);
    if seen > FEW_WAVES || hideable < HIDEABLE || bound.memory.max(bound.lds) >= BUSY_PORT || !has_room {
        return None;
    }
    let evidence = format!(
        "The whole grid fits at once with at most {} on a SIMD, and {} of wave time is exposed latency that others could fill.",
        counted(seen.into(), "wave"),
        percent(hideable),
    );
    // Splitting shortens a loop. Without one, each wave still waits for as many things in a row.
    let divisible = if explanation.main_loop().is_some() { 1.0 } else { HALF };
    let saving = Saving { expected: HALF * divisible * hideable, most: hideable };
    let words =
        ["The grid has too few waves to hide latency", &evidence, "Split the same work over more waves."];
    Some(draft(FindingKind::Occupancy, Confidence::Likely, saving, words))
}

fn last_round(occupancy: &Occupancy, grid: Grid) -> Option<Draft> {
    let (tail, unfilled) = (occupancy.tail, 1.0 - grid.rounds / grid.rounds.ceil());
    if grid.rounds > MOST_ROUNDS || unfilled.min(tail.lost) < UNFILLED {
        return None;
    }
    let evidence = format!(
        "The grid takes {} rounds. For the last {} of the time, only {} of the peak waves are resident.",
        number(grid.rounds),
        percent(ratio(tail.cycles, occupancy.duration_cycles)),
        percent(tail.fill),
    );
    let advice = "Choose tiles that make the grid a multiple of what the GPU holds at once, or split the last round, as with stream-K.";
    let saving = Saving { expected: HALF * unfilled.min(tail.lost), most: unfilled.max(tail.lost) };
    Some(draft(
        FindingKind::Tail,
        Confidence::Measured,
        saving,
        ["The last round of the grid is partly empty", &evidence, advice],
    ))
}
