//! Where a command's `-o` leads. Every command that writes a file comes through here.

use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

use anyhow::anyhow;
use clap::builder::{PathBufValueParser, TypedValueParser};
use wavetap::report::atomic::{self, WriteError};
use wavetap::report::overwrite::{self, Kind, Refusal};

use crate::status::{self, Advise};
use crate::{input, output};

const STANDARD_OUTPUT: &str = "-";
const AFTER_REFUSAL: &str = "write somewhere else, or move it away first";

/// Parses the name of a folder to write.
pub fn folder() -> impl TypedValueParser<Value = PathBuf> {
    PathBufValueParser::new().try_map(|path| check_folder(&path).map(|()| path))
}

pub fn check_folder(path: &Path) -> Result<(), &'static str> {
    if path.as_os_str() == STANDARD_OUTPUT {
        return Err("a folder cannot go to standard output; for one that is named -, write ./-");
    }
    Ok(())
}

/// The code objects that options name.
pub fn code_files(options: &input::Options) -> impl Iterator<Item = &PathBuf> {
    options.code.iter().map(|(_, file)| file).chain(options.code_at.iter().map(|(_, file)| file))
}

/// A place for one file.
pub struct File<'a> {
    /// None for standard output.
    path: Option<&'a Path>,
    kind: Kind,
}

impl<'a> File<'a> {
    /// Refuses a place where something would be lost, before any work is done.
    pub fn new(path: &'a Path, kind: Kind, input: &input::Arguments) -> anyhow::Result<Self> {
        Self::apart_from(path, kind, input.paths.iter().chain(code_files(&input.options)).cloned())
    }

    /// The same for a command that names its inputs in its own way.
    pub fn apart_from(
        path: &'a Path,
        kind: Kind,
        inputs: impl Iterator<Item = PathBuf>,
    ) -> anyhow::Result<Self> {
        prepare()?;
        let file = Self { path: Some(path).filter(|path| path.as_os_str() != STANDARD_OUTPUT), kind };
        if file.path.is_none() && kind != Kind::Page && io::stdout().is_terminal() {
            return Err(status::usage("will not write binary data to a terminal"))
                .advise("redirect the output, or give -o a file");
        }
        file.spare(inputs)?;
        Ok(file)
    }

    /// Refuses it if it is among these further inputs.
    pub fn spare(&self, inputs: impl Iterator<Item = PathBuf>) -> anyhow::Result<()> {
        let Some(path) = self.path else { return Ok(()) };
        overwrite::check(path, self.kind, &Vec::from_iter(inputs)).advise(AFTER_REFUSAL)
    }

    /// Gives the path, unless an account of it on standard output could become part of what was written.
    pub fn write(
        &self,
        fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> anyhow::Result<Option<&Path>> {
        let Some(path) = self.path else { return output::print(|out, _| fill(out)).map(|()| None) };
        advised(
            atomic::write_file(path, |out| fill(out)),
            "give -o a file in a writable folder with free space",
        )?;
        Ok(Some(path).filter(|path| path.is_file()))
    }
}

/// Runs what writes into a folder, and tells the user what to do if that fails or is refused.
pub fn into_folder<T>(write: impl FnOnce() -> Result<T, WriteError>) -> anyhow::Result<T> {
    prepare()?;
    advised(write(), "name a writable folder with free space")
}

/// Only a command that writes files watches for signals: those that run a program pass them on.
fn prepare() -> anyhow::Result<()> {
    #[cfg(unix)]
    crate::interrupt::clean_up_first()?;
    Ok(())
}

fn advised<T>(outcome: Result<T, WriteError>, advice: &str) -> anyhow::Result<T> {
    outcome.or_else(|error| match Refusal::behind(&error.source) {
        Some(refusal) => Err(anyhow!("{refusal}")).advise(AFTER_REFUSAL),
        None => Err(error).advise(advice),
    })
}
