//! A folder as one fuzz input: each file is a separator, its name, a line break and its contents.

use std::fs;
use std::path::Path;

use tempfile::TempDir;

const SEPARATOR: &[u8] = b"\n==> ";

/// Joins files into one input.
pub fn pack(files: impl IntoIterator<Item = (impl AsRef<str>, impl AsRef<[u8]>)>) -> Vec<u8> {
    let mut input = Vec::new();
    for (name, contents) in files {
        input.extend([SEPARATOR, name.as_ref().as_bytes(), b"\n", contents.as_ref()].concat());
    }
    input
}

/// The names and contents of the files in a folder.
pub fn files_in(folder: &Path) -> Vec<(String, Vec<u8>)> {
    let entries = fs::read_dir(folder).unwrap().map(Result::unwrap);
    let file =
        |entry: fs::DirEntry| Some((entry.file_name().into_string().ok()?, fs::read(entry.path()).ok()?));
    entries.filter_map(file).collect()
}

/// Writes an input's files into a new folder, but for those whose name would lead out of it.
pub fn unpack(input: &[u8]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    let starts: Vec<_> = memchr::memmem::find_iter(input, SEPARATOR).collect();
    let ends = starts.iter().copied().skip(1).chain([input.len()]);
    for (start, end) in starts.iter().zip(ends) {
        let mut parts = input[start + SEPARATOR.len()..end].splitn(2, |&byte| byte == b'\n');
        let name = String::from_utf8_lossy(parts.next().unwrap_or_default());
        if !name.contains('/') {
            // The system refuses some names.
            let _ = fs::write(folder.path().join(&*name), parts.next().unwrap_or_default());
        }
    }
    folder
}
