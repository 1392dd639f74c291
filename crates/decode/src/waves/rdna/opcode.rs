//! The opcodes of an `INST` token on gfx10 and later.

use std::ops::RangeInclusive;

use wavetap_core::Generation;

use crate::Category::{self, *};
use crate::Header;

pub const WRITES_PC: u64 = 5;
pub const TRAP: u64 = 6;
pub const BARRIER: u64 = 19;
pub const LEAVES_TRAP: u64 = 117;
/// On gfx1250 these put their wave at the front of the list that `VALU` tokens refer to.
pub const RECENT_VALU: RangeInclusive<u64> = 10..=14;
/// gfx1250 has a second bank of opcodes above these. [`RECENT_VALU`] holds in both.
pub const LOW_OPCODES: u64 = 256;
/// Stands for a `VALU` token, which has no opcode.
pub const VALU_TOKEN: usize = 512;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Rule {
    /// An instruction of the wave, and no more.
    Plain,
    /// An instruction of the neighbouring SIMD.
    OtherSimd,
    WritesPc,
    Trap,
    LeavesTrap,
    Barrier,
    /// The wave's last memory instruction is tried again, after a page fault.
    Retry,
    /// The first half of a scaled matrix instruction.
    Scale,
    #[default]
    Ignored,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Opcode {
    pub rule: Rule,
    pub category: Category,
    pub cycles: u16,
}

pub type Opcodes = [Opcode; VALU_TOKEN + 1];

#[derive(Clone, Copy)]
enum Cycles {
    Fixed(u16),
    /// One more for each opcode of the row.
    From(u16),
    /// Times the header's double-precision factor.
    Double(u16),
    /// Times its derate factor too.
    Derated,
    Transcendental,
}
use Cycles::*;

const GFX10: u8 = 1 << Generation::Gfx10 as u8;
const GFX11: u8 = 1 << Generation::Gfx11 as u8;
const GFX12: u8 = 1 << Generation::Gfx12 as u8;
const GFX1250: u8 = 1 << Generation::Gfx1250 as u8;
const FROM_GFX12: u8 = GFX12 | GFX1250;
const FROM_GFX11: u8 = GFX11 | FROM_GFX12;
const ALL: u8 = GFX10 | FROM_GFX11;

type Row = (RangeInclusive<usize>, u8, Category, Cycles);

#[rustfmt::skip]
const OWN: &[Row] = &[
    (0..=0, ALL, Salu, Fixed(1)),
    (1..=2, ALL, Smem, Fixed(1)),
    (3..=3, ALL, Jump, Fixed(1)),
    (4..=4, ALL, Next, Fixed(1)),
    (5..=5, ALL, Salu, Fixed(1)),
    (6..=6, ALL, Context, Fixed(1)),
    (7..=7, ALL, Salu, Fixed(1)),
    (8..=8, ALL, Context, Fixed(1)),
    (9..=9, ALL, Message, Fixed(1)),
    (10..=10, ALL & !GFX11, Valu, Fixed(1)),
    (10..=10, GFX11, Valu, Double(1)),
    (11..=11, ALL, Valu, Transcendental),
    (12..=12, GFX10, Valu, Double(1)),
    (13..=13, GFX10, Valu, Double(2)),
    (12..=13, FROM_GFX11, Valu, From(1)),
    (14..=14, GFX10, Valu, Double(4)),
    (14..=14, FROM_GFX11, Valu, Fixed(4)),
    (15..=15, GFX10, Valu, Double(16)),
    (15..=15, GFX11, Valu, Double(1)),
    (15..=15, FROM_GFX12, Valu, Fixed(16)),
    (16..=17, GFX10, Valu, Double(1)),
    (16..=17, GFX11, Valu, Fixed(1)),
    (16..=16, GFX1250, Valu, Fixed(32)),
    (17..=17, GFX1250, Valu, Fixed(8)),
    (18..=18, ALL, Valu, Fixed(1)),
    (19..=19, ALL, Immediate, Fixed(1)),
    (26..=27, GFX1250, Flat, From(1)),
    (28..=32, FROM_GFX11, Flat, From(2)),
    (30..=34, GFX10, Flat, From(1)),
    (33..=34, FROM_GFX11, Vmem, From(1)),
    (35..=35, GFX10, Vmem, Fixed(1)),
    (36..=40, GFX10, Vmem, From(1)),
    (35..=40, FROM_GFX11, Vmem, From(1)),
    (41..=41, ALL, Lds, Fixed(1)),
    (42..=46, ALL, Lds, From(1)),
    (47..=48, ALL, Vmem, From(1)),
    (49..=54, ALL, Vmem, From(1)),
    (55..=66, ALL, Vmem, From(1)),
    (68..=71, ALL, Vmem, From(1)),
    (72..=78, ALL, Vmem, From(2)),
    (103..=104, ALL, Bvh, From(8)),
    (105..=106, ALL, Bvh, From(11)),
    (110..=111, ALL, Lds, Fixed(1)),
    (112..=113, GFX10 | GFX11, Salu, Fixed(1)),
    (114..=114, FROM_GFX11, Salu, Fixed(1)),
    (115..=116, FROM_GFX11, Valu, From(1)),
    (118..=118, GFX11, Lds, Fixed(6)),
    (118..=118, GFX12, Bvh, Fixed(6)),
    (121..=121, GFX12, Bvh, Fixed(10)),
    (122..=122, FROM_GFX12, Message, Fixed(1)),
    (135..=137, FROM_GFX12, Salu, Fixed(1)),
    (138..=138, FROM_GFX12, Message, Fixed(1)),
    (140..=140, GFX12, Valu, Fixed(8)),
    (141..=141, GFX12, Valu, Fixed(16)),
    (142..=142, GFX12, Valu, Fixed(32)),
    (143..=143, GFX12, Valu, Fixed(64)),
    (146..=146, GFX12, Valu, Double(1)),
    (147..=147, GFX12, Valu, Derated),
    (150..=151, FROM_GFX12, Smem, Fixed(1)),
    (152..=152, FROM_GFX12, Salu, Fixed(3)),
    (153..=153, FROM_GFX12, Valu, Fixed(1)),
    (155..=155, FROM_GFX12, Salu, Fixed(2)),
    (156..=156, FROM_GFX12, Salu, Fixed(5)),
    (157..=159, GFX1250, Vmem, Fixed(1)),
    (160..=161, GFX1250, Vmem, Fixed(2)),
    (162..=162, GFX1250, Vmem, Fixed(3)),
    (163..=163, GFX1250, Vmem, Fixed(5)),
    (169..=169, GFX1250, Valu, Fixed(1)),
    (170..=171, GFX1250, Vmem, Fixed(1)),
    (173..=173, GFX1250, Lds, Fixed(1)),
    (174..=174, GFX1250, Message, Fixed(1)),
    (175..=175, GFX1250, Valu, Fixed(16)),
    (176..=176, GFX1250, Valu, Fixed(32)),
    (177..=177, GFX1250, Valu, Fixed(16)),
    (178..=178, GFX1250, Valu, Fixed(8)),
    (179..=179, GFX1250, Valu, Fixed(16)),
    (180..=180, GFX1250, Valu, Fixed(1)),
    (181..=181, GFX1250, Valu, Fixed(4)),
    (182..=182, GFX1250, Valu, Fixed(2)),
    (184..=184, GFX1250, Valu, Fixed(4)),
    (187..=187, GFX1250, Valu, Fixed(32)),
    (222..=255, GFX12, Vmem, From(1)),
    (222..=511, GFX1250, Vmem, From(1)),
    (VALU_TOKEN..=VALU_TOKEN, ALL, Valu, Fixed(1)),
];

const OTHER_SIMD: &[Row] = &[
    (80..=84, FROM_GFX11, Lds, From(1)),
    (85..=89, FROM_GFX11, Flat, From(2)),
    (90..=101, GFX11, Vmem, From(1)),
    (119..=119, FROM_GFX11, Lds, Fixed(6)),
    (120..=120, FROM_GFX12, Lds, Fixed(10)),
    (188..=221, FROM_GFX12, Vmem, From(1)),
];

const SPECIAL: &[(u64, u8, Rule)] = &[
    (WRITES_PC, ALL, Rule::WritesPc),
    (TRAP, ALL, Rule::Trap),
    (BARRIER, ALL, Rule::Barrier),
    (79, GFX1250, Rule::Retry),
    (LEAVES_TRAP, ALL, Rule::LeavesTrap),
    (183, GFX1250, Rule::Scale),
];

const fn applies(generations: u8, generation: Generation) -> bool {
    generations.unbounded_shr(generation as u32) & 1 == 1
}

/// What each opcode means under this header.
pub fn table(header: Header) -> Opcodes {
    let mut table = [Opcode::default(); _];
    for (rows, rule) in [(OWN, Rule::Plain), (OTHER_SIMD, Rule::OtherSimd)] {
        for (numbers, _, category, cycles) in rows.iter().filter(|row| applies(row.1, header.generation)) {
            for (step, number) in (0..).zip(numbers.clone()) {
                table[number] = Opcode { rule, category: *category, cycles: cycles.under(header, step) };
            }
        }
    }
    for &(number, _, rule) in SPECIAL.iter().filter(|row| applies(row.1, header.generation)) {
        table[number as usize].rule = rule;
    }
    table
}

/// The opcodes whose cycles depend on the header, with those under this one.
pub fn cycles_by_header(header: Header) -> impl Iterator<Item = (usize, u16)> {
    let rows = OWN
        .iter()
        .filter(move |row| applies(row.1, header.generation) && !matches!(row.3, Fixed(_) | From(_)));
    rows.flat_map(move |(numbers, .., cycles)| {
        numbers.clone().map(move |number| (number, cycles.under(header, 0)))
    })
}

impl Cycles {
    /// For the opcode that lies `step` behind the first of its row.
    fn under(self, header: Header, step: u16) -> u16 {
        match self {
            Fixed(cycles) => cycles,
            From(first) => first + step,
            Double(cycles) => cycles.saturating_mul(header.double_factor),
            Derated => header.double_factor.saturating_mul(header.derate_factor),
            Transcendental if header.fast_transcendentals => 2,
            Transcendental => 4,
        }
    }
}

/// For each opcode, whether it is an instruction of the neighbouring SIMD.
pub fn of_other_simd(generation: Generation) -> [bool; VALU_TOKEN + 1] {
    let mut table = [false; _];
    for (numbers, ..) in OTHER_SIMD.iter().filter(|row| applies(row.1, generation)) {
        table[numbers.clone()].fill(true);
    }
    table
}

/// The plain opcode of a category that takes the fewest cycles.
pub fn of(category: Category, table: &Opcodes) -> Option<u64> {
    let candidates = (0..).zip(&table[..VALU_TOKEN]).filter(|(_, opcode)| opcode.rule == Rule::Plain);
    let fitting = candidates.filter(|(_, opcode)| opcode.category == category);
    fitting.min_by_key(|(_, opcode)| opcode.cycles).map(|(number, _)| number)
}
