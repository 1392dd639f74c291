//! A sparse 20 GB core with 10,000 faulted waves, from the files to the report: under 1 s and 200 MB.

use std::path::PathBuf;
use std::process::{Command, ExitCode};
use std::time::Instant;
use std::{env, fs, io};

use wavetap_corekit::{BUFFER_SIZE, LOG, OUT, Process, Stop, Wave};
use wavetap_crash::{Crash, Options};
use wavetap_report::Style;
use wavetap_report::crash::{Extent, write};

const WAVES: u32 = 10_000;
const CORE_VARIABLE: &str = "WAVETAP_BENCH_CORE";

fn main() -> ExitCode {
    if let Some(core) = env::var_os(CORE_VARIABLE) {
        return measure(core.into());
    }
    let folder = tempfile::tempdir().unwrap();
    let mut process = Process::new("gfx942");
    (process.vgprs, process.xccs, process.model_bytes) = (128, 8, 20_000_000_000);
    for workgroup in 0..WAVES {
        let mut wave = Wave::new(process.after_stores(), Stop::PageFault)
            .with_addresses(10, |lane| OUT + BUFFER_SIZE + 4 * lane)
            .with_addresses(12, |lane| LOG + 4 * lane);
        wave.workgroup = workgroup;
        process.waves.push(wave);
    }
    let [host_core, _] = process.write(folder.path());
    // A process of its own, so that writing the cores does not count towards the memory.
    let status = Command::new(env::current_exe().unwrap()).env(CORE_VARIABLE, host_core).status().unwrap();
    if status.success() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

fn measure(core: PathBuf) -> ExitCode {
    let start = Instant::now();
    let crash = Crash::examine(&[core], &Options::default()).unwrap();
    write(&mut io::sink(), &crash, Extent::default(), Style::PLAIN).unwrap();
    let seconds = start.elapsed().as_secs_f64();
    assert_eq!(crash.groups[0].culprit().unwrap().bad_waves, WAVES as usize);

    let megabytes = peak_megabytes();
    let memory = megabytes.map_or("unknown".to_owned(), |megabytes| format!("{megabytes} MB"));
    println!(
        "crash, 20 GB and {WAVES} waves: {seconds:.2} s (target 1 s), peak memory {memory} (target 200 MB)"
    );
    if seconds < 1.0 && megabytes.is_none_or(|megabytes| megabytes < 200) {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    }
}

/// Mapped pages count too. Only Linux tells.
fn peak_megabytes() -> Option<u64> {
    let status = fs::read_to_string("/proc/self/status").ok()?;
    let kilobytes: u64 = status.split_once("VmHWM:")?.1.split_whitespace().next()?.parse().ok()?;
    Some(kilobytes * 1024 / 1_000_000)
}
