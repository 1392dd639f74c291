//! Reads and writes against `MCInstrInfo`.

use wavetap_core::{Generation, Target};
use wavetap_isa::{Encoding, Instruction, RegisterSet, RegisterUse};

use super::{DISTINCT, Faults, length, oracle, walk};

/// The registers in LLVM's names, such as `VGPR4_VGPR5 VCC_LO TTMP3_gfx9plus`.
fn named(names: &str) -> RegisterSet {
    let pair = |name: &str, first| match () {
        () if name.contains("_LO") => RegisterSet::scalars(first, 1),
        () if name.contains("_HI") => RegisterSet::scalars(first + 1, 1),
        () => RegisterSet::scalars(first, 2),
    };
    let numbered = |part: &str| {
        let (bank, number) = part.split_at_checked(4)?;
        let number = number.parse().ok()?;
        Some(match bank {
            "VGPR" => RegisterSet::vectors(number, 1),
            "AGPR" => RegisterSet::accumulators(number, 1),
            "SGPR" => RegisterSet::scalars(number, 1),
            "TTMP" => RegisterSet::scalars(108 + number, 1),
            _ => return None,
        })
    };
    let one = |name: &str| match name.trim_start_matches("SRC_").split('_').next().unwrap() {
        "VCC" | "VCCZ" => pair(name, 106),
        "EXEC" | "EXECZ" => pair(name, 126),
        "XNACK" => pair(name, 104),
        "FLAT" if !name.starts_with("SRC_") => pair(name, 102),
        "M0" => RegisterSet::M0,
        "SCC" => RegisterSet::SCC,
        _ => name.split('_').filter_map(numbered).collect(),
    };
    names.split(' ').map(one).collect()
}

/// LLVM lists whole masks whatever the wave's size, and FLAT_SCRATCH, which has no operand number after gfx9.
fn implicit(names: &str, lanes: u32) -> RegisterSet {
    let upper_masks = RegisterSet::scalars(107, 1) | RegisterSet::scalars(127, 1);
    named(names) - RegisterSet::scalars(102, 2) - if lanes == 32 { upper_masks } else { RegisterSet::NONE }
}

/// The reads that only LLVM may list.
fn departures(instruction: &Instruction, ours: &RegisterUse) -> RegisterSet {
    let vector = |low, width, scale| RegisterSet::vectors(scale * instruction.bits(low, width), 1);
    // A register that is only kept is not read.
    ours.partial
        | match instruction.encoding() {
            // LDS has needed no limit in M0 since gfx9.
            Encoding::Ds => RegisterSet::M0,
            // The sources that print as `off`.
            Encoding::Export => [32, 40, 48, 56].into_iter().map(|low| vector(low, 8, 1)).collect(),
            // Where the second half adds to its destination, LLVM also lists that without its lowest bit.
            Encoding::Vopd => vector(49, 7, 2),
            _ => RegisterSet::NONE,
        }
}

#[test]
fn reads_and_writes_equal_those_of_mc_instr_info() {
    let Some(_) = wavetap_testkit::program("llvm-config-22") else { return };
    let mut faults = Faults::default();
    for target in DISTINCT.iter().map(|name| name.parse::<Target>().unwrap()) {
        let sizes: &[u32] = match target.generation() {
            Generation::Gfx9 => &[64],
            Generation::Gfx1250 => &[32],
            _ => &[32, 64],
        };
        let oracles: Vec<_> = sizes.iter().map(|&lanes| (lanes, oracle(target, lanes))).collect();
        let mut compared = 0;
        walk::walk(target, &oracles[0].1, length() / 2, |bytes, instruction, text| {
            let Some(text) = text.filter(|text| !text.contains("/*") && instruction.text().is_some()) else {
                return;
            };
            for (lanes, llvm) in &oracles {
                let Some(theirs) = llvm.describe(&[bytes, &[0; 20]].concat()) else { continue };
                let Some(ours) = instruction.register_use(*lanes) else {
                    if !text.contains("rel") {
                        faults.add("unknown", target, bytes, text.into());
                    }
                    continue;
                };
                // LLVM rounds an odd mask down in a wave of 64 lanes, which is no valid instruction.
                if *lanes == 64 && theirs.text != text && has_odd_scalar(text) {
                    continue;
                }
                let writes = named(&theirs.writes) | implicit(&theirs.implicit_writes, *lanes);
                let reads = named(&theirs.reads) | implicit(&theirs.implicit_reads, *lanes);
                // LLVM does not know that this one adds to its destination.
                let reads = if text.starts_with("v_pk_fmac") { reads | writes } else { reads };
                let is_excused = departures(instruction, &ours).contains(reads - ours.reads);
                if ours.writes != writes || !reads.contains(ours.reads) || !is_excused {
                    let details =
                        format!("{}\n    {ours:?}\n    reads {reads:?}, writes {writes:?}", theirs.text);
                    faults.add(&format!("wave{lanes}"), target, bytes, details);
                }
                let results = ours.writes - RegisterSet::SCC - RegisterSet::VCC - RegisterSet::EXEC;
                if is_in_place(instruction.mnemonic()) && !ours.reads.contains(results) {
                    faults.add("in place", target, bytes, format!("{text}\n    {ours:?}"));
                }
                compared += 1;
            }
        });
        assert!(compared > length() * 2 / 5, "{target}: {compared}");
    }
    faults.assert_none();
}

/// These compute with their destination by AMD's manuals, whatever LLVM says.
fn is_in_place(mnemonic: &str) -> bool {
    let parts = ["mac_", "2c_", "4c_", "8c_", "v_swap_", "_swap_b32", "s_addk", "s_mulk", "s_bitset"];
    parts.iter().any(|part| mnemonic.contains(part))
        && mnemonic.starts_with(['v', 's'])
        && !mnemonic.starts_with("v_dual")
        && !mnemonic.contains("atomic")
}

fn has_odd_scalar(text: &str) -> bool {
    let is_odd = |word: &str| word.ends_with(['1', '3', '5', '7', '9']) && word.starts_with(['s', 't']);
    text.split([' ', ',']).skip(1).any(|word| is_odd(word) || word.ends_with("_hi") || word == "m0")
}
