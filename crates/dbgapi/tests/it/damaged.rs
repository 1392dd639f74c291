//! The cores that AMD's library gives up on or refuses, and others damaged here.

use std::fs;
use std::io::{Seek, SeekFrom, Write};

use wavetap_dbgapi::{Core, CoreError, Damage, Process, ReadOptions, StopReasons, find_cores};

use crate::reference;

fn read(core: &Core) -> Process {
    core.read_process(ReadOptions::default())
}

#[test]
fn sound_waves_are_kept_and_the_damage_is_named() {
    let cases = [
        ("bad-header-gap", "expected the wave data at offset 0x1000"),
        ("bad-wave-area-size", "8192 bytes of wave data, but the control stack describes 7936"),
        ("bad-no-first-wave", "not marked as its first wave"),
        ("bad-packet-retired", "slot 3 of queue 1, which holds no unfinished packet"),
        ("no-vgprs-gfx1100", "wave 2 had released its VGPRs"),
        ("no-vgprs-gfx1201", "wave 2 had released its VGPRs"),
        ("truncated-gpucore", "gpucore.900 is cut short"),
    ];
    for (name, damage) in cases {
        let Some((core, _files)) = reference::open(name) else { return };
        let process = read(&core);
        let found: Vec<_> = process
            .waves
            .iter()
            .map(|wave| (wave.stop_reasons, wave.launch.map(|at| (at.workgroup, at.position))))
            .collect();
        let faulted = (StopReasons::MEMORY_VIOLATION, Some(([1, 0, 0], 0)));
        assert_eq!(found, [faulted, (StopReasons::empty(), Some(([1, 0, 0], 1)))], "{name}");
        assert!(process.damage[0].to_string().contains(damage), "{name}: {:?}", process.damage);
    }
}

#[test]
fn a_wave_with_an_impossible_pc_is_left_out() {
    let Some((core, _files)) = reference::open("bad-misaligned-pc") else { return };
    let process = read(&core);
    assert!(process.waves.is_empty());
    assert!(process.damage[0].to_string().ends_with("a multiple of 4, found 0x7f3a40601902"));
}

#[test]
fn a_gpu_core_alone_still_lists_agents_and_queues() {
    let Some(case) = reference::folder("cores/gfx942") else { return };
    let files = reference::unpack(&case);
    let process = read(&Core::open(&[files.path().join("gpucore.4104")]).unwrap());
    assert_eq!((process.agents.len(), process.queues.len(), process.waves.len()), (1, 4, 0));
    assert!(matches!(process.damage[..], [Damage::NoHostMemory { .. }]));
    assert!(matches!(Core::open(&[files.path().join("core.4104")]), Err(CoreError::NoGpuState { .. })));
}

#[test]
fn an_unknown_runtime_is_read_only_by_force() {
    let Some((core, _files)) = reference::open("r-version-12") else { return };
    assert_eq!(read(&core).damage, [Damage::UnknownRuntime { version: 12 }]);
    let mut options = ReadOptions::default();
    options.force = true;
    assert_eq!(core.read_process(options).waves.len(), 2);
}

#[test]
fn partners_are_found_under_each_naming_scheme() {
    let Some(case) = reference::folder("cores/gfx1100") else { return };
    let unpacked = reference::unpack(&case);
    let schemes = [("core.4108", "gpucore.4108"), ("core", "gpucore.4108"), ("core.app.9", "core.app.9.gpu")];
    for (host, gpu) in schemes {
        let folder = tempfile::tempdir().unwrap();
        let (host, gpu) = (folder.path().join(host), folder.path().join(gpu));
        fs::copy(unpacked.path().join("core.4108"), &host).unwrap();
        fs::copy(unpacked.path().join("gpucore.4108"), &gpu).unwrap();
        fs::copy(&gpu, folder.path().join("gpucore.77")).unwrap();
        assert_eq!(find_cores(&[&host]), [[host.clone(), gpu.clone()]]);
        assert_eq!(find_cores(&[&gpu]), [[gpu.clone(), host.clone()]]);
        assert_eq!(find_cores(&[&host, &gpu, &host]).len(), 1);
    }
}

/// Every word of the headers, the note and the start of the save area in turn.
#[test]
fn no_corrupt_word_or_cut_panics() {
    let Some(case) = reference::folder("cores/max-gfx1100") else { return };
    let files = reference::unpack(&case);
    let path = files.path().join("standalone.core");
    let sound = fs::read(&path).unwrap();
    let state_word = sound.chunks(4).position(|word| word == 0x8102_001f_u32.to_le_bytes()).unwrap() * 4;
    let mut file = fs::OpenOptions::new().write(true).open(&path).unwrap();
    let mut opened = 0;
    let mut try_to_read = || {
        let Ok(core) = Core::open(&[&path]) else { return };
        for wave in read(&core).waves.iter().filter_map(|wave| wave.open(&core).ok()) {
            let _ = (wave.scratch_region(), wave.instruction(), wave.lanes(wave.vgpr(0)));
        }
        opened += 1;
    };
    for offset in (0..1200).chain(state_word - 8..state_word + 24).step_by(4) {
        for word in [&[0; 4], &[0xff; 4], &[0xf8, 0xff, 0xff, 0x7f], &sound[offset..offset + 4]] {
            file.seek(SeekFrom::Start(offset as u64)).unwrap();
            file.write_all(word).unwrap();
            try_to_read();
        }
    }
    for size in (0..sound.len() as u64).rev().step_by(1999).chain((0..1200).rev().step_by(7)) {
        file.set_len(size).unwrap();
        try_to_read();
    }
    assert!(opened > 1000);
}
