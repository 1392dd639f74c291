use std::process::Command;

use serde_json::Value;

/// How a command ended, and what it printed.
#[derive(Debug)]
pub struct Run {
    /// Its exit status.
    pub status: i32,
    /// Its standard output.
    pub stdout: String,
    /// Its standard error.
    pub stderr: String,
}

impl Run {
    /// The output of a command that must have succeeded.
    #[track_caller]
    pub fn ok(self) -> String {
        assert_eq!(self.status, 0, "{}", self.stderr);
        self.stdout
    }

    /// The same, parsed.
    #[track_caller]
    pub fn json(&self) -> Value {
        assert_eq!(self.status, 0, "{}", self.stderr);
        serde_json::from_str(&self.stdout).expect("the output is JSON")
    }

    /// Checks the status, and that standard error has each phrase.
    #[track_caller]
    pub fn fails_with(&self, status: i32, phrases: &[&str]) {
        assert_eq!(self.status, status, "{}", self.stderr);
        assert_says(&self.stderr, phrases);
    }
}

/// Checks that `text` has each phrase.
#[track_caller]
pub fn assert_says(text: &str, phrases: &[&str]) {
    for phrase in phrases {
        assert!(text.contains(phrase), "{phrase:?} is not in:\n{text}");
    }
}

/// Runs a command that prints text and is not killed.
#[track_caller]
pub fn run(command: &mut Command) -> Run {
    let output = command.output().expect("the command starts");
    let [stdout, stderr] =
        [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).expect("it prints text"));
    let Some(status) = output.status.code() else {
        panic!("{command:?} ended with {}: {stderr}", output.status)
    };
    Run { status, stdout, stderr }
}
