//! Whether core files can be written, and where they went.

use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, SystemTime};
use std::{fs, io};

use wavetap_capture::fault::{CorePolicy, Fault};
use wavetap_core::{Generation, Target};
use wavetap_crash::catch::{CoreFiles, Obstacle};

use super::core_pattern;

/// The runtime never overwrites a core, and in containers process ids repeat, so the time is in the name.
pub(super) const GPU_CORE_PATTERN: &str = "gpucore.%p.%t";
const PLAIN_PATTERN: &str = "`sudo sysctl kernel.core_pattern=core.%p` writes it beside the GPU core";
/// File times come from a coarser clock than ours, or from a file server's.
const CLOCK_SLACK: Duration = Duration::from_secs(2);

/// What this machine does with the core file of a process that is started from here.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct CoreSettings {
    /// The most bytes that `catch` can allow a core file, if there is a limit.
    pub hard_limit: Option<u64>,
    /// Linux's `core_pattern`.
    pub pattern: String,
    /// Linux's `core_uses_pid`.
    pub appends_pid: bool,
}

impl CoreSettings {
    /// The present settings. One that cannot be read is taken to be Linux's default.
    pub fn read() -> Self {
        let kernel = |name| {
            let setting = fs::read_to_string(Path::new("/proc/sys/kernel").join(name));
            setting.inspect_err(|error| tracing::debug!(name, %error, "taking Linux's default"))
        };
        Self {
            hard_limit: limits()
                .ok()
                .map(|limits| limits.rlim_max)
                .filter(|&limit| limit != libc::RLIM_INFINITY),
            pattern: kernel("core_pattern").map_or("core".into(), |text| text.trim_end_matches('\n').into()),
            appends_pid: kernel("core_uses_pid").is_ok_and(|text| text.trim() != "0"),
        }
    }

    /// What would keep `catch` from getting both core files whole, for a fault on this GPU.
    pub fn obstacles(&self, target: Option<Target>) -> Vec<Obstacle> {
        [self.limit_obstacle(), self.pattern_obstacle(), target.and_then(chip_obstacle)]
            .into_iter()
            .flatten()
            .collect()
    }

    /// The core files that a fault left, in a program that was `started` then.
    pub(super) fn find(&self, fault: &Fault, started: SystemTime, others_faulted: bool) -> CoreFiles {
        let named_by = |pattern: &str, appends_pid| {
            core_pattern::candidates(pattern, appends_pid, fault.pid, Path::new(&fault.directory))
        };
        let gpu_cores =
            self.gpu_patterns(&fault.cores).into_iter().flat_map(|pattern| named_by(&pattern, false));
        // On a trap it is written before the plug-in hears of it.
        let gpu = newest_core(gpu_cores, started);
        let host_cores =
            self.handler().map_or_else(|| named_by(&self.pattern, self.appends_pid), |_| Vec::new());
        let host = newest_core(host_cores.into_iter().filter(|path| Some(path) != gpu.as_ref()), fault.time);

        let target = fault.gpu.as_ref().map(|gpu| gpu.target);
        let mut obstacles = self.obstacles(target.filter(|_| gpu.is_none()));
        obstacles.extend(policy_obstacle(&fault.cores, gpu.is_some()));
        if others_faulted
            && host.is_some()
            && !core_pattern::tells_processes_apart(&self.pattern, self.appends_pid)
        {
            let problem = format!(
                "core_pattern is {:?}, so the processes overwrite each other's host core",
                self.pattern
            );
            obstacles.push(obstacle(problem, PLAIN_PATTERN));
        }
        if obstacles.is_empty() && (host.is_none() || gpu.is_none()) {
            let problem = "a core file is missing, although the limit and core_pattern allow it";
            let remedy = format!(
                "check that the program lets the runtime abort it, and that {} is writable and has room",
                fault.directory
            );
            obstacles.push(obstacle(problem, remedy));
        }
        let mut files = CoreFiles::default();
        (files.host, files.gpu, files.obstacles) = (host, gpu, obstacles);
        files
    }

    /// Every name that some runtime gives the GPU core. None heeds `core_uses_pid`.
    fn gpu_patterns(&self, policy: &CorePolicy) -> Vec<String> {
        let after_the_hosts = self.handler().is_none().then(|| format!("{}.gpu", self.pattern));
        let chosen = policy.pattern.clone().filter(|pattern| !pattern.starts_with('|'));
        // Before ROCm 7.2, and then where `core_pattern` is empty or a container's cannot be run.
        let fixed = ["gpucore.%p", "gpucore.%p.gpu"].map(str::to_owned);
        chosen.into_iter().chain(after_the_hosts).chain(fixed).collect()
    }

