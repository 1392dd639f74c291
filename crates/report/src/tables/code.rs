//! The table of code, and the names of kernels.

use std::collections::BTreeMap;
use std::rc::Rc;

use wavetap_analyze::explain::Explanation;
use wavetap_codeobj::Frame;
use wavetap_core::Pc;
use wavetap_store::{Operation, Program};

use super::Name;
use super::batch::columns;
use super::outlet::Outlet;

pub(super) struct CodeRow {
    operation: Operation,
    text: Option<String>,
    function: Option<Rc<str>>,
    frame: Frame,
}

columns!(CodeRow, |CodeRow { operation, text, function, frame }| {
    "code_object": Unsigned = operation.pc.code_object,
    "address": Unsigned = operation.pc.address,
    "opcode": Text = &*operation.mnemonic,
    "class": Text = operation.class.name(),
    "instruction": Text = text.as_deref(),
    "function": Text = function.as_deref(),
    "file": Text = frame.file.as_deref(),
    "line": Signed = frame.line,
});

/// Every instruction that the waves reached, and the rest of its function.
pub(super) fn add(outlet: &mut Outlet<'_>, program: &Program, explanation: &Explanation) {
    if !outlet.wants(Name::Code) {
        return;
    }
    let mut functions = BTreeMap::<Pc, Option<Rc<str>>>::new();
    for pc in explanation.instructions.iter().map(|instruction| instruction.site.pc) {
        if !functions.contains_key(&pc) {
            let function = program.function(pc);
            let name = function.as_ref().map(|function| Rc::from(function.name.as_str()));
            let others = function.iter().flat_map(|function| program.instructions(function));
            functions.extend(others.map(|operation| operation.pc).chain([pc]).map(|pc| (pc, name.clone())));
        }
    }
    for (pc, function) in functions {
        let Some(operation) = program.instruction(pc) else { continue };
        let frame = program.frames(pc).into_iter().next().unwrap_or_default();
        outlet.push(Name::Code, &CodeRow { operation, text: program.text(pc), function, frame });
    }
}

/// Remembers the kernel of the latest wave, which is nearly always that of the next.
pub(super) struct KernelNames<'a> {
    program: &'a Program,
    entry: Option<Pc>,
    name: Option<String>,
}

impl<'a> KernelNames<'a> {
    pub fn new(program: &'a Program) -> Self {
        Self { program, entry: None, name: None }
    }

    pub fn at(&mut self, entry: Option<Pc>) -> Option<&str> {
        if self.entry != entry {
            self.entry = entry;
            self.name = entry.and_then(|entry| self.program.function(entry)).map(|function| function.name);
        }
        self.name.as_deref()
    }
}
