//! Which files of a decoded directory belong to which engine.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use serde::de::DeserializeOwned;
use serde_json::Value;
use wavetap_core::Pc;
use wavetap_decode::Occupancy;

use super::listing::Listed;
use super::{files, occupancy, read_if_present};
use crate::tree::Folder;
use crate::{Doubt, Error, Extent};

pub(super) const INDEX_FILE: &str = "filenames.json";

#[derive(Debug, Default)]
pub(crate) struct Contents {
    pub(super) engines: BTreeMap<u32, EngineFiles>,
    pub(super) realtime: files::Realtime,
    pub(super) missing_waves: u64,
    pub doubts: Vec<Doubt>,
}

#[derive(Debug, Default)]
pub(super) struct EngineFiles {
    /// In the order in which the waves began.
    pub waves: Vec<Extent>,
    pub occupancy: Vec<Occupancy>,
    pub other_simd: Vec<Extent>,
    pub shader_data: Vec<Extent>,
}

impl Contents {
    pub(super) fn new(folder: &Folder, index: files::Index, listed: &Listed) -> Self {
        let mut contents = Self::default();
        contents.add_files(folder, index);
        let occupancy = contents.read_optional(folder, "occupancy.json");
        for (engine, records) in occupancy::records(&occupancy, &listed.symbols) {
            contents.engines.entry(engine).or_default().occupancy = records;
        }
        contents.realtime = contents.read_optional(folder, "realtime.json");
        contents
    }

    pub(super) fn failed(error: Option<Error>) -> Self {
        Self { doubts: error.iter().map(Doubt::from).collect(), ..Self::default() }
    }

    pub(super) fn size(&self) -> u64 {
        self.engines.values().flat_map(|engine| &engine.waves).map(Extent::size).sum()
    }

    pub(super) fn entries(&self) -> BTreeSet<Pc> {
        self.engines.values().flat_map(|engine| &engine.occupancy).filter_map(|record| record.entry).collect()
    }

    /// A damaged side file is a doubt, and a missing one is normal.
    fn read_optional<T: DeserializeOwned + Default>(&mut self, folder: &Folder, name: &str) -> T {
        read_if_present(folder.file(name)).unwrap_or_else(|error| {
            self.doubts.push(Doubt::from(&error));
            T::default()
        })
    }

    fn add_files(&mut self, folder: &Folder, index: files::Index) {
        // A file counts once, however often the index names it.
        let mut named = BTreeSet::new();
        let mut new_files = |entries: &[&Vec<Value>]| -> Vec<Extent> {
            let files = entries.iter().filter_map(|entry| named_file(folder, entry));
            files.filter(|file| named.insert(file.clone())).collect()
        };
        for (engine, mut entries) in index.waves() {
            entries.sort_by_key(|entry| entry.get(1).and_then(Value::as_i64));
            let present = new_files(&entries);
            self.missing_waves += (entries.len() - present.len()) as u64;
            self.engines.entry(engine).or_default().waves = present;
        }
        for (engine, entries) in index.other_simd_filenames.iter().flatten() {
            self.engines.entry(*engine).or_default().other_simd =
                new_files(&Vec::from_iter(entries.iter().flatten()));
        }
        for (engine, entries) in index.shaderdata_filenames.iter().flatten() {
            self.engines.entry(*engine).or_default().shader_data =
                new_files(&Vec::from_iter(entries.iter().flatten()));
        }
        self.doubts
            .extend((self.missing_waves > 0).then_some(Doubt::MissingWaves { count: self.missing_waves }));
    }
}

/// Only the last part of a name counts, so that an index cannot point outside its directory.
pub(super) fn named_file(folder: &Folder, entry: &[Value]) -> Option<Extent> {
    folder.file(Path::new(entry.first()?.as_str()?).file_name()?)
}
