use std::cmp::Reverse;
use std::io::{self, Write};

use wavetap_analyze::stats::{Cost, Grouping, Row, Stats, Subject};
use wavetap_codeobj::short_name;
use wavetap_core::Pc;
use wavetap_isa::text_with_branch_target;
use wavetap_store::Program;

use super::{Profile, Selection};
use crate::number::{counted, grouped, percent};
use crate::overview::ShownNotes;
use crate::{Column, Style, Table, Tone, verdict};

/// A table ranks the rows of so many dispatches. More would scroll the overview out of reach.
pub const MOST_DETAILED_DISPATCHES: usize = 8;
/// Below this width the parts of a row's cycles give way to its text.
const WIDTH_FOR_ALL_COLUMNS: usize = 110;
const LONGEST_KERNEL_NAME: usize = 100;

/// Writes a ranking for each dispatch. Several dispatches get an overview first, and only the costliest
/// get a ranking; kernels are ranked across all of them.
pub fn write_table(
    mut out: &mut (impl Write + ?Sized),
    profiles: &[Profile<'_>],
    selection: Selection,
    style: Style,
) -> io::Result<()> {
    let mut page = Page { out: &mut out, selection, style, notes: ShownNotes::default() };
    match profiles {
        [] => Ok(()),
        [profile] => page.dispatch(*profile),
        _ => page.dispatches(profiles),
    }
}

struct Page<'a> {
    out: &'a mut dyn Write,
    selection: Selection,
    style: Style,
    notes: ShownNotes,
}

impl Page<'_> {
    fn dispatches(&mut self, profiles: &[Profile<'_>]) -> io::Result<()> {
        self.overview(profiles)?;
        if self.selection.by == Grouping::Kernel {
            let rows =
                profiles.iter().flat_map(|profile| profile.stats.rows(Grouping::Kernel, profile.program));
            self.ranking(&Row::ranked(rows.map(|row| (row.subject, row.cost))), profiles[0].program)?;
            return self.doubts(profiles);
        }
        let detailed = costliest(profiles, MOST_DETAILED_DISPATCHES);
        for &profile in &detailed {
            writeln!(self.out)?;
            self.dispatch(profile)?;
        }
        if detailed.len() < profiles.len() {
            writeln!(self.out)?;
            self.remark(&format!("Only the {} costliest dispatches are ranked.", detailed.len()))?;
        }
        Ok(())
    }

    fn doubts(&mut self, profiles: &[Profile<'_>]) -> io::Result<()> {
        let doubted = profiles.iter().filter(|profile| !profile.stats.verdict.is_clean());
        for Profile { stats, .. } in doubted.take(MOST_DETAILED_DISPATCHES) {
            writeln!(self.out)?;
            self.remark(&stats.origin.to_string())?;
            verdict::write(self.out, &self.notes.without_repeats(&stats.verdict), self.style)?;
        }
        Ok(())
    }

    fn overview(&mut self, profiles: &[Profile<'_>]) -> io::Result<()> {
        writeln!(
            self.out,
            "{}",
            self.style.paint(Tone::Heading, &format!("{} dispatches", grouped(profiles.len())))
        )?;
        let numbers = ["dispatch", "agent", "traced waves", "cycles"].map(Column::right);
        let texts = [
            Column::left("verdict"),
            Column::left("kernel").shrinking(),
            Column::left("process").shrinking(),
            Column::left("path").shrinking_from_start(),
        ];
        let mut table = Table::new(numbers.into_iter().chain(texts));
        let shown = costliest(profiles, self.selection.top);
        for Profile { stats, .. } in &shown {
            let id = |id: Option<u64>| id.map(|id| id.to_string()).unwrap_or_default();
            table.row([
                id(stats.origin.dispatch),
                id(stats.origin.agent),
                grouped(stats.waves.count),
                grouped(stats.total.cycles()),
                verdict::headline(&stats.verdict) + if stats.verdict.synthetic { ", synthetic" } else { "" },
                stats.kernels.first().map(|first| short_name(&first.kernel.name)).unwrap_or_default(),
                stats.origin.process.clone().unwrap_or_default(),
                stats.origin.path.display().to_string(),
            ]);
        }
        table.write(self.out, self.style)?;
        if shown.len() < profiles.len() {
            let doubted = profiles.iter().filter(|profile| !profile.stats.verdict.is_clean()).count();
            self.remark(&format!("The {} costliest. In all, {doubted} have doubts.", shown.len()))?;
        }
        Ok(())
    }

    fn dispatch(&mut self, Profile { stats, program }: Profile<'_>) -> io::Result<()> {
        writeln!(self.out, "{}", self.style.paint(Tone::Heading, &title(stats)))?;
        let gpu = stats.target.map_or(stats.generation.to_string(), |target| target.to_string());
        self.style.paragraph(self.out, "", &format!("{gpu}, {}", stats.origin))?;
        verdict::write(self.out, &self.notes.without_repeats(&stats.verdict), self.style)?;
        for (label, text) in [("Occupancy: ", occupancy(stats)), ("Traced waves: ", lifetimes(stats))] {
            text.map_or(Ok(()), |text| self.style.paragraph(self.out, label, &text))?;
        }
        self.ranking(&stats.rows(self.selection.by, program), program)
    }

    fn ranking(&mut self, rows: &[Row], program: &Program) -> io::Result<()> {
        if rows.is_empty() {
            return Ok(());
        }
        let shown = &rows[..rows.len().min(self.selection.top)];
        let cycles = |rows: &[Row]| rows.iter().map(|row| row.cost).sum::<Cost>().cycles() as f64;
        let total = cycles(rows);
        let mut table = Table::new(self.columns());
        shown.iter().for_each(|row| table.row(self.cells(row, total, program)));
        writeln!(self.out)?;
        table.write(self.out, self.style)?;

        let mut remark = "Cycles: latency (stall included) + idle, over all traced waves.".to_owned();
        if shown.len() < rows.len() {
            let share = percent(cycles(shown), total);
            remark += &format!(" Shown: {} of {}, {share}.", shown.len(), counted(rows.len(), "row"));
        }
        self.remark(&remark)
    }

    fn columns(&self) -> impl Iterator<Item = Column> + use<> {
        let subject = match self.selection.by {
            Grouping::Line => Column::left("source line").shrinking_from_start(),
            Grouping::Kernel => Column::left("kernel").shrinking(),
            Grouping::Opcode => Column::left("opcode").shrinking(),
            _ => Column::left("instruction").shrinking(),
        };
        let numbers = ["share", "cycles", "hits", "per hit", "stall", "idle"].map(Column::right);
        numbers.into_iter().chain([
            Column::left("pc"),
            subject,
            Column::left("source").shrinking_from_start(),
        ])
    }

    fn cells(&self, Row { subject, cost, .. }: &Row, total: f64, program: &Program) -> [String; 9] {
        let pc = if let Subject::Instruction(pc) = subject { Some(*pc) } else { None };
        let has_room = pc.is_none() && self.selection.by != Grouping::Instruction
            || self.style.width >= WIDTH_FOR_ALL_COLUMNS;
        // As `disasm` shows it, also for code that was placed by its load address.
        let shown_pc = pc.map(|pc| Pc::new(pc.code_object, program.file_address(pc)));
        let label = subject.label(program);
        let part = |cycles: i64| if has_room { grouped(cycles) } else { String::new() };
        [
            percent(cost.cycles() as f64, total),
            grouped(cost.cycles()),
            grouped(cost.hits),
            format!("{:.1}", cost.cycles() as f64 / cost.hits.max(1) as f64),
            part(cost.stall),
            part(cost.idle),
            shown_pc.map(|pc| pc.to_string()).unwrap_or_default(),
            shown_pc
                .map_or(label.as_str().into(), |pc| text_with_branch_target(&label, pc.address))
                .into_owned(),
            pc.and_then(|pc| short_source(pc, program)).unwrap_or_default(),
        ]
    }

    fn remark(&mut self, text: &str) -> io::Result<()> {
        self.style.paragraph(self.out, "", text)
    }
}

/// At most `count`, in their own order.
fn costliest<'a>(profiles: &[Profile<'a>], count: usize) -> Vec<Profile<'a>> {
    let mut indices: Vec<usize> = (0..profiles.len()).collect();
    indices.sort_by_key(|&index| Reverse(profiles[index].stats.total.cycles()));
    indices.truncate(count);
    indices.sort_unstable();
    indices.into_iter().map(|index| profiles[index]).collect()
}

