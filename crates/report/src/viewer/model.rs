//! The data that the page reads. Indices refer to the arrays named beside them.
//!
//! A test generates `web/src/model.d.ts` from these types, and fails if the committed file differs.

use serde::Serialize;

/// A name and its value, for a list of facts.
pub(super) type Fact = (&'static str, String);

#[derive(Debug, Default, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "Page"))]
pub(super) struct Index {
    pub version: &'static str,
    /// What could not be read, apart from what the dispatches' verdicts say.
    pub warnings: Vec<String>,
    pub dispatches: Vec<DispatchEntry>,
    pub sources: Vec<SourceFile>,
    /// What the page leaves out, in words.
    pub limits: Vec<String>,
    pub host: Option<Host>,
    /// What the page of a comparison has in place of all else.
    pub diff: Option<Diff>,
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub(super) struct DispatchEntry {
    pub kernel: String,
    /// The kernel without its arguments.
    pub name: String,
    pub label: String,
    pub waves: u64,
    pub wave_cycles: u64,
    pub duration: Option<u64>,
    /// What bounds it, in a word.
    pub limit: Option<&'static str>,
    /// The blob that holds the `Dispatch`.
    pub details: usize,
    /// The blob that holds its waves' instructions.
    pub executions: usize,
    /// `Page.sources`: the files that its frames name.
    pub sources: Vec<usize>,
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(super) struct SourceFile {
    /// As the debug information names it.
    pub path: String,
    /// The file that was read and the blob with its text, if it is embedded.
    pub embedded: Option<Embedded>,
    /// Why it is not.
    pub absence: Option<String>,
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(super) struct Embedded {
    pub from: String,
    pub bytes: usize,
    pub blob: usize,
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub(super) struct Dispatch {
    pub facts: Vec<Fact>,
    pub verdict: Verdict,
    /// What bounds the main loop or the kernel, with its figures and the remarks on it.
    pub headline: Option<String>,
    pub bound: Option<Bound>,
    pub remarks: Vec<String>,
    pub notes: Vec<String>,
    pub wave_cycles: u64,
    pub cycles_per_microsecond: Option<f64>,
    pub causes: Vec<Cause>,
    pub findings: Vec<Finding>,
    pub rows: Vec<Row>,
    pub frames: Vec<Frame>,
    pub waits: Vec<Wait>,
    pub loops: Vec<Loop>,
    pub main_loop: Option<usize>,
    /// Which waves are drawn, in words.
    pub selection: String,
    pub is_whole: bool,
    pub waves: Vec<Wave>,
    /// `waves`: the one that the others are compared with.
    pub median_wave: Option<usize>,
    pub lifetimes: Vec<Bucket>,
    /// The charts beside the waves.
    pub activity: Vec<Series>,
    pub occupancy: Vec<Series>,
    pub counters: Vec<Series>,
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(super) struct Verdict {
    pub complete: bool,
    pub notes: Vec<String>,
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(super) struct Cause {
    pub label: &'static str,
    pub family: Family,
    pub texture: Texture,
    pub cycles: u64,
    /// The unit's name, if these are cycles of issuing on one.
    pub unit: Option<&'static str>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub(super) enum Family {
    Matrix,
    Vector,
    Scalar,
    Smem,
    Vmem,
    Lds,
    Barrier,
    Other,
    Idle,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub(super) enum Texture {
    Solid,
    Hatched,
    Pale,
    Dotted,
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub(super) struct Finding {
    pub title: String,
    pub evidence: String,
    pub advice: String,
    pub confidence: String,
    pub place: Option<String>,
    /// What a fix is expected to save and the most that it could, as shares of the time.
    pub expected: f64,
    pub most: f64,
    pub about_occupancy: bool,
    /// Whether it is about all of its loop, or else of the code outside loops, and not about `rows`.
    pub about_region: bool,
    pub r#loop: Option<usize>,
    /// `rows`, the chief one first.
    pub rows: Vec<usize>,
}

/// One line of the ISA listing.
#[derive(Debug, Default, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(super) struct Row {
    pub address: String,
    pub text: String,
    /// The function that starts here.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(optional))]
    pub heading: Option<String>,
    pub hits: u64,
    pub cycles: u64,
    pub exposed: u64,
    /// `causes`, and the cycles of each.
    pub causes: Vec<(usize, u64)>,
    /// `frames`: the innermost.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(optional))]
    pub frame: Option<usize>,
    /// `rows`: where a branch goes.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(optional))]
    pub target: Option<usize>,
    /// `loops`: the innermost around it.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(optional))]
    pub r#loop: Option<usize>,
}

/// A place in a function, which was inlined at `parent`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(super) struct Frame {
    pub function: String,
    /// `DispatchEntry.sources`.
    pub file: usize,
    pub line: u32,
    pub parent: Option<usize>,
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(super) struct Wait {
    /// `rows`, as is `producer`.
    pub wait: usize,
    pub producer: usize,
    pub cycles: u64,
    pub ambiguous: bool,
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub(super) struct Loop {
    pub name: String,
    /// Runs of `rows`, with both ends included.
    pub runs: Vec<(usize, usize)>,
    pub parent: Option<usize>,
    pub depth: usize,
    pub cycles: u64,
    pub causes: Vec<(usize, u64)>,
    pub iterations_per_entry: f64,
    /// The cycles of the median iteration.
    pub median: u64,
    pub bound: Option<Bound>,
    pub facts: Vec<Fact>,
    pub histogram: Vec<Bucket>,
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub(super) struct Bound {
    /// The one that decides, in words.
    pub limit: String,
    pub limits: Vec<Limit>,
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub(super) struct Limit {
    pub name: &'static str,
    pub share: f64,
    pub decides: bool,
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(super) struct Bucket {
    pub from: u64,
    pub to: u64,
    pub count: u64,
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub(super) struct Wave {
    /// As the table of waves numbers it.
    pub id: usize,
    pub engine: u32,
    pub cu: u8,
    pub simd: u8,
    pub slot: u8,
    pub begin: i64,
    pub end: i64,
    pub instructions: u64,
    pub complete: bool,
    pub causes: Vec<(usize, u64)>,
    /// A cause or a row, with its cycles here and in the median wave. The largest gap comes first.
    pub cause_gaps: Vec<(usize, u64, u64)>,
    pub row_gaps: Vec<(usize, u64, u64)>,
    /// Whether some or all of it is not drawn.
    pub cut: bool,
    /// How many records and iterations are its own; they follow those of the wave before it.
    pub count: u64,
    pub iterations: usize,
}

/// A step function: `values[i]` holds from `times[i]` to the next time.
#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(super) struct Series {
    pub group: String,
    pub label: String,
    pub unit: &'static str,
    /// None for the sum over all.
    pub engine: Option<u32>,
    pub family: Family,
    pub limit: Option<u64>,
    pub times: Vec<i64>,
    pub values: Vec<f32>,
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(super) struct Host {
    pub events: Vec<HostEvent>,
    pub totals: Vec<HostTotal>,
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(super) struct HostEvent {
    pub thread: String,
    pub kind: &'static str,
    pub name: String,
    /// `Host.totals`, unless the total that counts it is not listed.
    pub total: Option<usize>,
    pub details: Vec<String>,
    pub begin: u64,
    pub end: u64,
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(super) struct HostTotal {
    pub kind: &'static str,
    pub name: String,
    pub place: Option<String>,
    pub count: u64,
    pub nanoseconds: Option<u64>,
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub(super) struct Diff {
    pub pairs: Vec<PairEntry>,
    pub unpaired: Vec<Fact>,
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub(super) struct PairEntry {
    pub kernel: String,
    pub name: String,
    pub label: String,
    pub outcome: String,
    /// The outcome's CSS class.
    pub tone: &'static str,
    pub time: Option<Change>,
    /// The blob that holds the `Pair`.
    pub details: usize,
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub(super) struct Pair {
    pub facts: Vec<Fact>,
    pub before: Side,
    pub after: Side,
    pub paints: Vec<Cause>,
    /// `paints`, and the cycles per wave of each.
    pub causes: Vec<(usize, Change)>,
    pub rows: Vec<PairedRow>,
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub(super) struct Side {
    pub origin: String,
    pub verdict: Verdict,
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub(super) struct Change {
    pub before: f64,
    pub after: f64,
    pub change: f64,
    pub noise: Option<f64>,
    pub is_within_noise: bool,
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub(super) struct PairedRow {
    pub before: Option<Site>,
    pub after: Option<Site>,
    pub cycles: Change,
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub(super) struct Site {
    pub address: String,
    pub text: String,
    pub place: Option<String>,
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;
    use std::{env, fs};

    use ts_rs::{Config, TS, TypeVisitor};

    use super::*;

    const FILE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/web/src/model.d.ts");
    const RENEW: &str = "WAVETAP_RENEW_MODEL=1 cargo test -p wavetap-report --lib model";

    /// The declarations of some types and of all that they hold, by name.
    struct Declarations(BTreeMap<String, String>, Config);

    impl TypeVisitor for Declarations {
        fn visit<T: TS + 'static + ?Sized>(&mut self) {
            let Self(known, config) = self;
            if T::output_path().is_some() && !known.contains_key(&T::ident(config)) {
                known.insert(T::ident(config), T::docs().unwrap_or_default() + &T::decl(config));
                T::visit_dependencies(self);
            }
        }
    }

    #[test]
    fn the_typescript_declarations_are_those_of_the_model() {
        let mut found = Declarations(BTreeMap::new(), Config::new().with_large_int("number"));
        found.visit::<Index>();
        found.visit::<Dispatch>();
        found.visit::<Pair>();
        let head = format!("// Generated from src/viewer/model.rs by `{RENEW}`.\n");
        let text = found.0.values().fold(head, |text, declaration| format!("{text}\n{declaration}\n"));
        let text: String = text.lines().flat_map(|line| [line.trim_end(), "\n"]).collect();
        if env::var_os("WAVETAP_RENEW_MODEL").is_some() {
            fs::write(FILE, &text).unwrap();
        }
        assert!(fs::read_to_string(FILE).unwrap() == text, "model.d.ts is out of date: run `{RENEW}`");
    }
}
