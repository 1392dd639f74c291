//! The table of matrix cycles against LLVM's scheduling models.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};

use wavetap_isa::Class;

use crate::planted::Planted;

fn run(program: &Path, arguments: &[&str], input: &str) -> String {
    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.write_all(input.as_bytes()).unwrap();
    let output =
        Command::new(program).args(arguments).arg(file.path()).stderr(Stdio::null()).output().unwrap();
    String::from_utf8(output.stdout).unwrap()
}

/// Every MFMA opcode, on vector or accumulation registers, one to a line.
fn encodings() -> String {
    let sources: u64 = (256 + 32) | (256 + 64) << 9 | (256 + 96) << 18;
    let words = (0x2d..0x80).flat_map(|opcode| {
        [0, 1 << 15].map(|accumulates| sources << 32 | 0xd380_0000 | opcode << 16 | accumulates)
    });
    words
        .map(|word: u64| format!("[{}]\n", word.to_le_bytes().map(|byte| format!("{byte:#x}")).join(" ")))
        .collect()
}

#[test]
fn mfma_cycles_are_four_for_each_of_llvms_passes() {
    let (Some(mc), Some(mca)) =
        (wavetap_testkit::program("llvm-mc-22"), wavetap_testkit::program("llvm-mca-22"))
    else {
        return;
    };
    for (target, opcodes) in [("gfx90a", 27), ("gfx942", 46), ("gfx950", 64)] {
        let cpu = format!("-mcpu={target}");
        let listing = run(&mc, &["-triple=amdgcn", &cpu, "-disassemble"], &encodings());
        // llvm-mca does not see that the cycles of f8f6f4 depend on the operands.
        let wanted = listing
            .lines()
            .map(str::trim)
            .filter(|text| Class::of_mnemonic(text) == Class::Matrix && !text.contains("f8f6f4"));
        let code: Vec<&str> = wanted
            .map(|text| (text.split(' ').next(), text))
            .collect::<BTreeMap<_, _>>()
            .into_values()
            .collect();
        assert_eq!(code.len(), opcodes, "{target}");

        let mut planted = Planted::new(target, &[&code[..], &["s_endpgm"]].concat());
        planted.wave(0, 0, 0).run(code.len()).end();
        let ours = planted.explain().matrix.unwrap().opcodes;
        let table = run(
            &mca,
            &["-mtriple=amdgcn", &cpu, "-instruction-tables", "-resource-pressure=0"],
            &code.join("\n"),
        );
        for opcode in ours {
            let row = table.lines().find(|row| row.contains(&format!(" {} ", opcode.mnemonic))).unwrap();
            let passes: f64 = row.split_whitespace().nth(2).unwrap().parse().unwrap();
            assert_eq!(f64::from(opcode.cycles), 4.0 * passes, "{target} {}", opcode.mnemonic);
        }
    }
}
