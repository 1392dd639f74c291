//! A wave's first misses, of code, arguments and data, are much of its life.

use crate::explain::findings::draft::{Draft, Saving};
use crate::explain::findings::kernel::Kernel;
use crate::explain::words::{counted, instruction, number};
use crate::explain::{Cause, Confidence, FindingKind};

/// Long kernels lose 1 to 5% of the wave time to their start.
const COLD_SHARE: f64 = 0.1;
/// The launch itself and one miss remain, however the kernel is fused or its arguments are preloaded.
const WON: f64 = 0.75;
const MISSES: [(Cause, &str); 3] = [
    (Cause::Idle, "the launch and code"),
    (Cause::WaitScalar, "arguments"),
    (Cause::WaitLoad, "its first load"),
];

pub fn find(kernel: &Kernel<'_>) -> Option<Draft> {
    let (explanation, cold) = (kernel.explanation, kernel.cold_cycles());
    let bound = explanation.measures.bound?;
    let is_saturated = explanation.measures.memory.is_some_and(|memory| memory.saturated);
    if explanation.share(cold.exposed) < COLD_SHARE || is_saturated {
        return None;
    }
    let mut misses: Vec<_> =
        kernel.cold.iter().zip(MISSES).filter(|(loss, _)| loss.cycles.total > 0).collect();
    misses.sort_by_key(|(loss, _)| std::cmp::Reverse(loss.cycles.exposed));
    let &(largest, (cause, _)) = misses.first()?;
    let parts: Vec<_> = misses
        .iter()
        .map(|(loss, (_, what))| format!("{} for {what}", number(explanation.per_wave(loss.cycles.total))))
        .collect();
    let shorter = match cause {
        Cause::WaitScalar => "load all arguments in one batch, or preload them into SGPRs",
        Cause::WaitLoad => "issue all first loads before any other set-up",
        _ => "shorten the code that runs once",
    };
    Some(Draft {
        kind: if cause == Cause::Idle { FindingKind::Idle } else { FindingKind::Wait },
        cause: Some(cause),
        confidence: Confidence::Likely,
        saving: Saving {
            expected: WON * explanation.share(cold.exposed),
            most: explanation.share(cold.total).min(1.0 - bound.matrix),
        },
        title: "First misses take much of a wave's life".to_owned(),
        evidence: format!(
            "Of its {}, a wave waits {}. The longest is at {}.",
            counted(bound.cycles, "cycle"),
            parts.join(", "),
            instruction(&largest.at()?.site),
        ),
        advice: format!(
            "Fuse the kernel with its neighbours or batch its launches; failing that, {shorter}."
        ),
        sites: misses.iter().flat_map(|(loss, _)| loss.sites()).collect(),
    })
}
