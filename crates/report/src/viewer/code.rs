//! The listing: the functions that ran, with the cost, source and links of each instruction.

use std::collections::{BTreeMap, HashMap};
use std::hash::Hash;
use std::iter;

use wavetap_analyze::explain::{Explanation, InstructionCost, line_carriers};
use wavetap_core::Pc;
use wavetap_isa::text_with_branch_target;
use wavetap_store::{Function, Program};

use super::causes;
use super::model::{Frame, Row, Wait};
use crate::sources::Wanted;

/// Once a listing has this many rows, it takes no more instructions that never ran.
const MAX_ROWS_WITH_COLD_CODE: usize = 50_000;

/// The rows of one dispatch's listing, in the order of their PCs.
pub(super) struct Code<'a> {
    program: &'a Program,
    lines: Vec<(Pc, Option<&'a InstructionCost>)>,
    headings: HashMap<Pc, String>,
    /// Instructions without a line, and those whose lines they count for.
    carriers: HashMap<Pc, Pc>,
}

/// The rows as the page has them, with the frames and files that they refer to.
pub(super) struct Listed {
    pub rows: Vec<Row>,
    pub frames: Vec<Frame>,
    pub files: Vec<Wanted>,
}

impl<'a> Code<'a> {
    pub fn new(program: &'a Program, explanation: &'a Explanation) -> Self {
        let ran = explanation.instructions.iter().map(|cost| (cost.site.pc, Some(cost)));
        let mut lines: BTreeMap<_, _> = ran.collect();
        let mut headings = HashMap::new();
        for function in functions_around(program, lines.keys().copied()) {
            let operations = program.instructions(&function);
            if lines.len() + operations.len() <= MAX_ROWS_WITH_COLD_CODE {
                for operation in operations {
                    lines.entry(operation.pc).or_default();
                }
            }
            headings.extend(lines.range(function.start..).next().map(|(&pc, _)| (pc, function.name)));
        }
        let ran = explanation.instructions.iter().map(|cost| cost.site.pc);
        let carried = ran.zip(line_carriers(explanation, program));
        let carriers =
            carried.filter_map(|(pc, carrier)| Some((pc, carrier.filter(|&other| other != pc)?))).collect();
        Self { program, lines: lines.into_iter().collect(), headings, carriers }
    }

    pub fn row(&self, pc: Pc) -> Option<usize> {
        self.lines.binary_search_by_key(&pc, |&(pc, _)| pc).ok()
    }

    pub fn pc(&self, row: usize) -> Pc {
        self.lines[row].0
    }

    pub fn list(&self) -> Listed {
        let (mut frames, mut files) = (Interner::default(), Interner::default());
        let rows = self.lines.iter().map(|&(pc, cost)| Row {
            address: format!("{:#x}", pc.address),
            heading: self.headings.get(&pc).cloned(),
            frame: self.innermost_frame(pc, &mut frames, &mut files),
            target: self.program.instruction(pc).and_then(|operation| self.row(operation.branch_target?)),
            ..cost.map_or_else(|| self.cold_row(pc), hot_row)
        });
        let rows = rows.collect();
        let wanted = |path| Wanted::new(self.program, path);
        Listed { rows, frames: frames.items, files: files.items.into_iter().map(wanted).collect() }
    }

    fn cold_row(&self, pc: Pc) -> Row {
        let text = self.program.text(pc).unwrap_or_default();
        Row { text: text_with_branch_target(&text, pc.address).into(), ..Row::default() }
    }

    fn innermost_frame(
        &self,
        pc: Pc,
        frames: &mut Interner<Frame>,
        files: &mut Interner<String>,
    ) -> Option<usize> {
        self.program.frames(*self.carriers.get(&pc).unwrap_or(&pc)).into_iter().rev().fold(
            None,
            |parent, frame| {
                let Some((path, line)) = frame.file.zip(frame.line) else { return parent };
                let file = files.index(path);
                let function = frame.function.unwrap_or_default();
                Some(frames.index(Frame { function, file, line, parent }))
            },
        )
    }

    pub fn waits(&self, explanation: &Explanation) -> Vec<Wait> {
        let pairs = explanation.waits.iter().flat_map(|wait| iter::repeat(wait).zip(&wait.producers));
        let edges = pairs.filter_map(|(wait, producer)| {
            let (cycles, ambiguous) = (producer.cycles, producer.ambiguous);
            Some(Wait {
                wait: self.row(wait.site.pc)?,
                producer: self.row(producer.site.pc)?,
                cycles,
                ambiguous,
            })
        });
        edges.collect()
    }

    /// The runs of rows in each loop. A run goes on over code that never ran.
    pub fn loop_runs(&self, explanation: &Explanation) -> Vec<Vec<(usize, usize)>> {
        let mut runs = vec![Vec::new(); explanation.loops.len()];
        let mut previous = None;
        for (row, cost) in self.lines.iter().enumerate().filter_map(|(row, &(_, cost))| Some((row, cost?))) {
            for around in iter::successors(cost.in_loop, |&inner| explanation.loops[inner].parent) {
                match runs[around].last_mut() {
                    Some((_, last)) if Some(*last) == previous => *last = row,
                    _ => runs[around].push((row, row)),
                }
            }
            previous = Some(row);
        }
        runs
    }
}

fn hot_row(cost: &InstructionCost) -> Row {
    Row {
        text: text_with_branch_target(&cost.site.text, cost.site.pc.address).into(),
        hits: cost.hits,
        cycles: cost.cycles.total,
        exposed: cost.cycles.exposed,
        causes: causes::parts(&cost.causes),
        r#loop: cost.in_loop,
        ..Row::default()
    }
}

/// `pcs` must be in order.
fn functions_around(program: &Program, pcs: impl Iterator<Item = Pc>) -> Vec<Function> {
    let mut functions: Vec<Function> = Vec::new();
    for pc in pcs {
        if !functions.last().is_some_and(|function| function.contains(pc)) {
            functions.extend(program.function(pc));
        }
    }
    functions.dedup();
    functions
}

/// Numbers distinct values in the order in which they come.
pub(super) struct Interner<T> {
    pub items: Vec<T>,
    indices: HashMap<T, usize>,
}

impl<T> Default for Interner<T> {
    fn default() -> Self {
        Self { items: Vec::new(), indices: HashMap::new() }
    }
}

impl<T: Clone + Eq + Hash> Interner<T> {
    pub fn index(&mut self, item: T) -> usize {
        *self.indices.entry(item).or_insert_with_key(|item| {
            self.items.push(item.clone());
            self.items.len() - 1
        })
    }
}
