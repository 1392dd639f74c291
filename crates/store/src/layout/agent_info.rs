//! rocprofv3's `<prefix>_agent_info.csv`, the only place where decoded output has the exact GPU.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use wavetap_core::Target;

use crate::text;

/// The GPU that the tables in `folder` name, if they name just one kind.
pub(super) fn only_gpu(folder: &Path) -> Option<Target> {
    let paths = fs::read_dir(folder).ok()?.flatten().map(|entry| entry.path());
    let tables = paths.filter(|path| super::file_name(path).ends_with("agent_info.csv"));
    let mut gpus = BTreeSet::new();
    for table in tables.filter_map(|path| text::read(&path).ok()) {
        gpus.extend(
            table
                .split([',', '\n'])
                .filter_map(|field| field.trim().trim_matches('"').parse::<Target>().ok()),
        );
    }
    gpus.pop_first().filter(|_| gpus.is_empty())
}
