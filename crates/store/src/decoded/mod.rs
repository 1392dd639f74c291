//! Reads a `ui_output_*` directory, which rocprofv3 has decoded already.

mod files;
mod occupancy;
mod replay;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde_json::Value;
use wavetap_core::{Generation, Pc, Target};
use wavetap_decode::Occupancy;

use crate::program::{SourceCopies, TextListing, TextRow};
use crate::{Doubt, Error, Extent, Program, text};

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

/// The index of a directory. Waves stay on disk until they are replayed.
#[derive(Debug)]
pub(crate) struct Directory {
    pub path: PathBuf,
    pub counter_names: Vec<String>,
    pub totals: Vec<RecordedTotals>,
    pub engines: BTreeMap<u32, EngineFiles>,
    pub doubts: Vec<Doubt>,
    pcs_by_line_number: HashMap<i64, Pc>,
    realtime: files::Realtime,
}

#[derive(Debug, Default)]
pub(crate) struct EngineFiles {
    /// In the order in which the waves began.
    pub waves: Vec<PathBuf>,
    pub occupancy: Vec<Occupancy>,
    other_simd: Vec<PathBuf>,
    shader_data: Vec<PathBuf>,
}

impl Directory {
    pub fn open(path: &Path, target: Option<Target>) -> Result<(Self, Program), Error> {
        let index_path = path.join("filenames.json");
        let index: files::Index = text::read_json(&index_path)?;
        let generation = generation(index.gfxip, target).ok_or_else(|| {
            Error::malformed(&index_path, format_args!("expected gfxip 9 to 12, found {}", index.gfxip))
        })?;
        let mut directory = Self {
            path: path.to_owned(),
            counter_names: index.counter_names.clone(),
            totals: Vec::new(),
            engines: BTreeMap::new(),
            doubts: Vec::new(),
            pcs_by_line_number: HashMap::new(),
            realtime: files::Realtime::default(),
        };
        let rows = directory.read_code()?;
        directory.add_files(index);
        directory.add_occupancy(&rows);
        directory.realtime = directory.read_optional("realtime.json");

        let target = target.filter(|target| target.generation() == generation);
        Ok((
            directory,
            Program::of_text(generation, target, TextListing::new(rows))
                .with_source_copies(Self::source_copies(path)),
        ))
    }

    /// The counters that the directory at `path` names, for the raw traces beside it.
    pub fn counter_names(path: &Path) -> Vec<String> {
        let index = text::read_json::<files::Index>(&path.join("filenames.json"));
        index.map(|index| index.counter_names).unwrap_or_default()
    }

    /// The source files that were copied into the directory at `path`.
    pub fn source_copies(path: &Path) -> SourceCopies {
        let mut copies = SourceCopies::default();
        collect_copies(
            path,
            &text::read_json(&path.join("snapshots.json")).unwrap_or_default(),
            "",
            &mut copies,
        );
        copies
    }

    pub fn size(&self) -> u64 {
        self.engines.values().flat_map(|engine| &engine.waves).map(|path| Extent::file(path).size()).sum()
    }

    /// The entry points of the kernels that ran.
    pub fn entries(&self) -> BTreeSet<Pc> {
        self.engines.values().flat_map(|engine| &engine.occupancy).filter_map(|record| record.entry).collect()
    }

    /// A damaged side file is a doubt, and a missing one is normal.
    fn read_optional<T: DeserializeOwned + Default>(&mut self, name: &str) -> T {
        read_if_present(&self.path.join(name)).unwrap_or_else(|error| {
            self.doubts.push(Doubt::from(&error));
            T::default()
        })
    }

    fn read_code(&mut self) -> Result<Vec<TextRow>, Error> {
        let path = self.path.join("code.json");
        let mut rows = Vec::new();
        for (index, row) in text::read_json::<files::Code>(&path)?.code.iter().enumerate() {
            let (line_number, row, totals) = code_row(row).ok_or_else(|| {
                Error::malformed(
                    &path,
                    format_args!("row {index}: expected an instruction and 7 or 9 more columns"),
                )
            })?;
            if row.heading().is_none() {
                self.pcs_by_line_number.insert(line_number, row.pc);
                self.totals.push(totals);
            }
            rows.push(row);
        }
        Ok(rows)
    }

