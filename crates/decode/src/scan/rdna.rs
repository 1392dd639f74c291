//! Deals the tokens of gfx10 and later. Each slot has one list, in which an `INST`'s code is its opcode.

use std::hint::select_unpredictable;

use wavetap_core::{Cycle, Generation};

use super::Cursor;
use super::chunk::{Chunk, Kept, Place, Task, is_dealt, only_passes_time};
use super::nibbles::{self, Lane, RUN, Scanned};
use super::round::{Deal, Turn};
use crate::cpu::accelerated;
use crate::engine::leaps::LONGEST_SILENCE_OF_WAVES;
use crate::token::{self, Bytes, Field, Format, Jump, Token, TokenKind, ready_comes_late, recent_valu};
use crate::waves::rdna_opcode::{self as opcode, VALU_TOKEN};

/// The list of the neighbouring SIMD's instructions, behind those of the slots.
pub const OTHER_SIMD: usize = 32;

/// The codes of the tokens that are no `INST` or `VALU`.
pub mod wait_code {
    pub const IMMEDIATE: u32 = super::VALU_TOKEN as u32 + 1;
    pub const READY: u32 = IMMEDIATE + 1;
}

/// The first bits of the common tokens, which are the same from gfx10 on.
mod prefix {
    pub const INST: u64 = 0b010;
    pub const VALU: u64 = 0b011;
    pub const IMMEDIATE: u64 = 0b1101;
    pub const IMMEDIATE_MASK: u64 = 0b00100;
    /// `INST` and `VALU` agree in these bits, and differ in the other.
    pub const INST_OR_VALU_BITS: u64 = 0b110;
    pub const VALU_BIT: u64 = INST ^ VALU;
    /// `IMMEDIATE_MASK` and `READY` agree in the first nibble, and differ in the next bit.
    pub const NIBBLE: u64 = 0b1111;
    pub const READY_BIT: u64 = 0b10000;
}

/// A `NEW_PC` has up to 72 bits. It is repacked behind the prefix of a `NOP`, since none is ever kept.
fn repacked(token: &Token) -> u64 {
    let field = |field| token.field(field).unwrap_or(0);
    if token.kind() == TokenKind::NewPc {
        field(Field::Pc) << 9 | field(Field::Slot) << 4
    } else {
        token.first_bits()
    }
}

/// The slot and the GPU address of a repacked `NEW_PC`.
pub fn new_pc(bits: u64) -> (usize, u64) {
    (bits as usize >> 4 & 31, (bits >> 9) * 4)
}

/// Scans one or two chunks, each from its place up to its boundary.
pub fn scan(bytes: Bytes<'_>, first: &mut Task<'_>, second: Option<&mut Task<'_>>) {
    let steps = nibbles::steps(first.place.reader.format);
    let (mut first, mut second) = (Dealer::new(first, bytes), second.map(|task| Dealer::new(task, bytes)));
    accelerated(
        #[inline(always)]
        || {
            while let Some(second) = second.as_mut().filter(|second| !first.is_done && !second.is_done) {
                match nibbles::scan(steps, bytes.held, [&mut first.lane, &mut second.lane]) {
                    0 => first.take_next(bytes),
                    _ => second.take_next(bytes),
                }
            }
            for dealer in [&mut first].into_iter().chain(&mut second) {
                while !dealer.is_done {
                    nibbles::scan(steps, bytes.held, [&mut dealer.lane]);
                    dealer.take_next(bytes);
                }
            }
        },
    );
}

/// Which token comes next is as good as random, and more than half only pass time. So the common ones are
/// gathered in a run without a branch, and dealt in a pass of their own.
struct Dealer<'a> {
    chunk: &'a mut Chunk,
    place: &'a mut Place,
    boundary: u64,
    lane: Lane,
    /// The tokens at the run's start that were left over from the run before.
    held: usize,
    /// That of the run's first token.
    turn: Turn,
    /// A rare token has a stand-in in the run. So many of the chunk's have had their turn.
    rare_dealt: usize,
    of_other_simd: [bool; VALU_TOKEN + 1],
    is_done: bool,
}

impl<'a> Dealer<'a> {
    fn new(task: &'a mut Task<'_>, bytes: Bytes<'_>) -> Self {
        let Task { ref mut chunk, ref mut place, boundary } = *task;
        let lane = Lane::new(Cursor::of(&place.reader, bytes, Cycle(0)), bytes.before(boundary).held.len());
        // No token is shorter than a nibble, so turns stay below those of the next chunk.
        let turn = lane.cursor.position as Turn / 4 + 1;
        let of_other_simd = opcode::of_other_simd(place.reader.format.generation);
        let mut dealer = Self {
            chunk,
            place,
            boundary,
            lane,
            held: 0,
            turn,
            rare_dealt: 0,
            of_other_simd,
            is_done: false,
        };
        if dealer.place.reader.in_extension {
            dealer.take_next(bytes);
        }
        dealer
    }

    /// Takes the token that the fast loop has left, and any that extend it.
    #[inline(never)]
    fn take_next(&mut self, bytes: Bytes<'_>) {
        self.lane.cursor.move_reader(&mut self.place.reader, bytes);
        loop {
            let is_open = !self.place.ends_chunk(bytes, self.boundary);
            let Some((token, jump)) =
                is_open.then(|| self.place.reader.read(bytes, self.lane.cursor.clock)).flatten()
            else {
                self.deal_run(None);
                (self.chunk.cycles, self.chunk.end_turn, self.is_done) =
                    (self.lane.cursor.clock.0, self.turn, true);
                return;
            };
            let clock = self.take(&token, jump);
            self.lane.cursor = Cursor::of(&self.place.reader, bytes, clock);
            if !self.place.reader.in_extension {
                return;
            }
        }
    }

