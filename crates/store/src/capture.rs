use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

use crate::dispatch::Shared;
use crate::layout::Layout;
use crate::tree::Tree;
use crate::{Dispatch, Error, Extent, KernelPattern, Options};

/// Everything that was found under some paths.
#[derive(Debug)]
#[non_exhaustive]
pub struct Capture {
    /// The dispatches that were asked for, in the order of their [`Origin`](crate::Origin)s.
    pub dispatches: Vec<Dispatch>,
    /// The folders that hold host events. A capture may have these and no dispatches.
    pub host_folders: Vec<PathBuf>,
    /// Files and folders that could not be used, and that belong to no dispatch that could.
    pub problems: Vec<Error>,
    /// The event log of each of the `host_folders`, which can be read also if it lies in an archive.
    pub host_logs: Vec<Extent>,
    /// Archives that lie beside traces, and were not opened for that reason. Naming one opens it.
    pub unopened_archives: Vec<PathBuf>,
}

/// Why there is nothing to decode.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum OpenError {
    /// No file has the name of a trace.
    #[error("no thread traces in {}", list(.0.iter().map(|path| path.display())))]
    NothingFound(Vec<PathBuf>),
    /// All that was found is unusable, or a file in the [`Options`] is.
    #[error("{}", .0.iter().map(Error::to_string).collect::<Vec<_>>().join("\n"))]
    Unusable(Vec<Error>),
    /// [`Options::dispatches`] has a number that no dispatch has.
    #[error("there is no dispatch {wanted}; numbered dispatches in the capture: {}", list(present.iter()))]
    NoSuchDispatch {
        /// The number.
        wanted: u64,
        /// The numbers that there are.
        present: BTreeSet<u64>,
    },
    /// [`Options::kernel`] matches no kernel.
    #[error("no kernel matches \"{pattern}\"; kernels in the capture: {}", list(present.iter()))]
    NoSuchKernel {
        /// The pattern.
        pattern: KernelPattern,
        /// The kernels that there are.
        present: BTreeSet<String>,
    },
}

fn list(items: impl ExactSizeIterator<Item = impl ToString>) -> String {
    const SHOWN: usize = 20;
    let count = items.len();
    let shown = items.take(SHOWN).map(|item| item.to_string()).collect::<Vec<_>>().join(", ");
    match count {
        0 => "none".to_owned(),
        1..=SHOWN => shown,
        _ => format!("{shown} and {} more", count - SHOWN),
    }
}

impl Capture {
    /// Finds the dispatches in these files, and in these folders and archives at any depth. Of a trace it reads only the
    /// header, unless [`Options::kernel`] makes it look for the kernel.
    pub fn open(paths: &[PathBuf], options: &Options) -> Result<Self, OpenError> {
        let mut tree = Tree::default();
        let shared = Arc::new(Shared::new(options, &mut tree).map_err(OpenError::Unusable)?);
        let Layout { dispatches: mut found, host_logs, unopened_archives, mut problems } =
            Layout::find(paths, &mut tree);
        let numbers: BTreeSet<u64> = found.iter().filter_map(|found| found.origin.dispatch).collect();
        if !options.dispatches.is_empty() {
            found.retain(|found| {
                found.origin.dispatch.is_some_and(|number| options.dispatches.contains(&number))
            });
        }

        let opened: Vec<_> = found.into_par_iter().map(|found| Dispatch::open(found, &shared)).collect();
        let mut dispatches = Vec::new();
        for dispatch in opened {
            match dispatch {
                Ok(dispatch) => dispatches.push(dispatch),
                Err(errors) => problems.extend(errors),
            }
        }

        let is_empty = dispatches.is_empty() && host_logs.is_empty();
        if is_empty && !problems.is_empty() {
            return Err(OpenError::Unusable(problems));
        }
        if let Some(&wanted) = options.dispatches.iter().find(|wanted| !numbers.contains(wanted)) {
            return Err(OpenError::NoSuchDispatch { wanted, present: numbers });
        }
        if is_empty {
            return Err(OpenError::NothingFound(paths.to_vec()));
        }
        if let Some(pattern) = &options.kernel {
            dispatches = running(pattern, dispatches)?;
        }
        let size = dispatches.iter().map(Dispatch::size).sum();
        dispatches.iter_mut().for_each(|dispatch| dispatch.share_threads(size));
        let host_folders =
            host_logs.iter().filter_map(|log| log.path().parent()).map(Path::to_owned).collect();
        Ok(Self { dispatches, host_folders, problems, host_logs, unopened_archives })
    }

    /// The bytes that decoding every dispatch once will read.
    pub fn size(&self) -> u64 {
        self.dispatches.iter().map(Dispatch::size).sum()
    }
}

fn running(pattern: &KernelPattern, dispatches: Vec<Dispatch>) -> Result<Vec<Dispatch>, OpenError> {
    let (chosen, others): (Vec<_>, Vec<_>) =
        dispatches.into_par_iter().partition_map(|dispatch| match dispatch.look_for(pattern) {
            Ok(()) => rayon::iter::Either::Left(dispatch),
            Err(other_kernels) => rayon::iter::Either::Right(other_kernels),
        });
    if chosen.is_empty() {
        let present = others.into_iter().flatten().collect();
        return Err(OpenError::NoSuchKernel { pattern: pattern.clone(), present });
    }
    Ok(chosen)
}
