//! `wave` for a terminal, as JSON and as CSV.

use std::io::{self, Write};

use serde::Serialize;
use wavetap_analyze::explain::{Cause, Explanation};
use wavetap_analyze::waves::{Stretch, WaveReport, WaveRow};
use wavetap_core::Pc;
use wavetap_isa::text_with_branch_target;
use wavetap_store::{Origin, Verdict};

use crate::explain::kernel_name;
use crate::number::{counted, grouped, percent};
use crate::{Column, Style, Table, Tone, verdict};

/// The neighbours that a stretch has columns for. Further ones are only in the JSON.
const MOST_NEIGHBOURS: usize = 7;

/// A dispatch in the JSON of `wave`: its list of waves, or one of them.
#[derive(Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Document<'a> {
    #[serde(flatten)]
    origin: &'a Origin,
    verdict: &'a Verdict,
    kernel: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    waves: Option<&'a [WaveRow]>,
    #[serde(flatten)]
    wave: Option<&'a WaveReport>,
}

impl<'a> Document<'a> {
    /// With a list of waves.
    pub fn of_list(explanation: &'a Explanation, waves: &'a [WaveRow]) -> Self {
        let Explanation { origin, verdict, kernel, .. } = explanation;
        Self { origin, verdict, kernel: kernel.as_deref(), waves: Some(waves), wave: None }
    }

    /// With one wave.
    pub fn of_wave(explanation: &'a Explanation, wave: &'a WaveReport) -> Self {
        Self { waves: None, wave: Some(wave), ..Self::of_list(explanation, &[]) }
    }
}

/// Names a dispatch, with its verdict.
pub fn write_title(
    out: &mut (impl Write + ?Sized),
    kernel: Option<&str>,
    origin: &Origin,
    verdict: &Verdict,
    style: Style,
) -> io::Result<()> {
    writeln!(out, "{}", style.paint(Tone::Heading, &kernel_name(kernel)))?;
    writeln!(out, "{}", style.paint(Tone::Dim, &origin.to_string()))?;
    verdict::write(out, verdict, style)?;
    writeln!(out)
}

/// Writes a row for each of these waves.
pub fn write_table(out: &mut (impl Write + ?Sized), waves: &[WaveRow], style: Style) -> io::Result<()> {
    let numbers = ["id", "engine", "CU", "SIMD", "slot", "begin", "cycles", "instructions", "exposed"];
    let mut table =
        Table::new(numbers.map(Column::right).into_iter().chain([Column::left("mostly").shrinking()]));
    for row in waves {
        let mostly = row
            .causes
            .main()
            .map(|cause| format!("{cause} ({})", percent(row.causes[cause].total as f64, row.cycles as f64)));
        table.row([
            row.id.to_string(),
            row.engine.to_string(),
            row.place.cu.to_string(),
            row.place.simd.to_string(),
            row.place.slot.to_string(),
            grouped(row.begin.0),
            format!("{}{}", if row.complete { "" } else { "over " }, grouped(row.cycles)),
            grouped(row.instructions),
            percent(row.causes.sum().exposed as f64, row.cycles as f64),
            mostly.unwrap_or_default(),
        ]);
    }
    table.write(out, style)
}

/// Writes a line of headings, and one for each of these waves.
pub fn write_csv(out: &mut (impl Write + ?Sized), waves: &[WaveRow]) -> io::Result<()> {
    writeln!(out, "id,engine,wave,cu,simd,slot,workgroup,begin,cycles,instructions,exposed,complete,cause")?;
    for WaveRow {
        id, engine, wave, place, workgroup, begin, cycles, instructions, complete, causes, ..
    } in waves
    {
        let workgroup = workgroup.map(|slot| slot.to_string()).unwrap_or_default();
        write!(out, "{id},{engine},{wave},{},{},{},{workgroup},", place.cu, place.simd, place.slot)?;
        let (exposed, cause) = (causes.sum().exposed, causes.main().map(cause_id).unwrap_or_default());
        writeln!(out, "{begin},{cycles},{instructions},{exposed},{complete},{cause}")?;
    }
    Ok(())
}

