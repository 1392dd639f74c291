//! The JSON Schemas of the commands' results, made from the types that are written.

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde_json::Value;
use wavetap_analyze::diff::{Diff, Side};
use wavetap_analyze::explain::Explanation;
use wavetap_analyze::listing::AnnotatedListing;
use wavetap_crash::Crash;

use crate::brief::{Brief, BriefDiff};
use crate::json::{Dispatches, Document};
use crate::{stats, waves};

/// A [`Diff`] with brief pairs.
#[derive(JsonSchema)]
#[expect(dead_code, reason = "the command streams these fields")]
struct BriefDiffs {
    dispatches: Vec<BriefDiff>,
    only_before: Vec<Side>,
    only_after: Vec<Side>,
}

/// Each schema, with the command that it is of, such as `explain` or `explain-brief`.
pub fn all() -> Vec<(&'static str, Value)> {
    vec![
        of::<Crash>("crash"),
        of::<Diff>("diff"),
        of::<BriefDiffs>("diff-brief"),
        of::<Dispatches<Vec<Explanation>>>("explain"),
        of::<Dispatches<Vec<Brief>>>("explain-brief"),
        of::<Dispatches<Vec<AnnotatedListing>>>("listing"),
        of::<stats::Document<'_>>("stats"),
        of::<Dispatches<Vec<waves::Document<'_>>>>("wave"),
    ]
}

fn of<T: JsonSchema>(command: &'static str) -> (&'static str, Value) {
    let generator = SchemaSettings::draft2020_12().for_serialize().into_generator();
    let mut schema = generator.into_root_schema_for::<Document<T>>();
    schema.insert("title".to_owned(), format!("wavetap {}", command.replace('-', " --")).into());
    (command, schema.to_value())
}
