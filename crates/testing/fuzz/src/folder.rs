//! A folder as one fuzz input: each file is a separator, its name, a line break and its contents.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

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

/// Makes this process's folder hold just an input's files, but for those whose name would lead out of it.
pub fn unpack(input: &[u8]) -> PathBuf {
    let starts: Vec<_> = memchr::memmem::find_iter(input, SEPARATOR).collect();
    let ends = starts.iter().copied().skip(1).chain([input.len()]);
    let files = starts.iter().zip(ends).map(|(start, end)| {
        let file = &input[start + SEPARATOR.len()..end];
        let (name, rest) = file.split_at(memchr::memchr(b'\n', file).unwrap_or(file.len()));
        (String::from_utf8_lossy(name).into_owned(), rest.get(1..).unwrap_or_default())
    });
    hold(files.filter(|(name, _)| !name.contains('/')).collect())
}

/// Makes this process's folder hold just one file, and gives its path.
pub fn only(name: &str, contents: &[u8]) -> PathBuf {
    hold([(name.to_owned(), contents)].into()).join(name)
}

/// Most inputs differ from the one before in one file, and only that is written.
fn hold(files: BTreeMap<String, &[u8]>) -> PathBuf {
    thread_local! {
        static FOLDER: RefCell<(TempDir, BTreeMap<String, Vec<u8>>)> =
            RefCell::new((tempfile::tempdir().unwrap(), BTreeMap::new()));
    }
    FOLDER.with_borrow_mut(|(folder, held)| {
        for (name, _) in held.extract_if(.., |name, _| !files.contains_key(name)) {
            fs::remove_file(folder.path().join(name)).unwrap();
        }
        for (name, contents) in files {
            // The system refuses some names.
            if held.get(&name).is_none_or(|old| old != contents)
                && fs::write(folder.path().join(&name), contents).is_ok()
            {
                held.insert(name, contents.to_vec());
            }
        }
        folder.path().to_owned()
    })
}
