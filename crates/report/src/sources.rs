//! Finds source files, and decides which may go into the page.
//!
//! Debug information can name any path, and the page is made to be passed on. So a file is read only if
//! it is regular and small, and if its name, the name that its links lead to and its bytes look like source.

use std::fs::{self, File};
use std::hash::{Hash, Hasher};
use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};
use std::str::FromStr;

use wavetap_store::{Extent, Program};

const MAX_FILE_BYTES: u64 = 2 << 20;
const MAX_TOTAL_BYTES: usize = 16 << 20;

#[rustfmt::skip]
const EXTENSIONS: &[&str] = &[
    "c", "c++", "cc", "cpp", "cxx", "h", "h++", "hh", "hpp", "hxx", "inc", "inl", "ipp", "tcc", "tpp",
    "cl", "cu", "cuh", "hip", "asm", "s", "ll", "llir", "mlir", "ttgir", "ttir", "amdgcn",
    "py", "jl", "mojo", "rs", "zig", "f", "f90", "f95", "f03", "f08",
    "comp", "frag", "glsl", "hlsl", "slang", "vert", "wgsl",
];

/// Says that sources which were compiled under one folder are now under another. It parses from `OLD=NEW`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SourceMap {
    old: PathBuf,
    new: PathBuf,
}

/// Text that is not `OLD=NEW`.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("expected OLD=NEW, such as /build/src=./src")]
#[non_exhaustive]
pub struct InvalidSourceMap;

impl FromStr for SourceMap {
    type Err = InvalidSourceMap;

    fn from_str(text: &str) -> Result<Self, InvalidSourceMap> {
        text.split_once('=').map(|(old, new)| Self::new(old, new)).ok_or(InvalidSourceMap)
    }
}

impl SourceMap {
    /// Replaces the leading components `old` of a path with `new`.
    pub fn new(old: impl Into<PathBuf>, new: impl Into<PathBuf>) -> Self {
        Self { old: tidy(&old.into()), new: new.into() }
    }

    fn apply(&self, path: &Path) -> Option<PathBuf> {
        let rest = path.strip_prefix(&self.old).ok()?;
        // Joining an empty path would add a slash, after which a file is no longer found.
        Some(if rest.as_os_str().is_empty() { self.new.clone() } else { self.new.join(rest) })
    }
}

/// Resolves `.` and `..` without the file system, as the folders are those of another machine.
fn tidy(path: &Path) -> PathBuf {
    let mut tidied = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir if tidied.file_name().is_some() => drop(tidied.pop()),
            _ => tidied.push(component),
        }
    }
    tidied
}

/// Why the text of a source file is not in the page.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, thiserror::Error)]
#[non_exhaustive]
pub enum Omission {
    /// The page's `source_text` option is off.
    #[error("source text was left out on request")]
    #[cfg_attr(not(feature = "viewer"), expect(dead_code))]
    Unwanted,
    /// There is no such file on this machine.
    #[error("not found")]
    NotFound,
    /// It could not be read.
    #[error("cannot be read: {0}")]
    Unreadable(io::ErrorKind),
    /// It is a folder, a device or a pipe.
    #[error("not a regular file")]
    NotRegular,
    /// Its name, or that of the file it links to, is hidden or has no extension of a language.
    #[error("not named like a source file")]
    NotNamedLikeSource,
    /// It holds binary data or a private key.
    #[error("its contents do not look like source")]
    NotSourceText,
    /// It is too large.
    #[error("larger than {} MiB", MAX_FILE_BYTES >> 20)]
    TooLarge,
    /// The page has no room left for source.
    #[error("the page already holds {} MiB of source", MAX_TOTAL_BYTES >> 20)]
    PageFull,
}

impl From<io::Error> for Omission {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::NotFound | io::ErrorKind::NotADirectory => Self::NotFound,
            kind => Self::Unreadable(kind),
        }
    }
}

/// A source file that a dispatch's code names.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Wanted {
    pub path: String,
    /// The profiler's copy of it, if the capture has one.
    copy: Option<Extent>,
}

impl Wanted {
    pub fn new(program: &Program, path: String) -> Self {
        Self { copy: program.source_file(&path), path }
    }
}

impl Hash for Wanted {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        (&self.path, self.copy.as_ref().map(Extent::path)).hash(hasher);
    }
}

#[derive(Debug)]
pub(crate) struct Found {
    pub file: PathBuf,
    pub text: String,
}

/// Reads source files until a page's worth has been read.
pub(crate) struct Finder<'a> {
    maps: &'a [SourceMap],
    room: usize,
}

impl<'a> Finder<'a> {
    pub fn new(maps: &'a [SourceMap]) -> Self {
        Self { maps, room: MAX_TOTAL_BYTES }
    }

    /// Tries each map in order, then the capture's copy, then the path itself.
    pub fn find(&mut self, wanted: &Wanted) -> Result<Found, Omission> {
        let path = tidy(Path::new(&wanted.path));
        let mapped = self.maps.iter().filter_map(|map| map.apply(&path));
        // On Windows, merely looking at `\\host\share` would call on that host.
        let local = !wanted.path.replace('\\', "/").starts_with("//");
        let original = local.then(|| PathBuf::from(&wanted.path));
        let outcomes = mapped.map(|path| read(&path)).chain(wanted.copy.iter().map(read_copy));
        let mut outcomes = outcomes.chain(original.iter().map(|path| read(path))).inspect(|outcome| {
            tracing::debug!(found = ?outcome.as_ref().map(|found| &found.file), "looked for {}", wanted.path);
        });
        let found = outcomes.find(|outcome| !matches!(outcome, Err(Omission::NotFound)));
        let found = found.unwrap_or(Err(Omission::NotFound))?;
        self.room = self.room.checked_sub(found.text.len()).ok_or(Omission::PageFull)?;
        Ok(found)
    }
}

