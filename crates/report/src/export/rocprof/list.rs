//! JSON arrays that may outgrow memory.

use std::fmt;
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::Path;

use tempfile::TempPath;

const MOST_BUFFERED_BYTES: usize = 256 << 10;

/// Collects the items of an array, in a temporary file once they are many. It holds no file open, as
/// thousands of waves may be live at once.
#[derive(Debug)]
pub(super) struct List<'a> {
    folder: &'a Path,
    spilled: Option<TempPath>,
    buffer: Vec<u8>,
    pub len: u64,
}

impl<'a> List<'a> {
    pub fn new(folder: &'a Path) -> Self {
        Self { folder, spilled: None, buffer: Vec::new(), len: 0 }
    }

    pub fn push(&mut self, item: fmt::Arguments<'_>) -> io::Result<()> {
        self.buffer.push(if self.len == 0 { b'[' } else { b',' });
        self.buffer.write_fmt(item)?;
        self.len += 1;
        if self.buffer.len() < MOST_BUFFERED_BYTES {
            return Ok(());
        }
        let path = match &mut self.spilled {
            Some(path) => path,
            none => none.insert(tempfile::NamedTempFile::new_in(self.folder)?.into_temp_path()),
        };
        File::options().append(true).open(path)?.write_all(&self.buffer)?;
        self.buffer.clear();
        Ok(())
    }

    /// Writes `before` and the array. Like rocprofv3, it writes an empty one as `null`.
    pub fn write(&self, out: &mut impl Write, before: fmt::Arguments<'_>) -> io::Result<()> {
        out.write_fmt(before)?;
        if let Some(path) = &self.spilled {
            io::copy(&mut File::open(path)?, out)?;
        }
        out.write_all(&self.buffer)?;
        out.write_all(if self.len == 0 { b"null" } else { b"]" })
    }
}

pub(super) fn create(
    path: &Path,
    fill: impl FnOnce(&mut BufWriter<File>) -> io::Result<()>,
) -> io::Result<()> {
    let mut out = BufWriter::new(File::create(path)?);
    fill(&mut out)?;
    out.flush()
}

pub(super) fn create_json(path: &Path, value: &impl serde::Serialize) -> io::Result<()> {
    fs::write(path, serde_json::to_vec(value)?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_list_comes_back_whole_and_leaves_no_file() {
        let folder = tempfile::tempdir().unwrap();
        let mut list = List::new(folder.path());
        (0..200_000).for_each(|number| list.push(format_args!("{number}")).unwrap());
        let mut json = Vec::new();
        list.write(&mut json, format_args!("")).unwrap();
        drop(list);

        assert!(serde_json::from_slice::<Vec<u32>>(&json).unwrap().into_iter().eq(0..200_000));
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);
    }
}
