use std::fmt;

use crate::{Doubt, Error};

/// Words the advice that goes with doubts and errors. This crate's own names no flags or functions; a program
/// that has some gives an adviser in its [`Options`](crate::Options).
#[derive(Clone, Copy)]
pub struct Adviser {
    on_doubt: fn(&Doubt) -> Option<String>,
    on_error: fn(&Error) -> Option<&'static str>,
}

impl Adviser {
    /// Where a function gives nothing, this crate's own advice stands.
    pub fn new(on_doubt: fn(&Doubt) -> Option<String>, on_error: fn(&Error) -> Option<&'static str>) -> Self {
        Self { on_doubt, on_error }
    }

    /// What the user can do about a doubt.
    pub fn on_doubt(&self, doubt: &Doubt) -> String {
        (self.on_doubt)(doubt).unwrap_or_else(|| doubt.advice())
    }

    /// What the user can do about an error.
    pub fn on_error(&self, error: &Error) -> &'static str {
        (self.on_error)(error).unwrap_or_else(|| error.advice())
    }

    pub(crate) fn bad_file(&self, error: &Error) -> Doubt {
        Doubt::BadFile { message: error.to_string(), advice: self.on_error(error) }
    }
}

impl Default for Adviser {
    fn default() -> Self {
        Self::new(|_| None, |_| None)
    }
}

/// Verdicts are equal whatever words their advice comes in.
impl PartialEq for Adviser {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Eq for Adviser {}

impl fmt::Debug for Adviser {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("Adviser")
    }
}
