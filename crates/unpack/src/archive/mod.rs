//! Lists the files of a `.zip` or `.tar`. Nothing is extracted under a name, so no entry can write anywhere.

mod member;
mod tar;
mod zip;

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::{Component, Path, PathBuf};

pub use self::member::Member;
use self::member::Storage;
use crate::{Error, Stream, limit, plain_name, regular_file, spool};

/// A capture of 3,000 decoded dispatches has some 200,000 files.
const MOST_ENTRIES: usize = 1 << 20;
const MOST_DEPTH: usize = 128;
const ZIP_MAGICS: [&[u8]; 2] = [b"PK\x03\x04", b"PK\x05\x06"];

/// The files of an archive.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Archive {
    /// By their paths within it, which are relative and hold no `..`. A link stands for the file that it
    /// names, if that is in the archive.
    pub members: BTreeMap<PathBuf, Member>,
    /// The names that lead out of the archive's folder, or more than 128 levels into it. Their entries are left out.
    pub escaping: Vec<String>,
    /// Why the rest of it could not be listed.
    pub damage: Option<io::Error>,
}

impl Archive {
    /// Whether `path` ends in `.zip`, `.tar`, `.tar.gz`, `.tgz` or `.tar.zst`.
    pub fn has_name(path: &Path) -> bool {
        let extension = plain_name(path).extension().unwrap_or_default().to_ascii_lowercase();
        extension == "zip" || extension == "tar"
    }

    /// Lists an archive. A plain one is read in place, and a compressed `.tar` goes into a temporary file.
    pub fn open(path: &Path) -> io::Result<Self> {
        let (file, size) = regular_file(path)?;
        Self::list(file, size, Some(path))
    }

    /// Lists an archive that lies in another, as a CI job's `.tar.gz` does in the `.zip` of its results.
    pub fn within(member: &Member) -> io::Result<Self> {
        Self::list(member.open()?, member.size.min(member.storage.packed_size), None)
    }

    fn list(file: File, size: u64, path: Option<&Path>) -> io::Result<Self> {
        let stream = Stream::new(file.try_clone()?, limit(size))?;
        let (mut file, cut, in_place) = if stream.is_compressed() {
            tracing::debug!(?path, "unpacking an archive into a temporary file");
            let (unpacked, cut) = spool::readable_part(stream, limit(size))?;
            (unpacked, cut, None)
        } else {
            (file, None, path)
        };
        let cut = match cut {
            Some(error) if matches!(Error::within(&error), Some(Error::TooLarge { .. })) => {
                return Err(error);
            }
            cut => cut,
        };

        let mut start = Vec::new();
        file.rewind()?;
        file.by_ref().take(ZIP_MAGICS[0].len() as u64).read_to_end(&mut start)?;
        file.rewind()?;
        let storage = Storage::new(in_place, &file, size)?;
        let mut archive = Self::default();
        let listed = match ZIP_MAGICS.contains(&start.as_slice()) {
            true => zip::list(file, &storage, &mut archive).map_err(|error| Error::damaged("zip", error)),
            false => tar::list(file, &storage, &mut archive).map_err(|error| Error::damaged("tar", error)),
        };
        match cut.or(listed.err()) {
            Some(error) if archive.members.is_empty() => Err(error),
            damage => Ok(Self { damage, ..archive }),
        }
    }

    fn add(&mut self, name: &str, member: Member) {
        match enclosed(Path::new(""), name) {
            Some(path) => drop(self.members.insert(path, member)),
            None => self.escaping.push(name.to_owned()),
        }
    }
}

/// Where `name` leads from `folder`, unless that is outside. As `tar` does, it drops a leading `/`.
fn enclosed(folder: &Path, name: &str) -> Option<PathBuf> {
    let mut path = folder.to_owned();
    // Some Windows programs write their own separator.
    for part in Path::new(&name.replace('\\', "/")).components() {
        match part {
            Component::Normal(part) => path.push(part),
            Component::ParentDir => path.pop().then_some(())?,
            Component::CurDir | Component::RootDir | Component::Prefix(_) => {}
        }
    }
    Some(path).filter(|path| (1..=MOST_DEPTH).contains(&path.components().count()))
}

fn check_count(entries: usize) -> io::Result<()> {
    if entries > MOST_ENTRIES { Err(Error::TooManyEntries { limit: MOST_ENTRIES }.into()) } else { Ok(()) }
}
