//! Against LLVM's symbolizer, and on the other containers that its tools write.

use std::path::Path;
use std::process::Command;

use wavetap_codeobj::{CodeObject, Frame};

fn run(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

fn all_frames(object: &CodeObject) -> Vec<(u64, Vec<Frame>)> {
    let addresses = object.functions().iter().flat_map(|function| function.addresses().step_by(4));
    addresses.map(|address| (address, object.frames(address))).collect()
}

fn compare_with_symbolizer(file: &Path) {
    let Some(symbolizer) = wavetap_testkit::program("llvm-symbolizer-22") else { return };
    let ours = all_frames(&CodeObject::open(file, None).unwrap());
    let addresses = ours.iter().map(|(address, _)| format!("{address:#x}"));
    let theirs = run(Command::new(symbolizer).args(["--functions=none", "--obj"]).arg(file).args(addresses));
    assert_eq!(theirs.split_terminator("\n\n").count(), ours.len());
    for ((address, frames), expected) in ours.iter().zip(theirs.split_terminator("\n\n")) {
        assert_eq!(frames.len(), expected.lines().count(), "{} {address:#x}", file.display());
        for (frame, expected) in frames.iter().zip(expected.lines()) {
            // A column means nothing without a line.
            let column = frame.line.map(|_| frame.column.unwrap_or(0).to_string()).unwrap_or_default();
            let place =
                format!("{}:{}:{column}", frame.file.as_deref().unwrap_or("??"), frame.line.unwrap_or(0));
            assert!(
                expected == place || (column.is_empty() && expected.starts_with(&place)),
                "{place} {expected}"
            );
        }
    }
}

#[test]
fn frames_equal_the_symbolizers() {
    compare_with_symbolizer(&wavetap_testkit::workspace().join("crates/demo/kernel/gemm.hsaco"));
    for case in wavetap_testkit::cases("gfx950/aiter-triton") {
        if !case.name.ends_with("vmcnt-swizzle") {
            compare_with_symbolizer(&case.folder.join(&case.code_objects[0].file));
        }
    }
}

#[test]
fn compressed_dwarf_gives_the_same_frames() {
    let Some(objcopy) = wavetap_testkit::program("llvm-objcopy-22") else { return };
    let folder = tempfile::tempdir().unwrap();
    let (plain, packed) = (folder.path().join("plain"), folder.path().join("packed"));
    std::fs::write(&plain, crate::gemm()).unwrap();
    let expected = all_frames(&CodeObject::open(&plain, None).unwrap());
    for method in ["zlib", "zstd"] {
        run(Command::new(&objcopy)
            .arg(format!("--compress-debug-sections={method}"))
            .args([&plain, &packed]));
        assert_eq!(all_frames(&CodeObject::open(&packed, None).unwrap()), expected, "{method}");
    }
}

#[test]
fn the_named_gpu_picks_from_an_offload_bundle() {
    let Some(clang) = wavetap_testkit::program("clang-22") else { return };
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("k.hip"), "__attribute__((global)) void fill(int *to) { *to = 1; }")
        .unwrap();
    run(Command::new(clang)
        .args(["--offload-arch=gfx90a:xnack+", "--offload-arch=gfx1201", "--offload-device-only"])
        .args(["-nogpuinc", "-nogpulib", "k.hip", "-o", "k.co"])
        .current_dir(&folder));
    let bundle = folder.path().join("k.co");

    let error = CodeObject::open(&bundle, None).unwrap_err();
    assert!(error.cause.needs_target() && error.to_string().ends_with("[gfx90a, gfx1201]"), "{error}");
    for name in ["gfx90a", "gfx1201"] {
        let object = CodeObject::open(&bundle, name.parse().ok()).unwrap();
        assert_eq!((object.target().name(), &*object.functions()[0].demangled()), (name, "fill(int*)"));
    }
}

#[test]
fn a_library_gives_the_objects_of_each_source_file_and_gpu() {
    const SOURCE: &str = r#"
        struct dim3 { unsigned x, y, z; };
        extern "C" int hipLaunchKernel(const void *, dim3, dim3, void **, unsigned long, void *);
        extern "C" __attribute__((global)) void NAME(int *to) { *to = 1; }"#;
    let Some(clang) = wavetap_testkit::program("clang-22") else { return };
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("k.hip"), SOURCE).unwrap();
    let clang = |arguments: &str, bundle_version: &str| {
        let mut command = Command::new(&clang);
        command.env("COMPRESSED_BUNDLE_FORMAT_VERSION", bundle_version).current_dir(&folder);
        run(command.args(arguments.split(' ')))
    };
    let compile = "-nogpuinc -nogpulib -fPIC -c k.hip --offload-arch=gfx942";
    clang(&format!("{compile} -DNAME=a -o a.o --offload-arch=gfx1201"), "3");
    clang(&format!("{compile} -DNAME=b -o b.o --offload-compress"), "2");
    clang(&format!("{compile} -DNAME=c -o c.o --offload-compress"), "3");
    clang("-shared -nostdlib a.o b.o c.o -o k.so", "3");

    let library = folder.path().join("k.so");
    let describe = |object: CodeObject| format!("{} {}", object.functions()[0].name, object.target());
    let container = wavetap_codeobj::Container::open(&library).unwrap();
    let found: Vec<_> = container.objects(None).map(|object| describe(object.unwrap())).collect();
    assert_eq!(found, ["a gfx1201", "a gfx942", "b gfx942", "c gfx942"]);
    assert_eq!(describe(CodeObject::open(&library, "gfx1201".parse().ok()).unwrap()), "a gfx1201");
    let error = CodeObject::open(&library, "gfx942".parse().ok()).unwrap_err();
    assert!(matches!(error.cause, wavetap_codeobj::Error::SeveralObjects { count: 3 }), "{error}");
}
