//! One wave slot of gfx10 and later.

use std::borrow::Cow;

use wavetap_core::{Cycle, Generation, Pc, WavePlace};

use super::opcode::{self, Opcodes, Rule, VALU_TOKEN};
use super::wave::{Condition, Plain, RdnaWave};
use crate::engine::Launch;
use crate::scan::{Deal, Round, Turn, wait_code};
use crate::waves::HandOn;
use crate::waves::orders::{Order, Orders};
use crate::waves::track::Track;
use crate::{Header, Instruction};

/// A `NEW_PC` can follow its wave's end, but not by this many cycles.
const AFTERLIFE: i64 = 1 << 14;

pub enum Action {
    Start(Launch),
    End,
    Save,
    Restore(Launch),
    NewPc(Pc),
    /// All waves are about to be saved.
    Suspend,
    PacketLoss,
    NewHeader(Header),
}

/// What all slots know of the trace, at the start of a round.
#[derive(Clone)]
pub struct Setting<'a> {
    pub meanings: Cow<'a, Meanings>,
    pub data_lost: bool,
    pub keeps_spans: bool,
}

/// What the codes of deals mean under a header.
#[derive(Clone)]
pub struct Meanings {
    header: Header,
    pub opcodes: Box<Opcodes>,
    plain: Box<Plain>,
}

impl Meanings {
    pub fn new(header: Header) -> Self {
        let (opcodes, mut plain) = (Box::new(opcode::table(header)), Box::new([Instruction::default(); _]));
        for (instruction, opcode) in
            plain.iter_mut().zip(*opcodes).filter(|(_, opcode)| opcode.rule == Rule::Plain)
        {
            (instruction.category, instruction.duration) = (opcode.category, opcode.cycles.into());
        }
        Self { header, opcodes, plain }
    }

    /// Takes another header of the same generation.
    pub fn change(&mut self, header: Header) {
        self.header = header;
        for (number, cycles) in opcode::cycles_by_header(header) {
            (self.opcodes[number].cycles, self.plain[number].duration) = (cycles, cycles.into());
        }
    }
}

pub struct RdnaSlot {
    pub number: usize,
    pub wave: Option<RdnaWave>,
}

impl RdnaSlot {
    pub fn apply(
        &mut self,
        round: &Round,
        orders: &Orders<Action>,
        mut setting: Setting<'_>,
        to: &mut HandOn<'_>,
    ) {
        let mut feed = round.feed(self.number);
        for order in orders.of(self.number).map(Some).chain([None]) {
            while let Some((base, deals)) = feed.before(order.map_or(Turn::MAX, |order| order.turn)) {
                self.take(base, deals, &setting, to);
            }
            order.into_iter().for_each(|order| self.obey(order, &mut setting, to));
        }
        let is_over = |wave: &mut RdnaWave| wave.is_complete() && to.now - wave.end > AFTERLIFE;
        if let Some(wave) =
            self.wave.take_if(|wave| to.is_trace_end || (is_over(wave) && to.allows(&wave.track)))
        {
            wave.finish(to.round_end, to);
        }
        if let Some(RdnaWave { track, .. }) = &mut self.wave {
            track.hand_on(track.instructions.len(), to);
        }
    }

    fn take(&mut self, base: Cycle, mut deals: &[Deal], setting: &Setting<'_>, to: &mut HandOn<'_>) {
        loop {
            let plain =
                self.wave.as_mut().map_or(0, |wave| wave.take_plain(base, deals, &setting.meanings.plain));
            let Some((&unusual, rest)) = deals[plain..].split_first() else { return };
            self.take_unusual(unusual.time(base), unusual, setting, to);
            deals = rest;
        }
    }

    #[inline(never)]
    fn take_unusual(&mut self, time: Cycle, deal: Deal, setting: &Setting<'_>, to: &mut HandOn<'_>) {
        let (code, header) = (deal.code(), setting.meanings.header);
        let is_instruction = code as usize <= VALU_TOKEN;
        if is_instruction && setting.data_lost && self.wave.as_ref().is_none_or(RdnaWave::is_complete) {
            let (cu, simd) = (header.traced_cu, header.traced_simd.unwrap_or(0));
            let place = WavePlace { cu, simd, slot: self.number as u8 };
            self.create(Launch { time, place, ..Launch::default() }, deal.turn(), setting, to);
        }
        let Some(wave) = &mut self.wave else { return };
        match (code, setting.meanings.opcodes.get(code as usize)) {
            (wait_code::READY, _) => wave.ready(time),
            (_, None) => wave.immediate(time),
            _ if code as usize == VALU_TOKEN => wave.valu(time),
            (_, Some(&opcode)) => wave.inst(time, opcode, header.generation < Generation::Gfx12),
        }
    }

    fn obey(&mut self, order: &Order<Action>, setting: &mut Setting<'_>, to: &mut HandOn<'_>) {
        match order.action {
            Action::Start(launch) => self.create(launch, order.turn, setting, to),
            Action::Restore(launch) if self.wave.as_ref().is_none_or(RdnaWave::is_complete) => {
                self.create(launch, order.turn, setting, to)
            }
            Action::PacketLoss => setting.data_lost = true,
            Action::NewHeader(header) => setting.meanings.to_mut().change(header),
            _ => {}
        }
        let Some(wave) = &mut self.wave else { return };
        match order.action {
            Action::End => wave.complete(order.time),
            Action::Save => wave.save(order.time),
            Action::Restore(_) => wave.restore(order.time),
            Action::NewPc(pc) => {
                wave.close_barrier(order.time);
                if !wave.condition.contains(Condition::SUSPENDED) {
                    wave.track.learn_pc(pc);
                }
            }
            Action::Suspend => wave.condition.insert(Condition::SUSPENDED),
            Action::PacketLoss => wave.track.lose_pc(wave.track.instructions.len()),
            Action::Start(_) | Action::NewHeader(_) => {}
        }
    }

    fn create(&mut self, launch: Launch, turn: Turn, setting: &Setting<'_>, to: &mut HandOn<'_>) {
        let wave = RdnaWave::new(Track::new(launch, turn, setting.keeps_spans, to.batch));
        if let Some(before) = self.wave.replace(wave) {
            before.finish(turn, to);
        }
    }
}
