//! What goes into a page, read back without a browser.

use std::fs;
use std::io::Read;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use flate2::read::GzDecoder;
use serde_json::Value;
use wavetap_analyze::explain::{Cause, explain};
use wavetap_report::viewer::{Omission, Options, Page, SourceMap};

use crate::browser::page_of_case;
use crate::fixture::{Fixture, WAVE_INSTRUCTIONS};
use crate::{demo_page, html, open, page_of};

/// The unpacked blobs of a page: the index, and then the others by number.
struct Unpacked(Vec<Vec<u8>>);

impl Unpacked {
    fn new(page: &Page) -> Self {
        let unpack = |line: &str| {
            let packed = BASE64_STANDARD.decode(line.split(['<', '>']).nth(2).unwrap()).unwrap();
            let mut bytes = Vec::new();
            GzDecoder::new(packed.as_slice()).read_to_end(&mut bytes).unwrap();
            bytes
        };
        Self(html(page).lines().filter(|line| line.contains("application/gzip")).map(unpack).collect())
    }

    fn blob(&self, dispatch: usize, name: &str) -> &[u8] {
        let index: Value = serde_json::from_slice(&self.0[0]).unwrap();
        &self.0[1 + number(&index["dispatches"][dispatch][name]) as usize]
    }

    fn details(&self, dispatch: usize) -> Value {
        serde_json::from_slice(self.blob(dispatch, "details")).unwrap()
    }

    fn holds(&self, text: &str) -> bool {
        self.0.iter().any(|blob| String::from_utf8_lossy(blob).contains(text))
    }

    /// The cycles of each cause that the timeline draws for instructions.
    fn drawn_causes(&self, dispatch: usize) -> Vec<u64> {
        let varints = self.blob(dispatch, "executions").split_inclusive(|byte| *byte < 0x80);
        let mut numbers =
            varints.map(|bytes| bytes.iter().rfold(0, |sum, byte| sum << 7 | u64::from(byte & 0x7f)));
        let details = self.details(dispatch);
        let mut causes = vec![0; list(&details["causes"]).len()];
        for wave in list(&details["waves"]) {
            let column = |_| numbers.by_ref().take(number(&wave["count"]) as usize).collect::<Vec<_>>();
            let [_, stalls, issues, _, stall_causes, issue_causes, _, _, _, _] = std::array::from_fn(column);
            numbers.by_ref().take(4 * number(&wave["iterations"]) as usize).for_each(drop);
            for (cycles, cause) in stalls.iter().zip(&stall_causes).chain(issues.iter().zip(&issue_causes)) {
                causes[*cause as usize] += cycles;
            }
        }
        assert_eq!(numbers.next(), None);
        causes
    }
}

fn number(value: &Value) -> u64 {
    value.as_u64().unwrap()
}

fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

fn page_with(fixture: &Fixture<'_>, change: impl FnOnce(&mut Options)) -> Page {
    let folder = tempfile::tempdir().unwrap();
    fixture.write(folder.path());
    let mut options = Options::default();
    change(&mut options);
    page_of(folder.path(), &options)
}

#[test]
fn source_is_found_through_a_map_and_listed() {
    let fixture = Fixture { snapshot: false, ..Fixture::PLAIN };
    let lost = page_with(&fixture, |_| {});
    assert_eq!(lost.contents().omitted[0].reason, Omission::NotFound);

    let sources = tempfile::tempdir().unwrap();
    let file = sources.path().canonicalize().unwrap().join("rows.hip");
    fs::write(&file, fixture.source_text()).unwrap();
    let found = page_with(&fixture, |options| {
        options.source_maps.push(SourceMap::new("/planted/src", sources.path()))
    });
    let mut account = Vec::new();
    found.contents().write(&mut account).unwrap();
    assert!(String::from_utf8(account).unwrap().contains(file.to_str().unwrap()));
    assert!(Unpacked::new(&found).holds("total += value"));
}

#[test]
fn source_text_can_be_left_out() {
    let page = page_with(&Fixture::PLAIN, |options| options.source_text = false);
    assert!(page.contents().embedded.is_empty());
    assert!(Unpacked::new(&page).holds("rows.hip") && !Unpacked::new(&page).holds("total += value"));
}

