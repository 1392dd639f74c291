//! Reads what a profiler has decoded already: rocprofv3's `ui_output_*`, rocprofv2's `*_ui`, or totals alone.

mod files;
mod index;
mod listing;
mod occupancy;
mod replay;
mod rocprofv2;
mod table;

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use serde::de::DeserializeOwned;
use wavetap_core::{Generation, Pc, Target};

pub(crate) use self::index::Contents;
use self::index::INDEX_FILE;
use self::listing::{CODE_FILE, Listed, Rows};
pub(crate) use self::listing::{Listings, is_listing};
pub(crate) use self::table::is_totals_table;
use crate::program::SourceCopies;
use crate::tree::Folder;
use crate::{Error, Extent, Note, Program, text};

/// What rocprofv3 summed for one instruction, in cycles.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct RecordedTotals {
    /// The instruction.
    pub pc: Pc,
    /// Executions. Later writers count a gfx9 `s_barrier` twice.
    pub hits: u64,
    /// Durations, stalls included.
    pub latency: i64,
    /// Stalls; 0 in the early form, which lacks the column.
    pub stall: i64,
    /// Gaps before it; 0 in the early form.
    pub idle: i64,
}

/// Where a profiler's output is.
#[derive(Clone, Debug)]
pub(crate) enum Output {
    Directory(Folder),
    /// A `stats_*.csv`.
    Table(Extent),
}

impl Output {
    pub fn folder(&self) -> Option<&Folder> {
        match self {
            Self::Directory(folder) => Some(folder),
            Self::Table(_) => None,
        }
    }

    pub fn path(&self) -> &Path {
        match self {
            Self::Directory(folder) => folder.path(),
            Self::Table(file) => file.path(),
        }
    }

    /// The counters that it names, for the raw traces beside it. They can do without.
    pub fn counter_names(&self) -> Vec<String> {
        let index = self.index().inspect_err(|error| tracing::debug!("no names for counters: {error}"));
        index.ok().flatten().map(|index| index.counter_names).unwrap_or_default()
    }

    fn index(&self) -> Result<Option<files::Index>, Error> {
        self.folder()
            .and_then(|folder| folder.file(INDEX_FILE))
            .map(|file| text::read_json(&file))
            .transpose()
    }
}

/// A profiler's output. It keeps little, as there may be thousands: each replay reads the files again.
#[derive(Debug)]
pub(crate) struct Directory {
    pub output: Output,
    pub counter_names: Vec<String>,
    pub engines: Vec<u32>,
    /// The entry points of the kernels that ran.
    pub entries: BTreeSet<Pc>,
    /// The bytes of its wave files.
    pub size: u64,
    /// The profiler's own sums, if there are no wave files or some are missing.
    pub totals: Option<Vec<RecordedTotals>>,
    /// It has totals, and lists no waves.
    pub is_totals_only: bool,
    is_rocprofv2: bool,
    listed: Arc<Listed>,
}

impl Directory {
    /// `targets` are what the files around it and the user say of the GPU, the better word first.
    pub fn open(
        output: &Output,
        targets: [Option<Target>; 2],
        listings: &Listings,
    ) -> Result<(Self, Program), Error> {
        let index = output.index()?;
        if index.as_ref().is_some_and(|index| index.thread_trace == Some(false)) {
            return Err(Error::PcSampling { path: output.path().to_owned() });
        }
        let Rows { rows, totals, is_rocprofv2 } = match output {
            Output::Directory(folder) => Rows::of_directory(folder, index.as_ref())?,
            Output::Table(file) => table::read(file)?,
        };
        let listed = listings.share(rows);
        let generation = generation(output, index.as_ref(), targets, &listed)?;
        let target = targets.into_iter().flatten().find(|target| target.generation() == generation);
        let program = Program::of_text(generation, target, listed.text.clone())
            .with_source_copies(SourceCopies::new(None, output.folder().cloned()));

        let lists_no_waves = |index: &files::Index| index.waves().all(|(_, waves)| waves.is_empty());
        let is_totals_only = index.as_ref().is_none_or(|index| lists_no_waves(index) && !totals.is_empty());
        let counter_names = index.as_ref().map(|index| index.counter_names.clone()).unwrap_or_default();
        let contents =
            output.folder().zip(index).map(|(folder, index)| Contents::new(folder, index, &listed));
        let contents = contents.unwrap_or_default();
        let totals = (is_totals_only || contents.missing_waves > 0).then_some(totals);
        let totalled_functions = totals.iter().flatten().filter_map(|row| listed.text.function(row.pc));
        let entries = match contents.entries() {
            entries if entries.is_empty() => totalled_functions.map(|function| function.start).collect(),
            entries => entries,
        };
        let (output, engines, size) =
            (output.clone(), contents.engines.keys().copied().collect(), contents.size());
        let directory = Self {
            output,
            counter_names,
            engines,
            entries,
            size,
            totals,
            is_totals_only,
            is_rocprofv2,
            listed,
        };
        Ok((directory, program))
    }

    /// Reads its index again, for one replay of all engines.
    pub fn contents(&self) -> Contents {
        match (self.output.folder(), self.output.index()) {
            (Some(folder), Ok(Some(index))) => Contents::new(folder, index, &self.listed),
            (_, index) => Contents::failed(index.err()),
        }
    }

    /// Whether it has neither waves nor totals.
    pub fn is_empty(&self) -> bool {
        self.size == 0 && self.totals.as_ref().is_none_or(Vec::is_empty)
    }

    pub fn note(&self) -> Note {
        if self.is_rocprofv2 { Note::DecodedByRocprofv2 } else { Note::AlreadyDecoded }
    }
}

fn read_if_present<T: DeserializeOwned + Default>(file: Option<Extent>) -> Result<T, Error> {
    file.map_or_else(
        || Ok(T::default()),
        |file| text::read_json::<Option<T>>(&file).map(Option::unwrap_or_default),
    )
}

/// An index names a family or several; the GPU, or else the instructions, decide among those.
fn generation(
    output: &Output,
    index: Option<&files::Index>,
    targets: [Option<Target>; 2],
    listed: &Listed,
) -> Result<Generation, Error> {
    const GENERATIONS: [Generation; 5] =
        [Generation::Gfx9, Generation::Gfx10, Generation::Gfx11, Generation::Gfx12, Generation::Gfx1250];
    let is_possible = |generation: &Generation| match index.map(|index| (index.gfxip, index.gfxv.as_deref()))
    {
        Some((Some(gfxip), _)) => generation.major() == gfxip,
        Some((None, Some("vega"))) => *generation == Generation::Gfx9,
        Some((None, Some("navi"))) => *generation != Generation::Gfx9,
        Some((None, _)) => false,
        None => true,
    };
    let said = targets.into_iter().flatten().map(Target::generation).chain([listed.generation]);
    said.chain(GENERATIONS).find(is_possible).ok_or_else(|| {
        let found = index.and_then(|index| index.gfxip).map_or("none".to_owned(), |gfxip| gfxip.to_string());
        Error::malformed(
            &output.path().join(INDEX_FILE),
            format_args!("expected gfxip 9 to 12, found {found}"),
        )
    })
}

fn code_file(folder: &Folder) -> Result<Extent, Error> {
    folder.needed_file(CODE_FILE)
}
