//! The plug-ins that the build script has embedded, and what to do when a program cannot run under them.

use std::io;

use wavetap::launch::{Error, Plugin, Plugins};

use crate::status::Advise;

const EMBEDDED: &[(Plugin, &[u8])] = include!(concat!(env!("OUT_DIR"), "/plugins.rs"));

/// The plug-ins of this build.
pub const PLUGINS: Plugins = Plugins::embedded(EMBEDDED);

/// Adds the remedy to a failure to launch a program.
pub fn advise<T>(result: Result<T, Error>) -> anyhow::Result<T> {
    let advice = match &result {
        Err(Error::MissingPlugin { .. }) => {
            "install wavetap with `cargo install --path` or `--git`, which embeds the plug-ins, or set \
             WAVETAP_PLUGIN_DIR to a folder that holds them"
        }
        Err(Error::Unpack { .. } | Error::CommaInPath(_)) => {
            "set XDG_CACHE_HOME to a folder of your own from which code may run"
        }
        Err(Error::Run { cause, .. }) if cause.kind() == io::ErrorKind::NotFound => {
            "a program in this folder needs ./ before its name; variables go before wavetap, not after --"
        }
        Err(Error::Output { .. }) => "choose another folder with -o",
        _ => return Ok(result?),
    };
    result.advise(advice)
}
