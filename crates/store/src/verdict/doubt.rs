use std::fmt::{self, Display};

use serde::Serialize;
use wavetap_core::number::{counted, grouped, plural};
use wavetap_core::{Generation, GpuAddress, Pc, Target};

use crate::{Error, Extent};

/// A trace's header is no longer than this.
const HEADER_BYTES: u64 = 8;

/// A reason to distrust a result.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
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
    /// Waves ran at an address that no load marker and no given load address covers.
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
    /// A trace is not as long as the recorder's manifest says.
    WrongSize {
        /// The trace.
        file: Extent,
        /// The bytes that were recorded.
        expected: u64,
        /// The bytes that it has.
        found: u64,
    },
    /// A trace has a run of zero bytes that no hardware writes.
    Zeros {
        /// The shader engine.
        engine: u32,
        /// The offset of the first.
        start: u64,
        /// The offset behind the last.
        end: u64,
        /// The size of the trace.
        size: u64,
    },
    /// A trace's clock takes a step that cannot be true, so the times behind it are wrong.
    TimeLeap {
        /// The shader engine.
        engine: u32,
        /// The last cycle before it.
        at: i64,
        /// Its length.
        cycles: i64,
    },
    /// Traced waves ended before their code did.
    EndedInMidCode {
        /// How many.
        count: u64,
    },
    /// Waves lost their place in the code, and found it again later.
    Gaps {
        /// How often.
        count: u64,
        /// The shader engine of the first gap.
        engine: u32,
        /// The cycle at which the first begins.
        from: i64,
        /// The cycle at which it ends.
        to: i64,
    },
    /// The code object is there, but a wave executed something else than it has.
    Mismatch {
        /// The first such PC.
        pc: Pc,
        /// The code object.
        file: Extent,
    },
    /// The GPU in the [`Options`](crate::Options) is not the one that the files name. Theirs is used.
    WrongArch {
        /// The GPU that was given.
        given: Target,
        /// The family that the files name.
        generation: Generation,
        /// The GPU that they name.
        target: Option<Target>,
    },
    /// There are no waves, only a profiler's sums for each instruction.
    TotalsOnly,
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
            Self::WrongSize { file, expected, found } => {
                write!(out, "{file} has {found} bytes, but its manifest says {expected}")
            }
            Self::Zeros { engine, start, end, size } => {
                write!(out, "the trace of shader engine {engine} ")?;
                match (*start <= HEADER_BYTES, end == size) {
                    (true, true) => write!(out, "is a header and then only zeros"),
                    (false, true) => write!(out, "is only zeros from offset {start} on, of {size} bytes"),
                    (_, false) => write!(out, "is only zeros from offset {start} to {end}"),
                }
            }
            Self::TimeLeap { engine, at, cycles } => write!(
                out,
                "time leaps by {} at cycle {} on shader engine {engine}, so later times are wrong",
                counted(*cycles, "cycle"),
                grouped(*at)
            ),
            Self::EndedInMidCode { count } => {
                write!(out, "{} ended in mid-code, before any s_endpgm", counted(*count, "traced wave"))
            }
            Self::Gaps { count, engine, from, to } => write!(
                out,
                "{} without PCs, behind which they were found again; the first is on shader engine {engine}, \
                 from cycle {} to {}",
                counted(*count, "gap"),
                grouped(*from),
                grouped(*to)
            ),
            Self::Mismatch { pc, file } => write!(out, "{file} disagrees with the trace at {pc}"),
            Self::WrongArch { given, target: Some(target), .. } => {
                write!(out, "the GPU was given as {given}, but the files are for {target}, which is used")
            }
            Self::WrongArch { given, generation, .. } => {
                write!(out, "the GPU was given as {given}, but the trace is from a {generation} GPU")
            }
            Self::TotalsOnly => write!(out, "totals only: there are no waves, and no record of lost data"),
        }
    }
}

impl Doubt {
    /// What the user can do about it, with any tool. [`Verdict::advice`](crate::Verdict::advice) may say more.
    pub fn advice(&self) -> String {
        let advice = match self {
            Self::BadFile { advice, .. } => advice,
            Self::DataLost { .. } => "capture again with fewer SIMDs or counters, or a larger buffer",
            Self::BufferFull { .. } => "capture again with a larger buffer",
            Self::Recording { .. } => "capture again",
            Self::OutsideCode { pc: Pc { code_object: 0, .. }, .. } => {
                "check the load address, or supply more code"
            }
            Self::OutsideCode { .. } => "supply the one that ran",
            Self::CutOff { .. } => "capture again with a larger buffer, or copy the file again",
            Self::InvalidTokens { .. } | Self::Zeros { .. } | Self::TimeLeap { .. } => {
                "the file may be damaged: copy or capture it again"
            }
            Self::WavesIncomplete { .. } => "their cycles count only as far as the trace has them",
            Self::Unmatched { .. } => {
                "they are summed by category; matching needs the code that ran and an unbroken trace"
            }
            Self::MissingCode { .. } => "supply it under that id",
            Self::UnknownAddress { candidate: Some((file, load_address)), .. } => {
                return format!("if {file} is what ran, supply it with the load address {load_address}");
            }
            Self::UnknownAddress { .. } => "supply it with its load address",
            Self::NoInstructions { .. } => "capture again where the kernel runs, or with a larger grid",
            Self::MissingWaves { .. } => "copy the whole directory, or give the raw .att files",
            Self::WrongSize { .. } => "copy the file again from where it was made",
            Self::EndedInMidCode { .. } => {
                "tokens were lost, or the waves were stopped: copy or capture it again"
            }
            Self::Gaps { .. } => "tokens were lost there, and the last few PCs before a gap may be wrong",
            Self::Mismatch { .. } => {
                "check that it is the very build that ran; if it is, tokens were lost there"
            }
            Self::WrongArch { .. } => "name no GPU, or check that these are the right files",
            Self::TotalsOnly => "the raw .att files or the whole ui_output_* directory say much more",
        };
        advice.to_owned()
    }
}

/// Such as `CU 1` or `CUs 0, 2, 3`.
fn named(noun: &str, numbers: &[impl Display]) -> String {
    let list: Vec<String> = numbers.iter().map(ToString::to_string).collect();
    format!("{} {}", plural(noun, list.len() != 1), list.join(", "))
}
