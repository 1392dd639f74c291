use std::path::{Path, PathBuf};
use std::{env, fs};

use serde::Deserialize;

use crate::{present, read, skip};

/// So that a corpus that has lost a generation fails the tests, and does not pass them on what is left.
const LEAST_CASES: [(&str, usize); 4] = [("gfx9", 32), ("gfx11", 17), ("gfx12", 23), ("synthetic", 20)];

/// One capture of the restored corpus, as its `case.json` describes it.
#[derive(Clone, Debug, Deserialize)]
pub struct Case {
    /// Such as `gfx950/hipkittens-copy-d5`.
    #[serde(skip)]
    pub name: String,
    /// The case's folder.
    #[serde(skip)]
    pub folder: PathBuf,
    /// The GPU's name.
    pub arch: String,
    /// File names of the traces.
    #[serde(default)]
    pub traces: Vec<String>,
    /// The code objects.
    #[serde(default)]
    pub code_objects: Vec<CaseCode>,
    /// The file name of a container, which holds code and so is restored with the code objects.
    pub rgp: Option<String>,
}

/// A code object of a [`Case`].
#[derive(Clone, Debug, Deserialize)]
pub struct CaseCode {
    /// Its file name.
    pub file: String,
    /// The id that load markers give it.
    pub id: Option<u64>,
    /// Where it was loaded, for traces without markers.
    pub load_address: Option<u64>,
}

impl Case {
    /// Copies the capture alone into `folder`, without the expected and published results beside it.
    pub fn copy_to(&self, folder: &Path) {
        fs::create_dir_all(folder).expect("folder can be made");
        for file in self.traces.iter().chain(self.code_objects.iter().map(|code| &code.file)) {
            fs::copy(self.folder.join(file), folder.join(file)).expect("capture can be copied");
        }
    }
}

pub(crate) fn folder() -> PathBuf {
    let default = || env::home_dir().unwrap_or_default().join(".cache/wavetap/corpus");
    env::var_os("WAVETAP_CORPUS").map_or_else(default, PathBuf::from)
}

fn corpus() -> Option<PathBuf> {
    present(folder(), "corpus", "the corpus is not restored")
}

fn described(corpus: &Path, name: &str) -> Case {
    let folder = corpus.join(name);
    let description = serde_json::from_slice(&read(folder.join("case.json"))).expect("case.json is valid");
    Case { name: name.to_owned(), folder, ..description }
}

/// Names a skip if not.
fn has_its_code(case: &Case) -> bool {
    let mut files = case.code_objects.iter().map(|code| &code.file).chain(&case.rgp);
    let has_it = files.all(|file| case.folder.join(file).exists());
    if !has_it {
        skip("corpus", &format!("the code objects of {} are not restored", case.name));
    }
    has_it
}

/// The case of this name, or a named skip if it or one of its code objects is missing.
pub fn case(name: &str) -> Option<Case> {
    Some(described(&corpus()?, name)).filter(has_its_code)
}

/// Every complete case whose name starts with `prefix`; `"gfx"` gives all the real ones.
///
/// Each case that is left out is a named skip, so a test that gets none is never counted as passed.
pub fn cases(prefix: &str) -> Vec<Case> {
    cases_with_or_without_code(prefix).into_iter().filter(has_its_code).collect()
}

/// Every case whose name starts with `prefix`, for a test that needs only its traces.
pub fn cases_with_or_without_code(prefix: &str) -> Vec<Case> {
    let Some(corpus) = corpus() else { return Vec::new() };
    let children = |folder: &Path| fs::read_dir(folder).into_iter().flatten().flatten();
    let mut names: Vec<String> = children(&corpus)
        .flat_map(|group| children(&group.path()).map(move |case| (group.file_name(), case)))
        .filter(|(_, case)| case.path().join("case.json").exists())
        .map(|(group, case)| format!("{}/{}", group.display(), case.file_name().display()))
        .filter(|name| name.starts_with(prefix))
        .collect();
    assert!(!names.is_empty(), "no corpus case starts with {prefix}");
    for (group, least) in LEAST_CASES.into_iter().filter(|(group, _)| group.starts_with(prefix)) {
        let found = names.iter().filter(|name| name.starts_with(group)).count();
        assert!(found >= least, "the corpus has {found} cases of {group}, and should have {least}");
    }
    names.sort();
    names.iter().map(|name| described(&corpus, name)).collect()
}
