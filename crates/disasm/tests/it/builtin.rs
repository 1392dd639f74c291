//! The built-in text, and the raw form.

use wavetap_disasm::Disassembler;

use crate::{bytes, compare_with_reference, is_raw, target};

#[test]
fn without_operands_text_is_the_mnemonic_and_the_dwords() {
    let disassembler = Disassembler::without_library(target("gfx942"));
    assert_eq!(disassembler.library(), None);
    assert_eq!(disassembler.text(&bytes(&[0xbe80_00ff, 7, 0])), "s_mov_b32 [0xbe8000ff 0x00000007]");
    assert_eq!(disassembler.text(&bytes(&[0xbe80_00ff])), ".long 0xbe8000ff");
    assert_eq!(disassembler.text(&bytes(&[u32::MAX, 0])), ".long 0xffffffff");
    assert_eq!(disassembler.text(&[1, 2]), ".byte 0x01, 0x02");
}

#[test]
fn a_file_that_is_no_library_is_refused() {
    assert!(Disassembler::with_library(target("gfx942"), file!().as_ref()).is_none());
}

#[test]
fn an_instruction_that_llvm_rejects_is_printed_raw() {
    let disassembler = Disassembler::builtin(target("gfx942"));
    assert_eq!(disassembler.text(&bytes(&[0xbe80_0007])), "s_mov_b32 s0, s7");
    assert_eq!(disassembler.text(&bytes(&[0xbe80_00d1])), "s_mov_b32 [0xbe8000d1]");
}

#[test]
fn text_equals_that_of_amds_debugger_library() {
    let (mut all, mut raw, mut wrong) = (0, Vec::new(), Vec::new());
    compare_with_reference(
        |target| Some(Disassembler::builtin(target)),
        |ours, theirs| {
            all += 1;
            let theirs = theirs.split(" ; Warning").next().unwrap();
            if is_raw(ours) && ours != theirs {
                raw.push(theirs.to_owned());
            } else if ours != theirs {
                wrong.push([ours.to_owned(), theirs.to_owned()]);
            }
        },
    );
    assert!(wrong.is_empty(), "{wrong:#?}");
    // These inputs are mostly noise, with forms that no assembler writes.
    assert!(raw.len() * 200 <= all, "{} of {all}: {raw:#?}", raw.len());
}
