//! What changed between two captures, or between two sets of runs.

mod runs;

use std::collections::BTreeMap;
use std::fmt::Display;
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::anyhow;
use wavetap::analyze::diff::{Change, DispatchDiff, Partners, Scatter, Side, compare, pair};
use wavetap::core::number::counted;
use wavetap::core::{GpuAddress, printable};
use wavetap::report::brief::BriefDiff;
use wavetap::report::diff::Report;
use wavetap::report::json::{self, Streamed};
use wavetap::report::overwrite::Kind;
use wavetap::report::viewer::{DiffPage, DiffPair};
use wavetap::report::{Style, overview};
use wavetap::store::Origin;

use self::runs::Runs;
use super::batches::Batches;
use super::{MANY_DISPATCHES_HINT, print_with_progress, rows};
use crate::destination;
use crate::input::{self, code_by_address, code_by_id};
use crate::output::{self, Stdout};
use crate::status::{self, Advise};

const SIDES: &str = "Each side";

#[derive(clap::Args)]
#[group(skip)]
pub struct Arguments {
    /// The first capture: a trace, or a folder that holds traces at any depth
    #[arg(value_name = "BEFORE", required_unless_present_all = ["before", "after"], requires = "second")]
    first: Option<PathBuf>,
    /// The second capture
    #[arg(value_name = "AFTER", required_unless_present_all = ["before", "after"])]
    second: Option<PathBuf>,
    /// Exit with status 3 if a dispatch takes more than PERCENT longer, and beyond noise where that is known
    #[arg(long, value_name = "PERCENT", value_parser = percentage)]
    fail_above: Option<f64>,
    /// The most rows in each table; 0 shows all, as JSON always does
    #[arg(long, value_name = "N", default_value_t = 5)]
    top: usize,
    /// The form of the result
    #[arg(long, value_enum, default_value_t, default_value_if("brief", "true", "json"))]
    format: Format,
    /// Write an HTML page with the causes and paired listings side by side, in place of the report
    #[arg(short, long, value_name = "FILE", conflicts_with_all = ["format", "top"])]
    output: Option<PathBuf>,
    /// Write only the conclusions, as one line of JSON with under 12 KB for each dispatch
    #[arg(long, conflicts_with_all = ["output", "top"])]
    brief: bool,
    /// A run of the first side, beside or in place of BEFORE; repeat it to measure the scatter between runs
    #[arg(long, value_name = "PATH", help_heading = SIDES)]
    before: Vec<PathBuf>,
    /// A run of the second side, beside or in place of AFTER; may be repeated
    #[arg(long, value_name = "PATH", help_heading = SIDES)]
    after: Vec<PathBuf>,
    /// Like --code, for the first side alone
    #[arg(long, value_name = "ID=FILE", value_parser = code_by_id, help_heading = SIDES)]
    before_code: Vec<(u64, PathBuf)>,
    /// Like --code, for the second side alone
    #[arg(long, value_name = "ID=FILE", value_parser = code_by_id, help_heading = SIDES)]
    after_code: Vec<(u64, PathBuf)>,
    /// Like --code-at, for the first side alone
    #[arg(long, value_name = "ADDRESS=FILE", value_parser = code_by_address, help_heading = SIDES)]
    before_code_at: Vec<(GpuAddress, PathBuf)>,
    /// Like --code-at, for the second side alone
    #[arg(long, value_name = "ADDRESS=FILE", value_parser = code_by_address, help_heading = SIDES)]
    after_code_at: Vec<(GpuAddress, PathBuf)>,
    #[command(flatten)]
    input: input::Options,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    /// For people
    #[default]
    Table,
    /// For programs
    Json,
    /// For pull requests
    Markdown,
}

/// The same fields as those of a `Diff`.
#[derive(serde::Serialize)]
struct Document<'a, D> {
    dispatches: D,
    only_before: &'a [Side],
    only_after: &'a [Side],
}

impl Arguments {
    pub fn run(&self) -> anyhow::Result<ExitCode> {
        let paths = [(&self.first, &self.before), (&self.second, &self.after)];
        let paths = paths.map(|(first, more)| Vec::from_iter(first.iter().chain(more)));
        let options = [
            self.options(&self.before_code, &self.before_code_at)?,
            self.options(&self.after_code, &self.after_code_at)?,
        ];
        let named =
            paths.concat().into_iter().chain(options.iter().flat_map(destination::code_files)).cloned();
        let page = self
            .output
            .as_ref()
            .map(|path| destination::File::apart_from(path, Kind::Page, named))
            .transpose()?;
        let inputs = [runs::open(&paths[0], &options[0])?, runs::open(&paths[1], &options[1])?];
        let [before, after] = inputs.each_ref().map(|inputs| Runs::survey(inputs));
        let (partners, alone): (Vec<Partners>, _) = pair(&before.outlines, &after.outlines)
            .into_iter()
            .partition(|partners| !partners.before.is_empty() && !partners.after.is_empty());
        let only_before = Vec::from_iter(alone.iter().filter_map(|alone| before.side(&alone.before)));
        let only_after = Vec::from_iter(alone.iter().filter_map(|alone| after.side(&alone.after)));

        let mut times = Vec::new();
        let mut pairs = Batches::new(&partners, |partners| {
            let (old, new) =
                rayon::join(|| before.explained(&partners.before), || after.explained(&partners.after));
            let [old, new] = [&old, &new].map(|runs| Vec::from_iter(runs.iter().map(AsRef::as_ref)));
            let pair = compare(&old, &new).expect("partners have a run on each side");
            let packed = page.is_some().then(|| DiffPair::new(&pair, &old, &new));
            (pair, packed)
        })
        .inspect(|(pair, _)| times.extend(pair.time().map(|time| (pair.after.origin.clone(), time))));
        if let Some(file) = &page {
            let packed = pairs.by_ref().filter_map(|(_, packed)| packed);
            save(&inputs[1][0].with_progress(1, || DiffPage::new(packed, &only_before, &only_after)), file)?;
        } else {
            print_with_progress(
                &inputs[1][0],
                self.format == Format::Json || self.top == 0,
                |out, style| {
                    self.write(out, pairs.by_ref().map(|(pair, _)| pair), [&only_before, &only_after], style)
                },
            )?;
        }
        // A closed pipe does not change the exit status.
        pairs.for_each(drop);

        let are_trusted = [before.are_trusted(), after.are_trusted()] == [true; 2];
        // A check that compared nothing must not pass.
        if times.is_empty() {
            let [before, after] = paths.map(|paths| paths[0].display());
            return Err(anyhow!("{before} and {after} have no kernel in common that ran waves in both"))
                .advise("to compare two different kernels, name one dispatch on each side");
        }
        Ok(status::checked(self.fail_above.is_none_or(|percent| holds(percent, &times)) && are_trusted))
    }

