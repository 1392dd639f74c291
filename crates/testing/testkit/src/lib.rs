//! Finds the data and tools that tests need, and names each test that has to skip.
//!
//! ```no_run
//! let Some(case) = wavetap_testkit::case("gfx950/hipkittens-copy-d5") else { return };
//! ```
#![forbid(unsafe_code)]

mod command;
mod corpus;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::{env, fs, io, thread};

pub use command::{Run, assert_says, run};
pub use corpus::{Case, CaseCode, case, cases, cases_with_or_without_code};

/// The root of the checkout.
pub fn workspace() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(3).expect("this crate lies three levels down")
}

/// A file or folder under `../shared`, or a named skip.
pub fn shared(relative: &str) -> Option<PathBuf> {
    let path = workspace().join("../shared").join(relative);
    present(path, "corpus", &format!("../shared/{relative} is missing"))
}

/// A folder under `target/tools` that `cargo xtask test` sets up, or a named skip.
pub fn tool(name: &str) -> Option<PathBuf> {
    let path = workspace().join("target/tools").join(name);
    present(path, "tool", &format!("target/tools/{name} is not set up; run `cargo xtask test`"))
}

/// The same for a tool from a Debian suite that moves. Its skip is allowed in CI.
pub fn moving_tool(name: &str) -> Option<PathBuf> {
    let path = workspace().join("target/tools").join(name);
    present(path, "moving", &format!("target/tools/{name} could not be had"))
}

/// The unpacked cases of `../shared/advice`, or a named skip.
pub fn advice() -> Option<PathBuf> {
    present(corpus::folder().with_file_name("advice"), "corpus", "the advice cases are not unpacked")
}

/// A program on `PATH`, or a named skip.
pub fn program(name: &str) -> Option<PathBuf> {
    let folders = env::var_os("PATH").unwrap_or_default();
    let found = env::split_paths(&folders).map(|folder| folder.join(name)).find(|path| path.is_file());
    present(found.unwrap_or_default(), "tool", &format!("{name} is not on PATH"))
}

/// The contents of a file, unpacked if its name ends in `.zst`.
pub fn read(path: impl AsRef<Path>) -> Vec<u8> {
    let path = path.as_ref();
    let packed = path.extension().is_some_and(|extension| extension == "zst");
    let contents = if packed { fs::File::open(path).and_then(zstd::decode_all) } else { fs::read(path) };
    contents.unwrap_or_else(|error| panic!("{}: {error}", path.display()))
}

fn present(path: PathBuf, kind: &str, reason: &str) -> Option<PathBuf> {
    if !path.exists() {
        skip(kind, reason);
        return None;
    }
    Some(path)
}

/// Writes past the harness's output capture, and to the log that `cargo xtask test` sums up.
fn skip(kind: &str, reason: &str) {
    // Tests of two programs can have one name.
    let program = env::current_exe().expect("a test has a program");
    let program = program.file_stem().unwrap_or_default().display();
    let line = format!("{kind}\t{program} {}\t{reason}\n", thread::current().name().unwrap_or("a test"));
    let _ = write!(io::stderr(), "skipped: {line}");
    if let Some(log) = env::var_os("WAVETAP_SKIP_LOG") {
        let mut log = fs::OpenOptions::new().append(true).create(true).open(log).expect("skip log opens");
        log.write_all(line.as_bytes()).expect("skip log is writable");
    }
}
