//! The opcodes of a gfx9 `INST` token.

use crate::Category;

pub const WRITES_PC: u64 = 7;
pub const TRAP: u64 = 29;
/// Opcodes 19 to 24 say that the latest instruction with one of these opcodes was retried.
const RETRIED: [u32; 6] = [0, 16, 2, 3, 4, 14];
const FIRST_RETRY: u64 = 19;

#[derive(Clone, Copy)]
pub struct Opcode {
    /// `None` for an issue that turns out to be no instruction.
    pub category: Category,
    /// Quarter cycles by which the token trails the instruction's end.
    pub lag: u8,
}

pub const OPCODES: [Opcode; 32] = {
    let mut table = [Opcode { category: Category::None, lag: 0 }; 32];
    let mut number = 0;
    while number < 32 {
        let (category, lag) = match number as u64 {
            0 | 16 => (Category::Smem, 5),
            1 | 17 => (Category::Salu, 5),
            2 | 3 => (Category::Vmem, 0),
            4 | 14 => (Category::Flat, 0),
            5 | 18 | 28 => (Category::Valu, 2),
            6 => (Category::Lds, 1),
            12 => (Category::Jump, 1),
            13 => (Category::Next, 1),
            15 => (Category::Message, 1),
            WRITES_PC => (Category::Salu, 0),
            TRAP => (Category::Context, 0),
            _ => (Category::None, 0),
        };
        table[number] = Opcode { category, lag };
        number += 1;
    }
    table
};

/// Whether it does more than name an instruction.
#[inline(always)]
pub fn is_special(number: u64) -> bool {
    const SPECIAL: u32 = {
        let (mut bits, mut number) = (1 << WRITES_PC | 1 << TRAP, 0);
        while number < OPCODES.len() {
            bits |= (matches!(OPCODES[number].category, Category::None) as u32) << number;
            number += 1;
        }
        bits
    };
    SPECIAL >> (number % 32) & 1 == 1
}

/// The opcode of the instruction that this one says was retried.
pub fn retried_by(number: u64) -> Option<u32> {
    RETRIED.get(number.checked_sub(FIRST_RETRY)? as usize).copied()
}

/// The first opcode of a category.
pub fn of(category: Category) -> Option<u64> {
    OPCODES.iter().position(|opcode| opcode.category == category).map(|number| number as u64)
}
