//! What wavetap needs besides a GPU: its plug-in, a disassembler, and core files.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::{env, fs, iter};

use wavetap_core::Target;
use wavetap_disasm::{Disassembler, LIBRARY_VARIABLE};

use super::probe::Gpu;
use super::{Check, Topic};
use crate::catch::CoreSettings;
use crate::{Error, Plugin, Plugins};

/// What a machine without a GPU is likely to be asked to read.
const COMMON_TARGETS: &[&str] = &["gfx90a", "gfx942", "gfx950", "gfx1100", "gfx1201"];

pub fn system(root: &Path) -> Check {
    let read = |file| fs::read_to_string(root.join(file)).ok().map(|text| text.trim().to_owned());
    let kernel = read("proc/sys/kernel/osrelease").map(|release| format!("Linux {release}"));
    // Only AMD's own packaging of the driver has a version.
    let driver = read("sys/module/amdgpu/version").map(|version| format!("amdgpu {version}"));
    let ours = format!("wavetap {} on {}", env!("CARGO_PKG_VERSION"), env::consts::ARCH);
    Topic::System.ok(Vec::from_iter([ours].into_iter().chain(kernel).chain(driver)).join(", "))
}

pub fn plugin(plugins: &Plugins) -> Check {
    match plugins.path(Plugin::HsaTool) {
        Ok(path) => Topic::Plugin.ok(path.display().to_string()),
        Err(error @ Error::MissingPlugin { .. }) => Topic::Plugin.failed(
            error.to_string(),
            "`cargo install --path` or `--git` embeds it; otherwise set WAVETAP_PLUGIN_DIR",
        ),
        Err(error) => Topic::Plugin
            .failed(error.to_string(), "set XDG_CACHE_HOME to a folder of your own where code may run"),
    }
}

/// One check for each library in use.
pub fn disassemblers(gpus: &[Gpu]) -> Vec<Check> {
    let mut wanted: BTreeSet<Target> = targets(gpus).collect();
    if wanted.is_empty() {
        wanted.extend(COMMON_TARGETS.iter().filter_map(|name| name.parse::<Target>().ok()));
    }
    let mut by_library = BTreeMap::<_, Vec<_>>::new();
    for target in wanted {
        by_library
            .entry(Disassembler::new(target).library().map(Path::to_owned))
            .or_default()
            .push(target.name());
    }
    let check = |(library, names): (Option<PathBuf>, Vec<_>)| match library {
        Some(library) => Topic::Disassembler.ok(format!("{} for {}", library.display(), names.join(", "))),
        None => Topic::Disassembler.warning(
            format!(
                "none for {}, so operands are shown as raw words; no figure depends on it",
                names.join(", ")
            ),
            format!("install a recent libLLVM or ROCm's comgr, or set {LIBRARY_VARIABLE} to the path of one"),
        ),
    };
    by_library.into_iter().map(check).collect()
}

pub fn core_files(settings: &CoreSettings, gpus: &[Gpu]) -> Vec<Check> {
    let mut warnings = Vec::new();
    for target in iter::once(None).chain(targets(gpus).map(Some)) {
        for obstacle in settings.obstacles(target) {
            let warning = Topic::Cores.warning(obstacle.problem, obstacle.remedy);
            if !warnings.contains(&warning) {
                warnings.push(warning);
            }
        }
    }
    if warnings.is_empty() {
        let pattern = &settings.pattern;
        return vec![Topic::Cores.ok(format!(
            "written under `wavetap catch` or after `ulimit -c unlimited`; core_pattern is {pattern:?}"
        ))];
    }
    warnings
}

fn targets(gpus: &[Gpu]) -> impl Iterator<Item = Target> {
    gpus.iter().filter_map(|gpu| gpu.name.parse().ok())
}

#[cfg(test)]
mod tests {
    use super::super::Status;
    use super::*;

    #[test]
    fn each_obstacle_to_core_files_is_named_once() {
        let gpu = |index| {
            let shape = wavetap_att::Gpu::usual("gfx1100".parse().unwrap()).unwrap().shape();
            Gpu { index, node: index, name: "gfx1100".into(), product: String::new(), firmware: 0, shape }
        };
        let statuses = |hard_limit, gpus: &[Gpu]| -> Vec<_> {
            let settings = CoreSettings { hard_limit, pattern: "core".into(), appends_pid: false };
            core_files(&settings, gpus).iter().map(|check| check.status).collect()
        };
        assert_eq!(statuses(None, &[]), [Status::Ok]);
        assert_eq!(statuses(Some(0), &[gpu(0), gpu(1)]), [Status::Warning; 2], "the limit, and gfx11");
    }
}
