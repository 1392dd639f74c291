//! The Python package: as a wheel, and as pip builds it from a git URL.

use std::path::Path;

use anyhow::Result;

use crate::shell::{run, workspace};
use crate::tasks::wheel;
use crate::tools::{install_once, python};

const PROFILE: &str = "dev";

pub fn prepare() -> Result<()> {
    super::runtime::prepare()?;
    let tools = python("python", &["duckdb", "mypy", "pandas", "polars", "pyarrow", "pytest", "ruff"])?;
    let repository = workspace().join("target/snapshot.git");
    let commit = super::install::snapshot(&repository)?;
    let build = |folder: &Path| {
        // A new clone's files are new, so cargo builds them. The checkout has the same, and reuses that build.
        let target = workspace().join("target/python");
        let mut pip = wheel::builder(&tools.join("bin/pip"), &target);
        pip.args(["wheel", "--quiet", "--no-cache-dir", "--wheel-dir"]).arg(folder.join("git"));
        pip.arg(format!("git+file://{}", repository.display()));
        run(pip.env("MATURIN_PEP517_ARGS", format!("--profile {PROFILE}")))?;
        wheel::build(PROFILE, &target, &folder.join("checkout"))
    };
    install_once("python-wheels", &commit, build).map(drop)
}
