use std::fs;

use crate::wavetap;

#[test]
fn the_demo_runs_every_command_and_labels_each_result() {
    let folder = tempfile::tempdir().unwrap();
    let out = wavetap(folder.path(), &["demo", "-o", "a sample"]).ok();
    let sections: Vec<_> = out.split("\n$ wavetap ").collect();
    let commands: Vec<_> = sections[1..].iter().filter_map(|section| section.split(' ').next()).collect();
    assert_eq!(commands, ["stats", "explain", "view"]);
    assert!(sections[..3].iter().all(|section| section.to_lowercase().contains("synthetic")), "{out}");
    assert!(sections[3].contains("wrote a sample/report.html") && sections[3].contains("gemm.hip"), "{out}");
    wavetap(folder.path(), &["stats", "a sample", "--strict"]).ok();
}

#[test]
fn without_a_folder_it_makes_one_and_json_is_one_document() {
    let folder = tempfile::tempdir().unwrap();
    let document = wavetap(folder.path(), &["demo", "--format", "json"]).json();
    assert_eq!(document["dispatches"][0]["verdict"]["synthetic"], true);
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
}
