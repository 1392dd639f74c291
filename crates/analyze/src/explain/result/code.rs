//! Results about places in the code.

use std::fmt;

use serde::Serialize;
use wavetap_core::{GpuAddress, Pc};
use wavetap_store::Program;

use super::{MatrixUse, Measures};
use crate::explain::{Cause, Causes, Cycles, Distribution, ratio};

/// A line of a source file. It prints without the file's folder.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct SourceLine {
    /// The path as the compiler recorded it.
    pub file: String,
    /// The line, from 1.
    pub line: u32,
}

impl SourceLine {
    /// The file's name, without its folder.
    pub fn file_name(&self) -> &str {
        self.file.rsplit(['/', '\\']).next().unwrap_or(&self.file)
    }
}

impl fmt::Display for SourceLine {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}:{}", self.file_name(), self.line)
    }
}

/// An instruction, and where it came from.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Site {
    /// Its address.
    #[serde(flatten)]
    pub pc: Pc,
    /// Its address in the code object's file, where `pc` is an address in GPU memory and so differs.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file_address: Option<GpuAddress>,
    /// Its disassembly.
    pub text: String,
    /// Its innermost source line.
    pub source: Option<SourceLine>,
}

impl Site {
    pub(crate) fn new(program: &Program, pc: Pc, text: String, source: Option<SourceLine>) -> Self {
        let file_address = Some(program.file_address(pc)).filter(|&address| address != pc.address);
        Self { pc, file_address: file_address.map(GpuAddress), text, source }
    }

    /// The first word of the disassembly.
    pub fn mnemonic(&self) -> &str {
        self.text.split(' ').next().unwrap_or_default()
    }

    /// The address that text shows, which is the one that `disasm` lists.
    pub fn address(&self) -> u64 {
        self.file_address.map_or(self.pc.address, |address| address.0)
    }

    /// The address, followed by the source line if there is one: `0x22c4 (gemm.py:151)`.
    pub fn place(&self) -> String {
        match &self.source {
            Some(source) => format!("{:#x} ({source})", self.address()),
            None => format!("{:#x}", self.address()),
        }
    }
}

/// An instruction that waits for memory: a counter wait, or the end of the program.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Wait {
    /// The instruction.
    #[serde(flatten)]
    pub site: Site,
    /// The innermost loop around it, as an index into the dispatch's loops.
    #[serde(rename = "loop")]
    pub in_loop: Option<usize>,
    /// How often it ran.
    pub hits: u64,
    /// The cycles spent waiting.
    #[serde(flatten)]
    pub cycles: Cycles,
    /// What most of them were spent on.
    pub cause: Cause,
    /// Every operation that it retired, the most blamed first.
    pub producers: Vec<Producer>,
    /// Whether it mostly waits for scratch, and so for every load before that too.
    pub drains_scratch: bool,
    /// Whether it mostly drains loads into LDS that the wait before it left in flight, and that nothing has read since.
    pub drains_newer_stage: bool,
    /// A higher count that would do for every user of its loads. Only waits that lose much are looked into.
    pub looser: Option<Looser>,
    /// The part of its cycles in which it was a wave's first wait for a vector load.
    #[serde(skip)]
    pub(crate) first_load_cycles: u64,
}

/// How far a wait could be loosened.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Looser {
    /// The count in the code.
    pub written: u8,
    /// The highest count that is correct, or none if a later wait covers every user.
    pub count: Option<u8>,
    /// The newest operation that it would still wait for.
    pub needed: Option<Pc>,
}

/// A memory operation that a wait retired.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Producer {
    /// The instruction.
    #[serde(flatten)]
    pub site: Site,
    /// What waiting for it counts as.
    pub cause: Cause,
    /// How often the wait retired it.
    pub retired: u64,
    /// How often it was the one that the wait was held up by.
    pub blamed: u64,
    /// The wait's cycles on those occasions.
    pub cycles: u64,
    /// Whether most of those cycles could equally belong to another operation that the wait retired.
    pub ambiguous: bool,
    /// The mean number of instructions from it to the wait. It is 1 if the wait comes next.
    pub distance_instructions: f64,
    /// The mean number of cycles from its issue to the start of the wait.
    pub distance_cycles: f64,
}

