//! wavetap as users get it: from `cargo install --git`, and from the archive.

use std::env;
use std::path::Path;
use std::process::Command;

use anyhow::Result;

use crate::shell::{cargo, output, run, workspace};
use crate::tasks::dist;
use crate::tools::install_once;

/// Set to `dev` for a quicker try.
const PROFILE_VARIABLE: &str = "WAVETAP_INSTALL_PROFILE";

pub fn prepare() -> Result<()> {
    super::runtime::prepare()?;
    let profile = env::var(PROFILE_VARIABLE).unwrap_or_else(|_| "release".to_owned());
    let repository = workspace().join("target/snapshot.git");
    let commit = snapshot(&repository)?;
    let install = |folder: &Path| {
        // New each time: cargo takes the files of a git checkout to be unchanged, so it would reuse whatever
        // was built here from other sources. The archive has the same sources, and can share it.
        let target = tempfile::tempdir_in(workspace().join("target"))?;
        install_from_git(&repository, &profile, target.path(), &folder.join("git"))?;
        let archive = dist::archive(&profile, target.path(), folder)?;
        let mut tar = Command::new("tar");
        tar.args(["--extract", "--strip-components=1", "--one-top-level=archive", "--file"]);
        run(tar.arg(archive).current_dir(folder))
    };
    install_once("install", &format!("{commit} {profile}"), install).map(drop)
}

/// Commits the working tree, with its uncommitted changes, to a repository of its own.
///
/// The same files give the same commit, so that nothing is built twice.
pub fn snapshot(repository: &Path) -> Result<String> {
    let git = |arguments: &[&str]| {
        let mut git = Command::new("git");
        git.current_dir(workspace()).env("GIT_DIR", repository).env("GIT_WORK_TREE", workspace());
        git.env("GIT_INDEX_FILE", repository.join("index"));
        for role in ["AUTHOR", "COMMITTER"] {
            let identity = [("NAME", "xtask"), ("EMAIL", ""), ("DATE", "2000-01-01T00:00:00Z")];
            git.envs(identity.map(|(field, value)| (format!("GIT_{role}_{field}"), value)));
        }
        output(git.args(arguments)).map(|text| text.trim().to_owned())
    };
    git(&["init", "--quiet"])?;
    git(&["add", "--all"])?;
    let commit = git(&["commit-tree", "--no-gpg-sign", "-m", "Snapshot", &git(&["write-tree"])?])?;
    git(&["update-ref", "HEAD", &commit])?;
    Ok(commit)
}

fn install_from_git(repository: &Path, profile: &str, target: &Path, root: &Path) -> Result<()> {
    let mut install = cargo();
    install.args(["install", "--locked", "--profile", profile, "--git"]);
    install.arg(format!("file://{}", repository.display())).arg("wavetap-cli").arg("--root").arg(root);
    install.arg("--target-dir").arg(target);
    run(install.env("WAVETAP_EMBED_PLUGINS", "1"))
}
