//! The conclusions of `explain` and `diff` alone, small enough to hand to a language model.
//!
//! Fields have the names and meanings that they have in the whole JSON.

use serde::Serialize;
use wavetap_analyze::diff::{CauseChange, Change, DispatchDiff, LoopChange, Scatter, Side};
use wavetap_analyze::explain::{Bound, Explanation, Finding, Loop, Note, SourceLine};
use wavetap_core::Target;
use wavetap_store::{Origin, Verdict};

use crate::explain::kernel_name;

/// Of one dispatch, as [`json::write_compact`](crate::json::write_compact) writes it. The document adds little.
const MOST_BYTES: usize = 11_500;
const MOST_SITES: usize = 3;
const MOST_LOOPS: usize = 8;
const MOST_CAUSES: usize = 8;
/// Of a kernel's name or an instruction's text.
const MOST_CHARACTERS: usize = 200;

/// What a brief has no room for. The least important goes first.
#[derive(Clone, Copy, Debug, Default, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
struct Omitted {
    findings: usize,
    loops: usize,
    doubts: usize,
}

/// The verdict, the bound, the findings and the loops of one dispatch, in under 12 KB.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Brief {
    #[serde(flatten)]
    origin: Origin,
    /// Without template arguments and parameters.
    kernel: Option<String>,
    target: Option<Target>,
    verdict: Verdict,
    /// The bound in one sentence, which numbers loops from 1.
    headline: Option<String>,
    /// What bounds the main loop, or else the kernel.
    bound: Option<Bound>,
    notes: Vec<Note>,
    findings: Vec<Finding>,
    /// The dearest, in the order of the whole JSON.
    loops: Vec<BriefLoop>,
    omitted: Omitted,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
struct BriefLoop {
    /// Its place among the loops of the whole JSON, which a finding's `loop` gives.
    index: usize,
    parent: Option<usize>,
    source: Option<SourceLine>,
    /// Of the wave time, inner loops included.
    share: f64,
    iterations_per_entry: f64,
    instructions_per_iteration: f64,
    mean_cycles_per_iteration: f64,
    bound: Option<Bound>,
}

impl Brief {
    /// The brief of an explanation.
    pub fn of(explanation: &Explanation) -> Self {
        let brief_loop = |(index, found): (usize, &Loop)| BriefLoop {
            index,
            parent: found.parent,
            source: found.source.clone(),
            share: explanation.share(found.phases.inside),
            iterations_per_entry: found.iterations_per_entry(),
            instructions_per_iteration: found.instructions_per_iteration(),
            mean_cycles_per_iteration: found.cycles_per_iteration.mean,
            bound: found.measures.bound,
        };
        let mut loops: Vec<_> = explanation.loops.iter().enumerate().map(brief_loop).collect();
        loops.sort_by(|left, right| right.share.total_cmp(&left.share));
        let mut brief = Self {
            origin: explanation.origin.clone(),
            kernel: short_kernel(explanation.kernel.as_deref()),
            target: explanation.target,
            verdict: explanation.verdict.clone(),
            headline: explanation.headline(),
            bound: explanation.main_measures().bound,
            notes: explanation.notes.clone(),
            findings: explanation.findings.iter().map(short_finding).collect(),
            omitted: Omitted { loops: cut(&mut loops, MOST_LOOPS), ..Omitted::default() },
            loops,
        };
        shrink(&mut brief, |Self { verdict, findings, loops, omitted, .. }| {
            drop_last(loops, 3, &mut omitted.loops)
                || drop_last(&mut verdict.doubts, 3, &mut omitted.doubts)
                || drop_last(findings, 3, &mut omitted.findings)
                || drop_last(loops, 0, &mut omitted.loops)
                || drop_last(&mut verdict.doubts, 1, &mut omitted.doubts)
                || drop_last(findings, 1, &mut omitted.findings)
        });
        brief.loops.sort_by_key(|found| found.index);
        brief
    }
}

/// The verdicts, the change in time, the findings that came and went, and the loops of one pair, in under 12 KB.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct BriefDiff {
    before: Side,
    after: Side,
    duration: Option<Change>,
    wave: Option<Change>,
    scatter: Scatter,
    findings_gone: Vec<Finding>,
    findings_new: Vec<Finding>,
    /// The largest changes.
    causes: Vec<CauseChange>,
    loops: Vec<LoopChange>,
    omitted: Omitted,
}

impl BriefDiff {
    /// The brief of a pair.
    pub fn of(pair: &DispatchDiff) -> Self {
        let side = |side: &Side| {
            let mut short = side.clone();
            short.kernel = short_kernel(side.kernel.as_deref());
            short
        };
        let mut loops = pair.loops.clone();
        let mut brief = Self {
            before: side(&pair.before),
            after: side(&pair.after),
            duration: pair.duration,
            wave: pair.wave,
            scatter: pair.scatter,
            findings_gone: pair.findings_gone.iter().map(short_finding).collect(),
            findings_new: pair.findings_new.iter().map(short_finding).collect(),
            causes: pair.causes.iter().take(MOST_CAUSES).copied().collect(),
            omitted: Omitted { loops: cut(&mut loops, MOST_LOOPS), ..Omitted::default() },
            loops,
        };
        shrink(&mut brief, |Self { before, after, findings_gone, findings_new, loops, omitted, .. }| {
            drop_last(loops, 2, &mut omitted.loops)
                || [before, after]
                    .into_iter()
                    .any(|side| drop_last(&mut side.verdict.doubts, 1, &mut omitted.doubts))
                || [2, 0].into_iter().any(|kept| {
                    drop_last(findings_gone, kept, &mut omitted.findings)
                        || drop_last(findings_new, kept, &mut omitted.findings)
                })
                || drop_last(loops, 0, &mut omitted.loops)
        });
        brief
    }
}

fn short_kernel(kernel: Option<&str>) -> Option<String> {
    kernel.map(|name| short_text(&kernel_name(Some(name))))
}

fn short_text(text: &str) -> String {
    text.chars().take(MOST_CHARACTERS).collect()
}

fn short_finding(finding: &Finding) -> Finding {
    let mut short = finding.clone();
    short.sites.truncate(MOST_SITES);
    short.sites.iter_mut().for_each(|site| site.text = short_text(&site.text));
    short
}

/// Returns how many it cut.
fn cut<T>(list: &mut Vec<T>, kept: usize) -> usize {
    list.drain(kept.min(list.len())..).count()
}

/// Returns whether the list had more than `kept`.
fn drop_last<T>(list: &mut Vec<T>, kept: usize, omitted: &mut usize) -> bool {
    let dropped = cut(list, kept.max(list.len().saturating_sub(1)));
    *omitted += dropped;
    dropped > 0
}

/// Calls `drop_something` until the brief is small enough, or there is nothing left to drop.
fn shrink<T: Serialize>(brief: &mut T, drop_something: impl Fn(&mut T) -> bool) {
    // An error would come again, and be reported, when the brief is written.
    while serde_json::to_vec(brief).is_ok_and(|json| json.len() > MOST_BYTES) && drop_something(brief) {}
}
