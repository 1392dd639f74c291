//! Real code objects, objects compiled here, and damaged ones.

mod containers;
mod corpus;
mod damage;
mod suite_llvm;

use wavetap_codeobj::CodeObject;

/// The demo's kernel, which the project owns.
fn gemm() -> Vec<u8> {
    wavetap_testkit::read(wavetap_testkit::workspace().join("crates/demo/kernel/gemm.hsaco"))
}

#[test]
fn a_kernel_has_its_code_resources_and_inline_frames() {
    let object = CodeObject::parse(gemm(), "gfx1100".parse().ok()).unwrap();
    assert_eq!(object.target().name(), "gfx942");

    let [kernel] = object.functions() else { panic!("{:?}", object.functions()) };
    assert_eq!((kernel.name.as_str(), kernel.is_kernel), ("demo_gemm", true));
    let last = kernel.addresses().end - 4;
    assert!(object.code_at(last).unwrap().starts_with(&0xbf81_0000_u32.to_le_bytes()));
    assert_eq!(object.function_at(last), Some(kernel));
    assert_eq!((object.function_at(last + 4), object.code_at(0)), (None, None));

    let metadata = object.kernel_metadata("demo_gemm").unwrap();
    assert_eq!(
        (metadata.lds_bytes, metadata.wave_size, metadata.max_workgroup_size),
        (2 * 64 * 72 * 2, 64, 256)
    );
    let arguments: Vec<_> = metadata.arguments.iter().map(|it| (it.offset, it.kind.as_str())).collect();
    assert_eq!(arguments[2..4], [(16, "global_buffer"), (24, "by_value")]);

    let names = |address| object.frames(address).into_iter().filter_map(|it| it.function).collect::<Vec<_>>();
    assert!(
        kernel.addresses().step_by(4).any(|address| names(address) == ["fragment", "multiply", "demo_gemm"])
    );
}

#[test]
fn a_code_object_can_be_shared_between_threads() {
    let object = CodeObject::parse(gemm(), None).unwrap();
    let entry = object.functions()[0].address;
    let frames = std::thread::scope(|scope| scope.spawn(|| object.frames(entry)).join().unwrap());
    assert_eq!(frames[0].file.as_deref(), Some("./gemm.hip"));
}
