//! Finds where a trace is blank, as when a buffer was never written or a copy never finished.

use std::ops::Range;

/// Hardware pads with zeros only to the end of a 32-byte line, and real traces have at most 35 in a row.
const LEAST_BLANK: usize = 128;

#[derive(Default)]
pub struct Zeros {
    /// Where the zeros began that the input has ended in so far.
    open_since: Option<u64>,
    longest: Range<u64>,
}

impl Zeros {
    /// Takes the next bytes of the input, which lie at `offset`.
    pub fn add(&mut self, offset: u64, bytes: &[u8]) {
        let mut next = 0;
        while next < bytes.len() {
            if let Some(start) = self.open_since {
                let Some(length) = bytes[next..].iter().position(|&byte| byte != 0) else { return };
                next += length;
                self.longest = longer(self.longest.clone(), start..offset + next as u64);
                self.open_since = None;
            }
            // A run that matters cannot slip between two probes.
            let is_blank = |&probe: &usize| {
                bytes[probe..].first_chunk().is_none_or(|word| u64::from_le_bytes(*word) == 0)
            };
            let probe = (next..bytes.len()).step_by(LEAST_BLANK - 8).find(is_blank);
            let zero = probe.filter(|probe| probe + 8 <= bytes.len()).unwrap_or(bytes.len() - 1);
            if bytes[zero] != 0 {
                return;
            }
            next = zero - bytes[next..zero].iter().rev().take_while(|&&byte| byte == 0).count();
            self.open_since = Some(offset + next as u64);
        }
    }

    /// The longest run in an input of this size, unless it is only padding.
    pub fn longest(&self, size: u64) -> Option<Range<u64>> {
        let longest = longer(self.longest.clone(), self.open_since.unwrap_or(size)..size);
        (longest.end - longest.start >= LEAST_BLANK as u64).then_some(longest)
    }
}

fn longer(first: Range<u64>, second: Range<u64>) -> Range<u64> {
    if second.end - second.start > first.end - first.start { second } else { first }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_run_is_found_exactly_however_the_input_is_cut() {
        for run in [0..128, 77..205, 301..1000, 300..427] {
            let bytes: Vec<u8> = (0..1000).map(|at| u8::from(!run.contains(&at) && at != 250)).collect();
            for size in [1, 7, 128, 129, 1000] {
                let mut zeros = Zeros::default();
                (0..)
                    .step_by(size)
                    .zip(bytes.chunks(size))
                    .for_each(|(offset, chunk)| zeros.add(offset, chunk));
                assert_eq!(zeros.longest(1000), Some(run.clone()).filter(|run| run.end - run.start >= 128));
            }
        }
    }
}
