//! The wave rules of gfx10 to gfx1250, which trace one SIMD.

mod events;
pub mod opcode;
mod slot;
mod wave;

use std::borrow::Cow;

use wavetap_core::{Generation, GpuAddress, WavePlace};

use self::events::Cluster;
pub use self::events::{DISPATCH, apply_command};
use self::opcode::Opcodes;
use self::slot::{Action, Meanings, RdnaSlot, Setting};
use super::orders::Orders;
use super::track::Track;
use super::{HandOn, Slots, WaveRules};
use crate::engine::{Engine, Launch};
use crate::scan::{self, Feed, OTHER_SIMD, Rare, Round, Turn};
use crate::token::{Field, Fields, Format, TokenKind, gfx10_stamp};
use crate::{EventKind, Header, OtherSimdInstruction};

const SLOTS: usize = OTHER_SIMD;

/// A start token's count of lanes. Above 64 it tells of a step in a context switch instead.
mod start_count {
    use std::ops::RangeInclusive;

    pub const SAVE: [u64; 4] = [66, 67, 70, 71];
    pub const RESTORE: [u64; 6] = [68, 69, 72, 73, 74, 75];
    pub const WITHOUT_EFFECT: RangeInclusive<u64> = 76..=89;
}

pub struct Rdna {
    format: &'static Format,
    /// These two are as they were at the start of the round.
    meanings: Meanings,
    data_lost: bool,
    keeps_spans: bool,
    orders: Orders<Action>,
    cluster: Cluster,
    /// Tokens have just been lost, so a wave may start in a slot that seems taken.
    recovering: bool,
}

impl WaveRules for Rdna {
    type Slot = RdnaSlot;

    fn slots(&self) -> Vec<RdnaSlot> {
        (0..SLOTS).map(|number| RdnaSlot { number, wave: None }).collect()
    }

    fn prepare(&mut self, round: &Round, engine: &mut Engine, _: Slots<'_, RdnaSlot>) -> u64 {
        self.meanings.change(engine.header);
        self.data_lost = engine.summary.data_lost;
        self.orders.clear();
        for token in &round.rare {
            if let Some(before) = token.jumped_from {
                engine.leaps.judge_jump(before, token.time, engine.waves_run());
            }
            self.read(token, engine);
        }
        other_simd(round.feed(OTHER_SIMD), &self.meanings.opcodes, &mut engine.records.other_simd);
        self.orders.addressed | round.busy_lists as u64
    }

    fn finish_slot(&self, slot: &mut RdnaSlot, round: &Round, hand_on: &mut HandOn<'_>) {
        let Self { data_lost, keeps_spans, .. } = *self;
        let setting = Setting { meanings: Cow::Borrowed(&self.meanings), data_lost, keeps_spans };
        slot.apply(round, &self.orders, setting, hand_on);
    }

    fn live_track(slot: &mut RdnaSlot) -> Option<&mut Track> {
        slot.wave.as_mut().map(|wave| &mut wave.track)
    }
}

fn other_simd(mut feed: Feed<'_>, opcodes: &Opcodes, records: &mut Vec<OtherSimdInstruction>) {
    while let Some((base, deals)) = feed.before(Turn::MAX) {
        records.extend(deals.iter().map(|deal| {
            let opcode = opcodes[deal.code() as usize];
            OtherSimdInstruction { time: deal.time(base), cycles: opcode.cycles, category: opcode.category }
        }));
    }
}

impl Rdna {
    pub fn new(header: Header, format: &'static Format, keeps_spans: bool) -> Self {
        let (meanings, orders, cluster) = (Meanings::new(header), Orders::default(), Cluster::default());
        Self { format, meanings, data_lost: false, keeps_spans, orders, cluster, recovering: false }
    }

