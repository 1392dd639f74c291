//! A PM4 command stream.
#![no_main]

use libfuzzer_sys::fuzz_target;
use wavetap::core::{GpuAddress, Target};
use wavetap::pm4::{Family, Listing, Stream, parse};

fn families() -> impl Iterator<Item = Family> {
    let mut families: Vec<_> = Target::all().filter_map(Family::of).collect();
    families.dedup();
    families.into_iter()
}

fn streams() -> impl Iterator<Item = Vec<u8>> {
    families().map(|family| {
        let mut stream = Stream::new(family);
        stream.on_xccs(1, Stream::wait_for_waves);
        stream.flush(GpuAddress(0x1000), 64);
        stream.dwords().into_iter().flat_map(u32::to_le_bytes).collect()
    })
}

fuzz_target!(init: wavetap_fuzz::seeds::plant("pm4", streams), |bytes: &[u8]| {
    let dwords: Vec<_> = bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect();
    assert!(parse(&dwords).count() <= dwords.len());
    for family in families() {
        assert_eq!(Listing::new(family, &dwords).to_string().is_empty(), dwords.is_empty());
    }
});
