//! Runs pytest, ruff and mypy.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use wavetap_corekit::{Process, Stop, Wave};
use wavetap_simkit::run;
use wavetap_testkit::{case, tool, workspace};

/// Real captures, beside the demo: with matrix loops and barriers, counters, RDNA, and no code.
const CASES: [&str; 4] = [
    "gfx950/aiter-triton-fp4gemm-bn64-ns2-orig",
    "gfx950/iree-wave-gemm-perfcounters",
    "gfx1201/tinygrad-sync-20260315-98c3",
    "gfx942/aiter-rocprofv2-fill",
];

fn package() -> PathBuf {
    workspace().join("crates/python")
}

/// A Python that has the tools, and finds the wheel that it installs into `scratch`.
fn python_with_wheel(scratch: &Path) -> Option<Command> {
    let (wheel, tools) = super::wheel("checkout").zip(tool("python"))?;
    let (site, mut pip) = (scratch.join("site"), Command::new(tools.join("bin/python")));
    run(pip.args(["-m", "pip", "install", "--no-index", "--target"]).arg(&site).arg(wheel)).succeeded();
    let search_path = env::var_os("PATH").unwrap();
    let search_path = [site.join("bin")].into_iter().chain(env::split_paths(&search_path));
    let mut python = Command::new(tools.join("bin/python"));
    python.env("PATH", env::join_paths(search_path).unwrap()).env("PYTHONPATH", site);
    python.env("PYTHONDONTWRITEBYTECODE", "1").current_dir(scratch);
    Some(python)
}

#[test]
fn pytest_passes() {
    let scratch = tempfile::tempdir().unwrap();
    let Some(mut python) = python_with_wheel(scratch.path()) else { return };
    let (captures, cores) = (scratch.path().join("captures"), scratch.path().join("cores"));
    for folder in [&captures, &cores] {
        fs::create_dir(folder).unwrap();
    }
    for case in CASES.into_iter().filter_map(case) {
        case.copy_to(&captures.join(case.folder.file_name().unwrap()));
    }
    let mut process = Process::new("gfx942");
    process.waves.push(Wave::new(process.after_trap(), Stop::Assert));
    process.write(&cores);

    python.env("WAVETAP_TEST_CAPTURES", captures).env("WAVETAP_TEST_CORES", cores);
    python.args(["-m", "pytest", "-p", "no:cacheprovider"]).arg(package().join("tests/library"));
    assert!(python.status().unwrap().success());
}

#[test]
fn ruff_and_mypy_pass() {
    let (scratch, Some(tools)) = (tempfile::tempdir().unwrap(), tool("python")) else { return };
    let linter = |name: &str, arguments: &[&str]| {
        let mut linter = Command::new(tools.join("bin").join(name));
        run(linter.args(arguments).current_dir(package()).env("MYPY_CACHE_DIR", scratch.path())).succeeded();
    };
    linter("ruff", &["check", "--no-cache", "package", "tests"]);
    linter("ruff", &["format", "--no-cache", "--check", "package", "tests"]);
    linter("mypy", &["--strict", "--python-version=3.10", "package/wavetap"]);
}

#[test]
fn the_stub_matches_the_native_module() {
    let scratch = tempfile::tempdir().unwrap();
    let Some(mut python) = python_with_wheel(scratch.path()) else { return };
    run(python.args(["-m", "mypy.stubtest", "wavetap._native"])).succeeded();
}
