//! The arguments of every command that reads traces, and the capture that they open.

mod advice;

use std::collections::BTreeSet;
use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Once;
use std::time::{Duration, Instant};

use anyhow::{Context, anyhow};
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use rayon::prelude::*;
use wavetap::core::{GpuAddress, Target};
use wavetap::disasm::Disassembler;
use wavetap::store::{self, Capture, Dispatch, KernelPattern, Progress, Verdict};

use crate::output;
use crate::status::{self, Advise};

/// Quick work shows no progress bar.
const QUIET_TIME: Duration = Duration::from_millis(400);
const MOST_WARNINGS: usize = 20;

/// Paths, and the flags that go with them.
#[derive(Debug, clap::Args)]
#[group(skip)]
pub struct Arguments {
    /// Traces, or folders and archives that hold them at any depth
    #[arg(required = true, value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    #[command(flatten)]
    pub options: Options,
}

impl Arguments {
    pub fn open(&self) -> anyhow::Result<Input> {
        self.options.open(&self.paths)
    }

    /// The arguments with which another command reads one dispatch of this capture, as a shell needs them.
    pub fn words_for(&self, origin: &store::Origin) -> String {
        let Options { kernel, code, code_at, arch, .. } = &self.options;
        // Loose files that were named one by one are a dispatch only together.
        let are_files = self.paths.iter().all(|path| path.is_file());
        let paths = if are_files { &self.paths[..] } else { std::slice::from_ref(&origin.path) };
        let mut words: Vec<String> = paths.iter().map(|path| path.display().to_string()).collect();
        let mut flag = |name: &str, value: String| words.extend([format!("--{name}"), value]);
        origin.dispatch.iter().for_each(|number| flag("dispatch", number.to_string()));
        kernel.iter().for_each(|pattern| flag("kernel", pattern.clone()));
        code.iter().for_each(|(id, file)| flag("code", format!("{id}={}", file.display())));
        code_at.iter().for_each(|(address, file)| flag("code-at", format!("{address}={}", file.display())));
        arch.iter().for_each(|arch| flag("arch", arch.to_string()));
        words.iter().map(output::shell_word).collect::<Vec<_>>().join(" ")
    }
}

/// The flags alone, for a command with paths of its own.
#[derive(Clone, Debug, Default, clap::Args)]
#[group(skip)]
pub struct Options {
    /// Only kernels whose name contains this text or matches this regular expression
    #[arg(long, value_name = "PATTERN", help_heading = "Input")]
    kernel: Option<String>,
    /// Only the dispatches with these numbers
    #[arg(long, value_name = "N", value_delimiter = ',', help_heading = "Input")]
    dispatch: Vec<u64>,
    /// The code object that the trace's load markers call ID, or a program or folder that holds it
    #[arg(long, value_name = "ID=FILE", value_parser = code_by_id, help_heading = "Input")]
    pub code: Vec<(u64, PathBuf)>,
    /// The code object that was loaded at ADDRESS, for traces without load markers
    #[arg(long, value_name = "ADDRESS=FILE", value_parser = code_by_address, help_heading = "Input")]
    pub code_at: Vec<(GpuAddress, PathBuf)>,
    /// The GPU, where the files do not name it
    #[arg(long, value_name = "gfxNNN", help_heading = "Input")]
    arch: Option<Target>,
    /// Exit with status 3 unless every verdict is clean
    #[arg(long, help_heading = "Input")]
    strict: bool,
    /// How many threads decode [default: one per core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024), help_heading = "Input")]
    threads: Option<u16>,
}

/// The options of a capture that is opened without flags.
pub fn store_options() -> store::Options {
    let mut options = store::Options::default();
    options.adviser = advice::adviser();
    options
}

impl Options {
    /// Finds the capture, and warns of the files that it has to leave out.
    pub fn open(&self, paths: &[PathBuf]) -> anyhow::Result<Input> {
        if let Some(threads) = self.threads {
            // This fails only if the pool exists, as it does for a command's second capture.
            let _ = rayon::ThreadPoolBuilder::new().num_threads(threads.into()).build_global();
        }
        let bar = ProgressBar::hidden().with_style(bar_style()?);
        let mut options = store_options();
        options.code.clone_from(&self.code);
        options.code_at.clone_from(&self.code_at);
        options.arch = self.arch;
        options.kernel = self.kernel.as_deref().map(KernelPattern::new);
        options.dispatches.clone_from(&self.dispatch);
        options.progress = progress(bar.clone());

        let capture = Capture::open(paths, &options).or_else(|error| {
            let advice = advice::on_open_error(&error);
            Err(anyhow!(error)).advise(advice)
        })?;
        warn_of(capture.problems.iter().map(|it| format!("{it}\n{}", options.adviser.on_error(it))));
        note_unopened(&capture.unopened_archives);
        warn_of_disassembler();
        Ok(Input { capture, bar, strict: self.strict })
    }
}

