//! What the doctor found.

use std::fmt;

use serde::Serialize;

/// Every check, in the order in which to read them.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// The checks.
    pub checks: Vec<Check>,
}

impl Report {
    /// How many checks came out this way.
    pub fn count(&self, status: Status) -> usize {
        self.checks.iter().filter(|check| check.status == status).count()
    }
}

/// One finding, with its remedy if it needs one.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Check {
    /// What was examined.
    pub topic: Topic,
    /// How it came out.
    pub status: Status,
    /// What was found, in a sentence.
    pub finding: String,
    /// Lines of evidence, such as the places that were searched.
    pub details: Vec<String>,
    /// What to do about it.
    pub remedy: Option<String>,
    /// A shell command that does it.
    pub command: Option<String>,
}

/// How a [`Check`] came out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    /// Nothing needs doing.
    Ok,
    /// Something will work less well.
    Warning,
    /// Something will not work.
    Failed,
}

/// What a [`Check`] is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Topic {
    /// The versions of wavetap, the kernel and its GPU driver.
    System,
    /// Access to `/dev/kfd` and the render nodes.
    Devices,
    /// The HSA runtime.
    Runtime,
    /// One GPU, or the lack of any.
    Gpu,
    /// The power state of an RDNA GPU.
    Power,
    /// The library that `record` and `catch` load into a program.
    Plugin,
    /// The library that prints operands.
    Disassembler,
    /// Whether a crash leaves core files.
    Cores,
    /// The self-test's trace.
    Trace,
    /// The self-test's trap.
    Trap,
    /// The self-test's memory fault.
    Fault,
}

impl fmt::Display for Topic {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(&format!("{self:?}").to_lowercase())
    }
}

impl Topic {
    pub(super) fn ok(self, finding: impl Into<String>) -> Check {
        let finding = finding.into();
        Check { topic: self, status: Status::Ok, finding, details: Vec::new(), remedy: None, command: None }
    }

    pub(super) fn warning(self, finding: impl Into<String>, remedy: impl Into<String>) -> Check {
        Check { status: Status::Warning, remedy: Some(remedy.into()), ..self.ok(finding) }
    }

    pub(super) fn failed(self, finding: impl Into<String>, remedy: impl Into<String>) -> Check {
        Check { status: Status::Failed, ..self.warning(finding, remedy) }
    }
}

impl Check {
    pub(super) fn with_details(self, details: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { details: details.into_iter().map(Into::into).collect(), ..self }
    }

    pub(super) fn with_command(self, command: impl Into<String>) -> Self {
        Self { command: Some(command.into()), ..self }
    }
}
