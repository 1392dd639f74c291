use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::str::FromStr;

use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::chips::{CHIPS, Capacity, Chip, Shape};

/// A family of GPUs that share instruction encodings and a trace format.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Generation {
    /// Vega and CDNA: MI50 to MI350.
    Gfx9,
    /// RDNA 1 and 2.
    Gfx10,
    /// RDNA 3 and 3.5.
    Gfx11,
    /// RDNA 4.
    Gfx12,
    /// MI400.
    Gfx1250,
}

impl Generation {
    /// The lanes of a wave, unless its kernel asks for 64.
    pub const fn usual_wave_size(self) -> u32 {
        match self {
            Self::Gfx9 => 64,
            Self::Gfx10 | Self::Gfx11 | Self::Gfx12 | Self::Gfx1250 => 32,
        }
    }

    /// The first number of its targets' versions: 9 for gfx942, 12 for gfx1201 and gfx1250.
    pub const fn major(self) -> u8 {
        match self {
            Self::Gfx9 => 9,
            Self::Gfx10 => 10,
            Self::Gfx11 => 11,
            Self::Gfx12 | Self::Gfx1250 => 12,
        }
    }
}

impl fmt::Display for Generation {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::Gfx9 => "gfx9",
            Self::Gfx10 => "gfx10",
            Self::Gfx11 => "gfx11",
            Self::Gfx12 => "gfx12",
            Self::Gfx1250 => "gfx1250",
        })
    }
}

/// One GPU that code can be compiled for, such as `gfx942`.
#[derive(Clone, Copy)]
pub struct Target(&'static Chip);

impl Target {
    /// Every known target.
    pub fn all() -> impl Iterator<Item = Self> {
        CHIPS.iter().map(Self)
    }

    /// The target with this `EF_AMDGPU_MACH` value, the low byte of a code object's ELF flags.
    pub fn from_elf_machine(machine: u8) -> Option<Self> {
        Self::all().find(|target| target.elf_machine() == machine)
    }

    /// The chip with this major, minor and stepping number.
    pub fn from_version(version: (u8, u8, u8)) -> Option<Self> {
        Self::all().find(|target| target.version() == version && !target.is_generic())
    }

    /// The name that compilers use, such as `gfx90a`.
    pub fn name(self) -> &'static str {
        self.0.name
    }

    /// The `EF_AMDGPU_MACH` value.
    pub fn elf_machine(self) -> u8 {
        self.0.elf_machine
    }

    /// Major, minor and stepping: `(9, 0, 10)` for gfx90a.
    pub fn version(self) -> (u8, u8, u8) {
        self.0.version
    }

    /// Whether this stands for a range of chips, as `gfx11-generic` does.
    pub fn is_generic(self) -> bool {
        self.name().ends_with("-generic")
    }

    /// The family that it belongs to.
    pub fn generation(self) -> Generation {
        self.0.design.generation
    }

    /// What one of its compute units has to give to waves.
    pub fn capacity(self) -> Capacity {
        self.0.design.capacity
    }

    /// The shape of the best-known product with this target, such as the MI300X for gfx942.
    pub fn usual_shape(self) -> Option<Shape> {
        self.0.usual_shape
    }

    /// Its number in the header of a trace. On gfx9 that is 4 up to MI200, 5 for MI300 and 6 for MI350.
    pub fn trace_version(self) -> u8 {
        self.0.design.trace_version
    }

    /// The oldest chip of a generation whose traces have this version.
    pub fn from_trace_version(generation: Generation, version: u8) -> Option<Self> {
        Self::all().find(|target| target.generation() == generation && target.trace_version() == version)
    }
}

impl PartialEq for Target {
    fn eq(&self, other: &Self) -> bool {
        self.elf_machine() == other.elf_machine()
    }
}

impl Eq for Target {}

impl Hash for Target {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.elf_machine().hash(state);
    }
}

impl Ord for Target {
    fn cmp(&self, other: &Self) -> Ordering {
        (self.version(), self.name()).cmp(&(other.version(), other.name()))
    }
}

impl PartialOrd for Target {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// A name that is not in the table of targets.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("unknown GPU {0:?}; expected a name such as gfx90a, gfx942, gfx950, gfx1100 or gfx1201")]
pub struct UnknownTarget(String);

impl FromStr for Target {
    type Err = UnknownTarget;

    /// Also takes a full target id, such as `amdgcn-amd-amdhsa--gfx90a:xnack+`.
    fn from_str(text: &str) -> Result<Self, UnknownTarget> {
        let without_triple = text.rsplit("--").next().unwrap_or(text);
        let name = without_triple.split(':').next().unwrap_or(without_triple);
        Self::all()
            .find(|target| target.name().eq_ignore_ascii_case(name))
            .ok_or_else(|| UnknownTarget(text.to_owned()))
    }
}

impl fmt::Display for Target {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}

impl fmt::Debug for Target {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}

impl Serialize for Target {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

impl<'de> Deserialize<'de> for Target {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(D::Error::custom)
    }
}

#[cfg(feature = "schema")]
crate::schema_like!(Target, String);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_target_is_found_by_name_and_machine() {
        for target in Target::all() {
            assert_eq!(target.name().parse(), Ok(target));
            assert_eq!(Target::from_elf_machine(target.elf_machine()), Some(target));
        }
    }

    #[test]
    fn a_target_id_names_its_chip() {
        let target: Target = "amdgcn-amd-amdhsa--gfx90a:sramecc+:xnack-".parse().unwrap();
        assert_eq!(target.version(), (9, 0, 10));
        assert!("gfx803".parse::<Target>().is_err());
    }
}
