//! The bindings against known layouts and the real libraries.

use std::mem::offset_of;

use wavetap_sys::Search;
use wavetap_sys::comgr::Comgr;
use wavetap_sys::hsa::{AmdExtTable, CoreApiTable, Hsa, HsaApiTable, hsa_kernel_dispatch_packet_t};

#[test]
#[cfg(target_pointer_width = "64")]
fn tables_have_the_layout_that_the_runtime_reports() {
    assert_eq!(
        (size_of::<HsaApiTable>(), size_of::<CoreApiTable>(), size_of::<AmdExtTable>()),
        (64, 1016, 584)
    );
    assert_eq!(offset_of!(CoreApiTable, hsa_queue_create_fn), 72);
    assert_eq!(offset_of!(CoreApiTable, hsa_executable_freeze_fn), 704);
    assert_eq!(offset_of!(AmdExtTable, hsa_amd_queue_intercept_create_fn), 312);
    assert_eq!(size_of::<hsa_kernel_dispatch_packet_t>(), 64);
}

#[test]
fn a_missing_library_names_the_places_tried() {
    let error = Hsa::find(&Search::folder("/no/rocm/here")).unwrap_err();
    assert_eq!(error.to_string(), "cannot load libhsa-runtime64.so; tried:\n  /no/rocm/here: not there");
}

mod suite_runtime {
    use super::*;

    #[test]
    fn the_real_libraries_have_every_bound_function() {
        let Some(rocm) = wavetap_testkit::tool("rocm") else { return };
        let search = Search::folder(rocm.join("lib"));
        assert_eq!(Hsa::find(&search).unwrap().path(), rocm.join("lib/libhsa-runtime64.so.1"));
        assert_eq!(Comgr::find(&search).unwrap().version(), (2, 8));
    }

    #[test]
    fn a_missing_symbol_is_named() {
        let Some(rocm) = wavetap_testkit::tool("rocm") else { return };
        let message = Comgr::find(&Search::file(rocm.join("lib/libdrm.so.2"))).unwrap_err().to_string();
        assert!(message.contains("libdrm.so.2") && message.contains("amd_comgr_status_string"), "{message}");
    }
}
