//! What the commands that read traces do with a folder.

use std::io;
use std::path::Path;

use wavetap::analyze::diff::diff;
use wavetap::analyze::explain::explain;
use wavetap::analyze::host::{Summary, Timeline};
use wavetap::analyze::stats::{Grouping, Stats};
use wavetap::report::stats::{Document, Profile, Selection};
use wavetap::report::viewer::{self, Page};
use wavetap::report::{self, Style, export, json};
use wavetap::store::{Capture, Options};

use crate::terminal::show;

const ROWS: usize = 5;

/// Runs `stats`, `explain`, `diff`, `view` and `export` on whatever the folder holds.
pub fn run_all(folder: &Path) {
    let Ok(capture) = Capture::open(&[folder.to_owned()], &Options::default()) else { return };
    stats(&capture);
    explain_and_diff(&capture);
    // These cost more than all the rest, so a quarter of the inputs get each.
    match capture.size() % 4 {
        0 => view(&capture),
        1 => export_all(&capture),
        _ => {}
    }
}

fn stats(capture: &Capture) {
    let host = Summary::load(&capture.host_folders);
    show(|out| report::host::write(out, &host, ROWS, Style::PLAIN));
    for dispatch in &capture.dispatches {
        let profile = Profile { stats: &Stats::of(dispatch), program: dispatch.program() };
        for by in [Grouping::Instruction, Grouping::Line, Grouping::Kernel, Grouping::Opcode] {
            let selection = Selection::new(by, ROWS);
            show(|out| report::stats::write_table(out, &[profile], selection, Style::PLAIN));
            json::write(&mut io::sink(), &Document::new(&[profile], selection, &capture.problems, &host))
                .unwrap();
        }
        show(|out| report::stats::write_rocprof_csv(out, profile, Some(ROWS)));
    }
}

fn explain_and_diff(capture: &Capture) {
    let explanations: Vec<_> = capture.dispatches.iter().map(explain).collect();
    for explanation in &explanations {
        let causes = explanation.causes.ranked().into_iter().map(|cause| cause.cycles);
        assert_eq!(explanation.wave_cycles, causes.fold(0, u64::saturating_add));
    }
    show(|out| report::explain::write(out, &explanations, ROWS, Style::PLAIN));
    show(|out| report::diff::write(out, &diff(&explanations, &explanations), ROWS, Style::PLAIN));
}

fn view(capture: &Capture) {
    let mut options = viewer::Options::default();
    options.source_text = false;
    let page = Page::new(capture, &options);
    show(|out| page.contents().write(out));
}

fn export_all(capture: &Capture) {
    let (output, host) = (tempfile::tempdir().unwrap(), Timeline::load(&capture.host_folders, 1000));
    export::write_rocprof(&capture.dispatches, &output.path().join("rocprof"), false).unwrap();
    export::write_perfetto(&capture.dispatches, &host, 1000, &output.path().join("perfetto")).unwrap();
    export::write_parquet(&capture.dispatches, &output.path().join("parquet")).unwrap();
}
