//! The traced waves, and one of them closely.

use std::cmp::Reverse;
use std::io::Write;
use std::process::ExitCode;

use wavetap::analyze::explain::{Explanation, explain};
use wavetap::analyze::waves::{Choice, Extent, WaveReport, WaveRow, WaveTable};
use wavetap::core::Cycle;
use wavetap::report::json::Dispatches;
use wavetap::report::number::grouped;
use wavetap::report::waves::{self, Document};

use crate::input::{self, Input};
use crate::output::{self, TableFormat};
use crate::status::{self, Advise};

const USUAL_WAVES: usize = 20;
const USUAL_DIFFERENCES: usize = 10;
const USUAL_EXECUTIONS: usize = 400;

#[derive(clap::Subcommand)]
pub enum Command {
    /// List the traced waves, or show where one of them lost time
    Wave(Arguments),
}

#[derive(clap::Args)]
#[group(skip)]
pub struct Arguments {
    /// Show one wave beside the median: slowest, fastest, median, or an id from the list
    #[arg(long, value_name = "WHICH", value_parser = choice)]
    wave: Option<Choice>,
    /// Show this iteration of the wave, counted from 0, instruction by instruction [default wave: median]
    #[arg(long, value_name = "N", conflicts_with_all = ["from", "to"])]
    iteration: Option<u64>,
    /// The loop of that iteration, numbered from 1 as in explain's text [default: the main loop]
    #[arg(long = "loop", value_name = "N", requires = "iteration", value_parser = clap::value_parser!(u32).range(1..))]
    in_loop: Option<u32>,
    /// Show the wave from this cycle on, counted as its begin in the list is
    #[arg(long, value_name = "CYCLE")]
    from: Option<i64>,
    /// Show the wave up to this cycle
    #[arg(long, value_name = "CYCLE")]
    to: Option<i64>,
    /// The order of the list
    #[arg(long, value_enum, default_value_t, conflicts_with = "wave")]
    sort: Order,
    /// The most rows in each table; 0 shows all, as JSON and CSV do unless this is given
    #[arg(long, value_name = "N")]
    top: Option<usize>,
    /// The form of the result
    #[arg(long, value_enum, default_value_t)]
    format: TableFormat,
    #[command(flatten)]
    input: input::Arguments,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Order {
    /// The longest lifetime first
    #[default]
    Cycles,
    /// The most instructions first
    Instructions,
    /// The most exposed cycles first
    Exposed,
    /// The earliest first
    Begin,
    /// By engine, and then the earliest first
    Id,
}

impl Order {
    fn sort(self, waves: &mut [WaveRow]) {
        match self {
            Self::Cycles => waves.sort_by_key(|row| Reverse(row.cycles)),
            Self::Instructions => waves.sort_by_key(|row| Reverse(row.instructions)),
            Self::Exposed => waves.sort_by_cached_key(|row| Reverse(row.causes.sum().exposed)),
            Self::Begin => waves.sort_by_key(|row| row.begin),
            Self::Id => {}
        }
    }
}

fn choice(text: &str) -> Result<Choice, &'static str> {
    match text {
        "slowest" => Ok(Choice::Slowest),
        "fastest" => Ok(Choice::Fastest),
        "median" => Ok(Choice::Median),
        id => id.parse().map(Choice::Id).map_err(|_| "expected slowest, fastest, median or a wave's id"),
    }
}

impl Command {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let Self::Wave(arguments) = self;
        let extent = arguments.extent()?;
        let choice = arguments.wave.or(extent.map(|_| Choice::Median));
        if choice.is_some() && arguments.format == TableFormat::Csv {
            return Err(status::usage(
                "one wave is not one table; use --format json, or CSV for the list of waves",
            ));
        }
        let input = arguments.input.open().and_then(super::one_dispatch::choose)?;
        let dispatch = &input.capture.dispatches[0];
        let (explanation, table) = input.with_progress(2, || {
            let explanation = explain(dispatch);
            let table = WaveTable::of(dispatch, &explanation);
            (explanation, table)
        });
        match choice {
            None => arguments.list(&explanation, table)?,
            Some(choice) => arguments.show(&input, &explanation, &table, choice, extent)?,
        }
        Ok(input.status([&explanation.verdict]))
    }
}

impl Arguments {
    fn extent(&self) -> anyhow::Result<Option<Extent>> {
        let (from, to) = (Cycle(self.from.unwrap_or(i64::MIN)), Cycle(self.to.unwrap_or(i64::MAX)));
        if from >= to {
            return Err(status::usage("--from must be less than --to"));
        }
        let of_loop = self.in_loop.map(|number| number as usize - 1);
        let iteration = self.iteration.map(|number| Extent::Iteration { of_loop, number });
        Ok(iteration.or(self.from.or(self.to).map(|_| Extent::Cycles { from, to })))
    }

    fn list(&self, explanation: &Explanation, table: WaveTable) -> anyhow::Result<()> {
        let (count, mut rows) = (table.waves.len(), table.waves);
        self.sort.sort(&mut rows);
        rows.truncate(self.format.row_limit(self.top, USUAL_WAVES).unwrap_or(count));
        match self.format {
            TableFormat::Json => {
                output::print_json(&Dispatches::new([Document::of_list(explanation, &rows)]))
            }
            TableFormat::Csv => output::print(|out, _| waves::write_csv(out, &rows)),
            TableFormat::Table => output::print(|out, style| {
                waves::write_title(
                    out,
                    explanation.kernel.as_deref(),
                    &explanation.origin,
                    &explanation.verdict,
                    style,
                )?;
                if rows.is_empty() {
                    return writeln!(out, "No wave was traced in detail.");
                }
                waves::write_table(out, &rows, style)?;
                let shown = format!("{} of {} waves", grouped(rows.len()), grouped(count));
                output::hint(
                    out,
                    style,
                    &format!("{shown}; --sort and --top choose others, and --wave ID shows one."),
                )
            }),
        }
    }

    fn show(
        &self,
        input: &Input,
        explanation: &Explanation,
        table: &WaveTable,
        choice: Choice,
        extent: Option<Extent>,
    ) -> anyhow::Result<()> {
        let passes = 1 + u64::from(extent.is_some());
        let report = input.with_progress(passes, || {
            WaveReport::of(&input.capture.dispatches[0], explanation, table, choice, extent)
        });
        let report =
            report.advise("`wavetap wave` lists the waves, and `wavetap explain --top 0` the loops")?;
        if self.format == TableFormat::Json {
            return output::print_json(&Dispatches::new([Document::of_wave(explanation, &report)]));
        }
        let usual = if extent.is_some() { USUAL_EXECUTIONS } else { USUAL_DIFFERENCES };
        let top = self.format.row_limit(self.top, usual).unwrap_or(usize::MAX);
        output::print(|out, style| {
            waves::write_title(
                out,
                explanation.kernel.as_deref(),
                &explanation.origin,
                &explanation.verdict,
                style,
            )?;
            match (waves::write_wave(out, &report, explanation, top, style)?, extent) {
                (_, None) => output::hint(
                    out,
                    style,
                    "--iteration N, or --from and --to, show a stretch of it; --top 0 shows all rows.",
                ),
                (true, Some(_)) => output::hint(out, style, "--top 0 shows the rest."),
                (false, Some(_)) => Ok(()),
            }
        })
    }
}
