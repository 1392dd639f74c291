use std::collections::BTreeMap;

use wavetap_codeobj::Frame;
use wavetap_core::Pc;
use wavetap_decode::Line;
use wavetap_isa::{Access, Class, MAX_INSTRUCTION_SIZE, WaitCounts, branch_target_of_text};

use super::{Function, Operation, demangled};

const SHORTEST_INSTRUCTION: u64 = 4;

/// An instruction, or a function heading: `; ` and the symbol.
#[derive(Debug)]
pub(crate) struct TextRow {
    pub pc: Pc,
    pub text: String,
    /// `path:line`, then any inline callers, joined by ` -> `.
    pub source: String,
}

impl TextRow {
    pub fn heading(&self) -> Option<&str> {
        self.text.strip_prefix(';').map(str::trim)
    }
}

/// Code that is known only as disassembly.
#[derive(Debug, Default)]
pub(crate) struct TextListing {
    rows: BTreeMap<Pc, TextRow>,
    functions: BTreeMap<Pc, Function>,
}

impl TextListing {
    pub fn new(rows: impl IntoIterator<Item = TextRow>) -> Self {
        let mut listing = Self::default();
        for row in rows {
            if let Some(symbol) = row.heading() {
                let function =
                    Function { start: row.pc, size: 0, symbol: symbol.into(), name: demangled(symbol) };
                listing.functions.insert(row.pc, function);
            } else {
                listing.rows.insert(row.pc, row);
            }
        }
        listing.measure_functions();
        listing
    }

    /// A function is listed whole, so it ends at the next heading or the first gap.
    fn measure_functions(&mut self) {
        let sizes: Vec<(Pc, u64)> = self.rows.keys().map(|&pc| (pc, self.size(pc))).collect();
        for (pc, size) in sizes {
            if let Some((start, function)) = self.functions.range_mut(..=pc).next_back()
                && start.offset(function.size as i64) == pc
            {
                function.size += size;
            }
        }
    }

    fn size(&self, pc: Pc) -> u64 {
        let next = self.rows.range(pc..).nth(1).filter(|(next, _)| next.code_object == pc.code_object);
        let gap = next.map(|(next, _)| next.address - pc.address);
        gap.filter(|&gap| gap <= MAX_INSTRUCTION_SIZE as u64).unwrap_or(SHORTEST_INSTRUCTION)
    }

    pub fn text(&self, pc: Pc) -> Option<&str> {
        self.rows.get(&pc).map(|row| row.text.as_str())
    }

    pub fn line(&self, pc: Pc) -> Option<Line> {
        Line::from_text(self.text(pc)?, self.size(pc) as _)
    }

    pub fn instruction(&self, pc: Pc) -> Option<Operation> {
        let text = self.text(pc)?;
        Some(Operation {
            pc,
            size: self.size(pc),
            mnemonic: text.split_whitespace().next().unwrap_or_default().to_owned().into(),
            class: Class::of_mnemonic(text),
            access: Access::of_text(text),
            wait_counts: WaitCounts::of_text(text),
            branch_target: branch_target_of_text(text, pc.address)
                .map(|address| Pc::new(pc.code_object, address)),
            encoded: None,
        })
    }

    pub fn instructions(&self, function: &Function) -> Vec<Operation> {
        let pcs = self.rows.range(function.start..).map(|(&pc, _)| pc);
        pcs.take_while(|&pc| function.contains(pc)).filter_map(|pc| self.instruction(pc)).collect()
    }

    pub fn function(&self, pc: Pc) -> Option<&Function> {
        let (_, function) = self.functions.range(..=pc).next_back()?;
        function.contains(pc).then_some(function)
    }

    pub fn frames(&self, pc: Pc) -> Vec<Frame> {
        let source = self.rows.get(&pc).map_or("", |row| &row.source);
        source.split(" -> ").filter_map(frame).collect()
    }
}

fn frame(place: &str) -> Option<Frame> {
    let (file, line) = place.rsplit_once(':')?;
    let mut frame = Frame::default();
    frame.file = Some(file.to_owned());
    frame.line = line.parse().ok().filter(|&line| line > 0);
    Some(frame)
}
