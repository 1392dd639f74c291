"""Parses a trace with Perfetto's schema, checks the rules of track events, and prints an outline per track."""

import json
import sys
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from perfetto.protos.perfetto.trace.perfetto_trace_pb2 import (
    Trace,
    TracePacket,
    TrackEvent,
)

SHOWN = 8


@dataclass
class Track:
    path: str
    is_counter: bool
    last_time: int = 0
    open: list[dict[str, Any]] = field(default_factory=list)
    slices_by_depth: list[int] = field(default_factory=list)
    first: list[dict[str, Any]] = field(default_factory=list)
    values: list[int] = field(default_factory=list)

    def add(self, time: int, event: TrackEvent, name: str) -> None:
        assert self.is_counter == (event.type == TrackEvent.TYPE_COUNTER), (
            f"wrong kind of event on {self.path}"
        )
        if event.type == TrackEvent.TYPE_COUNTER:
            self.values.append(event.counter_value)
        elif event.type != TrackEvent.TYPE_INSTANT:
            # Perfetto sorts by time before it pairs begins with ends.
            assert time >= self.last_time, f"time runs backwards on {self.path}"
            self.last_time = time
            if event.type == TrackEvent.TYPE_SLICE_END:
                self.open.pop()["end"] = time
            else:
                self.begin(time, name)

    def begin(self, time: int, name: str) -> None:
        assert name, f"a slice without a name on {self.path}"
        if len(self.open) == len(self.slices_by_depth):
            self.slices_by_depth.append(0)
        self.slices_by_depth[len(self.open)] += 1
        self.open.append({"name": name, "begin": time})
        if len(self.first) < SHOWN:
            self.first.append(self.open[-1])


def parse(path: Path) -> Trace:
    trace = Trace.FromString(path.read_bytes())
    size = len(trace.SerializeToString())
    trace.DiscardUnknownFields()
    assert len(trace.SerializeToString()) == size, (
        "the trace has fields that the schema does not"
    )
    assert trace.packet[0].sequence_flags & TracePacket.SEQ_INCREMENTAL_STATE_CLEARED
    return trace


def read_tracks(trace: Trace) -> list[Track]:
    tracks: dict[int, Track] = {}
    names: dict[int, str] = {}
    locations: set[int] = set()
    for packet in trace.packet:
        assert (
            packet.trusted_packet_sequence_id
            == trace.packet[0].trusted_packet_sequence_id
            != 0
        )
        names.update((name.iid, name.name) for name in packet.interned_data.event_names)
        locations.update(
            location.iid for location in packet.interned_data.source_locations
        )
        if packet.HasField("track_descriptor"):
            track = packet.track_descriptor
            assert track.uuid not in tracks
            parent = (
                tracks[track.parent_uuid].path + "/"
                if track.HasField("parent_uuid")
                else ""
            )
            tracks[track.uuid] = Track(parent + track.name, track.HasField("counter"))
        if packet.HasField("track_event"):
            event = packet.track_event
            assert packet.HasField("timestamp")
            assert (
                not event.source_location_iid or event.source_location_iid in locations
            )
            name = names[event.name_iid] if event.name_iid else event.name
            tracks[event.track_uuid].add(packet.timestamp, event, name)
    assert not any(track.open for track in tracks.values()), "a slice has no end"
    return list(tracks.values())


if __name__ == "__main__":
    json.dump(
        {track.path: asdict(track) for track in read_tracks(parse(Path(sys.argv[1])))},
        sys.stdout,
    )
