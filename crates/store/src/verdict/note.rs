use std::fmt::{self, Display};

use serde::Serialize;
use wavetap_core::GpuAddress;

use crate::Extent;

/// Something that was assumed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(tag = "kind", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Note {
    /// The only code object that fits a missing id was taken for it.
    LoneCodeUsed {
        /// The id.
        id: u64,
        /// The code object.
        file: Extent,
    },
    /// The waves come from a `ui_output_*` directory, not from a raw trace.
    AlreadyDecoded,
    /// The waves come from one of rocprofv2's `*_ui` directories, which have no addresses.
    DecodedByRocprofv2,
    /// Code without a load marker was put at the only address where every traced instruction matches.
    CodePlaced {
        /// The code object.
        file: Extent,
        /// Its load address.
        address: GpuAddress,
    },
    /// The code objects are gone, so the traces were matched against a profiler's listing.
    ListingUsed {
        /// The table or directory that has the listing.
        file: Extent,
    },
    /// The code is whole, but its metadata or its line info is not.
    DamagedCode {
        /// The code object.
        file: Extent,
        /// What is wrong.
        problem: String,
    },
    /// The GPU leaves no token for some barrier waits, so they were inferred from the code.
    InferredWaits,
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
            Self::DecodedByRocprofv2 => out.write_str(
                "read from rocprofv2's decoded output, which records no lost data, stalls or addresses: each \
                 listed instruction counts as 4 bytes",
            ),
            Self::CodePlaced { file, address } => {
                write!(out, "using {file} as loaded at {address}: every traced instruction matches it")
            }
            Self::ListingUsed { file } => {
                write!(out, "using the listing in {file}, as code objects are missing")
            }
            Self::DamagedCode { file, problem } => write!(out, "{file}: {problem}"),
            Self::InferredWaits => {
                write!(
                    out,
                    "this GPU leaves no token for some barrier waits; they were inferred from the code"
                )
            }
        }
    }
}
