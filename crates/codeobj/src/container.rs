//! Finds the code objects in a file: itself, an offload bundle, or a host program with a fat binary.

use std::fmt;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use object::elf::ELFMAG;
use wavetap_core::Target;

use crate::bundle::{self, Bundle, Entry};
use crate::code_object::Source;
use crate::elf::{self, Elf};
use crate::{CodeObject, Error, OpenError};

/// Where HIP's compiler puts its bundles.
const FAT_BINARY_SECTION: &str = ".hip_fatbin";

/// Any file that holds code objects: a code object, an offload bundle, compressed or not, or a host
/// executable, library or object file with GPU code in it.
pub struct Container {
    source: Source,
    bundles: Vec<Bundle>,
}

impl Container {
    /// Takes a file's bytes, and reads only the indexes in them.
    pub fn parse(source: impl AsRef<[u8]> + Send + Sync + 'static) -> Result<Self, Error> {
        let file = source.as_ref();
        let bundles = if bundle::starts(file) {
            bundle::all_in(file, 0..file.len())?
        } else if let Some((host, machine)) = Elf::parse_host(file) {
            Some(in_host(&host?, file)?)
                .filter(|found| !found.is_empty())
                .ok_or(Error::NotForGpu { machine })?
        } else {
            vec![lone(0..file.len())]
        };
        let limit = wavetap_unpack::limit(file.len() as u64);
        let unpacked_size = |bundle: &Bundle| match bundle {
            Bundle::Plain(_) => 0,
            Bundle::Compressed(compressed) => compressed.unpacked_size,
        };
        if bundles.iter().map(unpacked_size).fold(0, u64::saturating_add) > limit {
            return Err(Error::Io(wavetap_unpack::Error::TooLarge { limit }.into()));
        }
        Ok(Self { source: Arc::new(source), bundles })
    }

    /// Reads a file, which may be compressed with gzip or zstd, and [parses](Self::parse) it.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, OpenError> {
        let path = path.as_ref();
        let open = || Self::parse(wavetap_unpack::read(path)?);
        open().map_err(|cause| OpenError { path: path.to_owned(), cause })
    }

    /// Whether a file that starts with these bytes may be one. Hand-packed objects cannot be told so.
    pub fn has_magic(start: &[u8]) -> bool {
        bundle::starts(start) || start.starts_with(&ELFMAG)
    }

    /// Its code objects, for all GPUs. A compressed bundle is unpacked when its turn comes.
    ///
    /// `fallback` is the GPU to assume for an object that names none that we know.
    pub fn objects(&self, fallback: Option<Target>) -> impl Iterator<Item = Result<CodeObject, Error>> {
        self.bundles.iter().flat_map(move |bundle| match self.open_bundle(bundle) {
            Ok(opened) => opened.entries.iter().map(|entry| opened.object(entry, fallback)).collect(),
            Err(error) => vec![Err(error)],
        })
    }

    /// Its bundles, each of which can be opened without unpacking the others. A fat binary has one for each
    /// source file.
    pub fn parts(&self) -> impl ExactSizeIterator<Item = Self> {
        self.bundles.iter().map(|bundle| Self { source: self.source.clone(), bundles: vec![bundle.clone()] })
    }

    /// Its one object for `wanted`, or else its only object.
    pub(crate) fn only_object(&self, wanted: Option<Target>) -> Result<CodeObject, Error> {
        let (mut chosen, mut count, mut targets) = (None, 0, Vec::new());
        for bundle in &self.bundles {
            let opened = self.open_bundle(bundle)?;
            targets.extend(opened.entries.iter().filter_map(|entry| entry.target));
            let only =
                opened.entries.first().filter(|_| opened.entries.len() == 1 && self.bundles.len() == 1);
            let is_wanted = |entry: &&Entry| wanted.is_some() && entry.target == wanted;
            if let Some(entry) = opened.entries.iter().find(is_wanted).or(only) {
                chosen = Some(opened.object(entry, wanted)?);
                count += 1;
            }
        }
        let names = Target::all().filter(|target| targets.contains(target)).map(Target::name);
        match (chosen, names.collect::<Vec<_>>()) {
            (Some(object), _) if count == 1 => Ok(object),
            (Some(_), _) => Err(Error::SeveralObjects { count }),
            (None, names) if names.len() == 1 && wanted.is_none() && targets.len() > 1 => {
                Err(Error::SeveralObjects { count: targets.len() })
            }
            (None, targets) => Err(Error::AmbiguousBundle { targets }),
        }
    }

    fn open_bundle(&self, bundle: &Bundle) -> Result<OpenBundle<'_>, Error> {
        let (unpacked, entries) = match bundle {
            Bundle::Plain(entries) => (None, entries.clone()),
            Bundle::Compressed(compressed) => {
                compressed.unpack((*self.source).as_ref()).map(|(bytes, entries)| (Some(bytes), entries))?
            }
        };
        Ok(OpenBundle { source: &self.source, unpacked, entries })
    }
}

struct OpenBundle<'a> {
    source: &'a Source,
    unpacked: Option<Vec<u8>>,
    entries: Vec<Entry>,
}

impl OpenBundle<'_> {
    fn object(&self, Entry { target, range }: &Entry, fallback: Option<Target>) -> Result<CodeObject, Error> {
        let fallback = target.or(fallback);
        match &self.unpacked {
            // A copy, so that the code for the other GPUs does not stay in memory.
            Some(bytes) => {
                CodeObject::within(Arc::new(bytes[range.clone()].to_vec()), 0..range.len(), fallback)
            }
            None => CodeObject::within(self.source.clone(), range.clone(), fallback),
        }
    }
}

fn lone(range: Range<usize>) -> Bundle {
    Bundle::Plain(vec![Entry { target: None, range }])
}

fn in_host(host: &Elf, file: &[u8]) -> Result<Vec<Bundle>, Error> {
    if let Some(section) = host.section_named(file, FAT_BINARY_SECTION) {
        return bundle::all_in(file, section.whole_range(file, "a fat binary")?);
    }
    // OpenMP, SYCL and programs that load modules by hand each wrap their code objects in their own way.
    tracing::debug!("the host program has no {FAT_BINARY_SECTION} section; searching it for code objects");
    let (mut found, mut end) = (Vec::new(), 0);
    for start in memchr::memmem::find_iter(file, &ELFMAG) {
        if let Some((size, target)) = (start >= end).then(|| elf::embedded(&file[start..])).flatten() {
            end = start + size;
            found.push(Bundle::Plain(vec![Entry { target: Some(target), range: start..end }]));
        }
    }
    Ok(found)
}

impl fmt::Debug for Container {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Container").field("bundles", &self.bundles.len()).finish_non_exhaustive()
    }
}
