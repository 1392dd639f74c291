//! Hands records to the caller in the order and the portions that AMD's tools rely on.
//!
//! rocprofv3 aborts unless events and dispatches come singly, keeps only the last call's counter samples,
//! and writes a file for each call with shader data or other-SIMD records.

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use wavetap_core::Generation;
use wavetap_decode::{self as decode, Code, Decoder, EventKind, Header, Listing, Sink, WavePiece};

use crate::callbacks::Callback;
use crate::convert;
use crate::types::*;
use crate::whole_waves::WholeWaves;

const PORTION: usize = 1 << 16;

/// Kept from call to call, like the waves' lists: one instruction in eight can be the other SIMD's.
fn spare_other_simd() -> MutexGuard<'static, Vec<OtherSimd>> {
    static SPARE: Mutex<Vec<OtherSimd>> = Mutex::new(Vec::new());
    SPARE.lock().unwrap_or_else(PoisonError::into_inner)
}

/// One call of a parse function, which may cover several traces.
pub struct Parse<C> {
    decoder: Decoder<C>,
    caller: Caller,
}

struct Caller {
    records: Callback<RecordCallback>,
    waves: WholeWaves,
    /// What is said only once in a call.
    said_major: bool,
    said_rate: bool,
    said: Vec<Info>,
}

impl Caller {
    fn say_once(&mut self, info: Info) {
        if !self.said.contains(&info) {
            self.said.push(info);
            self.records.send(RecordKind::Info, &mut [info]);
        }
    }
}

impl<C: Code> Parse<C> {
    pub fn new(code: C, records: Callback<RecordCallback>) -> Self {
        let caller = Caller {
            records,
            waves: WholeWaves::new(),
            said_major: false,
            said_rate: false,
            said: Vec::new(),
        };
        Self { decoder: Decoder::new(code), caller }
    }

    pub fn trace(&mut self, trace: &[u8]) -> Result<(), Status> {
        let header = Header::parse(trace).map_err(|_| Status::ErrorInvalidShaderData)?;
        let records = self.caller.records;
        if !std::mem::replace(&mut self.caller.said_major, true) {
            records.send_major(header.generation.major().into());
        }
        let mut delivery = Delivery {
            caller: &mut self.caller,
            header,
            held: Held { other_simd: std::mem::take(&mut spare_other_simd()), ..Held::default() },
            unannounced: HashMap::new(),
        };
        let summary =
            self.decoder.decode(trace, &mut delivery).map_err(|_| Status::ErrorInvalidShaderData)?;

        let mut held = delivery.held;
        held.send_occupancy(records);
        records.send(RecordKind::Realtime, &mut held.realtime);
        records.send(RecordKind::Shaderdata, &mut held.shader_data);
        records.send(RecordKind::InstOtherSimd, &mut held.other_simd);
        held.other_simd.clear();
        *spare_other_simd() = held.other_simd;
        if summary.data_lost {
            records.send(RecordKind::Info, &mut [Info::DataLost]);
        }
        if let Some(hz) = summary.realtime_hz.filter(|_| !self.caller.said_rate) {
            self.caller.said_rate = true;
            records.send(RecordKind::RtFrequency, &mut [hz]);
        }
        records.send(RecordKind::Perfevent, &mut held.counters);
        Ok(())
    }
}

#[derive(Default)]
struct Held {
    /// Starts at time 0, for waves that were running before the trace began.
    assumed_starts: Vec<Occupancy>,
    occupancy: Vec<Occupancy>,
    counters: Vec<CounterSample>,
    shader_data: Vec<ShaderData>,
    realtime: Vec<Realtime>,
    other_simd: Vec<OtherSimd>,
}

impl Held {
    fn send_occupancy(&mut self, records: Callback<RecordCallback>) {
        self.occupancy.splice(..0, self.assumed_starts.drain(..).rev());
        records.send(RecordKind::Occupancy, &mut self.occupancy);
        self.occupancy.clear();
    }
}

