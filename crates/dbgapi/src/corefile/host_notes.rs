//! What Linux's notes in a host core say of the process.

use crate::memory::Fields;

/// Every mapping of device memory is one of these files.
const RENDER_NODE: &[u8] = b"/dev/dri/renderD";
/// A mapping's start, end and offset in `NT_FILE`.
const FILE_ENTRY_SIZE: usize = 24;

/// The process id and command line in a 64-bit `elf_prpsinfo`.
pub(super) fn process_info(note: &[u8]) -> (Option<u32>, Option<String>) {
    let pid = Fields(note).skip(24).u32();
    let arguments = note.get(56..).and_then(|text| text.split(|&byte| byte == 0).next()).unwrap_or_default();
    let command = String::from_utf8_lossy(arguments).trim().to_owned();
    ((pid != 0).then_some(pid), (!command.is_empty()).then_some(command))
}

/// Where the mappings of device memory start, from the list of mapped files.
pub(super) fn device_mappings(note: &[u8]) -> Vec<u64> {
    let mut fields = Fields(note);
    let (count, _page_size) = (fields.u64(), fields.u64());
    let size = usize::try_from(count).ok().and_then(|count| count.checked_mul(FILE_ENTRY_SIZE));
    let (entries, names) = size.and_then(|size| fields.0.split_at_checked(size)).unwrap_or_default();
    let files = entries.chunks(FILE_ENTRY_SIZE).zip(names.split(|&byte| byte == 0));
    files.filter(|(_, name)| name.starts_with(RENDER_NODE)).map(|(entry, _)| Fields(entry).u64()).collect()
}
