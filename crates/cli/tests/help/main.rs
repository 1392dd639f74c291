//! Flags are an interface, so every change to `--help` shows in a snapshot.
#![cfg(target_os = "linux")]

use std::process::Command;

fn help(words: &[&str]) -> String {
    wavetap_testkit::run(Command::new(env!("CARGO_BIN_EXE_wavetap")).args(words).arg("--help")).ok()
}

#[test]
fn every_command() {
    let overview = help(&[]);
    let listed =
        overview.lines().skip_while(|&line| line != "Commands:").skip(1).take_while(|line| !line.is_empty());
    let commands: Vec<_> =
        listed.filter_map(|line| line.split_whitespace().next()).filter(|&name| name != "help").collect();
    assert!(commands.len() >= 12, "{overview}");
    insta::assert_snapshot!("wavetap", overview);
    for command in commands {
        insta::assert_snapshot!(command, help(&[command]));
    }
}
