//! Bounds the memory of sums that each thread keeps in a table of its own, with a row for each line of code.

use wavetap_decode::{Listing, Threads};

/// Some 60 MB of `explain`'s rows.
const MOST_ROWS: usize = 1 << 18;

/// Those of `threads` whose tables fit in the bound together. The others keep what they summed while less code was known.
pub fn affordable(threads: Threads, listing: &Listing) -> Threads {
    threads.at_most(MOST_ROWS / listing.index_bound().max(1))
}

#[cfg(test)]
mod tests {
    use wavetap_core::{Cycle, Generation, GpuAddress, Pc, WavePlace};
    use wavetap_decode::{Category, Decoder, Dispatch, Header, Line, Sink, TraceWriter, WavePiece};

    use super::*;

    /// How many tables the last group of waves could have.
    struct Tables(usize);

    impl Sink for Tables {
        fn wants_wave_groups(&self) -> bool {
            true
        }

        fn wave_group(&mut self, _: &[WavePiece<'_>], listing: &Listing, threads: Threads) {
            let mut tables = Vec::new();
            affordable(threads, listing).each_with(&mut tables, vec![(); 100], |(), ()| {});
            self.0 = tables.len();
        }
    }

    fn tables_on_eight_threads(lines: usize) -> usize {
        let place = WavePlace::default();
        let mut writer = TraceWriter::new(Header::new(Generation::Gfx11, place.cu, Some(place.simd)));
        writer.dispatch(Cycle(0), GpuAddress(0x1000), &Dispatch::default());
        writer.wave_start(Cycle(1), place, 0);
        (2..).take(lines).for_each(|time| writer.issue(Cycle(time), place, Category::Valu));
        let (trace, mut tables) = (writer.finish(), Tables(0));

        let mut decoder = Decoder::new(|_: Pc| Line::from_text("v_mov_b32 v0, 0", 4)).pipelined(true);
        let pool = rayon::ThreadPoolBuilder::new().num_threads(8).build().unwrap();
        pool.install(|| decoder.decode(&trace[..], &mut tables)).unwrap();
        tables.0
    }

    #[test]
    fn longer_code_gets_fewer_tables() {
        assert_eq!([1000, 80_000, 300_000].map(tables_on_eight_threads), [8, 3, 1]);
    }
}
