//! Every execution with its analysis.

/// One execution.
#[derive(Debug)]
pub struct Execution;
