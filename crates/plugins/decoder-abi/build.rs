//! Gives the library AMD's soname, which cargo cannot put in a file name.

use std::env;

const PLAIN_NAME: &str = "librocprof-trace-decoder.so";
const SONAME: &str = "librocprof-trace-decoder.so.0.2";

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    if env::var("CARGO_CFG_TARGET_OS").is_ok_and(|system| system == "linux") {
        println!("cargo::rustc-cdylib-link-arg=-Wl,-soname,{SONAME}");
        link_beside_library([PLAIN_NAME, SONAME]);
    }
}

/// Lets `rocprofv3 --att-library-path`, and programs linked against the library, use the build folder.
fn link_beside_library(names: [&str; 2]) {
    let Some(output) = env::var_os("OUT_DIR").map(std::path::PathBuf::from) else { return };
    let scripts = output.ancestors().find(|folder| folder.ends_with("build"));
    let Some(profile) = scripts.and_then(|scripts| scripts.parent()) else { return };
    for _link in names.map(|name| profile.join(name)) {
        #[cfg(unix)]
        let _ = std::os::unix::fs::symlink("librocprof_trace_decoder.so", _link);
    }
}
