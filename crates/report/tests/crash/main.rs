//! Faults planted in cores that are built here, and the report on them.

mod calls;
mod flight;
mod planted;
mod ranks;
mod snapshots;

use wavetap_core::GpuAddress;
use wavetap_corekit::{BUFFER_SIZE, LOG, OUT, Process, Stop, Wave};
use wavetap_crash::{Crash, Options};
use wavetap_report::Style;
use wavetap_report::crash::{Extent, write};

/// Where the planted store goes.
const BAD_ADDRESS: u64 = OUT + BUFFER_SIZE + 0x1230;
const BAD_PAGE: u64 = BAD_ADDRESS & !0xfff;

fn options(fault_address: Option<u64>) -> Options {
    let mut options = Options::default();
    options.fault_address = fault_address.map(GpuAddress);
    options.mnemonics_only = true;
    options
}

fn examine(process: &Process, fault_address: Option<u64>) -> Crash {
    let folder = tempfile::tempdir().unwrap();
    let [_, gpu_core] = process.write(folder.path());
    Crash::examine(&[gpu_core], &options(fault_address)).unwrap()
}

/// The paragraphs at the top of the report, on one line.
fn verdict(crash: &Crash) -> String {
    let mut text = Vec::new();
    write(&mut text, crash, Extent::default(), Style::PLAIN).unwrap();
    let text = String::from_utf8(text).unwrap();
    text.split("\n\n").nth(1).unwrap().split_whitespace().collect::<Vec<_>>().join(" ")
}

/// A wave of `scatter` whose first store goes to `address(lane)`. Its second is sound.
fn storing(process: &Process, stop: Stop, address: impl Fn(u64) -> u64) -> Wave {
    Wave::new(process.after_stores(), stop)
        .with_addresses(10, address)
        .with_addresses(12, |lane| LOG + 4 * lane)
}

/// Lane 17 of wave 3 stores out of bounds. Others are running, or have failed an assertion.
fn planted(chip: &str) -> Process {
    let mut process = Process::new(chip);
    let sound = |lane| OUT + 4 * lane;
    let mut faulty = storing(&process, Stop::PageFault, |lane| match lane {
        17 => BAD_ADDRESS,
        30 => 0,
        _ => sound(lane),
    });
    faulty.exec = 0x00ff_ffff;
    let running = storing(&process, Stop::Running, sound);
    process.waves = vec![running.clone(), Wave::new(process.after_trap(), Stop::Assert), faulty, running];
    (40..).zip(&mut process.waves).for_each(|(workgroup, wave)| wave.workgroup = workgroup);
    process
}
