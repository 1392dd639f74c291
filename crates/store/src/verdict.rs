//! How far a result can be trusted.

use std::fmt::{self, Display};

use serde::ser::SerializeStruct;
use serde::{Serialize, Serializer};
use wavetap_core::number::{counted, grouped, plural};
use wavetap_core::{GpuAddress, Pc};

use crate::{Error, Extent};

/// Tools trace a CU of the first shader array only.
const FIRST_CU_OF_SECOND_ARRAY: u8 = 128;

/// What was lost, cut off or not matched in one dispatch, and how much of it was seen.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Verdict {
    /// Waves that ran anywhere on the traced shader engines.
    pub waves_seen: u64,
    /// Of those, the ones that were traced instruction by instruction.
    pub waves_traced: u64,
    /// The trace was made by a program, not by a GPU.
    pub synthetic: bool,
    /// Reasons to distrust the result.
    pub doubts: Vec<Doubt>,
    /// What was assumed, which takes nothing from the result.
    pub notes: Vec<Note>,
}

impl Verdict {
    /// Whether there is no doubt.
    pub fn is_clean(&self) -> bool {
        self.doubts.is_empty()
    }

    /// What the user can do about one of its doubts, in the words of the program that opened the capture.
    pub fn advice(&self, doubt: &Doubt) -> String {
        doubt.advice()
    }
}

/// A reason to distrust a result.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Doubt {
    /// A file of the dispatch could not be used.
    BadFile {
        /// The file and the cause.
        #[serde(skip)]
        message: String,
        /// What to do about it.
        #[serde(skip)]
        advice: &'static str,
    },
    /// The recorder found an engine's buffer full, so the end of the dispatch is missing.
    BufferFull {
        /// The shader engine.
        engine: u32,
    },
    /// The recorder could not take or save part of the trace.
    Recording {
        /// What it said.
        problem: String,
    },
    /// The hardware dropped tokens.
    DataLost {
        /// The shader engines that did.
        engines: Vec<u32>,
    },
    /// A trace stops before the dispatch did.
    CutOff {
        /// The shader engines whose trace does.
        engines: Vec<u32>,
        /// Waves that were still running there, on any compute unit.
        waves_running: u64,
    },
    /// A trace holds tokens that no hardware writes.
    InvalidTokens {
        /// How many.
        count: u64,
        /// The shader engines whose trace does.
        engines: Vec<u32>,
    },
    /// Traced waves lack their start or their end.
    WavesIncomplete {
        /// How many.
        count: u64,
    },
    /// Executed instructions have no PC, so they count in totals but in no row.
    Unmatched {
        /// How many.
        count: u64,
        /// How many were executed in all.
        of: u64,
        /// Where a wave first left its code.
        first_pc: Option<Pc>,
    },
    /// A load marker names a code object for which there is no file.
    MissingCode {
        /// Its id.
        id: u64,
    },
    /// Waves ran at an address that no load marker and no `--code-at` covers.
    UnknownAddress {
        /// The first such address.
        address: GpuAddress,
        /// A code object nearby, and the load address that would put its only kernel there.
        candidate: Option<(Extent, GpuAddress)>,
    },
    /// Waves ran at a PC where the code object in use has no instruction.
    OutsideCode {
        /// The first such PC.
        pc: Pc,
        /// The code object.
        file: Extent,
    },
    /// No wave was traced instruction by instruction.
    NoInstructions {
        /// The compute units that were set up for it.
        traced_cus: Vec<u8>,
        /// The compute units that ran waves.
        busy_cus: Vec<u8>,
    },
    /// A decoded directory lists wave files that are not there.
    MissingWaves {
        /// How many.
        count: u64,
    },
}

impl From<&Error> for Doubt {
    fn from(error: &Error) -> Self {
        Self::BadFile { message: error.to_string(), advice: error.advice() }
    }
}

impl Display for Doubt {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::BadFile { message, .. } => out.write_str(message),
            Self::BufferFull { engine } => write!(out, "buffer full on shader engine {engine}"),
            Self::Recording { problem } => write!(out, "while recording: {problem}"),
            Self::OutsideCode { pc, file } => {
                write!(out, "{file} has no instruction at {pc}, where waves ran")
            }
            Self::DataLost { engines } => write!(out, "data lost on {}", named("shader engine", engines)),
            Self::CutOff { engines, waves_running } => {
                write!(out, "buffer cut off on {}", named("shader engine", engines))?;
                if *waves_running > 0 {
                    write!(out, ", with {} still running", counted(*waves_running, "wave"))?;
                }
                Ok(())
            }
            Self::InvalidTokens { count, engines } => {
                write!(out, "{} on {}", counted(*count, "invalid token"), named("shader engine", engines))
            }
            Self::WavesIncomplete { count } => {
                write!(
                    out,
                    "{} incomplete: the start or end is not in the trace",
                    counted(*count, "traced wave")
                )
            }
            Self::Unmatched { count, of, first_pc } => {
                write!(out, "{} of {} not matched to code", grouped(*count), counted(*of, "instruction"))?;
                first_pc.map_or(Ok(()), |pc| write!(out, ", first at {pc}"))
            }
            Self::MissingCode { id } => write!(out, "code object {id} is missing"),
            Self::UnknownAddress { address, .. } => {
                write!(out, "the code object at {address} is missing: no load marker covers that address")
            }
            Self::NoInstructions { busy_cus, .. } if busy_cus.is_empty() => {
                write!(out, "no instructions: no wave ran on the traced shader engines")
            }
            Self::NoInstructions { traced_cus, busy_cus } => {
                let reason = match traced_cus.iter().find(|cu| busy_cus.contains(cu)) {
                    Some(cu) => {
                        format!("CU {cu} ran waves only on SIMDs or engines without instruction tracing")
                    }
                    None if traced_cus.is_empty() => "no wave ran on the traced CU".to_owned(),
                    None => format!("no wave ran on the traced {}", named("CU", traced_cus)),
                };
                write!(out, "no instructions: {reason}; the kernel ran on {}", named("CU", busy_cus))
            }
            Self::MissingWaves { count } => {
                write!(out, "{} of the decoded directory missing", counted(*count, "wave file"))
            }
        }
    }
}

