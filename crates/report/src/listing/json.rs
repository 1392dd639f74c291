use std::borrow::Cow;
use std::io::{self, Write};

use serde::{Serialize, Serializer};
use wavetap_codeobj::{Frame, KernelMetadata};
use wavetap_core::{GpuAddress, Target};
use wavetap_disasm::BUILTIN;

use super::{Block, Listing, Row};

/// One JSON document for all the listings. Instructions are written as they are decoded.
pub fn write_json(out: &mut impl Write, listings: &[Listing]) -> io::Result<()> {
    crate::json::write(out, &Document { code_objects: listings.iter().map(Object::new).collect() })
}

#[derive(Serialize)]
struct Document<'a> {
    code_objects: Vec<Object<'a>>,
}

#[derive(Serialize)]
struct Object<'a> {
    file: Cow<'a, str>,
    target: Target,
    /// What printed the operands: `builtin`, or the path of a library.
    disassembler: Option<Cow<'a, str>>,
    functions: Vec<Function<'a>>,
}

impl<'a> Object<'a> {
    fn new(listing: &'a Listing) -> Self {
        let functions = listing.blocks.iter().map(|block| Function::new(listing, block)).collect();
        let disassembler = listing.disassembler.library().map(|library| library.to_string_lossy());
        let disassembler = disassembler.or(listing.has_operands().then_some(BUILTIN.into()));
        Self {
            file: listing.path.to_string_lossy(),
            target: listing.object.target(),
            disassembler,
            functions,
        }
    }
}

#[derive(Serialize)]
struct Function<'a> {
    symbol: Option<&'a str>,
    name: Option<Cow<'a, str>>,
    address: GpuAddress,
    size: usize,
    is_kernel: bool,
    resources: Option<Resources>,
    instructions: Instructions<'a>,
}

impl<'a> Function<'a> {
    fn new(listing: &'a Listing, block: &'a Block) -> Self {
        Self {
            symbol: block.function.map(|function| function.name.as_str()),
            name: block.function.map(|function| function.demangled()),
            address: GpuAddress(block.address),
            size: block.bytes.len(),
            is_kernel: block.function.is_some_and(|function| function.is_kernel),
            resources: listing.metadata(block).map(Resources::from),
            instructions: Instructions(listing, block),
        }
    }
}

#[derive(Serialize)]
struct Resources {
    wave_size: u32,
    vgprs: u32,
    agprs: u32,
    sgprs: u32,
    vgpr_spills: u32,
    sgpr_spills: u32,
    lds_bytes: u32,
    scratch_bytes: u32,
}

impl From<&KernelMetadata> for Resources {
    fn from(kernel: &KernelMetadata) -> Self {
        let &KernelMetadata {
            wave_size,
            vgprs,
            agprs,
            sgprs,
            vgpr_spills,
            sgpr_spills,
            lds_bytes,
            scratch_bytes,
            ..
        } = kernel;
        Self { wave_size, vgprs, agprs, sgprs, vgpr_spills, sgpr_spills, lds_bytes, scratch_bytes }
    }
}

struct Instructions<'a>(&'a Listing<'a>, &'a Block<'a>);

impl Serialize for Instructions<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.rows(self.1).map(Instruction::from))
    }
}

#[derive(Serialize)]
struct Instruction {
    address: GpuAddress,
    size: usize,
    bytes: String,
    mnemonic: Option<&'static str>,
    class: &'static str,
    text: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    branch_target: Option<GpuAddress>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    source: Vec<Source>,
}

impl From<Row<'_>> for Instruction {
    fn from(row: Row) -> Self {
        Self {
            address: GpuAddress(row.address),
            size: row.bytes.len(),
            bytes: row.bytes.iter().map(|byte| format!("{byte:02x}")).collect(),
            mnemonic: row.instruction.map(|instruction| instruction.mnemonic()),
            class: row.class(),
            branch_target: row.branch_target(),
            text: row.text,
            source: row.frames.into_iter().map(Source::from).collect(),
        }
    }
}

#[derive(Serialize)]
struct Source {
    function: Option<String>,
    file: Option<String>,
    line: Option<u32>,
    column: Option<u32>,
}

impl From<Frame> for Source {
    fn from(Frame { function, file, line, column, .. }: Frame) -> Self {
        Self { function, file, line, column }
    }
}
