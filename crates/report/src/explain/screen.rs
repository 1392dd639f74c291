//! Fits a report into one screen, by leaving out the parts that matter least.

use std::io::{self, Write};

/// A screen of 45 lines, less three for the command's hints.
pub const LINES: usize = 42;

/// The parts of a report, in the order in which they get room.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rank {
    /// Written even if it overflows.
    Always,
    Finding,
    Fact,
    Causes,
    Detail,
    Table,
    Rest,
}

#[derive(Default)]
pub struct Parts(Vec<(Rank, Vec<u8>)>);

impl Parts {
    pub fn push(&mut self, rank: Rank, text: Vec<u8>) {
        if !text.is_empty() {
            self.0.push((rank, text));
        }
    }

    /// Writes the parts that fit in `lines`, in their own order, and says whether any was left out.
    pub fn write(&self, out: &mut (impl Write + ?Sized), mut lines: usize) -> io::Result<bool> {
        let mut by_rank: Vec<usize> = (0..self.0.len()).collect();
        by_rank.sort_by_key(|&index| self.0[index].0);
        let (mut shown, mut has_all_findings) = (vec![false; self.0.len()], true);
        for index in by_rank {
            let (rank, text) = &self.0[index];
            let length = text.iter().filter(|&&byte| byte == b'\n').count();
            // A shorter finding must not take the place of a better one.
            shown[index] =
                *rank == Rank::Always || (length <= lines && (*rank != Rank::Finding || has_all_findings));
            has_all_findings &= shown[index];
            lines = lines.saturating_sub(if shown[index] { length } else { 0 });
        }
        self.0
            .iter()
            .zip(&shown)
            .filter(|&(_, &shown)| shown)
            .try_for_each(|((_, text), _)| out.write_all(text))?;
        Ok(shown.contains(&false))
    }
}
