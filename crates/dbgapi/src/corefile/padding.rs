//! Where the segments of a GPU core really are.
//!
//! The runtime rounds the offset of each memory segment up to 16. Some versions then leave out the
//! padding after the note: ROCm 7.2 in every file, and later ones when they write to a pipe. All memory
//! then lies a few bytes before where the headers say, and nothing in the headers shows it.

use object::LittleEndian as Le;
use object::elf::{self, ProgramHeader64};
use object::read::elf::ProgramHeader as _;

use super::mapped::MappedFile;

const ALIGNMENT: u64 = 16;

/// By how many bytes the memory segments lie before their stated offsets.
pub(super) fn missing(map: &MappedFile, headers: &[ProgramHeader64<Le>]) -> u64 {
    let [note, first, ..] = headers else { return 0 };
    let note_end = end(note);
    let padding = first.p_offset(Le).wrapping_sub(note_end);
    if note.p_type(Le) != elf::PT_NOTE
        || !(1..ALIGNMENT).contains(&padding)
        || !first.p_offset(Le).is_multiple_of(ALIGNMENT)
    {
        return 0;
    }
    let loads = || headers.iter().filter(|header| header.p_type(Le) == elf::PT_LOAD);
    let stated_end = loads().map(end).max().unwrap_or(0);
    let has_data = |offset| map.bytes(offset, padding as usize).iter().any(|&byte| byte != 0);
    // Loaded code starts its mapping with an ELF header.
    let has_code_at = |offset| map.bytes(offset, elf::ELFMAG.len()) == elf::ELFMAG;
    let by_code = || {
        loads().map(|header| header.p_offset(Le)).find_map(|stated| {
            [0, padding].into_iter().find(|&shift| stated.checked_sub(shift).is_some_and(has_code_at))
        })
    };
    // A regular file has its stated size either way, as the runtime reserves the room first.
    let unpadded_end = stated_end.saturating_sub(padding);
    let by_ends = || if has_data(note_end) || map.len() == unpadded_end { padding } else { 0 };
    let missing = by_code().unwrap_or_else(by_ends);
    tracing::debug!("of {padding} bytes of padding after the note, {missing} are missing");
    missing
}

fn end(header: &ProgramHeader64<Le>) -> u64 {
    header.p_offset(Le).saturating_add(header.p_filesz(Le))
}
