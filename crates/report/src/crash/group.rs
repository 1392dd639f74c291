//! The details of one group of waves.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};

use wavetap_codeobj::short_name;
use wavetap_crash::{Argument, Crash, Group, InFlight, Launch, SourceFrame, Standing, Trust, WaveSummary};
use wavetap_isa::text_with_branch_target;

use super::wording::{self, listed};
use crate::number::{counted, grouped};
use crate::{Column, Style, Table, Tone};

const INDENT: usize = 4;
const MOST_LAUNCHES: usize = 2;
const MOST_CALL_SITES: usize = 3;
const MOST_ARGUMENTS: usize = 24;
const MOST_ACCESSES: usize = 12;

pub(super) fn write(
    out: &mut (impl Write + ?Sized),
    crash: &Crash,
    number: usize,
    group: &Group,
    style: Style,
) -> io::Result<()> {
    let title = format!(
        "#{number} {}: {} of {}",
        wording::state(group),
        counted(group.waves.len(), "wave"),
        wording::kernel(group)
    );
    writeln!(
        out,
        "{}",
        style.paint(if group.stop_reasons.is_empty() { Tone::Heading } else { Tone::Bad }, &title)
    )?;
    let mut section = Section { out, style };
    if let Some(culprit) = group.culprit() {
        section.frames(culprit.access, &culprit.source)?;
    }
    if group.source.is_empty() {
        section
            .field("stopped at", &format!("{} (no source lines; build with -g)", wording::place(group)))?;
    }
    section.frames("stopped at", &group.source)?;
    section.callers(group)?;
    section.code(group)?;
    section.in_flight(crash, group)?;
    section.launches(crash, &group.launches)?;
    section.waves(crash, &group.waves.iter().map(|&index| &crash.waves[index]).collect::<Vec<_>>())
}

struct Section<'a, W: ?Sized> {
    out: &'a mut W,
    style: Style,
}

