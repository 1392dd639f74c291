//! The code behind a dispatch's PCs, from code objects or from a listing.

mod files;
mod objects;
mod sources;
mod text;

use std::borrow::Cow;
use std::path::PathBuf;
use std::sync::Arc;

use wavetap_codeobj::{Frame, KernelMetadata};
use wavetap_core::{Generation, Pc, Target};
use wavetap_decode::Line;
use wavetap_isa::{Access, Class, Instruction, WaitCounts};
use wavetap_unpack::plain_name;

pub(crate) use self::files::{CodeFile, CodeFiles, Outline};
pub(crate) use self::objects::Objects;
pub(crate) use self::sources::SourceCopies;
pub(crate) use self::text::{TextListing, TextRow};
use crate::Extent;

/// What the instruction at a PC does.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Operation {
    /// Where it is.
    pub pc: Pc,
    /// Its length in bytes.
    pub size: u64,
    /// Such as `s_waitcnt`.
    pub mnemonic: Cow<'static, str>,
    /// The kind of work.
    pub class: Class,
    /// What it does to memory.
    pub access: Option<Access>,
    /// What it waits for.
    pub wait_counts: WaitCounts,
    /// Where it leads, if it is a direct branch or call.
    pub branch_target: Option<Pc>,
    /// Its bits, unless it is known only as text.
    pub encoded: Option<Instruction>,
}

/// A kernel or a device function.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub struct Function {
    /// Its first instruction.
    pub start: Pc,
    /// Its length in bytes.
    pub size: u64,
    /// Its name in the symbol table.
    pub symbol: String,
    /// Its demangled name, or the symbol if that is not mangled.
    pub name: String,
}

impl Function {
    /// Whether `pc` lies within it.
    pub fn contains(&self, pc: Pc) -> bool {
        let offset = pc.address.checked_sub(self.start.address);
        pc.code_object == self.start.code_object && offset.is_some_and(|offset| offset < self.size)
    }
}

/// Answers questions about the PCs of one dispatch. A code object is opened when it is first asked about.
#[derive(Debug)]
pub struct Program {
    generation: Generation,
    target: Option<Target>,
    code: Code,
    source_copies: SourceCopies,
}

#[derive(Debug)]
enum Code {
    Objects(Objects),
    Text(Arc<TextListing>),
}

impl Program {
    pub(crate) fn of_objects(objects: Objects, target: Option<Target>) -> Self {
        Self {
            generation: objects.generation,
            target,
            code: Code::Objects(objects),
            source_copies: SourceCopies::default(),
        }
    }

    pub(crate) fn of_text(generation: Generation, target: Option<Target>, listing: Arc<TextListing>) -> Self {
        Self { generation, target, code: Code::Text(listing), source_copies: SourceCopies::default() }
    }

    pub(crate) fn with_source_copies(self, source_copies: SourceCopies) -> Self {
        Self { source_copies, ..self }
    }

    /// A program known only as disassembly. A row `; NAME` starts a function, and each instruction reaches
    /// to the next address.
    pub fn from_listing(
        generation: Generation,
        target: Option<Target>,
        rows: impl IntoIterator<Item = (Pc, impl Into<String>)>,
    ) -> Self {
        let rows =
            rows.into_iter().map(|(pc, text)| TextRow { pc, text: text.into(), source: String::new() });
        Self::of_text(generation, target, Arc::new(TextListing::new(rows)))
    }

    /// The family of the GPU that ran it.
    pub fn generation(&self) -> Generation {
        self.generation
    }

    /// The GPU that ran it, if the user or the capture's files say.
    pub fn target(&self) -> Option<Target> {
        self.target
    }

    /// The instruction at `pc`, whether or not a wave ran it.
    pub fn instruction(&self, pc: Pc) -> Option<Operation> {
        match &self.code {
            Code::Objects(objects) => objects.instruction(pc),
            Code::Text(listing) => listing.instruction(pc),
        }
    }

    /// All instructions of a function, in order. Words that are no instruction are stepped over.
    pub fn instructions(&self, function: &Function) -> Vec<Operation> {
        match &self.code {
            Code::Objects(objects) => objects.instructions(function),
            Code::Text(listing) => listing.instructions(function),
        }
    }

    /// The instruction at `pc` with its operands. The first call may load LLVM, so keep it for output.
    pub fn text(&self, pc: Pc) -> Option<String> {
        match &self.code {
            Code::Objects(objects) => objects.text(pc),
            Code::Text(listing) => listing.text(pc).map(str::to_owned),
        }
    }

    /// Loads the disassembler that [`text`](Self::text) will need, which a spare thread can do early.
    pub fn prepare_text(&self) {
        self.objects().into_iter().for_each(Objects::prepare_text);
    }

    /// The function around `pc`.
    pub fn function(&self, pc: Pc) -> Option<Function> {
        match &self.code {
            Code::Objects(objects) => objects.function(pc),
            Code::Text(listing) => listing.function(pc).cloned(),
        }
    }

    /// The registers, LDS and scratch of the kernel around `pc`. A listing does not have them.
    pub fn kernel(&self, pc: Pc) -> Option<&KernelMetadata> {
        self.objects()?.kernel(pc)
    }

    /// The source of the instruction at `pc`, then the calls that it was inlined into.
    pub fn frames(&self, pc: Pc) -> Vec<Frame> {
        match &self.code {
            Code::Objects(objects) => objects.frames(pc),
            Code::Text(listing) => listing.frames(pc),
        }
    }

    /// The copy of a source file that rocprofv3 put into its decoded output, or that lies in the capture's
    /// folder under its relative path.
    pub fn source_file(&self, file: &str) -> Option<Extent> {
        self.source_copies.find(file)
    }

    /// The path of a [`source_file`](Self::source_file), unless that is compressed or lies in an archive.
    pub fn source_copy(&self, file: &str) -> Option<PathBuf> {
        let is_plain = |copy: &Extent| copy.member().is_none() && plain_name(copy.path()) == copy.path();
        self.source_file(file).filter(is_plain).map(|copy| copy.path().to_owned())
    }

    /// The address that a disassembly of its code object gives the instruction at `pc`. It differs from the
    /// PC's own only for code that was placed by its load address.
    pub fn file_address(&self, pc: Pc) -> u64 {
        self.objects().and_then(|objects| objects.file(pc)).map_or(pc.address, |(_, address)| address)
    }

    pub(crate) fn line(&self, pc: Pc) -> Option<Line> {
        match &self.code {
            Code::Objects(objects) => objects.line(pc),
            Code::Text(listing) => listing.line(pc),
        }
    }

    pub(crate) fn objects(&self) -> Option<&Objects> {
        match &self.code {
            Code::Objects(objects) => Some(objects),
            Code::Text(_) => None,
        }
    }
}

fn demangled(symbol: &str) -> String {
    wavetap_codeobj::demangle(symbol).into_owned()
}