    /// The program or socket that takes core files in place of a file.
    fn handler(&self) -> Option<&str> {
        Some(self.pattern.strip_prefix(['|', '@'])?.split_whitespace().next().unwrap_or_default())
    }

    fn limit_obstacle(&self) -> Option<Obstacle> {
        let problem = match self.hard_limit? {
            0 => "the hard limit on core files is 0, so none is written".into(),
            bytes => format!("the hard limit on core files is {bytes} bytes, so larger ones are cut off"),
        };
        Some(obstacle(
            problem,
            "raise `core` in /etc/security/limits.conf, or give Docker `--ulimit core=-1`",
        ))
    }

    fn pattern_obstacle(&self) -> Option<Obstacle> {
        if self.pattern.is_empty() && !self.appends_pid {
            return Some(obstacle("core_pattern is empty, so no host core is written", PLAIN_PATTERN));
        }
        let handler = self.handler()?;
        let remedy = match handler {
            _ if handler.contains("systemd") => {
                format!("`coredumpctl dump PID -o core` fetches it, or {PLAIN_PATTERN}")
            }
            _ if handler.contains("apport") => {
                format!("look in /var/lib/apport/coredump, or {PLAIN_PATTERN}")
            }
            _ => PLAIN_PATTERN.into(),
        };
        Some(obstacle(format!("core_pattern hands the host core to {handler}"), remedy))
    }
}

fn chip_obstacle(target: Target) -> Option<Obstacle> {
    let problem = match (target.generation(), target.version()) {
        (Generation::Gfx11, (_, 5, _)) => {
            format!("up to ROCm 7.2, the runtime writes no GPU core on gfx11 GPUs such as {target}")
        }
        (Generation::Gfx11, _) => format!("the runtime writes no GPU core on gfx11.0 GPUs such as {target}"),
        _ => return None,
    };
    Some(obstacle(problem, "to see the waves, run the program under rocgdb or on another GPU"))
}

/// What the program's own variables have done to its GPU core.
fn policy_obstacle(policy: &CorePolicy, is_found: bool) -> Option<Obstacle> {
    let variable = CorePolicy::PATTERN_VARIABLE;
    let problem = match (is_found, policy.pattern.as_deref()) {
        (true, _) if policy.is_lightweight => {
            "HSA_ENABLE_LIGHTWEIGHT_COREDUMP keeps the program's buffers out of the GPU core".to_owned()
        }
        (false, _) if policy.is_disabled => {
            "HSA_DISABLE_COREDUMP_ON_EXCEPTION forbids the GPU core".to_owned()
        }
        (false, Some(pattern)) if pattern.starts_with('|') => {
            format!("{variable} hands the GPU core to a program")
        }
        (false, Some(pattern)) if pattern != GPU_CORE_PATTERN => {
            format!("{variable} is {pattern:?}, but the runtime neither overwrites a file nor makes a folder")
        }
        _ => return None,
    };
    Some(obstacle(problem, "unset it"))
}

/// Whether this process's own limit allows core files.
pub(super) fn are_allowed() -> bool {
    limits().is_ok_and(|limits| limits.rlim_cur != 0)
}

/// Has a command raise its soft limit on core files to the hard one, or lower it to 0.
pub(super) fn limit(command: &mut Command, allows_cores: bool) {
    let set_limit = move || {
        let mut limits = limits()?;
        limits.rlim_cur = if allows_cores { limits.rlim_max } else { 0 };
        // SAFETY: the structure is valid.
        if unsafe { libc::setrlimit(libc::RLIMIT_CORE, &limits) } == 0 {
            Ok(())
        } else {
            Err(io::Error::last_os_error())
        }
    };
    // SAFETY: the closure only makes system calls, as is required between fork and exec.
    unsafe { command.pre_exec(set_limit) };
}

fn limits() -> io::Result<libc::rlimit> {
    let mut limits = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
    // SAFETY: the structure is valid.
    if unsafe { libc::getrlimit(libc::RLIMIT_CORE, &mut limits) } == 0 {
        Ok(limits)
    } else {
        Err(io::Error::last_os_error())
    }
}

/// Older files are those of earlier crashes.
fn newest_core(paths: impl IntoIterator<Item = PathBuf>, since: SystemTime) -> Option<PathBuf> {
    let paths = paths.into_iter().inspect(|path| tracing::debug!(?path, "may be a core file of this fault"));
    let dated = paths.filter_map(|path| Some((path.metadata().ok()?.modified().ok()?, path)));
    let fresh =
        dated.filter(|(written, path)| *written + CLOCK_SLACK >= since && wavetap_dbgapi::is_core_file(path));
    fresh.max().map(|(_, path)| path)
}

