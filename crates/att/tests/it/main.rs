//! Tests of the public API.

mod listings;
mod markers;
mod memory;
mod reference;
mod refusals;
mod trace;

use wavetap_att::{Gpu, Options};

fn usual(name: &str) -> Gpu {
    Gpu::usual(name.parse().unwrap()).unwrap()
}

fn options(change: impl FnOnce(&mut Options)) -> Options {
    let mut options = Options::default();
    change(&mut options);
    options
}
