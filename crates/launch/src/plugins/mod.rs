//! Finding the shared libraries that are loaded into a program.

mod unpack;

use std::path::{self, PathBuf};
use std::{env, fmt};

use crate::Error;

/// Names a folder whose plug-ins are used in place of all others.
const FOLDER_VARIABLE: &str = "WAVETAP_PLUGIN_DIR";

/// A shared library that a runtime loads into the program.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Plugin {
    /// Takes thread traces and catches faults, inside the HSA runtime.
    HsaTool,
    /// Hears a SYCL runtime's events.
    XptiSubscriber,
}

impl Plugin {
    /// The name of its file.
    pub const fn file_name(self) -> &'static str {
        match self {
            Self::HsaTool => "libwavetap_hsa_tool.so",
            Self::XptiSubscriber => "libwavetap_xpti_subscriber.so",
        }
    }
}

/// Where the plug-ins come from. The default is those installed with the running executable.
#[derive(Clone, Copy, Default)]
pub struct Plugins {
    embedded: &'static [(Plugin, &'static [u8])],
}

impl Plugins {
    /// Plug-ins whose files are part of the executable. Any that is not listed must be installed.
    pub const fn embedded(files: &'static [(Plugin, &'static [u8])]) -> Self {
        Self { embedded: files }
    }

    /// The absolute path of a plug-in.
    ///
    /// It is in `$WAVETAP_PLUGIN_DIR` if that is set. Otherwise an embedded one is unpacked into a folder
    /// private to the user, and any other is looked for beside the executable, then in `../lib`.
    pub fn path(&self, plugin: Plugin) -> Result<PathBuf, Error> {
        let chosen = env::var_os(FOLDER_VARIABLE).and_then(|folder| path::absolute(folder).ok());
        let searched = match (chosen, self.embedded.iter().find(|file| file.0 == plugin)) {
            (Some(folder), _) => vec![folder],
            (None, Some((_, contents))) => return unpack::unpack(plugin, contents, unpack::homes()),
            (None, None) => installation_folders(),
        };
        let found = searched.iter().map(|folder| folder.join(plugin.file_name())).find(|path| path.is_file());
        tracing::debug!(?plugin, ?searched, ?found, "looked for an installed plug-in");
        found.ok_or(Error::MissingPlugin { plugin, searched })
    }
}

impl fmt::Debug for Plugins {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_list().entries(self.embedded.iter().map(|file| file.0)).finish()
    }
}

fn installation_folders() -> Vec<PathBuf> {
    let executable = env::current_exe().unwrap_or_default();
    let beside = executable.parent();
    let lib = beside.and_then(|folder| folder.parent()).map(|prefix| prefix.join("lib"));
    beside.map(PathBuf::from).into_iter().chain(lib).collect()
}
