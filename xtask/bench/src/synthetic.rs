//! Long traces for the generations of which the corpus has none: a persistent kernel, on every generation.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use wavetap_codeobj::CodeObject;
use wavetap_core::{Cycle, Generation, GpuAddress, Target, WavePlace};
use wavetap_decode::{Category, Dispatch, Header, LoadedCode, TraceWriter};

use crate::workload::Workload;

pub const TARGETS: [&str; 5] = ["gfx942", "gfx1030", "gfx1100", "gfx1201", "gfx1250"];
const WAVES: u8 = 8;
const ROUNDS: i64 = 8;
const LAPS_PER_ROUND: usize = 200;
/// Longer than any round takes. Each round begins on a multiple of this, so a trace can be cut between two.
pub const ROUND_CYCLES: i64 = 1 << 18;
pub const LOADED: LoadedCode = LoadedCode { id: 1, address: GpuAddress(0x7f00_0000_0000), size: 1 << 20 };

/// The body of a loop like a GEMM's.
fn lap(generation: Generation) -> Vec<(&'static str, Category)> {
    let load = ("global_load_dword v1, v[2:3], off", Category::Vmem);
    let wait = (
        if generation < Generation::Gfx12 { "s_waitcnt vmcnt(0)" } else { "s_wait_loadcnt 0" },
        Category::Immediate,
    );
    let read = ("ds_read_b32 v4, v0", Category::Lds);
    let (multiply, count) =
        (("v_mul_f32 v5, v4, v1", Category::Valu), ("s_add_u32 s2, s2, 1", Category::Salu));
    let step = [read, read, multiply, multiply, multiply, multiply, multiply, count];
    [&[load, load, wait][..], &step.repeat(5), &[("s_cbranch_scc1 lap", Category::Jump)]].concat()
}

pub fn workload(name: &str, scratch: &Path) -> Result<Workload> {
    let (target, folder) = (name.parse::<Target>()?, scratch.join(name));
    fs::create_dir_all(&folder)?;
    let (code, trace) = (folder.join("kernel.hsaco"), folder.join("se0.att"));
    let lines: Vec<_> = lap(target.generation()).into_iter().map(|(text, _)| text).collect();
    let entry = assemble(name, &format!("lap:\n{}", lines.join("\n")), &code)?;
    fs::write(&trace, persistent_kernel(target.generation(), entry))?;
    let code = vec![format!("{}={}", LOADED.id, code.display())];
    Ok(Workload { name: format!("{name} synthetic"), trace, code, ..Workload::default() })
}

/// Writes a code object with one kernel, and gives its entry once it is [`LOADED`].
pub fn assemble(target: &str, body: &str, code: &Path) -> Result<GpuAddress> {
    let source = code.with_extension("s");
    let head = ".globl kernel\n.p2align 8\n.type kernel,@function\nkernel:";
    fs::write(&source, format!("{head}\n{body}\ns_endpgm\n.size kernel,.-kernel\n"))?;
    let mut assemble = Command::new("clang-22");
    assemble.args(["--target=amdgcn-amd-amdhsa", &format!("-mcpu={target}"), "-o"]).args([code, &source]);
    ensure!(
        assemble.status().context("the synthetic kernels need clang-22")?.success(),
        "{assemble:?} failed"
    );
    let entry = CodeObject::open(code, None)?.functions().first().context("the kernel has a symbol")?.address;
    Ok(GpuAddress(LOADED.address.0 + entry))
}

/// Numbers from 0 up to a bound, which depend on the seed alone.
pub fn random_below(mut state: u64) -> impl FnMut(i64) -> i64 {
    move |bound| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (state >> 33) as i64 % bound
    }
}

/// Gaps and stalls are random, so that a branch predictor learns no more than from a real trace.
fn persistent_kernel(generation: Generation, entry: GpuAddress) -> Vec<u8> {
    let (beat, lap) = (if generation == Generation::Gfx9 { 4 } else { 2 }, lap(generation));
    let mut below = random_below(1);
    let mut writer = TraceWriter::new(Header::new(generation, 0, Some(0)));
    writer.load_code(Cycle(0), LOADED);
    writer.dispatch(Cycle(0), entry, &Dispatch::default());
    for slot in 0..WAVES {
        let place = WavePlace { cu: 0, simd: 0, slot };
        writer.wave_start(Cycle(4), place, 0);
        let mut time = Cycle(0);
        for round in 0..ROUNDS {
            time = Cycle(round * ROUND_CYCLES + 8);
            for (number, &(_, category)) in lap.iter().cycle().take(LAPS_PER_ROUND * lap.len()).enumerate() {
                time += beat * (1 + below(if category == Category::Immediate { 60 } else { 6 }));
                if category != Category::Immediate && below(8) == 0 {
                    writer.stall(time, place);
                    time += beat * (1 + below(8));
                }
                let is_last = round + 1 == ROUNDS && number + 1 == LAPS_PER_ROUND * lap.len();
                writer.issue(time, place, if is_last { Category::Next } else { category });
            }
        }
        if generation == Generation::Gfx9 {
            writer.issue(time + 4, place, Category::Message);
        }
        writer.wave_end(time + 8, place);
    }
    writer.finish()
}
