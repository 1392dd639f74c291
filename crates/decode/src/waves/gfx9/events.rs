//! The tokens of gfx9 that belong to no traced wave.

use wavetap_core::Cycle;

use crate::engine::{Engine, Pipe, register};
use crate::token::{Bits, Field, Fields, TokenKind};
use crate::{CounterSample, Event, EventKind};

const PARTIAL_FLUSH: u32 = 7;

/// Register tokens number the micro engines from one less than start tokens do.
fn register_pipe(token: Fields) -> Pipe {
    Pipe { me: (token.byte(Field::Me) + 1) % 2, pipe: token.byte(Field::Pipe) }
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
            engine.records.events.push(event);
        }
        address => engine.write_compute_register(pipe, address, value),
    }
}

/// All compute units are sampled at once, and then report in turn.
pub fn counter_sample(time: Cycle, token: Fields) -> CounterSample {
    let cu = token.byte(Field::Cu);
    let counts = [0, 13, 26, 39].map(|first| Bits { first, width: 13 }.of(token.get(Field::Value)) as u16);
    CounterSample { time: time - 4 * i64::from(cu), cu, bank: token.byte(Field::Bank), counts }
}
