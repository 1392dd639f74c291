//! What wavetap needs besides a GPU: its plug-in, a disassembler, and core files.

use std::collections::BTreeSet;
use std::path::Path;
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

/// One check for each different outcome.
pub fn disassemblers(gpus: &[Gpu]) -> Vec<Check> {
    let mut wanted: BTreeSet<Target> = targets(gpus).collect();
    if wanted.is_empty() {
        wanted.extend(COMMON_TARGETS.iter().filter_map(|name| name.parse::<Target>().ok()));
    }
    let names = Vec::from_iter(wanted.iter().map(|target| target.name())).join(", ");
    let check = |&target| disassembler(&Disassembler::new(target), &names);
    let mut checks: Vec<_> = wanted.iter().map(check).collect();
    checks.dedup();
    checks
}

fn disassembler(disassembler: &Disassembler, gpus: &str) -> Check {
    let unset = format!("unset {LIBRARY_VARIABLE}");
    match (disassembler.problem(), disassembler.library()) {
        (Some(problem), _) => Topic::Disassembler
            .warning(problem.to_string(), format!("{unset}, or name a recent libLLVM or comgr")),
        (None, Some(library)) => Topic::Disassembler.ok(library.display().to_string()),
        (None, None) if disassembler.has_operands() => Topic::Disassembler.ok("built in".to_owned()),
        (None, None) => Topic::Disassembler.warning(
            format!("none for {gpus}, so operands are shown as raw words; no figure depends on it"),
            unset,
        ),
    }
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
