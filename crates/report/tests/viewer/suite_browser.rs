//! Pages in headless Chromium. The checks themselves are in web/tests.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use serde_json::{Value, json};
use wavetap_analyze::diff::compare;
use wavetap_analyze::explain::{Cause, explain};
use wavetap_analyze::waves::{Choice, WaveReport, WaveTable};
use wavetap_report::viewer::{DiffPage, DiffPair, Options, Page};
use wavetap_store::{Capture, Dispatch};

use crate::browser::{open_case, page_of_case, script};
use crate::fixture::{Fixture, WAVE_INSTRUCTIONS, write_host_events};
use crate::{demo_page, html, many_loops, open, page_of};

const TRITON: &str = "gfx950/aiter-triton-fp4gemm-bn128-orig";
const MARKUP: &str = r#"</script><img id=planted src=x onerror='planted=1'>"&amp;<!--${1}`"#;

fn check(name: &str, pages: &[Page]) {
    check_against(name, pages.iter().map(|page| (html(page), Value::Null)));
}

/// Each page has its JSON beside it.
fn check_against(name: &str, pages: impl IntoIterator<Item = (String, Value)>) {
    let Some(mut command) = script(name) else { return };
    let folder = tempfile::tempdir().unwrap();
    for (number, (page, document)) in pages.into_iter().enumerate() {
        let path = folder.path().join(format!("{number}.html"));
        fs::write(&path, page).unwrap();
        fs::write(path.with_extension("json"), document.to_string()).unwrap();
        command.arg(path);
    }
    let output = command.env("MARKUP", MARKUP).output().unwrap();
    let [report, errors] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    assert!(output.status.success() && !report.contains("pass 0"), "{report}{errors}");
}

fn page_after(write: impl FnOnce(&Path)) -> Page {
    let folder = tempfile::tempdir().unwrap();
    write(folder.path());
    page_of(folder.path(), &Options::default())
}

fn labels() -> BTreeMap<String, &'static str> {
    Cause::ALL.iter().map(|cause| (json!(cause).as_str().unwrap().to_owned(), cause.label())).collect()
}

/// The page of a capture of one dispatch, and what `explain` and `wave` say of it.
fn with_analyses(capture: &Capture) -> (String, Value) {
    let dispatch = &capture.dispatches[0];
    let explanation = explain(dispatch);
    let table = WaveTable::of(dispatch, &explanation);
    let slowest = WaveReport::of(dispatch, &explanation, &table, Choice::Slowest, None).unwrap();
    let document = json!({"explanation": explanation, "headline": explanation.headline(), "table": table,
        "slowest": slowest, "labels": labels()});
    (html(&Page::new(capture, &Options::default())), document)
}

fn demo_with_analyses() -> (String, Value) {
    let folder = tempfile::tempdir().unwrap();
    wavetap_demo::write_capture(folder.path()).unwrap();
    with_analyses(&open(folder.path()))
}

fn comparison(before: &Dispatch, after: &Dispatch) -> (String, Value) {
    let (before, after) = (explain(before), explain(after));
    let changes = compare(&[&before], &[&after]).unwrap();
    let mut page = Vec::new();
    DiffPage::new([DiffPair::new(&changes, &[&before], &[&after])], &[], &[]).write(&mut page).unwrap();
    (String::from_utf8(page).unwrap(), json!({"diff": changes, "labels": labels()}))
}

#[test]
fn a_reader_can_follow_a_wave_an_iteration_and_a_wait() {
    check_against("following", [demo_with_analyses()]);
}

#[test]
fn every_figure_equals_the_json() {
    let names = [TRITON, "gfx950/hipkittens-copy-d5", "gfx1200/tinygrad-gemm-20260120-c726-k2"];
    let real =
        names.into_iter().filter_map(wavetap_testkit::case).map(|case| with_analyses(&open_case(&case).0));
    check_against("figures", real.chain([demo_with_analyses()]));
}