    fn read(&mut self, rare: &Rare, engine: &mut Engine) {
        let (time, token) = (rare.time, self.format.fields(rare.bits));
        match token.kind() {
            TokenKind::Nop => {
                let (slot, address) = scan::new_pc(rare.bits);
                self.orders.give(rare, slot, Action::NewPc(engine.setup.code.translate(GpuAddress(address))));
            }
            TokenKind::WaveStart | TokenKind::WaveStartExtended => self.start_token(rare, token, engine),
            TokenKind::WaveEnd => {
                self.order_if_traced(rare, token.place(), engine.header, Action::End);
                engine.residents.end(time, token.place());
            }
            TokenKind::Stamp => self.stamp(rare, token, engine),
            TokenKind::Misc => self.misc(rare, token, engine),
            TokenKind::Header => self.new_header(rare, engine),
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

    fn order_if_traced(&mut self, rare: &Rare, place: WavePlace, header: Header, action: Action) {
        if place.cu == header.traced_cu && Some(place.simd) == header.traced_simd {
            self.orders.give(rare, usize::from(place.slot) % SLOTS, action);
        }
    }

    fn start_token(&mut self, rare: &Rare, token: Fields, engine: &mut Engine) {
        let has_workgroup = token.has(Field::Workgroup) && !token.flag(Field::NoWorkgroup);
        let workgroup = has_workgroup.then(|| token.byte(Field::Workgroup));
        let (time, place) = (rare.time, token.place());
        let launch = Launch { time, place, pipe: events::pipe(token), workgroup, ..Launch::default() };
        let action = match token.get(Field::Count) {
            count if start_count::SAVE.contains(&count) => {
                engine.residents.save(launch);
                Action::Save
            }
            count if start_count::RESTORE.contains(&count) => {
                engine.residents.restore(launch);
                Action::Restore(launch)
            }
            count if start_count::WITHOUT_EFFECT.contains(&count) => return,
            _ => {
                let launch = Launch {
                    entry: engine.entry(launch.pipe),
                    cluster: self.cluster.of_next_wave(),
                    ..launch
                };
                if self.recovering && engine.residents.is_taken(place) {
                    engine.residents.set_entry(place, None);
                    engine.residents.end(time - 1, place);
                }
                engine.residents.start(launch);
                Action::Start(launch)
            }
        };
        self.order_if_traced(rare, place, engine.header, action);
    }

    fn stamp(&mut self, rare: &Rare, token: Fields, engine: &mut Engine) {
        let (time, ticks) = (rare.time, token.get(Field::Value));
        match (self.format.generation, token.flag(Field::Realtime), token.flag(Field::Lost)) {
            (Generation::Gfx10, ..) if token.get(Field::Type) == gfx10_stamp::REALTIME => {
                engine.realtime.append(time, ticks)
            }
            (Generation::Gfx11, true, false) => engine.realtime.append(time, ticks),
            (_, true, false) => engine.realtime.merge(time, ticks),
            (_, false, true) => {
                self.recovering = true;
                self.event(rare, EventKind::PacketLoss, engine);
            }
            _ => {}
        }
    }

    fn misc(&mut self, rare: &Rare, token: Fields, engine: &mut Engine) {
        self.cluster.update(token);
        for kind in events::misc_events(token.get(Field::Flags), self.format.generation) {
            self.event(rare, kind, engine);
        }
    }

    fn event(&mut self, rare: &Rare, kind: EventKind, engine: &mut Engine) {
        engine.event(rare.time, kind);
        match kind {
            EventKind::SaveContext => self.orders.give_to_all(rare, Action::Suspend),
            EventKind::PacketLoss => self.orders.give_to_all(rare, Action::PacketLoss),
            _ => {}
        }
    }

    fn new_header(&mut self, rare: &Rare, engine: &mut Engine) {
        match Header::from_token(rare.bits).filter(|header| header.generation == self.format.generation) {
            Some(header) if header == engine.header => {}
            Some(header) => {
                engine.header = header;
                self.orders.give_to_all(rare, Action::NewHeader(header));
            }
            None => engine.summary.invalid_tokens += 1,
        }
    }
}
