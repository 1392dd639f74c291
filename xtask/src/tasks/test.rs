//! Runs the test suites.

use std::collections::BTreeSet;
use std::{env, fs};

use anyhow::{Result, ensure};
use clap::builder::PossibleValuesParser;

use crate::shell::{cargo, run};
use crate::suites::SUITES;

/// Every test that needs cargo alone, or the corpus.
const PLAIN: &str = "plain";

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
        if chosen.is_some_and(|name| name != PLAIN) {
            tests.arg("--tests");
        }
        let outcome = run(tests.arg("--").args(filters));
        skips.extend(fs::read_to_string(log.path())?.lines().map(str::to_owned));
        report(&skips).and(outcome)
    }
}

/// Each skip is `kind`, test and reason, separated by tabs.
fn report(skips: &BTreeSet<String>) -> Result<()> {
    for (_, skip) in skips.iter().filter_map(|skip| skip.split_once('\t')) {
        println!("skipped {}", skip.replace('\t', ": "));
    }
    let only_the_corpus = skips.iter().all(|skip| skip.starts_with("corpus\t"));
    ensure!(only_the_corpus || env::var_os("CI").is_none(), "in CI only tests of the corpus may skip");
    Ok(())
}