impl<W: Write + ?Sized> Section<'_, W> {
    fn field(&mut self, label: &str, text: &str) -> io::Result<()> {
        self.style.paragraph(self.out, &format!("  {label:<13}"), text)
    }

    fn frames(&mut self, label: &str, frames: &[SourceFrame]) -> io::Result<()> {
        for (depth, frame) in frames.iter().enumerate() {
            let function = frame.function.as_deref().map(short_name);
            let parts: Vec<_> = wording::location(frame).into_iter().chain(function).collect();
            self.field(if depth == 0 { label } else { "  inlined at" }, &parts.join(" in "))?;
            if let Some(text) = &frame.text {
                self.field("", &format!("| {}", text.chars().take(200).collect::<String>()))?;
            }
        }
        Ok(())
    }

    fn callers(&mut self, group: &Group) -> io::Result<()> {
        for site in group.called_from.iter().take(MOST_CALL_SITES) {
            if site.source.is_empty() {
                let place = wording::within(site.function.as_deref(), site.offset, site.instruction.address);
                self.field("called from", &place)?;
            }
            self.frames("called from", &site.source)?;
            if site.waves < group.waves.len() {
                self.field("", &format!("in {} of these waves", grouped(site.waves)))?;
            }
        }
        match group.called_from.len().saturating_sub(MOST_CALL_SITES) {
            0 => Ok(()),
            rest => self.field("called from", &counted(rest, "more place")),
        }
    }

    fn code(&mut self, group: &Group) -> io::Result<()> {
        if group.code.is_empty() {
            return self.field("code", &format!("there is none at {} in the core", group.pc));
        }
        let columns = [
            Column::left(""),
            Column::left("address"),
            Column::right("line"),
            Column::left("instruction").shrinking(),
        ];
        let mut table = Table::new(columns).indented(INDENT);
        let culprit = group.culprit().map(|culprit| culprit.instruction.address);
        for line in &group.code {
            let mark = match line.address {
                address if address == group.pc => "pc ->",
                address if Some(address) == culprit => "fault",
                _ => "",
            };
            let number = line.line.map(|line| line.to_string()).unwrap_or_default();
            table.row([
                mark,
                &line.address.to_string(),
                &number,
                &text_with_branch_target(&line.text, line.address.0),
            ]);
        }
        table.write(self.out, self.style)
    }

    fn in_flight(&mut self, crash: &Crash, group: &Group) -> io::Result<()> {
        if group.in_flight.is_empty() {
            return Ok(());
        }
        self.field(
            "in flight",
            "a fault stops a wave some way past its cause; these may be unfinished, the latest first:",
        )?;
        // The suspects are shown wherever they are in the list.
        let suspects = group.in_flight.iter().filter(|access| access.confidence.is_some()).count();
        let (mut suspects_left, mut others_left) = (MOST_ACCESSES, MOST_ACCESSES.saturating_sub(suspects));
        let mut hidden = 0;
        for access in &group.in_flight {
            let left = if access.confidence.is_some() { &mut suspects_left } else { &mut others_left };
            if *left == 0 {
                hidden += 1;
                continue;
            }
            *left -= 1;
            let at = access.source.first().and_then(wording::short_location).map(|at| format!("({at})"));
            let line = format!("{} {}", access.instruction.text, at.unwrap_or_default());
            self.style.paragraph(
                self.out,
                &format!("{:INDENT$}{}  ", "", access.instruction.address),
                line.trim_end(),
            )?;
            self.style.paragraph(self.out, &" ".repeat(INDENT + 2), &finding(crash, access))?;
        }
        if hidden > 0 { self.field("", &format!("and {} more", grouped(hidden))) } else { Ok(()) }
    }

    fn launches(&mut self, crash: &Crash, launches: &[Launch]) -> io::Result<()> {
        if launches.is_empty() {
            return self.field("dispatch", "unknown");
        }
        for launch in launches.iter().take(MOST_LAUNCHES) {
            let rank = if crash.ranks.len() > 1 { format!("rank {}: ", launch.rank) } else { String::new() };
            self.field(&format!("dispatch {}", launch.dispatch), &format!("{rank}{}", grid(launch)))?;
            let columns = [
                Column::left("argument").shrinking(),
                Column::left("type").shrinking(),
                Column::left("value").shrinking(),
            ];
            let mut table = Table::new(columns).indented(INDENT);
            for argument in launch.arguments.iter().take(MOST_ARGUMENTS) {
                table.row([
                    &argument.name,
                    argument.type_name.as_deref().unwrap_or_default(),
                    &value(argument),
                ]);
            }
            if launch.arguments.len() > MOST_ARGUMENTS {
                table.row(["", "", &format!("and {} more", launch.arguments.len() - MOST_ARGUMENTS)]);
            }
            if !table.is_empty() {
                table.write(self.out, self.style)?;
            }
        }
        match launches.len().saturating_sub(MOST_LAUNCHES) {
            0 => Ok(()),
            rest => self.field("dispatches", &format!("and {} more", grouped(rest))),
        }
    }

    fn waves(&mut self, crash: &Crash, waves: &[&WaveSummary]) -> io::Result<()> {
        let workgroups: BTreeSet<_> = waves.iter().filter_map(|wave| wave.workgroup_coord).collect();
        if !workgroups.is_empty() {
            self.field("workgroups", &listed(workgroups.into_iter().map(wording::coordinates), 6))?;
        }
        let per_rank = waves.chunk_by(|a, b| a.name.rank == b.name.rank).map(|same| {
            let ids = wording::runs(same.iter().map(|wave| wave.name.id.0.into()), 6);
            if crash.ranks.len() > 1 { format!("{ids} of rank {}", same[0].name.rank) } else { ids }
        });
        self.field("waves", &listed(per_rank, 4))?;
        let mut masks = BTreeMap::new();
        for wave in waves {
            let is_full = wave.exec.count_ones() == wave.lane_count;
            *masks.entry((!is_full, wave.exec)).or_insert(0_usize) += 1;
        }
        let is_uniform = masks.len() == 1;
        let masks = masks.into_iter().map(|((is_partial, exec), count)| {
            let lanes = if is_partial { wording::lanes(exec) } else { format!("all {}", exec.count_ones()) };
            if is_uniform { lanes } else { format!("[{lanes}] in {}", counted(count, "wave")) }
        });
        self.field("active lanes", &listed(masks, 3))
    }
}

