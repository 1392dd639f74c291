//! Cores as runtimes and systemd really write and name them.

use std::fs;
use std::path::Path;

use wavetap_dbgapi::{Core, CoreError, Memory, ReadOptions, find_cores, is_core_file};

use crate::reference;

const LFS_POINTER: &str = "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n";

fn number(core: &[u8], offset: usize) -> usize {
    u64::from_le_bytes(*core[offset..].first_chunk().unwrap()) as usize
}

/// The first bytes of every loaded code object and kernel.
fn code(core: &Core) -> Vec<[u8; 32]> {
    let process = core.read_process(ReadOptions::default());
    assert_eq!(process.damage, []);
    let entries = process.dispatches.iter().map(|dispatch| dispatch.kernel_entry_address.unwrap());
    let starts = process.code_objects.iter().map(|code| code.load_address).chain(entries);
    let read = |address| {
        let mut bytes = [0; 32];
        core.read(address, &mut bytes).unwrap();
        bytes
    };
    starts.map(read).collect()
}

fn names(sets: Vec<Vec<std::path::PathBuf>>) -> Vec<String> {
    let name = |path: &std::path::PathBuf| path.file_name().unwrap().to_str().unwrap().to_owned();
    sets.iter().map(|set| set.iter().map(name).collect::<Vec<_>>().join(" ")).collect()
}

fn folder_of(case: &Path, files: &[(&str, &str)]) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (from, to) in files {
        let packed = case.join(format!("{from}.zst"));
        let bytes =
            if to.ends_with(".zst") { fs::read(packed).unwrap() } else { wavetap_testkit::read(packed) };
        fs::write(folder.path().join(to), bytes).unwrap();
    }
    folder
}

#[test]
fn memory_is_found_where_the_padding_after_the_note_was_left_out() {
    let Some(case) = reference::folder("cores/gfx942") else { return };
    let folder = folder_of(&case, &[("core.4104", "core"), ("gpucore.4104", "core.gpu")]);
    let paths = ["core", "core.gpu"].map(|name| folder.path().join(name));
    let expected = code(&Core::open(&paths).unwrap());

    let mut bytes = fs::read(&paths[1]).unwrap();
    let (size, note_end, first_load) =
        (bytes.len(), number(&bytes, 72) + number(&bytes, 96), number(&bytes, 128));
    assert!(first_load > note_end);
    bytes.drain(note_end..first_load);
    fs::write(&paths[1], &bytes).unwrap();
    assert_eq!(code(&Core::open(&paths).unwrap()), expected, "as written to a pipe");
    bytes.resize(size, 0);
    fs::write(&paths[1], &bytes).unwrap();
    assert_eq!(code(&Core::open(&paths).unwrap()), expected, "as ROCm 7.2 writes a file");
}

#[test]
fn partners_are_found_whatever_the_runtime_and_systemd_call_them() {
    let Some(case) = reference::folder("cores/gfx942") else { return };
    let systemd = |time| format!("core.python3.1000.{}.4104.{time}.zst", "ab".repeat(16));
    let schemes = [
        ("core.4104", "gpucore.4104.gpu"),
        ("core.4104", "core.gpu"),
        ("core", "node7-1766738000.dump"),
        ("core.zst", "core.gpu.zst"),
        (&systemd(1_766_738_002_000_000_u64), "gpucore.4104"),
        (&systemd(1_766_738_002_000_000), &systemd(1_766_738_001_000_000)),
    ];
    for (host, gpu) in schemes {
        let folder = folder_of(&case, &[("core.4104", host), ("gpucore.4104", gpu)]);
        assert!(is_core_file(&folder.path().join(gpu)));
        assert_eq!(names(find_cores(&[folder.path().join(host)])), [format!("{host} {gpu}")]);
        assert_eq!(names(find_cores(&[folder.path()])), [format!("{gpu} {host}")]);
        assert!(!code(&Core::open(&find_cores(&[folder.path()])[0]).unwrap()).is_empty());
    }
}

#[test]
fn a_gpu_core_of_an_earlier_run_is_no_partner() {
    let Some(case) = reference::folder("cores/gfx942") else { return };
    let folder = folder_of(&case, &[("core.4104", "core"), ("gpucore.4104", "core.gpu")]);
    let gpu = folder.path().join("core.gpu");
    let mut bytes = fs::read(&gpu).unwrap();
    let r_debug = number(&bytes, 72) + 20 + 40;
    bytes[r_debug + 4] ^= 1;
    fs::write(&gpu, bytes).unwrap();
    assert_eq!(names(find_cores(&[gpu])), ["core.gpu"]);
}

#[test]
fn spare_halves_are_left_out() {
    let Some(case) = reference::folder("cores/gfx942") else { return };
    let (host, gpu) = ("core.4104", "gpucore.4104");
    let folder = folder_of(&case, &[(host, host), (gpu, gpu), (gpu, "gpucore.4104.zst")]);
    let path = |name| folder.path().join(name);
    assert_eq!(names(find_cores(&[folder.path()])), ["gpucore.4104 core.4104"]);
    fs::remove_file(path("gpucore.4104.zst")).unwrap();
    fs::copy(path(host), path("core.copy")).unwrap();
    assert_eq!(names(find_cores(&[host, "core.copy", gpu].map(path))), ["core.4104 gpucore.4104"]);
}

#[test]
fn a_partner_that_cannot_be_read_is_named_for_what_it_is() {
    let Some(case) = reference::folder("cores/gfx942") else { return };
    let folder = folder_of(&case, &[("gpucore.4104", "gpucore.4104")]);
    let (host, gpu) = (folder.path().join("core.4104"), folder.path().join("gpucore.4104"));
    fs::write(folder.path().join("model.bin"), LFS_POINTER).unwrap();
    fs::write(&host, LFS_POINTER).unwrap();
    for named in [folder.path(), &gpu] {
        assert_eq!(names(find_cores(&[named])), ["core.4104", "gpucore.4104"]);
    }
    let error = Core::open(&[&host]).unwrap_err();
    assert!(matches!(error.refusal(), Some(wavetap_unpack::Error::LfsPointer)));
    fs::write(&host, b"\xfd7zXZ\0 and so on").unwrap();
    assert!(matches!(Core::open(&[&host]), Err(CoreError::Compressed { format: "xz", .. })));
}