#[test]
fn a_bound_on_the_timeline_is_stated_and_leaves_the_statistics_whole() {
    let fixture = Fixture { engines: 3, ..Fixture::PLAIN };
    let whole = Unpacked::new(&page_with(&fixture, |_| {})).details(1);
    let short_dispatch = 6 * 10;
    for (allowance, waves, drawn) in
        [(0, 0, 0), (100, 2, 100), (5 * WAVE_INSTRUCTIONS, 4, 4 * WAVE_INSTRUCTIONS)]
    {
        let most = if allowance == 0 { 0 } else { short_dispatch + allowance };
        let page = page_with(&fixture, |options| options.max_instructions = most);
        let bounded = Unpacked::new(&page).details(1);

        assert_eq!(list(&bounded["waves"]).iter().map(|wave| number(&wave["count"])).sum::<u64>(), drawn);
        assert!(
            bounded["selection"].as_str().unwrap().starts_with(&format!("Only {waves} of 6 waves drawn"))
        );
        assert_eq!(page.contents().limits.len(), 1);
        for part in ["causes", "findings", "rows", "loops", "occupancy", "counters"] {
            assert_eq!(bounded[part], whole[part], "{part}");
        }
    }
}

#[test]
fn timelines_add_up_to_their_breakdowns() {
    let groups =
        ["gfx942/aster-load5", "gfx950/hipkittens-mul", "gfx950/iree", "gfx1100/tinygrad-sync", "gfx1201"];
    let real =
        groups.into_iter().flat_map(wavetap_testkit::cases).map(|case| (page_of_case(&case), case.name));
    for (page, name) in real.chain([(demo_page(), "demo".to_owned())]) {
        let page = Unpacked::new(&page);
        let details = page.details(0);
        let lifetimes =
            list(&details["waves"]).iter().map(|wave| number(&wave["end"]) - number(&wave["begin"]));
        assert_eq!(lifetimes.sum::<u64>(), details["waveCycles"], "{name}");
        for (cause, drawn) in list(&details["causes"]).iter().zip(page.drawn_causes(0)) {
            assert!(
                cause["label"] == "idle" || cause["cycles"] == drawn,
                "{name}: {cause} but {drawn} drawn"
            );
        }
    }
}

#[test]
fn charts_beside_the_waves_add_up_to_the_measures() {
    let folder = tempfile::tempdir().unwrap();
    wavetap_demo::write_capture(folder.path()).unwrap();
    let explanation = explain(&open(folder.path()).dispatches[0]);
    let details = Unpacked::new(&demo_page()).details(0);
    let integral = |label: &str| {
        let series = list(&details["activity"]).iter().find(|series| series["label"] == label).unwrap();
        let [times, values] = ["times", "values"]
            .map(|name| Vec::from_iter(list(&series[name]).iter().filter_map(Value::as_f64)));
        times.windows(2).zip(values).map(|(span, value)| (span[1] - span[0]) * value).sum::<f64>()
    };
    let (all, simds) = (explanation.all_simds(), explanation.simds.len() as f64);
    let in_flight = explanation.measures.memory.unwrap().bytes_in_flight;
    for (label, expected) in [
        ("matrix unit busy", all.matrix_cycles as f64),
        ("vector ALU issuing", explanation.causes[Cause::IssueValu].total as f64),
        ("loads in flight", in_flight * all.resident_cycles as f64),
    ] {
        let found = simds * integral(label);
        assert!((found / expected - 1.0).abs() < 0.01, "{label}: {found} for {expected}");
    }
}

#[test]
fn a_million_instructions_fit_in_15_megabytes() {
    let Some(case) = wavetap_testkit::case("gfx1200/tinygrad-biggemm-20251201-adaf-k2") else { return };
    let page = page_of_case(&case);
    let details = Unpacked::new(&page).details(0);
    assert_eq!(list(&details["waves"]).iter().map(|wave| number(&wave["count"])).sum::<u64>(), 985_472);
    assert!(page.contents().limits.is_empty() && html(&page).len() < 15_000_000);
}
