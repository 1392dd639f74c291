use wavetap_att::{Error, Gpu, Marker, Markers, Options, Plan, Role, Shape, Status, Trace};
use wavetap_core::GpuAddress;
use wavetap_pm4::{Opcode, parse};

use crate::memory::{TestBuffer, TestMemory, data_byte};
use crate::{options, usual};

fn trace(
    memory: &TestMemory,
    gpu: &str,
    change: impl FnOnce(&mut Options),
) -> Result<Trace<TestBuffer>, Error> {
    Trace::new(memory, Plan::new(&usual(gpu), &options(change))?)
}

#[test]
fn everything_is_freed_on_drop_and_on_every_error() {
    let memory = TestMemory::new();
    let whole = trace(&memory, "gfx942", |_| {}).unwrap();
    assert_eq!(memory.live_buffers(), 3);
    drop(whole);
    assert_eq!(memory.live_buffers(), 0);

    let faults: [fn(&mut TestMemory); 5] = [
        |memory| memory.failing_allocation = Some(Role::Commands),
        |memory| memory.failing_access = Some(Role::Control),
        |memory| memory.failing_access = Some(Role::Commands),
        |memory| memory.addresses.extend([(Role::Data, 0x1234)]),
        |memory| memory.addresses.extend([(Role::Commands, u64::MAX)]),
    ];
    for fault in faults {
        let mut memory = TestMemory::new();
        fault(&mut memory);
        assert!(trace(&memory, "gfx942", |_| {}).is_err());
        assert_eq!(memory.live_buffers(), 0);
    }
}

#[test]
fn halt_and_drain_are_the_stop_stream_and_only_drain_polls() {
    for gpu in ["gfx942", "gfx1030", "gfx1100", "gfx1201"] {
        let memory = TestMemory::new();
        let trace = trace(&memory, gpu, |options| options.clock_markers = true).unwrap();
        let parts = [trace.halt_packet(), trace.drain_packet()].map(|packet| memory.stream(packet));
        assert_eq!(parts.concat(), memory.stream(trace.stop_packet()));
        let polls =
            |part: &[u32]| parse(part).any(|parsed| parsed.unwrap().opcode == Some(Opcode::WAIT_REG_MEM));
        assert_eq!(parts.map(|part| polls(&part)), [false, true]);
    }
}

#[test]
fn the_control_buffer_starts_clear() {
    let memory = TestMemory::new();
    let engines = trace(&memory, "gfx942", |_| {}).unwrap().read_back().unwrap();
    assert_eq!((engines[0].status, engines[0].size), (Status::Complete, 0));
}

#[test]
fn each_engine_has_its_own_status() {
    let memory = TestMemory::new();
    let trace = trace(&memory, "gfx90a", |options| options.engine_mask = 0b1101).unwrap();
    for (engine, status) in [(0, 1 << 31), (2, 0), (3, 1 << 28 | 1 << 31)] {
        memory.set_record(engine, [status, 0, 4]);
    }
    let statuses: Vec<_> =
        trace.read_back().unwrap().iter().map(|engine| (engine.engine, engine.status)).collect();
    assert_eq!(statuses, [(0, Status::Full), (2, Status::Complete), (3, Status::MemoryError)]);
}

#[test]
fn a_copy_is_the_header_and_then_the_engines_bytes() {
    let memory = TestMemory::new();
    let trace = trace(&memory, "gfx942", |options| options.engine_mask = 0b10).unwrap();
    let size = (4 << 20) + 96;
    memory.set_record(1, [0, 0, size / 32]);
    let mut file = Vec::new();
    trace.copy_to(&trace.read_back().unwrap()[0], &mut file).unwrap();
    let start = memory.addresses[&Role::Data] + 4096;
    assert_eq!(file[..8], [0x11, 0xa0, 0x1f, 0x04, 0, 0, 0, 0]);
    assert!(file[8..].iter().copied().eq((start..start + u64::from(size)).map(data_byte)));
}

#[test]
fn a_failed_copy_is_an_error() {
    let mut memory = TestMemory::new();
    memory.failing_access = Some(Role::Data);
    let trace = trace(&memory, "gfx1201", |_| {}).unwrap();
    memory.set_record(0, [0, 0, 1]);
    let error = trace.copy_to(&trace.read_back().unwrap()[0], Vec::new()).unwrap_err();
    assert_eq!(error.to_string(), "cannot access 32 bytes at offset 0 of the data buffer");
}

#[test]
fn gfx11_5_counts_past_512_mib() {
    let memory = TestMemory::new();
    let trace = trace(&memory, "gfx1151", |options| options.buffer_size = 1 << 30).unwrap();
    memory.set_record(0, [0, 0, (1 << 24) + 1]);
    assert_eq!(trace.read_back().unwrap()[0].size, (512 << 20) + 32);
}

#[test]
fn engines_past_the_32nd_can_be_selected() {
    let shape = Shape { engines: 64, xccs: 8, compute_units: 512, arrays_per_engine: 1 };
    let gpu = Gpu::new("gfx950".parse().unwrap(), shape).unwrap();
    let plan = Plan::new(&gpu, &options(|options| options.engine_mask = 1 << 63)).unwrap();
    let engines = Trace::new(&TestMemory::new(), plan).unwrap().read_back().unwrap();
    assert_eq!((engines[0].engine, engines[0].header.unwrap()[3] >> 2), (63, 63));
}

#[test]
fn the_most_markers_that_are_promised_fit_in_one_packet() {
    let longest = Marker::Load { id: u64::MAX, address: GpuAddress(0x1000), size: 1, from_start: true };
    let markers = vec![longest; Markers::<TestBuffer>::MAX];
    assert!(Markers::new(&TestMemory::new(), &usual("gfx942"), &markers).is_ok());
    assert!(Markers::new(&TestMemory::new(), &usual("gfx942"), &[]).is_err());
}

#[test]
fn a_transfer_covers_its_range_in_pieces_and_waits_for_the_last() {
    let memory = TestMemory::new();
    let mut transfer = wavetap_att::Transfer::new(&memory, &crate::usual("gfx942")).unwrap();
    let packet = transfer.packet(wavetap_core::GpuAddress(0x7f00_ffff_f000), (16 << 10) + 96).unwrap();
    let expected = [
        &[0xc000_2300, 1 << 24 | 14][..],
        &[0xc005_5000, 0x6030_0000, 0xffff_f000, 0x7f00, 0x1000, 0, 0x4000],
        &[0xc005_5000, 0xe030_0000, 0x3000, 0x7f01, 0x5000, 0, 96],
    ];
    assert_eq!(memory.stream(packet), expected.concat());

    let largest = transfer.packet(wavetap_core::GpuAddress(0), usize::MAX).unwrap();
    assert_eq!(memory.stream(largest).len(), 2 + 7 * 256);
}
