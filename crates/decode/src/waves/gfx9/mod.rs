//! The wave rules of gfx9, which traces all four SIMDs of one compute unit.
//!
//! An instruction's duration depends on a rotation that all waves move on. So a round has three steps: each slot
//! pairs its tokens, the rotation is followed through the few that can move it, and each slot times its instructions.

mod events;
pub mod opcode;
mod overlaps;
mod pairing;
mod plain;
mod rotation;
mod slot;
mod tag;
mod timing;
mod wave;

use wavetap_core::{Cycle, GpuAddress, WavePlace};

pub use self::events::apply_command;
use self::plain::Block;
use self::rotation::Rotation;
use self::slot::{Action, Gfx9Slot, Setting};
use super::orders::Orders;
use super::track::Track;
use super::{HandOn, SLOTS, Slots, WaveRules};
use crate::engine::{Engine, Launch, Pipe};
use crate::scan::{INSTS, Rare, Round, Turn};
use crate::token::{Field, Fields, GFX9, GFX9_SLOTS_PER_SIMD, TokenKind, gfx9_misc};
use crate::{EventKind, ShaderData};

/// A wave issues every fourth cycle, so no instruction is shorter.
const BEAT: i64 = 4;
const LANES: u64 = 64;

pub struct Gfx9 {
    setting: Setting,
    orders: Orders<Action>,
    moves: Vec<Move>,
    rotation: Rotation,
    /// One for each thread.
    blocks: Vec<Block>,
}

/// What a token means for the resident waves. It waits for the slots, which know whether a traced wave can end.
enum Move {
    Start { launch: Launch, data_lost: bool },
    End { time: Cycle, place: WavePlace, if_traced: Option<Turn>, data_lost: bool },
    Jump { from: Cycle, to: Cycle, residents_run: bool },
}

fn traced_slot(place: WavePlace) -> usize {
    (usize::from(place.simd) * 16 + usize::from(place.slot)) % SLOTS
}

impl WaveRules for Gfx9 {
    type Slot = Gfx9Slot;

    fn slots(&self) -> Vec<Gfx9Slot> {
        let place =
            |number: u8| WavePlace { cu: self.setting.traced_cu, simd: number / 16, slot: number % 16 };
        (0..SLOTS as u8).map(place).map(Gfx9Slot::new).collect()
    }

    fn prepare(&mut self, round: &Round, engine: &mut Engine, slots: Slots<'_, Gfx9Slot>) -> u64 {
        let Slots { slots, batches, threads } = slots;
        self.orders.clear();
        round.rare.iter().for_each(|token| self.read(token, engine));

        let busy = self.orders.addressed | (round.busy_lists >> INSTS) as u64;
        let jobs = slots.iter_mut().zip(batches).enumerate();
        let jobs = jobs.filter(|(number, (slot, _))| busy >> number & 1 == 1 || !slot.waves.is_empty());
        threads.each_with(&mut self.blocks, jobs.collect(), |block, (_, (slot, batch))| {
            slot.pair(round, &self.orders, self.setting, batch, block)
        });

        engine.summary.invalid_tokens += slots.iter_mut().map(Gfx9Slot::take_invalid_tokens).sum::<u64>();
        self.moves.drain(..).for_each(|step| step.apply(slots, engine));
        self.rotation.follow(round.end(), slots, threads);
        busy
    }

    fn finish_slot(&self, slot: &mut Gfx9Slot, _: &Round, hand_on: &mut HandOn<'_>) {
        slot.time_and_hand_on(&self.rotation, hand_on);
    }

    fn live_track(slot: &mut Gfx9Slot) -> Option<&mut Track> {
        slot.live_wave().map(|wave| &mut wave.track)
    }
}

impl Gfx9 {
    pub fn new(traced_cu: u8, keeps_spans: bool, resynchronises: bool) -> Self {
        let setting = Setting { traced_cu, keeps_spans, resynchronises };
        Self {
            setting,
            orders: Orders::default(),
            moves: Vec::new(),
            rotation: Rotation::default(),
            blocks: Vec::new(),
        }
    }

