//! The sentences at the top of the report.

use std::collections::BTreeSet;

use wavetap_codeobj::short_name;
use wavetap_core::number::{counted, grouped, plural};
use wavetap_crash::{Cause, Crash, Evidence, FaultAddress, Group, InFlight, Standing, Trust};
use wavetap_dbgapi::{Damage, Exceptions, StopReasons};

use super::wording::{
    confidence_word, coordinates, kernel, listed, place, runs, short_location, state, wave_name,
};

const MOST_ADDRESSES: usize = 16;

/// The labelled paragraphs at the top.
pub(super) fn paragraphs(crash: &Crash) -> Vec<(&'static str, String)> {
    let mut paragraphs: Vec<_> = unmatched(crash).map(|text| ("No match:", text)).into_iter().collect();
    paragraphs.extend(likely_cause(crash));
    if crash.ranks.len() > 1 || crash.fault_addresses.len() > 1 {
        let fits: Vec<_> = crash.fault_addresses.iter().filter_map(|fault| fit(crash, fault)).collect();
        let rest = fits.len().checked_sub(MOST_ADDRESSES + 1).map(|rest| format!("and {} more", rest + 1));
        let labels = ["Fault address:"].into_iter().chain(std::iter::repeat(""));
        paragraphs.extend(labels.zip(fits.into_iter().take(MOST_ADDRESSES).chain(rest)));
    }
    paragraphs
}

/// What the user must know first, if no access goes to an address that they gave.
fn unmatched(crash: &Crash) -> Option<String> {
    let faults = crash.fault_addresses.iter().filter(|fault| fault.matches.is_empty());
    let addresses: Vec<_> = faults.map(|fault| fault.address.to_string()).collect();
    if addresses.is_empty() || crash.groups.is_empty() {
        return None;
    }
    let accesses = crash.groups.iter().flat_map(|group| &group.in_flight);
    let unchecked = match accesses.filter(|access| access.evidence.is_none()).count() {
        0 => "The".to_owned(),
        count => format!(
            "It may be an access whose address is no longer known ({} of those in flight). Or the",
            grouped(count)
        ),
    };
    Some(format!(
        "no access in flight goes to the fault {} {}. {unchecked} wave may have ended since its store, or the fault came \
         from a copy, another process or another run.",
        if addresses.len() > 1 { "addresses" } else { "address" },
        listed(addresses, MOST_ADDRESSES),
    ))
}

/// Whose an address is.
fn fit(crash: &Crash, fault: &FaultAddress) -> Option<String> {
    let Some(found) = fault.matches.first() else {
        let ranks = runs(fault.near_ranks.iter().map(|&rank| rank as u64), 8);
        let noun = plural("rank", fault.near_ranks.len() > 1);
        return (!ranks.is_empty())
            .then(|| format!("{} is in or just past the memory of {noun} {ranks}.", fault.address));
    };
    let group = &crash.groups[found.group];
    let lane = found.lane.map(|lane| format!("lane {lane} of ")).unwrap_or_default();
    let mut text = format!(
        "{} fits {lane}{}: {}",
        fault.address,
        wave_name(crash, found.wave),
        access_in(group, &group.in_flight[found.access])
    );
    if let [_, others @ ..] = &fault.matches[..]
        && !others.is_empty()
    {
        let ranks = runs(others.iter().map(|other| other.wave.rank as u64), 8);
        text += &format!("; also {} {ranks}", plural("rank", others.len() > 1));
    }
    Some(text + ".")
}

fn access_in(group: &Group, access: &InFlight) -> String {
    let at = access
        .source
        .first()
        .and_then(short_location)
        .unwrap_or_else(|| access.instruction.address.to_string());
    format!("the {} at {at} in {}", access.access, kernel(group))
}

fn likely_cause(crash: &Crash) -> Vec<(&'static str, String)> {
    let Some(group) = crash.groups.first() else {
        let kernels = crash.ranks.iter().flat_map(|rank| &rank.unfinished_kernels);
        let kernels: BTreeSet<_> = kernels.map(|kernel| short_name(kernel)).collect();
        let unfinished = (!kernels.is_empty()).then(|| ("Unfinished:", listed(kernels, 8)));
        return [("No waves:", without_waves(crash))].into_iter().chain(unfinished).collect();
    };
    let Some(culprit) = group.culprit() else {
        let at = group.source.first().and_then(short_location).unwrap_or_else(|| place(group));
        let waves = counted(group.waves.len(), "wave");
        return match explanation(group) {
            Some(what) => {
                vec![(
                    "Likely cause:",
                    format!("{waves} of {} stopped at {at}{}: {what}.", kernel(group), caller(group)),
                )]
            }
            None => vec![("No fault:", without_fault(crash).to_owned())],
        };
    };
    let mut cause = format!("{}{}.", access_in(group, culprit), caller(group));
    if let Some(evidence) =
        culprit.evidence.as_ref().and_then(|evidence| bad_access(crash, culprit, evidence))
    {
        cause = format!("{cause} {evidence}");
    }
    let standing = culprit.evidence.as_ref().and_then(Evidence::worst_lane).map(|lane| lane.standing);
    let is_elsewhere = crash.fault_address.is_some() && standing == Some(Standing::Unmapped);
    let label = if is_elsewhere { "Other fault:" } else { "Likely cause:" };
    vec![(label, cause), ("Confidence:", confidence(crash, group, culprit))]
}

/// The call that all the group's waves came from, as a clause.
fn caller(group: &Group) -> String {
    let site = group.called_from.first().filter(|site| site.waves == group.waves.len());
    let at = site.and_then(|site| short_location(site.source.first()?));
    at.map(|at| format!(", called from {at}")).unwrap_or_default()
}