    /// Returns the cycles since the last jump.
    #[inline(always)]
    fn take(&mut self, token: &Token, jump: Option<Jump>) -> Cycle {
        let time = token.time() + if let Some(Jump::By(cycles)) = jump { cycles } else { 0 };
        // A shorter gap is no leap, and a deal has room for it.
        if jump.is_some() && time.0 >= LONGEST_SILENCE_OF_WAVES {
            self.deal_run(None);
            self.chunk.rare.push(Kept {
                turn: self.turn,
                cycles: token.time().0,
                bits: repacked(token),
                jump,
            });
            (self.turn, self.rare_dealt) = (self.turn + 1, self.rare_dealt + 1);
            return Cycle(0);
        }
        let Lane { run, count, .. } = &mut self.lane;
        if is_dealt(token.kind()) {
            (run[*count], *count) =
                (Scanned { bits: token.first_bits() as u32, cycles: time.0 as i32 }, *count + 1);
        } else if !only_passes_time(token.kind()) {
            self.chunk.rare.push(Kept { turn: 0, cycles: time.0, bits: repacked(token), jump: None });
            (run[*count], *count) = (Scanned { bits: 0, cycles: time.0 as i32 }, *count + 1);
        }
        if self.lane.count >= RUN - RUN / 4 {
            self.deal_run(Some(time.0 as i32));
        }
        time
    }

    /// Holds back the tokens of the cycle that is still `open`, if a `READY` may yet have to go ahead of them.
    #[inline(never)]
    fn deal_run(&mut self, open: Option<i32>) {
        let (run, generation, mut held) =
            (&mut self.lane.run[..self.lane.count], self.place.reader.format.generation, 0);
        if ready_comes_late(generation) {
            put_ready_tokens_first(run, self.held);
            held = run.iter().rev().take(RUN / 8).take_while(|token| Some(token.cycles) == open).count();
        }
        let count = self.lane.count - held;
        // One copy of the loop per layout, so that its fields are constants.
        accelerated(
            #[inline(always)]
            || match generation {
                Generation::Gfx1250 => self.deal_as(&token::GFX1250, count),
                Generation::Gfx12 => self.deal_as(&token::GFX12, count),
                Generation::Gfx10 | Generation::Gfx11 => self.deal_as(&token::GFX11, count),
                _ => self.deal_in_any_format(count),
            },
        );
        self.lane.run.copy_within(count..self.lane.count, 0);
        (self.lane.count, self.held, self.turn) = (held, held, self.turn + count as Turn);
    }

    #[cold]
    fn deal_in_any_format(&mut self, count: usize) {
        self.deal_as(self.place.reader.format, count);
    }

    #[inline(always)]
    fn deal_as(&mut self, format: &'static Format, count: usize) {
        let [inst, valu, immediate, masked] =
            [prefix::INST, prefix::VALU, prefix::IMMEDIATE, prefix::IMMEDIATE_MASK]
                .map(|first_bits| format.layout(first_bits));
        let (lists, of_other_simd) = (&mut self.chunk.lists, &self.of_other_simd);
        for (turn, token) in (self.turn..).zip(&self.lane.run[..count]) {
            let (bits, deal) = (u64::from(token.bits), |code| Deal::new(token.cycles, turn, code));
            if bits & prefix::INST_OR_VALU_BITS == prefix::INST {
                let is_valu = bits & prefix::VALU_BIT != 0;
                let number = inst.field(Field::Opcode).of(bits);
                let inst_slot = inst.field(Field::Slot).of(bits) as usize;
                let slot = match format.generation {
                    Generation::Gfx1250 if is_valu => {
                        self.place.recent.take(recent_valu(valu.field(Field::Code).of(bits)).0)
                    }
                    Generation::Gfx1250 if opcode::RECENT_VALU.contains(&(number % opcode::LOW_OPCODES)) => {
                        self.place.recent.touch(inst_slot as u8);
                        inst_slot
                    }
                    _ => select_unpredictable(is_valu, valu.field(Field::Slot).of(bits) as usize, inst_slot),
                };
                let number = select_unpredictable(is_valu, VALU_TOKEN, number as usize);
                lists[select_unpredictable(of_other_simd[number], OTHER_SIMD, slot % OTHER_SIMD)]
                    .push(deal(number as u32));
            } else if bits & prefix::NIBBLE == prefix::IMMEDIATE_MASK {
                let code = wait_code::IMMEDIATE + u32::from(bits & prefix::READY_BIT != 0);
                let mut slots = masked.field(Field::Slots).of(bits);
                while slots != 0 {
                    lists[slots.trailing_zeros() as usize].push(deal(code));
                    slots &= slots - 1;
                }
            } else if bits & prefix::NIBBLE == prefix::IMMEDIATE {
                lists[immediate.field(Field::Slot).of(bits) as usize].push(deal(wait_code::IMMEDIATE));
            } else {
                self.chunk.rare[self.rare_dealt].turn = turn;
                self.rare_dealt += 1;
            }
        }
    }
}

/// Dates each `READY` from `first` on a cycle back, ahead of the other tokens of its cycle.
fn put_ready_tokens_first(run: &mut [Scanned], first: usize) {
    const READY_BITS: u64 = prefix::NIBBLE | prefix::READY_BIT;
    for index in first..run.len() {
        let token = run[index];
        if u64::from(token.bits) & READY_BITS == prefix::IMMEDIATE_MASK | prefix::READY_BIT {
            let mut place = index;
            while place > 0 && run[place - 1].cycles >= token.cycles {
                run[place] = run[place - 1];
                place -= 1;
            }
            run[place] = Scanned { cycles: token.cycles - 1, ..token };
        }
    }
}
