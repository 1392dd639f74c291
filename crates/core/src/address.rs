use std::fmt;

use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// A virtual address on the GPU. It prints and serialises as a `0x` string.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct GpuAddress(pub u64);

impl fmt::Display for GpuAddress {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(&format!("{:#x}", self.0))
    }
}

impl fmt::Debug for GpuAddress {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}

impl Serialize for GpuAddress {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for GpuAddress {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = String::deserialize(deserializer)?;
        let address = crate::number::parse_prefixed_hex(&text);
        address.map(Self).ok_or_else(|| D::Error::custom(format!("expected a 0x address, found {text:?}")))
    }
}

/// The place of an instruction: an ELF address in a code object, or a GPU address if `code_object` is 0.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Pc {
    /// The id under which the code object was loaded, or 0 if no load marker covers the address.
    pub code_object: u64,
    /// The ELF address, or the GPU address if `code_object` is 0.
    #[serde(serialize_with = "as_hex")]
    #[cfg_attr(feature = "schema", schemars(with = "String"))]
    pub address: u64,
}

fn as_hex<S: Serializer>(address: &u64, serializer: S) -> Result<S::Ok, S::Error> {
    GpuAddress(*address).serialize(serializer)
}

impl Pc {
    /// An ELF address in the code object with this id.
    pub const fn new(code_object: u64, address: u64) -> Self {
        Self { code_object, address }
    }

    /// A GPU address that belongs to no known code object.
    pub const fn absolute(address: GpuAddress) -> Self {
        Self::new(0, address.0)
    }

    /// The PC `bytes` further on in the same code object.
    pub const fn offset(self, bytes: i64) -> Self {
        Self::new(self.code_object, self.address.wrapping_add_signed(bytes))
    }
}

impl fmt::Display for Pc {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.code_object {
            0 => GpuAddress(self.address).fmt(formatter),
            id => formatter.pad(&format!("{id}:{:#x}", self.address)),
        }
    }
}

impl fmt::Debug for Pc {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}

#[cfg(feature = "schema")]
crate::schema_like!(GpuAddress, String);
