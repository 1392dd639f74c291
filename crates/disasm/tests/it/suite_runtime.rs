//! The real comgr, of ROCm 6.3.

use wavetap_core::Target;
use wavetap_disasm::Disassembler;

use crate::{bytes, compare_with_reference, is_raw, target};

fn comgr(target: Target) -> Option<Disassembler> {
    Disassembler::with_library(target, &wavetap_testkit::tool("rocm")?.join("lib/libamd_comgr.so.2"))
}

#[test]
fn comgr_prints_the_chips_that_it_knows_and_declines_the_others() {
    let Some(_) = wavetap_testkit::tool("rocm") else { return };
    let mi300 = comgr(target("gfx942")).unwrap();
    assert_eq!(
        mi300.text(&bytes(&[0xdc5c_8010, 0x0004_0002])),
        "global_load_dwordx4 v[0:3], v2, s[4:5] offset:16"
    );
    assert_eq!(mi300.text(&bytes(&[0xbf85_fffe])), "s_cbranch_scc1 65534");
    assert_eq!(comgr(target("gfx1201")).unwrap().text(&bytes(&[0xbfc0_0003])), "s_wait_loadcnt 0x3");
    assert!(comgr(target("gfx950")).is_none());
    assert!(comgr(target("gfx1250")).is_none());
}

/// This comgr is three LLVM versions older than the reference's, so some operands are spelled otherwise.
#[test]
fn comgr_survives_the_reference_inputs_and_mostly_agrees() {
    let Some(_) = wavetap_testkit::tool("rocm") else { return };
    let (mut printed, mut equal) = (0, 0);
    compare_with_reference(comgr, |ours, theirs| {
        printed += usize::from(!is_raw(ours));
        equal += usize::from(ours == theirs);
    });
    assert!(equal * 10 >= printed * 9, "{equal} of {printed}");
}
