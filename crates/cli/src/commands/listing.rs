//! The code in program order, with what it cost.

use std::io::Write;
use std::process::ExitCode;

use wavetap::analyze::explain::explain;
use wavetap::analyze::listing::{AnnotatedListing, Scope, ScopeError};
use wavetap::report::annotated;

use crate::input;
use crate::output::{self, Format};
use crate::status::Advise;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Show the code of a loop, line or function, with what each instruction cost
    Listing(Arguments),
}

#[derive(clap::Args)]
#[group(skip)]
pub struct Arguments {
    /// Only this loop, numbered from 1 as in explain's text
    #[arg(long = "loop", value_name = "N", group = "scope", value_parser = clap::value_parser!(u32).range(1..))]
    in_loop: Option<u32>,
    /// Only what comes from this source line
    #[arg(long, value_name = "FILE:LINE", group = "scope", value_parser = Scope::line)]
    line: Option<Scope>,
    /// Only the functions, also inlined ones, whose name contains this text or matches this regular expression
    #[arg(long, value_name = "NAME", group = "scope")]
    function: Option<String>,
    /// The most rows; 0 shows every instruction, with none folded, as JSON does unless this is given
    #[arg(long, value_name = "N")]
    top: Option<usize>,
    /// The form of the result
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    input: input::Arguments,
}

/// Of a folded listing.
const USUAL_ROWS: usize = 400;

impl Command {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let Self::Listing(Arguments { in_loop, line, function, top, format, input }) = self;
        let in_loop = in_loop.map(|number| Scope::Loop(number as usize - 1));
        let scope = in_loop.or(line).or(function.map(Scope::Function)).unwrap_or(Scope::All);
        let most_rows = output::row_limit(top.or((format == Format::Table).then_some(USUAL_ROWS)));

        let input = input.open().and_then(super::one_dispatch::choose)?;
        let dispatch = &input.capture.dispatches[0];
        let (explanation, listing) = input.with_progress(2, || {
            let explanation = explain(dispatch);
            let listing = AnnotatedListing::of(dispatch, &explanation, &scope, most_rows.is_some());
            (explanation, listing)
        });
        let mut listing = listing.or_else(|error| {
            input.warn_and_status([&explanation.verdict]);
            let advice = advice(&error);
            Err(error).advise(advice)
        })?;
        let left_out = listing.rows.len().saturating_sub(most_rows.unwrap_or(usize::MAX));
        listing.rows.truncate(listing.rows.len() - left_out);

        match format {
            Format::Json => output::print_json(&wavetap::report::json::Dispatches::new([&listing]))?,
            Format::Table => output::print(|out, style| {
                annotated::write(out, &listing, style)?;
                if left_out > 0 {
                    writeln!(out, "… and {left_out} more rows")?;
                    output::hint(
                        out,
                        style,
                        "--loop, --line and --function choose a part; --top 0 shows all.",
                    )?;
                } else if listing.rows.iter().any(|row| row.instructions > 1) {
                    output::hint(out, style, "[N] stands for N cheap instructions; --top 0 unfolds them.")?;
                }
                Ok(())
            })?,
        }
        Ok(input.status([&explanation.verdict]))
    }
}

fn advice(error: &ScopeError) -> &'static str {
    match error {
        ScopeError::NoSuchLoop(_) => "`wavetap explain --top 0` lists the loops, numbered from 1",
        ScopeError::NoLines => "compile the kernel with -g, or choose by --loop",
        ScopeError::NoSuchLine { .. } => "`wavetap stats --by line --top 0` lists the lines",
        ScopeError::NoSuchFunction { .. } => "leave out --function to see all the code that ran",
        _ => "`wavetap stats` says what is missing",
    }
}
