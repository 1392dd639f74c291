//! Runs the scripts in web/tests, and makes pages of corpus cases for them.

use std::path::Path;
use std::process::Command;

use tempfile::TempDir;
use wavetap_core::GpuAddress;
use wavetap_report::viewer::{Options, Page};
use wavetap_store::Capture;
use wavetap_testkit::{Case, program, tool};

/// A command that runs the script on the pages that are added as arguments, or a named skip.
pub fn script(name: &str) -> Option<Command> {
    let mut node = Command::new(program("node")?);
    node.env("NODE_PATH", tool("browser")?.join("node_modules")).env("CHROMIUM", program("chromium")?);
    node.arg(Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("web/tests/{name}.cjs")));
    Some(node)
}

/// The capture reads its files from the folder.
pub fn open_case(case: &Case) -> (Capture, TempDir) {
    let folder = tempfile::tempdir().unwrap();
    case.copy_to(folder.path());
    let mut options = wavetap_store::Options::default();
    options.arch = case.arch.parse().ok();
    for code in &case.code_objects {
        options.code_at.extend(code.load_address.map(|at| (GpuAddress(at), folder.path().join(&code.file))));
    }
    (Capture::open(&[folder.path().to_owned()], &options).unwrap(), folder)
}

pub fn page_of_case(case: &Case) -> Page {
    Page::new(&open_case(case).0, &Options::default())
}
