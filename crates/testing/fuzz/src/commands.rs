//! What the commands that read traces do with a folder.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::io;
use std::path::Path;

use wavetap::analyze::diff::diff;
use wavetap::analyze::explain::{Explanation, explain};
use wavetap::analyze::host::{Summary, Timeline};
use wavetap::analyze::stats::{Grouping, Stats};
use wavetap::report::stats::{Document, Profile, Selection};
use wavetap::report::viewer::{self, Page};
use wavetap::report::{self, Style, export, json};
use wavetap::store::Capture;

use crate::terminal::show;

const ROWS: usize = 5;
/// Of every so many inputs, each stage below gets the few that it names.
const LOTS: u64 = 128;

/// Reads and decodes whatever `path` holds. The later stages each cost many times as much, so an input goes
/// through at most one of them, which its hash decides.
pub fn run(path: &Path, input: &[u8]) {
    let Ok(capture) = wavetap::open(path) else { return };
    let totals: Vec<Stats> = capture.dispatches.iter().map(Stats::of).collect();
    let host = Summary::of_logs(&capture.host_logs);

    let mut hasher = DefaultHasher::new();
    input.hash(&mut hasher);
    match hasher.finish() % LOTS {
        0 => export_tables(&capture),
        1 => export_rocprof(&capture),
        2 => export_perfetto(&capture),
        3..5 => view(&capture),
        lot @ 5..9 => stats(&capture, &totals, &host, GROUPINGS[lot as usize % GROUPINGS.len()]),
        9..11 => {
            let explanations = explanations(&capture);
            show(|out| report::diff::write(out, &diff(&explanations, &explanations), ROWS, Style::PLAIN));
        }
        11..24 => show(|out| report::explain::write(out, &explanations(&capture), ROWS, Style::PLAIN)),
        _ => {}
    }
}

const GROUPINGS: [Grouping; 4] = [Grouping::Instruction, Grouping::Line, Grouping::Kernel, Grouping::Opcode];

fn stats(capture: &Capture, totals: &[Stats], host: &Summary, by: Grouping) {
    show(|out| report::host::write(out, host, ROWS, Style::PLAIN));
    let profiles = capture.dispatches.iter().zip(totals);
    let profiles =
        Vec::from_iter(profiles.map(|(dispatch, stats)| Profile { stats, program: dispatch.program() }));
    let selection = Selection::new(by, ROWS);
    show(|out| report::stats::write_table(out, &profiles, selection, Style::PLAIN));
    json::write(&mut io::sink(), &Document::new(&profiles, selection, &capture.problems, host)).unwrap();
    for profile in profiles {
        show(|out| report::stats::write_rocprof_csv(out, profile, Some(ROWS)));
    }
}

fn explanations(capture: &Capture) -> Vec<Explanation> {
    let explanations: Vec<_> = capture.dispatches.iter().map(explain).collect();
    for explanation in &explanations {
        let causes = explanation.causes.ranked().into_iter().map(|cause| cause.cycles);
        assert_eq!(explanation.wave_cycles, causes.fold(0, u64::saturating_add));
    }
    explanations
}

fn view(capture: &Capture) {
    let mut options = viewer::Options::default();
    options.source_text = false;
    let page = Page::new(capture, &options);
    show(|out| page.contents().write(out));
}

fn export_rocprof(capture: &Capture) {
    export::write_rocprof(&capture.dispatches, tempfile::tempdir().unwrap().path(), false).unwrap();
}

fn export_perfetto(capture: &Capture) {
    let (output, host) = (tempfile::tempdir().unwrap(), Timeline::of_logs(&capture.host_logs, 1000));
    export::write_perfetto(&capture.dispatches, &host, 1000, &output.path().join("perfetto")).unwrap();
}

fn export_tables(capture: &Capture) {
    export::write_parquet(&capture.dispatches, tempfile::tempdir().unwrap().path()).unwrap();
}
