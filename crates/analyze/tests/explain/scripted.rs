//! Plants a loop that a few waves run in the same way, on an engine whose other compute units are busy too.

use wavetap_analyze::explain::{Explanation, Finding, Remedy};
use wavetap_core::WavePlace;
use wavetap_decode::Dispatch;

use crate::planted::{Planted, Runner};

pub const LOAD: &str = "global_load_dwordx4 v[0:3], v[8:9], off";
pub const WAIT: &str = "s_waitcnt vmcnt(0)";
pub const NOP: &str = "s_nop 0";
pub const VALU: &str = "v_add_f32_e32 v4, v5, v6";
pub const MFMA: &str = "v_mfma_f32_32x32x8_f16 a[0:15], v[0:1], v[2:3], a[0:15]";
/// The compute units on an engine of an MI300X.
const UNITS: u8 = 9;

/// An instruction, and the cycles for which it waits, or else stalls.
pub type Line<'a> = (&'a str, u64);

pub struct Script<'a> {
    pub body: Vec<Line<'a>>,
    /// With one, there is no loop.
    pub iterations: u64,
    /// One on each SIMD, each this many cycles after the last.
    pub waves: (u8, u64),
    pub rounds: u64,
    pub units: u8,
    pub launch: Dispatch,
}

impl<'a> Script<'a> {
    pub fn new(body: &[Line<'a>]) -> Self {
        let mut launch = Dispatch::default();
        (launch.threads, launch.vgprs, launch.sgprs) = ([256, 1, 1], 16, 16);
        Self { body: body.to_vec(), iterations: 50, waves: (4, 0), rounds: 1, units: UNITS, launch }
    }

    pub fn explain(self) -> Explanation {
        let mut code: Vec<_> = self.body.iter().map(|&(text, _)| text).collect();
        code.extend((self.iterations > 1).then_some("s_cbranch_scc1 @0"));
        code.push("s_endpgm");
        let mut planted = Planted::launched("gfx942", &code, &self.launch);
        let mut begin = 0;
        for _ in 0..self.rounds {
            let mut end = begin;
            for simd in 0..self.waves.0 {
                let mut wave = planted.wave(simd, 0, begin + u64::from(simd) * self.waves.1);
                if self.iterations > 1 {
                    wave.repeat(self.iterations, |wave, _| play(wave, &self.body));
                } else {
                    play(&mut wave, &self.body);
                }
                end = wave.now();
                wave.end();
            }
            for (cu, simd) in (1..self.units).flat_map(|cu| (0..self.waves.0).map(move |simd| (cu, simd))) {
                planted.untraced_wave(WavePlace { cu, simd, slot: 0 }, begin, end);
            }
            begin = end + 8;
        }
        planted.explain()
    }
}

pub fn play(wave: &mut Runner<'_>, body: &[Line<'_>]) {
    for &(text, cycles) in body {
        match cycles {
            0 => wave.run(1),
            _ if text.starts_with("s_wait") || text == NOP => wave.wait(cycles),
            _ => wave.stall(cycles),
        };
    }
}

pub fn looping(body: &[Line<'_>]) -> Explanation {
    Script::new(body).explain()
}

pub fn finding(explanation: &Explanation, remedy: Remedy) -> Option<&Finding> {
    explanation.findings.iter().find(|finding| finding.remedy == remedy)
}
