//! Tells gfx9 tokens from other data. Software writes that header, so anything at all can follow it.

use std::collections::HashSet;

use super::{Field, GFX9, GFX9_SLOTS_PER_SIMD, TokenKind};

/// The first so many tokens that name a wave's slot are judged.
const SAMPLE: usize = 64;
/// Fewer impossible tokens than this could be the work of a few damaged bytes.
const FEWEST_IMPOSSIBLE: usize = 12;

/// So many register writes in a row set up a dispatch. What goes wrong behind that is damage.
const SET_UP: usize = 5;

/// Whether the bytes behind a gfx9 header begin with something that no trace unit writes.
///
/// Of random slot numbers, six in sixteen do not exist. Small integers all name one slot, and end its wave again and
/// again.
pub fn holds_no_tokens(bytes: &[u8]) -> bool {
    let (mut judged, mut impossible, mut register_writes) = (0, 0, 0);
    let mut ended = HashSet::new();
    let mut rest = bytes;
    while let Some(bits) =
        rest.first_chunk().map(|&word| u64::from_le_bytes(word)).filter(|_| judged < SAMPLE)
    {
        let token = GFX9.fields(bits);
        rest = rest.get(usize::from(GFX9.layout(bits).length / 8)..).unwrap_or_default();
        register_writes = match token.kind() {
            TokenKind::Register | TokenKind::ComputeRegister => register_writes + 1,
            TokenKind::Misc | TokenKind::Stamp => register_writes,
            _ => 0,
        };
        if register_writes == SET_UP && impossible == 0 {
            return false;
        }
        let ends_twice = match token.kind() {
            TokenKind::WaveEnd => !ended.insert(token.place()),
            TokenKind::WaveStart => {
                ended.remove(&token.place());
                false
            }
            TokenKind::Inst => false,
            _ => continue,
        };
        judged += 1;
        impossible += usize::from(ends_twice || token.byte(Field::Slot) >= GFX9_SLOTS_PER_SIMD);
    }
    impossible >= FEWEST_IMPOSSIBLE
}
