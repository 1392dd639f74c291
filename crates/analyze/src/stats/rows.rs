//! Groups and ranks the totals.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use wavetap_codeobj::Frame;
use wavetap_core::Pc;
use wavetap_decode::Category;
use wavetap_store::Program;

use super::{Cost, Stats};

/// What one row stands for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Grouping {
    /// An instruction of the program.
    #[default]
    Instruction,
    /// A source line; the innermost one where code was inlined.
    Line,
    /// A kernel, with the functions that it calls.
    Kernel,
    /// A mnemonic.
    Opcode,
}

/// What a [`Row`] is the cost of.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Subject {
    /// The instruction at this PC.
    Instruction(Pc),
    /// The instructions of a source line, as `path:line`, or those without one.
    Line(Option<String>),
    /// The kernel of this name.
    Kernel(String),
    /// The instructions with this mnemonic.
    Opcode(String),
    /// Executions of this category that have no PC.
    Unmatched(Category),
}

impl Subject {
    /// What a table calls it.
    pub fn label(&self, program: &Program) -> String {
        match self {
            Self::Instruction(pc) => program.text(*pc).unwrap_or_default(),
            Self::Line(None) => "(no line info)".to_owned(),
            Self::Line(Some(text)) | Self::Kernel(text) | Self::Opcode(text) => text.clone(),
            Self::Unmatched(category) => format!("(unmatched {})", category_name(*category)),
        }
    }
}

/// One line of a ranking.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Row {
    /// Whose cost it is.
    pub subject: Subject,
    /// The cost.
    pub cost: Cost,
}

impl Row {
    /// Sums the costs of equal subjects, and ranks them by [`Cost::cycles`], the highest first.
    pub fn ranked(costs: impl IntoIterator<Item = (Subject, Cost)>) -> Vec<Self> {
        let mut sums = BTreeMap::<Subject, Cost>::new();
        for (subject, cost) in costs {
            *sums.entry(subject).or_default() += cost;
        }
        let mut rows: Vec<Self> = sums.into_iter().map(|(subject, cost)| Self { subject, cost }).collect();
        rows.sort_by_key(|row| Reverse(row.cost.cycles()));
        rows
    }
}

impl Stats {
    /// The costs in groups, the highest first. They add up to [`total`](Self::total).
    pub fn rows(&self, grouping: Grouping, program: &Program) -> Vec<Row> {
        let subject: &dyn Fn(Pc) -> Subject = match grouping {
            Grouping::Instruction => &Subject::Instruction,
            Grouping::Line => &|pc| Subject::Line(program.frames(pc).first().and_then(source_of)),
            Grouping::Opcode => &|pc| {
                Subject::Opcode(
                    program.instruction(pc).map_or("unknown".into(), |found| found.mnemonic.into()),
                )
            },
            Grouping::Kernel => {
                let kernels = self.kernels.iter();
                return Row::ranked(kernels.map(|run| (Subject::Kernel(run.kernel.name.clone()), run.cost)));
            }
        };
        let matched = self.instructions.iter().map(|(&pc, instruction)| (subject(pc), instruction.cost));
        let unmatched = self.unmatched.iter().map(|(&category, &cost)| (Subject::Unmatched(category), cost));
        Row::ranked(matched.chain(unmatched))
    }
}

/// A frame as `path:line`. Line 0 is code of that file that the compiler merged or made up.
pub fn source_of(frame: &Frame) -> Option<String> {
    Some(format!("{}:{}", frame.file.as_ref()?, frame.line.unwrap_or(0)))
}

/// A short lower-case name, such as `valu` or `branch_taken`.
pub fn category_name(category: Category) -> &'static str {
    match category {
        Category::Smem => "smem",
        Category::Salu => "salu",
        Category::Vmem => "vmem",
        Category::Flat => "flat",
        Category::Lds => "lds",
        Category::Valu => "valu",
        Category::Jump => "branch_taken",
        Category::Next => "branch_not_taken",
        Category::Immediate => "wait_or_nop",
        Category::Context => "trap",
        Category::Message => "message",
        Category::Bvh => "bvh",
        _ => "unknown",
    }
}
