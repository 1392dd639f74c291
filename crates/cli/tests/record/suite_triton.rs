//! A Triton kernel on ROCm 7 over the simulated driver, through `record` and then `stats`.

use std::fs;

use wavetap_simkit::{Release, Simulator, run};

use crate::{WAVETAP, manifests, source, wavetap, with_private_cache};

#[test]
fn a_triton_kernel_shows_its_python_lines() {
    let Some((sim, triton)) = Simulator::on(Release::V7, &["gfx942"]).zip(wavetap_testkit::tool("triton"))
    else {
        return;
    };
    let script = source("triton_rows.py");
    let mut record = with_private_cache(sim.command(WAVETAP));
    record.env("TRITON_LIBHIP_PATH", sim.library("libamdhip64.so")).env("TRITON_HOME", sim.folder());
    record.args(["record", "--paused", "--buffer-size", "16M", "-o", "out", "--"]);
    let outcome = run(record.args(sim.with_libraries(triton.join("bin/python"))).arg(&script)).succeeded();
    assert!(outcome.stdout.starts_with("done\n") && outcome.stdout.contains("clean"), "{outcome}");
    let dispatches = manifests(&sim.folder().join("out")).remove(0).dispatches;
    assert!(
        matches!(&dispatches[..], [only] if only.kernel == "normalise_rows" && only.id == 2),
        "{dispatches:?}"
    );

    let lines =
        run(wavetap(&sim.folder()).args(["stats", "out", "--by", "line"]).env("COLUMNS", "400")).succeeded();
    let text = fs::read_to_string(script).unwrap();
    for code in ["tl.load(source", "tl.store(target"] {
        let number = text.lines().position(|line| line.contains(code)).unwrap() + 1;
        assert!(lines.stdout.contains(&format!("triton_rows.py:{number}")), "{code}: {lines}");
    }
}
