//! The decoder alone, on one family's tokens.

use wavetap::core::{Generation, Pc};
use wavetap::decode::{Decoder, Header, Line, Listing, Sink, Tokens, TraceWriter, WavePiece};

use crate::seeds;

/// Every kind of line that the matcher tells apart. It repeats throughout the address space.
const PROGRAM: [&str; 20] = [
    "s_load_dword s2, s[0:1], 0",
    "s_mov_b32 s0, 0",
    "global_load_dword v1, v0, s[2:3]",
    "s_waitcnt vmcnt(0)",
    "v_add_f32 v1, v1, v1",
    "s_delay_alu 0",
    "s_cbranch_scc1 65530",
    "s_barrier",
    "s_barrier_signal -1",
    "s_barrier_wait -1",
    "ds_write_b32 v0, v1",
    "s_nop 3",
    "flat_load_dword v0, v[0:1]",
    "v_mfma_f32_32x32x8_f16 a[0:15], v[0:1], v[2:3], a[0:15]",
    "s_getpc_b64 s[4:5]",
    "s_swappc_b64 s[30:31], s[4:5]",
    "s_cbranch_execz 2",
    "s_setpc_b64 s[30:31]",
    "s_branch 65520",
    "s_endpgm",
];

/// Starts from the corpus traces of this family.
pub fn plant_seeds(target: &str, generation: Generation) {
    let is_of_family = |trace: &Vec<u8>| Header::parse(trace).is_ok_and(|it| it.generation == generation);
    let empty = TraceWriter::new(Header::new(generation, 0, None)).finish();
    seeds::plant(target, || seeds::traces().chain([empty]).filter(is_of_family));
}

/// Reads a trace as tokens and as waves, if it is of this family or of none.
pub fn decode(generation: Generation, trace: &[u8]) {
    if Header::parse(trace).is_ok_and(|header| header.generation != generation) {
        return;
    }
    for token in Tokens::new(trace).into_iter().flatten().flatten() {
        assert!(token.bit_offset() + u64::from(token.bit_length()) <= 8 * trace.len() as u64);
        token.fields().for_each(drop);
    }
    let code = |pc: Pc| Line::from_text(PROGRAM[(pc.address / 4 % 64) as usize % PROGRAM.len()], 4);
    let mut delivered = Delivered(0);
    if let Ok(summary) = Decoder::new(code).decode(trace, &mut delivered) {
        assert_eq!(summary.instructions, delivered.0);
    }
}

struct Delivered(u64);

impl Sink for Delivered {
    fn wave(&mut self, piece: &WavePiece<'_>, listing: &Listing) {
        self.0 += piece.instructions.len() as u64;
        for line in piece.instructions.iter().filter_map(|instruction| instruction.line) {
            assert_eq!(listing.find(listing.pc(line)), Some(line));
        }
    }
}
