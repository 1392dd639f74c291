//! Outside tools that tests need, installed once under `target/tools`.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;

use crate::shell::{run, workspace};

/// Runs `install` unless `target/tools/NAME` already holds what `recipe` describes.
pub fn install_once(name: &str, recipe: &str, install: impl FnOnce(&Path) -> Result<()>) -> Result<PathBuf> {
    let tools = workspace().join("target/tools");
    fs::create_dir_all(&tools)?;
    let (folder, stamp) = (tools.join(name), tools.join(format!("{name}.recipe")));
    if folder.exists() && fs::read_to_string(&stamp).is_ok_and(|installed| installed == recipe) {
        return Ok(folder);
    }
    let _ = fs::remove_file(&stamp);
    let _ = fs::remove_dir_all(&folder);
    // Tests take the folder's presence to mean that the tool works.
    install(&folder).inspect_err(|_| drop(fs::remove_dir_all(&folder)))?;
    fs::write(stamp, recipe)?;
    Ok(folder)
}

/// A Python virtual environment with these PyPI packages.
pub fn python(name: &str, packages: &[&str]) -> Result<PathBuf> {
    install_once(name, &packages.join(" "), |folder| {
        run(Command::new("python3").args(["-m", "venv"]).arg(folder))?;
        run(Command::new(folder.join("bin/pip")).args(["install", "--quiet"]).args(packages))
    })
}

/// A conda prefix with these conda-forge packages.
pub fn conda(name: &str, packages: &[&str]) -> Result<PathBuf> {
    install_once(name, &packages.join(" "), |folder| {
        let create = ["create", "--yes", "--quiet", "--channel", "conda-forge", "--prefix"];
        run(Command::new("micromamba").args(create).arg(folder).args(packages))
    })
}

/// ROCm packages of a Debian suite, unpacked with all that they need. The machine's own stay as they are.
pub fn debian_rocm(name: &str, suite: &str, packages: &[&str]) -> Result<PathBuf> {
    install_once(name, &format!("{suite} {}", packages.join(" ")), |folder| {
        let script = workspace().join("../shared/tools/debian_rocm.sh");
        run(Command::new("bash").arg(script).arg(folder).arg(suite).args(packages))?;
        // The downloads are as large again as what was unpacked.
        Ok(fs::remove_dir_all(folder.join(".apt"))?)
    })
}
