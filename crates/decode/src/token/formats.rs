//! The token layouts of every generation.

use wavetap_core::Generation;

use super::Field::{self, *};
use super::TokenKind as K;
use super::layout::{Format, Layout};

pub const COUNT: usize = 5;
pub static ALL: [&Format; COUNT] = [&GFX9, &GFX10, &GFX11, &GFX12, &GFX1250];
pub static GFX9: Format = Format::new(Generation::Gfx9, &[GFX9_TOKENS]);
pub static GFX10: Format = Format::new(Generation::Gfx10, &[GFX10_TOKENS]);
pub static GFX11: Format = Format::new(Generation::Gfx11, &[GFX11_CHANGES, GFX10_TOKENS]);
pub static GFX12: Format = Format::new(Generation::Gfx12, &[GFX12_CHANGES, GFX11_CHANGES, GFX10_TOKENS]);
pub static GFX1250: Format =
    Format::new(Generation::Gfx1250, &[GFX1250_CHANGES, GFX12_CHANGES, GFX11_CHANGES, GFX10_TOKENS]);

/// Has no prefix of its own: only its place behind a `WAVE_START_EXT` tells it.
pub static WAVE_START_MORE: Layout = Layout::new(K::WaveStartMore, "1", 8).with(&[(Value, 1, 7)]);

type FieldList = &'static [(Field, u8, u8)];

const fn gfx9(kind: K, prefix: &str, length: u8) -> Layout {
    Layout::new(kind, prefix, length).delta(4, 4)
}

const GFX9_PLACE: FieldList = &[(Array, 5, 5), (Cu, 6, 9), (Slot, 10, 13), (Simd, 14, 15)];
const GFX9_COMPUTE_REGISTER: FieldList = &[(Pipe, 5, 6), (Me, 7, 8), (Address, 9, 15), (Value, 16, 47)];

#[rustfmt::skip]
const GFX9_TOKENS: &[Layout] = &[
    Layout::new(K::Misc, "0000", 16).delta(4, 11).with(&[(Array, 12, 12), (Type, 13, 15)]),
    gfx9(K::Stamp, "0001", 64).with(&[(Value, 16, 63)]),
    gfx9(K::Register, "0010", 64).with(&[(Pipe, 5, 6), (Me, 7, 8), (Write, 15, 15), (Address, 16, 31), (Value, 32, 63)]),
    gfx9(K::WaveStart, "0011", 32).with(GFX9_PLACE).with(&[(Pipe, 16, 17), (Me, 18, 19), (Count, 22, 28), (Workgroup, 29, 31)]),
    gfx9(K::WaveAlloc, "0100", 16).with(GFX9_PLACE),
    gfx9(K::ComputeRegister, "0101", 48).with(GFX9_COMPUTE_REGISTER),
    gfx9(K::WaveEnd, "0110", 16).with(GFX9_PLACE),
    gfx9(K::Event, "0111", 16),
    gfx9(K::Event, "1000", 16),
    gfx9(K::Event, "1001", 16),
    gfx9(K::Inst, "1010", 16).with(&[(Slot, 5, 8), (Simd, 9, 10), (Opcode, 11, 15)]),
    gfx9(K::NewPc, "1011", 64).with(&[(Slot, 5, 8), (Simd, 9, 10), (Pc, 16, 63)]),
    gfx9(K::Data, "1100", 48).with(GFX9_PLACE).with(&[(Value, 16, 47)]),
    gfx9(K::Issue, "1101", 32).with(&[(Simd, 5, 6), (Slots, 8, 27)]),
    gfx9(K::Perf, "1110", 64).with(&[(Array, 5, 5), (Cu, 6, 9), (Bank, 10, 11), (Value, 12, 63)]),
    gfx9(K::ComputeRegister, "1111", 48).with(GFX9_COMPUTE_REGISTER),
];

const GFX10_START: FieldList = &[
    (Array, 7, 7),
    (Simd, 8, 9),
    (Cu, 10, 12),
    (Slot, 13, 17),
    (Pipe, 21, 22),
    (Me, 23, 23),
    (Count, 25, 31),
];
const GFX10_PLACE: FieldList = &[(Array, 8, 8), (Simd, 9, 10), (Cu, 11, 13), (Slot, 15, 19)];
const EVENT: FieldList = &[(BottomOfPipe, 11, 11), (Pipe, 14, 15), (Me, 16, 17), (Type, 18, 23)];
const HEADER: Layout = Layout::new(K::Header, "0010001", 64).with(&[
    (Version, 7, 12),
    (Simd, 13, 14),
    (Cu, 15, 17),
    (Array, 19, 19),
]);

