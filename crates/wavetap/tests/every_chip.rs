//! Every chip of the table goes through every layer, which either handles it or says that it cannot.
//!
//! A new row fails here until each layer has its table, or is listed below as lacking it.

use wavetap::analyze::explain::explain;
use wavetap::core::{Cycle, Generation, GpuAddress, Pc, Target, WavePlace};
use wavetap::decode::{self, Category, Header, LoadedCode, TraceWriter};
use wavetap::report::{self, Style};
use wavetap::store::{Dispatch, Program};
use wavetap::{att, dbgapi, disasm, isa, pm4};

const NO_DEBUGGER: &[&str] = &["gfx1250", "gfx1251"];
const NO_REGISTERS: &[&str] = &["gfx1250", "gfx1251"];
/// Besides those without registers, and the generic targets.
const NO_CAPTURE: &[&str] = &["gfx904", "gfx909", "gfx90c"];

/// `v_mov_b32 v0, v1`, which no generation has changed.
const MOVE: [u8; 4] = 0x7e00_0301_u32.to_le_bytes();
const CODE: LoadedCode = LoadedCode { id: 1, address: GpuAddress(0x7f00_0000_0000), size: 4096 };

#[test]
fn instructions_are_decoded_and_printed() {
    for target in Target::all() {
        assert_eq!(isa::decode(target, &MOVE).unwrap().class(), isa::Class::VectorAlu, "{target}");
        assert!(disasm::Disassembler::new(target).text(&MOVE).ends_with(" v0, v1"), "{target}");
    }
}

#[test]
fn cores_are_read_or_refused() {
    for target in Target::all() {
        let architecture = dbgapi::Architecture::from_target(target);
        let expected = Some(target).filter(|_| !NO_DEBUGGER.contains(&target.name()));
        assert_eq!(architecture.map(|architecture| architecture.target()), expected);
    }
}

#[test]
fn capture_is_planned_or_refused() {
    for target in Target::all() {
        let has_registers = !NO_REGISTERS.contains(&target.name());
        assert_eq!(pm4::Family::of(target).is_some(), has_registers, "{target}");

        let smallest = att::Shape { engines: 1, xccs: 1, compute_units: 8, arrays_per_engine: 1 };
        let gpu = att::Gpu::new(target, target.usual_shape().unwrap_or(smallest));
        if !has_registers || target.is_generic() || NO_CAPTURE.contains(&target.name()) {
            assert!(matches!(gpu, Err(att::Error::UnsupportedGpu(_))), "{target}");
            continue;
        }
        let plan = att::Plan::new(&gpu.unwrap(), &att::Options::default()).unwrap();
        let addresses = att::Addresses { control: GpuAddress(1 << 32), data: GpuAddress(2 << 32) };
        assert!(!plan.streams(addresses).unwrap().start.dwords().is_empty(), "{target}");
    }
}

fn trace(header: Header, lds_bytes: u32) -> Vec<u8> {
    let (mut writer, place) = (TraceWriter::new(header), WavePlace::default());
    let mut launch = decode::Dispatch::default();
    (launch.threads, launch.vgprs, launch.lds_bytes) = ([64, 1, 1], 16, lds_bytes);
    writer.load_code(Cycle(0), CODE);
    writer.dispatch(Cycle(4), CODE.address, &launch);
    writer.wave_start(Cycle(8), place, 0);
    writer.issue(Cycle(16), place, Category::Valu);
    if header.generation == Generation::Gfx9 {
        writer.issue(Cycle(24), place, Category::Message);
    }
    writer.wave_end(Cycle(32), place);
    writer.finish()
}

#[test]
fn a_trace_is_decoded_explained_and_printed() {
    for target in Target::all() {
        let mut header = Header::new(target.generation(), 0, Some(0));
        header.version = target.trace_version();
        let lds_bytes = 3 * target.capacity().lds_granule;
        let mut trace = trace(header, lds_bytes);
        if target.generation() == Generation::Gfx9 {
            // The first release wrote this version for every chip.
            trace[..8].copy_from_slice(&wavetap::core::Gfx9Header::new(4, 0).to_word().to_le_bytes());
        }
        let listing = [(Pc::new(1, 0), "v_mov_b32 v0, v1"), (Pc::new(1, 4), "s_endpgm")];
        let program = Program::from_listing(target.generation(), Some(target), listing);
        let explanation = explain(&Dispatch::in_memory(vec![trace], program));

        assert_eq!(explanation.verdict.doubts, [], "{target}");
        assert_eq!(
            (explanation.verdict.waves_traced, explanation.resources.lds_bytes),
            (1, Some(lds_bytes)),
            "{target}"
        );
        assert_eq!(explanation.resources.limits[0].waves_per_simd, target.capacity().wave_slots, "{target}");
        let mut text = Vec::new();
        report::explain::write(&mut text, &[explanation], 3, Style::PLAIN).unwrap();
        assert!(String::from_utf8(text).unwrap().contains(target.name()), "{target}");
    }
}
