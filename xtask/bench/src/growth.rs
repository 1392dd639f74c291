//! How `explain`, `diff` and the rocprof export grow with the code, the dispatches and the trace.

use std::ffi::OsStr;
use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use wavetap_core::{Cycle, Generation, WavePlace};
use wavetap_decode::{Category, Dispatch, Header, TraceWriter};

use crate::measure::{Job, Measured, best_of};
use crate::synthetic::{LOADED, assemble, random_below};

const CODE_SIZES: [usize; 3] = [2_000, 20_000, 200_000];
const DISPATCHES: [usize; 2] = [300, 3_000];
const LAPS: [usize; 2] = [100, 1_000];
const MOST_MEGABYTES: f64 = 400.0;
/// For ten times the code.
const MOST_GROWTH: f64 = 20.0;

const ARITHMETIC: [&str; 6] = ["add_f32", "mul_f32", "and_b32", "or_b32", "xor_b32", "max_f32"];
const TRACE: &str = "1_1_shader_engine_0_1.att";

pub fn run(scratch: &Path, rounds: usize) -> Result<()> {
    println!("\n{:24} {:22} {:>11} {:>7} {:>8}", "command", "input", "CPU seconds", "growth", "peak MB");
    let mut misses = Vec::new();

    let mut earlier = None;
    for size in CODE_SIZES {
        // Another seed changes every loop, which is the hardest case for pairing.
        let [before, after] = [1, 2].map(|seed| kernel(scratch, size, 2, seed));
        let job = Job::command(["diff".as_ref(), before?.as_os_str(), after?.as_os_str()])?;
        let growth = row("diff", &format!("{size} instructions"), best_of(rounds, [&job])?[0], &mut earlier);
        misses.extend(
            (growth > Some(MOST_GROWTH)).then(|| format!("the growth of diff at {size} instructions")),
        );
    }

    let folders = DISPATCHES.map(|count| repeated(&kernel(scratch, CODE_SIZES[0], 2, count as u64)?, count));
    let folders = folders.into_iter().collect::<Result<Vec<_>>>()?;
    for (command, sides) in
        [("explain", 1), ("explain --format json", 1), ("diff", 2), ("diff --format json", 2)]
    {
        let mut earlier = None;
        for (folder, count) in folders.iter().zip(DISPATCHES) {
            let job =
                Job::command(command.split(' ').map(OsStr::new).chain(vec![folder.as_os_str(); sides]))?;
            let measured = best_of(1, [&job])?[0];
            row(command, &format!("{count} dispatches"), measured, &mut earlier);
            misses.extend(
                (measured.peak_megabytes > MOST_MEGABYTES).then(|| format!("the memory of {command}")),
            );
        }
    }

    let mut earlier = None;
    for laps in LAPS {
        let folder = kernel(scratch, CODE_SIZES[0], laps, 1)?;
        let output = folder.with_extension("exported");
        let words = ["export", "--to=rocprof", "-o"].map(OsStr::new);
        let job = Job::command(words.into_iter().chain([output.as_os_str(), folder.as_os_str()]))?;
        let executed = format!("{} executed", laps * CODE_SIZES[0]);
        row("export --to rocprof", &executed, best_of(1, [&job])?[0], &mut earlier);
    }
    anyhow::ensure!(misses.is_empty(), "above its target: {}", misses.join(", "));
    Ok(())
}

/// Prints one measurement, and gives its time over that of the `earlier` one.
fn row(command: &str, input: &str, measured: Measured, earlier: &mut Option<f64>) -> Option<f64> {
    let Measured { cpu_seconds, peak_megabytes, .. } = measured;
    let growth = earlier.replace(cpu_seconds).map(|earlier| cpu_seconds / earlier);
    let shown = growth.map(|growth| format!("{growth:.1}")).unwrap_or_default();
    println!("{command:24} {input:22} {cpu_seconds:11.2} {shown:>7} {peak_megabytes:8.0}");
    growth
}

/// A capture of one wave in a gfx942 kernel of many similar loops, each of which runs `laps` times.
fn kernel(scratch: &Path, instructions: usize, laps: usize, seed: u64) -> Result<PathBuf> {
    let folder = scratch.join(format!("loops-{instructions}-{laps}-{seed}"));
    fs::create_dir(&folder)?;
    let (mut below, mut source, mut executed) =
        (random_below(seed), ".file 1 \"k.hip\"\n".to_owned(), Vec::new());
    let (mut size, mut line) = (0, 0);
    while size < instructions {
        line += 1;
        writeln!(source, ".loc 1 {line}\n.L{line}:\nglobal_load_dword v3, v[4:5], off")?;
        let mut body = vec![Category::Vmem];
        for _ in 0..10 + below(11) {
            writeln!(source, "v_{} v2, v1, v1", ARITHMETIC[below(ARITHMETIC.len() as i64) as usize])?;
            body.push(Category::Valu);
        }
        writeln!(source, "s_waitcnt vmcnt(0)\ns_add_u32 s1, s1, 1\ns_cbranch_scc1 .L{line}")?;
        body.extend([Category::Immediate, Category::Salu, Category::Jump]);
        size += body.len();
        executed.extend(body.repeat(laps));
        executed.pop();
        executed.push(Category::Next);
    }
    let entry = assemble("gfx942", &source, &folder.join("1_gfx942_code_object_id_1.out"))?;

    let mut writer = TraceWriter::new(Header::new(Generation::Gfx9, 0, None));
    let (place, mut time) = (WavePlace { cu: 0, simd: 0, slot: 0 }, Cycle(4));
    writer.load_code(Cycle(0), LOADED);
    writer.dispatch(Cycle(0), entry, &Dispatch::default());
    writer.wave_start(time, place, 0);
    for category in executed.into_iter().chain([Category::Message]) {
        time += if category == Category::Immediate { 80 } else { 8 };
        writer.issue(time, place, category);
    }
    writer.wave_end(time + 8, place);
    fs::write(folder.join(TRACE), writer.finish())?;
    Ok(folder)
}

fn repeated(folder: &Path, dispatches: usize) -> Result<PathBuf> {
    for number in 2..=dispatches {
        fs::hard_link(folder.join(TRACE), folder.join(format!("1_1_shader_engine_0_{number}.att")))?;
    }
    Ok(folder.to_owned())
}
