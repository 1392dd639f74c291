//! The data that the page reads. `web/src/model.d.ts` declares and describes the same shapes.

use serde::Serialize;

/// A name and its value, for a list of facts.
pub(super) type Fact = (&'static str, String);

#[derive(Debug, Default, Serialize)]
pub(super) struct Index {
    pub version: &'static str,
    pub warnings: Vec<String>,
    pub dispatches: Vec<DispatchEntry>,
    pub sources: Vec<SourceFile>,
    pub limits: Vec<String>,
    pub host: Option<Host>,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct DispatchEntry {
    pub kernel: String,
    pub label: String,
    pub wave_cycles: u64,
    pub details: usize,
    pub executions: usize,
    pub sources: Vec<usize>,
}

#[derive(Debug, Serialize)]
pub(super) struct SourceFile {
    pub path: String,
    pub embedded: Option<Embedded>,
    pub absence: Option<String>,
}

#[derive(Debug, Serialize)]
pub(super) struct Embedded {
    pub from: String,
    pub bytes: usize,
    pub blob: usize,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Dispatch {
    pub facts: Vec<Fact>,
    pub verdict: Verdict,
    pub notes: Vec<String>,
    pub wave_cycles: u64,
    pub cycles_per_microsecond: Option<f64>,
    pub causes: Vec<Cause>,
    pub findings: Vec<Finding>,
    pub rows: Vec<Row>,
    pub frames: Vec<Frame>,
    pub waits: Vec<Wait>,
    pub loops: Vec<Loop>,
    pub selection: String,
    pub waves: Vec<Wave>,
    pub occupancy: Vec<Series>,
    pub counters: Vec<Series>,
}

#[derive(Debug, Serialize)]
pub(super) struct Verdict {
    pub complete: bool,
    pub notes: Vec<String>,
}

#[derive(Debug, Serialize)]
pub(super) struct Cause {
    pub label: &'static str,
    pub family: Family,
    pub texture: Texture,
    pub cycles: u64,
    pub unit: Option<&'static str>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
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
#[serde(rename_all = "lowercase")]
pub(super) enum Texture {
    Solid,
    Hatched,
    Pale,
    Dotted,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Finding {
    pub title: String,
    pub evidence: String,
    pub advice: String,
    pub place: Option<String>,
    pub saving: f64,
    pub about_occupancy: bool,
    pub rows: Vec<usize>,
}

#[derive(Debug, Default, Serialize)]
pub(super) struct Row {
    pub address: String,
    pub text: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub heading: Option<String>,
    pub hits: u64,
    pub cycles: u64,
    pub exposed: u64,
    pub causes: Vec<(usize, u64)>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub frame: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub target: Option<usize>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub(super) struct Frame {
    pub function: String,
    pub file: usize,
    pub line: u32,
    pub parent: Option<usize>,
}

#[derive(Debug, Serialize)]
pub(super) struct Wait {
    pub wait: usize,
    pub producer: usize,
    pub cycles: u64,
    pub ambiguous: bool,
}

#[derive(Debug, Serialize)]
pub(super) struct Loop {
    pub name: String,
    pub runs: Vec<(usize, usize)>,
    pub depth: usize,
    pub facts: Vec<Fact>,
    pub histogram: Vec<wavetap_analyze::explain::Bucket>,
}

#[derive(Debug, Serialize)]
pub(super) struct Wave {
    pub engine: u32,
    #[serde(flatten)]
    pub place: wavetap_core::WavePlace,
    pub begin: i64,
    pub end: i64,
    pub count: u64,
}

#[derive(Debug, Serialize)]
pub(super) struct Series {
    pub group: String,
    pub label: String,
    pub unit: &'static str,
    pub times: Vec<i64>,
    pub values: Vec<f32>,
}

#[derive(Debug, Serialize)]
pub(super) struct Host {
    pub events: Vec<HostEvent>,
    pub totals: Vec<HostTotal>,
}

#[derive(Debug, Serialize)]
pub(super) struct HostEvent {
    pub thread: String,
    pub kind: &'static str,
    pub name: String,
    pub total: Option<usize>,
    pub details: Vec<String>,
    pub begin: u64,
    pub end: u64,
}

#[derive(Debug, Serialize)]
pub(super) struct HostTotal {
    pub kind: &'static str,
    pub name: String,
    pub place: Option<String>,
    pub count: u64,
    pub nanoseconds: Option<u64>,
}
