//! Pages in headless Chromium. The checks themselves are in web/tests.

use std::fs;
use std::path::Path;

use wavetap_report::viewer::{Options, Page};

use crate::browser::{page_of_case, script};
use crate::fixture::{Fixture, write_host_events};
use crate::{demo_page, html, page_of};

const MARKUP: &str = r#"</script><img id=planted src=x onerror='planted=1'>"&amp;<!--${1}`"#;

fn check(name: &str, pages: &[Page]) {
    let Some(mut command) = script(name) else { return };
    let folder = tempfile::tempdir().unwrap();
    for (number, page) in pages.iter().enumerate() {
        let path = folder.path().join(format!("{number}.html"));
        fs::write(&path, html(page)).unwrap();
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
        "gfx950/aiter-triton-fp4gemm-bn128-orig",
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
