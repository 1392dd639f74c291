//! Shows what the libraries searched for and fell back on, when `WAVETAP_LOG` asks for it.

use std::{env, io};

use anyhow::Context;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

const VARIABLE: &str = "WAVETAP_LOG";

pub fn start() -> anyhow::Result<()> {
    let Some(filter) = env::var_os(VARIABLE).filter(|filter| !filter.is_empty()) else { return Ok(()) };
    // A word that is no level would pass for a crate's name, and silently show nothing.
    let filter = filter.to_string_lossy();
    let names_something = |part: &str| part.starts_with("wavetap") || part.parse::<tracing::Level>().is_ok();
    let targets = filter.parse::<Targets>().ok().filter(|_| filter.split(',').all(names_something));
    let targets = targets.with_context(|| {
        format!(
            "{VARIABLE} is {filter:?}; expected a level such as debug, or a list such as wavetap_store=debug"
        )
    })?;
    let lines = tracing_subscriber::fmt::layer().without_time().with_writer(io::stderr);
    Ok(tracing_subscriber::registry().with(lines).with(targets).try_init()?)
}
