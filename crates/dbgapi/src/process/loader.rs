//! The runtime loader's list of code objects, which has the layout of the dynamic linker's `r_debug`.

use std::collections::BTreeSet;
use std::path::PathBuf;

use percent_encoding::percent_decode_str;
use serde::Serialize;
use wavetap_core::GpuAddress;
use wavetap_core::number::parse_integer;

use super::{Damage, Process, next_number};
use crate::memory::{Fields, ReadValue};
use crate::{Error, Memory, Region};

const CONSISTENT: u32 = 0;
const MOST_CODE_OBJECTS: usize = 1 << 15;
const LONGEST_URI: usize = 4096;

/// A code object that the runtime had loaded.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct LoadedCode {
    /// Its number, from 1 in the order of the list.
    pub id: u32,
    /// Where its ELF file is.
    pub uri: String,
    /// What is added to its ELF addresses.
    pub load_address: GpuAddress,
}

/// Where the ELF file of a code object is.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum CodeLocation {
    /// In the memory of the process.
    Memory(Region),
    /// In a file on the machine that the process ran on.
    File {
        /// The file.
        path: PathBuf,
        /// Where the code object starts in it.
        offset: u64,
        /// Its size, unless it runs to the end.
        size: Option<u64>,
    },
}

impl LoadedCode {
    /// What its URI says, if that can be understood.
    pub fn location(&self) -> Option<CodeLocation> {
        let (scheme, rest) = self.uri.split_once("://")?;
        let (path, range) = rest.split_once(['#', '?']).unwrap_or((rest, ""));
        let parameter = |name| range.split('&').find_map(|pair| parse_integer(pair.strip_prefix(name)?));
        let (offset, size) = (parameter("offset="), parameter("size="));
        match scheme {
            "memory" => Some(CodeLocation::Memory(Region { address: GpuAddress(offset?), size: size? })),
            "file" => Some(CodeLocation::File {
                path: percent_decode_str(path).decode_utf8_lossy().as_ref().into(),
                offset: offset.unwrap_or(0),
                size: size.filter(|&size| size > 0),
            }),
            _ => None,
        }
    }
}

impl Process {
    pub(super) fn add_code_objects(&mut self, r_debug: GpuAddress, memory: &impl Memory) {
        if let Err(error) = self.follow_list(r_debug, memory) {
            self.damage.push(Damage::CodeListMissing(error));
        }
    }

    fn follow_list(&mut self, r_debug: GpuAddress, memory: &impl Memory) -> Result<(), Error> {
        let header: [u8; 28] = memory.array(r_debug)?;
        let mut fields = Fields(&header);
        let mut node = fields.skip(8).address();
        if fields.skip(8).u32() != CONSISTENT {
            self.damage.push(Damage::CodeListChanging);
            return Ok(());
        }
        let mut seen = BTreeSet::new();
        while node.0 != 0 {
            if !seen.insert(node) || seen.len() > MOST_CODE_OBJECTS {
                self.damage.push(Damage::CodeListEndless { address: node });
                break;
            }
            let entry: [u8; 32] = memory.array(node)?;
            let mut fields = Fields(&entry);
            let (load_address, uri) = (fields.address(), read_text(memory, fields.address()));
            self.code_objects.push(LoadedCode { id: next_number(&self.code_objects), uri, load_address });
            node = fields.skip(8).address();
        }
        Ok(())
    }
}

fn read_text(memory: &impl Memory, address: GpuAddress) -> String {
    let mut bytes = [0; LONGEST_URI];
    let size = memory.read_some(address, &mut bytes);
    String::from_utf8_lossy(bytes[..size].split(|&byte| byte == 0).next().unwrap_or_default()).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn location(uri: &str) -> Option<CodeLocation> {
        LoadedCode { id: 1, uri: uri.to_owned(), load_address: GpuAddress(0) }.location()
    }

    #[test]
    fn uris_name_memory_or_part_of_a_file() {
        let region = Region { address: GpuAddress(0x20), size: 9 };
        assert_eq!(location("memory://7#offset=0x20&size=9"), Some(CodeLocation::Memory(region)));
        let file = |offset, size| Some(CodeLocation::File { path: "/a b".into(), offset, size });
        assert_eq!(location("file:///a%20b#offset=4096&size=0x10"), file(4096, Some(16)));
        assert_eq!(location("file:///a%20b"), file(0, None));
        assert_eq!(location("memory://7"), None);
    }
}
