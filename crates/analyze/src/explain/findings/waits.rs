//! What a wait was for, and what follows from that.

use super::losses::{Detail, Loss};
use super::words::{counted, instruction, number};
use crate::explain::{Cause, FindingKind, Producer, Wait, ratio};

/// About twice the latency of a load that misses every cache. Loads that take longer stood in a queue.
const QUEUEING_LATENCY: f64 = 1500.0;
/// With this many waves on a SIMD, latency is not for want of requests in flight.
const MANY_WAVES: f64 = 6.0;

pub fn detail(loss: &Loss<'_>) -> Detail {
    let wait = loss.explanation.waits.iter().find(|wait| wait.site.pc == loss.worst.site.pc);
    let blamed =
        wait.and_then(|wait| Some((wait, wait.producers.iter().find(|found| found.cause == loss.cause)?)));
    let Some((wait, producer)) = blamed else {
        return loss.detail(
            "No memory operation is in flight there. Remove the wait or the sleep if it is not needed.",
        );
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
    let same_kind = wait.producers.iter().filter(|other| other.cause == producer.cause);
    let batch = ratio(same_kind.map(|other| other.retired).sum(), wait.hits).round();
    let which = match (producer.ambiguous, batch) {
        (true, _) => " (ambiguous: others in flight may finish later)".to_owned(),
        (false, 2.0..) => format!(", the last of {}", number(batch)),
        (false, _) => String::new(),
    };
    format!(
        " It waits for {}{which}, issued {} earlier and done {} after its issue.",
        instruction(&producer.site),
        counted(producer.distance_instructions, "instruction"),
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
    let in_loop = loss.in_loop.is_some();
    let advice = match loss.cause {
        Cause::WaitLoad => return load_advice(loss, producer),
        Cause::WaitStore if wait.site.mnemonic() == "s_endpgm" => {
            "A wave keeps its slot until its stores are done. Store earlier, or give each wave more work."
        }
        Cause::WaitStore => {
            "If nothing needs these stores to be done, remove the fence or volatile access behind the wait. Where \
             loads and stores share a counter, issue the loads first."
        }
        Cause::WaitLds if producer.site.text.contains("write") || producer.site.text.contains("store") => {
            "Write to LDS earlier or with fewer, wider instructions, and look for bank conflicts."
        }
        Cause::WaitLds => {
            "Issue the LDS reads further ahead of their use, into separate registers, so that several are in flight \
             during the arithmetic."
        }
        Cause::WaitScalar if in_loop => {
            "Hoist the scalar load out of the loop, or load the next value an iteration ahead."
        }
        Cause::WaitScalar => {
            "Load all arguments in one batch, avoid pointers to pointers, preload them into SGPRs where the GPU can, \
             or give each wave more work."
        }
        _ => "Put other work between the operation and the wait.",
    };
    advice.to_owned()
}

fn load_advice(loss: &Loss<'_>, producer: &Producer) -> String {
    let earlier = match loss.in_loop {
        Some(_) => {
            "Prefetch one more iteration ahead, and wait only for the older loads, with a count above 0."
        }
        None => "Issue the loads earlier and all together, before the first wait.",
    };
    let less = "move fewer bytes (reuse through LDS, larger tiles), and keep accesses coalesced and spread over channels.";
    let waves = loss.explanation.occupancy.as_ref().map_or(0.0, |occupancy| occupancy.mean_waves_per_simd);
    match (latency(producer) > QUEUEING_LATENCY, waves >= MANY_WAVES) {
        (true, true) => {
            format!("So long a latency with so many waves means that memory is saturated: {less}")
        }
        (true, false) => format!("{earlier} So long a latency also means that requests queue: {less}"),
        (false, _) => earlier.to_owned(),
    }
}
