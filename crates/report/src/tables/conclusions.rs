//! The tables of loops and findings, which are parts of the explanation laid flat.

use wavetap_analyze::explain::{Explanation, Finding, Loop};

use super::batch::columns;
use super::outlet::Outlet;
use super::{Name, json_name};

pub(super) struct LoopRow<'a>(usize, &'a Loop);

columns!(LoopRow<'_>, |LoopRow(index, found)| {
    "loop": Signed = *index,
    "parent": Signed = found.parent,
    "depth": Signed = found.depth,
    "code_object": Unsigned = found.header.pc.code_object,
    "header_address": Unsigned = found.header.pc.address,
    "first_address": Unsigned = found.first.address,
    "last_address": Unsigned = found.last.address,
    "file": Text = found.source.as_ref().map(|source| source.file.as_str()),
    "line": Signed = found.source.as_ref().map(|source| source.line),
    "waves": Signed = found.waves,
    "entries": Signed = found.entries,
    "iterations": Signed = found.iterations,
    "instructions": Signed = found.instructions,
    "cycles": Signed = found.causes.sum().total,
    "exposed_cycles": Signed = found.causes.sum().exposed,
    "cycles_per_iteration": Real = found.cycles_per_iteration.mean,
    "matrix_efficiency": Real = found.matrix.as_ref().map(|matrix| matrix.efficiency_per_simd),
    "bound": Text = found.measures.bound.and_then(|bound| json_name(bound.limit)),
    "bound_share": Real = found.measures.bound.map(|bound| bound.share),
});

pub(super) struct FindingRow<'a>(usize, &'a Finding);

columns!(FindingRow<'_>, |FindingRow(index, finding)| {
    "finding": Signed = *index,
    "remedy": Text = finding.remedy.id(),
    "confidence": Text = json_name(finding.confidence),
    "kind": Text = json_name(finding.kind),
    "cause": Text = json_name(finding.cause),
    "loop": Signed = finding.in_loop,
    "code_object": Unsigned = finding.sites.first().map(|site| site.pc.code_object),
    "address": Unsigned = finding.sites.first().map(|site| site.pc.address),
    "expected_saving": Real = finding.expected_saving,
    "max_saving": Real = finding.max_saving,
    "max_saving_cycles": Signed = finding.max_saving_cycles,
    "title": Text = finding.title.as_str(),
    "evidence": Text = finding.evidence.as_str(),
    "advice": Text = finding.advice.as_str(),
});

pub(super) fn add(outlet: &mut Outlet<'_>, explanation: &Explanation) {
    for (index, found) in explanation.loops.iter().enumerate() {
        outlet.push(Name::Loops, &LoopRow(index, found));
    }
    for (index, finding) in explanation.findings.iter().enumerate() {
        outlet.push(Name::Findings, &FindingRow(index, finding));
    }
}
