//! The cycles in which a SIMD worked, as a bitmap with holes.

use std::ops::Range;

const PAGE_WORDS: usize = 32;
const PAGE_CYCLES: u64 = 64 * PAGE_WORDS as u64;

#[derive(Clone, Debug)]
struct Page {
    number: u64,
    words: [u64; PAGE_WORDS],
}

/// One bit for each cycle. Only the pages that hold work exist, so gaps in a trace cost nothing.
#[derive(Debug, Default)]
pub struct Marks {
    /// In order of time.
    pages: Vec<Page>,
    /// Marks that are not in a page yet, all within the word that has this number.
    unwritten: (u64, u64),
}

#[inline]
fn word_in_page(cycle: u64) -> usize {
    (cycle / 64) as usize % PAGE_WORDS
}

/// The page with this number, which is added if it is missing, and its index. It is nearly always the last.
#[inline(always)]
fn page(pages: &mut Vec<Page>, number: u64) -> (usize, &mut Page) {
    let index = match pages.last() {
        Some(last) if last.number == number => pages.len() - 1,
        _ => pages.binary_search_by_key(&number, |page| page.number).unwrap_or_else(|gap| {
            pages.insert(gap, Page { number, words: [0; PAGE_WORDS] });
            gap
        }),
    };
    (index, &mut pages[index])
}

impl Marks {
    #[inline(always)]
    pub fn mark(&mut self, mut cycles: Range<u64>) {
        while !cycles.is_empty() {
            if cycles.start / 64 != self.unwritten.0 {
                self.write();
                self.unwritten.0 = cycles.start / 64;
            }
            let offset = cycles.start % 64;
            let length = (cycles.end - cycles.start).min(64 - offset);
            self.unwritten.1 |= u64::MAX >> (64 - length) << offset;
            cycles.start += length;
        }
    }

    #[inline(never)]
    fn write(&mut self) {
        let (start, bits) = (self.unwritten.0 * 64, std::mem::take(&mut self.unwritten.1));
        if bits != 0 {
            page(&mut self.pages, start / PAGE_CYCLES).1.words[word_in_page(start)] |= bits;
        }
    }
}

/// The marks of all waves.
#[derive(Debug, Default)]
pub struct BusyCycles {
    pages: Vec<Page>,
    /// For each page, the busy cycles in front of each word and of the page's end, forgotten ones included.
    /// It lacks the pages from the first that has changed.
    counts: Vec<[u64; PAGE_WORDS + 1]>,
    /// The busy cycles of the pages that are gone.
    pub forgotten: u64,
}

impl BusyCycles {
    /// Takes all the marks.
    pub fn add(&mut self, marks: &mut Marks) {
        marks.write();
        for Page { number, words } in marks.pages.drain(..) {
            let (index, page) = page(&mut self.pages, number);
            page.words.iter_mut().zip(words).for_each(|(word, more)| *word |= more);
            self.counts.truncate(index);
        }
    }

    /// Makes all that has been added count.
    pub fn count_up(&mut self) {
        for page in &self.pages[self.counts.len()..] {
            let mut counts = [self.before_page(self.counts.len()); _];
            for (index, word) in page.words.iter().enumerate() {
                counts[index + 1] = counts[index] + u64::from(word.count_ones());
            }
            self.counts.push(counts);
        }
    }

    fn before_page(&self, index: usize) -> u64 {
        self.counts[..index].last().map_or(self.forgotten, |counts| counts[PAGE_WORDS])
    }

    /// For a time, the busy cycles before it. It is quickest if the times are close to each other.
    #[inline]
    pub fn counter(&self) -> impl FnMut(u64) -> u64 {
        let mut index = 0;
        move |time| {
            let is_its_page = |page: &&Page| page.number == time / PAGE_CYCLES;
            let Some(page) = self.pages.get(index).filter(is_its_page).or_else(|| {
                index = self.pages.partition_point(|page| page.number < time / PAGE_CYCLES);
                self.pages.get(index).filter(is_its_page)
            }) else {
                return self.before_page(index);
            };
            let earlier_bits = page.words[word_in_page(time)] & !(u64::MAX << (time % 64));
            self.counts[index][word_in_page(time)] + u64::from(earlier_bits.count_ones())
        }
    }

    /// Drops the pages that end by `time`, and returns where the rest begins.
    pub fn forget_before(&mut self, time: u64) -> u64 {
        self.count_up();
        let old = self.pages.partition_point(|page| page.number < time / PAGE_CYCLES);
        self.forgotten = self.before_page(old);
        self.pages.drain(..old);
        self.counts.drain(..old);
        time - time % PAGE_CYCLES
    }

    /// A time behind which at most so many pages begin.
    pub fn start_of_last(&self, pages: usize) -> u64 {
        self.pages.iter().nth_back(pages).map_or(0, |page| (page.number + 1) * PAGE_CYCLES)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn overlapping_marks_count_once_across_pages_and_holes() {
        let (mut busy, mut marks) = (BusyCycles::default(), Marks::default());
        let far = 1 << 40;
        for of_one_wave in [[far..far + 7, 2000..2100], [2050..4200, 3..4]] {
            of_one_wave.into_iter().for_each(|cycles| marks.mark(cycles));
            busy.add(&mut marks);
            busy.count_up();
        }
        assert_eq!([far + 2, 4, 2001, far / 2].map(busy.counter()), [1 + 2200 + 2, 1, 2, 1 + 2200]);
        busy.forget_before(u64::MAX);
        assert_eq!(busy.forgotten, 1 + 2200 + 7);
    }
}
