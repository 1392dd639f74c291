//! The wave rules of gfx10 to gfx1250, which trace one SIMD.

mod events;
pub mod opcode;
mod recent;
mod wave;

use std::hint::select_unpredictable;

use wavetap_core::{Cycle, Generation, GpuAddress, WavePlace};

use self::events::Cluster;
pub use self::events::{DISPATCH, apply_command};
use self::opcode::{Opcode, Opcodes, Rule, VALU_TOKEN};
use self::recent::RecentSlots;
use self::wave::{Condition, RdnaWave};
use super::track::Track;
use super::{HandOn, WaveRules};
use crate::cpu::accelerated;
use crate::engine::{Engine, Launch};
use crate::token::{self, Field, Fields, Format, Scanned, TokenKind, gfx10_stamp, recent_valu};
use crate::{Category, EventKind, Header, Instruction, OtherSimdInstruction};

const SLOTS: usize = 32;
/// A `NEW_PC` can follow its wave's end, but not by this many cycles.
const AFTERLIFE: i64 = 1 << 14;

/// The first bits of the common tokens, which are the same from gfx10 on.
mod prefix {
    pub const INST: u64 = 0b010;
    pub const VALU: u64 = 0b011;
    pub const IMMEDIATE: u64 = 0b1101;
    pub const IMMEDIATE_MASK: u64 = 0b00100;
    /// `INST` and `VALU` agree in these bits, and differ in the other.
    pub const INST_OR_VALU_BITS: u64 = 0b110;
    pub const VALU_BIT: u64 = INST ^ VALU;
    /// `IMMEDIATE_MASK` and `READY` agree in the first nibble, and differ in the next bit.
    pub const NIBBLE: u64 = 0b1111;
    pub const READY_BIT: u64 = 0b10000;
}

/// A start token's count of lanes. Above 64 it tells of a step in a context switch instead.
mod start_count {
    use std::ops::RangeInclusive;

    pub const SAVE: [u64; 4] = [66, 67, 70, 71];
    pub const RESTORE: [u64; 6] = [68, 69, 72, 73, 74, 75];
    pub const WITHOUT_EFFECT: RangeInclusive<u64> = 76..=89;
}

pub struct Rdna {
    waves: [Option<RdnaWave>; SLOTS],
    format: &'static Format,
    opcodes: Opcodes,
    /// For each plain opcode, its instruction if it does not stall.
    plain: [Instruction; VALU_TOKEN + 1],
    recent: RecentSlots,
    cluster: Cluster,
    /// Tokens have just been lost, so a wave may start in a slot that seems taken.
    recovering: bool,
    keeps_spans: bool,
}

fn slots_of(mut mask: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let slot = (mask != 0).then(|| mask.trailing_zeros() as usize % SLOTS)?;
        mask &= mask - 1;
        Some(slot)
    })
}

fn is_traced(place: WavePlace, header: Header) -> bool {
    place.cu == header.traced_cu && Some(place.simd) == header.traced_simd
}

impl WaveRules for Rdna {
    /// One copy of the loop per layout, so that its fields are constants.
    fn apply(&mut self, tokens: &[Scanned], engine: &mut Engine) {
        accelerated(
            #[inline(always)]
            || match self.format.generation {
                Generation::Gfx1250 => self.apply_as(&token::GFX1250, tokens, engine),
                Generation::Gfx12 => self.apply_as(&token::GFX12, tokens, engine),
                Generation::Gfx10 | Generation::Gfx11 => self.apply_as(&token::GFX11, tokens, engine),
                _ => self.apply_in_any_format(tokens, engine),
            },
        );
    }

    fn hand_on(&mut self, policy: HandOn, engine: &mut Engine) -> Cycle {
        let mut settled = policy.now;
        for (slot, wave) in self.waves.iter_mut().enumerate() {
            let is_over = |wave: &mut RdnaWave| wave.is_complete() && policy.now - wave.end > AFTERLIFE;
            if let Some(wave) = wave.take_if(|wave| is_over(wave) && policy.allows(&wave.track)) {
                wave.finish(slot, engine);
            }
            let Some(RdnaWave { track, .. }) = wave else { continue };
            if policy.allows(track) {
                track.hand_on(slot, track.instructions.len(), policy.least_instructions, engine);
            }
            settled = settled.min(track.held_since());
        }
        settled
    }

    fn finish(&mut self, engine: &mut Engine) {
        (0..SLOTS).for_each(|slot| self.vacate(slot, engine));
    }
}

impl Rdna {
    pub fn new(header: Header, format: &'static Format, keeps_spans: bool) -> Self {
        let opcodes = opcode::table(header);
        Self {
            waves: [const { None }; SLOTS],
            format,
            opcodes,
            plain: opcodes.map(Opcode::plain_instruction),
            recent: RecentSlots::default(),
            cluster: Cluster::default(),
            recovering: false,
            keeps_spans,
        }
    }

