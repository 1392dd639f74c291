use std::fs::File;
use std::io;
use std::path::Path;
use std::sync::Arc;

use tar::EntryType;

use super::member::{Coding, Member, Storage};
use super::{Archive, check_count, enclosed};
use crate::{Error, limit};

/// A file takes a header, and is padded to a multiple of this.
const BLOCK_BYTES: u64 = 512;

pub(super) fn list(file: File, storage: &Arc<Storage>, archive: &mut Archive) -> io::Result<()> {
    let size = file.metadata()?.len();
    let mut links = Vec::new();
    let mut end = 0;
    let listed = tar::Archive::new(file).entries_with_seek()?.enumerate().try_for_each(|(index, entry)| {
        check_count(index + 1)?;
        let entry = entry?;
        let name = String::from_utf8_lossy(&entry.path_bytes()).into_owned();
        let start = entry.raw_file_position();
        end = start.saturating_add(entry.header().entry_size()?);
        let coding = match entry.header().entry_type() {
            EntryType::Regular | EntryType::Continuous => Coding::Plain,
            EntryType::GNUSparse => Coding::Unsupported("a sparse entry of a tar archive"),
            kind @ (EntryType::Link | EntryType::Symlink) => {
                let target =
                    String::from_utf8_lossy(&entry.link_name_bytes().unwrap_or_default()).into_owned();
                links.push((name, kind, target));
                return Ok(());
            }
            _ => return Ok(()),
        };
        archive.add(&name, Member { storage: storage.clone(), start, size: entry.size(), coding });
        Ok(())
    });
    let (limit, mut linked_bytes) = (limit(storage.packed_size), 0_u64);
    for (name, kind, target) in links {
        match linked(archive, &name, kind, &target) {
            Some(member) => {
                // Each link is read as a file of its own.
                linked_bytes += member.size.min(size);
                if linked_bytes > limit {
                    return Err(Error::TooLarge { limit }.into());
                }
                archive.add(&name, member);
            }
            None => {
                tracing::debug!("leaving out {name}, a link to {target}, which is no file of the archive")
            }
        }
    }
    // Blocks of zeros mark the end. Without them, whole files may be missing.
    if listed.is_ok() && size < end.saturating_add(BLOCK_BYTES) {
        return Err(io::Error::other(format!("the archive breaks off after {size} bytes")));
    }
    listed
}

/// A hard link names its target from the archive's top, and a symbolic one from its own folder.
fn linked(archive: &Archive, name: &str, kind: EntryType, target: &str) -> Option<Member> {
    let top = Path::new("");
    let path = match kind {
        EntryType::Link => enclosed(top, target)?,
        _ if target.starts_with('/') => return None,
        _ => enclosed(enclosed(top, name)?.parent()?, target)?,
    };
    archive.members.get(&path).cloned()
}
