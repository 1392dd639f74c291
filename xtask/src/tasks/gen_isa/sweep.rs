//! Finds one chip's opcodes: their mnemonics, and which of their sources can be literals.

use super::bits::{field, with};
use super::llvm::Llvm;
use super::spaces::Space;

const LITERAL: u64 = 255;

/// One line of a table.
#[derive(Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Row {
    pub encoding: &'static str,
    pub opcode: u32,
    pub literals: String,
    /// Plain, SDWA and DPP; empty where the form does not exist.
    pub mnemonics: [String; 3],
}

/// An opcode, with operands that LLVM accepts.
pub struct Found<'a> {
    pub space: &'a Space,
    pub bits: u128,
    pub row: Row,
}

pub fn opcodes<'a>(llvm: &Llvm, chip: &str, spaces: &'a [Space]) -> Vec<Found<'a>> {
    let all = spaces.iter().flat_map(|space| space.opcodes.clone().map(move |opcode| (space, opcode)));
    let mut found: Vec<_> = all.filter_map(|(space, opcode)| find(llvm, space, opcode)).collect();
    for found in &mut found {
        if found.row.literals.is_empty() && (found.space.dwords == 1 || !reads_two_dwords_at_most(chip)) {
            find_literals(llvm, found);
        }
        find_forms(llvm, found);
    }
    found
}

fn find<'a>(llvm: &Llvm, space: &'a Space, opcode: u32) -> Option<Found<'a>> {
    space.operands.iter().find_map(|operands| {
        let bits = space.with_opcode(opcode) | operands;
        let answer = llvm.ask(bits)?;
        let literals = *["", "k", "K"].get(answer.dwords.checked_sub(space.dwords)? as usize)?;
        let mnemonics = [space.mnemonic(&answer.text)?.to_owned(), String::new(), String::new()];
        Some(Found {
            space,
            bits,
            row: Row { encoding: space.name, opcode, literals: literals.into(), mnemonics },
        })
    })
}

fn find_literals(llvm: &Llvm, Found { space, bits, row }: &mut Found) {
    for (letter, &(low, width)) in ('a'..).zip(space.sources) {
        if llvm.ask(with(*bits, field(low, width), LITERAL)).is_some_and(|it| it.dwords == space.dwords + 1) {
            row.literals.push(letter);
        }
    }
}

/// LLVM reads past its buffer when it looks for a literal beyond a chip's longest instruction.
fn reads_two_dwords_at_most(chip: &str) -> bool {
    chip.starts_with("gfx9") && chip != "gfx950"
}

/// SDWA and DPP forms are selected by a value of the first source, and add a dword.
fn find_forms(llvm: &Llvm, Found { space, bits, row }: &mut Found) {
    for form in &space.forms {
        let answers = form.dwords.iter().filter_map(|&dword| llvm.ask(space.extended(*bits, form, dword)));
        let answer = answers.into_iter().find(|answer| answer.dwords == space.dwords + 1);
        if let Some(mnemonic) = answer.as_ref().and_then(|answer| space.mnemonic(&answer.text)) {
            row.mnemonics[form.column] = mnemonic.to_owned();
        }
    }
}
