//! The tokens that put a reader into the state that a trace has at some place.

use wavetap_core::Cycle;

use crate::engine::{Pipe, Setup, markers, register};
use crate::token::gfx9_misc;
use crate::{Field, Header, TokenKind, TraceWriter};

/// `absolute_clock` is the gfx9 clock there, from which later time stamps count.
pub fn restoring(header: Header, setup: &Setup, absolute_clock: Option<u64>) -> Vec<u8> {
    let mut writer = TraceWriter::new(header);
    if setup.markers.announced {
        writer.announce_markers(setup.realtime_hz);
    }
    if let Some(cycles) = setup.counter_interval {
        let packet = markers::Packet {
            opcode: markers::SETTING,
            kind: markers::COUNTER_INTERVAL,
            data: cycles as u32,
        };
        writer.marker_word(Cycle(0), packet.to_word());
    }
    for code in setup.code.loaded() {
        writer.code_marker(Cycle(0), code, markers::FROM_START);
    }
    for pipe in Pipe::all() {
        for (address, value) in
            setup.registers(pipe).written().filter(|&(address, _)| address != register::INITIATOR)
        {
            writer.write_compute_register(Cycle(0), pipe, address, value);
        }
    }
    if let Some(absolute) = absolute_clock {
        // A reader takes the first stamp to be a beat ahead of its reset, which needs room in front.
        writer.token(Cycle(8), TokenKind::Misc, &[(Field::Type, gfx9_misc::CLOCK_RESET)]);
        writer.token(Cycle(8), TokenKind::Stamp, &[(Field::Value, absolute)]);
    }
    writer.finish()
}
