//! Comparisons with what AMD's aqlprofile emits and reads back.

mod configs;
mod data;
mod departures;
mod read_back;

use wavetap_att::{Error, Marker, Markers, Plan, Role, Trace};
use wavetap_core::GpuAddress;

use self::data::Revision;
use crate::memory::TestMemory;
use crate::{options, usual};

#[test]
fn the_usual_shapes_are_the_reference_agents() {
    for reference in Revision::Baseline.load().into_iter().flatten() {
        assert_eq!(usual(&reference.agent.name), reference.agent.gpu());
    }
}

#[test]
fn every_marker_matches() {
    for reference in [Revision::Baseline, Revision::WithClocks].into_iter().flat_map(Revision::load).flatten()
    {
        for case in &reference.markers {
            let (id, from_start) = (case.id.wide(), case.from_start);
            let marker = match case.is_unload {
                true => Marker::Unload { id, from_start },
                false => Marker::Load {
                    id,
                    address: GpuAddress(case.address.wide()),
                    size: case.size.wide(),
                    from_start,
                },
            };
            let memory = data::memory(&case.allocations);
            let markers = Markers::new(&memory, &reference.agent.gpu(), &[marker]).unwrap();
            let name = format!("{} {}", reference.agent.name, case.name);
            assert_eq!(markers.packet().dwords(), case.commands.aql(), "{name}");
            assert_eq!(memory.stream(markers.packet()), case.commands.packets().concat(), "{name}");
            assert_eq!(*memory.requests.borrow(), [(Role::Commands, case.allocations[0].size)], "{name}");
        }
    }
}

#[test]
fn every_invalid_case_is_refused_with_its_option_and_range() {
    for reference in Revision::Baseline.load().into_iter().flatten() {
        for case in &reference.invalid {
            let name = format!("{} {}", reference.agent.name, case.name);
            let Ok(options) = Revision::Baseline.options(&case.parameters) else {
                // Options have names, so a parameter with an unknown number cannot even be written.
                assert!(name.contains("parameter") || name.contains("unknown"), "{name}");
                continue;
            };
            let mut memory = TestMemory::new();
            memory.failing_allocation = case.failing_allocation.as_deref().map(data::role);
            let plan = Plan::new(&reference.agent.gpu(), &options).map_err(Error::from);
            let message = plan.and_then(|plan| Trace::new(&memory, plan)).err().expect(&name).to_string();
            let expected = match case.name.as_str() {
                "invalid_cu16" | "invalid_cu_u32_max" => "target CU must be 0 to ",
                "invalid_mask_bit4" | "invalid_mask_bit6" => {
                    "legacy mask must be non-zero, with bits 4 and 6 clear"
                }
                "invalid_token_mask_bit24" | "invalid_token_mask_bit31" => {
                    "legacy token mask must be 0x1 to 0xffffff"
                }
                "invalid_nine_counters" => "the number of counters must be 0 to 8, found 9",
                _ => "cannot allocate ",
            };
            assert!(message.starts_with(expected), "{name}: {message}");
            assert_eq!(memory.live_buffers(), 0, "{name}");
        }
    }
}

#[test]
fn the_sizes_that_later_aqlprofile_refuses_are_refused() {
    for reference in Revision::WithClocks.load().into_iter().flatten() {
        for case in reference.invalid.iter().filter(|case| case.name.starts_with("buffer")) {
            let options = Revision::WithClocks.options(&case.parameters).unwrap();
            let error = Plan::new(&reference.agent.gpu(), &options).expect_err(&case.name);
            assert_eq!(error.option, "buffer size");
        }
    }
}

#[test]
fn activity_counters_have_rocprofv3s_numbers() {
    for reference in Revision::Baseline.load().into_iter().flatten() {
        for case in reference.configs.iter().filter(|case| case.name.starts_with("rocprofv3_activity")) {
            let memory = data::memory(&case.allocations);
            let plan =
                Plan::new(&reference.agent.gpu(), &options(|options| options.activity = true)).unwrap();
            let trace = Trace::new(&memory, plan).unwrap();
            assert_eq!(memory.stream(trace.start_packet()), case.start.packets().concat());
        }
    }
}
