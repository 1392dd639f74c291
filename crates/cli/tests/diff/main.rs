//! `wavetap diff`, run as a user runs it.

mod support;

use std::fs;

use serde_json::{Value, json};
use wavetap_testkit::{assert_says, case};

use crate::support::{Folder, waiting};

fn noise(change: &Value) -> Value {
    json!([change["noise_known"], change["noise"].as_f64().unwrap().round(), change["significant"]])
}

fn with_demo() -> Folder {
    let folder = Folder::new();
    wavetap_demo::write_capture(&folder.path().join("demo")).unwrap();
    folder
}

#[test]
fn a_capture_does_not_differ_from_itself() {
    let text = with_demo().run("diff demo demo --fail-above 0").ok();
    assert_eq!(text.lines().next(), Some("demo_gemm: no change"));
    assert!(!text.contains("By cause"), "{text}");
}

#[test]
fn only_a_slowdown_above_the_threshold_fails() {
    let folder = Folder::new();
    folder.one_workgroup("fast", 1000).one_workgroup("slow", 1100);
    for (arguments, status) in [
        ("diff fast slow", 0),
        ("diff fast slow --fail-above 9.5", 3),
        ("diff fast slow --fail-above 5% --format json", 3),
        ("diff fast slow --fail-above 5 --format markdown", 3),
        ("diff fast slow --fail-above 10.5", 0),
        ("diff slow fast --fail-above 0", 0),
        ("diff fast slow --fail-above NaN", 2),
        ("diff fast missing --fail-above 5", 1),
        ("diff fast", 2),
        ("diff fast --after slow", 2),
        ("diff --before fast", 2),
    ] {
        assert_eq!(folder.run(arguments).status, status, "{arguments}");
    }
    let failed = folder.run("diff fast slow --fail-above 5");
    assert_says(&failed.stderr, &["takes 10.0% longer", "by the threshold alone"]);
    insta::assert_snapshot!(failed.stdout);
}

#[test]
fn a_check_that_compared_nothing_does_not_pass() {
    let folder = with_demo();
    folder.one_workgroup("others/a", 400).one_workgroup("others/b", 400);
    let outcome = folder.run("diff demo others --fail-above 5");
    assert_eq!(outcome.status, 1);
    assert_says(&outcome.stdout, &["Only before: demo_gemm"]);
    assert_says(&outcome.stderr, &["no kernel in common"]);
}

#[test]
fn one_workgroup_gives_no_noise_however_its_waves_differ() {
    let folder = Folder::new();
    for (name, cycles) in [("before", 2000), ("after", 4000)] {
        let wave = |first, second| vec![("s_waitcnt vmcnt(0)", "", first, 0), ("s_barrier", "", second, 0)];
        folder.capture(name, "kernel", &[&[wave(cycles, 4), wave(4, cycles)]]);
    }
    let pair = folder.pair("before after");
    for change in
        [&pair["duration"], &pair["wave"], &pair["causes"][0]["cycles"], &pair["instructions"][0]["cycles"]]
    {
        assert_eq!(noise(change), json!([false, 0.0, false]));
    }
    let text = folder.run("diff before after").ok();
    assert!(text.contains("more time, noise unknown") && !text.contains(['±', '~']), "{text}");
}

#[test]
fn several_workgroups_give_a_noise_unless_it_is_as_large_as_a_wave() {
    let folder = Folder::new();
    for (name, [first, second]) in [("a", [1000, 1004]), ("b", [1200, 1204]), ("wild", [800, 1600])] {
        folder.capture(name, "kernel", &[&[waiting(first)], &[waiting(second)]]);
    }
    assert_eq!(noise(&folder.pair("a b")["wave"]), json!([true, 36.0, true]));
    assert_says(&folder.run("diff a b").ok(), &["one run against one cannot show the scatter between runs"]);
    assert_eq!(noise(&folder.pair("a wild")["wave"]), json!([false, 0.0, false]));
}

#[test]
fn several_runs_give_the_scatter_between_them() {
    let folder = Folder::new();
    for (name, cycles) in
        [("a1", 900), ("a2", 1000), ("a3", 1100), ("b1", 1000), ("b2", 1100), ("b3", 1200), ("c", 2000)]
    {
        folder.one_workgroup(name, cycles);
    }
    let runs = "--before a1 --before a2 --before a3 --after b1 --after b2 --after b3";
    let pair = folder.pair(runs);
    for change in
        [&pair["duration"], &pair["wave"], &pair["lines"][0]["cycles"], &pair["instructions"][0]["cycles"]]
    {
        assert_eq!((noise(change), &change["change"]), (json!([true, 226.0, false]), &json!(100.0)));
    }
    assert_eq!((&pair["scatter"], &pair["before"]["runs"]), (&json!("runs"), &json!(3)));
    assert_says(pair["after"]["path"].as_str().unwrap(), &["b2"]);
    assert_eq!(folder.pair("a1 b1 --before a2 --before a3 --before ./a3 --after b2 --after b3"), pair);

    assert_eq!(folder.run("diff a2 b2 --fail-above 5").status, 3);
    assert_eq!(folder.run(&format!("diff {runs} --fail-above 5")).status, 0);
    let against_one = folder.run("diff a1 c --before a2 --before a3 --fail-above 5");
    assert!(against_one.status == 3 && !against_one.stderr.contains("threshold alone"));
}

