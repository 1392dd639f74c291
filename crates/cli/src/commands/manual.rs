//! Shell completions and man pages, made from the same definitions as `--help`.

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Context;
use clap::CommandFactory;
use clap_complete::Shell;
use wavetap::report::atomic::Staging;
use wavetap::report::overwrite::Kind;

use crate::{destination, output};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Print a script that completes wavetap's commands and flags in a shell
    Completions {
        /// The shell
        shell: Shell,
    },
    /// Write a man page for each command
    #[command(hide = true)]
    ManPages {
        /// The folder to write them into
        #[arg(value_parser = destination::folder())]
        folder: PathBuf,
    },
}

impl Command {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let mut wavetap = crate::Arguments::command();
        match self {
            Self::Completions { shell } => {
                // Into memory first, as the generator panics on a closed pipe.
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut wavetap, "wavetap", &mut script);
                output::print(|out, _| out.write_all(&script))?;
            }
            Self::ManPages { folder } => {
                let staging = destination::into_folder(|| Staging::new(&folder))?;
                clap_mangen::generate_to(wavetap, staging.path())
                    .with_context(|| format!("cannot write man pages to {}", folder.display()))?;
                destination::into_folder(|| staging.commit_checked(Kind::Text))?;
            }
        }
        Ok(ExitCode::SUCCESS)
    }
}
