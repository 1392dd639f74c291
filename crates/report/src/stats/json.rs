use serde::{Serialize, Serializer};
use wavetap_analyze::host;
use wavetap_analyze::stats::{Cost, Grouping, Row, Stats, Subject, category_name, source_of};
use wavetap_core::Pc;
use wavetap_store::{Error, Program};

use super::{Profile, Selection};
use crate::json::Streamed;

/// The JSON form of `stats`, for [`json::write`](crate::json::write).
#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(transparent)]
pub struct Document<'a>(Body<'a, Vec<Dispatch<'a>>>);

#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
struct Body<'a, D> {
    by: Grouping,
    dispatches: D,
    problems: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    host: Option<&'a host::Summary>,
}

impl<'a, D> Body<'a, D> {
    fn new(dispatches: D, selection: Selection, problems: &[Error], host: &'a host::Summary) -> Self {
        let problems = problems.iter().map(Error::to_string).collect();
        Self { by: selection.by, dispatches, problems, host: Some(host).filter(|host| !host.is_empty()) }
    }
}

impl<'a> Document<'a> {
    /// `problems` are the files that belong to no dispatch and could not be used.
    pub fn new(
        profiles: &[Profile<'a>],
        selection: Selection,
        problems: &[Error],
        host: &'a host::Summary,
    ) -> Self {
        let dispatches = profiles.iter().map(|&profile| Dispatch::new(profile, selection)).collect();
        Self(Body::new(dispatches, selection, problems, host))
    }

    /// The same JSON, from totals that are made while it is written and then dropped.
    pub fn streamed(
        totals: impl Iterator<Item = (Stats, &'a Program)>,
        selection: Selection,
        problems: &[Error],
        host: &'a host::Summary,
    ) -> impl Serialize {
        let dispatches = totals.map(move |(stats, program)| Owned(stats, program, selection));
        Body::new(Streamed::new(dispatches), selection, problems, host)
    }
}

#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
struct Dispatch<'a> {
    #[serde(flatten)]
    stats: &'a Stats,
    rows: Rows<'a>,
}

impl<'a> Dispatch<'a> {
    fn new(profile: Profile<'a>, selection: Selection) -> Self {
        Self { stats: profile.stats, rows: Rows(profile, selection) }
    }
}

struct Owned<'a>(Stats, &'a Program, Selection);

impl Serialize for Owned<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self(stats, program, selection) = self;
        Dispatch::new(Profile { stats, program }, *selection).serialize(serializer)
    }
}

/// Made as they are written, so that only one dispatch's rows are in memory.
struct Rows<'a>(Profile<'a>, Selection);

impl Serialize for Rows<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self(profile, selection) = self;
        let described =
            |Row { subject, cost, .. }| Described { subject: describe(subject, profile.program), cost };
        serializer.collect_seq(profile.top_rows(*selection).into_iter().map(described))
    }
}

#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
struct Described {
    #[serde(flatten)]
    subject: Description,
    #[serde(flatten)]
    cost: Cost,
}

#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(untagged)]
enum Description {
    Instruction {
        #[serde(flatten)]
        pc: Pc,
        instruction: Option<String>,
        source: Option<String>,
    },
    Line {
        source: Option<String>,
    },
    Kernel {
        kernel: String,
    },
    Opcode {
        opcode: String,
    },
    Unmatched {
        unmatched: &'static str,
    },
    Other {
        label: String,
    },
}

fn describe(subject: Subject, program: &Program) -> Description {
    match subject {
        Subject::Instruction(pc) => Description::Instruction {
            pc,
            instruction: program.text(pc),
            source: program.frames(pc).first().and_then(source_of),
        },
        Subject::Line(source) => Description::Line { source },
        Subject::Kernel(kernel) => Description::Kernel { kernel },
        Subject::Opcode(opcode) => Description::Opcode { opcode },
        Subject::Unmatched(category) => Description::Unmatched { unmatched: category_name(category) },
        other => Description::Other { label: other.label(program) },
    }
}

#[cfg(feature = "schema")]
wavetap_core::schema_like!(Rows<'_>, Vec<Described>);
