//! The wave rules of gfx9, which traces all four SIMDs of one compute unit.

pub mod opcode;
mod wave;

use wavetap_core::{Cycle, GpuAddress, WavePlace};

use self::wave::{Gfx9Wave, Phase};
use super::track::Track;
use super::{HandOn, SLOTS, WaveRules};
use crate::cpu::accelerated;
use crate::engine::{Engine, Launch, Pipe, register};
use crate::token::{
    Bits, Field, Fields, GFX9, GFX9_SLOTS_PER_SIMD, Layout, Scanned, TokenKind, gfx9_misc, gfx9_prefix,
};
use crate::{CounterSample, Event, EventKind, ShaderData};

const INST: &Layout = GFX9.layout(gfx9_prefix::INST);
const ISSUE: &Layout = GFX9.layout(gfx9_prefix::ISSUE);
/// The SIMD lies just above the slot, so together they number the traced slots.
const INST_TRACED_SLOT: Bits = Bits { width: 6, ..INST.field(Field::Slot) };

const LANES: u64 = 64;
const PARTIAL_FLUSH: u32 = 7;

pub struct Gfx9 {
    waves: [Option<Gfx9Wave>; SLOTS],
    rotation: usize,
    keeps_spans: bool,
    resynchronises: bool,
}

fn traced_slot(place: WavePlace) -> usize {
    (usize::from(place.simd) * 16 + usize::from(place.slot)) % SLOTS
}

/// Register tokens number the micro engines from one less than start tokens do.
fn register_pipe(token: Fields) -> Pipe {
    Pipe { me: (token.byte(Field::Me) + 1) % 2, pipe: token.byte(Field::Pipe) }
}

impl WaveRules for Gfx9 {
    fn apply(&mut self, tokens: &[Scanned], engine: &mut Engine) {
        accelerated(
            #[inline(always)]
            || self.apply_each(tokens, engine),
        );
    }

    fn hand_on(&mut self, policy: HandOn, engine: &mut Engine) -> Cycle {
        let mut settled = policy.now;
        for (slot, wave) in self.waves.iter_mut().enumerate() {
            let Some(wave) = wave else { continue };
            if policy.allows(&wave.track) {
                wave.hand_on(slot, policy.least_instructions, engine);
            }
            settled = settled.min(wave.track.held_since());
        }
        settled
    }

    fn finish(&mut self, engine: &mut Engine) {
        for (slot, wave) in self.waves.iter_mut().enumerate() {
            if let Some(wave) = wave.take() {
                wave.abandon(slot, engine);
            }
        }
    }
}

impl Gfx9 {
    pub fn new(keeps_spans: bool, resynchronises: bool) -> Self {
        Self { waves: [const { None }; SLOTS], rotation: 15, keeps_spans, resynchronises }
    }

    #[inline(always)]
    fn apply_each(&mut self, tokens: &[Scanned], engine: &mut Engine) {
        let mut rotation = self.rotation;
        for &Scanned { time, bits } in tokens {
            match bits & 15 {
                gfx9_prefix::ISSUE => self.issue(time, bits),
                gfx9_prefix::INST => self.inst(time, bits, &mut rotation, engine),
                _ => self.other(time, GFX9.fields(bits), engine),
            }
        }
        self.rotation = rotation;
    }

    #[inline(always)]
    fn issue(&mut self, time: Cycle, bits: u64) {
        let first_slot = ISSUE.field(Field::Simd).of(bits) as usize * 16;
        let mut codes = ISSUE.field(Field::Slots).of(bits);
        while codes != 0 {
            let shift = codes.trailing_zeros() & !1;
            let code = codes >> shift & 3;
            codes ^= code << shift;
            match &mut self.waves[(first_slot + shift as usize / 2) % SLOTS] {
                Some(wave) if wave.phase == Phase::Running => match code {
                    2 => wave.issue(time),
                    1 => wave.stall(time),
                    _ => wave.finish_wait(time),
                },
                _ => {}
            }
        }
    }

    #[inline(always)]
    fn inst(&mut self, time: Cycle, bits: u64, rotation: &mut usize, engine: &mut Engine) {
        let slot = INST_TRACED_SLOT.of(bits) as usize;
        match &mut self.waves[slot] {
            Some(wave) if wave.phase == Phase::Running => {
                if self.resynchronises {
                    wave.skip_overdue(time);
                }
                wave.identify(time, INST.field(Field::Opcode).of(bits), slot / 16, rotation);
            }
            _ => self.inst_of_absent_wave(time, GFX9.fields(bits), engine),
        }
    }

    #[cold]
    fn inst_of_absent_wave(&mut self, time: Cycle, token: Fields, engine: &mut Engine) {
        let place = WavePlace { cu: engine.header.traced_cu, ..token.place() };
        let (slot, writes_pc) = (traced_slot(place), token.get(Field::Opcode) == opcode::WRITES_PC);
        if place.slot >= GFX9_SLOTS_PER_SIMD {
            engine.summary.invalid_tokens += 1;
        } else if self.waves[slot].is_none() {
            self.create(Launch { time, place, ..Launch::default() }, engine);
        }
        // A wave that is first seen as it jumps is where the next `NEW_PC` says, like one that resumes.
        let can_resume = |wave: &&mut Gfx9Wave| matches!(wave.phase, Phase::Resuming | Phase::Running);
        if let Some(wave) = self.waves[slot].as_mut().filter(can_resume).filter(|_| writes_pc) {
            wave.resume(time);
        }
    }

