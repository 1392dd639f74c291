//! What pip alone gives, in a new virtual environment away from the checkout.

use std::fs;
use std::process::Command;

use wavetap_simkit::{ALPHA, Simulator, run};

const LIBRARY: &str = "import wavetap; print(wavetap.open('sample').dispatches[0].explain())";

/// It launches a kernel five times: the first and the last outside `wavetap.trace()`.
const TRACED: &str = include_str!("traced.py");

fn exercise(source: &str) {
    let Some((wheel, sim)) = super::wheel(source).zip(Simulator::new(&["gfx942"])) else { return };
    assert!(wheel.to_string_lossy().contains("-abi3-"));
    let (home, environment) = (sim.folder(), sim.folder().join("my env"));
    run(Command::new("python3").args(["-m", "venv"]).arg(&environment)).succeeded();
    run(Command::new(environment.join("bin/pip")).args(["install", "--no-index"]).arg(wheel)).succeeded();
    let python = environment.join("bin/python");
    let wavetap = |arguments: &str| {
        let mut command = sim.command(environment.join("bin/wavetap"));
        command.env("HOME", &home).env_remove("XDG_CACHE_HOME").env_remove("WAVETAP_PLUGIN_DIR");
        command.args(arguments.split(' '));
        command
    };

    run(&mut wavetap("demo -o sample")).succeeded();
    let explained = run(&mut wavetap("explain sample")).succeeded().stdout;
    let from_library = run(sim.command(&python).args(["-c", LIBRARY])).succeeded().stdout;
    assert!(explained.contains("demo_gemm"));
    assert_eq!(explained.lines().next(), from_library.lines().next());

    run(wavetap("record -o out --").arg(sim.app()).arg("alpha")).succeeded();
    assert!(run(&mut wavetap("stats --strict out")).succeeded().stdout.contains(ALPHA.mnemonic));
    let subscriber = run(&mut wavetap("record --sycl -o sycl -- printenv XPTI_SUBSCRIBERS")).stdout;
    assert!(fs::read(subscriber.trim_end()).unwrap().starts_with(b"\x7fELF"));
    // The doctor starts itself again, to ask the runtime for its GPUs.
    assert!(run(&mut wavetap("doctor")).stdout.contains("gfx942"));

    fs::write(home.join("traced.py"), TRACED).unwrap();
    let mut record = wavetap("record --paused --iterations all -o paused --");
    run(record.arg(&python).arg("traced.py").arg(sim.code_object("gfx942"))).succeeded();
    let stats = wavetap_testkit::run(&mut wavetap("stats --strict --format json paused")).json();
    let numbers = stats["dispatches"].as_array().unwrap().iter().map(|it| it["origin"]["dispatch"].as_u64());
    assert_eq!(Vec::from_iter(numbers.flatten()), [2, 3, 4]);
}

#[test]
fn the_wheel_alone_is_enough() {
    exercise("checkout");
}

#[test]
fn a_git_url_alone_is_enough() {
    exercise("git");
}
