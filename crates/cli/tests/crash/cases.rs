//! The shared cases and reference cores, compressed as they are stored.

use serde_json::json;
use wavetap_testkit::shared;

use crate::crash;

/// The two ranks hold the same fill patterns, so neither address is in any register.
#[test]
fn an_address_is_taken_for_each_rank_and_none_is_forced_to_fit() {
    let Some(folder) = shared("cases/fault-address-per-rank") else { return };
    let flags = ["--fault-address=0x7f5e50c00000", "--fault-address=0x7f46e0400000"];
    let report = crash(&folder, &[".", flags[0], flags[1], "--format", "json"]).json();
    let unmatched = |address| json!({ "address": address, "matches": [], "near_ranks": [] });
    assert_eq!(report["fault_addresses"], json!([unmatched("0x7f5e50c00000"), unmatched("0x7f46e0400000")]));
    assert_eq!(report["ranks"].as_array().unwrap().len(), 2);
}

#[test]
fn missing_queue_pointers_give_one_warning() {
    let Some(folder) = shared("cases/core-without-queue-pointers") else { return };
    let outcome = crash(&folder, &["."]);
    let warnings: Vec<_> = outcome.stderr.lines().filter(|line| line.starts_with("warning")).collect();
    assert!(matches!(warnings[..], [warning] if warning.contains("pointers")), "{}", outcome.stderr);
}

#[test]
fn the_four_forms_of_one_core_are_one_rank() {
    let Some(folder) = shared("reference/dbgapi/cores/gfx942") else { return };
    let report = crash(&folder, &[".", "--format", "json"]).json();
    assert_eq!(report["ranks"].as_array().unwrap().len(), 1);
    assert_eq!(report["ranks"][0]["copies"].as_array().unwrap().len(), 2);
}
