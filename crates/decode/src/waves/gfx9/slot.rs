//! One wave slot of gfx9, and the waves that it holds during a round.

use std::mem;

use wavetap_core::{Cycle, Pc, WavePlace};

use super::opcode;
use super::plain::Block;
use super::rotation::{Effects, Rotation};
use super::traced_slot;
use super::wave::{Fate, Gfx9Wave, Phase};
use crate::batch::SlotBatch;
use crate::engine::Launch;
use crate::scan::{Deal, Feed, INSTS, Round, Turn};
use crate::token::GFX9_SLOTS_PER_SIMD;
use crate::waves::HandOn;
use crate::waves::orders::{Order, Orders};
use crate::waves::track::Track;

pub enum Action {
    Start {
        launch: Launch,
        data_lost: bool,
    },
    End,
    /// An `INST` with this opcode.
    Special(u64),
    NewPc(Pc),
    PacketLoss,
    AskToSave,
    AdvanceContextSwitch,
}

#[derive(Clone, Copy)]
pub struct Setting {
    pub traced_cu: u8,
    pub keeps_spans: bool,
    pub resynchronises: bool,
}

pub struct Gfx9Slot {
    pub place: WavePlace,
    /// All but the last have met their fate in this round.
    pub waves: Vec<Gfx9Wave>,
    pub effects: Effects,
    invalid_tokens: u64,
}

impl Gfx9Slot {
    pub fn new(place: WavePlace) -> Self {
        Self { place, waves: Vec::new(), effects: Effects::default(), invalid_tokens: 0 }
    }

    pub fn live_wave(&mut self) -> Option<&mut Gfx9Wave> {
        self.waves.last_mut().filter(|wave| wave.fate.is_none())
    }

    pub fn take_invalid_tokens(&mut self) -> u64 {
        mem::take(&mut self.invalid_tokens)
    }

    pub fn has_ended_a_wave_at(&self, turn: Turn) -> bool {
        self.waves.binary_search_by_key(&turn, |wave| wave.fate.map_or(Turn::MAX, |fate| fate.turn)).is_ok()
    }

    /// Does all that does not depend on the rotation.
    pub fn pair(
        &mut self,
        round: &Round,
        orders: &Orders<Action>,
        setting: Setting,
        batch: &mut SlotBatch,
        block: &mut Block,
    ) {
        let number = traced_slot(self.place);
        let (mut issues, mut insts) = (round.feed(number), round.feed(INSTS + number));
        for order in orders.of(number).map(Some).chain([None]) {
            let until = order.map_or(Turn::MAX, |order| order.turn);
            if self.live_wave().is_none() {
                self.skip_to_a_wave([&mut issues, &mut insts], until, setting, batch);
            }
            match self.waves.last_mut().filter(|wave| wave.fate.is_none() && wave.phase == Phase::Running) {
                Some(wave) => wave.pair([&mut issues, &mut insts], until, &mut self.effects, block),
                None => [&mut issues, &mut insts].into_iter().for_each(|feed| feed.skip_to(until)),
            }
            order.into_iter().for_each(|order| self.obey(order, setting, batch));
        }
    }

    /// A wave that began before the trace is first seen at an `INST`.
    fn skip_to_a_wave(
        &mut self,
        feeds: [&mut Feed<'_>; 2],
        until: Turn,
        setting: Setting,
        batch: &mut SlotBatch,
    ) {
        if self.place.slot >= GFX9_SLOTS_PER_SIMD {
            while let Some((_, insts)) = feeds[1].before(until) {
                self.invalid_tokens += insts.len() as u64;
            }
        } else if let Some((base, [first, ..])) = feeds[1].clone().before(until) {
            self.create(self.unseen_launch(first.time(base)), first.turn(), setting, batch);
            feeds.into_iter().for_each(|feed| feed.skip_to(first.turn() + 1));
        }
    }

    fn unseen_launch(&self, time: Cycle) -> Launch {
        Launch { time, place: self.place, ..Launch::default() }
    }

    fn create(&mut self, launch: Launch, turn: Turn, setting: Setting, batch: &mut SlotBatch) {
        let track = Track::new(launch, turn, setting.keeps_spans, batch);
        self.effects.wave = self.waves.len();
        self.waves.push(Gfx9Wave::new(track, self.place.simd, setting.resynchronises));
    }

    fn obey(
        &mut self,
        &Order { turn, time, ref action, .. }: &Order<Action>,
        setting: Setting,
        batch: &mut SlotBatch,
    ) {
        let (wave, effects) = (self.waves.last_mut().filter(|wave| wave.fate.is_none()), &mut self.effects);
        let is_running = wave.as_ref().is_some_and(|wave| wave.phase == Phase::Running);
        match (action, wave) {
            (&Action::Start { launch, .. }, None) => self.create(launch, turn, setting, batch),
            (&Action::Start { launch, data_lost: true }, Some(wave_without_end)) => {
                wave_without_end.fate = Some(Fate { turn, end: None });
                self.create(launch, turn, setting, batch);
            }
            (Action::End, Some(wave)) if is_running => wave.fate = Some(Fate { turn, end: Some(time) }),
            (&Action::Special(number), Some(wave)) if is_running => {
                wave.identify_special(time, Deal::new(0, turn, number as u32), effects)
            }
            (&Action::Special(opcode::WRITES_PC), Some(wave)) if wave.phase == Phase::Resuming => {
                wave.resume(time, turn, effects)
            }
            (&Action::Special(number), None) => {
                self.create(self.unseen_launch(time), turn, setting, batch);
                // A wave that is first seen as it jumps is where the next `NEW_PC` says, like one that resumes.
                if let Some(wave) = self.waves.last_mut().filter(|_| number == opcode::WRITES_PC) {
                    wave.resume(time, turn, &mut self.effects);
                }
            }
            (&Action::NewPc(pc), Some(wave)) if is_running => wave.track.learn_pc(pc),
            (Action::PacketLoss, Some(wave)) => wave.lose_pc(),
            (Action::AskToSave, Some(wave)) => wave.phase = Phase::SaveAsked,
            (Action::AdvanceContextSwitch, Some(wave)) => wave.advance_context_switch(time, turn),
            _ => {}
        }
    }

    pub fn time_and_hand_on(&mut self, rotation: &Rotation, to: &mut HandOn<'_>) {
        self.effects.clear();
        for wave in &mut self.waves {
            wave.time_round(rotation);
        }
        let live = self.waves.pop_if(|wave| wave.fate.is_none() && !to.is_trace_end);
        self.waves.drain(..).for_each(|wave| wave.finish(to));
        self.waves.extend(live);
        self.waves.iter_mut().for_each(|live| live.hand_on(to));
    }
}
