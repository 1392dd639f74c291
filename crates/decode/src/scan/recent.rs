//! A gfx1250 `VALU` token names its wave by how recently that wave used the vector ALU.

/// The five most recent slots, newest first. Those not yet filled stand for slot 31.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct RecentSlots([Option<u8>; 5]);

impl RecentSlots {
    /// The slot at this position, which moves to the front.
    #[inline]
    pub fn take(&mut self, position: usize) -> usize {
        let newest = self.0[position];
        for place in (1..5).rev() {
            self.0[place] = self.0[place - usize::from(place <= position)];
        }
        self.0[0] = newest;
        newest.map_or(31, usize::from)
    }

    pub fn touch(&mut self, slot: u8) {
        let position = self.0.iter().position(|&recent| recent == Some(slot)).unwrap_or(4);
        self.0[position] = Some(slot);
        self.take(position);
    }
}