#[rustfmt::skip]
const GFX10_TOKENS: &[Layout] = &[
    Layout::new(K::Inst, "010", 20).delta(4, 6).with(&[(Slot, 8, 12), (Opcode, 13, 19)]),
    Layout::new(K::Valu, "011", 12).delta(3, 5).with(&[(Slot, 7, 11)]),
    Layout::new(K::Immediate, "1101", 12).delta(4, 6).with(&[(Slot, 7, 11)]),
    Layout::new(K::ImmediateMask, "00100", 24).delta(5, 7).with(&[(Slots, 8, 23)]),
    Layout::new(K::Ready, "10100", 24).delta(5, 7).with(&[(Slots, 8, 23)]),
    Layout::new(K::NewPc, "0100001", 64).delta(8, 10).with(&[(Slot, 11, 15), (Pc, 16, 61)]),
    Layout::new(K::WaveStart, "01100", 32).delta(5, 6).with(GFX10_START),
    Layout::new(K::WaveStartExtended, "11100", 48).delta(5, 6).with(GFX10_START),
    Layout::new(K::WaveAlloc, "00101", 20).delta(5, 7),
    Layout::new(K::WaveEnd, "10101", 20).delta(5, 7).with(GFX10_PLACE),
    Layout::new(K::Data, "00110", 52).delta(5, 7).with(GFX10_PLACE).with(&[(Value, 20, 51)]),
    Layout::new(K::DataShort, "10110", 28).delta(5, 7).with(GFX10_PLACE).with(&[(Value, 20, 27)]),
    Layout::new(K::Misc, "1010001", 24).delta(7, 15).with(&[(Flags, 16, 23)]),
    Layout::new(K::Event, "01100001", 24).delta(8, 10).with(EVENT),
    Layout::new(K::EventSync, "11100001", 32).delta(8, 10).with(EVENT),
    Layout::new(K::Register, "1001", 64).delta(4, 6).with(&[(Pipe, 7, 8), (Me, 9, 10), (Compute, 15, 15), (Address, 16, 31), (Value, 32, 63)]),
    Layout::new(K::RegisterInit, "1110001", 64).delta(7, 9).with(&[(Pipe, 14, 15), (Me, 16, 17), (Type, 18, 19), (Value, 20, 51)]),
    HEADER.with(&[(DoubleRate, 28, 31), (Derate, 33, 35)]),
    Layout::new(K::Time, "1000", 8).delta(4, 7),
    Layout::new(K::Stamp, "0000001", 64).with(&[(Type, 14, 15), (Value, 16, 63)]),
    Layout::new(K::Nop, "0000", 4),
    Layout::new(K::Utilisation, "0110001", 64).delta(7, 8),
    Layout::new(K::Unassigned, "1110", 4),
    Layout::new(K::Unassigned, "1000001", 4),
    Layout::new(K::Unassigned, "111", 4),
];

#[rustfmt::skip]
const GFX11_CHANGES: &[Layout] = &[
    Layout::new(K::Data, "00110", 52).delta(5, 7).with(GFX10_PLACE).with(&[(Void, 14, 14), (Value, 20, 51)]),
    Layout::new(K::DataShort, "10110", 28).delta(5, 7).with(GFX10_PLACE).with(&[(Void, 14, 14), (Value, 20, 27)]),
    HEADER.with(&[(DoubleRate, 28, 30), (Derate, 33, 35)]),
    Layout::new(K::Stamp, "0000001", 48).with(&[(Lost, 8, 8), (Realtime, 9, 9), (Value, 12, 47)]),
    Layout::new(K::Utilisation, "0110001", 48).delta(7, 8),
    Layout::new(K::AluExec, "1110", 8).delta(4, 5).with(&[(Type, 6, 7)]),
    Layout::new(K::MemExec, "1111", 8).delta(4, 5).with(&[(Type, 6, 7)]),
];

