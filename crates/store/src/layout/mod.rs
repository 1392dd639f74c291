//! Finds dispatches in the folder layouts that profilers leave behind. It reads names, not traces.

mod agent_info;
mod names;
mod recorded;
mod rocprofv2;
mod shelf;
mod walk;

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use wavetap_capture::{EVENTS_FILE, MANIFEST_FILE};
use wavetap_core::{GpuAddress, Target};

use self::names::Series;
use self::shelf::Shelf;
use self::walk::{Folder, Walk};
use crate::{Doubt, Error, Extent, Origin, SYNTHETIC_MARK, rgp, text};

/// The files of one dispatch.
#[derive(Debug, Default)]
pub(crate) struct Found {
    pub origin: Origin,
    /// Raw traces, by shader engine.
    pub traces: Vec<(u32, Extent)>,
    /// The `ui_output_*` directory that was made from them.
    pub decoded: Option<PathBuf>,
    pub code_by_id: BTreeMap<u64, Extent>,
    pub code_by_address: Vec<(GpuAddress, Extent)>,
    /// Code objects nearby whose names tie them to no process.
    pub spare_code: BTreeSet<Extent>,
    pub target: Option<Target>,
    pub kernel: Option<String>,
    pub counter_names: Vec<String>,
    pub synthetic: bool,
    pub doubts: Vec<Doubt>,
}

#[derive(Debug, Default)]
pub(crate) struct Layout {
    pub dispatches: Vec<Found>,
    pub host_folders: Vec<PathBuf>,
    pub problems: Vec<Error>,
}

impl Layout {
    pub fn find(paths: &[PathBuf]) -> Self {
        let mut walk = Walk::new(paths);
        let mut layout = Self { problems: std::mem::take(&mut walk.problems), ..Self::default() };
        for (path, folder) in &walk.folders {
            layout.add_folder(path, folder, &walk);
        }
        for (path, _) in walk.folders.iter().filter(|(_, folder)| folder.is_decoded) {
            layout.add_decoded(path);
        }
        layout.dispatches.sort_by(|left, right| left.origin.cmp(&right.origin));
        layout
    }

    fn add_folder(&mut self, path: &Path, folder: &Folder, walk: &Walk) {
        let first = self.dispatches.len();
        self.add_traces(path, folder, walk);
        if path.join(MANIFEST_FILE).is_file() {
            self.problems.extend(recorded::describe(path, &mut self.dispatches[first..], folder.is_whole));
            if folder.is_whole && path.join(EVENTS_FILE).is_file() {
                self.host_folders.push(path.to_owned());
            }
        }
        folder.containers.iter().for_each(|container| self.add_container(container));
    }

    fn add_traces(&mut self, path: &Path, folder: &Folder, walk: &Walk) {
        let mut by_series = BTreeMap::<Series, Vec<(u32, Extent)>>::new();
        for trace in &folder.traces {
            let (series, engine) = names::trace(&file_name(trace));
            by_series.entry(series).or_default().push((engine, Extent::file(trace)));
        }
        if by_series.is_empty() {
            return;
        }
        let shelf = Shelf::new(walk.code_near(path));
        for (series, mut traces) in by_series {
            traces.sort();
            let origin = Origin { path: path.to_owned(), ..Origin::default() };
            let mut found =
                Found { origin, traces, synthetic: path.join(SYNTHETIC_MARK).exists(), ..Found::default() };
            if let Err(problem) = found.describe(series) {
                self.problems.push(problem);
            }
            shelf.supply(&mut found, &folder.processes);
            self.dispatches.push(found);
        }
    }

    fn add_container(&mut self, path: &Path) {
        match rgp::read(path) {
            Ok(container) => self.dispatches.push(Found {
                origin: Origin { path: path.to_owned(), ..Origin::default() },
                traces: container.traces,
                code_by_address: container.code,
                target: container.target,
                doubts: container.damage.iter().map(Doubt::from).collect(),
                ..Found::default()
            }),
            Err(problem) => self.problems.push(problem),
        }
    }

    /// rocprofv3 puts the directory beside the raw traces, or one level up.
    fn add_decoded(&mut self, path: &Path) {
        let canonical = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        let (agent, dispatch) = names::decoded_folder(&file_name(&canonical)).unzip();
        let is_its_source = |found: &&mut Found| {
            let Origin { path: folder, .. } = &found.origin;
            let is_near = [Some(folder.as_path()), folder.parent()].contains(&path.parent());
            is_near && agent.is_some() && (found.origin.agent, found.origin.dispatch) == (agent, dispatch)
        };
        let decoded = Some(path.to_owned());
        match self.dispatches.iter_mut().filter(|found| found.decoded.is_none()).find(is_its_source) {
            Some(found) => {
                found.decoded = decoded;
                found.target = found.target.or_else(|| canonical.parent().and_then(agent_info::only_gpu));
            }
            None => {
                let origin = Origin { path: path.to_owned(), agent, dispatch, process: None };
                let target = canonical.parent().and_then(agent_info::only_gpu);
                let synthetic = path.join(SYNTHETIC_MARK).exists();
                self.dispatches.push(Found { origin, decoded, target, synthetic, ..Found::default() });
            }
        }
    }
}

impl Found {
    fn describe(&mut self, series: Series) -> Result<(), Error> {
        let non_empty = |prefix: &str| Some(prefix.to_owned()).filter(|prefix| !prefix.is_empty());
        match series {
            Series::Rocprofv3 { prefix, dispatch, agent } => {
                self.origin.process = non_empty(&prefix);
                self.origin.dispatch = Some(dispatch);
                self.origin.agent = Some(agent);
            }
            Series::Rocprofv2 { kernel, version } => {
                let path = self.origin.path.join(format!("{kernel}_v{version}_kernel.txt"));
                self.origin.dispatch = Some(version);
                self.kernel = Some(kernel);
                if path.exists() {
                    self.add_kernel_file(&rocprofv2::parse(&text::read(&path)?));
                }
            }
            Series::Engines { prefix } => {
                self.origin.process = non_empty(prefix.trim_end_matches(['_', '-', '.']))
            }
            Series::Single { name } => self.origin.path.push(name),
        }
        Ok(())
    }

    fn add_kernel_file(&mut self, file: &rocprofv2::KernelFile<'_>) {
        self.origin.dispatch = file.dispatch.or(self.origin.dispatch);
        self.origin.agent = file.agent;
        self.kernel = file.symbol.map(str::to_owned).or(self.kernel.take());
        let paths = file.code_objects.iter().map(|&(id, name)| (id, self.origin.path.join(name)));
        self.code_by_id
            .extend(paths.filter(|(_, path)| path.exists()).map(|(id, path)| (id, Extent::file(path))));
    }
}

fn file_name(path: &Path) -> Cow<'_, str> {
    path.file_name().unwrap_or_default().to_string_lossy()
}
