//! Which instructions a listing has.

use std::collections::BTreeSet;
use std::path::Path;

use wavetap_core::Pc;
use wavetap_core::number::counted;
use wavetap_store::{KernelPattern, Program};

use crate::explain::{Explanation, Site, SourceLine};

/// A part of the code.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Scope {
    /// Every function that a traced wave ran.
    All,
    /// The loop of this index, from 0, with the loops inside it.
    Loop(usize),
    /// What was compiled from a source line, or inlined at it.
    Line {
        /// The last components of the file's path.
        file: String,
        /// The line, from 1.
        line: u32,
    },
    /// The functions that ran, or were inlined, and whose name matches as a kernel's does.
    Function(String),
}

/// Why a listing would be empty.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ScopeError {
    /// No traced instruction was matched to code.
    #[error("no traced instruction was matched to code")]
    NoCode,
    /// The traced waves ran only so many loops.
    #[error("there is no such loop; the traced waves ran {}", counted(*.0, "loop"))]
    NoSuchLoop(usize),
    /// The text is not `FILE:LINE`.
    #[error("expected a file and a line, such as gemm.py:151")]
    NotALine,
    /// The code has no source lines.
    #[error("the code has no line information")]
    NoLines,
    /// No instruction is from that line.
    #[error("no instruction comes from {file}:{line}; the dearest lines are {}", dearest.join(", "))]
    NoSuchLine {
        /// The file.
        file: String,
        /// The line.
        line: u32,
        /// A few lines that there are.
        dearest: Vec<String>,
    },
    /// No function has that name.
    #[error("no function that ran matches {name:?}; among those that did are {}", present.join(", "))]
    NoSuchFunction {
        /// The pattern.
        name: String,
        /// A few functions that there are.
        present: Vec<String>,
    },
}

/// So many alternatives are named in an error.
const SUGGESTED: usize = 5;

impl Scope {
    /// The line that `FILE:LINE` names.
    pub fn line(text: &str) -> Result<Self, ScopeError> {
        let parts = text.rsplit_once(':').filter(|(file, _)| !file.is_empty());
        let scope = parts
            .and_then(|(file, line)| Some(Self::Line { file: file.to_owned(), line: line.parse().ok()? }));
        scope.ok_or(ScopeError::NotALine)
    }

    pub(super) fn sites(
        &self,
        program: &Program,
        explanation: &Explanation,
    ) -> Result<Vec<Site>, ScopeError> {
        let all = whole_functions(program, explanation);
        if all.is_empty() {
            return Err(ScopeError::NoCode);
        }
        let chosen: Vec<Pc> = match self {
            Self::All => all.into_iter().collect(),
            Self::Loop(index) => {
                let found =
                    explanation.loops.get(*index).ok_or(ScopeError::NoSuchLoop(explanation.loops.len()))?;
                let is_inside = |pc: &&Pc| {
                    explanation
                        .instruction(**pc)
                        .is_none_or(|cost| explanation.loops_around(cost).any(|around| around == *index))
                };
                all.range(found.first.min(found.header.pc)..=found.last.max(found.header.pc))
                    .filter(is_inside)
                    .copied()
                    .collect()
            }
            Self::Line { file, line } => {
                let is_there = |frame: &wavetap_codeobj::Frame| {
                    frame.line == Some(*line) && frame.file.as_ref().is_some_and(|path| ends_with(path, file))
                };
                let chosen: Vec<_> =
                    all.into_iter().filter(|&pc| program.frames(pc).iter().any(is_there)).collect();
                let dearest: Vec<_> =
                    explanation.lines.iter().take(SUGGESTED).map(|cost| cost.source.to_string()).collect();
                match (chosen.is_empty(), dearest.is_empty()) {
                    (true, true) => return Err(ScopeError::NoLines),
                    (true, false) => {
                        return Err(ScopeError::NoSuchLine { file: file.clone(), line: *line, dearest });
                    }
                    (false, _) => chosen,
                }
            }
            Self::Function(name) => in_functions(name, &all, program)?,
        };
        Ok(chosen.into_iter().filter_map(|pc| site(pc, program, explanation)).collect())
    }
}

fn ends_with(path: &str, tail: &str) -> bool {
    let [path, tail] = [path, tail.trim_start_matches("./")].map(|text| text.replace('\\', "/"));
    Path::new(&path).ends_with(tail)
}

/// Each instruction that ran, and the rest of its function.
fn whole_functions(program: &Program, explanation: &Explanation) -> BTreeSet<Pc> {
    let mut all = BTreeSet::new();
    for pc in explanation.instructions.iter().map(|cost| cost.site.pc) {
        if all.insert(pc) {
            let others = program.function(pc).map(|function| program.instructions(&function));
            all.extend(others.into_iter().flatten().map(|operation| operation.pc));
        }
    }
    all
}

fn in_functions(name: &str, all: &BTreeSet<Pc>, program: &Program) -> Result<Vec<Pc>, ScopeError> {
    let (pattern, mut present) = (KernelPattern::new(name), BTreeSet::new());
    let mut function = None;
    let mut matches = |&pc: &Pc| {
        if !function.as_ref().is_some_and(|function: &wavetap_store::Function| function.contains(pc)) {
            function = program.function(pc);
        }
        let inlined = program.frames(pc).into_iter().filter_map(|frame| frame.function);
        let names: Vec<String> =
            function.iter().map(|function| function.name.clone()).chain(inlined).collect();
        present.extend(names.first().map(|name| wavetap_codeobj::short_name(name)));
        names
            .iter()
            .chain(function.as_ref().map(|function| &function.symbol))
            .any(|name| pattern.matches(name))
    };
    let chosen: Vec<Pc> = all.iter().copied().filter(|pc| matches(pc)).collect();
    if chosen.is_empty() {
        let present = present.into_iter().take(SUGGESTED).collect();
        return Err(ScopeError::NoSuchFunction { name: name.to_owned(), present });
    }
    Ok(chosen)
}

fn site(pc: Pc, program: &Program, explanation: &Explanation) -> Option<Site> {
    if let Some(cost) = explanation.instruction(pc) {
        return Some(cost.site.clone());
    }
    let source = program
        .frames(pc)
        .into_iter()
        .next()
        .and_then(|frame| Some(SourceLine { file: frame.file?, line: frame.line? }));
    Some(Site::new(program, pc, program.text(pc)?, source))
}
