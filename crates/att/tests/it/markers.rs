//! What `att` sends to the marker register, written as tokens, comes back from the decoder.

use wavetap_att::{Addresses, Marker, Plan};
use wavetap_core::{Cycle, GpuAddress};
use wavetap_decode::{Decoder, Event, EventKind, Header, LoadedCode, NoCode, Sink, Summary, TraceWriter};
use wavetap_pm4::{Packet, parse};

use crate::{options, usual};

const MARKER_REGISTER: u32 = 0xc342;

#[derive(Default)]
struct Events(Vec<EventKind>);

impl Sink for Events {
    fn events(&mut self, records: &[Event]) {
        self.0.extend(records.iter().map(|event| event.kind));
    }
}

/// Plays the start stream and then the markers, as the hardware would.
fn round_trip(gpu: &str, markers: &[Marker]) -> (Vec<EventKind>, Summary) {
    let gpu = usual(gpu).with_clock_hz(25_000_000);
    let plan = Plan::new(&gpu, &options(|options| options.clock_markers = true)).unwrap();
    let start =
        plan.streams(Addresses { control: GpuAddress(0x1000), data: GpuAddress(0x2000) }).unwrap().start;
    let dwords = [start.dwords(), Marker::stream(gpu.family(), markers).dwords()].concat();

    let mut writer = TraceWriter::new(Header::new(gpu.target().generation(), 1, Some(3)));
    for parsed in parse(&dwords).map(Result::unwrap) {
        if let Packet::SetUconfigReg { register: MARKER_REGISTER, values } = parsed.packet {
            writer.marker_word(Cycle(4 * parsed.offset as i64), values[0]);
        }
    }
    let mut events = Events::default();
    let summary = Decoder::new(NoCode).decode(writer.finish().as_slice(), &mut events).unwrap();
    (events.0, summary)
}

#[test]
fn markers_come_back_with_the_same_id_address_and_size() {
    let ids = [1, (1 << 30) - 1, 1 << 30, 0x1122_3344_5566_7788, u64::MAX, 2];
    let code = |(index, id): (u64, u64)| LoadedCode {
        id,
        address: GpuAddress(0x7e00_1234_5000 + (index << 36)),
        size: 0x40 + (index << 31),
    };
    let objects: Vec<_> = (0..).zip(ids).map(code).collect();
    let load =
        |&LoadedCode { id, address, size }| Marker::Load { id, address, size, from_start: id % 2 == 1 };
    let unloads = ids.map(|id| Marker::Unload { id, from_start: false });
    let markers: Vec<_> = objects.iter().map(load).chain(unloads).collect();

    for gpu in ["gfx90a", "gfx942", "gfx1030", "gfx1100", "gfx1201"] {
        let (events, summary) = round_trip(gpu, &markers);
        let (loads, unloads) = events.split_at(ids.len());
        assert_eq!(loads, Vec::from_iter(objects.iter().copied().map(EventKind::CodeObjectLoad)), "{gpu}");
        let unloaded =
            |event: &EventKind| if let EventKind::CodeObjectUnload(code) = event { code.id } else { 0 };
        assert_eq!(Vec::from_iter(unloads.iter().map(unloaded)), ids, "{gpu}");
        assert_eq!(summary.realtime_hz, Some(25_000_000), "{gpu}");
    }
}
