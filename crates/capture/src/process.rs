//! The first line of a manifest: which process wrote it, and why.

use std::time::SystemTime;
use std::{env, fs, process};

use serde::{Deserialize, Serialize};

use crate::{Request, SCHEMA, Selection};

/// Where launchers put a process's rank. torchrun's comes first, as it runs inside the others.
const RANK_VARIABLES: [&str; 6] =
    ["RANK", "OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK", "MV2_COMM_WORLD_RANK", "SLURM_PROCID"];

/// The plug-in that wrote a folder.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Tool {
    /// The HSA tool, which takes thread traces.
    Hsa,
    /// The XPTI subscriber, which hears a SYCL runtime.
    Sycl,
    /// A plug-in of a later version.
    #[serde(other)]
    Unknown,
}

/// The process that a folder belongs to.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Process {
    /// The version of the folder's format.
    pub schema: u32,
    /// The version of wavetap that wrote it.
    pub wavetap: String,
    /// The same for all processes under one `wavetap record`.
    pub run: String,
    /// The plug-in that wrote it.
    pub tool: Tool,
    /// The machine.
    pub host: String,
    /// The process id.
    pub pid: u32,
    /// Its rank under MPI, Slurm or torchrun.
    pub rank: Option<u32>,
    /// The program and its arguments.
    pub command: Vec<String>,
    /// When the folder was made, in seconds since 1970.
    pub started_unix: u64,
    /// Which dispatches were asked for.
    pub selection: Selection,
    /// The thread-trace options.
    pub options: serde_json::Value,
    /// Whether it was started paused, and so listens for a [`Trigger`](crate::Trigger).
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub paused: bool,
}

impl Process {
    pub(crate) fn current(request: &Request, tool: Tool) -> Self {
        Self {
            schema: SCHEMA,
            wavetap: env!("CARGO_PKG_VERSION").to_owned(),
            run: request.run.clone(),
            tool,
            host: host_name(),
            pid: process::id(),
            rank: RANK_VARIABLES.iter().find_map(|name| env::var(name).ok()?.parse().ok()),
            command: env::args_os().map(|argument| argument.to_string_lossy().into_owned()).collect(),
            started_unix: SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs(),
            selection: request.selection.clone(),
            options: request.options.clone(),
            paused: request.paused && tool == Tool::Hsa,
        }
    }

    /// `[rankN_]HOST_PID[_sycl]`
    pub(crate) fn folder_name(&self) -> String {
        let rank = self.rank.map(|rank| format!("rank{rank}_")).unwrap_or_default();
        let host: String = self.host.chars().take_while(|&c| c.is_ascii_alphanumeric() || c == '-').collect();
        let tool = if self.tool == Tool::Sycl { "_sycl" } else { "" };
        format!("{rank}{host}_{}{tool}", self.pid)
    }
}

pub(crate) fn host_name() -> String {
    let name = fs::read_to_string("/proc/sys/kernel/hostname").or_else(|_| env::var("HOSTNAME"));
    name.map_or_else(|_| "localhost".to_owned(), |name| name.trim().to_owned())
}
