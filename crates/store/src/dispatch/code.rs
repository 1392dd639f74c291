//! Decides which file stands for which code object of a dispatch.

use std::collections::{BTreeSet, HashMap};
use std::sync::{Arc, Mutex, PoisonError};

use wavetap_codeobj::CodeObject;
use wavetap_core::{Generation, GpuAddress, Pc, Target};

use super::raw::Survey;
use crate::decoded::Directory;
use crate::layout::Found;
use crate::program::{CodeFile, Objects, SourceCopies};
use crate::{Extent, Note, Options, Program};

/// Firmware that preloads kernel arguments starts waves this far into the kernel.
const PRELOAD_PROLOGUE: u64 = 256;
const PAGE: u64 = 4096;

/// Hands out one [`CodeFile`] per file, so that many dispatches open it once.
#[derive(Debug)]
pub(crate) struct CodeFiles {
    arch: Option<Target>,
    known: Mutex<HashMap<Extent, Arc<CodeFile>>>,
}

impl CodeFiles {
    pub fn new(arch: Option<Target>) -> Self {
        Self { arch, known: Mutex::default() }
    }

    fn get(&self, extent: &Extent) -> Arc<CodeFile> {
        let mut known = self.known.lock().unwrap_or_else(PoisonError::into_inner);
        known
            .entry(extent.clone())
            .or_insert_with(|| Arc::new(CodeFile::new(extent.clone(), self.arch)))
            .clone()
    }
}

/// The files that may be a dispatch's code.
#[derive(Debug)]
pub(super) struct Candidates {
    placed: Objects,
    spare: Vec<Arc<CodeFile>>,
    target: Option<Target>,
    source_copies: SourceCopies,
}

#[derive(Debug)]
pub(super) struct Bound {
    pub program: Program,
    pub note: Option<Note>,
}

impl Candidates {
    pub fn none(generation: Generation) -> Self {
        Self {
            placed: Objects { generation, by_id: [].into(), by_address: [].into() },
            spare: vec![],
            target: None,
            source_copies: SourceCopies::default(),
        }
    }

    pub fn gather(generation: Generation, found: &Found, options: &Options, files: &CodeFiles) -> Self {
        let found_by_id = found.code_by_id.iter().map(|(&id, extent)| (id, files.get(extent)));
        let given_by_id = options.code.iter().map(|(id, path)| (*id, files.get(&Extent::file(path))));
        let found_by_address =
            found.code_by_address.iter().map(|(address, extent)| (*address, files.get(extent)));
        let given_by_address =
            options.code_at.iter().map(|(address, path)| (*address, files.get(&Extent::file(path))));
        Self {
            placed: Objects {
                generation,
                by_id: found_by_id.chain(given_by_id).collect(),
                by_address: found_by_address.chain(given_by_address).collect(),
            },
            spare: found.spare_code.iter().map(|extent| files.get(extent)).collect(),
            target: options.arch.or(found.target).filter(|target| target.generation() == generation),
            source_copies: SourceCopies {
                folder: Some(found.origin.path.clone()),
                ..found.decoded.as_deref().map(Directory::source_copies).unwrap_or_default()
            },
        }
    }

    pub fn bind(&self, survey: &Survey) -> Bound {
        let mut objects = self.placed.clone();
        for load in survey.loads.values() {
            objects
                .by_id
                .extend(self.placed.by_address.get(&load.address).map(|file| (load.id, file.clone())));
        }
        let lone = self.lone_code(&objects, survey);
        let note = lone.map(|(id, file)| Note::LoneCodeUsed { id, file: file.extent.clone() });
        objects.by_id.extend(lone.map(|(id, file)| (id, file.clone())));

        let target = self.target.or(survey.entries.iter().find_map(|&entry| objects.target(entry)));
        Bound {
            program: Program::of_objects(objects, target).with_source_copies(self.source_copies.clone()),
            note,
        }
    }

    /// The only missing id, and the only spare file that fits it.
    fn lone_code(&self, objects: &Objects, survey: &Survey) -> Option<(u64, &Arc<CodeFile>)> {
        let ids: BTreeSet<u64> = survey.entries.iter().map(|entry| entry.code_object).collect();
        let id = only(ids.into_iter().filter(|id| *id != 0 && !objects.by_id.contains_key(id)))?;
        let fits = |object: &CodeObject| {
            let mut entries = survey.entries.iter().filter(|entry| entry.code_object == id);
            entries.all(|entry| is_kernel_entry(object, entry.address))
                && survey.loads.get(&id).is_none_or(|load| has_loaded_size(object, load.size))
        };
        let file = only(self.spare.iter().filter(|file| file.object(objects.generation).is_ok_and(fits)))?;
        Some((id, file))
    }

    /// A spare file, and the load address that would put its only kernel at `entry`. Nothing in the trace
    /// can confirm it, so it is for the user to pass on.
    pub fn suggest(&self, entry: Pc) -> Option<(Extent, GpuAddress)> {
        let file = only(self.spare.iter())?;
        // A hand-packed object names no GPU, but its layout is the same for any.
        let any_gpu = Target::all().find(|target| target.generation() == self.placed.generation);
        let object = CodeObject::parse(file.extent.contents().ok()?, self.target.or(any_gpu)).ok();
        let object = object.filter(|object| object.target().generation() == self.placed.generation)?;
        let kernel = match object.functions() {
            [] => only(object.code_sections())?.address,
            _ => only(object.kernels())?.address,
        };
        let load_address = entry.address.checked_sub(kernel)?;
        let preloads = load_address % PAGE == PRELOAD_PROLOGUE;
        Some((file.extent.clone(), GpuAddress(load_address - if preloads { PRELOAD_PROLOGUE } else { 0 })))
    }
}

fn is_kernel_entry(object: &CodeObject, address: u64) -> bool {
    let kernel = object.function_at(address).filter(|function| function.is_kernel);
    kernel.is_some_and(|kernel| matches!(address - kernel.address, 0 | PRELOAD_PROLOGUE))
}

/// Runtimes report the size as it is, or rounded up to pages.
fn has_loaded_size(object: &CodeObject, size: u64) -> bool {
    object.loaded_size().div_ceil(PAGE) == size.div_ceil(PAGE)
}

fn only<T>(mut items: impl Iterator<Item = T>) -> Option<T> {
    items.next().filter(|_| items.next().is_none())
}
