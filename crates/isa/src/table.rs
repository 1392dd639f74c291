//! The generated opcode tables. They are text, which costs nothing until a chip's first instruction.

use std::sync::OnceLock;

use wavetap_core::{Generation, Target};

use crate::encoding::ENCODINGS;
use crate::family::{Family, INSTRUCTION_SETS, instruction_set};
use crate::{Class, Encoding};

/// The ways to extend a vector instruction, in the order of the tables' mnemonic columns.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Form {
    Plain,
    Sdwa,
    Dpp,
}

/// What a table says of one opcode.
#[derive(Debug, PartialEq, Eq, Hash)]
pub(crate) struct Opcode {
    mnemonics: [&'static str; 3],
    pub generation: Generation,
    pub encoding: Encoding,
    pub class: Class,
    pub is_known: bool,
    /// Bit n is set if source n can name a literal.
    pub literal_sources: u8,
    /// Dwords of constant that follow whatever the sources are.
    pub constant_dwords: u8,
    /// Its line in the family's syntax.
    pub shape: Option<u16>,
}

impl Opcode {
    fn new(
        generation: Generation,
        encoding: Encoding,
        literals: &str,
        mut mnemonics: impl Iterator<Item = &'static str>,
    ) -> Self {
        let mnemonics = [(); 3].map(|()| mnemonics.next().filter(|name| *name != "-").unwrap_or_default());
        let has = |letter| u8::from(literals.as_bytes().contains(&letter));
        Self {
            mnemonics,
            generation,
            encoding,
            class: Class::of_mnemonic(mnemonics[0]),
            is_known: true,
            literal_sources: has(b'a') | has(b'b') << 1 | has(b'c') << 2,
            constant_dwords: has(b'k') + 2 * has(b'K'),
            shape: None,
        }
    }

    /// Any source of an unknown arithmetic opcode is taken to be able to name a literal.
    fn unknown(generation: Generation, encoding: Encoding, mnemonic: &'static str) -> Self {
        let literals = if Class::of_mnemonic(mnemonic).is_memory() { "" } else { "abc" };
        Self { is_known: false, ..Self::new(generation, encoding, literals, [mnemonic].into_iter()) }
    }

    pub fn has_form(&self, form: Form) -> bool {
        !self.mnemonics[form as usize].is_empty()
    }

    pub fn mnemonic(&self, form: Form) -> &'static str {
        self.mnemonics[if self.has_form(form) { form as usize } else { 0 }]
    }
}

/// The opcodes of one encoding.
struct Space {
    named: Vec<Option<Opcode>>,
    unknown: Opcode,
}

/// The opcodes of one chip.
pub(crate) struct Table {
    pub family: &'static Family,
    spaces: [Space; ENCODINGS.len()],
    /// Scaled matrix instructions, whose opcodes are few and large.
    scaled: Vec<(u16, Opcode)>,
    /// The opcodes of VOPD's second half that a constant follows.
    dual_with_constant: Vec<u16>,
}

impl Table {
    pub fn of(target: Target) -> Option<&'static Self> {
        static TABLES: [OnceLock<Option<Table>>; INSTRUCTION_SETS.len()] = [const { OnceLock::new() }; _];
        let index = instruction_set(target)?;
        let parse = || Some(Self::parse(Family::of(target.generation())?, INSTRUCTION_SETS[index]));
        TABLES[index].get_or_init(parse).as_ref()
    }

    fn parse(family: &'static Family, chip: &str) -> Self {
        let spaces = ENCODINGS.map(|(encoding, _, mnemonic)| Space {
            named: Vec::new(),
            unknown: Opcode::unknown(family.generation, encoding, mnemonic),
        });
        let mut table = Self { family, spaces, scaled: Vec::new(), dual_with_constant: Vec::new() };
        let mut previous = None;
        for line in family.opcodes.lines().filter(|line| !line.starts_with('#')) {
            let mut columns = line.split_ascii_whitespace();
            let [encoding, number, chips, literals, shape] =
                [(); 5].map(|()| columns.next().unwrap_or_default());
            let is_known = chips == "*" || chips.split(',').any(|name| name == chip);
            let number = number.parse().expect("a generated opcode is a number");
            // Of the rows for other chips, only an opcode's first can be kept.
            if previous.replace((encoding, number)) != Some((encoding, number)) || is_known {
                let shape = shape.parse().ok().filter(|_| is_known);
                let opcode = Opcode::new(family.generation, encoding_named(encoding), literals, columns);
                table.insert(encoding, number, Opcode { is_known, shape, ..opcode });
            }
        }
        table
    }

    /// An opcode that only other chips of the generation have is kept too, as the best name for it.
    fn insert(&mut self, encoding: &str, number: u16, opcode: Opcode) {
        match encoding {
            "scaled" => self.scaled.extend(opcode.is_known.then_some((number, opcode))),
            "vopdy" => self.dual_with_constant.extend((opcode.constant_dwords > 0).then_some(number)),
            _ => {
                let named = &mut self.spaces[opcode.encoding as usize].named;
                // Rows are in the order of their opcodes.
                named.resize_with(usize::from(number) + 1, || None);
                named[usize::from(number)] = Some(opcode);
            }
        }
    }

    pub fn opcode(&self, encoding: Encoding, number: u16) -> &Opcode {
        let space = &self.spaces[encoding as usize];
        space.named.get(usize::from(number)).and_then(Option::as_ref).unwrap_or(&space.unknown)
    }

    pub fn scaled(&self, number: u16) -> Option<&Opcode> {
        self.scaled.iter().find(|(known, _)| *known == number).map(|(_, opcode)| opcode)
    }

    pub fn dual_has_constant(&self, second_opcode: u16) -> bool {
        self.dual_with_constant.contains(&second_opcode)
    }
}

/// The tables list the second halves of VOPD apart.
fn encoding_named(name: &str) -> Encoding {
    let name = if name == "vopdy" { "vopd" } else { name };
    ENCODINGS.iter().find(|known| known.1 == name).expect("a generated encoding is known").0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn encodings_are_listed_in_order() {
        assert!(ENCODINGS.iter().enumerate().all(|(index, &(encoding, ..))| encoding as usize == index));
    }

    #[test]
    fn every_opcode_of_every_target_has_a_class() {
        for target in Target::all() {
            for space in &Table::of(target).unwrap().spaces {
                for opcode in space.named.iter().flatten().chain([&space.unknown]) {
                    assert_ne!(opcode.class, Class::Unknown, "{target} {opcode:?}");
                }
            }
        }
    }

    #[test]
    fn classes_agree_with_encodings() {
        for target in Target::all() {
            let classes = |encoding: Encoding| {
                let known = Table::of(target).unwrap().spaces[encoding as usize].named.iter().flatten();
                known.map(|opcode| (opcode.class, opcode.mnemonic(Form::Plain)))
            };
            for (class, mnemonic) in classes(Encoding::Smem) {
                assert_eq!(class, Class::ScalarMemory, "{mnemonic}");
            }
            for (class, mnemonic) in classes(Encoding::Sopp) {
                assert!(!matches!(class, Class::ScalarAlu | Class::ScalarMemory), "{mnemonic}");
            }
            for (class, mnemonic) in classes(Encoding::Sopc).chain(classes(Encoding::Sop2)) {
                assert_ne!(class, Class::ScalarMemory, "{mnemonic}");
            }
        }
    }
}
