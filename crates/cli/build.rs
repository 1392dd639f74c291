//! Builds the two injected plug-ins with a nested cargo and embeds them, as cargo installs no shared
//! libraries.
//!
//! A build from a published package, for another system, or with `WAVETAP_EMBED_PLUGINS=0` embeds nothing.
//! The command then looks for the plug-ins beside itself.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

/// Each plug-in's folder in `crates/plugins`, and its variant of `launch::Plugin`.
const PLUGINS: [(&str, &str); 2] = [("hsa-tool", "HsaTool"), ("xpti-subscriber", "XptiSubscriber")];

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn main() -> Result<()> {
    let out = PathBuf::from(env::var_os("OUT_DIR").ok_or("cargo sets OUT_DIR")?);
    // Not `env!`: checkouts that share a target folder share this program too.
    let package = PathBuf::from(env::var_os("CARGO_MANIFEST_DIR").ok_or("cargo sets CARGO_MANIFEST_DIR")?);
    let crates = package.parent().ok_or("a crate has a parent folder")?;
    let plugins = crates.join("plugins");
    let mut table = String::new();
    if is_wanted() {
        let present = PLUGINS.iter().filter(|(folder, _)| plugins.join(folder).join("Cargo.toml").is_file());
        for (folder, variant) in present {
            let library = build(&plugins.join(folder), &format!("wavetap_{folder}").replace('-', "_"), &out)?;
            table += &format!("(Plugin::{variant}, include_bytes!({library:?})),");
        }
    }
    Ok(fs::write(out.join("plugins.rs"), format!("&[{table}]"))?)
}

fn is_wanted() -> bool {
    let watched = |name| {
        println!("cargo::rerun-if-env-changed={name}");
        env::var(name).unwrap_or_default()
    };
    let switched_off = watched("WAVETAP_EMBED_PLUGINS") == "0";
    let makes_no_executable = watched("RUSTC_WORKSPACE_WRAPPER").contains("clippy");
    !switched_off && !makes_no_executable && env::var("CARGO_CFG_TARGET_OS").is_ok_and(|os| os == "linux")
}

/// Builds one plug-in, and gives the path of a copy that later builds leave alone.
fn build(package: &Path, library: &str, out: &Path) -> Result<PathBuf> {
    let (target, profile) = (env::var("TARGET")?, env::var("PROFILE")?);
    // The outer cargo has its own folder locked. This one is shared by every run of the script.
    let build_folder = out.ancestors().find(|folder| folder.ends_with("build")).unwrap_or(out);
    let target_folder = build_folder.join("wavetap-plugins");

    let mut cargo = Command::new(env::var_os("CARGO").ok_or("cargo sets CARGO")?);
    cargo.current_dir(package).args(["build", "--lib", "--target", &target]);
    cargo.args((profile == "release").then_some("--release"));
    cargo.env("CARGO_TARGET_DIR", &target_folder).env("CARGO_BUILD_BUILD_DIR", &target_folder);
    // A panic must never take the traced program down, whatever the outer profile says.
    cargo.env("CARGO_PROFILE_RELEASE_PANIC", "unwind").env("CARGO_PROFILE_DEV_PANIC", "unwind");
    if !cargo.stdout(io::stderr()).status()?.success() {
        return Err(
            format!("cannot build {library}; WAVETAP_EMBED_PLUGINS=0 builds wavetap without it").into()
        );
    }

    let built = target_folder.join(target).join(profile).join(format!("lib{library}.so"));
    watch_sources(&fs::read_to_string(built.with_extension("d"))?);
    let copy = out.join(format!("lib{library}.so"));
    fs::copy(built, &copy)?;
    Ok(copy)
}

/// Watches the files of a make rule, `LIBRARY: SOURCE...`, and the manifests and lock file above them.
fn watch_sources(rule: &str) {
    let rule = rule.replace("\\ ", "\0");
    let sources = rule.split_whitespace().skip(1).map(|source| PathBuf::from(source.replace('\0', " ")));
    for source in sources {
        let crate_and_workspace = source.ends_with("src/lib.rs").then(|| source.ancestors().skip(2).take(4));
        let folders = crate_and_workspace.into_iter().flatten();
        let manifests = folders.flat_map(|folder| ["Cargo.toml", "Cargo.lock"].map(|name| folder.join(name)));
        for file in manifests.chain([source.clone()]).filter(|file| file.is_file()) {
            println!("cargo::rerun-if-changed={}", file.display());
        }
    }
}
