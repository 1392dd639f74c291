use wavetap_att::{Addresses, Options, Plan};
use wavetap_core::GpuAddress;

use crate::{options, usual};

fn listing(gpu: &str, options: &Options) -> String {
    let addresses = Addresses { control: GpuAddress(0x7f00_0000_1000), data: GpuAddress(0x7e00_4000_0000) };
    let streams = Plan::new(&usual(gpu), options).unwrap().streams(addresses).unwrap();
    format!("{}\n{}", streams.start.listing(), streams.stop.listing())
}

#[test]
fn each_generation_has_its_annotated_streams() {
    for gpu in ["gfx90a", "gfx1031", "gfx1102", "gfx1200"] {
        insta::assert_snapshot!(gpu, listing(gpu, &Options::default()));
    }
}

#[test]
fn counters_clocks_and_a_second_xcc() {
    let options = options(|options| {
        options.engine_mask = 0x20;
        options.counters = vec!["SQ_WAVES".parse().unwrap(), "SQ_INSTS_MFMA:3".parse().unwrap()];
        options.clock_markers = true;
    });
    insta::assert_snapshot!(listing("gfx942", &options));
}
