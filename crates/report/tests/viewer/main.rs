//! The viewer: what a page holds, and how it behaves in a browser.

mod browser;
mod contents;
mod fixture;
mod many_loops;
mod suite_browser;

use std::path::Path;

use wavetap_report::viewer::{Options, Page, SourceMap};
use wavetap_store::Capture;

fn open(folder: &Path) -> Capture {
    Capture::open(&[folder.to_owned()], &wavetap_store::Options::default()).unwrap()
}

fn page_of(folder: &Path, options: &Options) -> Page {
    Page::new(&open(folder), options)
}

/// The built-in sample: a raw trace of compiled code, which needs no corpus.
fn demo_page() -> Page {
    let folder = tempfile::tempdir().unwrap();
    wavetap_demo::write_capture(folder.path()).unwrap();
    let mut options = Options::default();
    options.source_maps.push(SourceMap::new(".", folder.path()));
    page_of(folder.path(), &options)
}

fn html(page: &Page) -> String {
    let mut bytes = Vec::new();
    page.write(&mut bytes).unwrap();
    String::from_utf8(bytes).unwrap()
}