    #[cold]
    fn apply_in_any_format(&mut self, tokens: &[Scanned], engine: &mut Engine) {
        self.apply_as(self.format, tokens, engine);
    }

    #[inline(always)]
    fn apply_as(&mut self, format: &'static Format, tokens: &[Scanned], engine: &mut Engine) {
        let [inst, valu, immediate, masked] =
            [prefix::INST, prefix::VALU, prefix::IMMEDIATE, prefix::IMMEDIATE_MASK]
                .map(|first_bits| format.layout(first_bits));
        for &token in tokens {
            let Scanned { time, bits } = token;
            if bits & prefix::INST_OR_VALU_BITS == prefix::INST {
                let is_valu = bits & prefix::VALU_BIT != 0;
                let number = inst.field(Field::Opcode).of(bits);
                let inst_slot = inst.field(Field::Slot).of(bits) as usize;
                let slot = match format.generation {
                    Generation::Gfx1250 if is_valu => {
                        self.recent.take(recent_valu(valu.field(Field::Code).of(bits)).0)
                    }
                    Generation::Gfx1250 if opcode::RECENT_VALU.contains(&(number % opcode::LOW_OPCODES)) => {
                        self.recent.touch(inst_slot as u8);
                        inst_slot
                    }
                    _ => select_unpredictable(is_valu, valu.field(Field::Slot).of(bits) as usize, inst_slot),
                };
                let number = select_unpredictable(is_valu, VALU_TOKEN, number as usize);
                let (plain, opcode) = (&self.plain[number], &self.opcodes[number]);
                match &mut self.waves[slot % SLOTS] {
                    Some(wave) if plain.category != Category::None && wave.flows() => {
                        wave.track.instructions.push(Instruction { time, ..*plain });
                    }
                    Some(wave) if opcode.rule == Rule::Plain && wave.condition.is_empty() => {
                        wave.issue(time, opcode.category, opcode.cycles.into());
                    }
                    _ if opcode.rule == Rule::OtherSimd => {
                        let Opcode { cycles, category, .. } = *opcode;
                        engine.batch.other_simd.push(OtherSimdInstruction { time, cycles, category });
                    }
                    _ => self.unusual_instruction(
                        time,
                        slot % SLOTS,
                        (!is_valu).then_some(self.opcodes[number]),
                        engine,
                    ),
                }
            } else if bits & prefix::NIBBLE == prefix::IMMEDIATE_MASK {
                let is_ready = bits & prefix::READY_BIT != 0;
                for slot in slots_of(masked.field(Field::Slots).of(bits)) {
                    match &mut self.waves[slot] {
                        Some(wave) if is_ready => wave.ready(time),
                        Some(wave) => wave.immediate(time),
                        None => {}
                    }
                }
            } else if bits & prefix::NIBBLE == prefix::IMMEDIATE {
                if let Some(wave) = &mut self.waves[immediate.field(Field::Slot).of(bits) as usize % SLOTS] {
                    wave.immediate(time);
                }
            } else {
                self.other(token, engine);
            }
        }
    }

    /// `opcode` is `None` for a `VALU` token.
    #[cold]
    fn unusual_instruction(&mut self, time: Cycle, slot: usize, opcode: Option<Opcode>, engine: &mut Engine) {
        if engine.summary.data_lost && self.waves[slot].as_ref().is_none_or(RdnaWave::is_complete) {
            let header = engine.header;
            let place =
                WavePlace { cu: header.traced_cu, simd: header.traced_simd.unwrap_or(0), slot: slot as u8 };
            self.create(Launch { time, place, ..Launch::default() }, engine);
        }
        match (&mut self.waves[slot], opcode) {
            (Some(wave), Some(opcode)) => wave.inst(time, opcode, self.format.generation < Generation::Gfx12),
            (Some(wave), None) => wave.valu(time),
            (None, _) => {}
        }
    }

    #[inline(never)]
    fn other(&mut self, scanned: Scanned, engine: &mut Engine) {
        let (time, token) = (scanned.time, self.format.fields(scanned.bits));
        match token.kind() {
            TokenKind::Nop => self.new_pc(time, scanned.new_pc(), engine),
            TokenKind::WaveStart | TokenKind::WaveStartExtended => self.start_token(time, token, engine),
            TokenKind::WaveEnd => self.end(time, token.place(), engine),
            TokenKind::Stamp => self.stamp(time, token, engine),
            TokenKind::Misc => self.misc(time, token, engine),
            TokenKind::Header => self.new_header(scanned.bits, engine),
            TokenKind::Data | TokenKind::DataShort => events::shader_data(time, token, engine),
            TokenKind::Register | TokenKind::RegisterInit | TokenKind::Event => {
                apply_command(time, token, engine)
            }
            kind => {
                engine.summary.invalid_tokens += u64::from(kind == TokenKind::Unassigned);
                self.recovering = false;
            }
        }
    }

