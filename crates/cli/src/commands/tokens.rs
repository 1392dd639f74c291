//! The tokens of a trace.

use std::process::ExitCode;

use anyhow::anyhow;
use wavetap::decode::TokenKind;
use wavetap::report::tokens::{self, Selection, Trace};

use crate::input;
use crate::output::{self, TableFormat};
use crate::status::Advise;

const DEFAULT_TABLE_ROWS: usize = 100;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Show the tokens of raw traces
    Tokens(Arguments),
}

#[derive(clap::Args)]
#[group(skip)]
pub struct Arguments {
    /// Only these kinds of token, such as WAVE_START,WAVE_END
    #[arg(long, value_delimiter = ',', value_parser = kind)]
    kind: Vec<TokenKind>,
    /// Only tokens from this cycle on
    #[arg(long, value_name = "CYCLE")]
    from: Option<i64>,
    /// Only tokens up to this cycle
    #[arg(long, value_name = "CYCLE")]
    to: Option<i64>,
    /// Only this shader engine
    #[arg(long, value_name = "N")]
    engine: Option<u32>,
    /// Count the tokens and bytes of each kind
    #[arg(long)]
    count: bool,
    /// Show only the first N tokens of each trace; 0 shows all [default: 100 in a table, else all]
    #[arg(long, value_name = "N")]
    top: Option<usize>,
    /// The form of the result
    #[arg(long, value_enum, default_value_t)]
    format: TableFormat,
    #[command(flatten)]
    input: input::Arguments,
}

fn kind(name: &str) -> Result<TokenKind, String> {
    TokenKind::ALL.iter().copied().find(|kind| kind.name().eq_ignore_ascii_case(name)).ok_or_else(|| {
        let names: Vec<_> = TokenKind::ALL.iter().map(|kind| kind.name()).collect();
        format!("expected one of {}", names.join(", "))
    })
}

impl Command {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let Self::Tokens(arguments) = self;
        let (input, selection) = (arguments.input.open()?, arguments.selection());
        let mut traces = Vec::new();
        for dispatch in &input.capture.dispatches {
            for (engine, file) in dispatch.engines().iter().zip(dispatch.trace_files()) {
                if arguments.engine.is_none_or(|wanted| wanted == engine.number) {
                    traces.push(Trace::new(engine.number, file, dispatch.is_synthetic(), &selection));
                }
            }
        }
        if traces.is_empty() {
            return Err(anyhow!("found no raw trace to show"))
                .advise("give .att or .rgp files, and check --engine; decoded output holds no tokens");
        }
        output::print(|out, style| match arguments.format {
            TableFormat::Table => {
                tokens::write_table(out, &traces, style)?;
                if traces.iter().any(Trace::has_more) {
                    output::hint(out, style, "--top 0 shows all.")
                } else {
                    Ok(())
                }
            }
            TableFormat::Json => tokens::write_json(out, &traces),
            TableFormat::Csv => tokens::write_csv(out, &traces),
        })?;
        let problems: Vec<_> = traces.iter().filter_map(Trace::problem).collect();
        problems.iter().for_each(output::error);
        Ok(if problems.is_empty() { input.warn_and_status([]) } else { ExitCode::FAILURE })
    }
}

impl Arguments {
    fn selection(&self) -> Selection {
        let mut selection = Selection::default();
        selection.kinds.clone_from(&self.kind);
        selection.cycles = self.from.unwrap_or(i64::MIN)..=self.to.unwrap_or(i64::MAX);
        selection.top = self.format.row_limit(self.top, DEFAULT_TABLE_ROWS).unwrap_or(usize::MAX);
        selection.count = self.count;
        selection
    }
}
