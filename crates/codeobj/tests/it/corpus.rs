use wavetap_codeobj::{CodeObject, Error};

#[test]
fn every_kernel_has_metadata() {
    for case in ["gfx", "code-objects-only"].into_iter().flat_map(wavetap_testkit::cases) {
        for code in &case.code_objects {
            let object = CodeObject::open(case.folder.join(&code.file), case.arch.parse().ok()).unwrap();
            assert!(object.code_sections().next().is_some(), "{}", case.name);
            for kernel in object.kernels() {
                let wave_size = object.kernel_metadata(&kernel.name).map(|metadata| metadata.wave_size);
                assert!(matches!(wave_size, Some(32 | 64)), "{} {}", case.name, kernel.name);
                assert!(!kernel.demangled().starts_with("_Z"), "{} {}", case.name, kernel.name);
            }
        }
    }
}

#[test]
fn hand_packed_objects_need_the_gpu_named() {
    for name in ["gfx1100/tinygrad-ops-20260304-86f6", "gfx1100/tinygrad-sync-20260507-ccf7-k0"] {
        let Some(case) = wavetap_testkit::case(name) else { return };
        let file = case.folder.join("kernel.co");
        assert!(matches!(CodeObject::open(&file, None).unwrap_err().cause, Error::TargetMissing));
        let object = CodeObject::open(&file, "gfx1100".parse().ok()).unwrap();
        assert_eq!(object.code_sections().map(|section| section.address).collect::<Vec<_>>(), [0x100]);
        assert!(object.functions().is_empty() && !object.has_line_info());
    }
}

#[test]
fn names_equal_those_in_rocprofv3s_tables() {
    for case in ["gfx950/hipkittens-copy-d5", "gfx950/hipkittens-mul-d2"]
        .into_iter()
        .filter_map(wavetap_testkit::case)
    {
        let table = String::from_utf8(wavetap_testkit::read(case.folder.join("expected/stats.csv"))).unwrap();
        let object = CodeObject::open(case.folder.join(&case.code_objects[0].file), None).unwrap();
        let ran = object.kernels().find(|kernel| table.contains(&format!("\"; {}\"", kernel.name))).unwrap();
        assert!(table.contains(&format!(",\"{}\"", ran.demangled())), "{}", ran.demangled());
    }
}
