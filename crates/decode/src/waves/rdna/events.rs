//! The tokens of gfx10 and later that belong to no traced wave.

use wavetap_core::{Cycle, Generation};

use crate::engine::{Engine, Pipe, register};
use crate::token::{Field, Fields, TokenKind};
use crate::{Event, EventKind, ShaderData};

/// The type of a `REG_INIT` that launches a kernel.
pub const DISPATCH: u64 = 2;

pub fn pipe(token: Fields) -> Pipe {
    Pipe { me: token.byte(Field::Me) % 2, pipe: token.byte(Field::Pipe) }
}

pub fn shader_data(time: Cycle, token: Fields, engine: &mut Engine) {
    if !token.flag(Field::Void) {
        engine.records.shader_data.push(ShaderData {
            time,
            place: token.place(),
            value: token.get(Field::Value) as u32,
            immediate: token.kind() == TokenKind::DataShort,
            privileged: token.flag(Field::Privileged),
        });
    }
}

pub fn apply_command(time: Cycle, token: Fields, engine: &mut Engine) {
    match token.kind() {
        TokenKind::Register => write_register(time, token, engine),
        TokenKind::RegisterInit => initiate(time, token, engine),
        TokenKind::Event => pipeline_event(time, token, engine),
        _ => {}
    }
}

fn write_register(time: Cycle, token: Fields, engine: &mut Engine) {
    let (address, value, compute) =
        (token.get(Field::Address), token.get(Field::Value) as u32, token.flag(Field::Compute));
    if compute {
        engine.write_compute_register(pipe(token), address, value);
    }
    if address == register::MARKER && (!compute || engine.header.generation == Generation::Gfx10) {
        engine.marker_word(time, pipe(token), value);
    }
}

fn initiate(time: Cycle, token: Fields, engine: &mut Engine) {
    let initiator = token.get(Field::Value) as u32;
    if token.get(Field::Type) == DISPATCH && initiator & 1 == 1 {
        engine.dispatch(time, pipe(token), initiator);
    }
}

fn pipeline_event(time: Cycle, token: Fields, engine: &mut Engine) {
    let kind = match token.get(Field::Type) {
        0x07 => EventKind::PartialFlush,
        0x04 | 0x06 | 0x14 | 0x16 => EventKind::CacheFlush,
        0x28 => EventKind::BottomOfPipe,
        0x36 => EventKind::TraceFlush,
        _ => return,
    };
    let (Pipe { me, pipe }, bottom_of_pipe) = (pipe(token), token.flag(Field::BottomOfPipe));
    engine.records.events.push(Event { me, pipe, per_pipe: true, bottom_of_pipe, ..Event::new(time, kind) });
}

/// The events of a `MISC` token.
pub fn misc_events(flags: u64, generation: Generation) -> impl Iterator<Item = EventKind> {
    // gfx1250 leaves out the unused bit 2.
    let flags = if generation == Generation::Gfx1250 { (flags & !3) << 1 | flags & 3 } else { flags };
    let gfx10 = u64::from(generation == Generation::Gfx10);
    let by_flag = [
        (gfx10, EventKind::PacketLoss),
        (1 << 3, EventKind::SaveContext),
        (1 << 4, EventKind::TraceStallBegin),
        (1 << 5, EventKind::TraceStallEnd),
        (1 << 6, EventKind::PowerStallBegin),
        (1 << 7, EventKind::PowerStallEnd),
        (1 << 1, EventKind::Rinse),
        (1 - gfx10, EventKind::MonitorSample),
    ];
    by_flag.into_iter().filter(move |(flag, _)| flags & flag != 0).map(|(_, kind)| kind)
}

/// The cluster that gfx1250 waves start in.
#[derive(Default)]
pub struct Cluster {
    id: u8,
    ends_with_next_wave: bool,
}

impl Cluster {
    pub fn update(&mut self, misc: Fields) {
        if misc.flag(Field::ClusterFirst) || misc.flag(Field::ClusterLast) {
            *self =
                Self { id: misc.byte(Field::Cluster), ends_with_next_wave: misc.flag(Field::ClusterLast) };
        }
    }

    pub fn of_next_wave(&mut self) -> u8 {
        if self.ends_with_next_wave { std::mem::take(self).id } else { self.id }
    }
}
