//! Names a kernel from the ELF image that the runtime has loaded into GPU memory.

use crate::memory::{Fault, PAGE_BYTES, View};

const ELF_MAGIC: u32 = u32::from_le_bytes(*b"\x7fELF");
const PROGRAM_HEADER_BYTES: u64 = 56;
const SYMBOL_BYTES: u64 = 24;
const PT_DYNAMIC: u32 = 2;
const DT_HASH: u64 = 4;
const DT_STRTAB: u64 = 5;
const DT_SYMTAB: u64 = 6;

/// The name of the kernel with this descriptor, if it belongs to a code object.
pub fn kernel_name(memory: View<'_>, descriptor: u64) -> Result<Option<String>, Fault> {
    // Unlike the runtime's list of code objects, the image cannot change under us while its kernel runs.
    let pages = memory.allocation_start(descriptor)?.div_ceil(PAGE_BYTES)..=descriptor / PAGE_BYTES;
    let base = pages.rev().map(|page| page * PAGE_BYTES).find(|&page| memory.read(page) == Ok(ELF_MAGIC));
    Ok(base.and_then(|base| Image { memory, base }.kernel_at(descriptor - base)))
}

struct Image<'a> {
    memory: View<'a>,
    base: u64,
}

impl Image<'_> {
    fn kernel_at(&self, address: u64) -> Option<String> {
        let (symbols, strings) = (self.dynamic(DT_SYMTAB)?, self.dynamic(DT_STRTAB)?);
        let count = self.word(self.dynamic(DT_HASH)? + 4)?;
        (0..u64::from(count))
            .map(|index| symbols + index * SYMBOL_BYTES)
            .filter(|symbol| self.long(symbol + 8) == Some(address))
            .filter_map(|symbol| Some(self.string(strings + u64::from(self.word(symbol)?))))
            .find_map(|name| name.strip_suffix(".kd").map(str::to_owned))
    }

    fn dynamic(&self, tag: u64) -> Option<u64> {
        let (headers, count) = (self.long(32)?, self.word(56)? & 0xffff);
        let mut headers = (0..u64::from(count)).map(|index| headers + index * PROGRAM_HEADER_BYTES);
        let table = self.long(headers.find(|&header| self.word(header) == Some(PT_DYNAMIC))? + 16)?;
        let mut entries =
            (table..).step_by(16).take_while(|&entry| self.long(entry).is_some_and(|tag| tag != 0));
        self.long(entries.find(|&entry| self.long(entry) == Some(tag))? + 8)
    }

    fn string(&self, at: u64) -> String {
        let bytes = (self.base + at..).map_while(|address| self.memory.read::<u8>(address).ok());
        bytes.take_while(|&byte| byte != 0).map(char::from).collect()
    }

    fn word(&self, at: u64) -> Option<u32> {
        self.memory.read(self.base.checked_add(at)?).ok()
    }

    fn long(&self, at: u64) -> Option<u64> {
        self.memory.read(self.base.checked_add(at)?).ok()
    }
}
