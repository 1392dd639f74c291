//! What went wrong in a recorded run, and what to run next.

use std::collections::BTreeSet;
use std::path::Path;

use wavetap::launch::record::{Failure, Outcome, Settings, Traced};
use wavetap::report::number::counted;

use crate::output;

const MOST_WARNINGS: usize = 10;
const MOST_KERNELS: usize = 40;
const LONGEST_KERNEL_NAME: usize = 160;

pub fn give(outcome: &Outcome, problems: &[String], settings: &Settings) {
    let mut said = BTreeSet::new();
    let warnings = problems.iter().cloned().chain(outcome.dispatches.iter().flat_map(warnings));
    warnings.filter(|warning| said.insert(warning.clone())).take(MOST_WARNINGS).for_each(output::warn);
    if !outcome.ended.status.success() {
        output::warn(format_args!("the program {}", outcome.ended));
    }
    if let Some(failure) = outcome.failure {
        let is_about_choice =
            matches!(failure, Failure::NoMatch | Failure::WrongGpu | Failure::TooFewLaunches);
        let kernels = if is_about_choice { list(&outcome.kernels_seen()) } else { String::new() };
        output::error(format_args!("{failure}{kernels}"));
        remedy(failure, settings).into_iter().for_each(output::help);
    }

    let folder = crate::output::shell_word(place(outcome, settings));
    let has_traces = outcome.dispatches.iter().any(|traced| traced.verdict.is_some());
    if has_traces && !settings.options.occupancy_only {
        output::help(format_args!("next, run: wavetap explain {folder}"));
    } else if has_traces || outcome.failure.is_none() {
        output::help(format_args!("next, run: wavetap stats {folder}"));
    }
}

fn warnings(traced: &Traced) -> Vec<String> {
    let kernel = shortened(&traced.dispatch.kernel);
    let doubts = traced
        .verdict
        .iter()
        .flat_map(|verdict| verdict.doubts.iter().map(move |doubt| (doubt, verdict.advice(doubt))));
    match &traced.failure {
        Some(failure) => vec![format!("{kernel}: {failure}")],
        None => doubts.map(|(doubt, advice)| format!("{kernel}: {doubt}\n{advice}")).collect(),
    }
}

fn list(kernels: &[&str]) -> String {
    let shown = kernels.iter().take(MOST_KERNELS).map(|kernel| format!("\n{}", shortened(kernel)));
    let more = match kernels.len().saturating_sub(MOST_KERNELS) {
        0 => String::new(),
        more => format!("\nand {more} more; --format json lists them all"),
    };
    format!("; the program launched {}:{}{more}", counted(kernels.len(), "kernel"), String::from_iter(shown))
}

fn shortened(kernel: &str) -> String {
    match kernel.char_indices().nth(LONGEST_KERNEL_NAME) {
        Some((end, _)) => format!("{}…", &kernel[..end]),
        None => kernel.to_owned(),
    }
}

fn remedy(failure: Failure, settings: &Settings) -> Option<String> {
    let selection = &settings.selection;
    Some(match failure {
        Failure::ToolNotLoaded => "`wavetap doctor` checks the runtime and the GPUs. A wrapper that clears the \
            environment, as sudo and containers do, must go before wavetap. For SYCL on another device, add --sycl"
            .to_owned(),
        Failure::SubscriberNotLoaded => "check that the program uses a SYCL runtime built with XPTI. If \
            libxptifw.so is not beside libsycl.so, set XPTI_FRAMEWORK_DISPATCHER to its path"
            .to_owned(),
        Failure::NoKernels => "`wavetap doctor` shows the GPUs that the runtime finds".to_owned(),
        Failure::NoQueueSeen => "if it launched kernels, its runtime or another profiler makes queues in a way that \
            this wavetap does not know. Run it without other profilers, and try `wavetap doctor --self-test`"
            .to_owned(),
        Failure::NeverResumed => {
            format!("while the program runs, run: wavetap trigger {}", output::shell_word(&settings.output))
        }
        Failure::NoMatch if selection.exclude.is_some() => "change --kernel or --exclude".to_owned(),
        Failure::NoMatch => "give --kernel a part of one of those names".to_owned(),
        Failure::WrongGpu => "--gpu counts from 0 among the GPUs that the program sees; leave it out for all".to_owned(),
        Failure::TooFewLaunches if settings.paused => {
            format!("--iterations {} counts each kernel's launches from 1 at each resume", selection.iterations)
        }
        Failure::TooFewLaunches => {
            format!("--iterations {} counts each kernel's launches from 1; try a lower one", selection.iterations)
        }
        Failure::Dispatches { .. } => "unless a warning names the cause, run `wavetap doctor --self-test`".to_owned(),
        Failure::Incomplete => "free some space, or choose another disk with -o".to_owned(),
        _ => return None,
    })
}

/// The folder that holds this run and, if it can be helped, no other.
fn place<'a>(outcome: &'a Outcome, settings: &'a Settings) -> &'a Path {
    match (&outcome.folders[..], outcome.other_folders) {
        (_, 0) => {}
        ([only], _) => return &only.path,
        (_, others) => {
            let output = settings.output.display();
            output::note(format_args!(
                "{output} also holds {} of other runs or ranks",
                counted(others, "folder")
            ));
        }
    }
    &settings.output
}
