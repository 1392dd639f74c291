//! rocprofv3's `<prefix>_agent_info.csv`, the only place where decoded output has the exact GPU.

use std::collections::BTreeSet;

use wavetap_core::Target;

use super::names;
use crate::text;
use crate::tree::Folder;

/// The GPU that the tables in `folder` name, if they name just one kind. A result does without it.
pub(super) fn only_gpu(folder: &Folder) -> Option<Target> {
    let files =
        folder.children().inspect_err(|error| tracing::debug!("no agent_info.csv: {error}")).ok()?.files;
    let mut gpus = BTreeSet::new();
    for file in files.iter().filter(|file| names::of(file.path()).ends_with("agent_info.csv")) {
        let table = text::read(file).inspect_err(|error| tracing::debug!("{error}")).unwrap_or_default();
        let fields = table.split([',', ';', '\t', '\n']);
        gpus.extend(fields.filter_map(|field| field.trim().trim_matches('"').parse::<Target>().ok()));
    }
    tracing::debug!("the agent_info.csv files in {} name {gpus:?}", folder.path().display());
    gpus.pop_first().filter(|_| gpus.is_empty())
}
