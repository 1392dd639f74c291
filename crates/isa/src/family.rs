//! The one way from a generation, or a chip, to what this crate knows of it.

use wavetap_core::{Generation, Target};

use crate::encoding::{self, Header};
use crate::syntax::Syntax;

/// What the chips of one generation have in common.
pub(crate) struct Family {
    pub generation: Generation,
    /// Reads the encodings that are its own.
    pub header: fn(u128) -> Option<Header>,
    pub has_sdwa: bool,
    pub has_dpp8: bool,
    /// Whether VOP3 and VOP3P instructions have DPP forms.
    pub has_long_dpp: bool,
    /// The operand number of `null`.
    pub null: Option<u32>,
    /// The operand number of `m0`.
    pub m0: u32,
    pub opcodes: &'static str,
    pub syntax: &'static Syntax,
}

macro_rules! syntax {
    ($file:literal) => {{
        static SYNTAX: Syntax = Syntax::new(include_str!($file));
        &SYNTAX
    }};
}

static FAMILIES: [Family; 5] = [
    Family {
        generation: Generation::Gfx9,
        header: encoding::gfx9,
        has_sdwa: true,
        has_dpp8: false,
        has_long_dpp: false,
        null: None,
        m0: 124,
        opcodes: include_str!("../tables/gfx9.txt"),
        syntax: syntax!("../tables/gfx9-syntax.txt"),
    },
    Family {
        generation: Generation::Gfx10,
        header: encoding::gfx10,
        has_sdwa: true,
        has_dpp8: true,
        has_long_dpp: false,
        null: Some(125),
        m0: 124,
        opcodes: include_str!("../tables/gfx10.txt"),
        syntax: syntax!("../tables/gfx10-syntax.txt"),
    },
    Family {
        generation: Generation::Gfx11,
        header: encoding::gfx11,
        has_sdwa: false,
        has_dpp8: true,
        has_long_dpp: true,
        null: Some(124),
        m0: 125,
        opcodes: include_str!("../tables/gfx11.txt"),
        syntax: syntax!("../tables/gfx11-syntax.txt"),
    },
    Family {
        generation: Generation::Gfx12,
        header: encoding::gfx12,
        has_sdwa: false,
        has_dpp8: true,
        has_long_dpp: true,
        null: Some(124),
        m0: 125,
        opcodes: include_str!("../tables/gfx12.txt"),
        syntax: syntax!("../tables/gfx12-syntax.txt"),
    },
    Family {
        generation: Generation::Gfx1250,
        header: encoding::gfx1250,
        has_sdwa: false,
        has_dpp8: true,
        has_long_dpp: true,
        null: Some(124),
        m0: 125,
        opcodes: include_str!("../tables/gfx1250.txt"),
        syntax: syntax!("../tables/gfx1250-syntax.txt"),
    },
];

impl Family {
    pub fn of(generation: Generation) -> Option<&'static Self> {
        FAMILIES.iter().find(|family| family.generation == generation)
    }
}

/// The instruction sets, by their names in the tables' column of chips.
pub(crate) const INSTRUCTION_SETS: [&str; 16] = [
    "900", "904", "906", "908", "90a", "942", "950", "1010", "1011", "1013", "1030", "1100", "1150", "1200",
    "1250", "1251",
];

/// A chip's place in [`INSTRUCTION_SETS`].
pub(crate) fn instruction_set(target: Target) -> Option<usize> {
    Some(match target.version() {
        (9, 0, 0 | 2 | 9 | 12) => 0,
        (9, 0, 4) => 1,
        (9, 0, 6) => 2,
        (9, 0, 8) => 3,
        (9, 0, 10) => 4,
        (9, 4, 0..=2) => 5,
        (9, 5, 0) => 6,
        (10, 1, 0) => 7,
        (10, 1, 1 | 2) => 8,
        (10, 1, 3) => 9,
        (10, 3, 0..=6) => 10,
        (11, 0, 0..=3) => 11,
        (11, 5, 0..=3) => 12,
        (12, 0, 0 | 1) => 13,
        (12, 5, 0) => 14,
        (12, 5, 1) => 15,
        _ => return None,
    })
}
