//! The files that hold code. Each is opened once, and identical code objects are kept once.

use std::collections::HashMap;
use std::hash::{BuildHasher, RandomState};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use wavetap_codeobj::{CodeObject, Container};
use wavetap_core::{Generation, Target};
use wavetap_disasm::Disassembler;

use crate::layout::MAGIC_BYTES;
use crate::{Error, Extent};

/// Which object of a [`Container`]: the part, and the object within that.
pub(crate) type Place = (usize, usize);

/// Hands out one [`CodeFile`] for each file, to all the dispatches of a capture.
#[derive(Debug, Default)]
pub(crate) struct CodeFiles {
    known: Mutex<HashMap<Key, Arc<CodeFile>>>,
    outlines: Mutex<HashMap<Extent, Arc<OnceLock<Outlines>>>>,
    distinct: Arc<Distinct>,
    hasher: RandomState,
}

type Key = (Extent, Option<Place>, Option<Target>);
type Outlines = Result<Arc<[Outline]>, Arc<Error>>;

/// What tells whether a code object may have run. It is small, so that a cache of thousands can be searched.
#[derive(Debug)]
pub(crate) struct Outline {
    pub place: Place,
    /// A hand-packed object names none.
    pub target: Option<Target>,
    pub loaded_size: u64,
    /// Where its kernels start, in order; without symbols, where its only code section does.
    pub kernels: Vec<u64>,
    /// Of all its bytes.
    pub hash: u64,
}

impl CodeFiles {
    /// The object at `place`, or else the file's only one. `fallback` is the GPU if the object names none.
    pub fn get(&self, extent: &Extent, place: Option<Place>, fallback: Option<Target>) -> Arc<CodeFile> {
        let new = || {
            let (extent, distinct) = (extent.clone(), self.distinct.clone());
            Arc::new(CodeFile { extent, place, fallback, distinct, opened: OnceLock::new() })
        };
        let mut known = self.known.lock().unwrap_or_else(PoisonError::into_inner);
        known.entry((extent.clone(), place, fallback)).or_insert_with(new).clone()
    }

    /// The code objects in a file that may be anything.
    pub fn outlines(&self, file: &Extent) -> Outlines {
        let mut known = self.outlines.lock().unwrap_or_else(PoisonError::into_inner);
        let outlines = known.entry(file.clone()).or_default().clone();
        drop(known);
        let read = || {
            let read = self.read_outlines(file).map_err(Arc::new);
            read.inspect(|found| tracing::debug!("{file} holds {} code objects", found.len()))
                .inspect_err(|error| tracing::debug!("no code to be had: {error}"))
        };
        outlines.get_or_init(read).clone()
    }

    fn read_outlines(&self, file: &Extent) -> Result<Arc<[Outline]>, Error> {
        let start = file.start(MAGIC_BYTES).map_err(Error::unreadable(file.path()))?;
        let may_be_hand_packed = start.starts_with(&[0; 4]);
        if !Container::has_magic(&start) && !may_be_hand_packed {
            return Ok([].into());
        }
        let (mut outlines, mut first_error) = (Vec::new(), None);
        for (part, objects) in container(file)?.parts().enumerate() {
            for (index, object) in objects.objects(None).enumerate() {
                let (target, object) = match object {
                    // The layout of an object is the same for any GPU.
                    Err(error) if error.needs_target() => {
                        (None, objects.objects(Target::all().next()).nth(index).unwrap_or(Err(error)))
                    }
                    object => (object.as_ref().ok().map(CodeObject::target), object),
                };
                match object {
                    Ok(object) => outlines.push(self.outline((part, index), target, &object)),
                    Err(cause) => drop(first_error.get_or_insert(Error::Code { file: file.clone(), cause })),
                }
            }
        }
        first_error.filter(|_| outlines.is_empty()).map_or(Ok(outlines.into()), Err)
    }

    fn outline(&self, place: Place, target: Option<Target>, object: &CodeObject) -> Outline {
        let sections: Vec<u64> = object.code_sections().map(|section| section.address).collect();
        let kernels = match (object.functions(), sections.len()) {
            ([], 1) => sections,
            _ => object.kernels().map(|kernel| kernel.address).collect(),
        };
        let hash = self.hasher.hash_one(object.bytes());
        Outline { place, target, loaded_size: object.loaded_size(), kernels, hash }
    }
}

fn container(file: &Extent) -> Result<Container, Error> {
    let bytes = file.contents().map_err(Error::unreadable(file.path()))?;
    Container::parse(bytes).map_err(|cause| Error::Code { file: file.clone(), cause })
}

/// A code object in a file, which is opened when it is first needed.
#[derive(Debug)]
pub(crate) struct CodeFile {
    pub extent: Extent,
    place: Option<Place>,
    fallback: Option<Target>,
    distinct: Arc<Distinct>,
    opened: OnceLock<Result<Arc<Opened>, Arc<Error>>>,
}

#[derive(Debug)]
pub(crate) struct Opened {
    pub object: CodeObject,
    pub disassembler: Disassembler,
}

impl CodeFile {
    /// The code object, if it can be read and is for this family of GPUs.
    pub fn opened(&self, expected: Generation) -> Result<&Opened, Arc<Error>> {
        let open = || self.open().map(|object| self.distinct.share(object)).map_err(Arc::new);
        let opened = self.opened.get_or_init(open).as_ref().map_err(Arc::clone)?;
        match opened.object.target() {
            found if found.generation() == expected => Ok(opened),
            found => Err(Arc::new(Error::WrongGpu { file: self.extent.clone(), expected, found })),
        }
    }

    /// The code object, if it is open already.
    pub fn opened_so_far(&self) -> Option<&Opened> {
        self.opened.get()?.as_deref().ok()
    }

    fn open(&self) -> Result<CodeObject, Error> {
        let file = &self.extent;
        tracing::debug!("opening the code object in {file}");
        let object = match self.place {
            None => {
                CodeObject::parse(file.contents().map_err(Error::unreadable(file.path()))?, self.fallback)
            }
            Some((part, index)) => {
                let object =
                    container(file)?.parts().nth(part).and_then(|it| it.objects(self.fallback).nth(index));
                object.ok_or_else(|| Error::malformed(file.path(), "the file changed while it was read"))?
            }
        };
        object.map_err(|cause| Error::Code { file: file.clone(), cause })
    }
}

/// The code objects that are open, by size. Every rank of a job saves its own copy of the same ones.
#[derive(Debug, Default)]
struct Distinct(Mutex<HashMap<usize, Vec<Arc<Opened>>>>);

impl Distinct {
    fn share(&self, object: CodeObject) -> Arc<Opened> {
        let mut by_size = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let same_size = by_size.entry(object.bytes().len()).or_default();
        let is_same =
            |it: &&Arc<Opened>| (it.object.target(), it.object.bytes()) == (object.target(), object.bytes());
        if let Some(same) = same_size.iter().find(is_same) {
            return same.clone();
        }
        let opened = Arc::new(Opened { disassembler: Disassembler::new(object.target()), object });
        same_size.push(opened.clone());
        opened
    }
}