    fn read(&mut self, rare: &Rare, engine: &mut Engine) {
        let (time, token, data_lost) = (rare.time, GFX9.fields(rare.bits), engine.summary.data_lost);
        let jump = |from| Move::Jump { from, to: time, residents_run: engine.residents_run() };
        self.moves.extend(rare.jumped_from.map(jump));
        // gfx9 has one shader array per engine, so the array's bit only says "not traced".
        let place = WavePlace { cu: token.byte(Field::Cu), ..token.place() };
        let (traced, slot) = (token.place().cu == engine.header.traced_cu, traced_slot(place));
        match token.kind() {
            TokenKind::WaveStart | TokenKind::WaveEnd | TokenKind::NewPc | TokenKind::Inst
                if place.slot >= GFX9_SLOTS_PER_SIMD =>
            {
                engine.summary.invalid_tokens += 1;
            }
            TokenKind::WaveStart if traced && token.get(Field::Count) > LANES => {
                self.orders.give(rare, slot, Action::AdvanceContextSwitch)
            }
            TokenKind::WaveStart => {
                let launch = launch(time, place, token, engine);
                if traced {
                    self.orders.give(rare, slot, Action::Start { launch, data_lost });
                }
                self.moves.push(Move::Start { launch, data_lost });
            }
            TokenKind::WaveEnd => {
                if traced {
                    self.orders.give(rare, slot, Action::End);
                }
                self.moves.push(Move::End { time, place, if_traced: traced.then_some(rare.turn), data_lost });
            }
            TokenKind::Inst => self.orders.give(rare, slot, Action::Special(token.get(Field::Opcode))),
            TokenKind::NewPc => {
                let pc = engine.setup.code.translate(GpuAddress(token.get(Field::Pc) * 4));
                self.orders.give(rare, slot, Action::NewPc(pc));
            }
            TokenKind::Data => {
                let value = token.get(Field::Value) as u32;
                engine.records.shader_data.push(ShaderData { time, place, value, ..ShaderData::default() });
            }
            TokenKind::Misc => self.misc(rare, token.get(Field::Type), engine),
            TokenKind::Perf if !token.flag(Field::Array) => {
                engine.counters.add(events::counter_sample(time, token))
            }
            _ => apply_command(time, token, engine),
        }
    }

    fn misc(&mut self, rare: &Rare, kind: u64, engine: &mut Engine) {
        match kind {
            gfx9_misc::PACKET_LOSS => {
                engine.event(rare.time, EventKind::PacketLoss);
                self.orders.give_to_all(rare, Action::PacketLoss);
            }
            gfx9_misc::STALL_BEGIN => engine.event(rare.time, EventKind::TraceStallBegin),
            gfx9_misc::STALL_END => engine.event(rare.time, EventKind::TraceStallEnd),
            gfx9_misc::SAVE_CONTEXT => {
                engine.event(rare.time, EventKind::SaveContext);
                self.orders.give_to_all(rare, Action::AskToSave);
            }
            _ => {}
        }
    }
}

fn launch(time: Cycle, place: WavePlace, token: Fields, engine: &Engine) -> Launch {
    let pipe = Pipe { me: token.byte(Field::Me), pipe: token.byte(Field::Pipe) };
    let workgroup = Some(token.byte(Field::Workgroup));
    Launch { time, place, pipe, entry: engine.entry(pipe), workgroup, cluster: 0 }
}

impl Move {
    fn apply(self, slots: &[Gfx9Slot], Engine { residents, leaps, .. }: &mut Engine) {
        match self {
            Self::Start { launch, data_lost } => {
                if data_lost && residents.is_taken(launch.place) {
                    residents.end(launch.time - 1, launch.place);
                }
                if residents.is_taken(launch.place) {
                    residents.set_entry(launch.place, launch.entry);
                } else {
                    residents.start(launch);
                }
            }
            Self::End { time, place, if_traced, data_lost } => {
                let counts = if_traced.is_none_or(|turn| slots[traced_slot(place)].has_ended_a_wave_at(turn));
                if counts && (residents.is_taken(place) || !data_lost) {
                    residents.end(time, place);
                }
            }
            Self::Jump { from, to, residents_run } => {
                leaps.judge_jump(from, to, residents_run && residents.running() > 0)
            }
        }
    }
}
