use wavetap_disasm::Disassembler;

use crate::{bytes, target};

#[test]
fn text_is_the_mnemonic_and_the_dwords() {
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
