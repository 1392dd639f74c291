//! Joins the pieces of each wave, since the C interface delivers waves whole.

use std::sync::{Mutex, PoisonError};

use wavetap_decode::{Listing, WavePiece};

use crate::convert;
use crate::types::{Instruction, Pc, Span};

/// Callers decode one engine after another, and fresh pages cost more than decoding into them.
static SPARE: Mutex<Vec<Lists>> = Mutex::new(Vec::new());
const MOST_SPARE_BYTES: usize = 64 << 20;

#[derive(Default)]
pub struct Lists {
    pub instructions: Vec<Instruction>,
    pub spans: Vec<Span>,
}

pub struct WholeWaves {
    /// By wave id. Only a few dozen are live at a time.
    live: Vec<(u64, Lists)>,
    spare: Vec<Lists>,
    pcs: Vec<Pc>,
}

impl WholeWaves {
    pub fn new() -> Self {
        Self {
            live: Vec::new(),
            pcs: vec![Pc::default()],
            spare: std::mem::take(&mut SPARE.lock().unwrap_or_else(PoisonError::into_inner)),
        }
    }

    /// Returns the whole wave with its last piece.
    pub fn add(&mut self, piece: &WavePiece<'_>, listing: &Listing) -> Option<&mut Lists> {
        let index = self.live.iter().position(|(id, _)| *id == piece.wave.id).unwrap_or_else(|| {
            let mut lists = self.spare.pop().unwrap_or_default();
            lists.instructions.clear();
            lists.spans.clear();
            self.live.push((piece.wave.id, lists));
            self.live.len() - 1
        });
        self.pcs.extend(listing.lines_from(self.pcs.len()).map(|(_, pc)| convert::pc(Some(pc))));
        let pcs = &self.pcs[..];
        let Lists { instructions, spans } = &mut self.live[index].1;
        instructions
            .extend(piece.instructions.iter().map(|instruction| convert::instruction(instruction, pcs)));
        spans.extend(piece.timeline.iter().map(convert::span));
        piece.end.map(|_| self.spare.push_mut(self.live.swap_remove(index).1))
    }
}

impl Drop for WholeWaves {
    fn drop(&mut self) {
        let mut kept = 0;
        self.spare.retain(|lists| {
            kept += lists.instructions.capacity() * size_of::<Instruction>()
                + lists.spans.capacity() * size_of::<Span>();
            kept <= MOST_SPARE_BYTES
        });
        *SPARE.lock().unwrap_or_else(PoisonError::into_inner) = std::mem::take(&mut self.spare);
    }
}
