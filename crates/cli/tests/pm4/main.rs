//! `wavetap pm4`.

use std::process::{Command, Output};

use serde_json::Value;

fn pm4(arguments: &str) -> Output {
    Command::new(env!("CARGO_BIN_EXE_wavetap")).arg("pm4").args(arguments.split(' ')).output().unwrap()
}

fn text(bytes: &[u8]) -> &str {
    str::from_utf8(bytes).unwrap()
}

#[test]
fn json_holds_the_packets_of_aqlprofiles_start_stream() {
    let Some(folder) = wavetap_testkit::shared("reference/pm4") else { return };
    let low = "--se-mask 3 --buffer-size 16M --data-address 0x2300000000";
    let narrow = "--target-cu 3 --se-mask 0x3 --simd 5 --buffer-size 16777216";
    for arch in ["gfx906", "gfx942", "gfx1030", "gfx1151", "gfx1201"] {
        let reference: Value =
            serde_json::from_slice(&wavetap_testkit::read(folder.join(format!("{arch}.json")))).unwrap();
        for (name, flags) in
            [("rocprofv3_default", "--simd 15"), ("cu3_simd5_two_se", narrow), ("address_low", low)]
        {
            let config =
                reference["configs"].as_array().unwrap().iter().find(|config| config["name"] == name);
            let output = pm4(&format!("--arch {arch} --format json {flags}"));
            let ours: Value = serde_json::from_slice(&output.stdout).unwrap();
            assert_eq!(ours["start"], config.unwrap()["start"]["packets"], "{arch} {name}");
            assert_eq!(ours["stop"][0], config.unwrap()["stop"]["packets"][0], "{arch} {name}");
        }
    }
}

#[test]
fn the_listing_names_registers_and_has_clocks_only_when_asked() {
    let plain = pm4("--arch gfx942 --control-address 0x5000");
    let listing = text(&plain.stdout);
    assert!(listing.starts_with(
        "gfx942, with 304 CUs in 32 shader engines on 8 XCCs\n\nStart: 20 packets, 59 dwords\n"
    ));
    assert!(listing.contains("[0x5008] = SQ_THREAD_TRACE_WPTR") && !listing.contains("GPU clock"));
    assert!(text(&pm4("--arch gfx942 --clock-markers").stdout).contains("GPU clock"));
}

#[test]
fn what_cannot_be_traced_is_wrong_usage() {
    for (arguments, message) in [
        ("--arch gfx942 --target-cu 16", "target CU must be 0 to 9"),
        ("--arch gfx942 --se-mask 0", "shader engine mask must be 0x1 to 0xffffffff"),
        ("--arch gfx942 --buffer-size 4096", "buffer size must be at least 380 KiB"),
        ("--arch gfx942 --data-address 0x123", "the data address must be a multiple of 4096"),
        ("--arch gfx1100 --counter SQ_WAVES", "the number of counters must be 0 on gfx1100"),
        ("--arch gfx1250", "cannot trace on gfx1250"),
        ("--arch gfx803", "unknown GPU"),
    ] {
        let output = pm4(arguments);
        assert_eq!((output.status.code(), output.stdout.len()), (Some(2), 0), "{arguments}");
        assert!(text(&output.stderr).contains(message), "{}", text(&output.stderr));
    }
}