/// What the saved registers say of an access.
fn finding(crash: &Crash, access: &InFlight) -> String {
    let mut text = match (&access.evidence, access.registers) {
        (_, Trust::Overwritten) => "its address registers have been overwritten".to_owned(),
        (_, Trust::Unknown) => "its kind of address is not worked out".to_owned(),
        (None, _) => "its address registers are not in the core".to_owned(),
        (Some(evidence), _) => match evidence.worst_lane() {
            None => "no active lane reaches global memory".to_owned(),
            Some(worst) if worst.standing == Standing::Mapped => {
                "every active lane's address is mapped".to_owned()
            }
            Some(worst) => {
                let alike = evidence.lanes.iter().filter(|lane| lane.standing == worst.standing);
                let mask = alike.filter_map(|lane| lane.lane).fold(0_u64, |mask, lane| mask | 1 << lane);
                let who = match mask.count_ones() {
                    0 => String::new(),
                    1 => format!("lane {} of ", wording::lanes(mask)),
                    _ => format!("lanes {} of ", wording::lanes(mask)),
                };
                let standing = match worst.standing {
                    Standing::OnFaultAddress => "on the fault address",
                    Standing::Unmapped => "unmapped",
                    _ => "not in the core, which is incomplete",
                };
                let and_on = if mask.count_ones() > 1 { ", ..." } else { "" };
                format!(
                    "{who}{} {standing} ({}{and_on})",
                    wording::wave_name(crash, evidence.wave),
                    worst.address
                )
            }
        },
    };
    if access.bad_waves > 1 {
        text += &format!(
            "; {} in {} are bad",
            counted(access.bad_lanes, "lane"),
            counted(access.bad_waves, "wave")
        );
    }
    if access.registers == Trust::MaybeOverwritten {
        text += "; its address registers may have been overwritten";
    }
    match access.confidence {
        Some(confidence) => {
            format!("suspect, with {} confidence: {text}", wording::confidence_word(confidence))
        }
        None => text,
    }
}

fn grid(launch: &Launch) -> String {
    let packet = &launch.packet;
    let dimensions = packet.grid_dimensions.clamp(1, 3) as usize;
    let shape = |sizes: [u32; 3]| {
        sizes[..dimensions].iter().map(|&size| grouped(size)).collect::<Vec<_>>().join(" x ")
    };
    let mut text = format!(
        "grid of {} work-items in workgroups of {}",
        shape(packet.grid_sizes),
        shape(packet.workgroup_sizes)
    );
    if packet.group_segment_size > 0 {
        text += &format!(", {} of LDS", counted(packet.group_segment_size, "byte"));
    }
    if packet.private_segment_size > 0 {
        text += &format!(", {} of scratch per lane", counted(packet.private_segment_size, "byte"));
    }
    text
}

fn value(argument: &Argument) -> String {
    let Some(bytes) = argument.bytes.as_deref() else { return "not in the core".to_owned() };
    match (argument.pointer, argument.mapped_bytes) {
        (Some(pointer), _) if pointer.0 == 0 => return "null".to_owned(),
        (Some(pointer), Some(0)) => return format!("{pointer} (unmapped)"),
        (Some(pointer), Some(size)) => {
            return format!("{pointer} ({} mapped from there)", counted(size, "byte"));
        }
        (Some(pointer), None) => return pointer.to_string(),
        (None, _) => {}
    }
    let word = bytes.iter().rev().fold(0_u64, |word, &byte| word << 8 | u64::from(byte));
    let type_name = argument.type_name.as_deref().unwrap_or_default();
    match (bytes.len(), type_name) {
        (4, "float") => format!("{:?}", f32::from_bits(word as u32)),
        (8, "double") => format!("{:?}", f64::from_bits(word)),
        (1 | 2 | 4 | 8, _) => {
            let unused_bits = 64 - 8 * bytes.len();
            let is_unsigned = type_name.starts_with('u') || type_name == "bool";
            let number = if is_unsigned {
                word.to_string()
            } else {
                ((word << unused_bits) as i64 >> unused_bits).to_string()
            };
            if word < 10 { number } else { format!("{number} ({word:#x})") }
        }
        _ => bytes.chunks(4).take(32).map(super::wave::dword).collect::<Vec<_>>().join(" "),
    }
}
