//! Some waves have far more to do than others, and the GPU runs partly empty until they end.

use crate::explain::findings::draft::{Draft, Saving};
use crate::explain::findings::kernel::Kernel;
use crate::explain::words::{counted, number, percent};
use crate::explain::{Confidence, FindingKind};

/// The share by which the mean wave runs fewer instructions than the longest. A first wave that also finishes a
/// reduction makes up to 15%. Durations cannot tell: equal waves differ up to 3.8 times, by arbitration alone.
const UNEVEN_WORK: f64 = 0.25;
/// Every grid leaves some of its end unfilled.
const UNFILLED: f64 = 0.1;

pub fn find(kernel: &Kernel<'_>) -> Option<Draft> {
    let explanation = kernel.explanation;
    let (work, tail) = (&explanation.work.instructions_per_wave, explanation.occupancy.as_ref()?.tail);
    let uneven = 1.0 - work.mean / work.max.max(1) as f64;
    if work.count == 0 || uneven < UNEVEN_WORK || tail.lost < UNFILLED {
        return None;
    }
    let heavy: u64 =
        work.histogram.iter().filter(|bucket| bucket.to as f64 > work.mean).map(|bucket| bucket.count).sum();
    Some(Draft {
        kind: FindingKind::Tail,
        cause: None,
        confidence: Confidence::Measured,
        saving: Saving { expected: uneven.min(tail.lost), most: uneven.max(tail.lost) },
        title: "The waves' work is uneven".to_owned(),
        evidence: format!(
            "Waves run from {} to {}, and {heavy} of {} traced run more than the mean of {}. Waiting for the longest leaves {} of the time unfilled.",
            number(work.min as f64),
            counted(work.max as f64, "instruction"),
            number(work.count as f64),
            number(work.mean),
            percent(tail.lost),
        ),
        advice:
            "Split the long items among more workgroups, start them first, or hand work out from a queue."
                .to_owned(),
        sites: Vec::new(),
    })
}