    fn add_files(&mut self, index: files::Index) {
        // A file counts once, however often the index names it.
        let mut named = BTreeSet::new();
        let mut new_files = |entries: Vec<Vec<Value>>| -> Vec<PathBuf> {
            let paths = entries.iter().filter_map(|entry| own_file(&self.path, entry.first()?.as_str()?));
            paths.filter(|path| named.insert(path.clone())).collect()
        };
        let mut missing = 0;
        for (engine, simds) in index.wave_filenames.into_iter().flatten() {
            let slots = simds.into_iter().flatten().flat_map(|(_, slots)| slots).flatten();
            let mut entries: Vec<_> =
                slots.flat_map(|(_, waves)| waves).flatten().map(|(_, entry)| entry).collect();
            entries.sort_by_key(|entry| entry.get(1).and_then(Value::as_i64));
            let listed = entries.len();
            let present: Vec<_> = new_files(entries).into_iter().filter(|file| file.exists()).collect();
            missing += (listed - present.len()) as u64;
            self.engines.entry(engine).or_default().waves = present;
        }
        for (engine, entries) in index.other_simd_filenames.into_iter().flatten() {
            self.engines.entry(engine).or_default().other_simd = new_files(entries.unwrap_or_default());
        }
        for (engine, entries) in index.shaderdata_filenames.into_iter().flatten() {
            self.engines.entry(engine).or_default().shader_data = new_files(entries.unwrap_or_default());
        }
        self.doubts.extend((missing > 0).then_some(Doubt::MissingWaves { count: missing }));
    }

    fn add_occupancy(&mut self, code: &[TextRow]) {
        let file = self.read_optional("occupancy.json");
        for (engine, records) in occupancy::records(&file, code) {
            self.engines.entry(engine).or_default().occupancy = records;
        }
    }
}

/// Only the last part of a name counts, so that an index cannot point outside its directory.
fn own_file(directory: &Path, name: &str) -> Option<PathBuf> {
    Some(directory.join(Path::new(name).file_name()?))
}

/// `tree` nests by path component. Its depth is bounded by the JSON parser's.
fn collect_copies(directory: &Path, tree: &Value, path: &str, copies: &mut SourceCopies) {
    if let Some(copy) = tree.as_str().and_then(|name| own_file(directory, name)) {
        copies.listed.insert(path.to_owned(), copy);
    }
    let separator = if path.is_empty() || path.ends_with('/') { "" } else { "/" };
    for (component, subtree) in tree.as_object().into_iter().flatten() {
        collect_copies(directory, subtree, &format!("{path}{separator}{component}"), copies);
    }
}

fn read_if_present<T: DeserializeOwned + Default>(path: &Path) -> Result<T, Error> {
    if path.exists() {
        text::read_json::<Option<T>>(path).map(Option::unwrap_or_default)
    } else {
        Ok(T::default())
    }
}

fn generation(gfxip: u8, target: Option<Target>) -> Option<Generation> {
    match gfxip {
        9 => Some(Generation::Gfx9),
        10 => Some(Generation::Gfx10),
        11 => Some(Generation::Gfx11),
        12 if target.is_some_and(|target| target.generation() == Generation::Gfx1250) => {
            Some(Generation::Gfx1250)
        }
        12 => Some(Generation::Gfx12),
        _ => None,
    }
}

fn code_row(row: &[Value]) -> Option<(i64, TextRow, RecordedTotals)> {
    let [text, _, line_number, source, id, address, hits, latency, later @ ..] = row else { return None };
    let pc = Pc::new(id.as_u64()?, address.as_u64()?);
    let [stall, idle] = [0, 1].map(|index| later.get(index).and_then(Value::as_i64).unwrap_or(0));
    Some((
        line_number.as_i64()?,
        TextRow {
            pc,
            text: text.as_str()?.to_owned(),
            source: source.as_str().unwrap_or_default().to_owned(),
        },
        RecordedTotals { pc, hits: hits.as_u64()?, latency: latency.as_i64()?, stall, idle },
    ))
}
