//! What a page holds, for the one who is about to pass it on.

use std::collections::BTreeMap;
use std::io::{self, Write};

use serde::{Serialize, Serializer};
use wavetap_core::printable;
use wavetap_store::Verdict;

use super::Omission;
use crate::number::{counted, grouped};

/// So many omitted files are named for each reason; the page lists them all.
const MAX_NAMED: usize = 3;

/// What a [`Page`](super::Page) holds and leaves out.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Contents {
    /// The verdict on each dispatch, in the capture's order.
    pub verdicts: Vec<Verdict>,
    /// The waves that the statistics cover.
    pub waves_traced: u64,
    /// The waves that the timelines draw, wholly or in part.
    pub waves_drawn: u64,
    /// The events of the host's runtimes.
    pub host_events: u64,
    /// The source files whose text is in the page.
    pub embedded: Vec<EmbeddedSource>,
    /// The other source files that the code names.
    pub omitted: Vec<OmittedSource>,
    /// Each limit that was reached, in words.
    pub limits: Vec<String>,
}

/// A source file whose text is in the page.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct EmbeddedSource {
    /// Its path as the compiler recorded it.
    pub path: String,
    /// The file that was read.
    pub file: String,
    /// The length of the text.
    pub bytes: usize,
}

/// A source file whose text is not in the page.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct OmittedSource {
    /// Its path as the compiler recorded it.
    pub path: String,
    /// Why not.
    #[serde(serialize_with = "in_words")]
    pub reason: Omission,
}

fn in_words<S: Serializer>(reason: &Omission, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(reason)
}

impl Contents {
    /// Writes a few lines for a terminal, which name every file that was embedded.
    pub fn write(&self, out: &mut impl Write) -> io::Result<()> {
        writeln!(out, "  {}", self.totals())?;
        for limit in &self.limits {
            writeln!(out, "  {limit}")?;
        }
        if !self.embedded.is_empty() {
            writeln!(out, "embedded the text of {}:", counted(self.embedded.len(), "source file"))?;
        }
        for source in &self.embedded {
            writeln!(out, "  {} ({})", printable(&source.file), counted(source.bytes, "byte"))?;
        }
        self.write_omitted(out)
    }

    fn totals(&self) -> String {
        let waves = counted(self.waves_traced, "traced wave");
        let mut parts = vec![match self.verdicts.len() {
            0 => "no thread trace".to_owned(),
            1 => format!("1 dispatch, {waves}"),
            count => format!("{} dispatches, {waves}", grouped(count)),
        }];
        if self.waves_drawn < self.waves_traced {
            parts.push(format!("{} of them drawn", grouped(self.waves_drawn)));
        }
        parts.extend((self.host_events > 0).then(|| counted(self.host_events, "host event")));
        parts.join(", ")
    }

    fn write_omitted(&self, out: &mut impl Write) -> io::Result<()> {
        let mut by_reason = BTreeMap::<_, Vec<_>>::new();
        for source in self.omitted.iter().filter(|source| source.reason != Omission::Unwanted) {
            by_reason.entry(source.reason).or_default().push(&source.path);
        }
        for (reason, paths) in by_reason {
            writeln!(out, "left out {} ({reason}):", counted(paths.len(), "source file"))?;
            for path in paths.iter().take(MAX_NAMED) {
                writeln!(out, "  {}", printable(path))?;
            }
            if paths.len() > MAX_NAMED {
                writeln!(out, "  and {} more", grouped(paths.len() - MAX_NAMED))?;
            }
        }
        Ok(())
    }
}
