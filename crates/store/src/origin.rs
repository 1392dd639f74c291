use std::fmt;
use std::path::PathBuf;

use serde::{Serialize, Serializer};

/// Where a dispatch came from, as far as its files say.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Origin {
    /// The folder of its files, or the file itself if that holds the whole dispatch.
    #[serde(serialize_with = "lossy")]
    #[cfg_attr(feature = "schema", schemars(with = "String"))]
    pub path: PathBuf,
    /// The prefix of its file names, which is the process id unless the user chose another.
    pub process: Option<String>,
    /// Its number among the dispatches of the process.
    pub dispatch: Option<u64>,
    /// The handle of the GPU that ran it.
    pub agent: Option<u64>,
}

fn lossy<S: Serializer>(path: &std::path::Path, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(&path.display())
}

impl fmt::Display for Origin {
    /// Such as `dispatch 5, agent 26423, process 382 in runs/a`.
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parts = [
            self.dispatch.map(|dispatch| format!("dispatch {dispatch}")),
            self.agent.map(|agent| format!("agent {agent}")),
            self.process.as_ref().map(|process| format!("process {process}")),
        ];
        let parts: Vec<String> = parts.into_iter().flatten().collect();
        if !parts.is_empty() {
            write!(formatter, "{} in ", parts.join(", "))?;
        }
        self.path.display().fmt(formatter)
    }
}
