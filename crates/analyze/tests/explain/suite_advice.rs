//! The advice on real kernels whose bottleneck is known. `../shared/advice/README.md` describes the cases.

use std::path::Path;

use rayon::prelude::*;
use serde::Deserialize;
use wavetap_analyze::explain::{Explanation, explain};
use wavetap_core::GpuAddress;
use wavetap_core::number::parse_prefixed_hex;
use wavetap_store::{Capture, Options};

use crate::corpus::assert_consistent;

const JUDGED_FINDINGS: usize = 3;
const FEWEST_RIGHT: usize = 33;

#[derive(Deserialize)]
struct Case {
    name: String,
    args: Vec<String>,
    expect: Vec<String>,
    forbid: Vec<String>,
    first: bool,
    basis: String,
    measured_gain: Option<f64>,
}

impl Case {
    fn explain(&self, home: &Path) -> Explanation {
        let (folder, mut options) = (home.join(&self.name), Options::default());
        for pair in self.args.chunks(2) {
            match (pair[0].as_str(), pair[1].split_once('=')) {
                ("--code", Some((id, file))) => options.code.push((id.parse().unwrap(), folder.join(file))),
                ("--code-at", Some((address, file))) => {
                    options
                        .code_at
                        .push((GpuAddress(parse_prefixed_hex(address).unwrap()), folder.join(file)));
                }
                ("--arch", None) => options.arch = Some(pair[1].parse().unwrap()),
                _ => panic!("{}: {pair:?}", self.name),
            }
        }
        let [dispatch] = &Capture::open(&[folder], &options).unwrap().dispatches[..] else {
            panic!("{}", self.name)
        };
        explain(dispatch)
    }

    fn is_right(&self, remedies: &[&str]) -> bool {
        let has =
            |among: &[&str], listed: &[String]| listed.iter().any(|remedy| among.contains(&remedy.as_str()));
        let leading = &remedies[..remedies.len().min(if self.first { 1 } else { JUDGED_FINDINGS })];
        !has(remedies, &self.forbid) && (self.expect.is_empty() || has(leading, &self.expect))
    }
}

#[test]
fn the_advice_is_right_and_its_bounds_hold() {
    let (Some(home), Some(cases)) = (wavetap_testkit::advice(), wavetap_testkit::shared("advice/cases.json"))
    else {
        return;
    };
    let cases: Vec<Case> = serde_json::from_slice(&wavetap_testkit::read(cases)).unwrap();
    let judge = |case: &Case| {
        let found = case.explain(&home);
        assert_consistent(&case.name, &found);
        let mut expected =
            found.findings.iter().filter(|finding| case.expect.iter().any(|id| id == finding.remedy.id()));
        if let (Some(gain), Some(finding), "author_fix") =
            (case.measured_gain, expected.next(), case.basis.as_str())
        {
            assert!(finding.max_saving >= gain, "{}: the fix saved {gain}, above {finding:?}", case.name);
        }
        let remedies: Vec<_> =
            found.findings.iter().take(JUDGED_FINDINGS).map(|finding| finding.remedy.id()).collect();
        (!case.is_right(&remedies)).then(|| format!("{}: {remedies:?}", case.name))
    };
    let wrong: Vec<_> = cases.par_iter().filter_map(judge).collect();
    assert!(cases.len() - wrong.len() >= FEWEST_RIGHT, "{wrong:#?}");
}
