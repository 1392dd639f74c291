//! What the name of a core file tells.

use std::path::Path;

/// Linux gives out no higher process id, so a larger number in a name is a time.
const LARGEST_PID: u32 = 1 << 22;
const BOOT_ID_DIGITS: usize = 32;

/// A file's name without `.gz` or `.zst`.
pub(super) fn plain(path: &Path) -> String {
    wavetap_unpack::plain_name(path).file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// The process id in one of the names that the runtime and systemd give.
pub(super) fn pid(name: &str) -> Option<u32> {
    let parts: Vec<_> = name.split('.').collect();
    let after_boot_id = || {
        let is_boot_id =
            |part: &str| part.len() == BOOT_ID_DIGITS && part.bytes().all(|it| it.is_ascii_hexdigit());
        parts.windows(2).find(|pair| is_boot_id(pair[0])).map(|pair| pair[1])
    };
    let digits = match parts[..] {
        ["gpucore", pid] | ["gpucore" | "core", pid, "gpu"] => pid,
        // core.PROGRAM.USER.BOOT.PID.TIME
        ["core", ..] => after_boot_id()?,
        _ => return None,
    };
    digits.parse().ok().filter(|&pid| pid <= LARGEST_PID)
}

/// The numbers in a name, any of which may be the process id.
pub(super) fn numbers(name: &str) -> Vec<u32> {
    name.split(|letter: char| !letter.is_ascii_alphanumeric()).flat_map(str::parse).collect()
}

/// Whether it is named as cores are.
pub(super) fn suggests_a_core(name: &str) -> bool {
    name.split(['.', '-', '_']).any(|part| matches!(part, "core" | "gpucore" | "gpu"))
}

#[cfg(test)]
mod tests {
    use super::pid;

    #[test]
    fn only_known_forms_give_a_process_id() {
        let systemd = "core.python3.12.1000.0123456789abcdef0123456789abcdef.4104.1766738000000000";
        for name in ["gpucore.4104", "gpucore.4104.gpu", "core.4104.gpu", systemd] {
            assert_eq!(pid(name), Some(4104), "{name}");
        }
        for name in ["core.gpu", "core.app.9.gpu", "core.1766738000.gpu", "dump.4104"] {
            assert_eq!(pid(name), None, "{name}");
        }
    }
}