const GFX12_START: FieldList = &[
    (Array, 7, 7),
    (Simd, 8, 9),
    (Cu, 10, 13),
    (Slot, 15, 19),
    (Pipe, 20, 21),
    (Me, 22, 22),
    (Count, 25, 31),
];
const GFX12_PLACE: FieldList = &[(Array, 10, 10), (Simd, 11, 12), (Cu, 13, 16), (Slot, 17, 21)];
const GFX12_DATA: FieldList = &[(Value, 22, 53), (Privileged, 54, 55)];
const GFX12_DATA_SHORT: FieldList = &[(Value, 22, 29), (Privileged, 30, 31)];

#[rustfmt::skip]
const GFX12_CHANGES: &[Layout] = &[
    Layout::new(K::Inst, "010", 20).delta(3, 5).with(&[(Slot, 7, 11), (Opcode, 12, 19)]),
    Layout::new(K::NewPc, "0100001", 72).delta(8, 10).with(&[(Slot, 11, 15), (Pc, 16, 70)]),
    Layout::new(K::WaveStart, "01100", 32).delta(5, 6).with(GFX12_START),
    Layout::new(K::WaveStartExtended, "11100", 40).delta(5, 6).with(GFX12_START).with(&[(NoWorkgroup, 32, 32), (Workgroup, 33, 37)]),
    Layout::new(K::WaveAlloc, "00101", 24).delta(5, 7),
    Layout::new(K::WaveEnd, "10101", 20).delta(5, 7).with(GFX10_PLACE).with(&[(Cu, 11, 14)]),
    Layout::new(K::Data, "0000110", 56).delta(7, 9).with(GFX12_PLACE).with(GFX12_DATA),
    Layout::new(K::Data, "0100110", 52).delta(5, 7).with(GFX12_PLACE).with(GFX12_DATA),
    Layout::new(K::DataShort, "1000110", 32).delta(7, 9).with(GFX12_PLACE).with(GFX12_DATA_SHORT),
    Layout::new(K::DataShort, "110110", 28).delta(5, 7).with(GFX12_PLACE).with(GFX12_DATA_SHORT),
    Layout::new(K::Popcount1, "1100110", 24).delta(7, 9),
    Layout::new(K::Popcount3, "010110", 48).delta(6, 8),
    HEADER.with(&[(DoubleRate, 28, 30), (Derate, 33, 35), (DoubleBuffered, 43, 43), (HidesBarrierWaits, 59, 59)]),
    Layout::new(K::Stamp, "0000001", 64).with(&[(Realtime, 7, 7), (Lost, 8, 8), (Value, 12, 63)]),
];

#[rustfmt::skip]
const GFX1250_CHANGES: &[Layout] = &[
    Layout::new(K::Inst, "0010", 24).delta(4, 5).with(&[(Slot, 7, 11), (Opcode, 12, 20)]),
    Layout::new(K::Inst, "1010", 24).delta(3, 5).with(&[(Slot, 7, 11), (Opcode, 12, 20)]),
    Layout::new(K::Valu, "011", 8).with(&[(Code, 4, 7)]),
    Layout::new(K::Immediate, "1101", 16).delta(7, 9).with(&[(Slot, 10, 14)]),
    Layout::new(K::WaveEnd, "1000001", 24).delta(7, 9).with(GFX12_PLACE),
    Layout::new(K::WaveEnd, "10101", 24).delta(5, 7).with(GFX12_PLACE),
    Layout::new(K::LdsConfig, "00100110", 24).delta(8, 9),
    Layout::new(K::TimeMedium, "10100110", 16).delta(8, 15),
    Layout::new(K::DataShort, "1000110", 32).delta(7, 9).with(GFX12_PLACE).with(GFX12_DATA_SHORT),
    Layout::new(K::DataShort, "110110", 32).delta(5, 7).with(GFX12_PLACE).with(GFX12_DATA_SHORT),
    Layout::new(K::Misc, "1010001", 24).delta(7, 9).with(&[(Flags, 10, 16), (ClusterFirst, 18, 18), (ClusterLast, 19, 19), (Cluster, 20, 23)]),
    HEADER.with(&[(Cu, 15, 18), (DoubleBuffered, 43, 43), (FastTranscendentals, 60, 60)]),
    Layout::new(K::Time, "1110", 8).delta(4, 7),
    Layout::new(K::Nop, "0000", 8),
    Layout::new(K::Unassigned, "111", 8),
];
