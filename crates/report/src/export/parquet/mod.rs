//! The [tables](crate::tables) as Parquet files.

mod file;

use std::io;
use std::path::Path;

use wavetap_analyze::explain::explain;
use wavetap_store::{Dispatch, Verdict};

use self::file::TableFile;
use super::Exported;
use crate::atomic::{Staging, WriteError};
use crate::overwrite;
use crate::tables::{self, Name};

/// Writes each of the [tables](crate::tables) into `folder`, as `instructions.parquet` and so on, in bounded
/// memory. It decodes each trace three times.
pub fn write_parquet(dispatches: &[Dispatch], folder: &Path) -> Result<Exported, WriteError> {
    let staging = Staging::new(folder)?;
    let verdicts = write_tables(dispatches, staging.path()).map_err(WriteError::at(folder))?;
    Ok(Exported { paths: staging.commit_checked(overwrite::Kind::Parquet)?, verdicts, remarks: Vec::new() })
}

fn write_tables(dispatches: &[Dispatch], folder: &Path) -> io::Result<Vec<Verdict>> {
    let create = |name: &Name| TableFile::create(&folder.join(format!("{name}.parquet")), name.columns());
    let mut files = Name::ALL.iter().map(create).collect::<io::Result<Vec<_>>>()?;
    let mut verdicts = Vec::new();
    for dispatch in dispatches {
        let explanation = explain(dispatch);
        tables::stream(dispatch, &explanation, Name::ALL, |name, batch| files[name as usize].push(batch))?;
        verdicts.push(explanation.verdict);
    }
    files.into_iter().try_for_each(TableFile::finish)?;
    Ok(verdicts)
}
