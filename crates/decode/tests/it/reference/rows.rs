//! Both decoders' records, as rows of numbers in the order of the reference's dump.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;
use wavetap_core::{Generation, Pc};
use wavetap_decode::{Category, EventKind, Header};

use crate::recording::{Recording, WholeWave};

/// The first column is always the time.
pub type Row = Vec<i64>;

#[derive(Debug, Deserialize, PartialEq)]
pub struct WaveRow {
    pub begin: i64,
    pub cu: u8,
    pub simd: u8,
    pub slot: u8,
    pub end: i64,
    pub contexts: u8,
    pub dispatcher: u8,
    pub cluster: u8,
    pub timeline: Vec<[i64; 2]>,
    /// Time, category, stall, duration, code object and address.
    pub instructions: Vec<[i64; 6]>,
}

#[derive(Default)]
pub struct Rows {
    pub waves: Vec<WaveRow>,
    pub others: BTreeMap<&'static str, Vec<Row>>,
}

/// Left out: a gfx9 wave's workgroup, and a dispatch's flags and packet, which the reference misreads.
#[rustfmt::skip]
pub const COLUMNS: &[(&str, &[&str])] = &[
    ("occupancy", &["time", "cu", "simd", "slot", "start", "code_object", "address", "me", "pipe", "workgroup", "cluster"]),
    ("dispatch", &["time", "me", "pipe", "code_object", "address", "threads", "vgprs", "sgprs", "user_sgprs", "lds_bytes"]),
    ("event", &["time", "type", "me", "pipe", "flags", "payload"]),
    ("perf", &["time", "cu", "bank", "counters"]),
    ("shader_data", &["time", "cu", "simd", "slot", "value", "flags"]),
    ("realtime", &["shader_clock", "realtime_clock"]),
    ("rt_frequency", &["hz"]),
    ("other_simd", &["time", "category", "cycles"]),
];

macro_rules! row {
    ($($value:expr),*) => { vec![$($value as i64),*] };
}

impl Rows {
    pub fn of_reference(dump: &[u8]) -> Self {
        let mut rows = Self::default();
        for line in std::str::from_utf8(dump).unwrap().lines() {
            if line.starts_with(r#"{"kind":"wave""#) {
                rows.waves.push(serde_json::from_str(line).unwrap());
                continue;
            }
            let record: Value = serde_json::from_str(line).unwrap();
            if let Some((kind, columns)) = COLUMNS.iter().find(|(kind, _)| record["kind"] == *kind) {
                let values = columns.iter().map(|column| &record[column]);
                let numbers = values
                    .flat_map(|value| value.as_array().map_or(std::slice::from_ref(value), |list| list));
                let row =
                    numbers.map(|number| number.as_i64().unwrap_or_else(|| number.as_u64().unwrap() as i64));
                rows.others.entry(kind).or_default().push(row.collect());
            }
        }
        rows
    }

    /// Leaves out what matching gives or changes: PCs, hidden waits and their mark on the timeline, the order of
    /// neighbours, starts, and the length of vector instructions.
    pub fn apart_from_code(mut self) -> Self {
        for wave in &mut self.waves {
            wave.timeline.clear();
            wave.instructions.retain(|row| row[1] != Category::Immediate as i64);
            for row in &mut wave.instructions {
                let [time, category, stall, duration, ..] = *row;
                let end = if category == Category::Valu as i64 { 0 } else { time + duration };
                *row = [end, category, stall, 0, 0, 0];
            }
            wave.instructions.sort_unstable();
        }
        self
    }

