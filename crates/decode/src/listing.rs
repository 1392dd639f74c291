//! The flat array of code that the waves have reached.

use std::collections::HashMap;
use std::num::NonZeroU32;

use wavetap_core::Pc;

/// An instruction of the program, as an index into a [`Listing`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct LineId(NonZeroU32);

impl LineId {
    /// A small, dense number, below [`Listing::index_bound`], for keeping totals in a plain array.
    #[inline]
    pub fn index(self) -> usize {
        self.0.get() as usize
    }
}

/// The PCs of the instructions that waves have reached. It only grows, so a [`LineId`] stays valid.
#[derive(Clone, Debug)]
pub struct Listing {
    /// Index 0 stands for "no line".
    pcs: Vec<Pc>,
    ids: HashMap<Pc, LineId>,
}

impl Default for Listing {
    fn default() -> Self {
        Self { pcs: vec![Pc::default()], ids: HashMap::new() }
    }
}

impl Listing {
    /// The length of an array that every line's [`index`](LineId::index) fits. No line has index 0.
    pub fn index_bound(&self) -> usize {
        self.pcs.len()
    }

    /// The PC of a line of this listing.
    #[inline]
    pub fn pc(&self, line: LineId) -> Pc {
        self.pcs.get(line.index()).copied().unwrap_or_default()
    }

    /// The line at this PC, if a wave has reached it.
    pub fn find(&self, pc: Pc) -> Option<LineId> {
        self.ids.get(&pc).copied()
    }

    /// The lines whose index is at least `first_index`, in that order.
    pub fn lines_from(&self, first_index: usize) -> impl Iterator<Item = (LineId, Pc)> + '_ {
        let numbered = self.pcs.iter().enumerate().skip(first_index);
        numbered.filter_map(|(index, &pc)| Some((LineId(NonZeroU32::new(index as u32)?), pc)))
    }

    /// The line at this PC, added if it is new. For feeding a [`Sink`](crate::Sink) from another source.
    pub fn insert(&mut self, pc: Pc) -> LineId {
        *self.ids.entry(pc).or_insert_with(|| {
            let index = u32::try_from(self.pcs.len()).ok().and_then(NonZeroU32::new);
            self.pcs.push(pc);
            LineId(index.unwrap_or(NonZeroU32::MAX))
        })
    }
}
