//! The viewer, in headless Chromium. Its sources are type-checked and linted first.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use crate::shell::{output, run, workspace};
use crate::tools::install_once;

pub fn prepare() -> Result<()> {
    output(Command::new("chromium").arg("--version"))?;
    let web = workspace().join("crates/report/web");
    let modules = install_packages(&web)?.join("node_modules");
    let check = |tool: &str, arguments: &[&str]| {
        let mut command = Command::new(modules.join(".bin").join(tool));
        run(command.args(arguments).current_dir(&web).env("NODE_PATH", &modules))
            .with_context(|| format!("the viewer's sources do not pass {tool}"))
    };
    check("tsc", &["--project", "."])?;
    check("tsc", &["--project", "tests"])?;
    check("eslint", &["--max-warnings=0", "."])?;
    check("prettier", &["--check", "--log-level=warn", "."])
}

fn install_packages(web: &Path) -> Result<PathBuf> {
    install_once("browser", &fs::read_to_string(web.join("package-lock.json"))?, |folder| {
        fs::create_dir_all(folder)?;
        for file in ["package.json", "package-lock.json"] {
            fs::copy(web.join(file), folder.join(file))?;
        }
        run(Command::new("npm")
            .args(["ci", "--ignore-scripts", "--no-audit", "--no-fund"])
            .current_dir(folder))
    })
}
