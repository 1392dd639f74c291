use wavetap_att::{Role, Status, Trace};

use super::configs::plan;
use super::data::{self, Config, ReadBack, Record, Revision};

fn expected_status(gpu: &str, case: &ReadBack) -> Status {
    let is_rdna = gpu.len() == "gfx1030".len();
    match (case.name.as_str(), case.status.code.dword()) {
        // An engine that was not selected has no say.
        ("disabled_se_overflow" | "disabled_se_utc_error", _) => Status::Complete,
        // That is where the pointer of a full buffer stops.
        ("one_block_below_capacity", 0) if is_rdna => Status::Full,
        (_, 0) => Status::Complete,
        (_, 0x1008) => Status::Full,
        (_, 0x1016) => Status::MemoryError,
        (_, code) => panic!("unknown status {code:#x}"),
    }
}

/// The header names the SIMDs and the CU that were programmed. aqlprofile's says 0xf, and the last CU given.
/// Its version is the one that newer aqlprofile writes: the recorded one says 4 for every chip.
fn expected_header(hex: &str, name: &str, config: &str) -> [u8; 8] {
    let mut header = u64::from_str_radix(hex, 16).unwrap().to_be_bytes();
    match &name[..5] {
        "gfx94" => header[1] = 5 << 5,
        "gfx95" => header[1] = 6 << 5,
        _ => {}
    }
    match config {
        "cu3_simd5_two_se" => header[2] = 0x35,
        "deprecated_then_cu" => header[2] = 0x2f,
        _ => {}
    }
    header
}

/// aqlprofile takes gfx11.5's pointers for addresses. The same sizes come from the offsets that it really gives.
fn as_offset(record: &Record, config: &Config) -> u32 {
    let base = (config.shader_engines[record.se].base.wide() / 32) as u32;
    record.wptr.dword() & 0xe000_0000 | record.wptr.dword().wrapping_sub(base) & 0xff_ffff
}

#[test]
fn every_read_back_matches_but_for_the_listed_departures() {
    let Some(references) = Revision::Baseline.load() else { return };
    let mut matched = 0;
    for reference in &references {
        for case in &reference.readback {
            let gpu = reference.agent.name.as_str();
            let name = format!("{gpu} {}", case.name);
            let config = reference.configs.iter().find(|config| config.name == case.config).unwrap();
            let Some(plan) = plan(Revision::Baseline, reference, config) else { continue };
            let memory = data::memory(&config.allocations);
            let trace = Trace::new(&memory, plan).unwrap();
            for record in &case.control {
                let pointer = if gpu == "gfx1151" { as_offset(record, config) } else { record.wptr.dword() };
                memory.set_record(record.se, [record.status.dword(), record.cntr.dword(), pointer]);
            }
            let engines = trace.read_back().unwrap();
            matched += 1;
            if name == "gfx1151 control_all_zero" {
                assert_eq!((engines[0].status, engines[0].size), (Status::Complete, 0));
                continue;
            }

            // aqlprofile takes a pointer outside the slice for a full buffer, and hands all of that on.
            let is_stray = ["beyond_capacity", "wptr_wrongly_relative"].contains(&case.name.as_str());
            if is_stray || name == "gfx1100 control_all_zero" {
                assert_eq!((engines[0].status, engines[0].size), (Status::MemoryError, 0), "{name}");
                assert!(engines[0].overshoot.is_some(), "{name}");
                continue;
            }

            let data = memory.addresses[&Role::Data];
            let ours = engines
                .iter()
                .map(|engine| (engine.engine, data + engine.offset, engine.size, engine.header));
            let theirs = case.callbacks.iter().map(|callback| {
                let header = callback.header.as_ref().map(|hex| expected_header(hex, &name, &case.config));
                (callback.se, callback.source_address.wide(), callback.data_size, header)
            });
            assert_eq!(Vec::from_iter(ours), Vec::from_iter(theirs), "{name}");
            let worst = engines.iter().map(|engine| engine.status).max();
            assert_eq!(worst, Some(expected_status(gpu, case)), "{name}");
        }
    }
    assert_eq!(matched, 249);
}
