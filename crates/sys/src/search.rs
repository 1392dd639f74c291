use std::cmp::Reverse;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::{env, fs};

/// Where Python wheels keep their own copies of ROCm, below `site-packages`.
const WHEEL_FOLDERS: &[&str] = &["_rocm_sdk_core/lib", "torch/lib", "triton/backends/amd/lib"];

/// The places in which to look for a library, in order.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Search {
    places: Vec<Place>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Place {
    Folder(PathBuf),
    File(PathBuf),
    SystemLoader,
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Candidate {
    File(PathBuf),
    EmptyFolder(PathBuf),
}

impl Search {
    /// `ROCM_PATH`, then `/opt/rocm*` from the newest down, the system's loader (`LD_LIBRARY_PATH` and
    /// its cache), the ROCm, PyTorch and Triton wheels of the Python environments in sight, and last
    /// the active conda environment.
    pub fn from_environment() -> Self {
        Self::described_by(|name| env::var_os(name), Path::new("/"))
    }

    /// This folder alone.
    pub fn folder(folder: impl Into<PathBuf>) -> Self {
        Self { places: vec![Place::Folder(folder.into())] }
    }

    /// This file alone, whatever its name.
    pub fn file(file: impl Into<PathBuf>) -> Self {
        Self { places: vec![Place::File(file.into())] }
    }

    fn described_by(variable: impl Fn(&str) -> Option<OsString>, root: &Path) -> Self {
        let chosen = variable("ROCM_PATH").filter(|path| !path.is_empty()).map(PathBuf::from);
        let installed = newest_first(&root.join("opt"), "rocm-");
        let prefixes = chosen.into_iter().chain([root.join("opt/rocm")]).chain(installed);
        let conda = absolute_paths(variable("CONDA_PREFIX")).into_iter().map(|prefix| prefix.join("lib"));
        let packaged = site_packages(&variable, root)
            .flat_map(|site| WHEEL_FOLDERS.iter().map(move |wheel| site.join(wheel)))
            .chain(conda)
            .filter(|folder| folder.is_dir());

        let mut places = Vec::new();
        let in_prefixes = prefixes.flat_map(library_folders).map(Place::Folder);
        for place in in_prefixes.chain([Place::SystemLoader]).chain(packaged.map(Place::Folder)) {
            if !places.contains(&place) {
                places.push(place);
            }
        }
        Self { places }
    }

    /// `names` runs from the most wanted version to the name without one.
    pub(crate) fn candidates(&self, names: &[&str]) -> impl Iterator<Item = Candidate> {
        self.places.iter().flat_map(move |place| match place {
            Place::File(file) => vec![Candidate::File(file.clone())],
            Place::SystemLoader => names.iter().map(|name| Candidate::File(name.into())).collect(),
            Place::Folder(folder) => vec![
                best_in(folder, names)
                    .map_or_else(|| Candidate::EmptyFolder(folder.clone()), Candidate::File),
            ],
        })
    }
}

/// Wheels hold no symbolic links, so they may have only a fully versioned name.
fn best_in(folder: &Path, names: &[&str]) -> Option<PathBuf> {
    let exact = names.iter().map(|name| folder.join(name)).find(|file| file.is_file());
    exact.or_else(|| {
        tracing::debug!(?folder, ?names, "none of these names; trying fully versioned ones");
        names.iter().find_map(|name| newest_first(folder, &format!("{name}.")).into_iter().next())
    })
}

fn library_folders(prefix: PathBuf) -> impl Iterator<Item = PathBuf> {
    [prefix.join("lib")].into_iter().chain(Some(prefix.join("lib64")).filter(|folder| folder.is_dir()))
}

fn site_packages(variable: impl Fn(&str) -> Option<OsString>, root: &Path) -> impl Iterator<Item = PathBuf> {
    let paths = |name| absolute_paths(variable(name));
    let interpreters = paths("PATH").into_iter().filter(|bin| bin.join("python3").exists());
    let prefixes = [paths("VIRTUAL_ENV"), paths("CONDA_PREFIX")]
        .into_iter()
        .flatten()
        .chain(interpreters.filter_map(|bin| bin.parent().map(Path::to_owned)))
        .chain(paths("HOME").into_iter().map(|home| home.join(".local")))
        .chain([root.join("usr/local"), root.join("usr")]);
    let versions = prefixes.flat_map(library_folders).flat_map(|lib| newest_first(&lib, "python3"));
    let sites = versions.flat_map(|python| ["site-packages", "dist-packages"].map(|site| python.join(site)));
    paths("PYTHONPATH").into_iter().chain(sites)
}

/// A relative entry would load code from whatever folder the user happens to be in.
fn absolute_paths(list: Option<OsString>) -> Vec<PathBuf> {
    env::split_paths(&list.unwrap_or_default()).filter(|path| path.is_absolute()).collect()
}

/// The entries of `folder` whose names begin with `prefix`, by falling version number.
fn newest_first(folder: &Path, prefix: &str) -> Vec<PathBuf> {
    let version = |name: &str| -> Vec<u64> {
        name.split(|c: char| !c.is_ascii_digit()).filter_map(|number| number.parse().ok()).collect()
    };
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut names: Vec<String> = entries.filter_map(|entry| entry.file_name().into_string().ok()).collect();
    names.retain(|name| name.starts_with(prefix));
    names.sort_by_cached_key(|name| Reverse(version(name)));
    names.iter().map(|name| folder.join(name)).collect()
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn places_are_tried_in_the_documented_order() {
        let root = tempfile::tempdir().unwrap();
        let at = |relative: &str| root.path().join(relative);
        let files = [
            "chosen/lib/libx.so",
            "opt/rocm-6.10.0/lib/libx.so.2",
            "opt/rocm-6.9.1/lib/libx.so.3",
            "venv/lib/python3.12/site-packages/torch/lib/libx.so.2.8.60303",
        ];
        for file in files {
            fs::create_dir_all(at(file).parent().unwrap()).unwrap();
            fs::write(at(file), "").unwrap();
        }
        let variable = |name: &str| match name {
            "ROCM_PATH" => Some(at("chosen").into()),
            "VIRTUAL_ENV" => Some(at("venv").into()),
            _ => None,
        };

        let search = Search::described_by(variable, root.path());
        let found: Vec<_> = search.candidates(&["libx.so.3", "libx.so.2", "libx.so"]).collect();

        let expected = [
            Candidate::File(at(files[0])),
            Candidate::EmptyFolder(at("opt/rocm/lib")),
            Candidate::File(at(files[1])),
            Candidate::File(at(files[2])),
            Candidate::File("libx.so.3".into()),
            Candidate::File("libx.so.2".into()),
            Candidate::File("libx.so".into()),
            Candidate::File(at(files[3])),
        ];
        assert_eq!(found, expected);
    }

    #[test]
    fn relative_python_paths_are_ignored() {
        let variable = |name: &str| (name == "PYTHONPATH").then(|| ".::src:/site".into());
        let sites: Vec<_> = site_packages(variable, Path::new("/nonexistent")).collect();
        assert_eq!(sites, [Path::new("/site")]);
    }
}
