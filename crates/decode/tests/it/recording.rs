//! A sink that keeps everything, and the code of a corpus case.

use std::collections::BTreeMap;

use wavetap_codeobj::CodeObject;
use wavetap_core::{Cycle, Pc};
use wavetap_decode::*;
use wavetap_testkit::Case;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct WholeWave {
    pub wave: Wave,
    pub end: Option<WaveEnd>,
    pub instructions: Vec<Instruction>,
    pub pcs: Vec<Option<Pc>>,
    pub timeline: Vec<Span>,
    pub inferred: Vec<usize>,
    pub largest_piece: usize,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Recording {
    pub waves: BTreeMap<u64, WholeWave>,
    pub occupancy: Vec<Occupancy>,
    pub dispatches: Vec<Dispatch>,
    pub events: Vec<Event>,
    pub counters: Vec<CounterSample>,
    pub shader_data: Vec<ShaderData>,
    pub realtime: Vec<RealtimeSample>,
    pub other_simd: Vec<OtherSimdInstruction>,
    pub settled: Cycle,
    /// Instructions that came after a later time had been called settled.
    pub late_instructions: usize,
    pub summary: Summary,
}

impl Recording {
    pub fn of(trace: &[u8], code: impl Code) -> Self {
        Self::by(Decoder::new(code), trace).unwrap()
    }

    pub fn by(mut decoder: Decoder<impl Code>, trace: &[u8]) -> Result<Self, Error> {
        let mut recording = Self::default();
        recording.summary = decoder.decode(trace, &mut recording)?;
        assert!(recording.waves.values().all(|wave| wave.end.is_some()), "a wave had no last piece");
        Ok(recording)
    }
}

impl Sink for Recording {
    fn wants_timelines(&self) -> bool {
        true
    }

    fn wave(&mut self, piece: &WavePiece<'_>, listing: &Listing) {
        let whole = self.waves.entry(piece.wave.id).or_default();
        assert_eq!(whole.end, None, "a piece came after the last");
        (whole.wave, whole.end) = (*piece.wave, piece.end);
        whole.inferred.extend(piece.inferred.iter().map(|&index| whole.instructions.len() + index as usize));
        whole.instructions.extend(piece.instructions);
        whole.pcs.extend(
            piece.instructions.iter().map(|instruction| instruction.line.map(|line| listing.pc(line))),
        );
        whole.timeline.extend(piece.timeline);
        whole.largest_piece = whole.largest_piece.max(piece.instructions.len());
        self.late_instructions += piece.instructions.iter().filter(|late| late.time < self.settled).count();
    }

    fn settled(&mut self, time: Cycle) {
        assert!(time > self.settled);
        self.settled = time;
    }

    fn occupancy(&mut self, records: &[Occupancy]) {
        self.occupancy.extend(records);
    }

    fn dispatches(&mut self, records: &[Dispatch]) {
        self.dispatches.extend(records);
    }

    fn events(&mut self, records: &[Event]) {
        self.events.extend(records);
    }

    fn counters(&mut self, records: &[CounterSample]) {
        self.counters.extend(records);
    }

    fn shader_data(&mut self, records: &[ShaderData]) {
        self.shader_data.extend(records);
    }

    fn realtime(&mut self, records: &[RealtimeSample]) {
        self.realtime.extend(records);
    }

    fn other_simd(&mut self, records: &[OtherSimdInstruction]) {
        self.other_simd.extend(records);
    }
}

/// Each code object with the id and the base address under which the case's traces know it.
pub struct CaseProgram(Vec<(u64, u64, CodeObject)>);

impl CaseProgram {
    pub fn of(case: &Case) -> Self {
        let open = |file| CodeObject::open(case.folder.join(file), case.arch.parse().ok()).unwrap();
        let objects = case.code_objects.iter().map(|code| match code.id {
            Some(id) => (id, 0, open(&code.file)),
            None => (0, code.load_address.unwrap() % (1 << 48), open(&code.file)),
        });
        Self(objects.collect())
    }

    pub fn instruction(&self, pc: Pc) -> Option<wavetap_isa::Instruction> {
        self.code_at(pc).and_then(|(object, bytes)| wavetap_isa::decode(object.target(), bytes).ok())
    }

    fn code_at(&self, pc: Pc) -> Option<(&CodeObject, &[u8])> {
        let mut candidates = self.0.iter().filter(|(id, ..)| *id == pc.code_object);
        candidates
            .find_map(|(_, base, object)| Some((object, object.code_at(pc.address.checked_sub(*base)?)?)))
    }
}

impl Code for &CaseProgram {
    fn line(&mut self, pc: Pc) -> Option<Line> {
        self.code_at(pc).and_then(|(object, bytes)| Line::from_bytes(object.target(), bytes))
    }
}
