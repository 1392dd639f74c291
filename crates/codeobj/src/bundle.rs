//! Clang offload bundles, which `hipcc --genco` writes: one code object for each GPU behind an index.

use std::ops::Range;

use wavetap_core::Target;

use crate::Error;
use crate::elf::range_in;

const MAGIC: &[u8] = b"__CLANG_OFFLOAD_BUNDLE__";

/// Where the code object is: the bundle's entry for `wanted` or its only one, or else the whole file.
pub(crate) fn unwrap(file: &[u8], wanted: Option<Target>) -> Result<Range<usize>, Error> {
    if !file.starts_with(MAGIC) {
        return Ok(0..file.len());
    }
    let entries = entries(file)?;
    let only = entries.first().filter(|_| entries.len() == 1);
    let chosen = entries.iter().find(|(target, _)| Some(*target) == wanted).or(only);
    chosen.map(|(_, range)| range.clone()).ok_or_else(|| Error::AmbiguousBundle {
        targets: Target::all()
            .filter(|it| entries.iter().any(|(target, _)| target == it))
            .map(Target::name)
            .collect(),
    })
}

fn entries(file: &[u8]) -> Result<Vec<(Target, Range<usize>)>, Error> {
    let mut index = Index { file, offset: MAGIC.len() };
    let mut entries = Vec::new();
    for _ in 0..index.number()? {
        let (offset, size, id_size) = (index.number()?, index.number()?, index.number()?);
        // The host's entry is empty, and names no GPU.
        if let Ok(target) = String::from_utf8_lossy(index.take(id_size)?).parse() {
            entries.push((target, range_in(file, "a bundled code object", offset, size)?));
        }
    }
    Ok(entries)
}

struct Index<'a> {
    file: &'a [u8],
    offset: usize,
}

impl<'a> Index<'a> {
    fn take(&mut self, size: u64) -> Result<&'a [u8], Error> {
        let range = range_in(self.file, "a field of the bundle's index", self.offset as u64, size)?;
        self.offset = range.end;
        Ok(&self.file[range])
    }

    fn number(&mut self) -> Result<u64, Error> {
        Ok(self.take(8)?.iter().rev().fold(0, |number, &byte| number << 8 | u64::from(byte)))
    }
}
