//! What `wavetap record` asks of the plug-ins.

use std::ffi::OsString;
use std::hash::{BuildHasher, RandomState};
use std::path::PathBuf;
use std::{env, process};

use serde::{Deserialize, Serialize};

use crate::{Error, Selection};

/// Apart from the rest, since a path need not be UTF-8.
const OUTPUT_VARIABLE: &str = "WAVETAP_OUTPUT";
const REQUEST_VARIABLE: &str = "WAVETAP_REQUEST";

/// What to capture and where to put it. It travels in the environment, so child processes inherit it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Request {
    /// The folder in which each process makes its own. It should be absolute.
    #[serde(skip)]
    pub output: PathBuf,
    /// Tells this run's folders from others in the same place.
    pub run: String,
    /// Which dispatches to trace.
    pub selection: Selection,
    /// The thread-trace options, in the form that `wavetap-att` reads.
    pub options: serde_json::Value,
    /// Whether untraced kernels are also kept from running beside a traced one.
    pub serialize_all: bool,
    /// How long to wait for a traced dispatch, in milliseconds, if not as long as the plug-in would.
    pub timeout_ms: Option<u64>,
    /// Whether to leave the host events out.
    pub skip_events: bool,
    /// Whether nothing is traced until a [`Trigger`](crate::Trigger) or the program says so.
    pub paused: bool,
    /// Which parts of the options' place stay as they are, even if the driver says that it is fused off.
    pub pinned: Pinned,
}

/// Which parts of the traced place the user has chosen. The others move if the GPU has no CU there.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Pinned {
    /// The mask of shader engines.
    pub engines: bool,
    /// The CU or WGP within them.
    pub cu: bool,
}

impl Request {
    /// A new run with the default selection.
    pub fn new(output: impl Into<PathBuf>) -> Self {
        let run = format!("{:016x}", RandomState::new().hash_one(process::id()));
        Self { output: output.into(), run, ..Self::default() }
    }

    /// The request that this process was started with, if any.
    pub fn from_env() -> Result<Option<Self>, Error> {
        let Some(output) = env::var_os(OUTPUT_VARIABLE) else { return Ok(None) };
        let Ok(json) = env::var(REQUEST_VARIABLE) else { return Ok(Some(Self::new(output))) };
        let request = serde_json::from_str(&json)
            .map_err(|error| Error::Request { variable: REQUEST_VARIABLE, problem: error.to_string() })?;
        Ok(Some(Self { output: output.into(), ..request }))
    }

    /// The environment variables that carry it.
    pub fn to_env(&self) -> [(&'static str, OsString); 2] {
        let json = serde_json::to_string(self).expect("a request holds only strings, numbers and JSON");
        [(OUTPUT_VARIABLE, self.output.clone().into()), (REQUEST_VARIABLE, json.into())]
    }
}
