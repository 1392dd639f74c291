use std::path::{Path, PathBuf};

/// A release of ROCm that tests run on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Release {
    /// 6.3.3, from conda-forge.
    V6_3,
    /// The 6.4 that Debian has.
    V6_4,
    /// The 7.x that Debian has.
    V7,
}

/// A release, as `cargo xtask test runtime` has installed it.
#[derive(Clone, Debug, Hash)]
pub(crate) struct Rocm {
    pub prefix: PathBuf,
    pub libraries: PathBuf,
    /// Debian's builds bring a newer C library, and run only under its loader.
    pub loader: Option<PathBuf>,
}

impl Rocm {
    /// The installation, or a named skip.
    pub fn find(release: Release) -> Option<Self> {
        let folder = match release {
            Release::V6_3 => wavetap_testkit::tool("rocm"),
            Release::V6_4 => wavetap_testkit::moving_tool("rocm-6.4"),
            Release::V7 => wavetap_testkit::moving_tool("rocm-7"),
        };
        let prefix = folder?.canonicalize().expect("the folder exists");
        if release == Release::V6_3 {
            return Some(Self { libraries: prefix.join("lib"), loader: None, prefix });
        }
        let libraries = prefix.join("usr/lib/x86_64-linux-gnu");
        Some(Self { loader: Some(libraries.join("ld-linux-x86-64.so.2")), libraries, prefix })
    }

    /// The library of this name, whatever its version.
    pub fn library(&self, name: &str) -> PathBuf {
        let files = self.libraries.read_dir().expect("ROCm is installed").flatten().map(|file| file.path());
        let has_name =
            |file: &Path| file.file_name().is_some_and(|file| file.to_string_lossy().starts_with(name));
        files.filter(|file| has_name(file)).min().unwrap_or_else(|| panic!("ROCm has no {name}"))
    }
}