impl Doubt {
    /// What the user can do about it.
    pub fn advice(&self) -> String {
        match self {
            Self::BadFile { advice, .. } => (*advice).into(),
            Self::DataLost { .. } => {
                "capture again with fewer SIMDs or counters, or a larger --att-buffer-size".into()
            }
            Self::BufferFull { .. } => "capture again with a larger --att-buffer-size".into(),
            Self::Recording { .. } => "capture again".into(),
            Self::OutsideCode { pc: Pc { code_object: 0, .. }, .. } => {
                "check the load address, or supply more code with --code-at LOAD_ADDRESS=FILE".into()
            }
            Self::OutsideCode { pc, .. } => {
                format!("supply the one that ran with --code {}=FILE", pc.code_object)
            }
            Self::CutOff { .. } => {
                "capture again with a larger --att-buffer-size, or copy the file again".into()
            }
            Self::InvalidTokens { .. } => "the file may be damaged: copy or capture it again".into(),
            Self::WavesIncomplete { .. } => "their cycles count only as far as the trace has them".into(),
            Self::Unmatched { .. } => {
                "they are summed by category; matching needs the code that ran and an unbroken trace".into()
            }
            Self::MissingCode { id } => format!("supply it with --code {id}=FILE"),
            Self::UnknownAddress { candidate: Some((file, load_address)), .. } => {
                format!("if {file} is what ran, supply it with --code-at {load_address}={file}")
            }
            Self::UnknownAddress { .. } => "supply it with --code-at LOAD_ADDRESS=FILE".into(),
            Self::NoInstructions { traced_cus, busy_cus } => match busy_cus.first() {
                None => {
                    "capture again with more engines in --att-shader-engine-mask, or a larger grid".into()
                }
                Some(_) if traced_cus.iter().any(|cu| busy_cus.contains(cu)) => {
                    "capture again with another --att-simd-select, or a larger grid".into()
                }
                Some(cu @ ..FIRST_CU_OF_SECOND_ARRAY) => {
                    format!("capture again with --att-target-cu {cu}, or a larger grid")
                }
                Some(_) => "capture again with a larger grid".into(),
            },
            Self::MissingWaves { .. } => "copy the whole directory, or give the raw .att files".into(),
        }
    }
}

/// Something that was assumed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Note {
    /// The only code object that fits the only missing id was taken for it.
    LoneCodeUsed {
        /// The id.
        id: u64,
        /// The code object.
        file: Extent,
    },
    /// The waves come from a `ui_output_*` directory, not from a raw trace.
    AlreadyDecoded,
}

impl Display for Note {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::LoneCodeUsed { id, file } => {
                write!(out, "using {file} as code object {id}: it is the only one that fits")
            }
            Self::AlreadyDecoded => {
                write!(
                    out,
                    "read from rocprofv3's decoded output, which does not record whether data was lost"
                )
            }
        }
    }
}

/// Such as `CU 1` or `CUs 0, 2, 3`.
fn named(noun: &str, numbers: &[impl Display]) -> String {
    let list: Vec<String> = numbers.iter().map(ToString::to_string).collect();
    format!("{} {}", plural(noun, list.len() != 1), list.join(", "))
}

/// Programs get each remark's fields, and the words that people get.
impl Serialize for Verdict {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct Worded<'a, T> {
            #[serde(flatten)]
            fields: &'a T,
            message: String,
            #[serde(skip_serializing_if = "Option::is_none")]
            advice: Option<String>,
        }
        fn worded<T: Display>(fields: &T, advice: Option<String>) -> Worded<'_, T> {
            Worded { fields, message: fields.to_string(), advice }
        }

        let doubts: Vec<_> = self.doubts.iter().map(|doubt| worded(doubt, Some(doubt.advice()))).collect();
        let notes: Vec<_> = self.notes.iter().map(|note| worded(note, None)).collect();
        let mut verdict = serializer.serialize_struct("Verdict", 6)?;
        verdict.serialize_field("clean", &self.is_clean())?;
        verdict.serialize_field("synthetic", &self.synthetic)?;
        verdict.serialize_field("waves_seen", &self.waves_seen)?;
        verdict.serialize_field("waves_traced", &self.waves_traced)?;
        verdict.serialize_field("doubts", &doubts)?;
        verdict.serialize_field("notes", &notes)?;
        verdict.end()
    }
}
