//! Decides which file stands for which code object of a dispatch.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use wavetap_core::{GpuAddress, Pc, Target};
use wavetap_decode::Header;

use super::search::{Fit, Search};
use super::shared::{GivenCode, Role, Shared};
use super::survey::{Depth, Survey, all_match};
use super::trace::Trace;
use crate::layout::{Found, NearbyCode};
use crate::program::{CodeFile, Objects, SourceCopies};
use crate::{Error, Extent, Note, Program};

/// A damaged trace can name any number of code objects and addresses.
const MOST_SEARCHES: usize = 64;
const MOST_UNREADABLE_FILES: usize = 4;

/// The files that may be a dispatch's code.
#[derive(Debug)]
pub(super) struct Candidates {
    header: Header,
    nearby: Arc<NearbyCode>,
    listed_by_id: BTreeMap<u64, Extent>,
    listed_by_address: Vec<(GpuAddress, Extent)>,
    /// What the capture's files say of the GPU.
    recorded_target: Option<Target>,
    source_copies: SourceCopies,
    shared: Arc<Shared>,
}

/// A dispatch's code, and how it was found.
#[derive(Debug)]
pub(super) struct Bound {
    pub program: Program,
    pub findings: Findings,
}

#[derive(Debug, Default)]
pub(super) struct Findings {
    pub notes: Vec<Note>,
    /// Why code that the user gave is not used.
    pub unused: Vec<Error>,
    /// Files nearby that could not be read, while code is missing.
    pub unreadable: Vec<Arc<Error>>,
    /// For an entry point without code, the only file and load address that might do but did not match.
    pub hints: BTreeMap<Pc, (Extent, GpuAddress)>,
    /// A code object in use names no GPU, and nobody else does.
    is_target_assumed: bool,
}

impl Bound {
    pub fn new(program: Program, note: Option<Note>) -> Self {
        Self { program, findings: Findings { notes: note.into_iter().collect(), ..Findings::default() } }
    }
}

impl Candidates {
    pub fn new(header: Header, found: &Found, shared: Arc<Shared>) -> Self {
        let fits = |target: &Target| target.generation() == header.generation;
        let refined = shared.options.arch.filter(|_| found.knows_only_family).filter(fits);
        let decoded = found.decoded.as_ref().and_then(|output| output.folder());
        Self {
            header,
            nearby: found.nearby_code.clone(),
            listed_by_id: found.code_by_id.clone(),
            listed_by_address: found.code_by_address.clone(),
            recorded_target: refined.or(found.target).filter(fits),
            source_copies: SourceCopies::new(found.folder.clone(), decoded.cloned()),
            shared,
        }
    }

    pub fn bind(&self, traces: &[Trace]) -> Bound {
        let mut binding = Binding {
            candidates: self,
            traces,
            survey: Survey::of(traces, Depth::Glance),
            depth: Depth::Glance,
            objects: self.named_by_files(),
            findings: Findings::default(),
        };
        self.shared.given_code.iter().for_each(|given| binding.add_given(given));
        binding.follow_load_markers();
        binding.search_nearby();

        let Binding { objects, survey, findings, .. } = binding;
        let compiled_for = survey.entries.iter().find_map(|&entry| objects.target(entry));
        let target = self.target(compiled_for.filter(|_| !findings.is_target_assumed));
        let program = Program::of_objects(objects, target).with_source_copies(self.source_copies.clone());
        Bound { program, findings }
    }

    /// The files know better than the user, who may only say more than a generic target does.
    fn target(&self, compiled_for: Option<Target>) -> Option<Target> {
        let given = self.shared.options.arch.filter(|arch| arch.generation() == self.header.generation);
        self.recorded_target.or(compiled_for.filter(|target| !target.is_generic())).or(given).or(compiled_for)
    }

    fn named_by_files(&self) -> Objects {
        let by_id = self.listed_by_id.iter().chain(&self.nearby.by_id);
        Objects {
            generation: self.header.generation,
            by_id: by_id.map(|(&id, file)| (id, self.whole(file))).collect(),
            by_address: self.listed_by_address.iter().map(|(at, file)| (*at, self.whole(file))).collect(),
        }
    }

    fn whole(&self, file: &Extent) -> Arc<CodeFile> {
        self.shared.code_files.get(file, None, self.shared.options.arch.or(self.recorded_target))
    }
}

struct Binding<'a> {
    candidates: &'a Candidates,
    traces: &'a [Trace],
    survey: Survey,
    depth: Depth,
    objects: Objects,
    findings: Findings,
}

impl<'a> Binding<'a> {
    fn add_given(&mut self, given: &GivenCode) {
        let holds_several = |file: &Arc<CodeFile>| {
            use wavetap_codeobj::Error::{AmbiguousBundle, SeveralObjects};
            let error = file.opened(self.objects.generation).err();
            matches!(
                error.as_deref(),
                Some(Error::Code { cause: AmbiguousBundle { .. } | SeveralObjects { .. }, .. })
            )
        };
        if let Some(file) =
            given.file().map(|file| self.candidates.whole(file)).filter(|it| !holds_several(it))
        {
            return self.objects.insert(given.role, file);
        }
        self.survey_whole();
        let search = self.search(&given.files);
        let Some(fits) = search.fitting(given.role, &self.survey) else {
            return tracing::debug!("no wave began in the code that {} is given for", given.path.display());
        };
        let fitting = fits.len();
        let chosen = if fitting == 1 { fits } else { self.matching(fits) };
        match <[Fit; 1]>::try_from(chosen) {
            Ok([fit]) => self.take(fit),
            Err(fits) => {
                let fitting = fits.iter().map(Fit::to_string).collect();
                self.findings.unused.push(Error::NoSingleFit { path: given.path.clone(), fitting });
            }
        }
    }

