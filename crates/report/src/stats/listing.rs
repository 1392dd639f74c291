//! The rows that rocprofv3 lists: each function that was entered, whole, after a heading.

use std::collections::BTreeMap;

use wavetap_analyze::stats::{Cost, InstructionCost, source_of};
use wavetap_core::Pc;
use wavetap_store::{Function, Program};

#[derive(Debug)]
pub(crate) struct ListingRow {
    pub pc: Pc,
    pub is_heading: bool,
    pub text: String,
    pub source: String,
    /// With rocprofv3's hit count.
    pub cost: Cost,
}

impl ListingRow {
    pub fn instruction(pc: Pc, cost: Cost, program: &Program) -> Self {
        let text = program.text(pc).unwrap_or_default();
        let source = program.frames(pc).first().and_then(source_of).unwrap_or_default();
        Self { pc, is_heading: false, text, source, cost }
    }

    fn heading(function: Function) -> Self {
        let source = if function.name == function.symbol { String::new() } else { function.name };
        let text = format!("; {}", function.symbol);
        Self { pc: function.start, is_heading: true, text, source, cost: Cost::default() }
    }
}

/// By id and address. Code without a load marker has no headings, and only the rows that were hit.
pub(crate) fn listing(costs: &BTreeMap<Pc, InstructionCost>, program: &Program) -> Vec<ListingRow> {
    let mut functions = BTreeMap::<Pc, Function>::new();
    for &pc in costs.keys().filter(|pc| pc.code_object != 0) {
        if !functions.last_key_value().is_some_and(|(_, function)| function.contains(pc)) {
            functions.extend(program.function(pc).map(|function| (function.start, function)));
        }
    }
    let unreached = functions.values().flat_map(|function| program.instructions(function));
    let mut rows: BTreeMap<Pc, Cost> = unreached.map(|operation| (operation.pc, Cost::default())).collect();
    rows.extend(costs.iter().map(|(&pc, instruction)| (pc, instruction.as_rocprof())));

    let with_heading = |(pc, cost)| {
        let heading = functions.remove(&pc).map(ListingRow::heading);
        heading.into_iter().chain([ListingRow::instruction(pc, cost, program)])
    };
    let mut rows: Vec<ListingRow> = rows.into_iter().flat_map(with_heading).collect();
    fill_in_line_zero(&mut rows);
    rows
}

/// rocprofv3 gives code without a line of its own the line of the instruction before it.
fn fill_in_line_zero(rows: &mut [ListingRow]) {
    for index in 1..rows.len() {
        if let [before, row] = &mut rows[index - 1..=index]
            && row.source.ends_with(":0")
            && !before.is_heading
        {
            row.source.clone_from(&before.source);
        }
    }
}
