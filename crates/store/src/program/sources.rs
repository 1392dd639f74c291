//! The source files that a capture carries with it.

use std::path::{Component, Path};

use serde_json::Value;

use crate::tree::Folder;
use crate::{Extent, text};

#[derive(Clone, Debug, Default)]
pub(crate) struct SourceCopies {
    /// The capture's folder, where a file that was compiled under a relative path may lie.
    folder: Option<Folder>,
    /// A decoded directory, whose `snapshots.json` lists copies by the paths of their originals.
    decoded: Option<Folder>,
}

impl SourceCopies {
    pub fn new(folder: Option<Folder>, decoded: Option<Folder>) -> Self {
        Self { folder, decoded }
    }

    pub fn find(&self, original: &str) -> Option<Extent> {
        let stays_inside = |part| matches!(part, Component::CurDir | Component::Normal(_));
        let beside = || {
            let folder =
                self.folder.as_ref().filter(|_| Path::new(original).components().all(stays_inside))?;
            folder.file(original).filter(|file| file.member().is_some() || file.path().is_file())
        };
        let found = self.listed(original).or_else(beside);
        tracing::debug!(found = ?found.as_ref().map(Extent::path), "looked in the capture for {original}");
        found
    }

    /// Without its list, a source is still looked for where it was compiled.
    fn listed(&self, original: &str) -> Option<Extent> {
        let decoded = self.decoded.as_ref()?;
        let list = text::read_json(&decoded.file("snapshots.json")?);
        let list: Value = list.inspect_err(|error| tracing::debug!("{error}")).ok()?;
        decoded.file(Path::new(name_of_copy(&list, "", original)?).file_name()?)
    }
}

/// `tree` nests by path component. Its depth is bounded by the JSON parser's.
fn name_of_copy<'a>(tree: &'a Value, path: &str, original: &str) -> Option<&'a str> {
    if path == original {
        return tree.as_str();
    }
    let separator = if path.is_empty() || path.ends_with('/') { "" } else { "/" };
    tree.as_object()?.iter().find_map(|(component, subtree)| {
        let path = format!("{path}{separator}{component}");
        original.starts_with(&path).then(|| name_of_copy(subtree, &path, original))?
    })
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
        let copies = SourceCopies::new(Some(Folder::on_disk(folder)), None);
        let found = ["./k.hip", "absent.hip", "../other.hip", outside.to_str().unwrap()]
            .map(|path| copies.find(path));
        assert_eq!(found, [Some(Extent::file(inside)), None, None, None]);
    }
}
