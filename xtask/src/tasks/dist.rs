//! Builds the release archive.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command as Process;

use anyhow::{Context, Result};
use serde_json::Value;

use crate::shell::{cargo, output, run, workspace};

/// Each crate's folder, and where what it builds goes in the archive.
const PRODUCTS: [(&str, &str); 4] = [
    ("cli", "bin/wavetap"),
    ("hsa-tool", "lib/libwavetap_hsa_tool.so"),
    ("xpti-subscriber", "lib/libwavetap_xpti_subscriber.so"),
    ("decoder-abi", "lib/librocprof-trace-decoder.so"),
];

/// Programs that were linked against AMD's decoder ask for it under this name.
const DECODER_SONAME: &str = "lib/librocprof-trace-decoder.so.0.2";

const COMPLETIONS: [(&str, &str); 3] = [
    ("bash", "share/bash-completion/completions/wavetap"),
    ("fish", "share/fish/vendor_completions.d/wavetap.fish"),
    ("zsh", "share/zsh/site-functions/_wavetap"),
];

/// Files and folders of the checkout, and where they go.
const COPIES: [(&str, &str); 4] = [
    ("crates/plugins/decoder-abi/include", "include"),
    ("docs", "share/doc/wavetap/docs"),
    ("LICENSE", "share/doc/wavetap/LICENSE"),
    ("README.md", "share/doc/wavetap/README.md"),
];

#[derive(clap::Subcommand)]
pub enum Command {
    /// Pack the command, libraries, header, completions and manual into an archive in target/dist
    Dist {
        /// The cargo profile to build with
        #[arg(long, default_value = "release")]
        profile: String,
    },
}

impl Command {
    pub fn run(self) -> Result<()> {
        let Self::Dist { profile } = self;
        let target = workspace().join("target");
        println!("{}", archive(&profile, &target, &target.join("dist"))?.display());
        Ok(())
    }
}

/// Writes `wavetap-VERSION-ARCH-linux.tar.gz` into `folder`. It holds one folder, laid out as a prefix.
pub fn archive(profile: &str, target: &Path, folder: &Path) -> Result<PathBuf> {
    let name = format!("wavetap-{}-{}-linux", env!("CARGO_PKG_VERSION"), std::env::consts::ARCH);
    let staging = tempfile::tempdir()?;
    let prefix = staging.path().join(&name);
    add_products(profile, target, &prefix)?;
    run(Process::new("ln").args(["-s", "librocprof-trace-decoder.so"]).arg(prefix.join(DECODER_SONAME)))?;
    add_manual(&prefix)?;
    for (source, destination) in COPIES {
        copy(&workspace().join(source), &prefix.join(destination))?;
    }

    fs::create_dir_all(folder)?;
    let archive = folder.join(format!("{name}.tar.gz"));
    let mut tar = Process::new("tar");
    tar.args(["--create", "--gzip", "--sort=name", "--owner=0", "--group=0", "--mode=go=u-w", "--file"]);
    run(tar.arg(&archive).arg("--directory").arg(staging.path()).arg(name))?;
    Ok(archive)
}

fn add_products(profile: &str, target: &Path, prefix: &Path) -> Result<()> {
    let mut build = cargo();
    build.args(["build", "--profile", profile, "--message-format=json-render-diagnostics"]);
    build.arg("--target-dir").arg(target);
    build.args(PRODUCTS.map(|(folder, _)| format!("--package=wavetap-{folder}")));
    // The command finds them in ../lib, so it needs no copy of its own and no cache folder.
    let messages = output(build.env("WAVETAP_EMBED_PLUGINS", "0"))?;
    let messages = Vec::from_iter(messages.lines().filter_map(|line| serde_json::from_str(line).ok()));
    for (folder, destination) in PRODUCTS {
        let built = messages.iter().find_map(|message| product(message, folder));
        copy(built.with_context(|| format!("cargo built nothing for {folder}"))?, &prefix.join(destination))?;
    }
    Ok(())
}

/// The executable or shared library that one of cargo's messages announces for a crate.
fn product<'a>(message: &'a Value, folder: &str) -> Option<&'a Path> {
    let is_the_crate = Path::new(message["manifest_path"].as_str()?).parent()?.ends_with(folder);
    let library =
        message["filenames"].as_array()?.iter().filter_map(Value::as_str).find(|file| file.ends_with(".so"));
    message["executable"].as_str().or(library).filter(|_| is_the_crate).map(Path::new)
}

fn add_manual(prefix: &Path) -> Result<()> {
    let wavetap = || Process::new(prefix.join("bin/wavetap"));
    for (shell, destination) in COMPLETIONS {
        let destination = prefix.join(destination);
        create_parent(&destination)?;
        fs::write(destination, output(wavetap().args(["completions", shell]))?)?;
    }
    run(wavetap().arg("man-pages").arg(prefix.join("share/man/man1")))
}

fn copy(source: &Path, destination: &Path) -> Result<()> {
    if source.is_dir() {
        return fs::read_dir(source)?.try_for_each(|entry| {
            let name = entry?.file_name();
            copy(&source.join(&name), &destination.join(&name))
        });
    }
    create_parent(destination)?;
    fs::copy(source, destination).map(drop).with_context(|| format!("cannot copy {}", source.display()))
}

fn create_parent(file: &Path) -> Result<()> {
    Ok(file.parent().map_or(Ok(()), fs::create_dir_all)?)
}