struct Delivery<'a> {
    caller: &'a mut Caller,
    header: Header,
    held: Held,
    /// The load addresses that markers gave without the enable word, by id. AMD's decoder ignores those
    /// markers. Here they serve to match instructions, and all other records stay as AMD's are.
    unannounced: HashMap<u64, u64>,
}

impl Delivery<'_> {
    fn as_announced(&self, pc: Pc) -> Pc {
        let absolute = |base: &u64| Pc { address: base.wrapping_add(pc.address), code_object_id: 0 };
        self.unannounced.get(&pc.code_object_id).map_or(pc, absolute)
    }
}

fn collect<T>(
    records: Callback<RecordCallback>,
    kind: RecordKind,
    held: &mut Vec<T>,
    more: impl Iterator<Item = T>,
) {
    held.extend(more);
    if held.len() >= PORTION {
        records.send(kind, held);
        held.clear();
    }
}

impl Sink for Delivery<'_> {
    fn wants_timelines(&self) -> bool {
        true
    }

    fn wave(&mut self, piece: &WavePiece<'_>, listing: &Listing) {
        match piece.end {
            Some(end) if !end.complete => self.caller.say_once(Info::WaveIncomplete),
            Some(end) if end.unmatched > 0 => self.caller.say_once(Info::StitchIncomplete),
            _ => {}
        }
        if let Some((whole, end)) = self.caller.waves.add(piece, listing).zip(piece.end) {
            let wave = convert::wave(piece.wave, end, &mut whole.spans, &mut whole.instructions);
            self.caller.records.send(RecordKind::Wave, &mut [wave]);
        }
    }

    fn occupancy(&mut self, records: &[decode::Occupancy]) {
        for record in records {
            let mut converted = convert::occupancy(record, self.header);
            converted.pc = self.as_announced(converted.pc);
            if record.unpaired {
                self.held.assumed_starts.push(Occupancy { time: 0, bits: converted.bits | 1, ..converted });
                // AMD's decoder dates such an end to 0 too on gfx9, and so leaves the wave out of its plots.
                if self.header.generation == Generation::Gfx9 {
                    converted.time = 0;
                }
            }
            self.held.occupancy.push(converted);
        }
        if self.header.double_buffered && self.held.occupancy.len() >= PORTION {
            self.held.send_occupancy(self.caller.records);
        }
    }

    fn dispatches(&mut self, records: &[decode::Dispatch]) {
        for mut dispatch in records.iter().map(convert::dispatch) {
            dispatch.entry_point = self.as_announced(dispatch.entry_point);
            self.caller.records.send(RecordKind::Dispatch, &mut [dispatch]);
        }
    }

    fn events(&mut self, records: &[decode::Event]) {
        for event in records {
            if !event.unannounced {
                self.caller.records.send(RecordKind::Event, convert::event(event).as_mut_slice());
            } else if let EventKind::CodeObjectLoad(code) = event.kind {
                self.unannounced.insert(code.id, code.address.0);
            }
        }
    }

    fn counters(&mut self, records: &[decode::CounterSample]) {
        self.held.counters.extend(records.iter().map(convert::counters));
    }

    fn shader_data(&mut self, records: &[decode::ShaderData]) {
        let converted = records.iter().map(convert::shader_data);
        collect(self.caller.records, RecordKind::Shaderdata, &mut self.held.shader_data, converted);
    }

    fn realtime(&mut self, records: &[decode::RealtimeSample]) {
        let converted = records.iter().map(convert::realtime);
        collect(self.caller.records, RecordKind::Realtime, &mut self.held.realtime, converted);
    }

    fn other_simd(&mut self, records: &[decode::OtherSimdInstruction]) {
        let converted = records.iter().map(|record| convert::other_simd(record, self.header));
        collect(self.caller.records, RecordKind::InstOtherSimd, &mut self.held.other_simd, converted);
    }
}
