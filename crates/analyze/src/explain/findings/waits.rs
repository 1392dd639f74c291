//! What a wait was for, and what follows from that.

use wavetap_isa::Class;

use super::losses::{Detail, Loss};
use super::words::{counted, instruction, number};
use crate::explain::{Cause, Explanation, FindingKind, Producer, Wait, ratio};

/// About twice the latency of a load that misses every cache. Loads that take longer stood in a queue.
const QUEUED_LOAD: f64 = 1500.0;
/// A store is done once a cache has taken it, which is sooner.
const QUEUED_STORE: f64 = 1000.0;
/// With this many waves on a SIMD, latency is not for want of requests in flight.
const MANY_WAVES: f64 = 6.0;
/// This many loads before one wait are already issued together.
const BATCH: f64 = 4.0;
const MOVE_LESS: &str =
    "move fewer bytes (reuse through LDS, larger tiles), coalesced and spread over channels";

/// The share of wave time that is exposed because memory is saturated. Hiding latency cannot win it back.
pub fn saturated_share(explanation: &Explanation) -> f64 {
    let is_queued =
        |wait: &&Wait| wait.producers.first().is_some_and(|first| stood_in_queue(explanation, wait, first));
    let queued = explanation.waits.iter().filter(is_queued).map(|wait| wait.cycles.exposed);
    explanation.share(queued.fold(explanation.causes[Cause::StallVmem].exposed, u64::saturating_add))
}

/// With few waves and no loop, a long latency is as likely to be a cold TLB.
fn stood_in_queue(explanation: &Explanation, wait: &Wait, producer: &Producer) -> bool {
    let is_steady = wait.in_loop.is_some() || has_many_waves(explanation);
    // A wait that does not block says nothing of when the operation was done.
    let blocks = ratio(producer.cycles, producer.blamed) > latency(producer) / 10.0;
    let is_slow = match producer.cause {
        Cause::WaitLoad => latency(producer) > QUEUED_LOAD,
        Cause::WaitStore => latency(producer) > QUEUED_STORE,
        _ => false,
    };
    is_steady && blocks && is_slow
}

fn has_many_waves(explanation: &Explanation) -> bool {
    explanation.occupancy.as_ref().is_some_and(|occupancy| occupancy.mean_waves_per_simd >= MANY_WAVES)
}

/// How many operations of the producer's kind the wait retires at a time.
fn batch(wait: &Wait, producer: &Producer) -> f64 {
    let same_kind = wait.producers.iter().filter(|other| other.cause == producer.cause);
    ratio(same_kind.map(|other| other.retired).sum(), wait.hits).round()
}

pub fn detail(loss: &Loss<'_>) -> Detail {
    let wait = loss.explanation.waits.iter().find(|wait| wait.site.pc == loss.worst.site.pc);
    let blamed =
        wait.and_then(|wait| Some((wait, wait.producers.iter().find(|found| found.cause == loss.cause)?)));
    let Some((wait, producer)) = blamed else {
        return loss.detail(match loss.worst.class {
            Class::Wait => "No memory operation is in flight there, so the wait may not be needed.",
            _ => "This is the delay of an s_sleep. Shorten or remove it, unless it is a back-off.",
        });
    };
    let is_scratch = producer.site.text.starts_with("scratch_");
    let mut detail =
        loss.detail(if is_scratch { scratch_advice(loss) } else { advice(loss, wait, producer) });
    detail.evidence = evidence(wait, producer);
    detail.site = Some(producer.site.clone());
    if is_scratch {
        detail.kind = FindingKind::Scratch;
    }
    detail
}

/// From the operation's issue to the end of the wait.
fn latency(producer: &Producer) -> f64 {
    producer.distance_cycles + ratio(producer.cycles, producer.blamed)
}

fn evidence(wait: &Wait, producer: &Producer) -> String {
    let batch = batch(wait, producer);
    let mut which = if batch >= 2.0 { format!(", the last of {}", number(batch)) } else { String::new() };
    if producer.ambiguous {
        which += &match wait.producers.iter().find(|other| other.cause != producer.cause) {
            Some(rival) => format!(" (ambiguous: {} was in flight too)", rival.site.mnemonic()),
            None => " (ambiguous: they finish in any order)".to_owned(),
        };
    }
    format!(
        " It waits for {}{which}, issued {} earlier; that is {} from issue to the end of the wait.",
        instruction(&producer.site),
        counted(producer.distance_instructions.round(), "instruction"),
        counted(latency(producer), "cycle"),
    )
}

fn scratch_advice(loss: &Loss<'_>) -> String {
    let size = loss.explanation.resources.scratch_bytes.map(|bytes| format!(" ({bytes} bytes a lane)"));
    format!(
        "Scratch{} holds spilled registers and arrays with a variable index. Use smaller tiles, less unrolling or \
         constant indices, or allow more registers with the launch bounds.",
        size.unwrap_or_default()
    )
}

fn advice(loss: &Loss<'_>, wait: &Wait, producer: &Producer) -> String {
    if stood_in_queue(loss.explanation, wait, producer) {
        let may_prefetch = loss.cause == Cause::WaitLoad && !has_many_waves(loss.explanation);
        let otherwise =
            if may_prefetch { " If bandwidth is left, prefetch one more iteration ahead." } else { "" };
        return format!("So long a latency points to saturated memory: {MOVE_LESS}.{otherwise}");
    }
    let in_loop = loss.in_loop.is_some();
    let is_write = ["write", "store"].iter().any(|part| producer.site.mnemonic().contains(part));
    let advice = match loss.cause {
        Cause::WaitLoad if in_loop => "Prefetch one more iteration ahead, and wait only for the older loads.",
        Cause::WaitLoad if batch(wait, producer) >= BATCH => {
            "Put independent work before the wait, or use the first results while the rest arrive."
        }
        Cause::WaitLoad => "Issue the loads earlier and all together, before the first wait.",
        Cause::WaitStore if wait.site.mnemonic() == "s_endpgm" => {
            "A wave keeps its slot until its stores are done. Store earlier, or give each wave more work."
        }
        Cause::WaitStore => {
            "If nothing needs these stores to be done, remove the fence or volatile access behind the wait. Where \
             loads and stores share a counter, issue the loads first."
        }
        Cause::WaitLds if is_write => {
            "Write to LDS earlier or with wider instructions, and look for bank conflicts."
        }
        Cause::WaitLds => {
            "Issue LDS reads further ahead of their use, into separate registers, so that they overlap."
        }
        Cause::WaitScalar if in_loop => "Hoist the scalar load out of the loop, or load an iteration ahead.",
        Cause::WaitScalar => {
            "Load all arguments in one batch, or preload them into SGPRs, or give each wave more work."
        }
        _ => "Put other work between the operation and the wait.",
    };
    advice.to_owned()
}
