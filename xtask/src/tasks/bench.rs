//! Times the decoder.

use std::ffi::OsString;

use crate::shell::{cargo, run};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Time the decoder and `wavetap stats`
    #[command(disable_help_flag = true)]
    Bench {
        #[arg(allow_hyphen_values = true, trailing_var_arg = true)]
        arguments: Vec<OsString>,
    },
}

impl Command {
    pub fn run(self) -> anyhow::Result<()> {
        let Self::Bench { arguments } = self;
        run(cargo().args(["build", "--release", "--workspace"]))?;
        run(std::process::Command::new(crate::shell::target().join("release/xtask-bench")).args(arguments))
    }
}
