//! Four Parquet tables: executed instructions, waves, code and dispatches.

mod executions;
mod table;

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::Path;

use wavetap_core::Pc;
use wavetap_store::{Decoded, Dispatch, Origin, Verdict};

use self::executions::{EngineSink, Executions};
use self::table::{Cell, Kind, Table};
use super::Exported;
use crate::atomic::{Staging, WriteError};
use crate::overwrite;

/// Every table starts with these.
const KEY_COLUMNS: [(&str, Kind); 4] = [
    ("dispatch_key", Kind::Signed),
    ("process", Kind::Text),
    ("gpu", Kind::Unsigned),
    ("dispatch", Kind::Unsigned),
];

const CODE_COLUMNS: &[(&str, Kind)] = &[
    ("code_object", Kind::Unsigned),
    ("address", Kind::Unsigned),
    ("opcode", Kind::Text),
    ("class", Kind::Text),
    ("instruction", Kind::Text),
    ("function", Kind::Text),
    ("file", Kind::Text),
    ("line", Kind::Signed),
];

const DISPATCH_COLUMNS: &[(&str, Kind)] = &[
    ("path", Kind::Text),
    ("generation", Kind::Text),
    ("target", Kind::Text),
    ("kernel", Kind::Text),
    ("engines", Kind::Signed),
    ("waves_seen", Kind::Signed),
    ("waves_traced", Kind::Signed),
    ("synthetic", Kind::Flag),
    ("clean", Kind::Flag),
    ("doubts", Kind::Text),
];

type Key = [Cell; KEY_COLUMNS.len()];

/// Writes `instructions.parquet`, `waves.parquet`, `code.parquet` and `dispatches.parquet` into `folder`,
/// in one pass and bounded memory.
pub fn write_parquet(dispatches: &[Dispatch], folder: &Path) -> Result<Exported, WriteError> {
    let staging = Staging::new(folder)?;
    let verdicts = write_tables(dispatches, staging.path()).map_err(WriteError::at(folder))?;
    Ok(Exported { paths: staging.commit_checked(overwrite::Kind::Parquet)?, verdicts, remarks: Vec::new() })
}

fn create(folder: &Path, name: &str, columns: &[(&str, Kind)]) -> io::Result<Table> {
    Table::create(&folder.join(name).with_extension("parquet"), &[&KEY_COLUMNS, columns].concat())
}

fn write_tables(dispatches: &[Dispatch], folder: &Path) -> io::Result<Vec<Verdict>> {
    let executions = RefCell::new(Executions::create(folder)?);
    let mut code = create(folder, "code", CODE_COLUMNS)?;
    let mut overview = create(folder, "dispatches", DISPATCH_COLUMNS)?;
    let mut verdicts = Vec::new();
    for dispatch in dispatches {
        let key = key(dispatch.origin());
        let decoded =
            dispatch.decode_in_turn(|engine| EngineSink::new(&executions, &key, engine.number, dispatch));
        executions.borrow_mut().check()?;
        write_code(&mut code, &key, dispatch, &decoded)?;
        overview.push(key.iter().cloned().chain(dispatch_row(dispatch, &decoded)))?;
        verdicts.push(decoded.verdict);
    }
    executions.into_inner().finish()?;
    code.finish()?;
    overview.finish()?;
    Ok(verdicts)
}

/// The key hashes the whole origin (FNV-1a), so that the tables of separate exports can be joined too.
fn key(origin: &Origin) -> Key {
    let mut absolute = origin.clone();
    absolute.path = std::path::absolute(&origin.path).unwrap_or(absolute.path);
    let step = |hash: u64, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
    let hash = absolute.to_string().bytes().fold(0xcbf2_9ce4_8422_2325, step);
    [(hash >> 1).into(), origin.process.as_deref().into(), origin.agent.into(), origin.dispatch.into()]
}

/// Every instruction that the waves reached, and the rest of its function.
fn write_code<S>(table: &mut Table, key: &Key, dispatch: &Dispatch, decoded: &Decoded<S>) -> io::Result<()> {
    let program = dispatch.program();
    let reached: BTreeSet<Pc> =
        decoded.engines.iter().flat_map(|engine| engine.listing.lines_from(0)).map(|(_, pc)| pc).collect();
    let mut functions = BTreeMap::<Pc, Cell>::new();
    for &pc in &reached {
        if !functions.contains_key(&pc) {
            let function = program.function(pc);
            let name = Cell::from(function.as_ref().map(|function| function.name.as_str()));
            let others = function.iter().flat_map(|function| program.instructions(function));
            functions.extend(others.map(|operation| operation.pc).chain([pc]).map(|pc| (pc, name.clone())));
        }
    }
    for (pc, function) in functions {
        let Some(operation) = program.instruction(pc) else { continue };
        let frame = program.frames(pc).into_iter().next().unwrap_or_default();
        table.push(key.iter().cloned().chain([
            pc.code_object.into(),
            pc.address.into(),
            Cell::from(&*operation.mnemonic),
            operation.class.name().into(),
            program.text(pc).as_deref().into(),
            function,
            frame.file.as_deref().into(),
            frame.line.map(i64::from).into(),
        ]))?;
    }
    Ok(())
}

fn dispatch_row<S>(dispatch: &Dispatch, decoded: &Decoded<S>) -> [Cell; DISPATCH_COLUMNS.len()] {
    let verdict = &decoded.verdict;
    let doubts: Vec<String> = verdict.doubts.iter().map(ToString::to_string).collect();
    [
        Cell::from(&*dispatch.origin().path.to_string_lossy()),
        dispatch.generation().to_string().as_str().into(),
        dispatch.target().map(|target| target.name()).into(),
        decoded.kernels.first().map(|kernel| kernel.name.as_str()).into(),
        (decoded.engines.len() as u64).into(),
        verdict.waves_seen.into(),
        verdict.waves_traced.into(),
        verdict.synthetic.into(),
        verdict.is_clean().into(),
        doubts.join("\n").as_str().into(),
    ]
}
