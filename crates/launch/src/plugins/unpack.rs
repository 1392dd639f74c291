//! Writing an embedded plug-in to a folder in which nobody else can replace it.

use std::env;
use std::fs::{self, DirBuilder, File};
use std::hash::{DefaultHasher, Hasher};
use std::io::{self, Write};
use std::mem::MaybeUninit;
use std::os::fd::AsRawFd;
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};

use crate::{Error, Plugin};

/// The folders to try, best first. The cache leads, as the nodes of a cluster usually share it.
pub(super) fn homes() -> Vec<PathBuf> {
    let absolute = |path: &PathBuf| path.is_absolute();
    let from = |variable| env::var_os(variable).map(PathBuf::from).filter(absolute);
    let cache = from("XDG_CACHE_HOME").or_else(|| Some(from("HOME")?.join(".cache")));
    let temporary = env::temp_dir().join(format!("wavetap-plugins-{}", user()));
    cache.map(|cache| cache.join("wavetap/plugins")).into_iter().chain([temporary]).filter(absolute).collect()
}

pub(super) fn unpack(plugin: Plugin, contents: &[u8], homes: Vec<PathBuf>) -> Result<PathBuf, Error> {
    let mut refusals = Vec::new();
    for home in homes {
        match unpack_into(&home, plugin, contents) {
            Ok(path) => {
                tracing::debug!(?path, "using the embedded plug-in");
                return Ok(path);
            }
            Err(error) => {
                tracing::debug!(?home, %error, "cannot unpack the plug-in here");
                refusals.push(format!("{}: {error}", home.display()));
            }
        }
    }
    Err(Error::Unpack { plugin, refusals })
}

fn unpack_into(home: &Path, plugin: Plugin, contents: &[u8]) -> io::Result<PathBuf> {
    // Each build has its own name, so that two versions of wavetap can run side by side.
    let mut hasher = DefaultHasher::new();
    hasher.write(contents);
    let path = home.join(format!("{:016x}-{}", hasher.finish(), plugin.file_name()));

    DirBuilder::new().recursive(true).mode(0o700).create(home)?;
    check_private(home)?;
    check_executable(home)?;
    if !fs::read(&path).is_ok_and(|found| found == contents) {
        // Renamed into place, since other ranks may be loading it.
        let mut file = tempfile::NamedTempFile::new_in(home)?;
        file.write_all(contents)?;
        file.persist(&path)?;
    }
    Ok(path)
}

fn check_private(folder: &Path) -> io::Result<()> {
    let metadata = fs::symlink_metadata(folder)?;
    if metadata.is_dir() && metadata.uid() == user() && metadata.mode() & 0o022 == 0 {
        return Ok(());
    }
    Err(io::Error::other("not a folder that only this user can write to"))
}

fn check_executable(folder: &Path) -> io::Result<()> {
    let (folder, mut status) = (File::open(folder)?, MaybeUninit::uninit());
    // SAFETY: the descriptor is open, and `status` is read only after the call has filled it.
    let forbids_code = unsafe {
        libc::fstatvfs(folder.as_raw_fd(), status.as_mut_ptr()) == 0
            && status.assume_init().f_flag & libc::ST_NOEXEC != 0
    };
    if forbids_code { Err(io::Error::other("its file system is mounted noexec")) } else { Ok(()) }
}

fn user() -> u32 {
    // SAFETY: it takes no arguments and cannot fail.
    unsafe { libc::geteuid() }
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::{PermissionsExt, symlink};

    use super::*;

    #[test]
    fn builds_do_not_share_a_file_and_a_damaged_one_is_replaced() {
        let root = tempfile::tempdir().unwrap();
        let home = root.path().join("cache/plugins");
        let unpack = |contents: &[u8]| unpack(Plugin::HsaTool, contents, vec![home.clone()]).unwrap();
        let path = unpack(b"one");
        assert_ne!(unpack(b"two"), path);
        assert_eq!(fs::metadata(&home).unwrap().mode() & 0o777, 0o700);

        fs::write(&path, b"on").unwrap();
        assert_eq!(fs::read(unpack(b"one")).unwrap(), b"one");
    }

    #[test]
    fn a_folder_that_others_can_change_is_passed_over() {
        let root = tempfile::tempdir().unwrap();
        let [open, link, private] = ["open", "link", "private"].map(|name| root.path().join(name));
        fs::create_dir(&open).unwrap();
        fs::set_permissions(&open, fs::Permissions::from_mode(0o777)).unwrap();
        symlink(root.path(), &link).unwrap();

        let refused = unpack(Plugin::HsaTool, b"code", vec![open.clone(), link.clone()]);
        assert!(matches!(refused, Err(Error::Unpack { refusals, .. }) if refusals.len() == 2));
        let path = unpack(Plugin::HsaTool, b"code", vec![open, link, private.clone()]).unwrap();
        assert!(path.starts_with(private));
    }
}
