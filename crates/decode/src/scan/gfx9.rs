//! Deals the tokens of gfx9. Each slot has a list of its issues and one of its `INST`s, and a token's turn is the
//! number of its word.

use wavetap_core::Cycle;

use super::Cursor;
use super::chunk::{Chunk, Kept, Task};
use super::round::{Deal, Turn};
use super::words::{self, Block};
use crate::token::{Bits, Bytes, Field, GFX9, Layout, gfx9_prefix};
use crate::waves::{SLOTS, gfx9_opcode};

const INST: &Layout = GFX9.layout(gfx9_prefix::INST);
const ISSUE: &Layout = GFX9.layout(gfx9_prefix::ISSUE);
/// The SIMD lies just above the slot, so together they number the traced slots.
const INST_TRACED_SLOT: Bits = Bits { width: 6, ..INST.field(Field::Slot) };

/// The list of slot 0's `INST`s, whose codes are their opcodes. Special ones are rare tokens instead.
pub const INSTS: usize = SLOTS;

/// What an `ISSUE` says of a slot.
pub mod issue_code {
    pub const STALL: u32 = 1;
    pub const ISSUE: u32 = 2;
    pub const WAIT: u32 = 3;
}

fn turn_at(position: usize) -> Turn {
    position as Turn / 16 + 1
}

pub fn scan(bytes: Bytes<'_>, task: &mut Task<'_>) {
    let Task { ref mut chunk, ref mut place, boundary } = *task;
    let mut cursor = Cursor::of(&place.reader, bytes, Cycle(0));
    loop {
        words::scan(
            bytes.before(boundary).held,
            &mut cursor,
            #[inline(always)]
            |block| deal_block(chunk, block),
        );
        cursor.move_reader(&mut place.reader, bytes);
        if place.ends_chunk(bytes, boundary) {
            break;
        }
        let Some((token, jump)) = place.reader.read(bytes, cursor.clock) else { break };
        let (turn, cycles, bits) = (turn_at(cursor.position), token.time().0, token.first_bits());
        match bits & 15 {
            gfx9_prefix::ISSUE => deal_issue(chunk, cycles as i32, turn, bits),
            gfx9_prefix::INST => deal_inst(chunk, cycles as i32, turn, bits),
            _ => chunk.rare.push(Kept { turn, cycles, bits, jump }),
        }
        cursor = Cursor::of(&place.reader, bytes, if jump.is_some() { Cycle(0) } else { token.time() });
    }
    (chunk.cycles, chunk.end_turn) = (cursor.clock.0, turn_at(cursor.position));
}

#[inline(always)]
fn deal_block(chunk: &mut Chunk, block: &Block<'_>) {
    let first = turn_at(block.position);
    for (word, cycles, bits) in block.tokens(block.issues) {
        deal_issue(chunk, cycles, first + word, bits);
    }
    for (word, cycles, bits) in block.tokens(block.insts) {
        deal_inst(chunk, cycles, first + word, bits);
    }
}

#[inline(always)]
fn deal_issue(chunk: &mut Chunk, cycles: i32, turn: Turn, bits: u64) {
    let first_slot = ISSUE.field(Field::Simd).of(bits) as usize * 16;
    let mut codes = ISSUE.field(Field::Slots).of(bits) as u32;
    while codes != 0 {
        let shift = codes.trailing_zeros() & !1;
        chunk.lists[first_slot + shift as usize / 2].push(Deal::new(cycles, turn, codes >> shift & 3));
        codes &= !3 << shift;
    }
}

#[inline(always)]
fn deal_inst(chunk: &mut Chunk, cycles: i32, turn: Turn, bits: u64) {
    let opcode = INST.field(Field::Opcode).of(bits);
    if gfx9_opcode::is_special(opcode) {
        chunk.rare.push(Kept { turn, cycles: cycles.into(), bits, jump: None });
    } else {
        chunk.lists[INSTS + INST_TRACED_SLOT.of(bits) as usize].push(Deal::new(cycles, turn, opcode as u32));
    }
}
