//! A record of what the driver saw, for tests to read: one line each, after the process id.

use std::fs::{File, OpenOptions};
use std::io::Write;
use std::path::Path;
use std::{fmt, process};

pub struct Journal(File);

impl Journal {
    pub fn open(folder: &Path) -> Self {
        let file = OpenOptions::new().append(true).create(true).open(folder.join("journal"));
        Self(file.expect("WAVETAP_SIM_FOLDER is writable"))
    }

    pub fn note(&self, entry: fmt::Arguments<'_>) {
        // One write, so that the lines of several processes do not mix. Tests of a full disk lose it.
        let _ = (&self.0).write_all(format!("{} {entry}\n", process::id()).as_bytes());
    }
}
