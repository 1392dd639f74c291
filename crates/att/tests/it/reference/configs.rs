use std::collections::BTreeSet;

use wavetap_att::{Options, Plan, Role, Trace};
use wavetap_pm4::{Family, parse};

use super::data::{self, Config, Reference, Revision};
use super::departures::{DEPARTURES, Departure, Expected, Packets};

/// The option for which we refuse a call that aqlprofile accepts.
fn refusal(gpu: &str, config: &str) -> Option<&'static str> {
    let is_rdna = gpu.len() == "gfx1030".len();
    Some(match config {
        "se_mask_zero" | "se_mask_only_excess_bits" => "shader engine mask",
        "buffer_zero" | "buffer_too_small" | "buffer_one_page_usable" => "buffer size",
        "buffer_1gib" | "buffer_u32_max" if gpu == "gfx1100" => "buffer size",
        "cu15" if !["gfx900", "gfx906", "gfx908"].contains(&gpu) => "target CU",
        "cu7" if is_rdna => "target CU",
        "perf_one_no_ctrl" if is_rdna => "the number of counters",
        "perf_ctrl_32_wraps" => "counter period",
        "perf_wide_counter_id" => "counter",
        _ => return None,
    })
}

/// The plan for a case, unless it is one that has to be refused.
pub fn plan(revision: Revision, reference: &Reference, config: &Config) -> Option<Plan> {
    let mut options = revision.options(&config.parameters).unwrap();
    if config.name == "defaults" {
        shrink_to_same_slices(&mut options, config);
    }
    let plan = Plan::new(&reference.agent.gpu(), &options);
    let refused = plan.as_ref().err().map(|error| error.option);
    assert_eq!(
        refused,
        refusal(&reference.agent.name, &config.name),
        "{} {}",
        reference.agent.name,
        config.name
    );
    plan.ok()
}

/// aqlprofile gives shares of the buffer to engines of its default mask that do not exist. We give none, so
/// the same slices come from a smaller buffer.
fn shrink_to_same_slices(options: &mut Options, config: &Config) {
    let selected: Vec<_> = config.shader_engines.iter().filter(|engine| engine.enabled).collect();
    let count = selected.len() as u64;
    if count < options.engine_mask.count_ones().into() {
        options.buffer_size = count * selected[0].capacity + (64 - count) * 4096;
    }
}

/// Compares layout, allocations, streams and AQL packets, and gives the departures that it took.
fn compare(name: &str, plan: Plan, config: &Config, prepare: impl FnOnce(&mut Expected)) -> Vec<usize> {
    let memory = data::memory(&config.allocations);
    let [control, data, commands] =
        [Role::Control, Role::Data, Role::Commands].map(|role| memory.addresses[&role]);
    let slices = plan.slices().iter().map(|slice| (slice.selected, data + slice.offset, slice.capacity));
    let engines =
        config.shader_engines.iter().map(|engine| (engine.enabled, engine.base.wide(), engine.capacity));
    assert_eq!(Vec::from_iter(slices), Vec::from_iter(engines), "{name}");

    let mut expected = Expected {
        start: config.start.packets(),
        stop: config.stop.packets(),
        control: (control, config.allocations[0].size - 256),
        data: (data, plan.options().buffer_size),
    };
    prepare(&mut expected);
    let taken = depart(plan.gpu().family(), &mut expected);

    let trace = Trace::new(&memory, plan).unwrap();
    let mut offset = 0;
    for (packet, packets, mut aql) in [
        (trace.start_packet(), &expected.start, config.start.aql()),
        (trace.stop_packet(), &expected.stop, config.stop.aql()),
    ] {
        let ours: Packets =
            parse(&memory.stream(packet)).map(|parsed| parsed.unwrap().dwords.into()).collect();
        assert!(ours == *packets, "{name}\n    ours: {ours:x?}\nexpected: {packets:x?}");
        let length = packets.concat().len();
        (aql[2], aql[4]) = ((commands + offset) as u32, aql[4] & !0xf_ffff | length as u32);
        assert_eq!(packet.dwords(), aql, "{name}");
        offset += (4 * length as u64).next_multiple_of(256);
    }
    let requests = [
        (Role::Control, config.allocations[0].size),
        (Role::Data, expected.data.1),
        (Role::Commands, offset),
    ];
    assert_eq!(*memory.requests.borrow(), requests, "{name}");
    taken
}

fn depart(family: Family, expected: &mut Expected) -> Vec<usize> {
    let applicable = (0..DEPARTURES.len()).filter(|&row| DEPARTURES[row].families.contains(&family));
    let changes_something = |row: &usize| {
        let before = expected.clone();
        (DEPARTURES[*row].edit)(expected);
        *expected != before
    };
    applicable.filter(changes_something).collect()
}

#[test]
fn every_config_matches_but_for_the_listed_departures() {
    let Some(references) = Revision::Baseline.load() else { return };
    let (mut matched, mut taken) = (0, BTreeSet::new());
    for reference in &references {
        for config in &reference.configs {
            let Some(plan) = plan(Revision::Baseline, reference, config) else { continue };
            taken.extend(compare(&format!("{} {}", reference.agent.name, config.name), plan, config, |_| {}));
            matched += 1;
        }
    }
    assert_eq!(taken.len(), DEPARTURES.len(), "a listed departure changes nothing");
    assert_eq!(matched, 440);
}

/// Adds what aqlprofile gained after that revision: the broadcast before the greeting, and the rates after it.
fn add_later_words(expected: &mut Expected, family: Family, counter_interval: Option<u32>) {
    let userdata = |word| vec![0xc001_7900, 0x342, word];
    let greeting = expected.start.iter().position(|packet| *packet == userdata(0x434f_5200)).unwrap();
    let rates =
        [100_000 << 12 | 0x006].into_iter().chain(counter_interval.map(|cycles| cycles << 12 | 0x106));
    expected.start.splice(greeting + 2..greeting + 2, rates.map(userdata));
    if family == Family::Gfx9 {
        expected.start.insert(greeting - 1, vec![0xc001_7900, 0x200, 0xe000_0000]);
    }
}

#[test]
fn clock_markers_and_64_bit_sizes_match_later_aqlprofile() {
    let Some(references) = Revision::WithClocks.load() else { return };
    let mut matched = 0;
    for reference in &references {
        // Without clocks we keep the baseline's smaller control records, which the other test covers.
        for config in reference.configs.iter().filter(|config| !config.name.contains("disable")) {
            let Some(plan) = plan(Revision::WithClocks, reference, config) else { continue };
            let (gpu, family) = (reference.agent.name.as_str(), plan.gpu().family());
            let cus_per_engine = if gpu == "gfx942" { 9 } else { 13 };
            let interval = (config.name == "rocprofv3_activity_8").then_some((cus_per_engine + 1) * 8 * 8);
            compare(&format!("{gpu} {}", config.name), plan, config, |expected| {
                add_later_words(expected, family, interval);
            });
            matched += 1;
        }
    }
    assert_eq!(matched, 80);
}

#[test]
fn the_manual_lists_every_departure() {
    let manual = wavetap_testkit::read(wavetap_testkit::workspace().join("docs/hardware.md"));
    let manual = String::from_utf8(manual).unwrap();
    for Departure { families, change, evidence, .. } in DEPARTURES {
        let families: Vec<_> = families.iter().map(|family| format!("{family:?}").to_lowercase()).collect();
        let row = format!("| {} | {change} | {evidence} |", families.join(", "));
        assert!(manual.contains(&row), "docs/hardware.md lacks the row\n{row}");
    }
}
