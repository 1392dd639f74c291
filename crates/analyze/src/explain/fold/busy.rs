//! The cycles in which a SIMD worked, as a bitmap with holes.

use std::ops::Range;

const PAGE_WORDS: usize = 32;
const PAGE_CYCLES: u64 = 64 * PAGE_WORDS as u64;

#[derive(Debug)]
struct Page {
    number: u64,
    words: [u64; PAGE_WORDS],
}

/// One bit for each cycle. Only the pages that hold work exist, so gaps in a trace cost nothing.
#[derive(Debug, Default)]
pub struct BusyCycles {
    /// In order of time.
    pages: Vec<Page>,
    /// The page that was used last, which is nearly always the one needed next.
    recent: usize,
    /// Marks that are not in a page yet, all within the word that has this number.
    unwritten: (u64, u64),
}

/// The bits of `cycles` that fall into the word in which it starts, and the start of the rest.
#[inline]
fn first_word(cycles: &Range<u64>) -> (u64, u64) {
    let offset = cycles.start % 64;
    let length = (cycles.end - cycles.start).min(64 - offset);
    (u64::MAX >> (64 - length) << offset, cycles.start + length)
}

#[inline]
fn ones(words: &[u64]) -> u64 {
    words.iter().map(|word| u64::from(word.count_ones())).sum()
}

#[inline]
fn word_in_page(cycle: u64) -> usize {
    (cycle / 64) as usize % PAGE_WORDS
}

impl BusyCycles {
    #[inline(always)]
    pub fn mark(&mut self, mut cycles: Range<u64>) {
        while !cycles.is_empty() {
            if cycles.start / 64 != self.unwritten.0 {
                self.write();
                self.unwritten.0 = cycles.start / 64;
            }
            let (bits, rest) = first_word(&cycles);
            self.unwritten.1 |= bits;
            cycles.start = rest;
        }
    }

    #[inline(never)]
    fn write(&mut self) {
        let (start, bits) = (self.unwritten.0 * 64, std::mem::take(&mut self.unwritten.1));
        if bits != 0 {
            let number = start / PAGE_CYCLES;
            if !self.seek(number) {
                self.pages.insert(self.recent, Page { number, words: [0; PAGE_WORDS] });
            }
            self.pages[self.recent].words[word_in_page(start)] |= bits;
        }
    }

    #[inline]
    pub fn count(&mut self, mut cycles: Range<u64>) -> u64 {
        if self.unwritten.1 != 0 {
            self.write();
        }
        let mut busy = 0;
        while !cycles.is_empty() {
            if !self.seek(cycles.start / PAGE_CYCLES) {
                cycles.start = self.pages.get(self.recent).map_or(u64::MAX, |next| next.number * PAGE_CYCLES);
                continue;
            }
            let words = &self.pages[self.recent].words[word_in_page(cycles.start)..];
            let (bits, rest) = first_word(&cycles);
            let whole = (words.len() - 1).min(((cycles.end - rest) / 64) as usize);
            busy += ones(&[words[0] & bits]) + ones(&words[1..][..whole]);
            cycles.start = rest + 64 * whole as u64;
        }
        busy
    }

    /// Drops the pages that end by `time`, and counts their busy cycles.
    pub fn forget_before(&mut self, time: u64) -> u64 {
        self.write();
        let old = self.pages.partition_point(|page| page.number < time / PAGE_CYCLES);
        self.pages.drain(..old).map(|page| ones(&page.words)).sum()
    }

    /// The start of the page that holds `time`.
    pub fn page_start(time: u64) -> u64 {
        time - time % PAGE_CYCLES
    }

    pub fn pages(&self) -> usize {
        self.pages.len()
    }

    /// The start of the middle page.
    pub fn middle(&self) -> Option<u64> {
        Some(self.pages.get(self.pages.len() / 2)?.number * PAGE_CYCLES)
    }

    /// Points `recent` at the page, or at where it would go.
    #[inline]
    fn seek(&mut self, number: u64) -> bool {
        if self.pages.get(self.recent).is_some_and(|page| page.number == number) {
            return true;
        }
        let found = self.pages.binary_search_by_key(&number, |page| page.number);
        self.recent = found.unwrap_or_else(|gap| gap);
        found.is_ok()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn overlapping_marks_count_once_across_pages_and_holes() {
        let mut busy = BusyCycles::default();
        let far = 1 << 40;
        for cycles in [far..far + 7, 2000..2100, 2050..4200, 3..4] {
            busy.mark(cycles);
        }
        assert_eq!(busy.count(0..far + 2), 1 + 2200 + 2);
        assert_eq!(busy.count(4..2001), 1);
        assert_eq!(busy.forget_before(u64::MAX), 1 + 2200 + 7);
    }
}
