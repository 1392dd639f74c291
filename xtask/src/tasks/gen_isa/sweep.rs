//! Finds one chip's opcodes: their mnemonics, and which of their sources can be literals.

use anyhow::Result;

use super::llvm_mc::{self, Answer, Probe};
use super::spaces::{Family, Space, spaces};

const SOURCE_MASK: u128 = 0x1ff;
const LITERAL: u128 = 255;

/// One line of a table.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Row {
    pub encoding: &'static str,
    pub opcode: u32,
    pub literals: String,
    /// Plain, SDWA and DPP; empty where the form does not exist.
    pub mnemonics: [String; 3],
}

/// An opcode, with operands that LLVM accepts.
struct Found<'a> {
    space: &'a Space,
    probe: Probe,
    row: Row,
}

pub fn rows(family: Family, chip: &str) -> Result<Vec<Row>> {
    let spaces = spaces(family);
    let mut found = find_opcodes(chip, &spaces)?;
    find_literals(chip, &mut found)?;
    find_forms(chip, &mut found)?;
    Ok(found.into_iter().map(|found| found.row).collect())
}

/// Asks about each probe, and returns the tags and answers of those that are instructions.
fn ask<Tag>(chip: &str, questions: Vec<(Tag, Probe)>) -> Result<impl Iterator<Item = (Tag, Answer)>> {
    let (tags, probes): (Vec<_>, Vec<_>) = questions.into_iter().unzip();
    let answers = llvm_mc::disassemble(chip, &probes)?;
    Ok(tags.into_iter().zip(answers).filter_map(|(tag, answer)| Some((tag, answer?))))
}

fn find_opcodes<'a>(chip: &str, spaces: &'a [Space]) -> Result<Vec<Found<'a>>> {
    let mut questions = Vec::new();
    for space in spaces {
        for opcode in space.opcodes.clone() {
            for operands in &space.operands {
                let probe = Probe { bits: space.with_opcode(opcode) | operands, dwords: space.dwords };
                questions.push(((space, opcode, probe), probe));
            }
        }
    }
    let mut found: Vec<Found> = Vec::new();
    for ((space, opcode, probe), answer) in ask(chip, questions)? {
        let is_new =
            found.last().is_none_or(|last| (last.row.encoding, last.row.opcode) != (space.name, opcode));
        let literals = match answer.extra_dwords {
            0 => "",
            1 => "k",
            2 => "K",
            _ => continue,
        };
        if let Some(mnemonic) = space.mnemonic(&answer.text).filter(|_| is_new) {
            let mnemonics = [mnemonic.to_owned(), String::new(), String::new()];
            let row = Row { encoding: space.name, opcode, literals: literals.to_owned(), mnemonics };
            found.push(Found { space, probe, row });
        }
    }
    Ok(found)
}

fn find_literals(chip: &str, found: &mut [Found]) -> Result<()> {
    let mut questions = Vec::new();
    for (index, Found { space, probe, row }) in found.iter().enumerate() {
        if !row.literals.is_empty() || (probe.dwords > 1 && reads_two_dwords_at_most(chip)) {
            continue;
        }
        for (letter, &(low, width)) in ('a'..).zip(space.sources) {
            let bits = probe.bits & !(((1 << width) - 1) << low) | LITERAL << low;
            questions.push(((index, letter), Probe { bits, ..*probe }));
        }
    }
    for ((index, letter), answer) in ask(chip, questions)? {
        if answer.extra_dwords == 1 {
            found[index].row.literals.push(letter);
        }
    }
    Ok(())
}

/// LLVM crashes when it looks for a literal beyond a chip's longest instruction.
fn reads_two_dwords_at_most(chip: &str) -> bool {
    chip.starts_with("gfx9") && chip != "gfx950"
}

/// SDWA and DPP forms are selected by a value of the first source, and add a dword.
fn find_forms(chip: &str, found: &mut [Found]) -> Result<()> {
    let mut questions = Vec::new();
    for (index, Found { space, probe, .. }) in found.iter().enumerate() {
        for form in &space.forms {
            let (low, _) = space.sources[0];
            let selected = probe.bits & !(SOURCE_MASK << low) | form.selector << low;
            let bits = selected | form.dword << (32 * probe.dwords);
            questions.push(((index, form.column), Probe { bits, dwords: probe.dwords + 1 }));
        }
    }
    for ((index, column), answer) in ask(chip, questions)? {
        let Found { space, row, .. } = &mut found[index];
        if let Some(mnemonic) = space.mnemonic(&answer.text).filter(|_| answer.extra_dwords == 0) {
            row.mnemonics[column] = mnemonic.to_owned();
        }
    }
    Ok(())
}
