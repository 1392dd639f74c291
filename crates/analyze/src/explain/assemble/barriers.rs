//! The results about barriers, and the instructions whose delays they pass on.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use wavetap_core::Pc;
use wavetap_isa::Class;

use super::merge::Merged;
use crate::explain::fold::barriers::Meetings;
use crate::explain::{Barrier, Cause, Causes, Cycles, Explanation, InstructionCost, LastArrival, ratio};

/// An instruction is named if its delay is behind this share of the waiting at a barrier.
const TELLING_DELAY: f64 = 0.1;

pub fn add(explanation: &mut Explanation, merged: &Merged) {
    let scratch_waits: BTreeSet<Pc> =
        explanation.waits.iter().filter(|wait| wait.drains_scratch).map(|wait| wait.site.pc).collect();
    let (none, mut passed_on) = (Meetings::default(), BTreeMap::<Pc, Causes>::new());
    let mut barriers = Vec::new();
    for at in explanation.instructions.iter().filter(|at| at.class == Class::Barrier) {
        let meetings = merged.meetings.get(&at.site.pc).unwrap_or(&none);
        let mut found = barrier(at, meetings, explanation);
        for (&(pc, cause), &cycles) in &meetings.delayed_at {
            let part = part_of(found.cycles, cycles);
            passed_on.entry(pc).or_default()[cause] += part;
            if scratch_waits.contains(&pc) {
                found.scratch_cycles =
                    found.scratch_cycles.saturating_add(part.total).min(found.cycles.total);
            }
        }
        barriers.push(found);
    }
    barriers.sort_by_key(|barrier| Reverse(barrier.cycles.total));
    explanation.barriers = barriers;
    for at in &mut explanation.instructions {
        at.passed_on = passed_on.remove(&at.site.pc).unwrap_or_default();
    }
}

/// So many of a barrier's cycles, as much of them exposed as of all.
fn part_of(all: Cycles, cycles: f64) -> Cycles {
    all.scaled((cycles / all.total.max(1) as f64).min(1.0))
}

fn barrier(at: &InstructionCost, meetings: &Meetings<Pc>, explanation: &Explanation) -> Barrier {
    let mut last: Vec<_> = meetings.last.iter().map(|(&wave, &times)| LastArrival { wave, times }).collect();
    last.sort_by_key(|arrival| Reverse(arrival.times));
    let waited: f64 = meetings.root_causes.iter().sum();
    let longest = meetings.delayed_at.iter().max_by(|one, other| one.1.total_cmp(other.1));
    let telling = longest.filter(|&(_, &cycles)| cycles > TELLING_DELAY * waited);
    Barrier {
        site: at.site.clone(),
        in_loop: at.in_loop,
        hits: at.hits,
        cycles: at.causes[Cause::Barrier],
        meetings: meetings.count,
        arrival_spread: ratio(meetings.spread, meetings.count),
        last,
        last_delayed_at: telling.and_then(|(&(pc, _), _)| Some(explanation.instruction(pc)?.site.clone())),
        root_causes: root_causes(at.causes[Cause::Barrier], meetings),
        scratch_cycles: 0,
    }
}

/// They add up to `all` exactly.
fn root_causes(all: Cycles, meetings: &Meetings<Pc>) -> Causes {
    let (mut causes, mut left) = (Causes::default(), all);
    for (&cause, &cycles) in
        Cause::ALL.iter().zip(&meetings.root_causes).filter(|&(_, &cycles)| cycles >= 1.0)
    {
        let part = part_of(all, cycles);
        let part = Cycles { total: part.total.min(left.total), exposed: part.exposed.min(left.exposed) };
        causes[cause] = part;
        left = Cycles { total: left.total - part.total, exposed: left.exposed - part.exposed };
    }
    causes[Cause::Barrier] += left;
    causes
}