fn obstacle(problem: impl Into<String>, remedy: impl Into<String>) -> Obstacle {
    Obstacle { problem: problem.into(), remedy: remedy.into() }
}

#[cfg(test)]
mod tests {
    use wavetap_capture::fault::Cause;

    use super::*;

    fn settings(hard_limit: Option<u64>, pattern: &str) -> CoreSettings {
        CoreSettings { hard_limit, pattern: pattern.into(), appends_pid: false }
    }

    fn write_core(path: &Path, age: Duration) {
        let (kind, machine, program_header_size) = (16, 18, 54);
        let mut header = [0; 64];
        header[..7].copy_from_slice(b"\x7fELF\x02\x01\x01");
        header[kind] = 4;
        header[machine] = if path.ends_with("core") { 62 } else { 224 };
        header[program_header_size] = 56;
        fs::write(path, header).unwrap();
        fs::File::options().write(true).open(path).unwrap().set_modified(SystemTime::now() - age).unwrap();
    }

    #[test]
    fn each_obstacle_is_named_with_its_remedy() {
        let told = |settings: CoreSettings, gpu: &str| {
            let obstacles = settings.obstacles(gpu.parse().ok()).into_iter();
            obstacles.map(|obstacle| format!("{}; {}", obstacle.problem, obstacle.remedy)).collect::<String>()
        };
        assert_eq!(told(settings(None, "core"), "gfx942"), "");
        assert!(told(settings(Some(0), "core"), "gfx942").contains("hard limit on core files is 0"));
        assert!(told(settings(Some(4096), "core"), "gfx942").contains("cut off"));
        assert!(
            told(settings(None, "|/usr/lib/systemd/systemd-coredump %P"), "gfx942").contains("coredumpctl")
        );
        assert!(told(settings(None, "|/usr/share/apport/apport -p%p"), "gfx942").contains("/var/lib/apport"));
        assert!(told(settings(None, ""), "gfx942").contains("core_pattern is empty"));
        assert!(told(settings(None, "core"), "gfx1151").contains("no GPU core on gfx11"));
    }

    #[test]
    fn a_gpu_core_is_found_under_every_naming() {
        let piped = "|/usr/share/apport/apport";
        let namings = [
            ("core", None, "gpucore.42"),
            ("core", None, "core.gpu"),
            ("core.%e.%p", None, "core.python3.42.gpu"),
            (piped, None, "gpucore.42.gpu"),
            (piped, Some(GPU_CORE_PATTERN), "gpucore.42.1700000000"),
            ("core", Some("mine-%p"), "mine-42"),
        ];
        for (pattern, chosen, name) in namings {
            let folder = tempfile::tempdir().unwrap();
            let mut fault = Fault::new(None, Cause::Reset { causes: 1 });
            (fault.pid, fault.directory) = (42, folder.path().to_str().unwrap().into());
            fault.cores.pattern = chosen.map(str::to_owned);
            write_core(&folder.path().join(name), Duration::ZERO);
            let settings = CoreSettings { appends_pid: true, ..settings(None, pattern) };
            assert_eq!(settings.find(&fault, fault.time, false).gpu, Some(folder.path().join(name)));
        }
    }

    #[test]
    fn only_the_cores_of_this_fault_are_found() {
        let folder = tempfile::tempdir().unwrap();
        let mut fault = Fault::new(None, Cause::Reset { causes: 1 });
        (fault.pid, fault.directory) = (42, folder.path().to_str().unwrap().into());
        let (host, gpu) = (folder.path().join("core"), folder.path().join("gpucore.42"));
        write_core(&host, Duration::from_secs(3600));
        write_core(&gpu, Duration::ZERO);
        let found = settings(None, "core").find(&fault, fault.time, false);
        assert_eq!((found.host, found.gpu.as_ref()), (None, Some(&gpu)));
        assert!(found.obstacles[0].problem.contains("a core file is missing"));

        write_core(&host, Duration::ZERO);
        let found = settings(None, "core").find(&fault, fault.time, false);
        assert_eq!((found.host, found.gpu, found.obstacles), (Some(host), Some(gpu), Vec::new()));
        assert!(
            settings(None, "core").find(&fault, fault.time, true).obstacles[0].problem.contains("overwrite")
        );
    }
}
