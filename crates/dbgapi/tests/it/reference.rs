//! Reads the answers of amd-dbgapi, and spells ours the same way.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;
use wavetap_dbgapi::{Architecture, Core, Memory, Register, Wave, find_cores};
use wavetap_testkit::{read, shared};

pub fn folder(name: &str) -> Option<PathBuf> {
    shared(&format!("reference/dbgapi/{name}"))
}

pub fn json(path: impl AsRef<Path>) -> Value {
    serde_json::from_slice(&read(path)).unwrap()
}

/// The JSON values in each `<target>.*` file of a folder.
pub fn per_target(folder: &Path) -> impl Iterator<Item = (Architecture, Vec<Value>)> {
    fs::read_dir(folder).unwrap().map(|file| {
        let path = file.unwrap().path();
        let target = path.file_name().unwrap().to_str().unwrap().split('.').next().unwrap();
        let bytes = read(&path);
        let values = serde_json::Deserializer::from_slice(&bytes).into_iter().map(Result::unwrap);
        (Architecture::from_name(target).unwrap(), values.collect())
    })
}

/// Unpacks the core files of a case.
pub fn unpack(case: &Path) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    for path in fs::read_dir(case).unwrap().map(|file| file.unwrap().path()) {
        let name = path.file_stem().unwrap().to_str().unwrap();
        if name.contains("core") {
            fs::write(folder.path().join(name), read(&path)).unwrap();
        }
    }
    folder
}

/// Opens a case that has only one form.
pub fn open(name: &str) -> Option<(Core, tempfile::TempDir)> {
    let files = unpack(&folder("cores")?.join(name));
    Some((Core::open(&find_cores(&[files.path()])[0]).unwrap(), files))
}

pub fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

pub fn number(value: &Value) -> u64 {
    value.as_u64().unwrap_or_else(|| u64::from_str_radix(&value.as_str().unwrap()[2..], 16).unwrap())
}

pub fn bytes(value: &Value) -> Vec<u8> {
    let text = value.as_str().unwrap();
    (0..text.len()).step_by(2).map(|at| u8::from_str_radix(&text[at..at + 2], 16).unwrap()).collect()
}

pub fn hex(bytes: &[u8]) -> String {
    let digits = bytes.iter().flat_map(|byte| [byte >> 4, byte & 15]);
    digits.map(|digit| char::from_digit(digit.into(), 16).unwrap()).collect()
}

pub fn register_value(wave: &Wave<impl Memory>, register: Register) -> String {
    let mut value = vec![0; wave.architecture().register(register).unwrap().size()];
    wave.read_register(register, &mut value).unwrap();
    if value.len() > 8 { hex(&value) } else { format!("{:#x}", wave.scalar(register).unwrap()) }
}

/// Compares every field of `theirs`, but for those named in `ignored`.
#[track_caller]
pub fn assert_fields(ours: &Value, theirs: &Value, ignored: &[&str], context: &str) {
    for (key, expected) in theirs.as_object().unwrap() {
        if ignored.contains(&key.as_str()) {
            continue;
        }
        for (found, expected) in list(&ours[key]).iter().zip(list(expected)) {
            assert_eq!(found, expected, "{context}: an element of {key}");
        }
        assert_eq!(ours.get(key), Some(expected), "{context}: {key}");
    }
}
