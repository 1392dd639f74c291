//! Finds dispatches in the folder layouts that profilers leave behind. It reads names, not traces.

mod agent_info;
mod names;
mod outputs;
mod recorded;
mod rocprofv2;
mod shelf;
mod walk;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use wavetap_capture::{EVENTS_FILE, MANIFEST_FILE};
use wavetap_core::{GpuAddress, Target};

use self::names::Series;
pub(crate) use self::names::has_name_of_code;
pub(crate) use self::shelf::NearbyCode;
use self::shelf::Shelf;
pub(crate) use self::walk::MAGIC_BYTES;
use self::walk::{Listed, Walk};
use crate::decoded::Output;
use crate::tree::{Folder, Node, Tree};
use crate::{Doubt, Error, Extent, Origin, SYNTHETIC_MARK, rgp, text};

/// The files of one dispatch.
#[derive(Debug, Default)]
pub(crate) struct Found {
    pub origin: Origin,
    /// The folder of its raw traces.
    pub folder: Option<Folder>,
    /// Raw traces, by shader engine.
    pub traces: Vec<(u32, Extent)>,
    /// How long a manifest says that each engine's trace is.
    pub trace_sizes: BTreeMap<u32, u64>,
    /// What a profiler made of them.
    pub decoded: Option<Output>,
    /// The name that a profiler gives that.
    pub decoded_name: Option<String>,
    pub nearby_code: Arc<NearbyCode>,
    /// Code that a file of the capture lists.
    pub code_by_id: BTreeMap<u64, Extent>,
    pub code_by_address: Vec<(GpuAddress, Extent)>,
    pub target: Option<Target>,
    /// The target stands for its whole family, so the user may know better.
    pub knows_only_family: bool,
    pub kernel: Option<String>,
    pub counter_names: Vec<String>,
    pub synthetic: bool,
    pub doubts: Vec<Doubt>,
}

#[derive(Debug, Default)]
pub(crate) struct Layout {
    pub dispatches: Vec<Found>,
    pub host_logs: Vec<Extent>,
    pub unopened_archives: Vec<PathBuf>,
    pub problems: Vec<Error>,
}

impl Layout {
    pub fn find(paths: &[PathBuf], tree: &mut Tree) -> Self {
        let mut walk = Walk::new(paths, tree);
        let mut layout = Self::default();
        layout.problems.extend(walk.problems.drain(..).chain(tree.problems.drain(..)));
        layout.unopened_archives = walk.archives.iter().map(|file| file.path().to_owned()).collect();
        walk.folders.values().for_each(|listed| layout.add_folder(listed, &walk));
        outputs::add(&mut layout.dispatches, &walk);
        if layout.dispatches.is_empty() {
            let samples =
                walk.pc_samples.iter().map(|file| Error::PcSampling { path: file.path().to_owned() });
            layout.problems.extend(samples);
        }
        layout.dispatches.sort_by(|left, right| left.origin.cmp(&right.origin));
        layout
    }

    fn add_folder(&mut self, listed: &Listed, walk: &Walk) {
        let first = self.dispatches.len();
        self.add_traces(listed, walk);
        if let Some(manifest) = listed.folder.file(MANIFEST_FILE) {
            self.problems.extend(recorded::describe(&manifest, listed, &mut self.dispatches[first..]));
            self.host_logs.extend(listed.folder.file(EVENTS_FILE).filter(|_| listed.is_whole));
        }
        listed.containers.iter().for_each(|container| self.add_container(container));
    }

    fn add_traces(&mut self, Listed { folder, traces, processes, .. }: &Listed, walk: &Walk) {
        let mut by_series = BTreeMap::<Series, Vec<(u32, Extent)>>::new();
        for trace in traces {
            let (series, engine) = names::trace(&names::of(trace.path()));
            by_series.entry(series).or_default().push((engine, trace.clone()));
        }
        if by_series.is_empty() {
            return;
        }
        let mut shelf = Shelf::new(walk.code_near(folder.path()));
        let synthetic = folder.file(SYNTHETIC_MARK).is_some();
        for (series, mut traces) in by_series {
            traces.sort();
            let origin = Origin { path: folder.path().to_owned(), ..Origin::default() };
            let mut found =
                Found { origin, folder: Some(folder.clone()), traces, synthetic, ..Found::default() };
            if let Err(problem) = found.describe(series, folder) {
                self.problems.push(problem);
            }
            found.nearby_code = shelf.code_of(&found.origin.process, processes);
            self.dispatches.push(found);
        }
    }

    fn add_container(&mut self, file: &Extent) {
        match rgp::read(file) {
            Ok(container) => self.dispatches.push(Found {
                origin: Origin { path: file.path().to_owned(), ..Origin::default() },
                traces: container.traces,
                code_by_address: container.code,
                target: container.target,
                knows_only_family: true,
                doubts: container.damage.iter().map(Doubt::from).collect(),
                ..Found::default()
            }),
            Err(problem) => self.problems.push(problem),
        }
    }
}

/// The files that may hold code in what the user gave as code: itself, or all in a folder or an archive.
pub(crate) fn code_files(path: &Path, tree: &mut Tree) -> Result<Vec<Extent>, Error> {
    match tree.find(path)? {
        Node::Folder(folder) => Walk::code_below(folder),
        Node::File(file) => file.stream().map(|_| vec![file]).map_err(Error::unreadable(path)),
    }
}

impl Found {
    fn describe(&mut self, series: Series, folder: &Folder) -> Result<(), Error> {
        let non_empty = |prefix: &str| Some(prefix.to_owned()).filter(|prefix| !prefix.is_empty());
        match series {
            Series::Rocprofv3 { prefix, dispatch, agent } => {
                self.origin.process = non_empty(&prefix);
                self.origin.dispatch = Some(dispatch);
                self.origin.agent = Some(agent);
                self.decoded_name = Some(names::decoded_folder_of(agent, dispatch));
            }
            Series::Rocprofv2 { kernel, version } => {
                let list = folder.file(format!("{kernel}_v{version}_kernel.txt"));
                self.decoded_name = Some(format!("{kernel}_v{version}_ui"));
                self.origin.dispatch = Some(version);
                self.kernel = Some(kernel);
                if let Some(list) = list {
                    self.add_kernel_file(&rocprofv2::parse(&text::read(&list)?), folder);
                }
            }
            Series::Engines { prefix } => {
                self.origin.process = non_empty(prefix.trim_end_matches(['_', '-', '.']))
            }
            Series::Single { .. } => self.origin.path = self.traces[0].1.path().to_owned(),
        }
        Ok(())
    }

    fn add_kernel_file(&mut self, file: &rocprofv2::KernelFile<'_>, folder: &Folder) {
        self.origin.dispatch = file.dispatch.or(self.origin.dispatch);
        self.origin.agent = file.agent;
        self.kernel = file.symbol.map(str::to_owned).or(self.kernel.take());
        self.code_by_id
            .extend(file.code_objects.iter().filter_map(|&(id, name)| Some((id, folder.file(name)?))));
    }
}
