//! Compiles the test program, once for each version of its sources.

use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::process::run;
use crate::release::Rocm;
use crate::simulator::CHIPS;

const SOURCES: [(&str, &str); 4] = [
    ("app.hip", include_str!("../app/app.hip")),
    ("hip.h", include_str!("../app/hip.h")),
    ("kernels.h", include_str!("../app/kernels.h")),
    ("module.hip", include_str!("../app/module.hip")),
];

/// A folder beside `rocm` that holds `app.o`, the `module.hipfb` that it loads, and `CHIP.co` for each chip.
pub fn objects(clang: &Path, rocm: &Rocm) -> PathBuf {
    let tools = rocm.prefix.parent().expect("ROCm lies in target/tools");
    let version = (SOURCES, CHIPS, include_str!("compile.rs"), tools);
    made_once(tools, "hip-app", version, |folder| compile(clang, folder))
}

/// The program, linked with a release of HIP.
pub fn app(clang: &Path, objects: &Path, rocm: &Rocm) -> PathBuf {
    let hip = rocm.library("libamdhip64.so");
    made_once(objects, "linked", &hip, |folder| link(clang, objects, &hip, rocm, folder)).join("app")
}

/// A prefix whose `lib` has a stand-in for a runtime after ROCm 7.2.
pub fn recent_runtime(clang: &Path, objects: &Path, rocm: &Rocm) -> PathBuf {
    const SOURCE: &str = include_str!("../app/recent_runtime.c");
    made_once(objects, "recent", (SOURCE, rocm), |folder| {
        fs::write(folder.join("runtime.c"), SOURCE)
            .and_then(|()| fs::create_dir_all(folder.join("lib")))
            .expect("the folder is writable");
        let mut link = Command::new(clang);
        link.current_dir(folder).args(["-shared", "-fPIC", "runtime.c", "-o", "lib/libhsa-runtime64.so.1"]);
        link.arg(format!("-Wl,--no-as-needed,-rpath,{}", rocm.libraries.display()));
        run(link.arg(rocm.library("libhsa-runtime64.so"))).succeeded();
    })
}

fn made_once(parent: &Path, name: &str, version: impl Hash, make: impl FnOnce(&Path)) -> PathBuf {
    let mut hasher = DefaultHasher::new();
    version.hash(&mut hasher);
    let folder = parent.join(format!("{name}-{:016x}", hasher.finish()));
    fs::create_dir_all(&folder).expect("target/tools is writable");

    // Tests of several crates may get here at once.
    let lock = File::create(folder.join("lock")).expect("the folder is writable");
    lock.lock().expect("the file can be locked");
    if !folder.join("complete").exists() {
        make(&folder);
        File::create(folder.join("complete")).expect("the folder is writable");
    }
    folder
}

fn compile(clang: &Path, folder: &Path) {
    for (name, text) in SOURCES {
        fs::write(folder.join(name), text).expect("the folder is writable");
    }
    let hip = |chips: &[&str], source: &str, output: &str| {
        let mut command = Command::new(clang);
        command.current_dir(folder).args([
            "-xhip",
            "-std=c++20",
            "-O2",
            "-gline-tables-only",
            "-mcode-object-version=5",
        ]);
        command.args(["-nogpulib", "-nogpuinc", "-no-hip-rt", "-fno-exceptions", "-fhip-new-launch-api"]);
        command.args(chips.iter().map(|chip| format!("--offload-arch={chip}"))).args([source, "-o", output]);
        command
    };
    for chip in CHIPS {
        let mut bare = hip(&[chip], "module.hip", &format!("{chip}.co"));
        run(bare.args(["--offload-device-only", "--no-gpu-bundle-output"])).succeeded();
    }
    run(hip(&CHIPS, "module.hip", "module.hipfb").arg("--offload-device-only")).succeeded();
    let module = format!("-DMODULE_PATH={:?}", folder.join("module.hipfb"));
    run(hip(&CHIPS, "app.hip", "app.o").args(["-c", "-fPIE", &module])).succeeded();
}

fn link(clang: &Path, objects: &Path, hip: &Path, rocm: &Rocm, folder: &Path) {
    let mut link = Command::new(clang);
    link.current_dir(folder).arg(objects.join("app.o")).arg(hip).arg("-pthread");
    link.arg(format!("-Wl,-rpath,{}", rocm.libraries.display()));
    let Some(loader) = &rocm.loader else {
        run(link.args(["-o", "app"])).succeeded();
        return;
    };
    link.arg(format!("-Wl,--allow-shlib-undefined,--dynamic-linker,{}", loader.display()));
    run(link.args(["-o", "app.bin"])).succeeded();

    // Nothing but the program may see that C library.
    let (script, libraries) = (folder.join("app"), rocm.libraries.display());
    let text = format!("#!/bin/sh\nLD_LIBRARY_PATH='{libraries}' exec \"$0.bin\" \"$@\"\n");
    // Written by another process: a file that a forking thread of ours holds open could not be run.
    run(Command::new("sh").args(["-c", r#"printf %s "$1" >"$0""#]).arg(&script).arg(text)).succeeded();
    fs::set_permissions(script, fs::Permissions::from_mode(0o755)).expect("the file is ours");
}
