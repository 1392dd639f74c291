use crate::{Capture, GEMM, items, sum};

#[test]
fn a_loop_of_the_sample() {
    insta::assert_snapshot!(Capture::sample().run("listing --loop 1").ok());
}

#[test]
fn folded_or_not_a_loop_has_the_cycles_that_explain_gives_it() {
    let sample = Capture::sample();
    let explained = sample.json("explain");
    let [whole, folded] = ["listing --loop 1", "listing --loop 1 --top 400"].map(|words| sample.json(words));
    assert!(items(&whole["rows"]).all(|row| row["instructions"] == 1));
    assert!(items(&folded["rows"]).count() < items(&whole["rows"]).count());
    assert_eq!(sum(&folded["rows"], "instructions"), sum(&whole["rows"], "instructions"));
    for listing in [whole, folded] {
        assert_eq!(sum(&listing["rows"], "cycles"), sum(&explained["loops"][0]["causes"], "cycles"));
    }
}

#[test]
fn the_real_main_loop_takes_about_a_hundred_lines_and_names_what_it_waits_for() {
    let Some(gemm) = Capture::of_case(GEMM) else { return };
    let text = gemm.run("listing --loop 1").ok();
    assert!((70..=130).contains(&text.lines().count()), "{text}");
    let wait = text.lines().find(|line| line.contains("vmcnt(0)")).unwrap();
    assert!(wait.contains("wait_load") && wait.ends_with("gemm_afp4wfp4.py:97"), "{wait}");

    let rows = gemm.json("listing --loop 1")["rows"].take();
    assert_eq!(items(&rows).count(), 269);
    let wait = items(&rows).find(|row| row["address"] == "0x22c4").unwrap();
    assert!(wait["waited_for"]["text"].as_str().unwrap().contains("_load_"));
    assert_eq!(wait["in_flight"], 0.0);
    assert!(
        wait["first_pass_cycles"].as_f64() < Some(10.0) && wait["cycles_per_hit"].as_f64() > Some(1000.0)
    );
}

#[test]
fn a_line_has_the_cycles_that_explain_gives_it() {
    let sample = Capture::sample();
    let line = sample.json("explain")["lines"][0].take();
    let listing = sample.json(&format!("listing --line gemm.hip:{}", line["line"]));
    assert_eq!(listing["cycles"], line["inclusive_cycles"]);
    assert_eq!(sample.json("listing --function gemm")["rows"], sample.json("listing")["rows"]);
}

#[test]
fn what_is_not_there_is_named_with_what_is() {
    let sample = Capture::sample();
    sample.run("listing --loop 9").fails_with(1, &["no such loop", "ran 1 loop"]);
    sample
        .run("listing --line emm.hip:1")
        .fails_with(1, &["no instruction comes from emm.hip:1", "gemm.hip:"]);
    sample.run("listing --function softmax").fails_with(1, &["softmax", "gemm"]);
    sample.run("listing --loop 0").fails_with(2, &["--loop"]);
    sample.run("listing --loop 1 --function gemm").fails_with(2, &["cannot be used with"]);
}

#[test]
fn a_finding_names_the_command_that_shows_it() {
    let sample = Capture::sample();
    let report = sample.run("explain").ok();
    let command = report.lines().find_map(|line| line.strip_prefix("`wavetap ")?.split('`').next()).unwrap();
    assert_eq!(command, "listing . --dispatch 1 --loop 1");
}
