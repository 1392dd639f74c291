//! `explain` against `stats` on one thread, and its peak memory on a growing trace. `-- speed` skips the latter.

use std::fs::{self, File};
use std::hint::black_box;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use wavetap_analyze::explain::explain;
use wavetap_analyze::stats::Stats;
use wavetap_core::GpuAddress;
use wavetap_store::{Capture, Dispatch, Options};
use wavetap_testkit::{Case, case, read};

const CASES: [&str; 4] = [
    "gfx950/hipkittens-copy-d5",
    "gfx950/aiter-triton-fp4gemm-skinny-hack5",
    "gfx1200/tinygrad-biggemm-20251201-adaf-k2",
    "gfx942/aiter-rocprofv2-mla-large",
];
const RUNS: usize = 15;
const GFX9_HEADER_BYTES: usize = 8;

fn main() {
    rayon::ThreadPoolBuilder::new().num_threads(1).build_global().unwrap();
    // Peak memory never falls, so it comes first.
    if let Some(case) = case(CASES[0]).filter(|_| !std::env::args().any(|argument| argument == "speed")) {
        let folder = tempfile::tempdir().unwrap();
        for repeats in [4, 40, 400] {
            let dispatch = open(&case, &[repeated(&case, repeats, folder.path())]);
            let instructions = explain(&dispatch).waves.instructions;
            println!(
                "{:>5} MB, {instructions:>10} instructions: peak memory {}",
                dispatch.size() >> 20,
                peak_memory()
            );
        }
    }
    println!("{:<44}{:>10}{:>12}{:>7}", "fastest run", "stats ms", "explain ms", "ratio");
    for case in CASES.into_iter().filter_map(case) {
        let dispatch = open(&case, &Vec::from_iter(case.traces.iter().map(|trace| case.folder.join(trace))));
        let runs: Vec<_> =
            (0..RUNS).map(|_| [timed(|| Stats::of(&dispatch)), timed(|| explain(&dispatch))]).collect();
        let [stats, explained] =
            [0, 1].map(|which| runs.iter().map(|run| run[which]).min().unwrap().as_secs_f64() * 1e3);
        println!("{:<44}{stats:>10.1}{explained:>12.1}{:>7.2}", case.name, explained / stats);
    }
}

fn open(case: &Case, traces: &[PathBuf]) -> Dispatch {
    let mut options = Options::default();
    for code in &case.code_objects {
        let file = case.folder.join(&code.file);
        options.code.extend(code.id.map(|id| (id, file.clone())));
        options.code_at.extend(code.load_address.map(|address| (GpuAddress(address), file)));
    }
    Capture::open(traces, &options).unwrap().dispatches.remove(0)
}

fn repeated(case: &Case, repeats: usize, folder: &Path) -> PathBuf {
    let trace = read(case.folder.join(&case.traces[0]));
    let (header, body) = trace.split_at(GFX9_HEADER_BYTES);
    let path = folder.join(&case.traces[0]);
    let mut file = File::create(&path).unwrap();
    [header].into_iter().chain(vec![body; repeats]).for_each(|bytes| file.write_all(bytes).unwrap());
    path
}

fn timed<T>(work: impl FnOnce() -> T) -> Duration {
    let started = Instant::now();
    black_box(work());
    started.elapsed()
}

fn peak_memory() -> String {
    let status = fs::read_to_string("/proc/self/status").unwrap_or_default();
    status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap_or("unknown").trim().to_owned()
}
