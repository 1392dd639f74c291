use std::borrow::Borrow;
use std::io::{self, Write};

use wavetap_analyze::stats::{Cost, Grouping, Stats, Subject};
use wavetap_store::Program;

use super::{ListingRow, Profile, Selection, listing};
use crate::csv::Text;

/// Writes rocprofv3's columns and rows. With `top`, only that many of the costliest instructions.
pub fn write_rocprof_csv(
    out: &mut (impl Write + ?Sized),
    profile: Profile<'_>,
    top: Option<usize>,
) -> io::Result<()> {
    let Profile { stats, program } = profile;
    let Some(top) = top else { return ListingRow::write_csv(out, &listing(&stats.instructions, program)) };
    let row = |subject| match subject {
        Subject::Instruction(pc) => {
            Some(ListingRow::instruction(pc, stats.instructions.get(&pc)?.as_rocprof(), program))
        }
        _ => None,
    };
    let ranked =
        stats.rows(Grouping::Instruction, program).into_iter().filter_map(|ranked| row(ranked.subject));
    ListingRow::write_csv(out, &ranked.take(top).collect::<Vec<_>>())
}

impl ListingRow {
    pub(crate) fn write_csv(out: &mut (impl Write + ?Sized), rows: &[Self]) -> io::Result<()> {
        writeln!(out, r#""CodeObj","Vaddr","Instruction","Hitcount","Latency","Stall","Idle","Source""#)?;
        for Self { pc, text, source, cost, .. } in rows {
            writeln!(
                out,
                "{},{},{},{},{}",
                pc.code_object,
                pc.address,
                Text(text),
                numbers(*cost),
                Text(source)
            )?;
        }
        Ok(())
    }
}

/// Writes the rankings of any number of dispatches as one table.
pub fn write_csv(
    out: &mut (impl Write + ?Sized),
    profiles: &[Profile<'_>],
    selection: Selection,
) -> io::Result<()> {
    write_csv_streamed(out, profiles.iter().map(|profile| (profile.stats, profile.program)), selection)
}

/// Like [`write_csv`], from totals that may be made while it is written.
pub fn write_csv_streamed<'a>(
    out: &mut (impl Write + ?Sized),
    totals: impl Iterator<Item = (impl Borrow<Stats>, &'a Program)>,
    selection: Selection,
) -> io::Result<()> {
    let heading = match selection.by {
        Grouping::Line => "Source",
        Grouping::Kernel => "Kernel",
        Grouping::Opcode => "Opcode",
        _ => "Instruction",
    };
    writeln!(out, r#""{heading}","Hitcount","Latency","Stall","Idle","Path","Process","Agent","Dispatch""#)?;
    for (stats, program) in totals {
        let profile = Profile { stats: stats.borrow(), program };
        let origin = &profile.stats.origin;
        let [agent, dispatch] =
            [origin.agent, origin.dispatch].map(|id| id.map(|id| id.to_string()).unwrap_or_default());
        let (path, process) = (origin.path.to_string_lossy(), origin.process.as_deref().unwrap_or_default());
        for row in profile.top_rows(selection) {
            let label = row.subject.label(profile.program);
            writeln!(
                out,
                "{},{},{},{},{agent},{dispatch}",
                Text(&label),
                numbers(row.cost),
                Text(&path),
                Text(process)
            )?;
        }
    }
    Ok(())
}

fn numbers(Cost { hits, latency, stall, idle }: Cost) -> String {
    format!("{hits},{latency},{stall},{idle}")
}
