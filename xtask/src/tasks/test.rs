//! Runs the test suites.

use std::collections::BTreeSet;
use std::io::{BufRead, BufReader};
use std::process::{self, ExitStatus, Stdio};
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use clap::builder::PossibleValuesParser;

use crate::shell::cargo;
use crate::suites::SUITES;

/// Every test that needs cargo alone, or the corpus.
const PLAIN: &str = "plain";
/// Each skip is its kind, the test and the reason, separated by tabs.
const MAY_SKIP_IN_CI: [&str; 2] = ["corpus\t", "moving\t"];

#[derive(clap::Subcommand)]
pub enum Command {
    /// Run the tests, setting up what they need under target/tools
    Test {
        /// Run this suite alone
        #[arg(value_parser = PossibleValuesParser::new(SUITES.iter().map(|suite| suite.name).chain([PLAIN])))]
        suite: Option<String>,
    },
}

impl Command {
    pub fn run(self) -> Result<()> {
        let Self::Test { suite: chosen } = self;
        let mut skips = BTreeSet::new();
        let mut filters = match chosen.as_deref() {
            None => vec![],
            Some(PLAIN) => vec!["--skip".to_owned(), "suite_".to_owned()],
            Some(name) => vec![format!("suite_{name}::")],
        };
        for suite in SUITES.iter().filter(|suite| chosen.as_ref().is_none_or(|name| name == suite.name)) {
            if let Err(error) = (suite.prepare)() {
                ensure!(chosen.is_none(), "cannot set up the {} suite: {error:#}", suite.name);
                skips.insert(format!("tool\tsuite {}\t{error:#}", suite.name));
                filters.extend(["--skip".to_owned(), format!("suite_{}::", suite.name)]);
            }
        }

        let log = tempfile::NamedTempFile::new()?;
        let mut tests = cargo();
        tests.args(["test", "--workspace", "--no-fail-fast"]).env("WAVETAP_SKIP_LOG", log.path());
        if chosen.as_ref().is_some_and(|name| name != PLAIN) {
            tests.arg("--tests");
        }
        let (mut tally, status) = run_and_count(tests.arg("--").args(filters))?;
        if chosen.is_some() {
            tally.filtered_out = 0;
        }
        let in_tests = fs::read_to_string(log.path())?;
        skips.extend(in_tests.lines().map(str::to_owned));
        for (_, skip) in skips.iter().filter_map(|skip| skip.split_once('\t')) {
            println!("skipped {}", skip.replace('\t', ": "));
        }
        println!("{}", tally.closing_line(&in_tests));

        ensure!(status.success(), "the tests ended with {status}");
        let may_skip = |skip: &String| MAY_SKIP_IN_CI.iter().any(|kind| skip.starts_with(kind));
        ensure!(
            skips.iter().all(may_skip) || env::var_os("CI").is_none(),
            "in CI only tests of the corpus, and of Debian's moving suites, may skip"
        );
        Ok(())
    }
}

/// Shows the output of `cargo test` as it comes, and sums its results.
fn run_and_count(tests: &mut process::Command) -> Result<(Tally, ExitStatus)> {
    let mut child = tests.stdout(Stdio::piped()).spawn()?;
    let mut tally = Tally::default();
    for line in BufReader::new(child.stdout.take().context("the output is piped")?).split(b'\n') {
        let line = String::from_utf8_lossy(&line?).into_owned();
        println!("{line}");
        tally.add(&line);
    }
    Ok((tally, child.wait()?))
}

/// The counts of the test harness, to which a test that skips has passed.
#[derive(Default)]
struct Tally {
    passed: usize,
    failed: usize,
    ignored: usize,
    filtered_out: usize,
}

impl Tally {
    fn add(&mut self, line: &str) {
        let Some((_, counts)) = line.strip_prefix("test result: ").and_then(|rest| rest.split_once(". "))
        else {
            return;
        };
        for (count, what) in counts.split("; ").filter_map(|part| part.split_once(' ')) {
            let sum = match what {
                "passed" => &mut self.passed,
                "failed" => &mut self.failed,
                "ignored" => &mut self.ignored,
                "filtered out" => &mut self.filtered_out,
                _ => continue,
            };
            *sum += count.parse().unwrap_or(0);
        }
    }

    /// A test that skipped any of its cases counts as skipped.
    fn closing_line(&self, skip_log: &str) -> String {
        let skipping: BTreeSet<_> = skip_log.lines().filter_map(|skip| skip.split('\t').nth(1)).collect();
        let (passed, skipped) =
            (self.passed.saturating_sub(skipping.len()), skipping.len() + self.ignored + self.filtered_out);
        format!("{passed} passed, {} failed, {skipped} skipped", self.failed)
    }
}

#[cfg(test)]
mod tests {
    use super::Tally;

    #[test]
    fn a_test_that_skips_is_not_counted_as_passed() {
        let mut tally = Tally::default();
        tally.add("test result: FAILED. 7 passed; 1 failed; 0 ignored; 0 measured; 2 filtered out; finished in 1.1s");
        tally.add(
            "test result: ok. 3 passed; 0 failed; 0 ignored; 0 measured; 0 filtered out; finished in 0.0s",
        );
        let log = "corpus\tit-1 real\tno a\ncorpus\tit-1 real\tno b\ncorpus\tit-2 real\tno a\n";
        assert_eq!(tally.closing_line(log), "8 passed, 1 failed, 4 skipped");
    }
}