#[test]
fn pages_fit_small_and_wide_screens() {
    let real = wavetap_testkit::case(TRITON).map(|case| page_of_case(&case));
    check("layout", &Vec::from_iter(real.into_iter().chain([demo_page()])));
}

#[test]
fn pages_say_what_they_lack_and_hold_10_000_loops() {
    let no_code = page_after(|folder| {
        wavetap_demo::write_capture(folder).unwrap();
        let files = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
        files
            .filter(|file| file.extension().is_some_and(|end| end == "out"))
            .for_each(|file| fs::remove_file(file).unwrap());
    });
    let no_wave = page_after(|folder| {
        let folder = folder.join("ui_output_agent_1_dispatch_1");
        fs::create_dir(&folder).unwrap();
        let occupancy =
            json!({"0": [[0, 1, 0, 0, 1, 1], [900, 1, 0, 0, 0, 1]], "dispatches": {"1": "elsewhere"}});
        let waves = json!({"gfxip": 9, "wave_filenames": {}});
        for (name, value) in [("filenames", waves), ("code", json!({"code": []})), ("occupancy", occupancy)] {
            fs::write(folder.join(name).with_extension("json"), value.to_string()).unwrap();
        }
    });
    let folder = tempfile::tempdir().unwrap();
    Fixture::PLAIN.write(folder.path());
    let mut options = Options::default();
    options.max_instructions = WAVE_INSTRUCTIONS + 18;
    let cut = page_of(&folder.path().join("ui_output_agent_1_dispatch_2"), &options);
    check("lacking", &[no_code, no_wave, cut, many_loops::page()]);
}

#[test]
fn many_counters_keep_their_names() {
    if let Some(case) = wavetap_testkit::case("gfx950/iree-wave-gemm-perfcounters") {
        check("counters", &[page_of_case(&case)]);
    }
}

#[test]
fn a_comparison_equals_its_json() {
    let folder = tempfile::tempdir().unwrap();
    Fixture { suffix: MARKUP, ..Fixture::PLAIN }.write(folder.path());
    let planted = open(folder.path()).dispatches;
    let names = ["hack0", "hack5"].map(|name| format!("gfx950/aiter-triton-fp4gemm-skinny-{name}"));
    let real = Vec::from_iter(
        names.iter().filter_map(|name| wavetap_testkit::case(name)).map(|case| open_case(&case)),
    );
    let real =
        real.chunks_exact(2).map(|pair| comparison(&pair[0].0.dispatches[0], &pair[1].0.dispatches[0]));
    check_against("compared", real.chain([comparison(&planted[0], &planted[1])]));
}

#[test]
fn a_reader_can_click_zoom_select_and_search() {
    check("planted", &[page_after(|folder| Fixture::PLAIN.write(folder))]);
}

#[test]
fn colour_blind_readers_can_tell_the_units_apart() {
    check("colours", &[page_after(|folder| Fixture::PLAIN.write(folder))]);
}

#[test]
fn markup_in_names_and_source_stays_text() {
    let page = page_after(|folder| {
        Fixture { suffix: MARKUP, ..Fixture::PLAIN }.write(folder);
        write_host_events(&folder.join("host"), MARKUP);
    });
    assert!(!html(&page).contains("planted"));
    check("markup", &[page]);
}

#[test]
fn host_events_need_no_trace() {
    check("host", &[page_after(|folder| write_host_events(folder, "scale"))]);
}

#[test]
fn the_demo_raises_no_error() {
    check("tour", &[demo_page()]);
}

#[test]
fn real_captures_raise_no_error() {
    let names = [
        TRITON,
        "gfx950/iree-wave-gemm-perfcounters",
        "gfx950/tinygrad-empty-20260314-a522",
        "gfx942/aiter-rocprofv2-mla-small",
        "gfx1200/tinygrad-biggemm-20251201-adaf-k2",
    ];
    let pages: Vec<Page> =
        names.into_iter().filter_map(wavetap_testkit::case).map(|case| page_of_case(&case)).collect();
    if !pages.is_empty() {
        check("tour", &pages);
    }
}
