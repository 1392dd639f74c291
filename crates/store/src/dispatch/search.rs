//! Looks through files for the code objects whose size and kernels fit what a trace ran.

use std::collections::{BTreeMap, HashSet};
use std::fmt;
use std::sync::Arc;

use wavetap_core::{GpuAddress, Pc, Target};
use wavetap_decode::Header;

use super::shared::Role;
use super::survey::Survey;
use crate::program::{CodeFile, CodeFiles, Outline};
use crate::{Error, Extent};

/// Firmware that preloads kernel arguments starts waves this far into the kernel.
const PRELOAD_PROLOGUE: u64 = 256;
const PAGE: u64 = 4096;

/// The code objects in some files that are for a trace's family of GPUs.
pub(super) struct Search<'a> {
    found: Vec<(Extent, Arc<[Outline]>)>,
    /// Files that may have been the code.
    pub unreadable: Vec<Arc<Error>>,
    files: &'a CodeFiles,
    header: Header,
    /// The GPU, if it is known without the code.
    target: Option<Target>,
}

/// A code object that may have run.
pub(super) struct Fit {
    pub role: Role,
    pub file: Arc<CodeFile>,
    /// Neither the object nor anyone else names the GPU.
    pub is_target_assumed: bool,
    target: Option<Target>,
    part: usize,
}

impl<'a> Search<'a> {
    /// Each that fits costs a trial against the trace, and stays open.
    pub const MOST_TRIALS: usize = 256;

    pub fn new<'f>(
        among: impl IntoIterator<Item = &'f Extent>,
        files: &'a CodeFiles,
        header: Header,
        target: Option<Target>,
    ) -> Self {
        let mut search = Self { found: Vec::new(), unreadable: Vec::new(), files, header, target };
        for file in among {
            match files.outlines(file) {
                Ok(outlines) if outlines.iter().any(|outline| search.is_of_family(outline)) => {
                    search.found.push((file.clone(), outlines));
                }
                Err(error) if is_worth_telling(&error) => search.unreadable.push(error),
                Ok(_) | Err(_) => {}
            }
        }
        search
    }

    pub fn is_empty(&self) -> bool {
        self.found.is_empty()
    }

    /// Those with a kernel wherever waves began, and the size that the load marker gives. There is no answer
    /// if no wave began in that code.
    pub fn fitting(&self, role: Role, survey: &Survey) -> Option<Vec<Fit>> {
        let entries = Some(role.entries(survey)).filter(|entries| !entries.is_empty())?;
        let load = role.id(survey).and_then(|id| survey.loads.get(&id));
        Some(self.select(|outline| {
            let is_kernel = |address: u64| outline.kernels.binary_search(&address).is_ok();
            let is_entry =
                |&address: &u64| is_kernel(address) || is_kernel(address.wrapping_sub(PRELOAD_PROLOGUE));
            let fits = match load {
                // Runtimes report the size as it is, or rounded up to pages.
                Some(load) if outline.loaded_size.div_ceil(PAGE) != load.size.div_ceil(PAGE) => false,
                // Without a marker, the higher addresses may be another object's.
                None if matches!(role, Role::LoadedAt(_)) => entries.values().next().is_some_and(is_entry),
                _ => entries.values().all(is_entry),
            };
            fits.then_some(role).into_iter().collect()
        }))
    }

    /// Each load address that puts a kernel at `entry`. One of several kernels must leave it on a page's start.
    pub fn placed_at(&self, entry: Pc) -> Vec<Fit> {
        self.select(|outline| {
            let addresses = outline.kernels.iter().filter_map(|&kernel| entry.address.checked_sub(kernel));
            let addresses = addresses.filter_map(|address| match address % PAGE {
                PRELOAD_PROLOGUE => Some(address - PRELOAD_PROLOGUE),
                offset => Some(address).filter(|_| offset == 0 || outline.kernels.len() == 1),
            });
            addresses.map(|address| Role::LoadedAt(GpuAddress(address))).collect()
        })
    }

    /// Copies count once. Of builds for several GPUs, only those for the likeliest are kept.
    fn select(&self, roles: impl Fn(&Outline) -> Vec<Role>) -> Vec<Fit> {
        let all = self.found.iter().flat_map(|(file, outlines)| outlines.iter().map(move |it| (file, it)));
        let mut seen = HashSet::new();
        let distinct = all.filter(|(_, outline)| self.is_of_family(outline) && seen.insert(outline.hash));
        let roles = &roles;
        let each = distinct.flat_map(|(file, it)| roles(it).into_iter().map(move |role| (file, it, role)));
        let fits: Vec<_> = each.collect();
        let best = fits.iter().map(|(_, outline, _)| self.likelihood(outline)).max();
        let likeliest = fits.into_iter().filter(|(_, outline, _)| Some(self.likelihood(outline)) == best);
        likeliest
            .take(Self::MOST_TRIALS + 1)
            .map(|(file, outline, role)| self.fit(file, outline, role))
            .collect()
    }

    fn is_of_family(&self, outline: &Outline) -> bool {
        outline.target.is_none_or(|target| target.generation() == self.header.generation)
    }

    /// Whether it may be for the GPU that is known, and for one that writes this version of trace.
    fn likelihood(&self, outline: &Outline) -> (bool, bool) {
        let Some(target) = outline.target.filter(|target| !target.is_generic()) else { return (true, true) };
        let has_version = self.target.is_some() || target.trace_version() == self.header.version;
        (self.target.is_none_or(|known| known == target), has_version)
    }

    fn fit(&self, file: &Extent, outline: &Outline, role: Role) -> Fit {
        let Header { generation, version, .. } = self.header;
        let assumed = Target::from_trace_version(generation, version)
            .or_else(|| Target::all().find(|target| target.generation() == generation));
        Fit {
            role,
            file: self.files.get(file, Some(outline.place), outline.target.or(self.target).or(assumed)),
            is_target_assumed: outline.target.or(self.target).is_none(),
            target: outline.target,
            part: outline.place.0,
        }
    }
}

