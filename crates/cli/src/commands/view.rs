//! The HTML page.

use std::fs;
use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use indicatif::HumanBytes;
use wavetap::core::printable;
use wavetap::report::overwrite::Kind;
use wavetap::report::viewer::{Contents, Omission, Options, Page, SourceMap};

use crate::output::{self, Format};
use crate::{destination, input};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Write one HTML page with the findings, timeline, ISA and source, which opens offline
    View(Arguments),
}

#[derive(clap::Args)]
#[group(skip)]
pub struct Arguments {
    /// The page to write, or - for standard output
    #[arg(short, long, value_name = "FILE", default_value = "report.html")]
    output: PathBuf,
    /// Look under NEW for sources that were compiled under OLD; may be repeated
    #[arg(long, value_name = "OLD=NEW")]
    source_map: Vec<SourceMap>,
    /// Leave the text of source files out of the page; names and line numbers stay
    #[arg(long)]
    no_source: bool,
    /// The most executed instructions to draw in timelines; statistics always cover all
    #[arg(long, value_name = "N", default_value_t = Options::default().max_instructions)]
    max_instructions: u64,
    /// The form of the account of what was written
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    input: input::Arguments,
}

#[derive(serde::Serialize)]
struct Account<'a> {
    path: String,
    bytes: u64,
    #[serde(flatten)]
    contents: &'a Contents,
}

impl Command {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let Self::View(arguments) = self;
        let file = destination::File::new(&arguments.output, Kind::Page, &arguments.input)?;
        let input = arguments.input.open()?;
        let mut options = Options::default();
        options.source_text = !arguments.no_source;
        options.source_maps = arguments.source_map;
        options.max_instructions = arguments.max_instructions;

        let page = input.with_progress(Page::PASSES, || Page::new(&input.capture, &options));
        file.spare(page.contents().embedded.iter().map(|source| source.file.as_str().into()))?;
        save(&page, &file, arguments.format)?;
        Ok(input.warn_and_status(&page.contents().verdicts))
    }
}

/// Writes the page, and says what is in it.
fn save(page: &Page, file: &destination::File<'_>, format: Format) -> anyhow::Result<()> {
    let Some(path) = file.write(|mut out| page.write(&mut out))? else { return Ok(()) };
    let account = Account {
        path: path.display().to_string(),
        bytes: fs::metadata(path)?.len(),
        contents: page.contents(),
    };
    match format {
        Format::Json => output::print_json(&account),
        Format::Table => output::print(|out, style| {
            writeln!(out, "wrote {} ({})", printable(&account.path), HumanBytes(account.bytes))?;
            account.contents.write(out)?;
            if account.contents.omitted.iter().any(|source| source.reason == Omission::NotFound) {
                output::hint(out, style, "--source-map OLD=NEW says where sources are now.")?;
            }
            Ok(())
        }),
    }
}
