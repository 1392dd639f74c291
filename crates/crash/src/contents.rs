//! The registers, LDS and scratch of one wave.

use std::path::PathBuf;

use serde::ser::SerializeStruct;
use serde::{Serialize, Serializer};
use wavetap_dbgapi::{AddressSpace, Allocation, Core, CoreError, Memory, RegisterInfo, Wave};

use super::cores::{Cores, Opened};
use super::model::{as_hex_bytes, hex};
use super::{Options, WaveName, WaveSummary};

/// All that one wave holds.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct WaveContents {
    /// Which wave it is, and where it stopped.
    #[serde(flatten)]
    pub summary: WaveSummary,
    /// The registers and LDS that it was given.
    pub allocation: Allocation,
    /// Its registers, in the order that debuggers list them.
    pub registers: Vec<RegisterValue>,
    /// Its workgroup's LDS, as far as it is in the core.
    #[serde(serialize_with = "as_hex_bytes")]
    pub lds: Vec<u8>,
    /// Whether it has scratch memory.
    pub has_scratch: bool,
    /// Each lane's scratch, as far as it is in the core.
    #[serde(serialize_with = "each_as_hex")]
    pub scratch: Vec<Vec<u8>>,
}

/// A register and its value. In JSON, a value of up to 8 bytes is a `0x` number, and a longer one is
/// its bytes in hex.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RegisterValue {
    /// The register.
    pub info: RegisterInfo,
    /// Its value, little-endian; a dword for each lane if it is a vector register.
    pub bytes: Vec<u8>,
}

impl RegisterValue {
    /// Its value, unless it is a vector register.
    pub fn scalar(&self) -> Option<u64> {
        (self.bytes.len() <= 8)
            .then(|| self.bytes.iter().rev().fold(0, |value, &byte| value << 8 | u64::from(byte)))
    }
}

impl Serialize for RegisterValue {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut fields = serializer.serialize_struct("RegisterValue", 4)?;
        fields.serialize_field("regnum", &self.info.register().number())?;
        fields.serialize_field("name", &self.info.name())?;
        fields.serialize_field("size", &self.bytes.len())?;
        fields.serialize_field(
            "value",
            &self.scalar().map_or_else(|| hex(&self.bytes), |value| format!("{value:#x}")),
        )?;
        fields.end()
    }
}

/// Why a wave cannot be shown.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum WaveError {
    /// Its core cannot be opened.
    #[error(transparent)]
    Core(#[from] CoreError),
    /// There are fewer processes.
    #[error("there is no rank {}; the cores hold {ranks}, numbered from 0", name.rank)]
    NoRank {
        /// The wave that was asked for.
        name: WaveName,
        /// How many processes there are.
        ranks: usize,
    },
    /// The process has no wave of that number.
    #[error("there is no wave {} among the {waves} in the core", name.id)]
    NoWave {
        /// The wave that was asked for.
        name: WaveName,
        /// How many waves there are.
        waves: usize,
    },
    /// Its record is incomplete.
    #[error("the wave's record cannot be read")]
    Record(#[from] wavetap_dbgapi::Error),
}

impl WaveContents {
    /// Reads a wave that [`Crash::examine`](super::Crash::examine) names for the same paths.
    pub fn read(paths: &[PathBuf], name: WaveName, options: &Options) -> Result<Self, WaveError> {
        let core = open_rank(paths, name)?;
        let process = core.read_process(options.read);
        let saved = name.id.get(&process).ok_or(WaveError::NoWave { name, waves: process.waves.len() })?;
        let wave = saved.open(&core)?;
        let registers = wave.registers().filter_map(|info| {
            let mut bytes = vec![0; info.size()];
            wave.read_register(info.register(), &mut bytes).ok().map(|()| RegisterValue { info, bytes })
        });
        let has_scratch = saved.record.is_scratch_enabled();
        let scratch = wave.scratch_region().filter(|_| has_scratch);
        let per_lane = scratch.map_or(0, |scratch| scratch.size / u64::from(wave.lane_count()));
        let lanes = (0..wave.lane_count())
            .map(|lane| segment(&wave, AddressSpace::PrivateLane, Some(lane), per_lane));
        Ok(Self {
            summary: WaveSummary::new(name.rank, saved),
            allocation: saved.record.allocation(),
            registers: registers.collect(),
            lds: segment(&wave, AddressSpace::Local, None, wave.lds_region().map_or(0, |lds| lds.size)),
            has_scratch,
            scratch: lanes.take_while(|bytes| !bytes.is_empty()).collect(),
        })
    }
}

/// Copies and files that cannot be opened take no number.
fn open_rank(paths: &[PathBuf], name: WaveName) -> Result<Core, WaveError> {
    let (mut ranks, mut first_error) = (0, None);
    for opened in Cores::find(paths) {
        match opened {
            Opened::Rank(core) if ranks == name.rank => return Ok(core),
            Opened::Rank(_) => ranks += 1,
            Opened::Copy { .. } => {}
            Opened::Failed(error) => first_error = first_error.or(Some(error)),
        }
    }
    Err(first_error.filter(|_| ranks == 0).map_or(WaveError::NoRank { name, ranks }, WaveError::Core))
}

fn segment(wave: &Wave<impl Memory>, space: AddressSpace, lane: Option<u32>, size: u64) -> Vec<u8> {
    let mut bytes = vec![0; size as usize];
    let read = wave.read_memory(space, lane, 0, &mut bytes).unwrap_or(0);
    bytes.truncate(read);
    bytes
}

fn each_as_hex<S: Serializer>(lanes: &[Vec<u8>], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(lanes.iter().map(|bytes| hex(bytes)))
}
