use serde::{Deserialize, Serialize};

/// Where in a shader engine a wave runs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct WavePlace {
    /// The compute unit. On gfx10 and later it is `shader array * 128 + WGP`.
    pub cu: u8,
    /// The SIMD within the compute unit or WGP, 0 to 3.
    pub simd: u8,
    /// The wave slot within the SIMD.
    pub slot: u8,
}