    fn create(&mut self, launch: Launch, engine: &mut Engine) {
        self.waves[traced_slot(launch.place)] =
            Some(Gfx9Wave::new(Track::new(launch, self.keeps_spans, engine)));
    }

    #[inline(never)]
    fn other(&mut self, time: Cycle, token: Fields, engine: &mut Engine) {
        // gfx9 has one shader array per engine, so the array's bit only says "not traced".
        let place = WavePlace { cu: token.byte(Field::Cu), ..token.place() };
        let traced = token.place().cu == engine.header.traced_cu;
        match token.kind() {
            TokenKind::WaveStart | TokenKind::WaveEnd | TokenKind::NewPc
                if place.slot >= GFX9_SLOTS_PER_SIMD =>
            {
                engine.summary.invalid_tokens += 1;
            }
            TokenKind::WaveStart => self.start(time, place, traced, token, engine),
            TokenKind::WaveEnd => self.end(time, place, traced, engine),
            TokenKind::NewPc => {
                if let Some(wave) =
                    self.waves[traced_slot(place)].as_mut().filter(|wave| wave.phase == Phase::Running)
                {
                    wave.track.learn_pc(engine.setup.code.translate(GpuAddress(token.get(Field::Pc) * 4)));
                }
            }
            TokenKind::Data => {
                let value = token.get(Field::Value) as u32;
                engine.batch.shader_data.push(ShaderData { time, place, value, ..ShaderData::default() });
            }
            TokenKind::Misc => self.misc(time, token.get(Field::Type), engine),
            TokenKind::Perf if !token.flag(Field::Array) => engine.counters.add(counter_sample(time, token)),
            _ => apply_command(time, token, engine),
        }
    }

    fn start(&mut self, time: Cycle, place: WavePlace, traced: bool, token: Fields, engine: &mut Engine) {
        let pipe = Pipe { me: token.byte(Field::Me), pipe: token.byte(Field::Pipe) };
        let workgroup = Some(token.byte(Field::Workgroup));
        let launch = Launch { time, place, pipe, entry: engine.entry(pipe), workgroup, cluster: 0 };
        if traced {
            let slot = traced_slot(place);
            if token.get(Field::Count) > LANES {
                return self.waves[slot].iter_mut().for_each(|wave| wave.advance_context_switch(time));
            }
            if let Some(wave_without_end) = self.waves[slot].take_if(|_| engine.summary.data_lost) {
                wave_without_end.abandon(slot, engine);
            }
            if self.waves[slot].is_none() {
                self.create(launch, engine);
            }
        }
        if engine.summary.data_lost && engine.residents.is_taken(place) {
            engine.residents.end(time - 1, place);
        }
        if engine.residents.is_taken(place) {
            engine.residents.set_entry(place, launch.entry);
        } else {
            engine.residents.start(launch);
        }
    }

    fn end(&mut self, time: Cycle, place: WavePlace, traced: bool, engine: &mut Engine) {
        if traced {
            let slot = traced_slot(place);
            let Some(wave) = self.waves[slot].take_if(|wave| wave.phase == Phase::Running) else { return };
            wave.complete(slot, time, engine);
        }
        if engine.residents.is_taken(place) || !engine.summary.data_lost {
            engine.residents.end(time, place);
        }
    }

    fn misc(&mut self, time: Cycle, kind: u64, engine: &mut Engine) {
        let waves = self.waves.iter_mut().flatten();
        match kind {
            gfx9_misc::PACKET_LOSS => {
                engine.event(time, EventKind::PacketLoss);
                waves.for_each(Gfx9Wave::lose_pc);
            }
            gfx9_misc::STALL_BEGIN => engine.event(time, EventKind::TraceStallBegin),
            gfx9_misc::STALL_END => engine.event(time, EventKind::TraceStallEnd),
            gfx9_misc::SAVE_CONTEXT => {
                engine.event(time, EventKind::SaveContext);
                waves.for_each(|wave| wave.phase = Phase::SaveAsked);
            }
            _ => {}
        }
    }
}

pub fn apply_command(time: Cycle, token: Fields, engine: &mut Engine) {
    match token.kind() {
        TokenKind::Register if token.flag(Field::Write) => write_register(time, token, engine),
        TokenKind::ComputeRegister => write_compute_register(time, token, engine),
        _ => {}
    }
}

fn write_register(time: Cycle, token: Fields, engine: &mut Engine) {
    let word = token.get(Field::Value) as u32;
    match token.get(Field::Address) {
        register::MARKER => engine.marker_word(time, register_pipe(token), word),
        register::REALTIME => engine.realtime_word(time, word),
        _ => {}
    }
}

fn write_compute_register(time: Cycle, token: Fields, engine: &mut Engine) {
    let (pipe, value) = (register_pipe(token), token.get(Field::Value) as u32);
    match token.get(Field::Address) {
        register::INITIATOR if value & 1 == 1 => engine.dispatch(time, pipe, value),
        register::EVENT if value == PARTIAL_FLUSH => {
            let event = Event { me: pipe.me, pipe: pipe.pipe, ..Event::new(time, EventKind::PartialFlush) };
            engine.batch.events.push(event);
        }
        address => engine.write_compute_register(pipe, address, value),
    }
}

/// All compute units are sampled at once, and then report in turn.
fn counter_sample(time: Cycle, token: Fields) -> CounterSample {
    let cu = token.byte(Field::Cu);
    let counts = [0, 13, 26, 39].map(|first| Bits { first, width: 13 }.of(token.get(Field::Value)) as u16);
    CounterSample { time: time - 4 * i64::from(cu), cu, bank: token.byte(Field::Bank), counts }
}
