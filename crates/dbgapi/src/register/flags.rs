//! Registers that consist of named bits, and their type in amd-dbgapi's notation.

use std::fmt;

use wavetap_core::Bits;

pub(crate) struct FlagsType {
    pub register_name: &'static str,
    pub type_name: &'static str,
    pub read_only: u32,
    /// Several lists, so that generations can share some. They need not be in order.
    pub members: &'static [&'static [Member]],
}

pub(crate) enum Member {
    /// Flags in consecutive bits, from this one up.
    Flags(u32, &'static [&'static str]),
    Number(Bits, &'static str),
    Choice(Bits, &'static str, &'static Choices),
}

pub(crate) struct Choices {
    pub name: &'static str,
    /// Names are padded to this width; debuggers may compare the text.
    pub width: usize,
    pub values: &'static [(&'static str, u32)],
}

impl FlagsType {
    fn members(&self) -> Vec<&'static Member> {
        let mut members: Vec<_> = self.members.iter().copied().flatten().collect();
        members.sort_by_key(|member| match member {
            Member::Flags(first, _) => *first,
            Member::Number(bits, _) | Member::Choice(bits, ..) => bits.first.into(),
        });
        members
    }

    pub fn set_in(&self, value: u32) -> impl Iterator<Item = &'static str> {
        let runs = self.members().into_iter().filter_map(|member| match member {
            Member::Flags(first, names) => Some((*first..).zip(*names)),
            _ => None,
        });
        runs.flatten().filter(move |(index, _)| value >> index & 1 != 0).map(|(_, name)| *name)
    }
}

impl fmt::Display for FlagsType {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "flags32_t {} {{", self.type_name)?;
        let mut declared = Vec::new();
        for member in self.members() {
            match member {
                Member::Flags(first, names) => {
                    for (index, name) in (*first..).zip(*names) {
                        write!(formatter, "  bool {name} @{index};")?;
                    }
                }
                Member::Number(bits, name) => {
                    write!(formatter, "  uint32_t {name} @{}-{};", bits.first, bits.first + bits.width - 1)?;
                }
                Member::Choice(bits, name, choices) => {
                    write!(formatter, "  enum {}", choices.name)?;
                    if !declared.contains(&choices.name) {
                        declared.push(choices.name);
                        write!(formatter, " {choices}")?;
                    }
                    write!(formatter, " {name} @{}-{};", bits.first, bits.first + bits.width - 1)?;
                }
            }
        }
        formatter.write_str("}")
    }
}

impl fmt::Display for Choices {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let width = self.width;
        let values: Vec<_> =
            self.values.iter().map(|(name, value)| format!("    {name:width$} = {value}")).collect();
        write!(formatter, "{{{}  }}", values.join(","))
    }
}
