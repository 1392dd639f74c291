//! A wait is stricter than its users need.

use crate::explain::findings::draft::{Draft, HALF};
use crate::explain::findings::region::Region;
use crate::explain::{Cause, Confidence, Cycles, FindingKind, Wait, ratio};

pub fn find(region: &Region<'_>) -> Option<Draft> {
    if region.is_held_by_memory() {
        return None;
    }
    let kernel = region.kernel;
    let loss = region.loss(|at| match kernel.wait(at).filter(|wait| !wait.drains_scratch) {
        Some(_) if region.drains_newer_stage(at) => kernel.steady(at, Cause::WaitLoad),
        Some(wait) => kernel.steady(at, wait.cause).scaled(needless_share(wait)),
        None => Cycles::default(),
    });
    let at = loss.at()?;
    let wait = kernel.wait(at)?;
    let (confidence, why, advice) = match wait.looser.filter(|_| !wait.drains_newer_stage).map(|looser| looser.count) {
        Some(Some(count)) => (
            Confidence::Measured,
            format!("but a count of {count} covers what is used before the next wait"),
            format!("Wait with a count of {count} there, and for the rest where it is used."),
        ),
        Some(None) => (
            Confidence::Measured,
            "but nothing uses that before the next wait".to_owned(),
            "Remove the wait, or the fence, volatile access or inline assembly behind it.".to_owned(),
        ),
        None => (
            Confidence::Likely,
            "and so drains the newer stage that the wait before it had left in flight".to_owned(),
            "The compiler adds such a wait where it cannot tell the LDS that is read from the LDS being loaded. Give the \
             stages separate buffers or alias scopes, or remove the wait."
                .to_owned(),
        ),
    };
    Some(Draft {
        kind: FindingKind::Wait,
        cause: Some(wait.cause),
        confidence,
        saving: region.saving_of(loss.cycles, HALF, &[]),
        title: "A wait is stricter than it need be".to_owned(),
        evidence: format!("{}, {why}. That takes {}.", region.wait_words(at), region.cost(loss.cycles)),
        advice,
        sites: region.wait_sites(&loss),
    })
}

/// A looser wait ends sooner by as much as the operation that it needs is older than the one that holds it up.
fn needless_share(wait: &Wait) -> f64 {
    let (Some(looser), Some(culprit)) = (wait.looser, wait.producers.first()) else { return 0.0 };
    let needed = wait.producers.iter().find(|producer| Some(producer.site.pc) == looser.needed);
    let each_hit = ratio(wait.cycles.total, wait.hits).max(1.0);
    needed
        .map_or(1.0, |needed| ((needed.distance_cycles - culprit.distance_cycles) / each_hit).clamp(0.0, 1.0))
}
