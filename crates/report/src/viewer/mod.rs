//! The viewer: one HTML file that opens offline and makes no request.
//!
//! Its statistics always cover every traced wave. Its timeline draws at most
//! [`Options::max_instructions`], and the page says when that is not all of them.
//!
//! ```no_run
//! use wavetap_report::atomic::write_file;
//! use wavetap_report::viewer::{Options, Page};
//! use wavetap_store::Capture;
//!
//! let capture = Capture::open(&["runs".into()], &wavetap_store::Options::default())?;
//! let page = Page::new(&capture, &Options::default());
//! write_file("report.html".as_ref(), |out| page.write(out))?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod allowance;
mod causes;
mod charts;
mod code;
mod columns;
mod contents;
mod diff;
mod document;
mod facts;
mod host;
mod model;
mod profile;
mod recorder;
mod script;
mod timeline;
mod waves;

use std::collections::HashMap;
use std::io::{self, Write};

use rayon::prelude::*;
use wavetap_analyze::explain::explain;
use wavetap_store::{Capture, Dispatch, Labels};

use self::allowance::Budget;
use self::code::Interner;
pub use self::contents::{Contents, EmbeddedSource, OmittedSource};
pub use self::diff::{DiffPage, DiffPair};
use self::document::{Blob, Blobs};
use self::model::{DispatchEntry, Embedded, Index, SourceFile};
use self::profile::Profile;
use crate::explain::kernel_name;
use crate::number::{counted, grouped};
use crate::sources::{Finder, Wanted};
pub use crate::sources::{InvalidSourceMap, Omission, SourceMap};

/// So many explanations are held at a time. It is fixed, so that a page does not depend on the number of threads.
const BATCH: usize = 32;

/// What goes into a page.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// Whether to embed the text of source files. File names and line numbers are there either way.
    pub source_text: bool,
    /// Where sources have moved to. The first map that leads to a file is used.
    pub source_maps: Vec<SourceMap>,
    /// The most executed instructions that the timelines of all dispatches draw together.
    pub max_instructions: u64,
}

impl Default for Options {
    fn default() -> Self {
        Self { source_text: true, source_maps: Vec::new(), max_instructions: 3_000_000 }
    }
}

/// A page that is ready to be written.
#[derive(Debug)]
pub struct Page {
    index: Index,
    blobs: Blobs,
    contents: Contents,
}

impl Page {
    /// How many times [`Page::new`] decodes each trace: to explain it, and to record the timeline.
    pub const PASSES: u64 = 2;

    /// The page of a capture's dispatches and host events.
    pub fn new(capture: &Capture, options: &Options) -> Self {
        let index = Index {
            version: env!("CARGO_PKG_VERSION"),
            warnings: capture.problems.iter().map(ToString::to_string).collect(),
            ..Index::default()
        };
        let mut page = Self { index, blobs: Blobs::default(), contents: Contents::default() };
        let files = page.add_dispatches(&capture.dispatches, options.max_instructions);
        page.add_sources(files, options);
        page.contents.host_events = host::add(&mut page.index, &capture.host_logs);
        page.contents.limits = page.index.limits.clone();
        page
    }

    /// What the page holds and leaves out.
    pub fn contents(&self) -> &Contents {
        &self.contents
    }

    /// Writes the HTML.
    pub fn write(&self, out: &mut impl Write) -> io::Result<()> {
        document::write(out, &Blob::of_json(&self.index), &self.blobs)
    }

    /// Returns the source files that they name.
    fn add_dispatches(&mut self, dispatches: &[Dispatch], max_instructions: u64) -> Vec<Wanted> {
        let profiles = profiles(dispatches, max_instructions);
        if profiles.iter().any(|profile| !profile.is_whole) {
            let executed = profiles.iter().map(|profile| profile.executed).fold(0, u64::saturating_add);
            self.index.limits.push(wave_limit(max_instructions, executed));
        }
        let labels = Labels::new(dispatches.iter().map(Dispatch::origin));
        let mut files = Interner::default();
        for (profile, dispatch) in profiles.into_iter().zip(dispatches) {
            self.contents.waves_traced += profile.waves_traced;
            self.contents.waves_drawn += profile.waves_drawn;
            self.contents.verdicts.push(profile.verdict);
            self.index.dispatches.push(DispatchEntry {
                name: kernel_name(profile.kernel.as_deref()),
                kernel: profile.kernel.unwrap_or_default(),
                label: labels.of(dispatch.origin()),
                waves: profile.waves_traced,
                wave_cycles: profile.wave_cycles,
                duration: profile.duration,
                limit: profile.limit,
                details: self.blobs.add(profile.details),
                executions: self.blobs.add(profile.executions),
                sources: profile.files.into_iter().map(|file| files.index(file)).collect(),
            });
        }
        files.items
    }

    fn add_sources(&mut self, files: Vec<Wanted>, options: &Options) {
        let mut finder = Finder::new(&options.source_maps);
        // Each decoded directory has its own copy of a file, and they are usually all the same.
        let mut blob_of_text = HashMap::new();
        for wanted in files {
            let found = if options.source_text { finder.find(&wanted) } else { Err(Omission::Unwanted) };
            let path = wanted.path;
            let (embedded, absence) = match found {
                Ok(found) => {
                    let (from, bytes) = (found.file.display().to_string(), found.text.len());
                    let add = |text: &String| self.blobs.add(Blob::of_bytes([text.as_bytes()]));
                    let blob = *blob_of_text.entry(found.text).or_insert_with_key(add);
                    self.contents.embedded.push(EmbeddedSource {
                        path: path.clone(),
                        file: from.clone(),
                        bytes,
                    });
                    (Some(Embedded { from, bytes, blob }), None)
                }
                Err(reason) => {
                    self.contents.omitted.push(OmittedSource { path: path.clone(), reason });
                    (None, Some(reason.to_string()))
                }
            };
            self.index.sources.push(SourceFile { path, embedded, absence });
        }
    }
}

/// In the order of the dispatches. The small traces go first, so that the large ones get what they leave.
fn profiles(dispatches: &[Dispatch], max_instructions: u64) -> Vec<Profile> {
    let mut smallest_first = Vec::from_iter(dispatches.iter().enumerate());
    smallest_first.sort_by_key(|(_, dispatch)| dispatch.size());
    let mut budget = Budget { instructions: max_instructions, dispatches: dispatches.len() };
    let mut profiles = Vec::new();
    for batch in smallest_first.chunks(BATCH) {
        let explanations: Vec<_> = batch.par_iter().map(|(_, dispatch)| explain(dispatch)).collect();
        let needs = explanations.iter().map(|one| if one.totals_only { 0 } else { one.waves.instructions });
        let jobs = (batch, &explanations, budget.share(&Vec::from_iter(needs))).into_par_iter();
        profiles.par_extend(jobs.map(|(&(index, dispatch), explanation, allowance)| {
            (index, Profile::new(dispatch, explanation, allowance))
        }));
    }
    profiles.sort_by_key(|&(index, _)| index);
    profiles.into_iter().map(|(_, profile)| profile).collect()
}

fn wave_limit(most: u64, executed: u64) -> String {
    format!(
        "the timelines draw at most {} of {}, shared evenly among dispatches: first the engine of the slowest \
         wave, from its start, then other whole engines; the statistics cover all waves",
        grouped(most),
        counted(executed, "executed instruction"),
    )
}
