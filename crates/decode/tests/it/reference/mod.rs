//! Every record of every corpus trace equals the reference's, but for those in `departures.tsv`.

mod difference;
mod rows;

use std::collections::BTreeSet;

use wavetap_decode::Header;
use wavetap_testkit::{Case, cases, read};

use self::rows::Rows;
use crate::recording::{CaseProgram, Recording};

/// Case, trace, records and reason.
fn departures() -> impl Iterator<Item = [&'static str; 4]> {
    let lines = include_str!("departures.tsv").lines().filter(|line| !line.starts_with('#'));
    lines.map(|line| line.split('\t').collect::<Vec<_>>().try_into().unwrap())
}

fn check(cases: impl IntoIterator<Item = Case>) {
    let (mut found, mut listed) = (BTreeSet::new(), BTreeSet::new());
    for case in cases {
        let program = CaseProgram::of(&case);
        for name in &case.traces {
            let trace = read(case.folder.join(name));
            let recording = Recording::of(&trace, &program);
            assert_eq!(recording.late_instructions, 0, "{}/{name}", case.name);
            let ours = Rows::of_ours(&recording, Header::parse(&trace).unwrap());
            let theirs = Rows::of_reference(&read(case.folder.join(format!("expected/{name}.jsonl.zst"))));
            found.extend(
                difference::differences(&ours, &theirs)
                    .iter()
                    .map(|records| format!("{}\t{name}\t{records}", case.name)),
            );
        }
        listed.extend(
            departures().filter(|[of, ..]| *of == case.name).map(|departure| departure[..3].join("\t")),
        );
    }
    let only =
        |these: &BTreeSet<String>, those| these.difference(those).cloned().collect::<Vec<_>>().join("\n");
    assert!(
        found == listed,
        "not listed:\n{}\nlisted, but equal:\n{}",
        only(&found, &listed),
        only(&listed, &found)
    );
}

#[test]
fn real_gfx9_traces() {
    check(cases("gfx9"));
}

#[test]
fn real_rdna_traces() {
    check(cases("gfx1"));
}

#[test]
fn synthetic_tours_and_opcodes() {
    check(
        cases("synthetic")
            .into_iter()
            .filter(|case| case.name.ends_with("tour") || case.name.ends_with("opcodes")),
    );
}

#[test]
fn every_reason_is_explained_in_the_manual() {
    let manual = std::fs::read_to_string(wavetap_testkit::workspace().join("docs/decoding.md")).unwrap();
    for reason in departures().flat_map(|[.., reasons]| reasons.split(' ')) {
        assert!(manual.contains(&format!("| `{reason}` |")), "{reason}");
    }
}
