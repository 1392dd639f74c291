//! The machine.

use std::env;
use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::Context;
use wavetap::core::printable;
use wavetap::launch::doctor::{Check, Doctor, Probe, Report, Status};
use wavetap::report::number::counted;
use wavetap::report::{Style, Tone};

use crate::output::{self, Format};
use crate::plugins::PLUGINS;
use crate::status::{self, Advise};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Check whether this machine can capture traces and report crashes
    Doctor(Arguments),
}

#[derive(clap::Args)]
pub struct Arguments {
    /// Also trace a built-in kernel, check its decoded PCs, and provoke a trap and a memory fault
    #[arg(long)]
    self_test: bool,
    /// The GPUs to self-test [default: the first of each kind]
    #[arg(long, value_name = "INDEX,...", value_delimiter = ',', requires = "self_test")]
    gpu: Vec<u32>,
    /// Exit with status 3 if a check fails, as --self-test does
    #[arg(long)]
    strict: bool,
    /// How to print the report
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Makes this process one of the doctor's children
    #[arg(long, hide = true)]
    probe: Option<Probe>,
}

impl Command {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let Self::Doctor(arguments) = self;
        if let Some(probe) = arguments.probe {
            return Ok(probe.run().map(|()| ExitCode::SUCCESS)?);
        }
        let program = crate::LAUNCHER.get().cloned().map_or_else(env::current_exe, Ok);
        let program = program.context("cannot find the wavetap program itself")?;
        let doctor = Doctor::new(program, &["doctor", "--probe"], &PLUGINS);
        let mut report = doctor.examine();
        let tested = arguments.self_test.then(|| doctor.self_test(&arguments.gpu)).transpose();
        let tested = tested.map(|checks| report.checks.extend(checks.into_iter().flatten()));

        match arguments.format {
            Format::Table => output::print(|out, style| write_report(out, &report, style))?,
            Format::Json => output::print_json(&report)?,
        }
        tested.advise("the report above says which GPUs there are, and what stands in the way")?;
        let must_hold = arguments.strict || arguments.self_test;
        Ok(status::checked(!must_hold || report.count(Status::Failed) == 0))
    }
}

fn write_report(out: &mut impl Write, report: &Report, style: Style) -> io::Result<()> {
    report.checks.iter().try_for_each(|check| write_check(out, check, style))?;
    let summary = match [Status::Failed, Status::Warning].map(|status| report.count(status)) {
        [0, 0] => "All checks passed.".to_owned(),
        [0, warnings] => format!("No check failed; {}.", counted(warnings, "warning")),
        [failed, _] => {
            format!("{} failed. Reading traces and core files works anyway.", counted(failed, "check"))
        }
    };
    writeln!(out)?;
    style.paragraph(out, "", &summary)
}

fn write_check(out: &mut impl Write, check: &Check, style: Style) -> io::Result<()> {
    const STATUS_WIDTH: usize = 9;
    const INDENT: &str = "                       ";
    let (tone, status) = match check.status {
        Status::Ok => (Tone::Good, "ok"),
        Status::Warning => (Tone::Warning, "warning"),
        Status::Failed => (Tone::Bad, "failed"),
    };
    // Wrapped under a blank prefix, since the bytes of a colour would count towards its width.
    let mut finding = Vec::new();
    style.paragraph(&mut finding, INDENT, &check.finding)?;
    write!(out, "{}", style.paint(tone, &format!("{status:STATUS_WIDTH$}")))?;
    write!(out, "{:width$}", check.topic, width = INDENT.len() - STATUS_WIDTH)?;
    out.write_all(&finding[INDENT.len()..])?;

    check.details.iter().try_for_each(|detail| style.paragraph(out, &format!("{INDENT}  "), detail))?;
    check.remedy.iter().try_for_each(|remedy| style.paragraph(out, &format!("{INDENT}fix: "), remedy))?;
    // Never wrapped, so that it can be pasted.
    check.command.iter().try_for_each(|command| writeln!(out, "{INDENT}     {}", printable(command)))
}
