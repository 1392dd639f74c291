//! Turns what an armed engine sees into tokens.

use wavetap_core::{Cycle, Generation, GpuAddress, Target, WavePlace};
use wavetap_decode::{Dispatch, Header, TraceWriter};

use super::setup::Setup;
use crate::shader::Run;

/// The traced CU gets one wave for each workgroup, up to this many.
const MOST_WAVES: u64 = 8;
/// Everything takes this long, which is one step of gfx9's clock.
const TICK: i64 = 4;
/// On gfx9 it is the capturing software that writes the header.
const GFX9_HEADER_BYTES: usize = 8;

pub struct Recording {
    pub setup: Setup,
    generation: Generation,
    live_units: u32,
    writer: TraceWriter,
    now: Cycle,
}

impl Recording {
    pub fn new(target: Target, setup: Setup, live_units: u32) -> Self {
        let generation = target.generation();
        let traced_simd = setup.simds.first().copied().filter(|_| generation != Generation::Gfx9);
        let mut header = Header::new(generation, setup.cu, traced_simd);
        if generation == Generation::Gfx9 {
            header.version = target.trace_version();
        }
        Self { setup, generation, live_units, writer: TraceWriter::new(header), now: Cycle(0) }
    }

    pub fn userdata(&mut self, address: u16, value: u32) {
        if self.setup.keeps_markers {
            let time = self.tick();
            self.writer.write_register(time, address, value);
        }
    }

    /// Whether it leaves any tokens.
    pub fn dispatch(&mut self, run: &Run) -> bool {
        if !self.setup.keeps_waves {
            return false;
        }
        let (time, mut shape) = (self.tick(), Dispatch::default());
        (shape.threads, shape.lds_bytes) = (run.workgroup, run.lds_bytes);
        self.writer.dispatch(time, GpuAddress(run.walk.entry), &shape);

        let Setup { cu, ref simds, .. } = self.setup;
        // A CU that is fused off gets no wave. Those of the others leave their starts and ends.
        let is_live = self.live_units.unbounded_shr(cu.into()) & 1 == 1;
        let cu = if is_live { cu } else { self.live_units.trailing_zeros() as u8 % u32::BITS as u8 };
        let slots = 0..run.workgroups.min(MOST_WAVES) as u8;
        let waves: Vec<_> =
            slots.zip(simds.iter().cycle()).map(|(slot, &simd)| WavePlace { cu, simd, slot }).collect();
        self.in_turn(&waves, |writer, time, wave| writer.wave_start(time, wave, wave.slot));
        if self.setup.keeps_instructions && is_live {
            for &category in &run.walk.path {
                self.in_turn(&waves, |writer, time, wave| writer.issue(time, wave, category));
            }
        }
        if run.walk.exception.is_none() {
            self.in_turn(&waves, TraceWriter::wave_end);
        }
        true
    }

    /// The bytes that the hardware writes.
    pub fn finish(self) -> Vec<u8> {
        let mut bytes = self.writer.finish();
        if self.generation == Generation::Gfx9 { bytes.split_off(GFX9_HEADER_BYTES) } else { bytes }
    }

    fn in_turn(&mut self, waves: &[WavePlace], write: impl Fn(&mut TraceWriter, Cycle, WavePlace)) {
        for &wave in waves {
            let time = self.tick();
            write(&mut self.writer, time, wave);
        }
    }

    fn tick(&mut self) -> Cycle {
        self.now += TICK;
        self.now
    }
}
