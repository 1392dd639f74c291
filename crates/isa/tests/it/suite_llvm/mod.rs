//! Text, validity and registers against LLVM 22, on a seeded sweep of every target's encodings.

mod registers;
mod walk;

use std::collections::BTreeMap;
use std::{env, fmt};

use wavetap_core::{Generation, Target};
use wavetap_isa::{Encoding, Instruction, decode};
use wavetap_llvm_oracle::Oracle;

/// One chip of each instruction set gets the long sweep, and the others a tenth of it.
const DISTINCT: &[&str] = &[
    "gfx900", "gfx908", "gfx90a", "gfx942", "gfx950", "gfx1010", "gfx1030", "gfx1100", "gfx1150", "gfx1200",
    "gfx1250",
];

/// How many instructions the long sweep has, unless `WAVETAP_SWEEP` asks for more.
fn length() -> usize {
    env::var("WAVETAP_SWEEP").map_or(20_000, |length| length.parse().unwrap())
}

fn oracle(target: Target, lanes: u32) -> Oracle {
    // LLVM 22 has dropped the two early MI300 targets.
    let chip =
        if target.version() >= (9, 4, 0) && target.version() < (9, 4, 2) { "gfx942" } else { target.name() };
    let open =
        if lanes == 64 && target.generation() != Generation::Gfx9 { Oracle::wave64 } else { Oracle::new };
    open(env!("CARGO_TARGET_TMPDIR").as_ref(), chip).unwrap()
}

/// One example of each kind of fault, with how many there were.
#[derive(Default)]
struct Faults(BTreeMap<String, (usize, String)>);

impl Faults {
    fn add(&mut self, kind: &str, target: Target, bytes: &[u8], details: String) {
        let words: Vec<_> = bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect();
        let example = || (0, format!("{target} {words:08x?}\n    {details}"));
        let encoding = decode(target, bytes).map(|it| it.encoding());
        self.0.entry(format!("{kind} {} {encoding:?}", target.generation())).or_insert_with(example).0 += 1;
    }

    fn count(&self) -> usize {
        self.0.values().map(|(count, _)| count).sum()
    }

    fn assert_none(self) {
        assert!(self.0.is_empty(), "{self}");
    }
}

impl fmt::Display for Faults {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0
            .iter()
            .try_for_each(|(kind, (count, example))| writeln!(formatter, "{count} x {kind}: {example}"))
    }
}

/// The forms that LLVM decodes, though its assembler would not write them, and that have no built-in text.
fn may_lack_text(instruction: &Instruction, text: &str) -> bool {
    let names_long_literal = [0, 8, 32, 41, 50].into_iter().any(|low| instruction.bits(low, 8) == 254);
    // Widths that do not go together, or registers past the last one.
    matches!(instruction.encoding(), Encoding::Image | Encoding::Sample)
        || (text.starts_with("s_sendmsg") && instruction.bits(10, 6) != 0)
        || (instruction.generation() == Generation::Gfx1250 && names_long_literal)
}

/// LLVM takes some opcodes' lane pattern for an inline constant if it has the value of one, and prints other lanes.
/// It also lets a short literal pass beside a long one, and prints the long one twice, and it
/// narrows a literal for an `f8f6f4` matrix as if it were a register.
fn is_misprinted(instruction: &Instruction, text: &str) -> bool {
    let pattern = instruction.bits(8 * instruction.size() as u32 - 24, 24);
    let has_source = |value| [32, 41, 50].into_iter().any(|low| instruction.bits(low, 9) == value);
    let has_both_literals =
        instruction.generation() == Generation::Gfx1250 && has_source(254) && has_source(255);
    (text.contains("dpp8:") && (128..256).contains(&pattern))
        || has_both_literals
        || (text.contains("f8f6f4") && has_source(254))
}

#[test]
fn text_equals_llvms_on_every_target() {
    let Some(_) = wavetap_testkit::program("llvm-config-22") else { return };
    let (mut faults, mut misjudged) = (Faults::default(), Faults::default());
    let (mut all, mut printed, mut unprinted) = (0, 0, 0);
    for target in Target::all() {
        let is_long = DISTINCT.contains(&target.name());
        let length = if is_long { length() } else { length() / 10 };
        let mnemonics = walk::walk(target, &oracle(target, 32), length, |bytes, instruction, theirs| {
            all += 1;
            if instruction.is_valid(target) != theirs.is_some() {
                return misjudged.add("validity", target, bytes, format!("{theirs:?}"));
            }
            let Some(theirs) = theirs else { return };
            match instruction.text().map(|text| text.to_string()) {
                Some(ours) if ours == theirs || is_misprinted(instruction, theirs) => printed += 1,
                None if may_lack_text(instruction, theirs) => unprinted += 1,
                ours => faults.add("text", target, bytes, format!("{ours:?}\n    {theirs:?}")),
            }
        });
        assert!(!is_long || mnemonics > 1_000, "{target}: {mnemonics}");
    }
    println!("{all} encodings: {printed} printed alike, {unprinted} not printed\n{misjudged}");
    faults.assert_none();
    // Fields are judged one at a time, so a few illegal combinations pass.
    assert!(misjudged.count() * 2_000 < all && unprinted * 100 < printed);
}