/// A loop of the control-flow graph.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Loop {
    /// The instruction at which an iteration starts.
    pub header: Site,
    /// The lowest address in it that ran.
    pub first: Pc,
    /// The highest address in it that ran.
    pub last: Pc,
    /// The source line of its backward branch, which is usually the loop statement.
    pub source: Option<SourceLine>,
    /// The loop around it, as an index into the dispatch's loops.
    pub parent: Option<usize>,
    /// The number of loops around it.
    pub depth: usize,
    /// The waves that entered it.
    pub waves: u64,
    /// How often it was entered.
    pub entries: u64,
    /// How often a wave passed its header.
    pub iterations: u64,
    /// Instructions executed in it, inner loops included.
    pub instructions: u64,
    /// The time from one iteration's start to the next, or to the exit.
    pub cycles_per_iteration: Distribution,
    /// How the time of the waves that entered it divides around it.
    pub phases: Phases,
    /// The cost of its instructions, inner loops included.
    pub causes: Causes,
    /// The use of the matrix unit, if it has matrix instructions.
    pub matrix: Option<MatrixUse>,
    /// What bounds it, and how it uses memory and LDS.
    pub measures: Measures,
}

impl Loop {
    /// The mean iterations from an entry to the exit.
    pub fn iterations_per_entry(&self) -> f64 {
        ratio(self.iterations, self.entries)
    }

    /// The mean instructions of an iteration, inner loops included.
    pub fn instructions_per_iteration(&self) -> f64 {
        ratio(self.instructions, self.iterations)
    }

    /// Whether it has a steady state, unlike a retry or a waterfall that is left after a pass or two.
    pub fn repeats(&self) -> bool {
        self.iterations > self.entries.saturating_mul(2)
    }
}

/// The lifetimes of the waves that entered a loop, cut at its entries and exits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Phases {
    /// Cycles before the first entry.
    pub prologue: u64,
    /// Cycles inside the loop, called functions included.
    #[serde(rename = "loop")]
    pub inside: u64,
    /// Cycles between an exit and the next entry.
    pub between: u64,
    /// Cycles after the last exit.
    pub epilogue: u64,
}

impl Phases {
    /// The sum of the four.
    pub fn total(&self) -> u64 {
        [self.inside, self.between, self.epilogue].into_iter().fold(self.prologue, u64::saturating_add)
    }
}

/// A barrier instruction.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Barrier {
    /// The instruction.
    #[serde(flatten)]
    pub site: Site,
    /// The innermost loop around it, as an index into the dispatch's loops.
    #[serde(rename = "loop")]
    pub in_loop: Option<usize>,
    /// How often a wave reached it.
    pub hits: u64,
    /// The cycles lost at it.
    #[serde(flatten)]
    pub cycles: Cycles,
    /// How often two or more traced waves were seen to meet at it.
    pub meetings: u64,
    /// The mean number of cycles from the first traced arrival to the last.
    pub arrival_spread: f64,
    /// Which traced wave came last, commonest first.
    pub last: Vec<LastArrival>,
    /// The instruction that did most to put the last wave behind the first, if one stands out.
    pub last_delayed_at: Option<Site>,
    /// Its cycles, by what the last wave did for longer than the first. [`Cause::Barrier`] is what is left after
    /// the last traced wave came.
    pub root_causes: Causes,
    /// The part of its cycles that goes back to waits for scratch.
    pub scratch_cycles: u64,
}

/// How often one wave of a workgroup was the last to reach a barrier.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct LastArrival {
    /// Its position among the workgroup's traced waves, in order of launch, from 0.
    pub wave: usize,
    /// The number of meetings at which it came last.
    pub times: u64,
}

/// A run of instructions that is entered only at its start and left only at its end.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Block {
    /// Its first instruction that ran.
    pub first: Pc,
    /// Its last instruction that ran.
    pub last: Pc,
    /// The innermost loop around it, as an index into the dispatch's loops.
    #[serde(rename = "loop")]
    pub in_loop: Option<usize>,
    /// The number of its instructions that ran.
    pub instructions: usize,
    /// How often it was entered.
    pub hits: u64,
    /// Their cost.
    pub causes: Causes,
}

/// The cost of one source line.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct LineCost {
    /// The line.
    #[serde(flatten)]
    pub source: SourceLine,
    /// The function that it is in.
    pub function: Option<String>,
    /// The cycles of the instructions that were compiled from the line itself.
    pub self_cycles: u64,
    /// Those, and the cycles of the functions that were inlined at it.
    pub inclusive_cycles: u64,
    /// Where the self cycles went.
    pub causes: Causes,
}

/// How much the code's line information says.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum LineInfo {
    /// It tells the instructions apart.
    Usable,
    /// Nine in ten of the instructions that ran are on a single line.
    OneLine,
    /// Most of the instructions that ran have no line.
    #[default]
    Missing,
}
