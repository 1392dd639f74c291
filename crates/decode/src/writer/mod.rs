//! Writes traces, for tests, simulators and demonstrations.

mod encode;

use wavetap_core::{Cycle, Generation, GpuAddress, WavePlace};

use self::encode::Encoder;
use crate::engine::markers::{self, Packet};
use crate::engine::{Pipe, register};
use crate::token::{Format, Layout, gfx9_misc, gfx10_stamp};
use crate::waves::{DISPATCH, gfx9_opcode, rdna_opcode};
use crate::{Category, CounterSample, Dispatch, Field, Header, LoadedCode, TokenKind};

/// The rate of the constant-rate clock in written traces.
const REALTIME_KHZ: u32 = 100_000;

/// The codes of a gfx9 `ISSUE` token.
const STALLED: u64 = 1;
const ISSUED: u64 = 2;
const WAITED: u64 = 3;
const USUAL_PIPE: Pipe = Pipe { me: 1, pipe: 0 };

/// Builds a trace from things that happen, given in any order of time.
///
/// Things at one time keep the order of the calls. gfx9 rounds times down to multiples of 4. What a
/// generation has no token for is left out, and values are cut to the width of their field.
pub struct TraceWriter {
    header: Header,
    format: Option<&'static Format>,
    opcodes: Box<rdna_opcode::Opcodes>,
    tokens: Vec<(Cycle, &'static Layout, u128)>,
    markers_enabled: bool,
}

fn place_fields(place: WavePlace) -> [(Field, u64); 4] {
    let WavePlace { cu, simd, slot } = place;
    [(Field::Array, cu / 128), (Field::Cu, cu % 128), (Field::Simd, simd), (Field::Slot, slot)]
        .map(|(field, value)| (field, value.into()))
}

impl TraceWriter {
    /// An empty trace.
    pub fn new(header: Header) -> Self {
        let (format, opcodes) = (Format::of(header.generation), Box::new(rdna_opcode::table(header)));
        Self { header, format, opcodes, tokens: Vec::new(), markers_enabled: false }
    }

    fn is_gfx9(&self) -> bool {
        self.header.generation == Generation::Gfx9
    }

    /// Any token, by its fields.
    pub fn token(&mut self, time: Cycle, kind: TokenKind, fields: &[(Field, u64)]) {
        if let Some(layout) = self.format.and_then(|format| format.find(kind)) {
            self.tokens.push((time, layout, layout.encode(fields)));
        }
    }

    fn wave_token(&mut self, time: Cycle, kind: TokenKind, place: WavePlace, fields: &[(Field, u64)]) {
        if let Some(layout) = self.format.and_then(|format| format.find(kind)) {
            self.tokens.push((time, layout, layout.encode(&place_fields(place)) | layout.encode(fields)));
        }
    }

    fn gfx9_issue(&mut self, time: Cycle, place: WavePlace, code: u64) {
        self.wave_token(time, TokenKind::Issue, place, &[(Field::Slots, code << (2 * (place.slot % 16)))]);
    }

    /// Software writes a user register, such as `0xc342`, which carries markers.
    pub fn write_register(&mut self, time: Cycle, address: u16, value: u32) {
        self.register_token(time, TokenKind::Register, USUAL_PIPE, address.into(), value, false);
    }

    pub(crate) fn write_compute_register(&mut self, time: Cycle, pipe: Pipe, address: u64, value: u32) {
        let kind = if self.is_gfx9() { TokenKind::ComputeRegister } else { TokenKind::Register };
        self.register_token(time, kind, pipe, address, value, true);
    }

    fn register_token(
        &mut self,
        time: Cycle,
        kind: TokenKind,
        pipe: Pipe,
        address: u64,
        value: u32,
        compute: bool,
    ) {
        // gfx9 register tokens number the micro engines from one less.
        let fields = [
            (Field::Me, ((pipe.me + u8::from(self.is_gfx9())) % 2).into()),
            (Field::Pipe, pipe.pipe.into()),
            (Field::Write, 1),
            (Field::Compute, compute.into()),
            (Field::Address, address),
            (Field::Value, value.into()),
        ];
        self.token(time, kind, &fields);
    }

    /// One word of a marker, as the capturing software writes it.
    pub fn marker_word(&mut self, time: Cycle, word: u32) {
        self.write_register(time, register::MARKER as u16, word);
    }

