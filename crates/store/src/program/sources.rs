//! The source files that a capture carries with it.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};

#[derive(Clone, Debug, Default)]
pub(crate) struct SourceCopies {
    /// The copies in a decoded directory, by the paths of their originals.
    pub listed: BTreeMap<String, PathBuf>,
    /// The capture's folder, where a file that was compiled under a relative path may lie.
    pub folder: Option<PathBuf>,
}

impl SourceCopies {
    pub fn find(&self, original: &str) -> Option<PathBuf> {
        let stays_inside = |part| matches!(part, Component::CurDir | Component::Normal(_));
        let beside = || {
            let folder =
                self.folder.as_ref().filter(|_| Path::new(original).components().all(stays_inside))?;
            Some(folder.join(original)).filter(|file| file.is_file())
        };
        self.listed.get(original).cloned().or_else(beside)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_path_within_the_capture_is_found_there() {
        let root = tempfile::tempdir().unwrap();
        let folder = root.path().join("run");
        let [inside, outside] = [folder.join("k.hip"), root.path().join("other.hip")];
        std::fs::create_dir(&folder).unwrap();
        [&inside, &outside].into_iter().for_each(|file| std::fs::write(file, "").unwrap());
        let copies = SourceCopies { folder: Some(folder), ..SourceCopies::default() };
        let found = ["./k.hip", "absent.hip", "../other.hip", outside.to_str().unwrap()]
            .map(|path| copies.find(path));
        assert_eq!(found, [Some(inside), None, None, None]);
    }
}
