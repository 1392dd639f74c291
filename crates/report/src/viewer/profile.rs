//! Everything that the page holds of one dispatch.

use wavetap_analyze::explain::{self, Distribution, Explanation, FindingKind};
use wavetap_store::{Dispatch, Verdict};

use super::code::Code;
use super::document::Blob;
use super::timeline::Timeline;
use super::{causes, facts, model};
use crate::number::{counted, grouped};
use crate::sources::Wanted;

pub(super) struct Profile {
    pub kernel: Option<String>,
    pub wave_cycles: u64,
    pub duration: Option<u64>,
    pub limit: Option<&'static str>,
    pub verdict: Verdict,
    pub executed: u64,
    pub waves_traced: u64,
    pub waves_drawn: u64,
    pub is_whole: bool,
    pub files: Vec<Wanted>,
    pub details: Blob,
    pub executions: Blob,
}

impl Profile {
    /// The statistics cover every wave, and the timeline at most `allowance` instructions.
    pub fn new(dispatch: &Dispatch, explanation: &Explanation, allowance: u64) -> Self {
        let code = Code::new(dispatch.program(), explanation);
        let timeline = Timeline::new(dispatch, explanation, &code, allowance);
        let (listed, waves) = (code.list(), timeline.waves);
        let is_whole = explanation.totals_only || allowance >= explanation.waves.instructions;
        let waves_drawn = waves.listed.iter().filter(|wave| wave.count > 0).count() as u64;
        let headline = explanation.headline();
        let bound = explanation.main_measures().bound.filter(|_| headline.is_some());
        let details = model::Dispatch {
            facts: facts::of_dispatch(dispatch, explanation),
            verdict: facts::verdict(&explanation.verdict),
            headline,
            bound: bound.map(facts::bound),
            remarks: explanation.notes.iter().map(|note| note.text.clone()).collect(),
            notes: facts::notes(explanation).into_iter().chain(timeline.alignment.map(Into::into)).collect(),
            wave_cycles: explanation.traced_cycles(),
            cycles_per_microsecond: explanation.clock.map(|clock| clock.cycles_per_microsecond),
            causes: causes::painted(&explanation.causes),
            findings: explanation.findings.iter().map(|found| finding(found, explanation, &code)).collect(),
            rows: listed.rows,
            frames: listed.frames,
            waits: code.waits(explanation),
            loops: loops(explanation, &code),
            main_loop: explanation.main_loop(),
            selection: selection(explanation, &waves.listed, is_whole),
            is_whole,
            waves: waves.listed,
            median_wave: waves.median,
            lifetimes: histogram(&explanation.waves.cycles),
            activity: timeline.activity,
            occupancy: timeline.occupancy,
            counters: timeline.counters,
        };
        Self {
            kernel: explanation.kernel.clone(),
            wave_cycles: explanation.traced_cycles(),
            duration: explanation.occupancy.as_ref().map(|occupancy| occupancy.duration_cycles),
            limit: bound.map(|bound| facts::limit_name(bound.limit)),
            verdict: explanation.verdict.clone(),
            executed: explanation.waves.instructions,
            waves_traced: explanation.waves.traced,
            waves_drawn,
            is_whole,
            files: listed.files,
            details: Blob::of_json(&details),
            executions: waves.executions,
        }
    }
}

fn selection(explanation: &Explanation, waves: &[model::Wave], is_whole: bool) -> String {
    let traced = explanation.waves.traced;
    match traced {
        _ if explanation.totals_only => "The capture holds only totals, and no single wave.".to_owned(),
        0 => "No wave was traced instruction by instruction.".to_owned(),
        _ if is_whole => counted(traced, "traced wave"),
        _ => {
            let drawn = || waves.iter().filter(|wave| wave.count > 0);
            let cut = drawn().filter(|wave| wave.cut).count();
            let cut = if cut > 0 { format!(", {} of them cut short", grouped(cut)) } else { String::new() };
            let (drawn, traced) = (grouped(drawn().count()), counted(traced, "wave"));
            format!("Only {drawn} of {traced} drawn{cut}; the statistics cover all.")
        }
    }
}

fn finding(finding: &explain::Finding, explanation: &Explanation, code: &Code<'_>) -> model::Finding {
    let looped = finding.in_loop.and_then(|index| explanation.loops.get(index));
    let names_only_its_loop =
        looped.is_some_and(|found| finding.sites.iter().all(|site| site.pc == found.header.pc));
    let about_region = finding.kind == FindingKind::Issue || (names_only_its_loop && finding.cause.is_none());
    let place = if about_region {
        looped.and_then(|found| found.source.as_ref()).map(ToString::to_string)
    } else {
        finding.sites.first().map(place)
    };
    model::Finding {
        title: finding.title.clone(),
        evidence: finding.evidence.clone(),
        advice: finding.advice.clone(),
        confidence: finding.confidence.to_string(),
        place,
        expected: finding.expected_saving,
        most: finding.max_saving,
        about_occupancy: matches!(finding.kind, FindingKind::Occupancy | FindingKind::Tail),
        about_region,
        r#loop: finding.in_loop,
        rows: finding.sites.iter().filter_map(|site| code.row(site.pc)).collect(),
    }
}

fn place(site: &explain::Site) -> String {
    site.source.as_ref().map_or_else(|| format!("{:#x}", site.pc.address), ToString::to_string)
}

fn histogram(cycles: &Distribution) -> Vec<model::Bucket> {
    cycles
        .histogram
        .iter()
        .map(|&explain::Bucket { from, to, count, .. }| model::Bucket { from, to, count })
        .collect()
}

fn loops(explanation: &Explanation, code: &Code<'_>) -> Vec<model::Loop> {
    let describe = |(index, (looped, runs)): (usize, (&explain::Loop, _))| {
        let source = looped.source.as_ref().map(|source| format!(" ({source})")).unwrap_or_default();
        model::Loop {
            name: format!("Loop {}{source}", index + 1),
            runs,
            parent: looped.parent,
            depth: looped.depth,
            cycles: looped.phases.inside,
            causes: causes::parts(&looped.causes),
            iterations_per_entry: looped.iterations_per_entry(),
            median: looped.cycles_per_iteration.median,
            bound: looped.measures.bound.map(facts::bound),
            facts: facts::of_loop(looped),
            histogram: histogram(&looped.cycles_per_iteration),
        }
    };
    explanation.loops.iter().zip(code.loop_runs(explanation)).enumerate().map(describe).collect()
}