    fn enable_markers(&mut self) {
        if !self.markers_enabled {
            self.announce_markers(Some(u64::from(REALTIME_KHZ) * 1000));
        }
    }

    pub(crate) fn announce_markers(&mut self, realtime_hz: Option<u64>) {
        self.markers_enabled = true;
        self.marker_word(Cycle(0), markers::ENABLE);
        if let Some(hz) = realtime_hz {
            let rate =
                Packet { opcode: markers::SETTING, kind: markers::REALTIME_KHZ, data: (hz / 1000) as u32 };
            self.marker_word(Cycle(0), rate.to_word());
        }
    }

    pub(crate) fn code_marker(&mut self, time: Cycle, code: LoadedCode, commit: u32) {
        let staged = [(markers::ID, code.id), (markers::ADDRESS, code.address.0), (markers::SIZE, code.size)];
        let halves = staged
            .into_iter()
            .flat_map(|([low, high], value)| [(low, value as u32), (high, (value >> 32) as u32)]);
        for (kind, word) in halves.chain([(markers::COMMIT, commit)]) {
            self.marker_word(time, Packet { opcode: markers::CODE_OBJECT, kind, data: 0 }.to_word());
            self.marker_word(time, word);
        }
    }

    /// Announces a code object.
    pub fn load_code(&mut self, time: Cycle, code: LoadedCode) {
        self.enable_markers();
        self.code_marker(time, code, markers::FROM_START);
    }

    /// Withdraws a code object.
    pub fn unload_code(&mut self, time: Cycle, id: u64) {
        self.enable_markers();
        self.code_marker(time, LoadedCode { id, ..LoadedCode::default() }, markers::UNLOAD);
    }

    /// Launches the kernel at `entry`, a multiple of 256, with the sizes and flags of `shape`.
    pub fn dispatch(&mut self, time: Cycle, entry: GpuAddress, shape: &Dispatch) {
        for (address, value) in shape.register_writes(self.header, entry) {
            if !self.is_gfx9() && address == register::INITIATOR {
                let fields = [(Field::Me, 1), (Field::Type, DISPATCH), (Field::Value, value.into())];
                self.token(time, TokenKind::RegisterInit, &fields);
            } else {
                self.write_compute_register(time, USUAL_PIPE, address, value);
            }
        }
    }

    /// A wave of the latest dispatch starts. gfx10 and gfx11 do not record its workgroup.
    pub fn wave_start(&mut self, time: Cycle, place: WavePlace, workgroup: u8) {
        let fields = [
            (Field::Me, 1),
            (Field::Count, if self.is_gfx9() { 64 } else { 32 }),
            (Field::Workgroup, workgroup.into()),
        ];
        if self.header.generation < Generation::Gfx12 {
            return self.wave_token(time, TokenKind::WaveStart, place, &fields);
        }
        self.wave_token(time, TokenKind::WaveStartExtended, place, &fields);
        // A token with bit 0 set would be taken for more of the extension.
        self.token(time, TokenKind::Popcount1, &[]);
    }

    /// A wave ends. After gfx9 this stands for its `s_endpgm` too; on gfx9, issue a `Message` first.
    pub fn wave_end(&mut self, time: Cycle, place: WavePlace) {
        self.wave_token(time, TokenKind::WaveEnd, place, &[]);
    }

    /// The wave's next instruction is ready but cannot issue.
    pub fn stall(&mut self, time: Cycle, place: WavePlace) {
        let mask = [(Field::Slots, 1 << (place.slot % 32))];
        match self.header.generation {
            Generation::Gfx9 => self.gfx9_issue(time, place, STALLED),
            Generation::Gfx10 | Generation::Gfx11 => self.token(time + 1, TokenKind::Ready, &mask),
            _ => self.token(time, TokenKind::Ready, &mask),
        }
    }

    /// The wave issues the shortest instruction of a category.
    pub fn issue(&mut self, time: Cycle, place: WavePlace, category: Category) {
        let opcode = match (category, self.header.generation) {
            (Category::Immediate, _) => return self.wait_until(time, place),
            (_, Generation::Gfx9) => gfx9_opcode::of(category),
            (Category::Valu, generation) if generation != Generation::Gfx1250 => {
                return self.wave_token(time, TokenKind::Valu, place, &[]);
            }
            _ => rdna_opcode::of(category, &self.opcodes),
        };
        if let Some(opcode) = opcode {
            self.issue_opcode(time, place, opcode);
        }
    }

