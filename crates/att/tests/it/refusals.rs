//! What aqlprofile accepts in silence, and we do not.

use wavetap_att::{Addresses, Counter, Gpu, Options, Plan, Shape};
use wavetap_core::{GpuAddress, Target};

use crate::{options, usual};

fn refusal(gpu: &str, change: impl FnOnce(&mut Options)) -> String {
    Plan::new(&usual(gpu), &options(change)).unwrap_err().to_string()
}

#[test]
fn a_refusal_names_the_option_and_its_range() {
    let refusals = [
        refusal("gfx942", |options| options.buffer_size = 128 << 10),
        refusal("gfx1100", |options| (options.buffer_size, options.engine_mask) = (2 << 30, 3)),
        refusal("gfx942", |options| options.buffer_size = u64::MAX),
        refusal("gfx1201", |options| options.engine_mask = 0x10),
        refusal("gfx942", |options| options.target_cu = 10),
        refusal("gfx1100", |options| options.target_cu = 4),
        refusal("gfx1201", |options| options.counters = vec![Counter::new("SQ_WAVES")]),
        refusal("gfx1030", |options| options.activity = true),
        refusal("gfx906", |options| options.counters = vec![Counter::new("SQ_INSTS_MFMA")]),
        refusal("gfx942", |options| (options.activity, options.counters) = (true, vec![Counter::new("4")])),
        refusal("gfx942", |options| options.counter_period = 0),
        refusal("gfx942", |options| (options.activity, options.counter_cu_mask) = (true, 0)),
        "SQ_WAVES:0".parse::<Counter>().unwrap_err().to_string(),
        "512".parse::<Counter>().unwrap_err().to_string(),
        Gpu::usual("gfx1250".parse().unwrap()).unwrap_err().to_string(),
    ];
    insta::assert_snapshot!(refusals.join("\n"));
}

#[test]
fn unsupported_gpus_are_refused() {
    for name in ["gfx904", "gfx909", "gfx90c", "gfx1250", "gfx1251", "gfx11-generic"] {
        let error = Gpu::new(name.parse().unwrap(), usual("gfx900").shape()).unwrap_err();
        assert!(error.to_string().starts_with(&format!("cannot trace on {name};")), "{error}");
    }
}

#[test]
fn impossible_shapes_are_refused() {
    let target: Target = "gfx942".parse().unwrap();
    for [engines, xccs, compute_units, arrays_per_engine] in [
        [0, 1, 8, 1],
        [65, 1, 520, 1],
        [4, 0, 8, 1],
        [4, 3, 8, 1],
        [18, 9, 72, 1],
        [4, 1, 3, 1],
        [4, 1, 8, u32::MAX],
    ] {
        assert!(Gpu::new(target, Shape { engines, xccs, compute_units, arrays_per_engine }).is_err());
    }
}

#[test]
fn addresses_that_the_registers_cannot_hold_are_refused() {
    let plan = Plan::new(&usual("gfx942"), &Options::default()).unwrap();
    for (control, data) in
        [(0x1002, 0x2000), (0x1000, 0x2800), (0x1000, (1 << 48) - 0x1000), (u64::MAX - 7, 0)]
    {
        assert!(plan.streams(Addresses { control: GpuAddress(control), data: GpuAddress(data) }).is_err());
    }
}

#[test]
fn options_that_may_not_do_what_was_meant_get_a_caution() {
    let cautions =
        |gpu, change: fn(&mut Options)| Plan::new(&usual(gpu), &options(change)).unwrap().cautions();
    assert!(cautions("gfx942", |_| {}).is_empty() && cautions("gfx1201", |_| {}).is_empty());
    assert!(cautions("gfx942", |options| options.simd = 0)[0].contains("selects no SIMD"));
    assert!(cautions("gfx942", |options| options.simd = 0x1a)[0].ends_with("0xa is used"));
    assert!(cautions("gfx1100", |options| options.simd = 5)[0].ends_with("selects SIMD 1"));
    assert!(cautions("gfx1100", |options| options.concurrent = true)[0].contains("are for gfx9"));
}

#[test]
fn counters_take_rocprofv3s_spelling() {
    for (text, mask) in [("SQ_WAVES", 0xf), ("SQ_WAVES:3", 3), ("SQ_WAVES:0xA", 0xa)] {
        let counter: Counter = text.parse().unwrap();
        assert_eq!((counter.name.as_str(), counter.simd_mask), ("SQ_WAVES", mask));
        assert_eq!(counter.to_string().parse(), Ok(counter));
    }
}
