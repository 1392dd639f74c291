//! The sentences and short phrases of the report.

use std::collections::BTreeSet;

use wavetap_codeobj::short_name;
use wavetap_crash::{
    Cause, Confidence, Crash, Evidence, Group, InFlight, SourceFrame, Standing, Trust, WaveName,
};
use wavetap_dbgapi::{Damage, Exceptions, StopReasons};

use crate::number::{counted, grouped};

/// The labelled paragraphs at the top.
pub(super) fn verdict(crash: &Crash) -> Vec<(&'static str, String)> {
    let Some(group) = crash.groups.first() else {
        let kernels = crash.ranks.iter().flat_map(|rank| &rank.unfinished_kernels);
        let kernels: BTreeSet<_> = kernels.map(|kernel| short_name(kernel)).collect();
        let unfinished = (!kernels.is_empty()).then(|| ("Unfinished:", listed(kernels, 8)));
        return [("No waves:", without_waves(crash))].into_iter().chain(unfinished).collect();
    };
    let kernel = kernel(group);
    let Some(culprit) = group.culprit() else {
        let at = group.source.first().and_then(short_location).unwrap_or_else(|| place(group));
        let waves = counted(group.waves.len(), "wave");
        return match explanation(group) {
            Some(what) => vec![("Likely cause:", format!("{waves} of {kernel} stopped at {at}: {what}."))],
            None => vec![("No fault:", without_fault(crash).to_owned())],
        };
    };
    let at = culprit
        .source
        .first()
        .and_then(short_location)
        .unwrap_or_else(|| culprit.instruction.address.to_string());
    let mut cause = format!("the {} at {at} in {kernel}.", culprit.access);
    if let Some(evidence) =
        culprit.evidence.as_ref().and_then(|evidence| bad_access(crash, culprit, evidence))
    {
        cause = format!("{cause} {evidence}");
    }
    vec![("Likely cause:", cause), ("Confidence:", confidence(crash, group, culprit))]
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
    if crash.fault_address.is_some()
        || agents.any(|agent| agent.exceptions.contains(Exceptions::DEVICE_MEMORY_VIOLATION))
    {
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

pub(super) fn confidence_word(confidence: Confidence) -> &'static str {
    match confidence {
        Confidence::Low => "low",
        Confidence::Medium => "medium",
        Confidence::High => "high",
    }
}

pub(super) fn state(group: &Group) -> String {
    if group.stop_reasons.is_empty() && group.is_halted {
        "halted".to_owned()
    } else {
        reasons(group.stop_reasons)
    }
}

pub(super) fn reasons(reasons: StopReasons) -> String {
    if reasons.is_empty() {
        "running".to_owned()
    } else {
        flag_words(reasons.iter_names().map(|(name, _)| name))
    }
}

pub(super) fn flag_words<'a>(names: impl Iterator<Item = &'a str>) -> String {
    names.map(|name| name.to_lowercase().replace('_', " ")).collect::<Vec<_>>().join(", ")
}

pub(super) fn kernel(group: &Group) -> String {
    group.kernel.as_deref().map_or("an unknown kernel".to_owned(), short_name)
}

pub(super) fn place(group: &Group) -> String {
    match (&group.function, group.offset) {
        (Some(function), Some(offset)) => format!("{}+{offset:#x}", short_name(function)),
        _ => group.pc.to_string(),
    }
}

pub(super) fn location(frame: &SourceFrame) -> Option<String> {
    let file = frame.file.as_deref()?;
    Some(frame.line.map_or(file.to_owned(), |line| format!("{file}:{line}")))
}

pub(super) fn short_location(frame: &SourceFrame) -> Option<String> {
    location(frame)?.rsplit(['/', '\\']).next().map(str::to_owned)
}

pub(super) fn ranks(crash: &Crash, group: &Group) -> String {
    let ranks: BTreeSet<_> = group.waves.iter().map(|&wave| crash.waves[wave].name.rank as u64).collect();
    runs(ranks, 8)
}

pub(super) fn wave_name(crash: &Crash, WaveName { rank, id }: WaveName) -> String {
    if crash.ranks.len() > 1 { format!("rank {rank}'s wave {id}") } else { format!("wave {id}") }
}

pub(super) fn coordinates([x, y, z]: [u32; 3]) -> String {
    format!("({x},{y},{z})")
}

pub(super) fn lanes(mask: u64) -> String {
    if mask == 0 { "none".to_owned() } else { runs((0..64).filter(|lane| mask >> lane & 1 != 0), 8) }
}

/// Ascending numbers as in `1-4, 7`.
pub(super) fn runs(numbers: impl IntoIterator<Item = u64>, most: usize) -> String {
    let numbers: Vec<_> = numbers.into_iter().collect();
    let mut runs = numbers.chunk_by(|before, after| before + 1 == *after);
    let shown = runs.by_ref().take(most).map(|run| match run {
        [first, .., last] => format!("{first}-{last}"),
        _ => run[0].to_string(),
    });
    let shown = shown.collect::<Vec<_>>().join(", ");
    with_rest(shown, runs.map(<[u64]>::len).sum())
}

/// The first few items, and how many more there are.
pub(super) fn listed(items: impl IntoIterator<Item = String>, most: usize) -> String {
    let mut items = items.into_iter();
    let shown = items.by_ref().take(most).collect::<Vec<_>>().join(", ");
    with_rest(shown, items.count())
}

fn with_rest(shown: String, rest: usize) -> String {
    if rest == 0 { shown } else { format!("{shown} and {} more", grouped(rest)) }
}
