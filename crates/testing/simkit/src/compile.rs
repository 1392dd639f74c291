//! Compiles the test program, once for each version of its sources.

use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::process::run;
use crate::simulator::CHIPS;

const SOURCES: [(&str, &str); 3] = [
    ("app.hip", include_str!("../app/app.hip")),
    ("kernels.h", include_str!("../app/kernels.h")),
    ("module.hip", include_str!("../app/module.hip")),
];

/// A folder beside `rocm` that holds `app`, the `module.hipfb` that it loads, and `CHIP.co` for each chip.
pub fn programs(clang: &Path, rocm: &Path) -> PathBuf {
    let mut version = DefaultHasher::new();
    (SOURCES, CHIPS, include_str!("compile.rs"), rocm).hash(&mut version);
    let folder = rocm.with_file_name(format!("hip-app-{:016x}", version.finish()));
    fs::create_dir_all(&folder).expect("target/tools is writable");

    // Tests of several crates may get here at once.
    let lock = File::create(folder.join("lock")).expect("the folder is writable");
    lock.lock().expect("the file can be locked");
    if !folder.join("complete").exists() {
        compile(clang, rocm, &folder);
        File::create(folder.join("complete")).expect("the folder is writable");
    }
    folder
}

fn compile(clang: &Path, rocm: &Path, folder: &Path) {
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

    let libraries = rocm.join("lib");
    let mut app = hip(&CHIPS, "app.hip", "app");
    app.arg(format!("-DMODULE_PATH={:?}", folder.join("module.hipfb")));
    app.arg("-L").arg(&libraries).arg(format!("-Wl,-rpath,{}", libraries.display()));
    run(app.args(["-lamdhip64", "-pthread"])).succeeded();
}
