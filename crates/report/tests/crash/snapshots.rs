use std::path::PathBuf;

use wavetap_corekit::CHIPS;
use wavetap_crash::{Crash, WaveContents, WaveName};
use wavetap_dbgapi::WaveId;
use wavetap_report::crash::{Extent, write, write_wave};
use wavetap_report::{Style, json};

use crate::{BAD_PAGE, examine, options, planted};

/// Leaves out the temporary folder.
fn portable(mut crash: Crash) -> Crash {
    for file in crash.ranks.iter_mut().flat_map(|rank| &mut rank.files) {
        file.path = PathBuf::from(file.path.file_name().unwrap());
    }
    crash
}

fn text(write: impl FnOnce(&mut Vec<u8>) -> std::io::Result<()>) -> String {
    let mut bytes = Vec::new();
    write(&mut bytes).unwrap();
    String::from_utf8(bytes).unwrap()
}

fn report(crash: Crash) -> String {
    text(|out| write(out, &portable(crash), Extent::default(), Style::PLAIN))
}

#[test]
fn the_report_of_each_generation() {
    for chip in CHIPS {
        insta::assert_snapshot!(chip, report(examine(&planted(chip), Some(BAD_PAGE))));
    }
}

#[test]
fn json() {
    let mut process = planted("gfx1201");
    process.waves = vec![process.waves.remove(2)];
    process.waves[0].exec = 3 << 16;
    insta::assert_snapshot!(text(|out| json::write(out, &portable(examine(&process, None)))));
}

#[test]
fn a_gpu_core_alone() {
    let folder = tempfile::tempdir().unwrap();
    let [host_core, gpu_core] = planted("gfx942").write(folder.path());
    std::fs::remove_file(host_core).unwrap();
    insta::assert_snapshot!(report(Crash::examine(&[gpu_core], &options(None)).unwrap()));
}

#[test]
fn one_wave() {
    let folder = tempfile::tempdir().unwrap();
    let cores = planted("gfx1100").write(folder.path());
    let wave = WaveContents::read(&cores, WaveName { rank: 0, id: WaveId(3) }, &options(None)).unwrap();
    insta::assert_snapshot!(text(|out| write_wave(out, &wave, None, Style::PLAIN)));
    assert!(text(|out| write_wave(out, &wave, Some(17), Style::PLAIN)).contains("v10 10011230"));
}
