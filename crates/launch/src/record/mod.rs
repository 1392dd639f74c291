//! `wavetap record`: runs a program so that each of its processes writes a capture folder.

mod outcome;
mod traced;

use std::path::{self, Path, PathBuf};
use std::time::Duration;
use std::{fs, io};

pub use outcome::{Failure, Folder, Outcome};
pub use traced::Traced;
pub use wavetap_capture::{Iterations, Pattern, Pinned, Selection};

use wavetap_att::Options;
use wavetap_capture::Request;

use crate::listing::Listing;
use crate::{Error, Plugin, Plugins, Program};

/// What to record.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Settings {
    /// The folder in which each process makes its own. Nothing already in it is touched.
    pub output: PathBuf,
    /// Which dispatches to trace.
    pub selection: Selection,
    /// How to trace them.
    pub options: Options,
    /// Whether untraced kernels are also kept from running beside a traced one.
    pub serialize_all: bool,
    /// How long to wait for a traced dispatch, if not as long as the plug-in would.
    pub timeout: Option<Duration>,
    /// Whether to record a SYCL runtime's events too. An AMD GPU is then optional.
    pub sycl: bool,
    /// Whether to leave the host events out.
    pub skip_events: bool,
    /// Whether nothing is traced until a [`trigger`](crate::trigger) or the program says so.
    pub paused: bool,
    /// Which parts of the options' place stay as they are, even if the driver says that it is fused off.
    pub pinned: Pinned,
}

impl Settings {
    /// Traces the first launch of each kernel, with the default options.
    pub fn new(output: impl Into<PathBuf>) -> Self {
        let (selection, options) = Default::default();
        Self {
            output: output.into(),
            selection,
            options,
            serialize_all: false,
            timeout: None,
            sycl: false,
            skip_events: false,
            paused: false,
            pinned: Pinned::default(),
        }
    }

    fn request(&self) -> io::Result<Request> {
        // The program may change its working folder.
        let mut request = Request::new(path::absolute(&self.output)?);
        request.selection = self.selection.clone();
        request.options = serde_json::to_value(&self.options)?;
        request.skip_events = self.skip_events;
        (request.paused, request.pinned) = (self.paused, self.pinned);
        request.serialize_all = self.serialize_all;
        request.timeout_ms = self.timeout.map(|timeout| timeout.as_millis().try_into().unwrap_or(u64::MAX));
        Ok(request)
    }
}

/// Runs the program to its end, and decodes what its processes wrote.
///
/// An error means that it never ran. [`Outcome::failure`] says whether the capture is what was asked for.
pub fn record(program: Program, settings: &Settings, plugins: &Plugins) -> Result<Outcome, Error> {
    record_with(program, settings, plugins, &wavetap_store::Options::default())
}

/// The same, with the options by which the folders are opened for their verdicts.
pub fn record_with(
    mut program: Program,
    settings: &Settings,
    plugins: &Plugins,
    opening: &wavetap_store::Options,
) -> Result<Outcome, Error> {
    program.load(plugins, Plugin::HsaTool)?;
    if settings.sycl {
        program.load(plugins, Plugin::XptiSubscriber)?;
    }
    let request = check_writable(&settings.output).and_then(|()| settings.request());
    let request = request.map_err(|cause| Error::Output { folder: settings.output.clone(), cause })?;
    program.command().envs(request.to_env());
    let earlier = Listing::of(&settings.output);
    Ok(Outcome::read(program.run()?, settings, &request.run, &earlier, opening))
}

/// Better found out now than after the program has run for an hour.
fn check_writable(folder: &Path) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    tempfile::tempfile_in(folder).map(drop)
}
