use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use wavetap_testkit::{cases, program, shared};

/// Cargo puts the library beside the test program.
fn library() -> PathBuf {
    env::current_exe().unwrap().with_file_name("librocprof_trace_decoder.so")
}

fn output(command: &mut Command) -> String {
    let output = command.output().unwrap();
    let text = String::from_utf8(output.stdout).unwrap();
    assert!(output.status.success(), "{command:?}\n{text}\n{}", String::from_utf8_lossy(&output.stderr));
    text
}

#[test]
fn a_c_program_uses_the_handle_interface() {
    let Some(compiler) = program("cc") else { return };
    let (sources, scratch) = (Path::new(env!("CARGO_MANIFEST_DIR")), tempfile::tempdir().unwrap());
    let file = |name| scratch.path().join(name);
    std::fs::write(file("trace"), wavetap_demo::trace()).unwrap();
    std::fs::write(file("code"), wavetap_demo::CODE_OBJECT).unwrap();
    // The program can only start if the library has AMD's soname.
    std::fs::copy(library(), file("librocprof-trace-decoder.so.0.2")).unwrap();
    output(
        Command::new(compiler)
            .args(["-std=c11", "-Wall", "-Wextra", "-Werror", "-pthread", "-I"])
            .args([
                sources.join("include"),
                sources.join("tests/it/handles.c"),
                file("librocprof-trace-decoder.so.0.2"),
            ])
            .arg("-o")
            .arg(file("handles")),
    );
    let printed = output(
        Command::new(file("handles"))
            .args([file("trace"), file("code")])
            .arg("0")
            .env("LD_LIBRARY_PATH", scratch.path()),
    );

    struct Nothing;
    impl wavetap_decode::Sink for Nothing {}
    let native = wavetap_decode::Decoder::new(wavetap_decode::NoCode)
        .decode(&wavetap_demo::trace()[..], &mut Nothing)
        .unwrap();
    let line = |step: &str, times: u64, matched: u64, infos: u64| {
        let [waves, instructions, occupancy] =
            [native.waves_traced, native.instructions, 2 * native.waves_seen].map(|count| times * count);
        format!(
            "{step}: gfx9 waves {waves} instructions {instructions} matched {matched} occupancy {occupancy} dispatches {times} infos {infos}\n"
        )
    };
    let expected = [
        line("loaded", 1, native.instructions, 0),
        line("cut", 1, native.instructions, 0),
        line("twice", 2, 2 * native.instructions, 0),
        line("text", 1, native.waves_traced, 1),
        line("unloaded", 1, 0, 1),
    ];
    assert_eq!(printed, expected.concat());
}

#[test]
fn records_equal_the_reference_on_every_real_trace() {
    let Some(checker) = shared("tools/check_decoder.py") else { return };
    let folders =
        std::fs::read_dir(checker.ancestors().nth(2).unwrap().join("corpus")).unwrap().map(Result::unwrap);
    let real = folders.filter(|folder| folder.file_name().to_string_lossy().starts_with("gfx"));
    // `cases` names those that lack their code objects.
    if cases("gfx").len() < real.map(|folder| folder.path().read_dir().unwrap().count()).sum() {
        return;
    }
    let (Some(python), Some(_), Some(_)) = (program("python3"), program("zstd"), program("llvm-objdump-22"))
    else {
        return;
    };
    let printed = output(Command::new(python).arg("-B").arg(checker).arg("records").arg(library()));
    assert!(printed.ends_with(" passed, 0 failed\n"), "{printed}");
}
