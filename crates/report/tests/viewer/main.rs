//! The viewer: what a page holds, and how it behaves in a browser.

mod browser;
mod contents;
mod fixture;
mod suite_browser;

use std::path::Path;

use wavetap_report::viewer::{Options, Page};
use wavetap_store::Capture;

fn page_of(folder: &Path, options: &Options) -> Page {
    let capture = Capture::open(&[folder.to_owned()], &wavetap_store::Options::default()).unwrap();
    Page::new(&capture, options)
}

fn html(page: &Page) -> String {
    let mut bytes = Vec::new();
    page.write(&mut bytes).unwrap();
    String::from_utf8(bytes).unwrap()
}
