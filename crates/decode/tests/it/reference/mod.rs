//! Every record of every corpus trace equals the reference's, but for those in `departures.tsv`.

mod difference;
mod rows;

use std::collections::BTreeSet;

use wavetap_decode::{Header, NoCode};
use wavetap_testkit::{Case, cases, cases_with_or_without_code, read};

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

/// This needs no code object, so it runs wherever the traces are.
#[test]
fn real_traces_without_their_code() {
    let cases = cases_with_or_without_code("gfx");
    let mut compared = 0;
    for case in &cases {
        for name in &case.traces {
            let trace = read(case.folder.join(name));
            let ours = Rows::of_ours(&Recording::of(&trace, NoCode), Header::parse(&trace).unwrap());
            let theirs = Rows::of_reference(&read(case.folder.join(format!("expected/{name}.jsonl.zst"))));
            // A wave's departure is listed as it looks with code, so here only the wave has to be the same.
            let subject = |records: &str| match records.starts_with("wave ") {
                true => records.split(' ').take(2).collect(),
                false => records.to_owned(),
            };
            let listed: BTreeSet<String> = departures()
                .filter(|[of, trace, records, _]| {
                    *of == case.name && trace == name && !differs_in_pcs_alone(records)
                })
                .map(|[.., records, _]| subject(records))
                .collect();
            for records in difference::differences(&ours.apart_from_code(), &theirs.apart_from_code()) {
                assert!(listed.contains(&subject(&records)), "{}/{name}: {records}", case.name);
            }
            compared += 1;
        }
    }
    assert!(cases.is_empty() || compared >= 542, "{compared}");
}

fn differs_in_pcs_alone(records: &str) -> bool {
    records.split(' ').nth(2) == Some("pcs") && !records.contains(',')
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