/// Writes one wave beside the median, or the stretch if it has one. A table has at most `top` rows.
///
/// Returns whether any row was left out.
pub fn write_wave(
    out: &mut (impl Write + ?Sized),
    report: &WaveReport,
    explanation: &Explanation,
    top: usize,
    style: Style,
) -> io::Result<bool> {
    let WaveReport { wave, median, comparison, .. } = report;
    let against = match wave.cycles.wrapping_sub(median.cycles) as i64 {
        _ if wave.id == median.id => "It is the median.".to_owned(),
        difference => format!(
            "The median, wave {}, takes {} for {}: {} {}.",
            median.id,
            grouped(median.cycles),
            grouped(median.instructions),
            grouped(difference.unsigned_abs()),
            if difference < 0 { "more" } else { "fewer" },
        ),
    };
    let text = format!(
        "Wave {} (engine {}, CU {}, SIMD {}, slot {}) begins at cycle {}, and takes {}{} for {}. {against}",
        wave.id,
        wave.engine,
        wave.place.cu,
        wave.place.simd,
        wave.place.slot,
        grouped(wave.begin.0),
        if wave.complete { "" } else { "over " },
        counted(wave.cycles, "cycle"),
        counted(wave.instructions, "instruction"),
    );
    style.paragraph(out, "", &text)?;
    writeln!(out)?;
    if let Some(stretch) = &report.stretch {
        return write_stretch(out, stretch, explanation, top, style);
    }

    let cycles = || ["difference", "cycles", "median"].map(Column::right).into_iter();
    let mut causes = Table::new(cycles().chain([Column::left("cause")]));
    for gap in comparison.causes.iter().take(top) {
        causes.row([
            signed(gap.difference),
            grouped(gap.cycles),
            grouped(gap.median_cycles),
            gap.cause.to_string(),
        ]);
    }
    causes.write(out, style)?;

    let rest = [
        Column::right("hits"),
        Column::left("cause"),
        Column::right("address"),
        Column::left("instruction").shrinking(),
        Column::left("source").shrinking_from_start(),
    ];
    let mut instructions = Table::new(cycles().chain(rest));
    for gap in comparison.instructions.iter().take(top) {
        let site = explanation.instruction(gap.pc).map(|cost| &cost.site);
        instructions.row([
            signed(gap.difference),
            grouped(gap.cycles),
            grouped(gap.median_cycles),
            if gap.hits == gap.median_hits {
                grouped(gap.hits)
            } else {
                format!("{} for {}", grouped(gap.hits), grouped(gap.median_hits))
            },
            gap.cause.to_string(),
            format!("{:#x}", listed_address(explanation, gap.pc)),
            site.map(|site| text_with_branch_target(&site.text, site.address()).into_owned())
                .unwrap_or_default(),
            site.and_then(|site| site.source.as_ref()).map(ToString::to_string).unwrap_or_default(),
        ]);
    }
    if !instructions.is_empty() {
        writeln!(out)?;
    }
    instructions.write(out, style)?;
    Ok(comparison.causes.len().max(comparison.instructions.len()) > top)
}

/// Such as `wait_load`, as in JSON.
pub(crate) fn cause_id(cause: Cause) -> String {
    serde_json::json!(cause).as_str().unwrap_or_default().to_owned()
}

fn signed(difference: i64) -> String {
    format!("{}{}", if difference > 0 { "+" } else { "" }, grouped(difference))
}

/// The address that `disasm` gives.
fn listed_address(explanation: &Explanation, pc: Pc) -> u64 {
    explanation.instruction(pc).map_or(pc.address, |cost| cost.site.address())
}

fn write_stretch(
    out: &mut (impl Write + ?Sized),
    stretch: &Stretch,
    explanation: &Explanation,
    top: usize,
    style: Style,
) -> io::Result<bool> {
    let shown = &stretch.executions[..stretch.executions.len().min(top)];
    let is_there =
        |&&id: &&usize| shown.iter().any(|moment| moment.meanwhile.iter().any(|activity| activity.id == id));
    let neighbours: Vec<usize> = stretch.neighbours.iter().filter(is_there).copied().collect();
    let beside = match neighbours.len() {
        0 => "No other wave was on its SIMD.".to_owned(),
        1..=MOST_NEIGHBOURS => {
            "The last columns say what the SIMD's other waves mostly did meanwhile.".to_owned()
        }
        all => format!(
            "The last columns say what {MOST_NEIGHBOURS} of the SIMD's {all} other waves mostly did meanwhile."
        ),
    };
    let neighbours = &neighbours[..neighbours.len().min(MOST_NEIGHBOURS)];
    let cut = if stretch.is_cut { ", where it is cut short" } else { "" };
    style.paragraph(
        out,
        "",
        &format!("Cycles {} to {}{cut}. {beside}", grouped(stretch.from.0), grouped(stretch.to.0)),
    )?;

    let own = [
        Column::right("start"),
        Column::right("cycles"),
        Column::right("exposed"),
        Column::left("cause"),
        Column::right("address"),
        Column::left("instruction").shrinking(),
    ];
    let mut table =
        Table::new(own.into_iter().chain(neighbours.iter().map(|id| Column::left(format!("w{id}")))));
    for moment in shown {
        let execution = &moment.execution;
        let text = match (execution.pc, &moment.text, execution.producer) {
            (_, Some(text), Some(source)) if source.position.is_some() => {
                format!("{text} ← {:#x}", listed_address(explanation, source.pc))
            }
            (_, Some(text), _) if execution.is_inferred => format!("{text} (inferred)"),
            (Some(pc), Some(text), _) => {
                text_with_branch_target(text, listed_address(explanation, pc)).into_owned()
            }
            _ => "(no code)".to_owned(),
        };
        let own = [
            grouped(execution.start.0),
            grouped(execution.cycles()),
            Some(execution.exposed()).filter(|&cycles| cycles > 0).map(grouped).unwrap_or_default(),
            cause_id(execution.cause()),
            execution.pc.map(|pc| format!("{:#x}", listed_address(explanation, pc))).unwrap_or_default(),
            text,
        ];
        let doing = |&id: &usize| {
            moment
                .meanwhile
                .iter()
                .find(|activity| activity.id == id)
                .map_or("", |activity| word(activity.cause))
        };
        table.row(own.into_iter().chain(neighbours.iter().map(|id| doing(id).to_owned())));
    }
    table.write(out, style)?;
    Ok(shown.len() < stretch.executions.len())
}

/// A cause in a narrow column. Work is in capitals.
fn word(cause: Cause) -> &'static str {
    match cause {
        Cause::IssueMatrix => "MATRIX",
        Cause::IssueValu => "VALU",
        Cause::IssueSalu | Cause::IssueControl => "SALU",
        Cause::IssueVmem => "VMEM",
        Cause::IssueLds => "LDS",
        Cause::IssueSmem => "SMEM",
        Cause::Barrier => "barrier",
        Cause::Trap => "trap",
        Cause::Nop => "nop",
        _ if cause.is_stall() => "stall",
        _ if cause.is_wait() => "wait",
        _ => "idle",
    }
}