    /// Code that is known by its address also stands for the id that a marker loads there.
    fn follow_load_markers(&mut self) {
        for load in self.survey.loads.values() {
            self.objects
                .by_id
                .extend(self.objects.by_address.get(&load.address).map(|it| (load.id, it.clone())));
        }
    }

    fn search_nearby(&mut self) {
        let candidates = self.candidates;
        if self.uncovered().next().is_none() {
            return;
        }
        let listed: BTreeSet<&Extent> = candidates.listed_by_id.values().collect();
        let search = self.search(candidates.nearby.spare.iter().filter(|file| !listed.contains(file)));
        if !search.is_empty() {
            self.survey_whole();
            self.follow_load_markers();
            self.find_missing_ids(&search);
            self.find_load_addresses(&search);
        }
        if self.uncovered().next().is_some() {
            self.findings.unreadable = search.unreadable.into_iter().take(MOST_UNREADABLE_FILES).collect();
        }
    }

    /// The only file that fits the only missing id is taken even if the trace is too damaged to confirm it.
    fn find_missing_ids(&mut self, search: &Search<'_>) {
        let ids: BTreeSet<u64> =
            self.uncovered().map(|entry| entry.code_object).filter(|&id| id != 0).collect();
        for &id in ids.iter().take(MOST_SEARCHES) {
            let fits = search.fitting(Role::Id(id), &self.survey).unwrap_or_default();
            tracing::debug!("{} code objects nearby fit the missing id {id}", fits.len());
            let chosen = if (ids.len(), fits.len()) == (1, 1) { fits } else { self.matching(fits) };
            if let Ok([fit]) = <[Fit; 1]>::try_from(chosen) {
                self.take(fit);
            }
        }
    }

    /// Nothing but the instructions can confirm an address, so all of the dispatch's must match.
    fn find_load_addresses(&mut self, search: &Search<'_>) {
        let entries: Vec<Pc> = self.uncovered().filter(|entry| entry.code_object == 0).collect();
        let (before, notes, mut placed) = (self.objects.clone(), self.findings.notes.len(), 0);
        for &entry in entries.iter().take(MOST_SEARCHES) {
            if self.objects.function(entry).is_some() {
                continue;
            }
            let fits = search.placed_at(entry);
            tracing::debug!("{} placements of code nearby put a kernel at {entry}", fits.len());
            if let [Fit { role: Role::LoadedAt(address), file, .. }] = fits.as_slice() {
                self.findings.hints.insert(entry, (file.extent.clone(), *address));
            }
            let is_its_wave = |wave: Option<Pc>| entries.len() == 1 || wave == Some(entry);
            if let Ok([fit]) = <[Fit; 1]>::try_from(self.matching_for(fits, &is_its_wave)) {
                self.take(fit);
                placed += 1;
            }
        }
        if placed > 0 && entries.len() > 1 && !all_match(self.traces, &self.objects, &|_| true) {
            tracing::debug!("leaving the code unplaced, as other waves of the dispatch do not match");
            self.objects = before;
            self.findings.notes.truncate(notes);
        }
    }

    /// The entry points for which there is no file.
    fn uncovered(&self) -> impl Iterator<Item = Pc> {
        self.survey.entries.iter().copied().filter(|&entry| self.objects.file(entry).is_none())
    }

    /// Those with which all the instructions of their waves match.
    fn matching(&self, fits: Vec<Fit>) -> Vec<Fit> {
        let entries = fits.first().map(|fit| fit.role.entries(&self.survey)).unwrap_or_default();
        self.matching_for(fits, &|wave| wave.is_some_and(|entry| entries.contains_key(&entry)))
    }

    fn matching_for(&self, mut fits: Vec<Fit>, concerned: &dyn Fn(Option<Pc>) -> bool) -> Vec<Fit> {
        if fits.len() > Search::MOST_TRIALS {
            return fits;
        }
        fits.retain(|fit| {
            let mut objects = self.objects.clone();
            objects.insert(fit.role, fit.file.clone());
            objects.by_id.extend(fit.role.id(&self.survey).map(|id| (id, fit.file.clone())));
            let matches = all_match(self.traces, &objects, concerned);
            tracing::debug!(matches, "tried {fit} as {:x?}", fit.role);
            matches
        });
        fits.dedup_by(|later, first| later.is_variant_of(first));
        fits
    }

    fn take(&mut self, Fit { role, file, is_target_assumed, .. }: Fit) {
        self.findings.is_target_assumed |= is_target_assumed;
        self.findings.notes.push(match role {
            Role::Id(id) => Note::LoneCodeUsed { id, file: file.extent.clone() },
            Role::LoadedAt(address) => Note::CodePlaced { file: file.extent.clone(), address },
        });
        self.objects.insert(role, file);
    }

    fn search<'f>(&self, files: impl IntoIterator<Item = &'f Extent>) -> Search<'a> {
        let Candidates { shared, header, .. } = self.candidates;
        Search::new(files, &shared.code_files, *header, self.candidates.target(None))
    }

    fn survey_whole(&mut self) {
        if std::mem::replace(&mut self.depth, Depth::Whole) == Depth::Glance {
            self.survey = Survey::of(self.traces, Depth::Whole);
        }
    }
}
