//! Keeps the plug-in in memory when the runtime closes it.

fn main() {
    // A program may shut HSA down and start it again, and must then go on with the same capture folder.
    if std::env::var("CARGO_CFG_TARGET_OS").is_ok_and(|os| os == "linux") {
        println!("cargo::rustc-cdylib-link-arg=-Wl,-z,nodelete");
    }
    println!("cargo::rerun-if-changed=build.rs");
}