    pub fn of_ours(ours: &Recording, header: Header) -> Self {
        let mut waves: Vec<_> = ours.waves.values().map(wave_row).collect();
        waves.sort_by_key(|wave| (wave.begin, wave.cu, wave.simd, wave.slot));
        let dispatches = ours.dispatches.iter().map(|d| {
            let (Pc { code_object, address }, [x, y, z]) = (d.entry.unwrap_or_default(), d.threads);
            row![
                d.time.0,
                d.me,
                d.pipe,
                code_object,
                address,
                x,
                y,
                z,
                d.vgprs,
                d.sgprs,
                d.user_sgprs,
                d.lds_bytes
            ]
        });
        let events = ours.events.iter().map(|e| {
            let (kind, payload) = event_number(e.kind);
            row![e.time.0, kind, e.me, e.pipe, u8::from(e.per_pipe) + 2 * u8::from(e.bottom_of_pipe), payload]
        });
        let counters = ours
            .counters
            .iter()
            .map(|c| row![c.time.0, c.cu, c.bank, c.counts[0], c.counts[1], c.counts[2], c.counts[3]]);
        let shader_data = ours.shader_data.iter().map(|s| {
            row![
                s.time.0,
                s.place.cu,
                s.place.simd,
                s.place.slot,
                s.value,
                u8::from(s.immediate) + 2 * u8::from(s.privileged)
            ]
        });
        let others = BTreeMap::from([
            ("occupancy", occupancy_rows(ours, header)),
            ("dispatch", dispatches.collect()),
            ("event", events.collect()),
            ("perf", counters.collect()),
            ("shader_data", shader_data.collect()),
            ("realtime", ours.realtime.iter().map(|sample| row![sample.time.0, sample.ticks]).collect()),
            ("rt_frequency", ours.summary.realtime_hz.iter().map(|&hz| row![hz]).collect()),
            ("other_simd", ours.other_simd.iter().map(|o| row![o.time.0, o.category, o.cycles]).collect()),
        ]);
        Self { waves, others }
    }
}

fn wave_row(whole: &WholeWave) -> WaveRow {
    let (wave, end) = (whole.wave, whole.end.unwrap());
    let instructions = whole.instructions.iter().zip(&whole.pcs).map(|(i, pc)| {
        let Pc { code_object, address } = pc.unwrap_or_default();
        [i.time.0, i.category as i64, i.stall.into(), i.duration.into(), code_object as i64, address as i64]
    });
    WaveRow {
        begin: wave.begin.0,
        cu: wave.place.cu,
        simd: wave.place.simd,
        slot: wave.place.slot,
        end: end.time.0,
        contexts: end.contexts,
        dispatcher: wave.dispatcher,
        cluster: wave.cluster,
        timeline: whole.timeline.iter().map(|span| [span.state as i64, span.duration.into()]).collect(),
        instructions: instructions.collect(),
    }
}

/// The reference spells an end without a start as a pair that starts at 0, and on gfx9 also ends there.
fn occupancy_rows(ours: &Recording, header: Header) -> Vec<Row> {
    let mut rows = Vec::new();
    for o in &ours.occupancy {
        let (Pc { code_object, address }, at) = (o.entry.unwrap_or_default(), o.place);
        let row = |time, start| {
            row![
                time,
                at.cu,
                at.simd,
                at.slot,
                start,
                code_object,
                address,
                o.me,
                o.pipe,
                o.workgroup.unwrap_or(0),
                o.cluster
            ]
        };
        rows.extend(o.unpaired.then(|| row(0, true)));
        rows.push(row(
            if o.unpaired && header.generation == Generation::Gfx9 { 0 } else { o.time.0 },
            o.start,
        ));
    }
    rows
}

fn event_number(kind: EventKind) -> (u8, u64) {
    use EventKind::*;
    #[rustfmt::skip]
    let plain = [
        (PartialFlush, 1), (BottomOfPipe, 2), (SaveContext, 3), (CacheFlush, 5), (PacketLoss, 6), (TraceStallBegin, 9),
        (TraceStallEnd, 10), (TraceFlush, 11), (PowerStallBegin, 12), (PowerStallEnd, 13), (Rinse, 16), (MonitorSample, 17),
    ];
    match kind {
        CodeObjectLoad(code) => (7, code.id),
        CodeObjectUnload(code) => (8, code.id),
        _ => (plain.iter().find(|(plain, _)| *plain == kind).unwrap().1, 0),
    }
}
