use std::fmt;
use std::str::FromStr;

use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// A family of GPUs that share instruction encodings and a trace format.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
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
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Target(&'static Chip);

#[derive(PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Chip {
    version: (u8, u8, u8),
    name: &'static str,
    elf_machine: u8,
}

const fn chip(name: &'static str, elf_machine: u8, version: (u8, u8, u8)) -> Chip {
    Chip { version, name, elf_machine }
}

/// A generic target has the version of the oldest chip that it covers.
static CHIPS: &[Chip] = &[
    chip("gfx900", 0x2c, (9, 0, 0)),
    chip("gfx902", 0x2d, (9, 0, 2)),
    chip("gfx904", 0x2e, (9, 0, 4)),
    chip("gfx906", 0x2f, (9, 0, 6)),
    chip("gfx908", 0x30, (9, 0, 8)),
    chip("gfx909", 0x31, (9, 0, 9)),
    chip("gfx90a", 0x3f, (9, 0, 10)),
    chip("gfx90c", 0x32, (9, 0, 12)),
    chip("gfx940", 0x40, (9, 4, 0)),
    chip("gfx941", 0x4b, (9, 4, 1)),
    chip("gfx942", 0x4c, (9, 4, 2)),
    chip("gfx950", 0x4f, (9, 5, 0)),
    chip("gfx1010", 0x33, (10, 1, 0)),
    chip("gfx1011", 0x34, (10, 1, 1)),
    chip("gfx1012", 0x35, (10, 1, 2)),
    chip("gfx1013", 0x42, (10, 1, 3)),
    chip("gfx1030", 0x36, (10, 3, 0)),
    chip("gfx1031", 0x37, (10, 3, 1)),
    chip("gfx1032", 0x38, (10, 3, 2)),
    chip("gfx1033", 0x39, (10, 3, 3)),
    chip("gfx1034", 0x3e, (10, 3, 4)),
    chip("gfx1035", 0x3d, (10, 3, 5)),
    chip("gfx1036", 0x45, (10, 3, 6)),
    chip("gfx1100", 0x41, (11, 0, 0)),
    chip("gfx1101", 0x46, (11, 0, 1)),
    chip("gfx1102", 0x47, (11, 0, 2)),
    chip("gfx1103", 0x44, (11, 0, 3)),
    chip("gfx1150", 0x43, (11, 5, 0)),
    chip("gfx1151", 0x4a, (11, 5, 1)),
    chip("gfx1152", 0x55, (11, 5, 2)),
    chip("gfx1153", 0x58, (11, 5, 3)),
    chip("gfx1200", 0x48, (12, 0, 0)),
    chip("gfx1201", 0x4e, (12, 0, 1)),
    chip("gfx1250", 0x49, (12, 5, 0)),
    chip("gfx1251", 0x5a, (12, 5, 1)),
    chip("gfx9-generic", 0x51, (9, 0, 0)),
    chip("gfx9-4-generic", 0x5f, (9, 4, 2)),
    chip("gfx10-1-generic", 0x52, (10, 1, 0)),
    chip("gfx10-3-generic", 0x53, (10, 3, 0)),
    chip("gfx11-generic", 0x54, (11, 0, 0)),
    chip("gfx12-generic", 0x59, (12, 0, 0)),
];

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
        match self.version() {
            (..=9, _, _) => Generation::Gfx9,
            (10, _, _) => Generation::Gfx10,
            (11, _, _) => Generation::Gfx11,
            (12, ..5, _) => Generation::Gfx12,
            _ => Generation::Gfx1250,
        }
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
