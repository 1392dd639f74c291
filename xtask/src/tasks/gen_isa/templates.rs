//! Finds which bits make each word of a variant's text, by flipping them one at a time.

use super::bits::{each_bit, field};
use super::lookups::Entry;
use super::operands::{self, Operand};
use super::settings::Settings;
use super::shapes::{Learned, Variant};
use super::words::{listed, punctuation, words};

/// The implicit registers that are kept, of all that LLVM names.
const IMPLICIT: [&str; 4] = ["EXEC", "VCC", "SCC", "M0"];

/// Adds the variant's template to the lines, and gives its number.
pub fn explore(learned: &mut Learned, variant: &Variant) -> usize {
    let usual = words(&variant.description.text);
    let mut operands = operands::find(variant, &usual);
    let free = operands.iter().fold(variant.free(), |free, operand| free & !operand.field);
    let positions = operands.iter().map(|operand| operand.position + 1).fold(listed(&usual), usize::max);
    let mut settings = Settings::new(variant, &usual, positions);
    let mut reserved = 0;
    for bit in each_bit(free | variant.layout.shared) {
        let text = variant.text(variant.bits ^ bit);
        let flipped = text.as_deref().map(words);
        let is_alike = |words: &Vec<_>| listed(words) == listed(&usual) && words.len() >= positions;
        let Some(flipped) = flipped.as_ref().filter(|words| is_alike(words)) else {
            match flipped.filter(|_| variant.layout.fits_widths) {
                Some(flipped) => settings.note_modifiers(bit, &flipped),
                None => reserved |= bit & free,
            }
            continue;
        };
        for position in (0..positions).filter(|&position| flipped[position] != usual[position]) {
            match operands.iter_mut().find(|operand| operand.position == position) {
                Some(operand) => operand.note(bit, usual[position], flipped[position]),
                None => settings.note_position(bit, position),
            }
        }
        settings.note_modifiers(bit, flipped);
    }
    reserved &= !settings.join_clusters(reserved, free);
    for operand in &mut operands {
        reserved &= !operand.join_widths(variant.layout, free);
    }

    let mut slots = Vec::new();
    for position in 0..positions {
        if let Some(like) = like_in_fifth_dword(variant, &operands, position) {
            slots.push(like.slot_in_fifth_dword(learned, variant, usual[position]));
            continue;
        }
        let operand = operands.iter().find(|operand| operand.position == position);
        slots.push(match operand {
            Some(operand) => operand.slot(learned, variant, usual[position]),
            None => settings
                .slot_at(learned, position)
                .unwrap_or_else(|| fixed_slot(learned, variant, &usual, position)),
        });
    }
    slots.extend(settings.modifier_slots(learned));
    let slots: Vec<_> = slots.into_iter().map(|slot| learned.lines.slots.add(slot).to_string()).collect();
    let (guard, description) = (variant.guard, &variant.description);
    let [reads, writes] =
        [&description.implicit_reads, &description.implicit_writes].map(|names| implicit(names));
    let is_tolerated =
        |bit: &u128| variant.llvm.lenient_text(variant.bits ^ bit).as_ref() == Some(&description.text);
    let tolerated: u128 = each_bit(reserved).filter(is_tolerated).sum();
    let value = variant.bits & (guard | reserved);
    learned.lines.templates.add(format!(
        "{guard:x}\t{reserved:x}\t{tolerated:x}\t{value:x}\t{reads}\t{writes}\t{}",
        slots.join(" ")
    ))
}

/// Probes have four dwords. The addresses in the fifth of a gfx10 image are taken to be like those in its third.
fn like_in_fifth_dword<'a>(
    variant: &Variant,
    operands: &'a [Operand],
    position: usize,
) -> Option<&'a Operand> {
    let in_byte = |byte: usize| operands.iter().find(|operand| operand.field == field(8 * byte as u32, 8));
    let byte = position.checked_sub(in_byte(15).filter(|_| variant.dwords() == 5)?.position + 1)?;
    in_byte(8 + byte).filter(|_| operands.iter().all(|operand| operand.position != position))
}

/// A word that no bit changes. Short encodings print the `vcc` that they use implicitly, results first.
fn fixed_slot(learned: &mut Learned, variant: &Variant, usual: &[&str], position: usize) -> String {
    let (_, word, _) = punctuation(usual[position]);
    let lookup = learned.lines.constant(Entry::Text(word.into()));
    let is_written = position < 2 && variant.description.implicit_writes.contains("VCC");
    let is_vcc = word.starts_with("vcc");
    Operand::fixed(position, is_vcc && !is_written, is_vcc && is_written).line(
        variant,
        usual[position],
        lookup,
    )
}

fn implicit(names: &str) -> String {
    let kept = IMPLICIT.into_iter().filter(|kept| names.split(' ').any(|name| name.starts_with(kept)));
    kept.collect::<Vec<_>>().join(" ").to_lowercase()
}
