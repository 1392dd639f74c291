//! A seeded random walk over the encodings that LLVM accepts, which gives each mnemonic the same share.

use std::collections::HashMap;

use wavetap_core::Target;
use wavetap_isa::{Instruction, MAX_INSTRUCTION_SIZE, decode};
use wavetap_llvm_oracle::Oracle;

/// Source values that bring another dword or another form with them, and the ones for "no register".
const SELECTORS: [u64; 9] = [233, 234, 249, 250, 254, 255, 0x7c, 0x7d, 0x7f];

struct Random(u64);

impl Random {
    fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        self.0 >> 32
    }

    fn below(&mut self, limit: usize) -> usize {
        self.next() as usize % limit
    }

    fn set(bits: u128, low: usize, width: usize, value: u64) -> u128 {
        let mask = ((1 << width) - 1) << low;
        bits & !mask | u128::from(value) << low & mask
    }

    /// Any opcode, mostly of the long encodings, with few operand bits set.
    fn fresh(&mut self) -> u128 {
        let first = (self.next() | [0, 3 << 30, 3 << 30][self.below(3)])
            & !(self.next() & 0x1fff)
            & !(self.next() & 0x1fff);
        let second =
            [0, 0x0100, 0x0002_0100, 0x0402_0100, 0x1c02_0100, 0x007f_0000, 0x007c_0000, 0x0080_0000];
        u128::from(first) | second[self.below(second.len())] << 32
    }

    fn changed(&mut self, bits: u128, size: usize) -> u128 {
        let used = (8 * size).min(128);
        match self.below(9) {
            0 => {
                Self::set(bits, [0, 32, 41, 48, 57][self.below(5)], 9, SELECTORS[self.below(SELECTORS.len())])
            }
            1 => Self::set(
                bits,
                used - 32,
                32,
                [self.next() & 0x7f, !(self.next() & 0x1f), self.next()][self.below(3)],
            ),
            // DPP controls of the rows, if that is what the last dword has.
            6 => Self::set(bits, used - 24, 9, 0x100 + self.next() % 0x70),
            // Another opcode with the same operands.
            2 | 3 => Self::set(bits, 8 + self.below(12), 6, self.next()),
            4 | 5 => Self::set(bits, self.below(used - 7), 8, self.next()),
            _ => bits ^ 1 << self.below(used) ^ 1 << self.below(used),
        }
    }
}

/// Shows `check` instructions with known opcodes and LLVM's text for them, until `length` were printed.
/// Gives the number of mnemonics that came up.
pub fn walk(
    target: Target,
    llvm: &Oracle,
    length: usize,
    mut check: impl FnMut(&[u8], &Instruction, Option<&str>),
) -> usize {
    let mut random = Random(target.elf_machine().into());
    let (mut latest, mut places) = (Vec::new(), HashMap::new());
    let mut accepted = 0;
    while accepted < length {
        let bits = match latest.get(random.below(latest.len() * 5 / 4 + 50)) {
            Some(&(bits, size)) => random.changed(bits, size),
            None => random.fresh(),
        };
        let mut bytes = [0; 2 * MAX_INSTRUCTION_SIZE];
        bytes[..16].copy_from_slice(&bits.to_le_bytes());
        bytes[16..20].copy_from_slice(&(bits as u32).rotate_left(7).to_le_bytes());
        let Some(ours) = decode(target, &bytes).ok().filter(Instruction::is_known) else { continue };
        // Where LLVM sees another instruction, there is nothing to compare. `wavetap-disasm` tests for that.
        let theirs = match llvm.text(&bytes) {
            Some((_, size)) if size != ours.size() => continue,
            answer => answer.map(|(text, _)| text),
        };
        check(&bytes[..ours.size()], &ours, theirs.as_deref());
        // LLVM remarks on operands that it decodes though they are illegal. The walk does not go on from there.
        if theirs.is_some_and(|text| !text.contains("/*")) && ours.text().is_some() {
            accepted += 1;
            let place = *places.entry((ours.encoding(), ours.mnemonic())).or_insert(latest.len());
            latest.resize(latest.len().max(place + 1), (0, 0));
            latest[place] = (bits, ours.size());
        }
    }
    latest.len()
}
