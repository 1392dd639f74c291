//! libLLVM 22, and llvm-objdump-22 on every code object of the corpus.

use std::collections::HashSet;
use std::fs;
use std::path::Path;
use std::process::Command;

use wavetap_codeobj::CodeObject;
use wavetap_core::Target;
use wavetap_disasm::Disassembler;
use wavetap_isa::Class;

use crate::{bytes, compare_with_reference, is_raw, target};

fn llvm(target: Target) -> Option<Disassembler> {
    wavetap_testkit::program("llvm-objdump-22")?;
    Some(Disassembler::with_library(target, "libLLVM.so.22.1".as_ref()).expect("LLVM 22 knows every target"))
}

#[test]
fn the_library_opens_for_every_target() {
    for target in Target::all() {
        let Some(disassembler) = llvm(target) else { return };
        assert_eq!(disassembler.text(&bytes(&[0xbf80_0003])), "s_nop 3", "{target}");
    }
}

#[test]
fn text_equals_the_reference() {
    compare_with_reference(llvm, |ours, theirs| {
        // No gfx9 instruction of eight bytes can have a literal, and LLVM is not shown one.
        let has_impossible_literal = is_raw(ours) && ours.contains("ff");
        assert!(ours == theirs || has_impossible_literal, "{ours} is not {theirs}");
    });
}

#[test]
fn instructions_that_crash_llvm_are_printed_raw() {
    for (chip, words) in [
        ("gfx942", &[0xd010_0000, 0x0402_00ff][..]),
        ("gfx942", &[0xd041_a8ff, 0]),
        ("gfx942", &[0x4b3c_0000, 0xff]),
        ("gfx942", &[0x0481_c0f9, 0x3023_0730]),
        ("gfx900", &[0xeb26_1e34, 0xff77_59a5]),
        ("gfx950", &[0xd3ad_8400, 0x4f10_fa3a]),
        ("gfx950", &[0xd3ac_4000, 0x0001_fe04, 0xd3ad_8a0d, 1]),
        ("gfx1201", &[0xbe80_4eff]),
        ("gfx1250", &[0xcc33_1425, 0]),
    ] {
        let Some(disassembler) = llvm(target(chip)) else { return };
        assert!(is_raw(&disassembler.text(&bytes(words))), "{chip} {words:x?}");
    }
}

#[test]
fn llvm_survives_noise_and_agrees_on_its_mnemonics() {
    let noise: Vec<u8> =
        (1..200_000_u64).map(|n| ((n * n).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 56) as u8).collect();
    for chip in ["gfx90a", "gfx950", "gfx1030", "gfx1100", "gfx1201", "gfx1250"] {
        let Some(disassembler) = llvm(target(chip)) else { return };
        let mut printed = 0;
        for window in noise.windows(20).step_by(5) {
            let text = disassembler.text(window);
            let mnemonic = wavetap_isa::decode(target(chip), window).map_or(".long", |it| it.mnemonic());
            assert_eq!(text.split(' ').next(), Some(mnemonic), "{chip} {window:02x?}");
            printed += usize::from(!is_raw(&text));
        }
        assert!(printed > 10_000, "{chip}");
    }
}

#[test]
fn every_corpus_instruction_equals_objdumps() {
    let Some(_) = wavetap_testkit::program("llvm-objdump-22") else { return };
    let mut seen = HashSet::new();
    let cases = ["gfx", "code-objects-only", "synthetic"].into_iter().flat_map(wavetap_testkit::cases);
    for case in cases {
        for file in case.code_objects.iter().map(|code| case.folder.join(&code.file)) {
            let object = CodeObject::open(&file, Some(target(&case.arch))).unwrap();
            if seen.insert(object.bytes().to_vec()) {
                compare_with_objdump(&file, &object);
            }
        }
    }
}

fn compare_with_objdump(file: &Path, object: &CodeObject) {
    let (disassembler, mut compared) = (Disassembler::builtin(object.target()), 0);
    for section in object.code_sections() {
        for line in objdump(object.target(), section.bytes).lines() {
            let Some((text, offset, size)) = parse(line) else { continue };
            let bytes = &section.bytes[offset..];
            let ours =
                (wavetap_isa::decode(object.target(), bytes).unwrap().size(), disassembler.text(bytes));
            assert_eq!(ours, (size, without_high_registers(text)), "{}: {line}", file.display());
            compared += 1;
        }
    }
    assert!(compared > 0, "{}", file.display());
}

/// On gfx1250 llvm-objdump follows `s_set_vgpr_msb` down the listing and remarks on it, as in `v1 /*v257*/`.
/// That is no part of an instruction's own text.
fn without_high_registers(text: &str) -> String {
    let mut parts = text.split(" /*v");
    let start = parts.next().unwrap().to_owned();
    parts.fold(start, |text, part| text + part.split_once("*/").unwrap().1)
}

/// The code goes into a fresh object without labels, as llvm-objdump refuses hand-packed ones.
fn objdump(target: Target, code: &[u8]) -> String {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("code.bin"), code).unwrap();
    fs::write(folder.path().join("code.s"), ".incbin \"code.bin\"").unwrap();
    let run = |program, arguments: &[&str]| {
        let mut command = Command::new(program);
        command.args(["--triple=amdgcn-amd-amdhsa", &format!("--mcpu={target}")]).args(arguments);
        let output = command.current_dir(&folder).output().unwrap();
        assert!(output.status.success(), "{command:?}");
        String::from_utf8(output.stdout).unwrap()
    };
    run("llvm-mc-22", &["--filetype=obj", "code.s", "-o", "code.o"]);
    run("llvm-objdump-22", &["--disassemble", "--disassemble-zeroes", "code.o"])
}

/// The text, offset and size in a line such as `s_nop 0  // 000000000010: BF800000`.
fn parse(line: &str) -> Option<(&str, usize, usize)> {
    let (text, comment) = line.split_once("// ").filter(|_| !line.trim_start().starts_with('.'))?;
    let (offset, words) = comment.split_once(':')?;
    let dwords = words.split_whitespace().take_while(|word| u32::from_str_radix(word, 16).is_ok()).count();
    Some((text.trim(), usize::from_str_radix(offset, 16).ok()?, 4 * dwords))
}

#[test]
fn an_instruction_that_llvm_rejects_keeps_the_listing_in_step() {
    let Some(case) = wavetap_testkit::case("gfx1100/tinygrad-ops-20260304-86f6") else { return };
    let object = CodeObject::open(case.folder.join("kernel.co"), Some(target("gfx1100"))).unwrap();
    let code = object.code_sections().next().unwrap().bytes;
    let (_, odd) =
        wavetap_isa::instructions(object.target(), code).find(|(offset, _)| *offset == 0x14).unwrap();
    assert_eq!(odd.map(|it| (it.class(), it.size())), Ok((Class::Lds, 8)));
    let mut decoded = wavetap_isa::instructions(object.target(), code).map(|(_, it)| it.unwrap());
    assert!(decoded.any(|instruction| instruction.class() == Class::EndProgram));
}
