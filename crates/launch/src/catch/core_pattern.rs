//! Finds the files that Linux's `core_pattern` can have named. See core(5).

use std::fs;
use std::path::{Path, PathBuf};

/// Stands for a specifier whose value is not known. A path cannot hold it.
const ANYTHING: char = '\0';

/// The existing files that `pattern` may stand for, for a process with this id and working directory.
pub(super) fn candidates(pattern: &str, appends_pid: bool, pid: u32, directory: &Path) -> Vec<PathBuf> {
    let expanded = expand(pattern, appends_pid, pid);
    let start = if expanded.starts_with('/') { Path::new("/") } else { directory };
    let components = expanded.split('/').filter(|component| !component.is_empty());
    components.fold(vec![start.to_owned()], |parents, component| {
        parents.iter().flat_map(|parent| children(parent, component)).collect()
    })
}

/// Whether different processes get different names.
pub(super) fn tells_processes_apart(pattern: &str, appends_pid: bool) -> bool {
    appends_pid || ["%p", "%P", "%i", "%I"].iter().any(|specifier| pattern.contains(specifier))
}

fn expand(pattern: &str, mut appends_pid: bool, pid: u32) -> String {
    let mut expanded = String::new();
    let mut characters = pattern.chars();
    while let Some(character) = characters.next() {
        match (character == '%').then(|| characters.next()) {
            None | Some(Some('%')) => expanded.push(character),
            Some(Some('p')) => {
                expanded += &pid.to_string();
                appends_pid = false;
            }
            Some(Some(_)) => expanded.push(ANYTHING),
            Some(None) => {}
        }
    }
    if appends_pid { format!("{expanded}.{pid}") } else { expanded }
}

fn children(parent: &Path, component: &str) -> Vec<PathBuf> {
    if !component.contains(ANYTHING) {
        return Vec::from_iter(Some(parent.join(component)).filter(|path| path.exists()));
    }
    let entries = fs::read_dir(parent).into_iter().flatten().flatten();
    let matching =
        entries.filter(|entry| entry.file_name().to_str().is_some_and(|name| matches(component, name)));
    matching.map(|entry| entry.path()).collect()
}

fn matches(component: &str, name: &str) -> bool {
    let mut literals = component.split(ANYTHING);
    let (first, last) = (literals.next().unwrap_or_default(), literals.next_back().unwrap_or_default());
    let middle = name.strip_prefix(first).and_then(|rest| rest.strip_suffix(last));
    middle.is_some_and(|middle| {
        literals.try_fold(middle, |rest, literal| Some(rest.split_once(literal)?.1)).is_some()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn known_specifiers_are_filled_in_and_others_match_anything() {
        let folder = tempfile::tempdir().unwrap();
        fs::create_dir(folder.path().join("node7")).unwrap();
        for name in ["core", "core.42", "core.app.42.1700", "core.app.421.1700", "node7/100%-42"] {
            fs::write(folder.path().join(name), "").unwrap();
        }
        let absolute = format!("{}/%h/100%%-%p", folder.path().display());
        for (pattern, appends_pid, expected) in [
            ("core", false, "core"),
            ("core", true, "core.42"),
            ("core.%p", true, "core.42"),
            ("core.%e.%p.%t", false, "core.app.42.1700"),
            (&absolute, false, "node7/100%-42"),
        ] {
            assert_eq!(candidates(pattern, appends_pid, 42, folder.path()), [folder.path().join(expected)]);
        }
        assert!(candidates("missing/%e", false, 42, folder.path()).is_empty());
    }
}
