//! Opens the cores of each process in turn, and each process once.

use std::path::PathBuf;
use std::vec;

use wavetap_dbgapi::{Core, CoreError, find_cores};

/// What a set of files turned out to be.
pub(super) enum Opened {
    /// The next rank.
    Rank(Core),
    /// Another copy of an earlier rank.
    Copy {
        rank: usize,
        core: Core,
    },
    Failed(CoreError),
}

pub(super) struct Cores {
    sets: vec::IntoIter<Vec<PathBuf>>,
    ranks: Vec<Known>,
}

/// A rank is not kept open, as a compressed one takes room on the disk.
struct Known {
    files: Vec<PathBuf>,
    digest: u64,
    pid: Option<u32>,
}

impl Cores {
    pub fn find(paths: &[PathBuf]) -> Self {
        Self { sets: find_cores(paths).into_iter(), ranks: Vec::new() }
    }

    fn open(&mut self, files: Vec<PathBuf>) -> Result<Opened, CoreError> {
        let core = Core::open(&files)?;
        let (digest, pid) = (core.digest(), core.pid());
        for (rank, known) in self.ranks.iter().enumerate() {
            let is_alike =
                known.digest == digest && known.pid.zip(pid).is_none_or(|(one, other)| one == other);
            if is_alike && core.is_copy_of(&Core::open(&known.files)?) {
                tracing::debug!("{files:?} is a copy of {:?}", known.files);
                return Ok(Opened::Copy { rank, core });
            }
        }
        self.ranks.push(Known { files, digest, pid });
        Ok(Opened::Rank(core))
    }
}

impl Iterator for Cores {
    type Item = Opened;

    fn next(&mut self) -> Option<Opened> {
        let files = self.sets.next()?;
        Some(self.open(files).unwrap_or_else(Opened::Failed))
    }
}
