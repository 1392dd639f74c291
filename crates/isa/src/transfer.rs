//! How much a memory instruction moves.

use crate::{Access, Instruction, OperandKind, mnemonic_of, number_in};

impl Instruction {
    /// The bytes that each active lane loads, stores or combines atomically; for a scalar access, all its bytes.
    ///
    /// Formatted and image accesses count what goes to or from the registers. `None` where nothing is moved, and
    /// where registers decide the size, as for tensor and block transfers and ray tracing.
    pub fn bytes_per_lane(&self) -> Option<u32> {
        self.access()?;
        bytes(self.mnemonic(), |wanted| {
            self.operands().find_map(|operand| match operand.kind() {
                OperandKind::Modifier { name, value } if name == wanted => Some(value.unwrap_or(1)),
                _ => None,
            })
        })
    }

    /// Whether it copies from memory straight into LDS, and so writes no register.
    pub fn loads_to_lds(&self) -> bool {
        self.access() == Some(Access::LoadToLds)
    }
}

/// [`Instruction::bytes_per_lane`], from text such as `global_load_dwordx4 v[0:3], v4, s[0:1]`.
pub fn bytes_per_lane_of_text(text: &str) -> Option<u32> {
    Access::of_text(text)?;
    bytes(mnemonic_of(text), |wanted| {
        text.split_ascii_whitespace().find_map(|word| match word.strip_prefix(wanted)? {
            "" => Some(1),
            value => number_in(value.strip_prefix(':')?),
        })
    })
}

/// `modifier` gives a modifier's value, which is 1 for a flag that is there.
fn bytes(mnemonic: &str, modifier: impl Fn(&str) -> Option<i64>) -> Option<u32> {
    let has = |parts: &[&str]| parts.iter().any(|part| mnemonic.contains(part));
    if has(&["tensor", "_block", "bvh"]) {
        return None;
    }
    if mnemonic.starts_with("image") {
        let chosen = modifier("dmask").map_or(1, |mask| mask.count_ones().max(1));
        let channels = if has(&["gather", "msaa_load"]) { 4 } else { chosen };
        // A compare-and-swap has channels for both its values.
        let bytes = if modifier("d16").is_some() || has(&["cmpswap"]) { 2 } else { 4 };
        return Some(channels * bytes);
    }
    let channel = if has(&["d16"]) { 2 } else { 4 };
    let size = |word| {
        Some(match word {
            "byte" | "ubyte" | "sbyte" | "b8" | "u8" | "i8" => 1,
            "short" | "ushort" | "sshort" | "b16" | "u16" | "i16" => 2,
            "dwordx2" | "x2" | "b64" | "u64" | "i64" | "f64" | "memtime" | "memrealtime" => 8,
            "dwordx3" | "b96" => 12,
            "dwordx4" | "b128" => 16,
            "dwordx8" | "b256" => 32,
            "dwordx16" | "b512" => 64,
            "x" | "xy" | "xyz" | "xyzw" => channel * word.len() as u32,
            _ => return None,
        })
    };
    let addresses = if has(&["read2", "write2", "xchg2", "_2addr"]) { 2 } else { 1 };
    Some(addresses * mnemonic.split('_').find_map(size).unwrap_or(4))
}
