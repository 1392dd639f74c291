//! The small inputs of `../shared/cases`, each of which once got a wrong conclusion.

use serde_json::Value;
use wavetap_testkit::shared;

use crate::wavetap;

/// The text on one line, and the remedies.
fn explain(case: &str) -> Option<(String, Vec<String>)> {
    let folder = shared(&format!("cases/{case}"))?;
    let text = wavetap(&folder, "explain .").stdout.split_whitespace().collect::<Vec<_>>().join(" ");
    let json = wavetap(&folder, "explain . --format json").json();
    let remedy = |finding: &Value| finding["remedy"].as_str().unwrap().to_owned();
    Some((text, json["dispatches"][0]["findings"].as_array().unwrap().iter().map(remedy).collect()))
}

#[test]
fn a_barrier_that_passes_on_spills_is_not_blamed() {
    let Some((text, remedies)) = explain("spill-blamed-on-barrier") else { return };
    assert_eq!(remedies, ["cut_spills", "fill_grid"]);
    assert!(
        text.contains("40 scratch instructions") && text.contains("that barriers only pass on"),
        "{text}"
    );
}

#[test]
fn waves_that_all_leave_early_are_the_only_finding() {
    let Some((text, remedies)) = explain("all-waves-exit-early") else { return };
    assert_eq!(remedies, ["trace_elsewhere"]);
    assert!(
        text.contains("1. Every traced wave left after 4 of 404 instructions") && !text.contains("bound by"),
        "{text}"
    );
}

#[test]
fn uneven_work_is_not_blamed_on_the_grid() {
    let Some((_, remedies)) = explain("tail-advice-uneven-waves") else { return };
    assert!(remedies[0] == "balance_work" && !remedies.contains(&"fill_grid".to_owned()), "{remedies:?}");
}

#[test]
fn a_gfx9_unit_with_one_busy_simd_was_seen_whole() {
    let Some((text, _)) = explain("seen-one-simd-on-gfx9") else { return };
    assert!(text.contains("one CU on each of 4 engines in detail, whose other SIMDs were empty"), "{text}");
}

#[test]
fn code_that_disagrees_with_the_trace_is_not_asked_for() {
    let Some((text, remedies)) = explain("mismatch-advice") else { return };
    assert!(
        remedies.is_empty() && text.contains("1:0x1304") && !text.to_lowercase().contains("supply"),
        "{text}"
    );
}

#[test]
fn totals_alone_give_their_causes_and_say_what_is_missing() {
    let Some((text, remedies)) = explain("totals-only") else { return };
    assert!(remedies.is_empty() && text.contains("Only totals are left"), "{text}");
    assert!(
        text.contains("waiting for global loads 98.0%") && text.contains("200 4 0x1000 s_waitcnt vmcnt(0)"),
        "{text}"
    );
}
