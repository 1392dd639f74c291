use wavetap_core::{Generation, Target};

use crate::RegisterInfo;
use crate::registers::{common, gfx9, gfx10, gfx11, gfx12};

/// GPUs that share register addresses and packet forms.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Family {
    /// Vega and CDNA.
    Gfx9,
    /// RDNA 1 and 2.
    Gfx10,
    /// RDNA 3 and 3.5.
    Gfx11,
    /// RDNA 4.
    Gfx12,
}

impl Family {
    /// The family of a GPU, if its registers are known.
    pub fn of(target: Target) -> Option<Self> {
        match target.generation() {
            Generation::Gfx9 => Some(Self::Gfx9),
            Generation::Gfx10 => Some(Self::Gfx10),
            Generation::Gfx11 => Some(Self::Gfx11),
            Generation::Gfx12 => Some(Self::Gfx12),
            _ => None,
        }
    }

    /// Every register that is declared for this family.
    pub fn registers(self) -> impl Iterator<Item = &'static RegisterInfo> {
        let own = match self {
            Self::Gfx9 => gfx9::ALL,
            Self::Gfx10 => gfx10::ALL,
            Self::Gfx11 => gfx11::ALL,
            Self::Gfx12 => gfx12::ALL,
        };
        common::ALL.iter().chain(own).copied()
    }

    /// The register at this dword address.
    pub fn register(self, address: u32) -> Option<&'static RegisterInfo> {
        self.registers().find(|register| register.addresses().contains(&address))
    }
}