/// An opened capture.
pub struct Input {
    pub capture: Capture,
    bar: ProgressBar,
    strict: bool,
}

impl Input {
    /// Works on all dispatches in parallel, under a progress bar. Results are in the dispatches' order.
    pub fn map<T: Send>(&self, work: impl Fn(&Dispatch) -> T + Sync + Send) -> Vec<T> {
        self.with_progress(1, || self.capture.dispatches.par_iter().with_max_len(1).map(work).collect())
    }

    /// Shows a progress bar while `work` decodes the whole capture `passes` times.
    pub fn with_progress<T>(&self, passes: u64, work: impl FnOnce() -> T) -> T {
        self.bar.reset();
        self.bar.set_length(self.capture.size().saturating_mul(passes));
        let result = work();
        self.bar.finish_and_clear();
        result
    }

    /// The exit status, after a result that showed these verdicts, one per dispatch. If the result went to
    /// a file or a pipe, their doubts are repeated as warnings.
    pub fn status<'a>(&self, verdicts: impl IntoIterator<Item = &'a Verdict>) -> ExitCode {
        let verdicts: Vec<&Verdict> = verdicts.into_iter().collect();
        if !io::stdout().is_terminal() {
            self.warn_of_doubts(&verdicts);
        }
        self.check(verdicts)
    }

    /// The exit status, after a result that did not show these verdicts. They are given as warnings.
    pub fn warn_and_status<'a>(&self, verdicts: impl IntoIterator<Item = &'a Verdict>) -> ExitCode {
        let verdicts: Vec<&Verdict> = verdicts.into_iter().collect();
        let notes = verdicts.iter().flat_map(|verdict| &verdict.notes).map(ToString::to_string);
        notes.collect::<BTreeSet<_>>().into_iter().take(MOST_WARNINGS).for_each(output::note);
        self.warn_of_doubts(&verdicts);
        self.check(verdicts)
    }

    fn warn_of_doubts(&self, verdicts: &[&Verdict]) {
        warn_of(self.capture.dispatches.iter().zip(verdicts).flat_map(|(dispatch, verdict)| {
            let place = if verdicts.len() > 1 { format!("{}: ", dispatch.origin()) } else { String::new() };
            verdict.doubts.iter().map(move |doubt| format!("{place}{doubt}\n{}", verdict.advice(doubt)))
        }));
    }

    fn check<'a>(&self, verdicts: impl IntoIterator<Item = &'a Verdict>) -> ExitCode {
        let is_clean = self.capture.problems.is_empty() && verdicts.into_iter().all(Verdict::is_clean);
        status::checked(is_clean || !self.strict)
    }
}

fn warn_of(mut warnings: impl Iterator<Item = String>) {
    warnings.by_ref().take(MOST_WARNINGS).for_each(output::warn);
    match warnings.count() {
        0 => {}
        more => output::warn(format_args!("and {more} more; `wavetap stats --format json` lists them all")),
    }
}

/// Whether the library that the user named can be loaded is the same for every GPU and every capture.
fn warn_of_disassembler() {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| {
        let any = Target::all().next().map(Disassembler::new);
        any.as_ref().and_then(Disassembler::problem).into_iter().for_each(output::warn);
    });
}

fn note_unopened(archives: &[PathBuf]) {
    let Some((first, others)) = archives.split_first() else { return };
    let others = if others.is_empty() { String::new() } else { format!(" and {} more", others.len()) };
    output::note(format_args!("did not look into {}{others}; name an archive to read it", first.display()));
}

fn bar_style() -> anyhow::Result<ProgressStyle> {
    ProgressStyle::with_template("decoding {wide_bar} {bytes} of {total_bytes}, {eta} left")
        .context("bad template")
}

fn progress(bar: ProgressBar) -> Progress {
    if !io::stderr().is_terminal() {
        return Progress::default();
    }
    let started = Instant::now();
    Progress::new(move |bytes| {
        if bar.length().is_some() && !bar.is_finished() && bar.is_hidden() && started.elapsed() > QUIET_TIME {
            bar.set_draw_target(ProgressDrawTarget::stderr());
        }
        bar.inc(bytes);
    })
}

pub fn code_by_id(text: &str) -> Result<(u64, PathBuf), &'static str> {
    number_and_file(text)
        .filter(|&(id, _)| id != 0)
        .ok_or("expected an id from 1 and a file, such as 4=kernel.hsaco")
}

pub fn code_by_address(text: &str) -> Result<(GpuAddress, PathBuf), &'static str> {
    let (address, file) =
        number_and_file(text).ok_or("expected an address and a file, such as 0x7f0000=kernel.co")?;
    Ok((GpuAddress(address), file))
}

fn number_and_file(text: &str) -> Option<(u64, PathBuf)> {
    let (number, file) = text.split_once('=').filter(|(_, file)| !file.is_empty())?;
    Some((wavetap::core::number::parse_integer(number)?, file.into()))
}
