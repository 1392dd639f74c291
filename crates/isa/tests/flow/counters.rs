use wavetap_core::Generation::{self, Gfx9, Gfx10, Gfx11, Gfx12, Gfx1250};
use wavetap_core::Target;
use wavetap_isa::Access;
use wavetap_isa::flow::requests;

/// The counters' names, with a `?` for out of order.
fn counted_on(generation: Generation, text: &str) -> String {
    let mnemonic = text.split(' ').next().unwrap();
    let names = requests(generation, mnemonic, Access::of_text(text)).into_iter().flatten();
    let names = names.map(|it| format!("{}{}", it.counter, if it.out_of_order { "?" } else { "" }));
    names.collect::<Vec<_>>().join(" ")
}

#[test]
fn each_operation_has_its_counters() {
    let cases = [
        (Gfx9, "global_store_dword", "vmcnt"),
        (Gfx10, "global_store_dword", "vscnt"),
        (Gfx12, "global_store_b32", "storecnt"),
        (Gfx11, "global_atomic_add_u32 v0, v1, s[0:1]", "vscnt"),
        (Gfx11, "global_atomic_add_u32 v2, v0, v1, s[0:1] glc", "vmcnt"),
        (Gfx11, "image_sample", "vmcnt"),
        (Gfx12, "image_sample", "samplecnt"),
        (Gfx9, "ds_read_b32", "lgkmcnt"),
        (Gfx11, "lds_param_load", "expcnt"),
        (Gfx9, "s_load_dword", "lgkmcnt?"),
        (Gfx12, "s_load_b32", "kmcnt?"),
        (Gfx9, "s_sendmsg", "lgkmcnt?"),
        (Gfx11, "buffer_gl0_inv", ""),
        (Gfx12, "global_inv", "loadcnt"),
        (Gfx1250, "global_load_async_to_lds_b32", "asynccnt"),
        (Gfx1250, "global_prefetch_b8", ""),
        (Gfx9, "v_add_f32_e32", ""),
    ];
    for (generation, text, expected) in cases {
        assert_eq!(counted_on(generation, text), expected, "{text} on {generation:?}");
    }
}

/// For the first of two flat loads, LLVM 22 waits for 0 on gfx942 and for 1 from gfx1030 on.
#[test]
fn a_flat_access_counts_twice_and_is_out_of_order_only_on_gfx9() {
    assert_eq!(counted_on(Gfx9, "flat_load_dword"), "vmcnt? lgkmcnt?");
    assert_eq!(counted_on(Gfx10, "flat_load_dword"), "vmcnt lgkmcnt");
    assert_eq!(counted_on(Gfx11, "flat_store_b32"), "vscnt lgkmcnt");
    assert_eq!(counted_on(Gfx12, "flat_load_b32"), "loadcnt dscnt");
}

#[test]
fn every_chip_has_counters() {
    for target in Target::all() {
        assert_ne!(counted_on(target.generation(), "global_load_b32"), "", "{target}");
    }
}
