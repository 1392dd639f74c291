//! Shows LLVM the bits of a candidate instruction, first dword lowest.

use anyhow::Result;
use wavetap_llvm_oracle::{Description, Oracle};

use crate::shell::target;

pub struct Llvm {
    usual: Oracle,
    wave64: Oracle,
}

/// What LLVM made of some bits.
pub struct Answer {
    pub text: String,
    pub dwords: u32,
}

impl Llvm {
    pub fn new(chip: &str) -> Result<Self> {
        let cache = target().join("tmp");
        Ok(Self { usual: Oracle::new(&cache, chip)?, wave64: Oracle::wave64(&cache, chip)? })
    }

    pub fn ask(&self, bits: u128) -> Option<Answer> {
        let (text, size) = self.usual.text(&padded(bits))?;
        Some(Answer { text, dwords: size as u32 / 4 })
    }

    pub fn lenient_text(&self, bits: u128) -> Option<String> {
        self.usual.lenient_text(&padded(bits)).map(|(text, _)| text)
    }

    pub fn describe(&self, bits: u128) -> Option<Description> {
        self.usual.describe(&padded(bits))
    }

    pub fn text_in_wave64(&self, bits: u128) -> Option<String> {
        self.wave64.text(&padded(bits)).map(|(text, _)| text)
    }
}

fn padded(bits: u128) -> [u8; 32] {
    let mut bytes = [0; _];
    bytes[..16].copy_from_slice(&bits.to_le_bytes());
    bytes
}
