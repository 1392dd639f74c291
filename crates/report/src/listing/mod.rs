//! The disassembly of code objects, with each kernel's resources and each instruction's source.

mod json;
mod text;

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use wavetap_codeobj::{CodeObject, CodeSection, Frame, Function, KernelMetadata};
use wavetap_core::GpuAddress;
use wavetap_disasm::Disassembler;
use wavetap_isa::Instruction;

pub use self::json::write_json;
pub use self::text::{write_functions, write_text};
use crate::csv;

/// A code object, and the parts of it to show.
#[derive(Debug)]
pub struct Listing<'a> {
    path: PathBuf,
    object: &'a CodeObject,
    disassembler: Disassembler,
    blocks: Vec<Block<'a>>,
    limit: usize,
}

/// A function, or code that no symbol covers.
#[derive(Debug)]
struct Block<'a> {
    function: Option<&'a Function>,
    address: u64,
    bytes: &'a [u8],
}

/// One instruction, or one dword that is none.
struct Row<'a> {
    address: u64,
    bytes: &'a [u8],
    instruction: Option<Instruction>,
    text: String,
    frames: Vec<Frame>,
}

impl<'a> Listing<'a> {
    /// All the code of `object` but the padding between its functions. `path` is its name in the output.
    pub fn new(path: &Path, object: &'a CodeObject, disassembler: Disassembler) -> Self {
        let blocks = object.code_sections().flat_map(|section| blocks(object, section)).collect();
        Self { path: path.to_owned(), object, disassembler, blocks, limit: usize::MAX }
    }

    /// Keeps the functions whose symbol or demangled name is wanted.
    pub fn only(mut self, is_wanted: impl Fn(&str) -> bool) -> Self {
        let wanted = |function: &Function| is_wanted(&function.name) || is_wanted(&function.demangled());
        self.blocks.retain(|block| block.function.is_some_and(wanted));
        self
    }

    /// Shows at most this many instructions of each function.
    pub fn top(self, limit: usize) -> Self {
        Self { limit, ..self }
    }

    /// Whether there is no code to show.
    pub fn is_empty(&self) -> bool {
        self.blocks.is_empty()
    }

    /// Whether operands are shown, and not raw dwords.
    pub fn has_operands(&self) -> bool {
        self.disassembler.has_operands()
    }

    /// Whether [`write_functions`] leaves some out, as there are more than [`top`](Self::top).
    pub fn omits_functions(&self) -> bool {
        self.blocks.len() > self.limit
    }

    /// Whether some function has more instructions than [`top`](Self::top).
    pub fn omits_instructions(&self) -> bool {
        let is_cut = |block: &Block| {
            wavetap_isa::instructions(self.object.target(), block.bytes).nth(self.limit).is_some()
        };
        self.limit < usize::MAX && self.blocks.iter().any(is_cut)
    }

    /// What prints its instructions.
    pub fn disassembler(&self) -> &Disassembler {
        &self.disassembler
    }

    fn metadata(&self, block: &Block) -> Option<&'a KernelMetadata> {
        self.object.kernel_metadata(&block.function?.name)
    }

    fn instruction_count(&self, block: &Block) -> usize {
        wavetap_isa::instructions(self.object.target(), block.bytes).count()
    }

    fn rows(&self, block: &Block<'a>) -> impl Iterator<Item = Row<'a>> {
        wavetap_isa::instructions(self.object.target(), block.bytes).take(self.limit).map(
            |(offset, decoded)| {
                let (address, rest) = (block.address + offset as u64, &block.bytes[offset..]);
                let size = decoded.map_or(rest.len().min(4), |instruction| instruction.size());
                let (text, frames) = (self.disassembler.text(rest), self.object.frames(address));
                Row { address, bytes: &rest[..size], instruction: decoded.ok(), text, frames }
            },
        )
    }
}

fn blocks<'a>(object: &'a CodeObject, section: CodeSection<'a>) -> Vec<Block<'a>> {
    let end = section.address + section.bytes.len() as u64;
    let block = |function, from: u64, to: u64| {
        let range = (from - section.address) as usize..(to.min(end) - section.address) as usize;
        Block { function, address: from, bytes: section.bytes.get(range).unwrap_or_default() }
    };
    let (mut blocks, mut next) = (Vec::new(), section.address);
    for function in object.functions().iter().filter(|it| (section.address..end).contains(&it.address)) {
        blocks.push(block(None, next, function.address));
        next = function.addresses().end;
        blocks.push(block(Some(function), function.address, next));
    }
    blocks.push(block(None, next, end));
    blocks.retain(|block| block.function.is_some() || !is_padding(object, block.bytes));
    blocks
}

fn is_padding(object: &CodeObject, bytes: &[u8]) -> bool {
    bytes.chunks(4).all(|dword| {
        let mnemonic = wavetap_isa::decode(object.target(), dword).map(|instruction| instruction.mnemonic());
        dword.iter().all(|&byte| byte == 0) || matches!(mnemonic, Ok("s_nop" | "s_code_end"))
    })
}

impl Row<'_> {
    fn branch_target(&self) -> Option<GpuAddress> {
        self.instruction?.branch_target(self.address).map(GpuAddress)
    }

    fn class(&self) -> &'static str {
        self.instruction.map_or("invalid", |instruction| instruction.class().name())
    }
}

/// Such as `gemm.hip:42`.
fn location(frame: &Frame) -> Option<String> {
    let file = frame.file.as_deref()?;
    Some(frame.line.map_or_else(|| file.to_owned(), |line| format!("{file}:{line}")))
}

/// One line for each instruction.
pub fn write_csv(out: &mut impl Write, listings: &[Listing]) -> io::Result<()> {
    writeln!(out, "file,function,address,size,class,instruction,source")?;
    for listing in listings {
        let path = listing.path.to_string_lossy();
        for block in &listing.blocks {
            let name = block.function.map_or("", |function| &function.name);
            let place = format!("{},{}", csv::Text(&path), csv::Text(name));
            for row in listing.rows(block) {
                let source = row.frames.first().and_then(location).unwrap_or_default();
                let (size, text, source) = (row.bytes.len(), csv::Text(&row.text), csv::Text(&source));
                writeln!(out, "{place},{:#x},{size},{},{text},{source}", row.address, row.class())?;
            }
        }
    }
    Ok(())
}