fn read(path: &Path) -> Result<Found, Omission> {
    let file = fs::canonicalize(path)?;
    // Opening a pipe would wait for a writer, so look first.
    let metadata = fs::metadata(&file)?;
    require(metadata.is_file(), Omission::NotRegular)?;
    require(named_like_source(path) && named_like_source(&file), Omission::NotNamedLikeSource)?;
    text_of(File::open(&file)?, file)
}

/// A copy in an archive is not on disk.
fn read_copy(copy: &Extent) -> Result<Found, Omission> {
    if copy.path().exists() {
        return read(copy.path());
    }
    require(named_like_source(copy.path()), Omission::NotNamedLikeSource)?;
    text_of(copy.stream()?, copy.path().to_owned())
}

fn text_of(reader: impl Read, file: PathBuf) -> Result<Found, Omission> {
    let mut bytes = Vec::new();
    reader.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)?;
    require(bytes.len() as u64 <= MAX_FILE_BYTES, Omission::TooLarge)?;
    let text = String::from_utf8_lossy(&bytes).into_owned();
    require(reads_like_source(&text), Omission::NotSourceText)?;
    Ok(Found { file, text })
}

fn require(holds: bool, otherwise: Omission) -> Result<(), Omission> {
    if holds { Ok(()) } else { Err(otherwise) }
}

fn named_like_source(path: &Path) -> bool {
    let hidden = path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
    let extension = path.extension().unwrap_or_default();
    !hidden && EXTENSIONS.iter().any(|known| extension.eq_ignore_ascii_case(known))
}

/// A few odd bytes pass, as old sources have comments in other encodings.
fn reads_like_source(text: &str) -> bool {
    let odd = |letter: &char| *letter == '\u{fffd}' || (letter.is_control() && !letter.is_whitespace());
    let mostly_text = text.chars().filter(odd).count() <= text.len() / 20;
    mostly_text && !text.contains('\0') && !text.contains("PRIVATE KEY-----")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn find(path: impl AsRef<Path>, maps: &[SourceMap]) -> Result<String, Omission> {
        let wanted = Wanted { path: path.as_ref().display().to_string(), copy: None };
        Finder::new(maps).find(&wanted).map(|found| found.text)
    }

    #[test]
    fn maps_replace_whole_components_and_the_first_that_finds_wins() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("k.hip");
        fs::write(&file, "kernel").unwrap();
        let maps = ["/build/src=/nowhere".parse().unwrap(), SourceMap::new("/build/src/", folder.path())];

        assert_eq!(find("/build/out/../src/./k.hip", &maps).as_deref(), Ok("kernel"));
        assert_eq!(find("/build/srck.hip", &maps), Err(Omission::NotFound));
        assert_eq!(find("/old.hip", &[SourceMap::new("/old.hip", file)]).as_deref(), Ok("kernel"));
        assert_eq!(find("k.hip", &[SourceMap::new(".", folder.path())]).as_deref(), Ok("kernel"));
    }

    #[test]
    fn only_small_text_with_the_name_of_a_source_is_read() {
        let folder = tempfile::tempdir().unwrap();
        let outcome = |name: &str, bytes: &[u8]| {
            fs::write(folder.path().join(name), bytes).unwrap();
            find(folder.path().join(name), &[]).err()
        };
        assert_eq!(
            outcome("latin1.CPP", b"// Gr\xfc\xdfe\nint main() { return 0; } // of an old file\n"),
            None
        );
        assert_eq!(outcome("passwd", b"text"), Some(Omission::NotNamedLikeSource));
        assert_eq!(outcome("token.json", b"text"), Some(Omission::NotNamedLikeSource));
        assert_eq!(outcome(".secrets.py", b"text"), Some(Omission::NotNamedLikeSource));
        assert_eq!(outcome("binary.c", b"\x7fELF\0"), Some(Omission::NotSourceText));
        assert_eq!(outcome("key.c", b"-----BEGIN RSA PRIVATE KEY-----"), Some(Omission::NotSourceText));
        assert_eq!(outcome("huge.c", &vec![b'\n'; MAX_FILE_BYTES as usize + 1]), Some(Omission::TooLarge));
        assert_eq!(find(folder.path(), &[]), Err(Omission::NotRegular));
    }

    #[cfg(unix)]
    #[test]
    fn a_link_or_a_pipe_cannot_pose_as_source() {
        let folder = tempfile::tempdir().unwrap();
        let [secret, link, pipe] =
            ["credentials", "link.cpp", "pipe.cpp"].map(|name| folder.path().join(name));
        fs::write(&secret, "text").unwrap();
        std::os::unix::fs::symlink(secret, &link).unwrap();
        assert!(std::process::Command::new("mkfifo").arg(&pipe).status().unwrap().success());

        assert_eq!(find(link, &[]), Err(Omission::NotNamedLikeSource));
        assert_eq!(find(pipe, &[]), Err(Omission::NotRegular));
    }

    #[test]
    fn the_total_is_bounded() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("k.py");
        fs::write(&path, "123456").unwrap();
        let wanted = Wanted { path: path.display().to_string(), copy: None };
        let mut finder = Finder { maps: &[], room: 10 };
        assert_eq!([(); 2].map(|()| finder.find(&wanted).err()), [None, Some(Omission::PageFull)]);
    }
}