    /// The wave issues an instruction, given by the opcode of its `INST` token.
    pub fn issue_opcode(&mut self, time: Cycle, place: WavePlace, opcode: u64) {
        self.gfx9_issue(time, place, ISSUED);
        self.wave_token(time, TokenKind::Inst, place, &[(Field::Opcode, opcode)]);
    }

    /// A wait or no-op, which began when the instruction before ended, is over.
    pub fn wait_until(&mut self, time: Cycle, place: WavePlace) {
        self.gfx9_issue(time, place, WAITED);
        self.wave_token(time, TokenKind::Immediate, place, &[]);
    }

    /// The wave passes an `s_barrier`, or from gfx12 on an `s_barrier_signal` and an `s_barrier_wait`.
    ///
    /// gfx10 and gfx11 do not record `leave`: there the barrier lasts until the wave's next token.
    pub fn barrier(&mut self, arrive: Cycle, leave: Cycle, place: WavePlace) {
        if matches!(self.header.generation, Generation::Gfx10 | Generation::Gfx11) {
            return self.issue_opcode(arrive, place, rdna_opcode::BARRIER);
        }
        self.issue(arrive, place, Category::Message);
        if !self.header.hides_barrier_waits {
            self.wait_until(leave, place);
        }
    }

    /// The wave issues a call or a return.
    pub fn jump_to(&mut self, time: Cycle, place: WavePlace, target: GpuAddress) {
        self.issue_opcode(
            time,
            place,
            if self.is_gfx9() { gfx9_opcode::WRITES_PC } else { rdna_opcode::WRITES_PC },
        );
        self.wave_token(time, TokenKind::NewPc, place, &[(Field::Pc, target.0 / 4)]);
    }

    /// A sample of the constant-rate clock, which runs at 100 MHz.
    pub fn realtime(&mut self, time: Cycle, ticks: u64) {
        self.enable_markers();
        if self.is_gfx9() {
            let header = Packet { opcode: markers::REALTIME, kind: 0, data: 0 }.to_word();
            for word in [header, ticks as u32, (ticks >> 32) as u32, ticks as u32] {
                self.write_register(time, register::REALTIME as u16, word);
            }
        } else {
            let fields = [(Field::Type, gfx10_stamp::REALTIME), (Field::Realtime, 1), (Field::Value, ticks)];
            self.token(time, TokenKind::Stamp, &fields);
        }
    }

    /// A gfx9 counter sample. Counts have 13 bits.
    pub fn counters(&mut self, sample: CounterSample) {
        let counts =
            sample.counts.iter().rfold(0, |packed, &count| packed << 13 | u64::from(count.min(0x1fff)));
        let fields =
            [(Field::Cu, sample.cu.into()), (Field::Bank, sample.bank.into()), (Field::Value, counts)];
        self.token(sample.time + 4 * i64::from(sample.cu), TokenKind::Perf, &fields);
    }

    /// The value of an `s_ttracedata`. The instruction itself is a [wait](Self::wait_until).
    pub fn shader_data(&mut self, time: Cycle, place: WavePlace, value: u32) {
        self.wave_token(time, TokenKind::Data, place, &[(Field::Value, value.into())]);
    }

    /// The trace unit says that it has dropped tokens.
    pub fn lose_packets(&mut self, time: Cycle) {
        match self.header.generation {
            Generation::Gfx9 => self.token(time, TokenKind::Misc, &[(Field::Type, gfx9_misc::PACKET_LOSS)]),
            Generation::Gfx10 => self.token(time, TokenKind::Misc, &[(Field::Flags, 1)]),
            _ => self.token(time, TokenKind::Stamp, &[(Field::Lost, 1)]),
        }
    }

    /// The trace's bytes, header included. There are none for a generation whose tokens are not known.
    pub fn finish(mut self) -> Vec<u8> {
        self.tokens.sort_by_key(|&(time, ..)| time);
        let Some(format) = self.format else { return Vec::new() };
        let mut encoder = Encoder::new(self.header, format);
        for (time, layout, bits) in self.tokens {
            encoder.put(time, layout, bits);
        }
        encoder.finish()
    }
}