fn without_waves(crash: &Crash) -> String {
    let mut damage = crash.ranks.iter().flat_map(|rank| &rank.damage).peekable();
    if damage.peek().is_none() {
        "none was on a GPU when the core was written. A kernel can end before its last store faults."
            .to_owned()
    } else if damage.any(|damage| matches!(damage, Damage::NoHostMemory { .. })) {
        "a GPU core holds only device memory and the list of queues. The waves are in the host core."
            .to_owned()
    } else {
        "none could be read from these files.".to_owned()
    }
}

fn without_fault(crash: &Crash) -> &'static str {
    let mut agents = crash.ranks.iter().flat_map(|rank| &rank.agents);
    if crash.fault_address.is_some() {
        "no saved wave had stopped."
    } else if agents.any(|agent| agent.exceptions.contains(Exceptions::DEVICE_MEMORY_VIOLATION)) {
        "the GPU had a page fault, but no saved wave accounts for it. The wave may have ended since its store, or the fault came from a copy."
    } else {
        "these waves were running or waiting when the core was written."
    }
}

fn explanation(group: &Group) -> Option<String> {
    let reasons = group.stop_reasons;
    let is_memory_fault = reasons.intersects(StopReasons::MEMORY_VIOLATION | StopReasons::ADDRESS_ERROR);
    Some(match () {
        () if reasons.is_empty() => return None,
        () if group.code.is_empty() && group.function.is_none() && is_memory_fault => {
            "there is no code there, so it jumped through a bad function pointer or return address".to_owned()
        }
        () if is_memory_fault && group.in_flight.is_empty() => {
            format!("{}, but no access before it in this function can still be in flight", state(group))
        }
        () if is_memory_fault => {
            let accesses = group.in_flight.len();
            format!(
                "{}; the saved registers do not tell which of the {accesses} accesses in flight it was",
                state(group)
            )
        }
        () if reasons.contains(StopReasons::ASSERT_TRAP) => {
            "a failed assert, abort() or __builtin_trap() in device code".to_owned()
        }
        () if reasons.contains(StopReasons::ILLEGAL_INSTRUCTION) => {
            "an illegal instruction; the code may be built for another GPU, or overwritten".to_owned()
        }
        () => state(group),
    })
}

fn bad_access(crash: &Crash, access: &InFlight, evidence: &Evidence) -> Option<String> {
    let (worst, cause) = (evidence.worst_lane()?, evidence.cause?);
    let wave = wave_name(crash, evidence.wave);
    let mut who = worst.lane.map_or(format!("In {wave} it"), |lane| format!("Lane {lane} of {wave}"));
    if let (Some(coord), Some(_)) = (evidence.workgroup_coord, worst.lane) {
        who = format!("{who} in workgroup {}", coordinates(coord));
    }
    let verb = if access.access == "load" { "reads" } else { "writes" };
    let mut what = format!("{} at {}", counted(access.bytes?, "byte"), worst.address);
    if let Some(argument) = &evidence.nearest_argument {
        let sign = if argument.offset < 0 { '-' } else { '+' };
        what = format!("{what} ({} {sign} {} bytes)", argument.name, grouped(argument.offset.unsigned_abs()));
    }
    let name = evidence.nearest_argument.as_ref().map_or("the pointer", |argument| &argument.name);
    let why = match cause {
        Cause::NullPointer => format!("{name} is null"),
        Cause::PastTheEnd { distance: 0 } => {
            format!("that is just past the end of the memory that {name} points into")
        }
        Cause::PastTheEnd { distance } => {
            format!(
                "that is {} past the end of the memory that {name} points into",
                counted(distance, "byte")
            )
        }
        Cause::BeforeTheStart { distance } => {
            format!("that is {} before the memory that {name} points into", counted(distance, "byte"))
        }
        Cause::DanglingArgument => format!("{name} points at no memory, so it was freed or never allocated"),
        Cause::ScratchOverflow => {
            "that is outside its scratch memory: a local array or the stack overflowed".to_owned()
        }
        Cause::HostMemory => {
            "that is host memory, which the GPU can reach only if it is registered".to_owned()
        }
        Cause::NoAccess => "that is mapped, but read-only or not for this GPU".to_owned(),
        _ => "nothing is mapped there".to_owned(),
    };
    Some(format!("{who} {verb} {what}: {why}."))
}

fn confidence(crash: &Crash, group: &Group, access: &InFlight) -> String {
    let standing = access.evidence.as_ref().and_then(Evidence::worst_lane).map(|lane| lane.standing);
    let mut reasons = vec![match standing {
        Some(Standing::OnFaultAddress) => "its address matches the fault address",
        Some(Standing::Unmapped) if crash.fault_address.is_some() => {
            "its address is unmapped, but is not the fault address"
        }
        Some(Standing::Unmapped) => {
            "its address is unmapped, but no fault address was given to check it against"
        }
        _ => "it is the only access in flight, but no bad address could be worked out",
    }];
    if standing >= Some(Standing::Unmapped) {
        reasons.push(match access.registers {
            Trust::Intact => "its registers have not been written since",
            _ => "its registers may have been written since",
        });
        reasons.extend(access.lanes_may_differ.then_some("other lanes may have been active then"));
    }
    let rivals = group.in_flight.iter().filter(|other| other.confidence == access.confidence).count() > 1;
    reasons.extend(rivals.then_some("a later access looks just as bad"));
    reasons.extend(group.stop_reasons.is_empty().then_some("the wave itself had not trapped"));
    format!("{}: {}.", access.confidence.map_or("none", confidence_word), reasons.join("; "))
}
