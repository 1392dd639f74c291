//! The JSON files of a `ui_output_*` directory. Writers put `null` for an empty list or map, and later
//! ones add columns to rows, so both are accepted everywhere.

use std::collections::BTreeMap;
use std::fmt;

use serde::de::{IgnoredAny, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::Value;

fn or_empty<'de, D: Deserializer<'de>, T: Deserialize<'de> + Default>(from: D) -> Result<T, D::Error> {
    Option::deserialize(from).map(Option::unwrap_or_default)
}

/// The first `N` numbers of a row.
#[derive(Clone, Copy, Debug)]
pub(super) struct Row<const N: usize>(pub [i64; N]);

impl<'de, const N: usize> Deserialize<'de> for Row<N> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_seq(Self([0; N]))
    }
}

impl<'de, const N: usize> Visitor<'de> for Row<N> {
    type Value = Self;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "a row of {N} numbers")
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut row: A) -> Result<Self, A::Error> {
        for index in 0..N {
            self.0[index] =
                row.next_element()?.ok_or_else(|| serde::de::Error::invalid_length(index, &self))?;
        }
        while row.next_element::<IgnoredAny>()?.is_some() {}
        Ok(self)
    }
}

type ByNumber<T> = Option<BTreeMap<u32, T>>;

/// `filenames.json`
#[derive(Debug, Deserialize)]
pub(super) struct Index {
    /// rocprofv2 has only `gfxv`.
    pub gfxip: Option<u8>,
    /// `vega` or `navi`.
    pub gfxv: Option<String>,
    /// False in the output of PC sampling.
    pub thread_trace: Option<bool>,
    #[serde(default, deserialize_with = "or_empty")]
    pub counter_names: Vec<String>,
    /// `[file name, begin, end]` by engine, SIMD, slot and count.
    #[serde(default)]
    pub wave_filenames: ByNumber<ByNumber<ByNumber<ByNumber<Vec<Value>>>>>,
    #[serde(default)]
    pub other_simd_filenames: ByNumber<Option<Vec<Vec<Value>>>>,
    #[serde(default)]
    pub shaderdata_filenames: ByNumber<Option<Vec<Vec<Value>>>>,
}

impl Index {
    /// The entries of each engine's waves.
    pub fn waves(&self) -> impl Iterator<Item = (u32, Vec<&Vec<Value>>)> {
        self.wave_filenames.iter().flatten().map(|(&engine, simds)| {
            let slots = simds.iter().flatten().flat_map(|(_, slots)| slots).flatten();
            (engine, slots.flat_map(|(_, waves)| waves).flatten().map(|(_, entry)| entry).collect())
        })
    }
}

/// `code.json`
#[derive(Debug, Deserialize)]
pub(super) struct Code {
    #[serde(deserialize_with = "or_empty")]
    pub code: Vec<Vec<Value>>,
    #[serde(default)]
    header: Value,
}

impl Code {
    pub fn is_of_pc_sampling(&self) -> bool {
        self.header.as_array().is_some_and(|names| names.iter().any(|name| name == "PC_Issued"))
    }
}

/// `occupancy.json`
#[derive(Debug, Default, Deserialize)]
pub(super) struct Occupancy {
    #[serde(default, deserialize_with = "or_empty")]
    pub dispatches: BTreeMap<i64, String>,
    /// Rows under the engines' numbers, among other keys.
    #[serde(flatten)]
    pub rest: BTreeMap<String, Value>,
}

/// `se<SE>_sm<SIMD>_sl<SLOT>_wv<N>.json`
#[derive(Debug, Deserialize)]
pub(super) struct WaveFile {
    pub wave: Wave,
}

#[derive(Debug, Deserialize)]
pub(super) struct Wave {
    /// rocprofv2 leaves it out.
    pub cu: Option<u8>,
    pub simd: u8,
    pub slot: u8,
    pub begin: i64,
    pub end: i64,
    #[serde(default)]
    pub dispatcher: u8,
    #[serde(default)]
    pub workgroup_id: Option<u8>,
    /// `[time, category, stall, duration, line number]`
    #[serde(default, deserialize_with = "or_empty")]
    pub instructions: Vec<Row<5>>,
    /// `[state, duration]`
    #[serde(default, deserialize_with = "or_empty")]
    pub timeline: Vec<Row<2>>,
}

/// `realtime.json`
#[derive(Debug, Default, Deserialize)]
pub(super) struct Realtime {
    #[serde(default, deserialize_with = "or_empty")]
    pub metadata: RealtimeMetadata,
    /// `[shader clock, reference clock]` under `SE<n>`.
    #[serde(flatten)]
    pub engines: BTreeMap<String, Option<Vec<Row<2>>>>,
}

#[derive(Debug, Default, Deserialize)]
pub(super) struct RealtimeMetadata {
    #[serde(default)]
    pub frequency: u64,
}

/// `se<SE>_perfcounter.json`
#[derive(Debug, Default, Deserialize)]
pub(super) struct Counters {
    /// `[time, four counts, cu, bank]`
    #[serde(default, deserialize_with = "or_empty")]
    pub data: Vec<Row<7>>,
}

/// A shader-data file.
#[derive(Debug, Default, Deserialize)]
pub(super) struct ShaderData {
    /// `[time, value, cu, simd, slot, flags]`
    #[serde(default, deserialize_with = "or_empty")]
    pub records: Vec<Row<6>>,
}

/// `other_simd_se<SE>_<n>.json`
#[derive(Debug, Default, Deserialize)]
pub(super) struct OtherSimd {
    #[serde(default)]
    pub instructions_schema: Option<Vec<String>>,
    #[serde(default, deserialize_with = "or_empty")]
    pub instructions: Vec<Vec<i64>>,
}
