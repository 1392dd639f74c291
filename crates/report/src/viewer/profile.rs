//! Everything that the page holds of one dispatch.

use wavetap_analyze::explain::{self, Explanation, FindingKind};
use wavetap_store::{Dispatch, Verdict};

use super::code::Code;
use super::document::Blob;
use super::recorder::{Census, Recorder};
use super::timeline::Timeline;
use super::{allowance, causes, facts, model};
use crate::number::{counted, grouped};
use crate::sources::Wanted;

/// The instructions that each engine of a dispatch executed.
pub(super) struct Size {
    engines: Vec<u32>,
    instructions: Vec<u64>,
}

impl Size {
    pub fn of(dispatch: &Dispatch) -> Self {
        let decoded = dispatch.decode(|_| Census::default());
        let (engines, instructions) =
            decoded.engines.iter().map(|engine| (engine.number, engine.sink.0)).unzip();
        Self { engines, instructions }
    }

    pub fn total(&self) -> u64 {
        self.instructions.iter().sum()
    }

    fn position(&self, engine: u32) -> Option<usize> {
        self.engines.iter().position(|&number| number == engine)
    }

    /// The engine of the slowest wave is the one to see, if not all can be.
    fn share_out(&self, allowance: u64, explanation: &Explanation) -> Vec<u64> {
        let slowest = explanation.waves.slowest.as_ref().and_then(|wave| self.position(wave.engine));
        let favourite = slowest.or_else(|| self.instructions.iter().position(|&count| count > 0));
        let shares = allowance::among_engines(allowance, &self.instructions, favourite.unwrap_or(0));
        // A wave's end can come after its last instruction, so a whole engine gets no limit at all.
        let limit = |(share, &need): (u64, &u64)| if share == need { u64::MAX } else { share };
        shares.into_iter().zip(&self.instructions).map(limit).collect()
    }
}

pub(super) struct Profile {
    pub kernel: String,
    pub label: String,
    pub wave_cycles: u64,
    pub verdict: Verdict,
    pub waves_traced: u64,
    pub waves_drawn: u64,
    pub is_whole: bool,
    pub files: Vec<Wanted>,
    pub details: Blob,
    pub executions: Blob,
}

impl Profile {
    /// The statistics cover every wave, and the timeline at most `allowance` instructions.
    pub fn new(dispatch: &Dispatch, size: &Size, allowance: u64) -> Self {
        let explanation = explain::explain(dispatch);
        let code = Code::new(dispatch.program(), &explanation);
        let timeline = record(dispatch, &code, size, &size.share_out(allowance, &explanation));
        let listed = code.list();
        let is_whole = allowance >= size.total();
        let details = model::Dispatch {
            facts: facts::of_dispatch(dispatch, &explanation),
            verdict: facts::verdict(&explanation.verdict),
            notes: facts::notes(&explanation).into_iter().chain(timeline.alignment.map(Into::into)).collect(),
            wave_cycles: explanation.traced_cycles(),
            cycles_per_microsecond: explanation.clock.map(|clock| clock.cycles_per_microsecond),
            causes: causes::painted(&explanation.causes),
            findings: findings(&explanation, &code),
            rows: listed.rows,
            frames: listed.frames,
            waits: code.waits(&explanation),
            loops: loops(&explanation, &code),
            selection: selection(&timeline.waves, explanation.waves.traced, is_whole),
            waves: timeline.waves,
            occupancy: timeline.occupancy,
            counters: timeline.counters,
        };
        Self {
            kernel: explanation.kernel.clone().unwrap_or_else(|| "unknown kernel".to_owned()),
            label: dispatch.origin().to_string(),
            wave_cycles: explanation.traced_cycles(),
            verdict: explanation.verdict.clone(),
            waves_traced: explanation.waves.traced,
            waves_drawn: details.waves.len() as u64,
            is_whole,
            files: listed.files,
            details: Blob::of_json(&details),
            executions: timeline.executions,
        }
    }
}

fn record(dispatch: &Dispatch, code: &Code<'_>, size: &Size, shares: &[u64]) -> Timeline {
    let share = |engine| size.position(engine).map_or(0, |position| shares[position]);
    let decoded = dispatch.decode(|engine| Recorder::new(dispatch.program(), code, share(engine.number)));
    Timeline::new(decoded.engines, dispatch.counter_names())
}

fn selection(drawn: &[model::Wave], traced: u64, is_whole: bool) -> String {
    match traced {
        0 => "No wave was traced instruction by instruction.".to_owned(),
        _ if is_whole => counted(traced, "traced wave"),
        _ => {
            let instructions = counted(drawn.iter().map(|wave| wave.count).sum::<u64>(), "instruction");
            let (drawn, traced) = (grouped(drawn.len()), counted(traced, "wave"));
            format!("Only {drawn} of {traced} drawn ({instructions}); the statistics cover all")
        }
    }
}

fn findings(explanation: &Explanation, code: &Code<'_>) -> Vec<model::Finding> {
    let finding = |finding: &explain::Finding| model::Finding {
        title: finding.title.clone(),
        evidence: finding.evidence.clone(),
        advice: finding.advice.clone(),
        place: finding.sites.first().map(place),
        saving: finding.max_saving,
        about_occupancy: matches!(finding.kind, FindingKind::Occupancy | FindingKind::Tail),
        rows: finding.sites.iter().filter_map(|site| code.row(site.pc)).collect(),
    };
    explanation.findings.iter().map(finding).collect()
}

fn place(site: &explain::Site) -> String {
    site.source.as_ref().map_or_else(|| format!("{:#x}", site.pc.address), ToString::to_string)
}

fn loops(explanation: &Explanation, code: &Code<'_>) -> Vec<model::Loop> {
    let bucket = |&explain::Bucket { from, to, count, .. }: &_| model::Bucket { from, to, count };
    let describe = |(index, (looped, runs)): (usize, (&explain::Loop, _))| {
        let source = looped.source.as_ref().map(|source| format!(" ({source})")).unwrap_or_default();
        model::Loop {
            name: format!("Loop {}{source}", index + 1),
            runs,
            depth: looped.depth,
            facts: facts::of_loop(looped),
            histogram: looped.cycles_per_iteration.histogram.iter().map(bucket).collect(),
        }
    };
    explanation.loops.iter().zip(code.loop_runs(explanation)).enumerate().map(describe).collect()
}
