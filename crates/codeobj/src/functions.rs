//! Functions and kernels, from the symbol table.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashSet};
use std::ops::Range;

use object::LittleEndian as Le;
use object::elf::{self, Sym64};

use crate::demangle;
use crate::elf::{Elf, Section};

/// Names may share their bytes, so a small file could otherwise name gigabytes. Real ones stay below 1.
const NAME_BYTES_PER_FILE_BYTE: usize = 4;

/// A kernel or a device function.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Function {
    /// Its symbol, still mangled.
    pub name: String,
    /// The address of its first instruction.
    pub address: u64,
    /// Its length in bytes. A symbol without a size reaches to the next function or its section's end.
    pub size: u64,
    /// Whether it can be dispatched.
    pub is_kernel: bool,
}

impl Function {
    /// Its name as the source has it.
    pub fn demangled(&self) -> Cow<'_, str> {
        demangle(&self.name)
    }

    /// The addresses of its code.
    pub fn addresses(&self) -> Range<u64> {
        self.address..self.address.saturating_add(self.size)
    }
}

/// Of several symbols at one address, the last counts.
pub(crate) fn read(elf: &Elf, file: &[u8]) -> Vec<Function> {
    let symbols = named_symbols(elf, file).unwrap_or_default();
    let kernels: HashSet<_> = symbols.iter().filter_map(|(name, _)| name.strip_suffix(b".kd")).collect();
    let mut by_address = BTreeMap::new();
    for &(name, symbol) in &symbols {
        // Assembly kernels often leave their symbol's type out.
        let is_kernel = kernels.contains(name) || (elf.is_pal && name.starts_with(b"_amdgpu_"));
        if let Some((address, section_end)) = place(elf, symbol)
            && (is_kernel || symbol.st_type() == elf::STT_FUNC)
        {
            let name = String::from_utf8_lossy(name).into_owned();
            let function = Function { name, address, size: symbol.st_size.get(Le), is_kernel };
            by_address.insert(address, (function, section_end));
        }
    }
    let mut next_address = u64::MAX;
    for (function, section_end) in by_address.values_mut().rev() {
        let room = next_address.min(*section_end) - function.address;
        function.size = if function.size == 0 { room } else { function.size.min(room) };
        next_address = function.address;
    }
    by_address.into_values().map(|(function, _)| function).collect()
}

/// A symbol's address and the end of its section, if it is in code.
fn place(elf: &Elf, symbol: &Sym64<Le>) -> Option<(u64, u64)> {
    let section = elf.sections.get(usize::from(symbol.st_shndx.get(Le))).filter(|it| it.is_code())?;
    let base = if elf.is_relocatable { section.address } else { 0 };
    let (address, end) = (base.checked_add(symbol.st_value.get(Le))?, section.end()?);
    (section.address..end).contains(&address).then_some((address, end))
}

fn named_symbols<'a>(elf: &Elf, file: &'a [u8]) -> Option<Vec<(&'a [u8], &'a Sym64<Le>)>> {
    let of_kind = |kind| elf.sections.iter().find(|it| it.kind == kind && !it.bytes(file).is_empty());
    let table: &Section = of_kind(elf::SHT_SYMTAB).or_else(|| of_kind(elf::SHT_DYNSYM))?;
    let symbols: &[Sym64<Le>] = object::slice_from_all_bytes(table.bytes(file)).ok()?;
    let names = elf.sections.get(table.link)?.bytes(file);
    let mut budget = file.len().saturating_mul(NAME_BYTES_PER_FILE_BYTE);
    let placed = symbols.iter().filter(|symbol| symbol.st_shndx.get(Le) != elf::SHN_ABS);
    let named = placed.map_while(|symbol| {
        let rest = names.get(symbol.st_name.get(Le) as usize..).unwrap_or_default();
        let name = std::ffi::CStr::from_bytes_until_nul(rest).map_or(rest, |name| name.to_bytes());
        budget = budget.checked_sub(name.len())?;
        Some((name, symbol))
    });
    Some(named.collect())
}
