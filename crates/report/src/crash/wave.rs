//! The registers, LDS and scratch of one wave.

use std::io::{self, Write};

use wavetap_crash::{RegisterValue, WaveContents};
use wavetap_dbgapi::RegisterClass;

use super::wording;
use crate::number::counted;
use crate::{Style, Tone};

/// Dwords in a row, which then fits 100 columns.
const ROW: usize = 8;

/// Writes all that a wave holds. With a `lane`, vector registers and scratch are given for it alone.
pub fn write_wave(
    out: &mut (impl Write + ?Sized),
    wave: &WaveContents,
    lane: Option<u32>,
    style: Style,
) -> io::Result<()> {
    write_summary(out, wave, style)?;
    let in_class =
        |class| wave.registers.iter().filter(move |register| register.info.classes().contains(&class));

    heading(out, "Special registers", style)?;
    let is_numbered = |class: &RegisterClass| {
        matches!(class, RegisterClass::Scalar | RegisterClass::Vector | RegisterClass::Trap)
    };
    for register in wave.registers.iter().filter(|register| !register.info.classes().iter().any(is_numbered))
    {
        let value = register.scalar().unwrap_or_default();
        let flags: Vec<_> = register.info.flags_set_in(value as u32).collect();
        let text = format!("{value:#0width$x} {}", flags.join(" "), width = 2 + 2 * register.bytes.len());
        style.paragraph(out, &format!("  {:<16}", register.info.name()), text.trim_end())?;
    }

    heading(out, "Scalar registers", style)?;
    write_named(out, in_class(RegisterClass::Scalar), 0)?;
    write_named(out, in_class(RegisterClass::Trap), 0)?;

    heading(
        out,
        &lane.map_or("Vector registers".to_owned(), |lane| format!("Vector registers of lane {lane}")),
        style,
    )?;
    match lane {
        _ if in_class(RegisterClass::Vector).next().is_none() => {
            writeln!(out, "  released, or not in the core")?
        }
        Some(lane) => write_named(out, in_class(RegisterClass::Vector), lane as usize)?,
        None => in_class(RegisterClass::Vector).try_for_each(|register| write_vector(out, register))?,
    }

    heading(out, &format!("LDS ({})", counted(wave.allocation.lds_bytes, "byte")), style)?;
    if wave.lds.len() < wave.allocation.lds_bytes as usize {
        writeln!(out, "  only {} are in the core", counted(wave.lds.len(), "byte"))?;
    }
    write_memory(out, &wave.lds)?;
    write_scratch(out, wave, lane, style)
}

fn write_summary(out: &mut (impl Write + ?Sized), wave: &WaveContents, style: Style) -> io::Result<()> {
    let summary = &wave.summary;
    let title =
        format!("Wave {}: {} at {}", summary.name.id, wording::reasons(summary.stop_reasons), summary.pc);
    writeln!(out, "{}", style.paint(Tone::Heading, &title))?;
    let mut parts = vec![
        format!("{} wave{}", summary.architecture, summary.lane_count),
        format!("queue {}", summary.queue),
    ];
    parts.extend(summary.dispatch.map(|dispatch| format!("dispatch {dispatch}")));
    if let (Some(coord), Some(position)) = (summary.workgroup_coord, summary.wave_number_in_workgroup) {
        parts.push(format!("number {position} in workgroup {}", wording::coordinates(coord)));
    }
    parts.push(format!("active lanes {}", wording::lanes(summary.exec)));
    style.paragraph(out, "  ", &parts.join(", "))
}

fn write_scratch(
    out: &mut (impl Write + ?Sized),
    wave: &WaveContents,
    only: Option<u32>,
    style: Style,
) -> io::Result<()> {
    if wave.scratch.is_empty() {
        heading(out, "Scratch", style)?;
        return writeln!(
            out,
            "  {}",
            if wave.has_scratch { "not in the core, or its address is corrupt" } else { "none" }
        );
    }
    let lanes: Vec<_> =
        (0..).zip(&wave.scratch).filter(|(lane, _)| only.is_none_or(|only| only == *lane)).collect();
    for same in lanes.chunk_by(|a, b| a.1 == b.1) {
        let numbers = wording::runs(same.iter().map(|(lane, _)| u64::from(*lane)), 1);
        let noun = crate::number::plural("lane", same.len() != 1);
        heading(out, &format!("Scratch of {noun} {numbers} ({})", counted(same[0].1.len(), "byte")), style)?;
        write_memory(out, same[0].1)?;
    }
    Ok(())
}

fn heading(out: &mut (impl Write + ?Sized), text: &str, style: Style) -> io::Result<()> {
    writeln!(out, "\n{}", style.paint(Tone::Heading, text))
}

/// One dword of each register.
fn write_named<'a>(
    out: &mut (impl Write + ?Sized),
    registers: impl Iterator<Item = &'a RegisterValue>,
    lane: usize,
) -> io::Result<()> {
    let cells = registers.filter_map(|register| {
        Some(format!("{:>7} {}", register.info.name(), dword(register.bytes.chunks(4).nth(lane)?)))
    });
    cells.collect::<Vec<_>>().chunks(4).try_for_each(|row| writeln!(out, " {}", row.join(" ")))
}

fn write_vector(out: &mut (impl Write + ?Sized), register: &RegisterValue) -> io::Result<()> {
    let name = register.info.name();
    let lanes: Vec<_> = register.bytes.chunks(4).map(dword).collect();
    if lanes.iter().all(|lane| *lane == lanes[0]) {
        return writeln!(out, "  {name:<5}  all  {}", lanes[0]);
    }
    for (index, row) in lanes.chunks(ROW).enumerate() {
        writeln!(
            out,
            "  {:<5} [{:>2}]  {}",
            if index == 0 { &name } else { "" },
            index * ROW,
            row.join(" ")
        )?;
    }
    Ok(())
}

/// Rows that repeat the one before become a star, as in `hexdump`.
fn write_memory(out: &mut (impl Write + ?Sized), bytes: &[u8]) -> io::Result<()> {
    let rows: Vec<_> = bytes.chunks(4 * ROW).enumerate().collect();
    for same in rows.chunk_by(|a, b| a.1 == b.1) {
        let (index, row) = same[0];
        writeln!(
            out,
            "  {:#07x}  {}",
            index * 4 * ROW,
            row.chunks(4).map(dword).collect::<Vec<_>>().join(" ")
        )?;
        if same.len() > 1 {
            writeln!(out, "  *")?;
        }
    }
    Ok(())
}

/// Little-endian bytes as hex digits.
pub(super) fn dword(bytes: &[u8]) -> String {
    bytes.iter().rev().map(|byte| format!("{byte:02x}")).collect()
}
