//! Puts one packet into words.

use crate::packet::{HEADER_TYPE, REGISTER_OFFSET, UCONFIG_BASE};
use crate::{
    CachePolicy, Comparison, Destination, Event, Family, Packet, Parsed, RegisterInfo, Source, WaitTarget,
};

/// One thing that a packet does. A packet that writes several registers does several.
pub(crate) struct Action {
    pub summary: String,
    pub details: Vec<String>,
}

impl Action {
    fn plain(summary: String) -> Self {
        Self { summary, details: Vec::new() }
    }
}

pub(crate) fn name(parsed: &Parsed<'_>) -> String {
    match parsed.opcode {
        Some(opcode) => opcode.to_string(),
        None => format!("TYPE_{}", HEADER_TYPE.get(parsed.dwords[0])),
    }
}

pub(crate) fn actions(family: Family, parsed: &Parsed<'_>) -> Vec<Action> {
    let action = match parsed.packet {
        Packet::SetUconfigReg { register, ref values } | Packet::SetShReg { register, ref values } => {
            return assignments(family, register, values);
        }
        Packet::EventWrite(event) => Action::plain(event_name(event)),
        Packet::CopyData { source, destination, source_policy, destination_policy, wide, confirm } => {
            let mut action = copy(family, source, destination);
            let flags = [(wide, "64-bit"), (confirm, "confirmed")];
            for (_, flag) in flags.into_iter().filter(|(set, _)| *set) {
                action.summary += &format!(", {flag}");
            }
            action.summary += &policies(source_policy, destination_policy);
            action
        }
        Packet::WaitRegMem { target, mask, comparison, reference, .. } => {
            wait(family, target, mask, comparison, reference)
        }
        Packet::AcquireMem { coherence, base, units, cache_control, .. } => {
            let (bytes, address) = (u128::from(units) << 8, u128::from(base) << 8);
            let control = match cache_control {
                Some(control) => format!("GCR_CNTL={control:#x}"),
                None => format!("CP_COHER_CNTL={coherence:#x}"),
            };
            Action::plain(format!("{bytes:#x} bytes at {address:#x}, {control}"))
        }
        Packet::PredExec { xccs, dwords } => {
            let chosen: Vec<_> =
                (0..8).filter(|xcc| xccs >> xcc & 1 != 0).map(|xcc| xcc.to_string()).collect();
            let chosen = if chosen.is_empty() { "none".into() } else { chosen.join(", ") };
            Action::plain(format!("the next {dwords} dwords run on XCC {chosen}"))
        }
        Packet::IndirectBuffer { address, dwords, valid, .. } => {
            Action::plain(format!("{dwords} dwords at {address}{}", if valid { "" } else { ", not valid" }))
        }
        Packet::Other(ref dwords) if HEADER_TYPE.get(dwords[0]) == 0 => {
            return assignments(family, REGISTER_OFFSET.get(dwords[0]), &dwords[1..]);
        }
        Packet::Other(ref dwords) => Action {
            summary: format!("header {:#010x}", dwords[0]),
            details: dwords[1..].iter().map(|dword| format!("{dword:#010x}")).collect(),
        },
    };
    vec![action]
}

fn assignments(family: Family, first: u32, values: &[u32]) -> Vec<Action> {
    if values.is_empty() {
        return vec![Action::plain(format!("{}, no value", register_name(family, first)))];
    }
    (first..).zip(values).map(|(register, &value)| assignment(family, register, value)).collect()
}

fn assignment(family: Family, register: u32, value: u32) -> Action {
    Action {
        summary: format!("{} = {value:#010x}", register_name(family, register)),
        details: family.register(register).map(|info| fields(info, value)).unwrap_or_default(),
    }
}

/// The fields that are not zero, and any bits that belong to no declared field.
fn fields(info: &RegisterInfo, value: u32) -> Vec<String> {
    if info.fields.is_empty() {
        return Vec::new();
    }
    let named = info.fields.iter().filter(|field| field.get(value) != 0);
    let mut fields: Vec<_> =
        named.map(|field| format!("{}={}", field.name, number(field.get(value)))).collect();
    let unnamed = info.fields.iter().fold(value, |rest, field| rest & !field.mask());
    if unnamed != 0 {
        fields.push(format!("other={unnamed:#x}"));
    }
    fields
}

fn copy(family: Family, source: Source, destination: Destination) -> Action {
    let to = match destination {
        Destination::Register(register) | Destination::PrivilegedRegister(register) => match source {
            Source::Immediate(value) => return assignment(family, register, value as u32),
            _ => register_name(family, register),
        },
        Destination::L2(address) | Destination::Memory(address) => format!("[{address}]"),
    };
    let from = match source {
        Source::Register(register) | Source::PrivilegedRegister(register) => register_name(family, register),
        Source::Memory(address) | Source::L2(address) => format!("[{address}]"),
        Source::Immediate(value) => format!("{value:#x}"),
        Source::Clock => "GPU clock".into(),
    };
    Action::plain(format!("{to} = {from}"))
}

fn policies(source: CachePolicy, destination: CachePolicy) -> String {
    match (source.0, destination.0) {
        (0, 0) => String::new(),
        (source, destination) if source == destination => format!(", policy {source}"),
        (source, destination) => format!(", policies {source} and {destination}"),
    }
}

fn wait(family: Family, target: WaitTarget, mask: u32, comparison: Comparison, reference: u32) -> Action {
    let (name, info) = match target {
        WaitTarget::Memory(address) => (format!("[{address}]"), None),
        WaitTarget::Register(register) => {
            let counted_from_uconfig = register.saturating_add(UCONFIG_BASE);
            let is_relative = family == Family::Gfx9 && family.register(counted_from_uconfig).is_some();
            let register = if is_relative { counted_from_uconfig } else { register };
            (register_name(family, register), family.register(register))
        }
    };
    let operator = match comparison {
        Comparison::Always => return Action::plain(format!("reads {name} once")),
        Comparison::Less => "<",
        Comparison::LessOrEqual => "<=",
        Comparison::Equal => "==",
        Comparison::NotEqual => "!=",
        Comparison::GreaterOrEqual => ">=",
        Comparison::Greater => ">",
    };
    let tested = info.into_iter().flat_map(|info| info.fields).filter(|field| field.mask() & mask != 0);
    Action {
        summary: format!("until {name} & {mask:#x} {operator} {}", number(reference)),
        details: tested.map(|field| field.name.into()).collect(),
    }
}

fn event_name(event: Event) -> String {
    match event {
        Event::CS_PARTIAL_FLUSH => "CS_PARTIAL_FLUSH".into(),
        Event::THREAD_TRACE_FINISH => "THREAD_TRACE_FINISH".into(),
        Event { kind, index } => format!("event {kind:#x}, index {index}"),
    }
}

fn register_name(family: Family, address: u32) -> String {
    match family.register(address) {
        Some(info) if info.count > 1 => format!("{}[{}]", info.name, address - info.address),
        Some(info) => info.name.into(),
        None => format!("register {address:#x}"),
    }
}

fn number(value: u32) -> String {
    if value < 10 { value.to_string() } else { format!("{value:#x}") }
}