/// Most files that are not code say so by their first bytes. These could not be asked, or began as code.
fn is_worth_telling(error: &Error) -> bool {
    use wavetap_codeobj::Error::{BadBundle, CutOff, Io};
    match error {
        Error::Unreadable { path, cause } => {
            crate::layout::has_name_of_code(path)
                && !matches!(wavetap_unpack::Error::within(cause), Some(wavetap_unpack::Error::NotAFile))
        }
        Error::Code { file, cause } => {
            crate::layout::has_name_of_code(file.path())
                && matches!(cause, CutOff { .. } | BadBundle { .. } | Io(_))
        }
        _ => false,
    }
}

impl Fit {
    /// Whether both are in one bundle for one GPU, as the builds with and without XNACK are.
    pub fn is_variant_of(&self, other: &Self) -> bool {
        (&self.file.extent, self.part, self.target, self.role)
            == (&other.file.extent, other.part, other.target, other.role)
    }
}

impl fmt::Display for Fit {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.file.extent.fmt(formatter)?;
        self.target.map_or(Ok(()), |target| write!(formatter, " ({target})"))
    }
}

impl Role {
    /// Its id in the trace's load markers, if it has one.
    pub(super) fn id(self, survey: &Survey) -> Option<u64> {
        match self {
            Self::Id(id) => Some(id),
            Self::LoadedAt(address) => survey.loads.values().find(|it| it.address == address).map(|it| it.id),
        }
    }

    /// The entry points that may lie in it, and their ELF addresses.
    pub(super) fn entries(self, survey: &Survey) -> BTreeMap<Pc, u64> {
        let (id, base) = match (self.id(survey), self) {
            (None, Self::LoadedAt(address)) => (0, address.0),
            (id, _) => (id.unwrap_or(0), 0),
        };
        let entries = survey.entries.iter().filter(|entry| entry.code_object == id);
        entries.filter_map(|&entry| Some((entry, entry.address.checked_sub(base)?))).collect()
    }
}