#[test]
fn each_side_takes_its_own_code() {
    let folder = with_demo();
    fs::rename(folder.path().join("demo/demo_gfx942_code_object_id_1.out"), folder.path().join("a.bin"))
        .unwrap();
    fs::write(folder.path().join("b.bin"), "not code").unwrap();
    let is_clean = |flags| {
        let pair = folder.pair(&format!("demo demo {flags}"));
        ["before", "after"].map(|side| pair[side]["verdict"]["clean"] == true)
    };
    assert_eq!(is_clean("--before-code 1=a.bin --after-code 1=b.bin"), [true, false]);
    assert_eq!(is_clean("--code 1=b.bin --after-code 1=a.bin"), [false, true]);
    assert_eq!(is_clean("--code 1=a.bin"), [true, true]);
    folder
        .run("diff demo demo --code 1=a.bin --code 1=b.bin")
        .fails_with(2, &["--before-code", "--after-code"]);
}

#[test]
fn cycles_that_move_between_issue_and_stall_of_the_matrix_unit_are_no_change() {
    let folder = Folder::new();
    for (name, stall, issue) in [("a", 40, 24), ("b", 64, 4)] {
        folder.capture(
            name,
            "kernel",
            &[&[vec![("v_mfma_f32_32x32x8_f16 a[0:15], v[0:1], v[2:3], 0", "", stall, issue)]]],
        );
    }
    let text = folder.run("diff a b").ok();
    let causes: Vec<_> = text
        .lines()
        .filter(|line| line.contains("matrix"))
        .map(str::split_whitespace)
        .map(Vec::from_iter)
        .collect();
    assert!(causes.contains(&vec!["+4", "64", "68", "matrix", "issue", "and", "stall"]), "{text}");
    assert_eq!(folder.pair("a b")["causes"].as_array().unwrap().len(), 2);
}

#[test]
fn a_side_without_lines_has_no_table_by_line_but_keeps_its_json() {
    let folder = Folder::new();
    let bare = waiting(2000).into_iter().map(|(text, _, stall, issue)| (text, "", stall, issue)).collect();
    folder.one_workgroup("a", 1000).one_workgroup("b", 2000).capture("bare", "kernel", &[&[bare]]);
    let has_table = |sides| folder.run(&format!("diff {sides}")).ok().contains("By source line");
    assert_eq!(["a b", "a bare", "bare a"].map(has_table), [true, false, false]);
    assert_eq!(folder.pair("a bare")["lines"][0]["source"]["line"], 2);
}

#[test]
fn markdown_keeps_names_as_text() {
    let folder = Folder::new();
    for (name, cycles) in [("a_1_", 100), ("*b*", 200)] {
        let lines = vec![
            ("v_mov_b32 v0, 0", "k.hip:1", 0, 4),
            ("v_exp_f32 v0, |v1|", "@team <img> `k`.hip:2", 0, cycles),
        ];
        folder.capture(name, "[__k__]`#1", &[&[lines]]);
    }
    let text = folder.run("diff a_1_ *b* --format markdown").ok();
    // What the findings say is not this test's concern.
    let lines = text.lines().filter(|line| !line.to_lowercase().contains("finding"));
    insta::assert_snapshot!(Vec::from_iter(lines).join("\n"));
}

#[test]
fn causes_are_not_compared_with_a_side_that_has_no_code() {
    let folder = with_demo();
    fs::rename(folder.path().join("demo/demo_gfx942_code_object_id_1.out"), folder.path().join("a.bin"))
        .unwrap();
    let text = folder.run("diff demo demo --after-code 1=a.bin").ok();
    assert_says(&text, &["none before, so causes and findings cannot be compared", "--before-code"]);
    assert!(!text.contains("By cause") && !text.contains("New finding"), "{text}");
}

#[test]
fn overviews_name_the_folder_and_a_note_is_printed_once() {
    let folder = Folder::new();
    for rank in 0..5 {
        folder
            .one_workgroup(&format!("a/rank{rank}"), 1000 + 4 * rank)
            .one_workgroup(&format!("b/rank{rank}"), 2000);
    }
    for command in ["diff a b", "explain a", "explain a --top 0"] {
        let outcome = folder.run(command);
        let all = outcome.stdout + &outcome.stderr;
        assert_says(&all, &["rank0", "rank1", "rank2", "rank3", "rank4"]);
        assert_eq!(all.matches("rocprofv3's decoded output").count(), 1, "{all}");
    }
}

#[test]
fn findings_that_go_and_come_are_named() {
    let names = ["gfx950/aiter-triton-fp4gemm-skinny-hack0", "gfx950/hipkittens-mul-d2"];
    let [Some(first), Some(second)] = names.map(case) else { return };
    let folder = Folder::new();
    first.copy_to(&folder.path().join("a"));
    second.copy_to(&folder.path().join("b"));
    let remedies = |findings: &Value| {
        Vec::from_iter(
            findings.as_array().unwrap().iter().map(|found| found["remedy"].as_str().unwrap().to_owned()),
        )
    };
    let [a, b] = ["a", "b"].map(|side| {
        remedies(&folder.run(&format!("explain {side} --format json")).json()["dispatches"][0]["findings"])
    });
    let only_in = |one: &[String], other: &[String]| {
        Vec::from_iter(one.iter().filter(|it| !other.contains(it)).cloned())
    };

    let pair = folder.pair("a b");
    assert_eq!(
        [remedies(&pair["findings_gone"]), remedies(&pair["findings_new"])],
        [only_in(&a, &b), only_in(&b, &a)]
    );
    assert_says(&folder.run("diff a b").ok(), &["Finding gone:"]);
    assert_says(&folder.run("diff b a").ok(), &["New finding:"]);
}
