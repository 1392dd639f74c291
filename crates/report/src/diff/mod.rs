//! `diff` for a terminal. Its JSON is the [`Diff`] itself.

mod tables;

use std::io::{self, Write};

use wavetap_analyze::diff::{Change, Diff, DispatchDiff, Side};

use crate::explain::machine::needs;
use crate::explain::{kernel_name, mean, percent};
use crate::number::{counted, grouped};
use crate::{Style, Tone, verdict};

/// Of more dispatches than this, only those that changed most get their tables.
const MOST_DISPATCHES_IN_FULL: usize = 3;
const FEWEST_LISTED_DISPATCHES: usize = 20;

/// Writes each pair of dispatches, with at most `top` rows in a table. Unless `top` is [`usize::MAX`], of
/// many pairs only those that changed most are shown in full.
pub fn write(out: &mut (impl Write + ?Sized), diff: &Diff, top: usize, style: Style) -> io::Result<()> {
    let mut pairs: Vec<&DispatchDiff> = diff.dispatches.iter().collect();
    let listed = top.max(FEWEST_LISTED_DISPATCHES);
    if pairs.len() > MOST_DISPATCHES_IN_FULL && top != usize::MAX {
        let size = |pair: &DispatchDiff| {
            pair.time().filter(|time| time.significant).map_or(0.0, |time| time.change.abs())
        };
        pairs.sort_by(|one, other| size(other).total_cmp(&size(one)));
        tables::overview(out, &pairs, listed, style)?;
        pairs.retain(|pair| !is_unchanged(pair));
        pairs.truncate(MOST_DISPATCHES_IN_FULL);
    }
    for (index, pair) in pairs.into_iter().enumerate() {
        if index > 0 || diff.dispatches.len() > MOST_DISPATCHES_IN_FULL && top != usize::MAX {
            writeln!(out)?;
        }
        write_pair(out, pair, top, style)?;
    }
    for (label, sides) in [("Only before: ", &diff.only_before), ("Only after: ", &diff.only_after)] {
        for side in sides.iter().take(listed) {
            style.paragraph(
                out,
                label,
                &format!("{}, {}", kernel_name(side.kernel.as_deref()), side.origin),
            )?;
        }
        if sides.len() > listed {
            writeln!(out, "{label}{} more", grouped(sides.len() - listed))?;
        }
    }
    Ok(())
}

fn is_unchanged(pair: &DispatchDiff) -> bool {
    pair.time().is_some_and(|time| time.change == 0.0)
        && pair.causes.is_empty()
        && pair.instructions.is_empty()
}

fn write_pair(
    out: &mut (impl Write + ?Sized),
    pair: &DispatchDiff,
    top: usize,
    style: Style,
) -> io::Result<()> {
    let (tone, outcome) = outcome(pair);
    writeln!(out, "{}: {}", style.paint(Tone::Heading, &title(pair)), style.paint(tone, &outcome))?;
    write_side(out, "Before", &pair.before, style)?;
    write_side(out, "After", &pair.after, style)?;
    if is_unchanged(pair) {
        return Ok(());
    }
    writeln!(out)?;
    let facts = [
        ("Duration", pair.duration.map(account)),
        ("One wave", pair.wave.map(account)),
        ("Grid", grid(pair)),
        ("Resources", resources(pair)),
        ("Code", code(pair)),
    ];
    for (label, text) in facts {
        text.map_or(Ok(()), |text| style.paragraph(out, &format!("{label:11}"), &text))?;
    }
    tables::write(out, pair, top, style)
}

fn title(pair: &DispatchDiff) -> String {
    let [before, after] = [&pair.before, &pair.after].map(|side| kernel_name(side.kernel.as_deref()));
    arrow(before, after)
}

fn outcome(pair: &DispatchDiff) -> (Tone, String) {
    match pair.time() {
        None => (Tone::Warning, "cannot be compared, for want of waves".to_owned()),
        Some(_) if is_unchanged(pair) => (Tone::Good, "no change".to_owned()),
        Some(time) if !time.significant => (Tone::Good, "no change in time beyond noise".to_owned()),
        Some(time) if time.change < 0.0 => (Tone::Good, format!("{} less time", percent(-time.relative()))),
        Some(time) => (Tone::Bad, format!("{} more time", percent(time.relative()))),
    }
}

fn write_side(out: &mut (impl Write + ?Sized), label: &str, side: &Side, style: Style) -> io::Result<()> {
    let Side { origin, verdict, .. } = side;
    writeln!(out, "{}", style.paint(Tone::Dim, &format!("{label}: {origin}")))?;
    verdict::write(out, verdict, style)
}

/// `before → after`, or one of them if they are equal.
fn arrow(before: String, after: String) -> String {
    if before == after { after } else { format!("{before} → {after}") }
}

fn account(change: Change) -> String {
    format!(
        "{} cycles ({:+.1}%, {} noise of ±{})",
        arrow(mean(change.before), mean(change.after)),
        100.0 * change.relative(),
        if change.significant { "beyond" } else { "within" },
        crate::number::percent(change.noise, change.before),
    )
}

fn grid(pair: &DispatchDiff) -> Option<String> {
    let [before, after] = [&pair.before, &pair.after].map(|side| side.verdict.waves_seen);
    (before != after).then(|| {
        format!(
            "{} → {} on the traced engines, so a wave may not do the same work",
            grouped(before),
            counted(after, "wave")
        )
    })
}

fn resources(pair: &DispatchDiff) -> Option<String> {
    let [before, after] = [&pair.before, &pair.after].map(|side| {
        let room = side
            .resources
            .limits
            .first()
            .map(|limit| format!("room for {} per SIMD", counted(limit.waves_per_simd, "wave")));
        let target = side.target.map(|target| target.to_string());
        Vec::from_iter(target.into_iter().chain(needs(&side.resources)).chain(room))
    });
    let only_in = |one: &[String], other: &[String]| {
        Vec::from_iter(one.iter().filter(|need| !other.contains(need)).map(String::as_str)).join(", ")
    };
    let (before, after) = (only_in(&before, &after), only_in(&after, &before));
    (!before.is_empty() && !after.is_empty()).then(|| arrow(before, after))
}

fn code(pair: &DispatchDiff) -> Option<String> {
    let (gone, new) = (grouped(pair.removed_instructions), grouped(pair.added_instructions));
    (pair.paired_instructions > 0).then(|| {
        format!("{} paired, {gone} gone, {new} new", counted(pair.paired_instructions, "instruction"))
    })
}
