//! Temporary files without a name, for unpacked data that must be seekable.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};

use crate::Error;

const BLOCK_BYTES: usize = 64 << 10;
static ZEROS: [u8; BLOCK_BYTES] = [0; BLOCK_BYTES];

/// All of `source`, of which at most `limit` bytes may need writing.
pub(crate) fn whole(source: impl Read, limit: u64) -> io::Result<File> {
    let (file, damage) = readable_part(source, limit)?;
    damage.map_or(Ok(file), Err)
}

/// What `source` gave, and the error that ended it early, if one did. Blocks of zeros become holes.
pub(crate) fn readable_part(mut source: impl Read, limit: u64) -> io::Result<(File, Option<io::Error>)> {
    let no_room = |cause| io::Error::from(Error::NoRoom { cause });
    let mut file = tempfile::tempfile().map_err(no_room)?;
    let mut block = Vec::with_capacity(BLOCK_BYTES);
    let (mut size, mut written) = (0, 0);
    let damage = loop {
        block.clear();
        let read = source.by_ref().take(BLOCK_BYTES as u64).read_to_end(&mut block);
        if block != ZEROS[..block.len()] {
            written += block.len() as u64;
            if written > limit {
                return Err(Error::TooLarge { limit }.into());
            }
            file.seek(SeekFrom::Start(size)).and_then(|_| file.write_all(&block)).map_err(no_room)?;
        }
        size += block.len() as u64;
        if !matches!(read, Ok(BLOCK_BYTES)) {
            break read.err();
        }
    };
    file.set_len(size).and_then(|()| file.rewind()).map_err(no_room)?;
    Ok((file, damage))
}
