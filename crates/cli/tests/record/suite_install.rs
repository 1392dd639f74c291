//! The two ways to get wavetap, each run away from the checkout.

use std::fs;
use std::path::Path;
use std::process::Command;

use wavetap_simkit::{ALPHA, Simulator, run};

/// Copies an installation to a scratch folder, and runs `demo`, `stats` and `record` there.
fn exercise(installation: &str, check: impl FnOnce(&Path, &Path)) {
    let Some((installed, sim)) = wavetap_testkit::tool("install").zip(Simulator::new(&["gfx942"])) else {
        return;
    };
    let (home, prefix) = (sim.folder(), sim.folder().join("my tools"));
    run(Command::new("cp").arg("-R").arg(installed.join(installation)).arg(&prefix)).succeeded();
    let wavetap = |arguments: &str| {
        let mut command = sim.command(prefix.join("bin/wavetap"));
        command.env("HOME", &home).env_remove("XDG_CACHE_HOME").env_remove("WAVETAP_PLUGIN_DIR");
        command.args(arguments.split(' '));
        command
    };

    run(&mut wavetap("demo -o sample")).succeeded();
    assert!(run(&mut wavetap("stats sample")).succeeded().stdout.contains("v_mfma"));
    run(wavetap("record -o out --").arg(sim.app()).arg("alpha")).succeeded();
    assert!(run(&mut wavetap("stats --strict out")).succeeded().stdout.contains(ALPHA.mnemonic));

    let subscriber = run(&mut wavetap("record --sycl -o out -- printenv XPTI_SUBSCRIBERS")).stdout;
    let subscriber = Path::new(subscriber.trim_end());
    assert!(fs::read(subscriber).unwrap().starts_with(b"\x7fELF"));
    check(&prefix.canonicalize().unwrap(), &subscriber.canonicalize().unwrap());
}

#[test]
fn cargo_install_alone_is_enough() {
    exercise("git", |prefix, plug_in| assert!(plug_in.starts_with(prefix.with_file_name(".cache"))));
}

#[test]
fn the_archive_is_complete() {
    exercise("archive", |prefix, plug_in| {
        assert!(plug_in.starts_with(prefix.join("lib")));
        let contents = [
            ("lib/librocprof-trace-decoder.so", "rocprof_trace_decoder_parse_data"),
            ("lib/librocprof-trace-decoder.so.0.2", "rocprof_trace_decoder_parse_data"),
            ("share/bash-completion/completions/wavetap", "--kernel-include-regex"),
            ("share/man/man1/wavetap.1", "record"),
            ("share/man/man1/wavetap-record.1", "sycl"),
            ("share/doc/wavetap/LICENSE", "MIT"),
        ];
        for (file, text) in contents {
            assert!(String::from_utf8_lossy(&fs::read(prefix.join(file)).unwrap()).contains(text), "{file}");
        }
        let is_header =
            |file: fs::DirEntry| file.path().extension().is_some_and(|extension| extension == "h");
        assert!(fs::read_dir(prefix.join("include")).unwrap().map(Result::unwrap).any(is_header));
    });
}
