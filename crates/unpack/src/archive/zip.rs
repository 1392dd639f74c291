use std::fs::File;
use std::io::{self, BufReader};
use std::sync::Arc;

use zip::{CompressionMethod, ZipArchive};

use super::member::{Coding, Member, Storage};
use super::{Archive, check_count};
use crate::{Error, limit};

pub(super) fn list(file: File, storage: &Arc<Storage>, archive: &mut Archive) -> io::Result<()> {
    let mut zip = ZipArchive::new(BufReader::new(file))?;
    check_count(zip.len())?;
    // Entries may share their data, so it is their sum that must stay within the limit.
    let limit = limit(storage.packed_size);
    let sizes = (0..zip.len()).map(|index| Ok(u128::from(zip.by_index_data(index)?.size())));
    if sizes.sum::<io::Result<u128>>()? > limit.into() {
        return Err(Error::TooLarge { limit }.into());
    }
    for index in 0..zip.len() {
        let entry = zip.by_index_raw(index)?;
        let Some(start) = entry.data_start().filter(|_| entry.is_file()) else { continue };
        let coding = |is_deflated| Coding::Zip {
            is_deflated,
            stored_size: entry.compressed_size(),
            checksum: entry.crc32(),
        };
        let coding = match entry.compression() {
            _ if entry.encrypted() => Coding::Unsupported("encrypted"),
            CompressionMethod::STORE => coding(false),
            CompressionMethod::DEFLATE => coding(true),
            _ => Coding::Unsupported("zipped with another method than Deflate"),
        };
        let name = String::from_utf8_lossy(entry.name_raw());
        archive.add(&name, Member { storage: storage.clone(), start, size: entry.size(), coding });
    }
    Ok(())
}
