//! What the first release stored and printed keeps working. The files in `v1` must never be renewed.
//!
//! Its captures were recorded on the simulated driver, and on Intel's SYCL runtime. The code object of HIP's
//! own kernels, which did not run, is left out. Each file in `v1/json` holds a command line and what that
//! printed, with one element of each shape in its lists.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;
use wavetap::capture::{EngineStatus, Manifest};
use wavetap_corekit::{BUFFER_SIZE, OUT, Process, Stop, Wave};
use wavetap_testkit::run;

fn fixtures(folder: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/compatibility/v1").join(folder)
}

fn files_in(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path())
}

/// The captures `hip`, `sycl` and `demo`, and the core files of process 100.
fn inputs() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for capture in files_in(&fixtures("captures")) {
        let copy = folder.path().join(capture.file_name().unwrap());
        fs::create_dir(&copy).unwrap();
        for file in files_in(&capture) {
            fs::copy(&file, copy.join(file.file_name().unwrap())).unwrap();
        }
    }
    wavetap_demo::write_capture(&folder.path().join("demo")).unwrap();
    let mut process = Process::new("gfx942");
    let wave = Wave::new(process.after_stores(), Stop::PageFault).with_addresses(12, |_| OUT);
    process.waves.push(wave.with_addresses(10, |lane| OUT + BUFFER_SIZE - 8 + 4 * lane));
    process.write(folder.path());
    folder
}

fn json(folder: &Path, arguments: &str) -> Value {
    let mut command = Command::new(env!("CARGO_BIN_EXE_wavetap"));
    command.current_dir(folder).env("WAVETAP_DISASSEMBLER", "none");
    run(command.args(arguments.split(' ')).arg("--format=json")).json()
}

/// Whether a reader of `old` still finds each field, with its type. Values may have been corrected.
fn check_shape(old: &Value, new: &Value) -> Result<(), String> {
    match (old, new) {
        (Value::Object(old), Value::Object(new)) => old.iter().try_for_each(|(key, old)| {
            let new = new.get(key).ok_or_else(|| format!(".{key} is gone"))?;
            check_shape(old, new).map_err(|problem| format!(".{key}{problem}"))
        }),
        (Value::Array(old), Value::Array(new)) => old.iter().try_for_each(|old| {
            let first = new.first().ok_or("[] is empty")?;
            let fits_any = new.iter().any(|new| check_shape(old, new).is_ok());
            if fits_any { Ok(()) } else { check_shape(old, first).map_err(|problem| format!("[]{problem}")) }
        }),
        (Value::Null, _) => Ok(()),
        _ if std::mem::discriminant(old) == std::mem::discriminant(new) => Ok(()),
        _ => Err(format!(" was {old} and is {new}")),
    }
}

fn stored(path: PathBuf) -> (String, Value) {
    let mut fixture: Value = serde_json::from_slice(&fs::read(path).unwrap()).unwrap();
    (fixture["command"].as_str().unwrap().to_owned(), fixture["output"].take())
}

#[test]
fn json_keeps_its_fields_and_their_types() {
    let (inputs, mut checked) = (inputs(), 0);
    for (command, old) in files_in(&fixtures("json")).map(stored) {
        let new = json(inputs.path(), &command);
        assert_eq!((check_shape(&old, &new), &new["schema"]), (Ok(()), &old["schema"]), "{command}");
        checked += 1;
    }
    assert!(checked > 10);
}

#[test]
fn a_lost_or_retyped_field_is_noticed() {
    let old = serde_json::json!({"rows": [{"hits": 1}]});
    let check = |row| check_shape(&old, &serde_json::json!({"rows": [row], "added": 1}));
    assert_eq!(check(serde_json::json!({"hits": 2})), Ok(()));
    assert_eq!(check(serde_json::json!({"count": 1})), Err(".rows[].hits is gone".to_owned()));
    assert!(check(serde_json::json!({"hits": "1"})).is_err());
}

#[test]
fn captures_open_whole() {
    let manifest = Manifest::read(&fixtures("captures/hip")).unwrap();
    assert_eq!((manifest.damage.len(), manifest.gpus.len(), manifest.dispatches.len()), (0, 1, 2));
    assert!(manifest.dispatches.iter().all(|dispatch| dispatch.engines[0].status == EngineStatus::Complete));

    let inputs = inputs();
    for name in ["stats-hip.json", "stats-sycl.json"] {
        let (command, old) = stored(fixtures("json").join(name));
        let new = json(inputs.path(), &command);
        for count in ["/host/events", "/dispatches/0/total/hits", "/dispatches/1/total/hits"] {
            assert_eq!(new.pointer(count), old.pointer(count), "{command}: {count}");
        }
    }
}
