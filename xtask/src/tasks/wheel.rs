//! Builds the Python package.

use std::path::Path;
use std::process::Command as Process;

use anyhow::Result;

use crate::shell::{run, target, without_our_cargo_variables, workspace};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Build the Python wheel, with the command and its plug-ins, into target/wheels
    Wheel {
        /// The cargo profile to build with
        #[arg(long, default_value = "release")]
        profile: String,
    },
}

impl Command {
    pub fn run(self) -> Result<()> {
        let Self::Wheel { profile } = self;
        build(&profile, &target(), &target().join("wheels"))
    }
}

pub fn build(profile: &str, target: &Path, folder: &Path) -> Result<()> {
    let tools = crate::tools::python("maturin", &["maturin"])?;
    let mut maturin = builder(&tools.join("bin/maturin"), target);
    run(maturin.args(["build", "--profile", profile, "--out"]).arg(folder))
}

/// A program that will run cargo for a wheel, in the folder `target`.
pub fn builder(program: &Path, target: &Path) -> Process {
    let mut builder = without_our_cargo_variables(Process::new(program));
    builder.current_dir(workspace()).env("CARGO_TARGET_DIR", target).env("WAVETAP_EMBED_PLUGINS", "1");
    builder
}
