//! Real captures against the reference's results.

use std::fs;

use serde_json::Value;
use wavetap_testkit::{Case, case, cases, read};

use crate::support::{Folder, assert_says, csv_numbers, csv_rows, doubts};

fn reference_resolved_all(case: &Case) -> bool {
    let manifest: Value = serde_json::from_slice(&read(case.folder.join("expected/manifest.json"))).unwrap();
    manifest.as_object().unwrap().values().all(|trace| trace["unresolved_instructions"] == 0)
}

#[test]
fn the_csv_has_the_references_rows_and_numbers() {
    for case in cases("gfx").iter().filter(|case| reference_resolved_all(case)) {
        let ours = Folder::of(case).run("stats capture --format csv").ok();
        let expected = fs::read_to_string(case.folder.join("expected/stats.csv")).unwrap();
        assert_eq!(ours.lines().next(), expected.lines().next());
        assert_eq!(csv_numbers(&ours), csv_numbers(&expected), "{}", case.name);

        let first_words =
            |csv| csv_rows(csv).into_iter().map(|row| row[2].split(' ').next().map(str::to_owned));
        assert!(first_words(&ours).eq(first_words(&expected)), "{}: mnemonics differ", case.name);
    }
}

#[test]
fn every_grouping_adds_up_and_no_real_capture_is_called_damaged() {
    for case in cases("gfx") {
        let folder = Folder::of(&case);
        let small =
            case.traces.iter().all(|trace| fs::metadata(case.folder.join(trace)).unwrap().len() < 100_000);
        for by in ["kernel", "instruction", "line", "opcode"].into_iter().take(if small { 4 } else { 1 }) {
            let [dispatch] = &folder.dispatches(&format!("capture --by {by}"))[..] else {
                panic!("{}", case.name)
            };
            for column in ["hits", "latency", "stall", "idle"] {
                let sum: i64 = dispatch["rows"]
                    .as_array()
                    .unwrap()
                    .iter()
                    .map(|row| row[column].as_i64().unwrap())
                    .sum();
                assert_eq!(dispatch["total"][column], sum, "{} by {by}", case.name);
            }
            let expected: &[&str] = match dispatch["total"]["hits"].as_u64().unwrap() {
                0 => &["no_instructions"],
                _ if case.code_objects.is_empty() => &["missing_code", "unmatched"],
                _ => &[],
            };
            assert_eq!(doubts(dispatch), expected, "{}", case.name);
        }
    }
}

#[test]
fn the_trace_without_an_enable_word_gives_the_published_hits() {
    let Some(case) = case("gfx950/iree-wave-gemm-perfcounters") else { return };
    let published =
        fs::read_to_string(case.folder.join("published/stats_ui_output_agent_32617_dispatch_3.csv")).unwrap();
    let ours = csv_rows(&Folder::of(&case).run("stats capture --format csv").ok());
    assert_eq!(ours.len(), csv_rows(&published).len());
    for (ours, published) in ours.iter().zip(csv_rows(&published)) {
        let factor = if published[2] == "s_barrier" { 2 } else { 1 };
        assert_eq!(
            (&ours[1], ours[3].parse()),
            (&published[1], published[3].parse::<u64>().map(|hits| hits * factor))
        );
    }
}

#[test]
fn source_lines_are_those_that_rocprofv3_published() {
    let Some(case) = case("gfx950/aiter-triton-fp4gemm-bn128-orig") else { return };
    let run = Folder::of(&case).run("stats capture --format csv");
    assert_says(&run.stderr, &["_gemm_afp4_wfp4_kernel.hsaco as code object 4"]);

    let published = read(case.folder.join("published/ui_output_agent_34975_dispatch_20/code.json"));
    let published: Value = serde_json::from_slice(&published).unwrap();
    for (ours, published) in csv_rows(&run.ok()).iter().zip(published["code"].as_array().unwrap()) {
        assert_eq!(ours[7], published[3], "at {}", ours[1]);
    }
}

#[test]
fn output_does_not_depend_on_the_number_of_threads() {
    for name in ["gfx950/aiter-triton-fp4gemm-skinny-hack5", "gfx950/hipkittens-copy-d5"] {
        let Some(case) = case(name) else { return };
        let folder = Folder::of(&case);
        let [one, many] = [1, 5]
            .map(|threads| folder.run(&format!("stats capture --format json --threads {threads}")).ok());
        assert_eq!(one, many, "{name}");
    }
}

#[test]
fn the_worked_out_load_address_is_the_true_one() {
    for case in cases("gfx").iter().filter(|case| case.name.contains("tinygrad")) {
        let folder = Folder::new();
        case.copy_to(folder.path());
        let dispatch = folder.dispatches(&format!(". --arch {}", case.arch)).remove(0);
        if dispatch["total"]["hits"] != 0 {
            let address = format!("{:#x}", case.code_objects[0].load_address.unwrap());
            assert_eq!(dispatch["verdict"]["notes"][0]["address"], address, "{}", case.name);
        }
    }
}

#[test]
fn noise_and_cut_traces_are_survived() {
    for case in cases("synthetic") {
        assert!(!Folder::of(&case).dispatches("capture").is_empty(), "{}", case.name);
    }
}