    fn new_pc(&mut self, time: Cycle, (slot, address): (usize, u64), engine: &Engine) {
        if let Some(wave) = &mut self.waves[slot % SLOTS] {
            wave.close_barrier(time);
            if !wave.condition.contains(Condition::SUSPENDED) {
                wave.track.learn_pc(engine.setup.code.translate(GpuAddress(address)));
            }
        }
    }

    fn start_token(&mut self, time: Cycle, token: Fields, engine: &mut Engine) {
        let has_workgroup = token.has(Field::Workgroup) && !token.flag(Field::NoWorkgroup);
        let workgroup = has_workgroup.then(|| token.byte(Field::Workgroup));
        let launch =
            Launch { time, place: token.place(), pipe: events::pipe(token), workgroup, ..Launch::default() };
        match token.get(Field::Count) {
            count if start_count::SAVE.contains(&count) => self.save(launch, engine),
            count if start_count::RESTORE.contains(&count) => self.restore(launch, engine),
            count if start_count::WITHOUT_EFFECT.contains(&count) => {}
            _ => {
                let cluster = self.cluster.of_next_wave();
                self.start(Launch { entry: engine.entry(launch.pipe), cluster, ..launch }, engine);
            }
        }
    }

    fn start(&mut self, launch: Launch, engine: &mut Engine) {
        if self.recovering && engine.residents.is_taken(launch.place) {
            engine.residents.set_entry(launch.place, None);
            engine.residents.end(launch.time - 1, launch.place);
        }
        engine.residents.start(launch);
        if is_traced(launch.place, engine.header) {
            self.create(launch, engine);
        }
    }

    fn create(&mut self, launch: Launch, engine: &mut Engine) {
        let slot = usize::from(launch.place.slot) % SLOTS;
        self.vacate(slot, engine);
        self.waves[slot] = Some(RdnaWave::new(Track::new(launch, self.keeps_spans, engine)));
    }

    fn vacate(&mut self, slot: usize, engine: &mut Engine) {
        if let Some(wave) = self.waves[slot].take() {
            wave.finish(slot, engine);
        }
    }

    fn traced_wave(&mut self, place: WavePlace, header: Header) -> Option<&mut RdnaWave> {
        self.waves[usize::from(place.slot) % SLOTS].as_mut().filter(|_| is_traced(place, header))
    }

    fn end(&mut self, time: Cycle, place: WavePlace, engine: &mut Engine) {
        if let Some(wave) = self.traced_wave(place, engine.header) {
            wave.complete(time);
        }
        engine.residents.end(time, place);
    }

    fn save(&mut self, launch: Launch, engine: &mut Engine) {
        if let Some(wave) = self.traced_wave(launch.place, engine.header) {
            wave.save(launch.time);
        }
        engine.residents.save(launch);
    }

    fn restore(&mut self, launch: Launch, engine: &mut Engine) {
        let header = engine.header;
        let is_new = self.traced_wave(launch.place, header).is_none_or(|wave| wave.is_complete());
        if is_new && is_traced(launch.place, header) {
            self.create(launch, engine);
        }
        if let Some(wave) = self.traced_wave(launch.place, header) {
            wave.restore(launch.time);
        }
        engine.residents.restore(launch);
    }

    fn stamp(&mut self, time: Cycle, token: Fields, engine: &mut Engine) {
        let ticks = token.get(Field::Value);
        match (self.format.generation, token.flag(Field::Realtime), token.flag(Field::Lost)) {
            (Generation::Gfx10, ..) if token.get(Field::Type) == gfx10_stamp::REALTIME => {
                engine.realtime.append(time, ticks)
            }
            (Generation::Gfx11, true, false) => engine.realtime.append(time, ticks),
            (_, true, false) => engine.realtime.merge(time, ticks),
            (_, false, true) => {
                self.recovering = true;
                self.event(time, EventKind::PacketLoss, engine);
            }
            _ => {}
        }
    }

    fn misc(&mut self, time: Cycle, token: Fields, engine: &mut Engine) {
        self.cluster.update(token);
        for kind in events::misc_events(token.get(Field::Flags), self.format.generation) {
            self.event(time, kind, engine);
        }
    }

    fn event(&mut self, time: Cycle, kind: EventKind, engine: &mut Engine) {
        engine.event(time, kind);
        let waves = self.waves.iter_mut().flatten();
        match kind {
            EventKind::SaveContext => waves.for_each(|wave| wave.condition.insert(Condition::SUSPENDED)),
            EventKind::PacketLoss => waves.for_each(|wave| wave.track.lose_pc(wave.track.instructions.len())),
            _ => {}
        }
    }

    fn new_header(&mut self, bits: u64, engine: &mut Engine) {
        match Header::from_token(bits).filter(|header| header.generation == self.format.generation) {
            Some(header) if header == engine.header => {}
            Some(header) => {
                (engine.header, self.opcodes) = (header, opcode::table(header));
                self.plain = self.opcodes.map(Opcode::plain_instruction);
            }
            None => engine.summary.invalid_tokens += 1,
        }
    }
}