    fn options(
        &self,
        code: &[(u64, PathBuf)],
        code_at: &[(GpuAddress, PathBuf)],
    ) -> anyhow::Result<input::Options> {
        let mut options = self.input.clone();
        options.code = side_code("code", &self.input.code, code)?;
        options.code_at = side_code("code-at", &self.input.code_at, code_at)?;
        Ok(options)
    }

    fn write(
        &self,
        out: &mut Stdout,
        pairs: impl ExactSizeIterator<Item = DispatchDiff>,
        [only_before, only_after]: [&[Side]; 2],
        style: Style,
    ) -> io::Result<()> {
        let (count, top) = (pairs.len(), rows(self.top));
        match self.format {
            Format::Json if self.brief => {
                let dispatches = Streamed::new(pairs.map(|pair| BriefDiff::of(&pair)));
                json::write_compact(out, &Document { dispatches, only_before, only_after })
            }
            Format::Json => {
                json::write(out, &Document { dispatches: Streamed::new(pairs), only_before, only_after })
            }
            Format::Markdown => Report::new(pairs, only_before, only_after).write_markdown(out, top),
            Format::Table => {
                let (mut wants_runs, mut lacks_code) = (false, false);
                let pairs = pairs.inspect(|pair| {
                    lacks_code |= [&pair.before, &pair.after]
                        .iter()
                        .any(|side| !side.has_code && side.verdict.waves_traced > 0);
                    wants_runs |=
                        pair.scatter != Scatter::Runs && pair.time().is_some_and(|time| time.change != 0.0);
                });
                Report::new(pairs, only_before, only_after).write(out, top, style)?;
                let hints = [
                    lacks_code
                        .then_some("--code serves both sides; --before-code and --after-code serve one."),
                    wants_runs
                        .then_some("Add runs with --before PATH and --after PATH to see their scatter."),
                    overview::is_needed(count, top).then_some(MANY_DISPATCHES_HINT),
                ];
                if hints.iter().any(Option::is_some) {
                    writeln!(out)?;
                }
                hints.into_iter().flatten().try_for_each(|hint| output::hint(out, style, hint))
            }
        }
    }
}

fn save(page: &DiffPage, file: &destination::File<'_>) -> anyhow::Result<()> {
    let Some(path) = file.write(|mut out| page.write(&mut out))? else { return Ok(()) };
    output::print(|out, _| writeln!(out, "wrote {}", printable(&path.display().to_string())))
}

/// The code of one side: its `own`, and what is `shared` under other keys.
fn side_code<K: Copy + Ord + Display>(
    flag: &str,
    shared: &[(K, PathBuf)],
    own: &[(K, PathBuf)],
) -> anyhow::Result<Vec<(K, PathBuf)>> {
    let mut files = BTreeMap::new();
    for given in [shared, own] {
        let mut seen = BTreeMap::new();
        for (key, file) in given {
            if let Some(other) = seen.insert(*key, file.clone()).filter(|other| other != file) {
                let (other, file) = (other.display(), file.display());
                return Err(status::usage(format!("code object {key} is given as both {other} and {file}")))
                    .advise(format!("give each side its own with --before-{flag} and --after-{flag}"));
            }
        }
        files.extend(seen);
    }
    Ok(files.into_iter().collect())
}

/// Whether no dispatch is slower by more than `percent`. It names those that are.
fn holds(percent: f64, times: &[(Origin, Change)]) -> bool {
    let unknown = times.iter().filter(|(_, time)| !time.noise_known).count();
    if unknown > 0 {
        let which =
            if times.len() > 1 { format!(" for {}", counted(unknown, "pair")) } else { String::new() };
        output::note(format_args!(
            "the noise is unknown{which}, so --fail-above went by the threshold alone"
        ));
    }
    let slower: Vec<_> = times.iter().filter(|(_, time)| time.rose_by_more_than(percent / 100.0)).collect();
    for (origin, time) in &slower {
        let increase = 100.0 * time.relative();
        output::error(format_args!("{origin} takes {increase:.1}% longer, which is above {percent}%"));
    }
    slower.is_empty()
}

fn percentage(text: &str) -> Result<f64, &'static str> {
    let percent = text.strip_suffix('%').unwrap_or(text).parse().ok();
    percent
        .filter(|percent: &f64| percent.is_finite() && *percent >= 0.0)
        .ok_or("expected a percentage from 0, such as 5 or 2.5")
}
