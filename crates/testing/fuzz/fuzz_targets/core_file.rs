//! A host core and its GPU core, as `wavetap crash` reports them.
#![no_main]

use std::io;

use libfuzzer_sys::{fuzz_mutator, fuzz_target};
use wavetap::core::GpuAddress;
use wavetap::crash::{Crash, Options, WaveContents};
use wavetap::report::{Style, crash, json};
use wavetap_corekit::{BUFFER_SIZE, CHIPS, LOG, OUT, Process, Stop, Wave};
use wavetap_fuzz::{folder, mutators, seeds, terminal::show};

fn cores(chip: &str) -> Vec<u8> {
    let mut process = Process::new(chip);
    let storing =
        Wave::new(process.after_stores(), Stop::PageFault).with_addresses(10, |lane| OUT + (lane << 11));
    process.waves = vec![storing.with_addresses(12, |_| LOG), Wave::new(process.after_trap(), Stop::Assert)];
    (process.is_lightweight, process.has_queue_pointers) = (chip == "gfx1100", chip != "gfx1201");
    packed(process)
}

fn calling(chip: &str) -> Vec<u8> {
    let mut process = Process::with_calls(chip);
    let [in_outer, in_kernel] = process.after_calls();
    let in_inner = Wave::new(process.after_trap(), Stop::Assert).with_sgprs(30, in_outer);
    let returned = Wave::new(in_outer, Stop::PageFault).with_sgprs(30, in_outer);
    process.waves = vec![in_inner, returned.with_vgpr(2, |lane| in_kernel >> (32 * (lane & 1)))];
    packed(process)
}

fn packed(mut process: Process) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    process.vgprs = 16;
    process.write(folder.path());
    folder::pack(folder::files_in(folder.path()))
}

fuzz_target!(init: seeds::plant("core_file", || [&CHIPS.map(cores)[..], &[calling("gfx942")]].concat()), |input: &[u8]| {
    let folder = folder::unpack(input);
    let (paths, mut options) = ([folder], Options::default());
    options.fault_address = Some(GpuAddress(OUT + BUFFER_SIZE));
    options.more_fault_addresses = vec![GpuAddress(LOG)];
    (options.mnemonics_only, options.read.force) = (true, true);
    let Ok(report) = Crash::examine(&paths, &options) else { return };
    show(|out| crash::write(out, &report, crash::Extent::default(), Style::PLAIN));
    json::write(&mut io::sink(), &report).unwrap();
    if let Some(Ok(wave)) = report.waves.first().map(|wave| WaveContents::read(&paths, wave.name, &options)) {
        show(|out| crash::write_wave(out, &wave, Some(1), Style::PLAIN));
    }
});

fuzz_mutator!(|buffer: &mut [u8], size: usize, max_size: usize, seed: u32| {
    mutators::in_place(buffer, size, max_size, seed)
});
