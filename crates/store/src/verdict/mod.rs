//! How far a result can be trusted.

mod adviser;
mod doubt;
mod note;

use std::fmt::Display;

use serde::{Serialize, Serializer};

pub use self::adviser::Adviser;
pub use self::doubt::Doubt;
pub use self::note::Note;

/// What was lost, cut off or not matched in one dispatch, and how much of it was seen.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Verdict {
    /// Waves that ran anywhere on the traced shader engines.
    pub waves_seen: u64,
    /// Of those, the ones that were traced instruction by instruction.
    pub waves_traced: u64,
    /// The trace was made by a program, not by a GPU.
    pub synthetic: bool,
    /// Reasons to distrust the result.
    pub doubts: Vec<Doubt>,
    /// What was assumed, which takes nothing from the result.
    pub notes: Vec<Note>,
    pub(crate) adviser: Adviser,
}

impl Verdict {
    /// Whether there is no doubt.
    pub fn is_clean(&self) -> bool {
        self.doubts.is_empty()
    }

    /// What the user can do about one of its doubts, in the words of the program that opened the capture.
    pub fn advice(&self, doubt: &Doubt) -> String {
        self.adviser.on_doubt(doubt)
    }
}

/// How far to trust a result.
#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename = "Verdict")]
struct Written<'a> {
    /// Whether there is no doubt.
    clean: bool,
    /// The trace was made by a program, not by a GPU.
    synthetic: bool,
    waves_seen: u64,
    waves_traced: u64,
    doubts: Vec<Worded<'a, Doubt>>,
    notes: Vec<Worded<'a, Note>>,
}

/// A remark's fields, and the words that people get.
#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
struct Worded<'a, T> {
    #[serde(flatten)]
    fields: &'a T,
    message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    advice: Option<String>,
}

impl Serialize for Verdict {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        fn worded<T: Display>(fields: &T, advice: Option<String>) -> Worded<'_, T> {
            Worded { fields, message: fields.to_string(), advice }
        }

        let Self { synthetic, waves_seen, waves_traced, .. } = *self;
        let doubts = self.doubts.iter().map(|doubt| worded(doubt, Some(self.advice(doubt)))).collect();
        let notes = self.notes.iter().map(|note| worded(note, None)).collect();
        Written { clean: self.is_clean(), synthetic, waves_seen, waves_traced, doubts, notes }
            .serialize(serializer)
    }
}

#[cfg(feature = "schema")]
wavetap_core::schema_like!(Verdict, Written<'static>);
