//! What a gfx9 wave notes of each instruction: the tag of its latest token, with these bits added to the code.

use super::BEAT;
use super::opcode::OPCODES;
use crate::Category;
use crate::scan::Deal;

/// From here on, two bits: the instruction is a beat shorter if they and the rotation add up to 4 or more.
pub const TURNING_SHIFT: u32 = 5;
/// It is a wait. Such a one has no use for the turning bits.
pub const WAIT: u32 = 1 << 7;
/// It has its `INST`, and it issued at least a beat after the instruction before.
pub const PLAIN: u32 = 1 << 8;
/// It has been retried once.
pub const RETRIED: u32 = 1 << 9;
/// It is a wait that begins at its own time, whatever came before.
pub const ALONE: u32 = RETRIED;
/// It is a wait whose times are final, although a draft lies in front of it.
pub const TIMED: u32 = 1 << TURNING_SHIFT;

/// The tag and the longest duration of a draft whose `INST` came so many cycles after its issue.
pub fn identified(inst: Deal, delay: i64) -> (u32, i32) {
    let lag = OPCODES[inst.code() as usize % OPCODES.len()].lag;
    let extra = (delay - (i64::from(lag) & BEAT)).max(0);
    let turning = if extra > 0 { u32::from(lag & 3) << TURNING_SHIFT } else { 0 };
    (inst.tag() | turning, (extra + BEAT) as i32)
}

/// The cycles that a draft loses of its longest duration, at this place in the rotation.
#[inline(always)]
pub fn shortening(tag: u32, rotation: u8) -> i32 {
    ((tag >> TURNING_SHIFT & 3) + u32::from(rotation)) as i32 & BEAT as i32
}

/// Of a wait, or of a draft that has its `INST`.
#[inline(always)]
pub fn category(tag: u32) -> Category {
    const BY_LOW_BYTE: [Category; 256] = {
        let (mut table, mut byte) = ([Category::Immediate; _], 0);
        while byte < WAIT as usize {
            table[byte] = OPCODES[byte % OPCODES.len()].category;
            byte += 1;
        }
        table
    };
    BY_LOW_BYTE[usize::from(tag as u8)]
}
