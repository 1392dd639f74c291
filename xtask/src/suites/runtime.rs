//! AMD's real runtimes, over the simulated driver.

use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;

use crate::shell::output;

/// A folder in `target/tools`, the suite that it comes from, and its packages.
const DEBIAN_RELEASES: [(&str, &str, &[&str]); 2] = [
    ("rocm-6.4", "sid", &["libamdhip64-6"]),
    (
        "rocm-7",
        "experimental",
        &["libamdhip64-7", "libamdhip64-dev", "libhsa-runtime-dev", "libhsa-amd-aqlprofile64-1-dev"],
    ),
];

pub fn prepare() -> Result<()> {
    // The tests compile their own kernels and HIP program.
    for compiler in ["clang-22", "ld.lld-22"] {
        output(Command::new(compiler).arg("--version"))?;
    }
    for (name, suite, packages) in DEBIAN_RELEASES {
        // Debian's suites move, so the tests that need one skip by name if it cannot be had.
        if let Err(error) = crate::tools::debian_rocm(name, suite, packages) {
            eprintln!("cannot install {name} from Debian's {suite}: {error:#}");
        }
    }
    rocm().map(drop)
}

/// A prefix with the ROCm libraries and headers that we test against.
pub fn rocm() -> Result<PathBuf> {
    crate::tools::conda("rocm", &["rocr-runtime=6.3.3", "rocm-comgr=6.3.3", "hip-runtime-amd=6.3.3"])
}
