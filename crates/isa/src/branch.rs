//! Targets of direct branches and calls.

use std::borrow::Cow;

use crate::{Class, Encoding, Instruction, last_number, mnemonic_of, number_in, starts_with_any};

/// Where a direct branch or call at `address` leads, from text such as `s_cbranch_scc1 65521`.
///
/// `None` for other instructions, and where the target is a label or a register.
pub fn branch_target_of_text(text: &str, address: u64) -> Option<u64> {
    let direct = ["s_branch", "s_cbranch_", "s_call_", "s_subvector_loop_"];
    let indirect = ["s_cbranch_join", "s_cbranch_g_fork"];
    let mnemonic = mnemonic_of(text);
    if !starts_with_any(mnemonic, &direct) || starts_with_any(mnemonic, &indirect) {
        return None;
    }
    Some(relative(address, last_number(text)? as i16))
}

/// The text of an instruction at `address`, in which a direct branch or call shows where it leads:
/// `s_cbranch_scc1 0x1a08` for LLVM's `s_cbranch_scc1 65521`. Other text stays as it is.
pub fn text_with_branch_target(text: &str, address: u64) -> Cow<'_, str> {
    let split = text.trim_end().rsplit_once(' ').filter(|(_, offset)| number_in(offset).is_some());
    match split.and_then(|(start, _)| Some((start, branch_target_of_text(text, address)?))) {
        Some((start, target)) => format!("{start} {target:#x}").into(),
        None => text.into(),
    }
}

pub(crate) fn target(instruction: &Instruction, address: u64) -> Option<u64> {
    match (instruction.encoding(), instruction.class()) {
        (Encoding::Sopp | Encoding::Sopk, Class::Branch | Class::ConditionalBranch | Class::Call) => {
            Some(relative(address, instruction.bits(0, 16) as i16))
        }
        (Encoding::Sop1, Class::Jump) if instruction.mnemonic() == "s_add_pc_i64" => {
            long_jump(instruction, address)
        }
        _ => None,
    }
}

fn relative(address: u64, dwords: i16) -> u64 {
    address.wrapping_add_signed(4 + 4 * i64::from(dwords))
}

/// gfx1250 jumps far by adding a literal number of bytes to the next instruction's address.
fn long_jump(instruction: &Instruction, address: u64) -> Option<u64> {
    let [_, low, high] = instruction.words();
    let bytes = match instruction.size() {
        8 => i64::from(low as i32),
        12 => i64::from(high) << 32 | i64::from(low),
        _ => return None,
    };
    Some(address.wrapping_add(instruction.size() as u64).wrapping_add_signed(bytes))
}
