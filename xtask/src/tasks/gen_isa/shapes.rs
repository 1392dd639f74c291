//! Finds the variants of an opcode: its forms, and the cases of its layout that LLVM accepts.

use std::collections::HashMap;

use wavetap_llvm_oracle::Description;

use super::bits::{each_bit, field};
use super::layouts::{Case, Layout, every_value, extended, layout_of};
use super::llvm::Llvm;
use super::lookups::{Lines, Lookup};
use super::spaces::{Family, Form, Space};
use super::sweep::{Found, Row};
use super::templates;
use super::words::split_mnemonic;

/// One form of an opcode in one case, with operands that LLVM accepts.
pub struct Variant<'a> {
    pub llvm: &'a Llvm,
    pub space: &'a Space,
    pub layout: &'a Layout,
    pub bits: u128,
    /// The bits that tell it from the opcode's other variants.
    pub guard: u128,
    pub is_extended: bool,
    pub description: Description,
}

impl Variant<'_> {
    pub fn dwords(&self) -> u32 {
        self.description.size as u32 / 4
    }

    /// The bits that may hold operands.
    pub fn free(&self) -> u128 {
        field(0, 32 * self.dwords()) & !(self.layout.prefix | self.space.opcode_mask() | self.guard)
    }

    /// The text for other bits, unless they make another instruction or one that needs a literal.
    pub fn text(&self, bits: u128) -> Option<String> {
        self.text_with_literal(bits, 0)
    }

    /// The same where a source names a literal, which it shares with any constant of the opcode's own.
    pub fn text_with_literal(&self, bits: u128, literal_dwords: u32) -> Option<String> {
        let answer = self.llvm.ask(bits)?;
        let is_same = split_mnemonic(&answer.text).0 == split_mnemonic(&self.description.text).0;
        (is_same && answer.dwords == self.dwords().max(self.space.dwords + literal_dwords))
            .then_some(answer.text)
    }

    /// Variants that are equal in this have one template. Opcodes are many, and such kinds of them few.
    fn fingerprint(&self) -> String {
        let Description { text, implicit_reads, implicit_writes, signature, .. } = &self.description;
        let (operands, guard) = (self.bits & self.free(), (self.guard, self.bits & self.guard));
        let mut print = format!(
            "{} {operands:x} {guard:x?} {implicit_reads}/{implicit_writes} {signature}",
            self.space.name
        );
        print += split_mnemonic(text).1;
        // Operands of one type are still printed in many ways, which flipping their bits brings out.
        let registers =
            self.layout.registers.iter().filter(|&&it| it != field(8, 7)).fold(0, |all, it| all | it);
        let telling = match self.space.name {
            // The last address, which some opcodes ignore and others reserve.
            "image" | "sample" => self.layout.widths[0] | field(88, 1),
            "vopd" | "vopd3" => 0,
            _ if self.is_extended => {
                (field(8, 8) | field(59, 5) | field(32 * self.space.dwords + 19, 5)) & !registers
            }
            "vop3" | "vop3p" | "scaled" | "vinterp" => !registers,
            _ => (field(0, 3) | field(14, 3) | field(25, 1) | field(50, 6)) & !registers,
        };
        let together = self.layout.fits_widths.then(|| self.layout.widths[0] & self.free());
        for flipped in each_bit(telling & self.free()).chain(together) {
            print += self.text(self.bits ^ flipped).as_ref().map_or("!", |text| split_mnemonic(text).1);
        }
        print
    }
}

/// What has been found out about a family so far.
#[derive(Default)]
pub struct Learned {
    pub lines: Lines,
    shapes: HashMap<Row, Option<usize>>,
    templates: HashMap<String, usize>,
    lookups: HashMap<String, Lookup>,
}

impl Learned {
    /// Forgets what may not hold for the chips that come next.
    pub fn start_dialect(&mut self) {
        self.shapes.clear();
        self.templates.clear();
        self.lookups.clear();
    }

    /// Fields that answer a few telling values alike are taken to be alike, and are swept once.
    pub fn lookup(&mut self, samples: String, sweep: impl FnOnce(&mut Self) -> Lookup) -> Lookup {
        self.lookups.get(&samples).copied().unwrap_or_else(|| {
            let lookup = sweep(self);
            self.lookups.insert(samples, lookup);
            lookup
        })
    }

    /// The number of an opcode's shape. The second half of a dual instruction is part of the first's.
    pub fn shape(&mut self, llvm: &Llvm, family: Family, found: &Found) -> Option<usize> {
        if let Some(&known) = self.shapes.get(&found.row) {
            return known;
        }
        let shape = (found.space.name != "vopdy").then(|| self.explore(llvm, family, found));
        self.shapes.insert(found.row.clone(), shape);
        shape
    }

    fn explore(&mut self, llvm: &Llvm, family: Family, found: &Found) -> usize {
        let Found { space, row, .. } = found;
        let plain = layout_of(family, space.name, &row.mnemonics[0]);
        let cases = combined_cases(llvm, found, &plain);
        let forms = space.forms.iter().filter(|form| !row.mnemonics[form.column].is_empty());
        let mut templates = Vec::new();
        for form in forms.map(Some).chain([None]) {
            let layout = form.map_or_else(|| plain.clone(), |form| extended(plain.clone(), space, form));
            for variant in cases.iter().filter_map(|case| variant(llvm, found, &layout, form, case)) {
                let fingerprint = variant.fingerprint();
                let known = self.templates.get(&fingerprint).copied();
                let template = known.unwrap_or_else(|| templates::explore(self, &variant));
                self.templates.insert(fingerprint, template);
                templates.push(template.to_string());
            }
        }
        self.lines.shapes.add(templates.join(" "))
    }
}

fn combined_cases(llvm: &Llvm, found: &Found, layout: &Layout) -> Vec<Case> {
    let signature = |bits| llvm.describe(bits).map(|it| (it.signature, it.implicit_reads));
    let usual = signature(found.bits);
    let switches = each_bit(layout.switches & !found.space.opcode_mask());
    let switches = switches.filter(|bit| signature(found.bits ^ bit) != usual).sum();
    layout.cases.iter().fold(every_value(switches), |all, cases| {
        let both = |a: &Case, b: &Case| Case {
            guard: a.guard | b.guard,
            mask: a.mask | b.mask,
            value: a.value | b.value,
        };
        all.iter().flat_map(|first| cases.iter().map(move |second| both(first, second))).collect()
    })
}

fn variant<'a>(
    llvm: &'a Llvm,
    Found { space, bits, row }: &Found<'a>,
    layout: &'a Layout,
    form: Option<&Form>,
    case: &Case,
) -> Option<Variant<'a>> {
    let bits = bits & !case.mask | case.value;
    let (candidates, guard) = match form {
        Some(form) => (
            form.dwords.iter().map(|&dword| space.extended(bits, form, dword)).collect(),
            space.selector_mask(),
        ),
        None => (vec![bits], 0),
    };
    let mnemonic = &row.mnemonics[form.map_or(0, |form| form.column)];
    candidates.into_iter().find_map(|bits| {
        let description = llvm.describe(bits).filter(|it| split_mnemonic(&it.text).0 == mnemonic)?;
        Some(Variant {
            llvm,
            space,
            layout,
            bits,
            guard: guard | case.guard,
            is_extended: form.is_some(),
            description,
        })
    })
}
