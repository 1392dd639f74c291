//! The built-in sample.

use std::ffi::OsString;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Context;
use clap::Parser;
use wavetap::report::Tone;
use wavetap::report::atomic::Staging;
use wavetap::store::SYNTHETIC_MARK;

use crate::destination;
use crate::output::{self, Format};
use crate::status::Advise;

const INTRODUCTION: &str = "A 64 x 64 tiled MFMA GEMM for MI300, from the built-in sample. The kernel is real compiled \
    code. The trace is synthetic: it comes from a model, and no GPU ran it.";

#[derive(clap::Subcommand)]
pub enum Command {
    /// Run stats, explain and view on a built-in sample with a synthetic trace
    Demo(Arguments),
}

#[derive(clap::Args)]
#[group(skip)]
pub struct Arguments {
    /// Keep the sample capture and its page in this folder [default: a new temporary one]
    #[arg(short, long, value_name = "DIR", value_parser = destination::folder())]
    output: Option<PathBuf>,
    /// The form of the result; JSON is that of `stats` alone
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

impl Command {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let Self::Demo(Arguments { output, format }) = self;
        let folder = output.map_or_else(temporary_folder, Ok)?;
        write_sample(&folder)?;
        // The folder becomes an argument, and must not look like an option.
        let folder =
            if folder.to_string_lossy().starts_with('-') { Path::new(".").join(folder) } else { folder };
        match format {
            Format::Json => run(&["stats".into(), folder.into(), "--format=json".into()]),
            Format::Table => tour(&folder),
        }
    }
}

/// An earlier sample may have been edited and captured again since, so nothing of it may change.
fn write_sample(folder: &Path) -> anyhow::Result<()> {
    let advice = "give -o a new or empty folder that you can write to";
    std::fs::create_dir_all(folder)
        .with_context(|| format!("cannot write {}", folder.display()))
        .advise(advice)?;
    if folder.join(SYNTHETIC_MARK).exists() {
        let fresh = destination::into_folder(|| Staging::new(folder))?;
        wavetap_demo::write_capture(fresh.path()).advise(advice)?;
        destination::into_folder(|| fresh.check_repeats())?;
    }
    wavetap_demo::write_capture(folder).advise(advice)
}

/// It is kept, so that the user can open the page and try other commands.
fn temporary_folder() -> anyhow::Result<PathBuf> {
    let folder = tempfile::Builder::new().prefix("wavetap-demo-").tempdir();
    Ok(folder.context("cannot make a temporary folder").advise("name a folder with -o")?.keep())
}

/// Shows each command as the user would type it, and then runs it.
fn tour(folder: &Path) -> anyhow::Result<ExitCode> {
    let steps: [&[OsString]; _] = [
        &["stats".into(), folder.into(), "--top".into(), "8".into()],
        &["explain".into(), folder.into()],
        &["view".into(), folder.into(), "-o".into(), folder.join("report.html").into()],
    ];
    output::print(|out, style| style.paragraph(out, "", INTRODUCTION))?;
    for words in steps {
        let typed: Vec<_> = words.iter().map(output::shell_word).collect();
        let prompt = format!("$ wavetap {}", typed.join(" "));
        output::print(|out, style| writeln!(out, "\n{}", style.paint(Tone::Heading, &prompt)))?;
        let status = run(words)?;
        if status != ExitCode::SUCCESS {
            return Ok(status);
        }
    }
    Ok(ExitCode::SUCCESS)
}

fn run(words: &[OsString]) -> anyhow::Result<ExitCode> {
    crate::Arguments::try_parse_from([&"wavetap".into()].into_iter().chain(words))?.command.run()
}