fn short_source(pc: Pc, program: &Program) -> Option<String> {
    let frame = program.frames(pc).into_iter().next()?;
    Some(format!("{}:{}", frame.file?.rsplit(['/', '\\']).next()?, frame.line?))
}

fn title(stats: &Stats) -> String {
    let Some((first, others)) = stats.kernels.split_first() else { return "No kernel".to_owned() };
    let name = &first.kernel.name;
    let name = if name.len() > LONGEST_KERNEL_NAME { short_name(name) } else { name.clone() };
    match others.iter().filter(|other| other.kernel.entry.is_some()).count() {
        0 => name,
        others => format!("{name} and {}", counted(others, "other kernel")),
    }
}

fn occupancy(stats: &Stats) -> Option<String> {
    let engines = &stats.occupancy;
    let peak = engines.iter().map(|engine| engine.peak_waves).max()?;
    let cycles = engines.iter().map(|engine| engine.cycles).max()?;
    let mean = engines.iter().map(|engine| engine.mean_waves).sum::<f64>() / engines.len() as f64;
    Some(format!(
        "{mean:.1} waves per shader engine on average and {peak} at most, on {}, over {}",
        counted(engines.len(), "busy engine"),
        counted(cycles, "cycle"),
    ))
}

fn lifetimes(stats: &Stats) -> Option<String> {
    let waves = stats.waves;
    let mean = waves.cycles.checked_div(waves.count.try_into().ok()?)?;
    Some(format!(
        "{} on average ({} to {}); {} executed",
        counted(mean, "cycle"),
        grouped(waves.shortest),
        grouped(waves.longest),
        counted(stats.total.hits, "instruction"),
    ))
}
