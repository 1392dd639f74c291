//! Tracks, slices and counters, written as packets.

use std::io::{self, Write};

use prost::Message;

use super::proto::{self, DebugAnnotation, InternedData, TracePacket, TrackDescriptor, TrackEvent};
use crate::export::FirstError;

#[derive(Clone, Copy, Debug)]
pub(super) struct Track(u64);

/// A name and source location that events refer to by number.
#[derive(Clone, Copy, Debug)]
pub(super) struct Interned(u64);

/// What a slice or an instant says.
#[derive(Debug, Default)]
pub(super) struct Label(TrackEvent);

impl Label {
    pub fn new(category: &str, name: impl Into<String>) -> Self {
        Self(TrackEvent { name: name.into(), categories: vec![category.to_owned()], ..TrackEvent::default() })
    }

    pub fn interned(Interned(id): Interned) -> Self {
        Self(TrackEvent { name_iid: id, source_location_iid: id, ..TrackEvent::default() })
    }

    pub fn number(mut self, name: &str, value: i64) -> Self {
        self.0.debug_annotations.push(DebugAnnotation {
            name: name.into(),
            int_value: Some(value),
            string_value: None,
        });
        self
    }

    pub fn text(mut self, name: &str, value: impl ToString) -> Self {
        let string_value = Some(value.to_string());
        self.0.debug_annotations.push(DebugAnnotation { name: name.into(), int_value: None, string_value });
        self
    }
}

/// Times are in nanoseconds, and need to be in order only within a track.
pub(super) struct Writer<'a> {
    out: &'a mut dyn Write,
    error: FirstError,
    buffer: Vec<u8>,
    last_id: u64,
}

impl<'a> Writer<'a> {
    pub fn new(out: &'a mut dyn Write) -> Self {
        let mut writer = Self { out, error: FirstError::default(), buffer: Vec::new(), last_id: 0 };
        writer.packet(TracePacket {
            sequence_flags: proto::INCREMENTAL_STATE_CLEARED,
            ..TracePacket::default()
        });
        writer
    }

    pub fn finish(self) -> io::Result<()> {
        self.error.into_result()
    }

    /// Siblings are shown in the order of `rank`.
    pub fn track(&mut self, parent: Option<Track>, rank: i32, name: impl Into<String>) -> Track {
        self.describe(parent, rank, name.into(), None)
    }

    pub fn counter_track(&mut self, parent: Track, rank: i32, name: impl Into<String>) -> Track {
        self.describe(Some(parent), rank, name.into(), Some(proto::CounterDescriptor {}))
    }

    fn describe(
        &mut self,
        parent: Option<Track>,
        rank: i32,
        name: String,
        counter: Option<proto::CounterDescriptor>,
    ) -> Track {
        let uuid = self.next_id();
        let descriptor = TrackDescriptor {
            uuid,
            name,
            parent_uuid: parent.map(|parent| parent.0),
            counter,
            child_ordering: proto::ORDER_CHILDREN_EXPLICITLY,
            sibling_order_rank: rank,
        };
        self.packet(TracePacket { track_descriptor: Some(descriptor), ..TracePacket::default() });
        Track(uuid)
    }

    pub fn intern(&mut self, name: String, location: proto::SourceLocation) -> Interned {
        let iid = self.next_id();
        let data = InternedData {
            event_name: Some(proto::EventName { iid, name }),
            source_location: Some(proto::SourceLocation { iid, ..location }),
        };
        let sequence_flags = proto::NEEDS_INCREMENTAL_STATE;
        self.packet(TracePacket { interned_data: Some(data), sequence_flags, ..TracePacket::default() });
        Interned(iid)
    }

    pub fn begin(&mut self, track: Track, time: u64, label: Label) {
        self.event(track, time, proto::SLICE_BEGIN, label.0);
    }

    pub fn end(&mut self, track: Track, time: u64) {
        self.event(track, time, proto::SLICE_END, TrackEvent::default());
    }

    pub fn instant(&mut self, track: Track, time: u64, label: Label) {
        self.event(track, time, proto::INSTANT, label.0);
    }

    pub fn count(&mut self, track: Track, time: u64, value: i64) {
        self.event(
            track,
            time,
            proto::COUNTER,
            TrackEvent { counter_value: Some(value), ..TrackEvent::default() },
        );
    }

    fn event(&mut self, track: Track, time: u64, r#type: i32, event: TrackEvent) {
        self.packet(TracePacket {
            timestamp: Some(time),
            sequence_flags: if event.name_iid == 0 { 0 } else { proto::NEEDS_INCREMENTAL_STATE },
            track_event: Some(TrackEvent { r#type, track_uuid: track.0, ..event }),
            ..TracePacket::default()
        });
    }

    fn packet(&mut self, packet: TracePacket) {
        let trace = proto::Trace { packet: TracePacket { trusted_packet_sequence_id: 1, ..packet } };
        self.error.attempt(|| {
            self.buffer.clear();
            trace.encode(&mut self.buffer)?;
            self.out.write_all(&self.buffer)
        });
    }

    fn next_id(&mut self) -> u64 {
        self.last_id += 1;
        self.last_id
    }
}
