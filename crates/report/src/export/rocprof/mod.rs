//! The `ui_output_*` directories and stats CSVs of rocprofv3.

mod engine;
mod ledger;
mod list;
mod snapshots;
mod states;

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use serde_json::json;
use wavetap_analyze::stats::{Cost, Stats};
use wavetap_analyze::timeline::counter_name;
use wavetap_core::Pc;
use wavetap_store::{Dispatch, Program, SYNTHETIC_MARK, Verdict};

use self::engine::{EngineFiles, EngineSink, IndexEntry, Numbering};
use self::list::{create, create_json};
use super::Exported;
use crate::atomic::{Staging, WriteError};
use crate::overwrite::{Reason, Refusal, resolved};
use crate::stats::{ListingRow, listing};
use crate::temporary::uninterrupted;

const VERSION: &str = "3.0.0";

/// Writes a `ui_output_agent_*_dispatch_*` directory and a stats CSV for each dispatch into `folder`. It
/// decodes each dispatch twice. With `copy_sources`, source files that are found go in too.
///
/// If two dispatches would get one name, each process goes into a subfolder `process_<N>`.
///
/// It replaces and removes only what an earlier export wrote. If any other file is in the way, or a dispatch
/// would replace the directory that it is read from, nothing changes and the error holds a [`Refusal`].
pub fn write_rocprof(
    dispatches: &[Dispatch],
    folder: &Path,
    copy_sources: bool,
) -> Result<Exported, WriteError> {
    let places = places(dispatches);
    let directories: Vec<PathBuf> = places.iter().map(|(subfolder, name)| subfolder.join(name)).collect();
    check_inputs(dispatches, folder, &directories).map_err(WriteError::at(folder))?;
    let staging = Staging::new(folder)?;
    let make = |directory| fs::create_dir_all(staging.path().join(directory));
    uninterrupted(|| directories.iter().try_for_each(make)).map_err(WriteError::at(folder))?;
    let write = |(dispatch, (subfolder, name)): (_, &(PathBuf, String))| {
        write_dispatch(dispatch, &staging.path().join(subfolder), name, copy_sources)
    };
    let written: io::Result<Vec<_>> = dispatches.par_iter().zip(&places).map(write).collect();
    let (verdicts, sources): (_, Vec<_>) = written.map_err(WriteError::at(folder))?.into_iter().unzip();

    let in_subfolders =
        dispatches.iter().zip(&places).filter(|(_, (subfolder, _))| *subfolder != Path::new(""));
    let mut remarks: Vec<String> = in_subfolders
        .map(|(dispatch, (subfolder, name))| {
            format!("{} is {}", subfolder.join(name).display(), dispatch.origin())
        })
        .collect();
    let sources: BTreeSet<PathBuf> = sources.into_iter().flatten().collect();
    remarks.extend(sources.iter().map(|source| format!("copied the source file {}", source.display())));
    let paths = staging.names()?.into_iter().map(|name| folder.join(name)).collect();
    ledger::merge(staging.path(), folder, &directories).map_err(WriteError::at(folder))?;
    Ok(Exported { paths, verdicts, remarks })
}

fn check_inputs(dispatches: &[Dispatch], folder: &Path, directories: &[PathBuf]) -> io::Result<()> {
    // Totals alone are read from a CSV, which is then the origin.
    let read_from =
        dispatches.iter().map(|dispatch| dispatch.decoded_folder().unwrap_or(&dispatch.origin().path));
    let inputs: BTreeSet<_> = read_from.map(resolved).collect();
    let mut outputs = directories
        .iter()
        .map(|directory| folder.join(directory))
        .flat_map(|directory| [csv_beside(&directory), directory]);
    let input = outputs.find(|output| inputs.contains(&resolved(output)));
    input.map_or(Ok(()), |input| Err(Refusal::new(&input, Reason::Input).into()))
}

fn csv_beside(directory: &Path) -> PathBuf {
    directory.with_file_name(format!("stats_{}.csv", directory.file_name().unwrap_or_default().display()))
}

/// The subfolder and directory name of each dispatch. Only numbers go into them, never a name from a file.
fn places(dispatches: &[Dispatch]) -> Vec<(PathBuf, String)> {
    let name = |(ordinal, dispatch): (u64, &Dispatch)| {
        let origin = dispatch.origin();
        format!(
            "ui_output_agent_{}_dispatch_{}",
            origin.agent.unwrap_or(0),
            origin.dispatch.unwrap_or(ordinal)
        )
    };
    let names: Vec<String> = (1..).zip(dispatches).map(name).collect();
    if names.iter().collect::<BTreeSet<_>>().len() == names.len() {
        return names.into_iter().map(|name| (PathBuf::new(), name)).collect();
    }
    let (mut subfolders, mut previous, mut taken) = (0, None, BTreeSet::new());
    let place = |(dispatch, name): (&Dispatch, String)| {
        let process = Some((dispatch.origin().path.clone(), dispatch.origin().process.clone()));
        if process != previous || taken.contains(&name) {
            (subfolders, previous, taken) = (subfolders + 1, process, BTreeSet::new());
        }
        taken.insert(name.clone());
        (format!("process_{subfolders}").into(), name)
    };
    dispatches.iter().zip(names).map(place).collect()
}

/// Gives the verdict and the source files that were copied.
fn write_dispatch(
    dispatch: &Dispatch,
    parent: &Path,
    name: &str,
    copy_sources: bool,
) -> io::Result<(Verdict, Vec<PathBuf>)> {
    let (folder, program) = (parent.join(name), dispatch.program());
    let stats = Stats::of(dispatch);
    let rows = listing(&stats.instructions, program);
    create(&csv_beside(&folder), |out| ListingRow::write_csv(out, &rows))?;
    let entries = stats.kernels.iter().filter_map(|run| run.kernel.entry);
    let numbering =
        Numbering { lines: write_code(&folder, &rows)?.collect(), kernels: entries.zip(1..).collect() };

    let decoded = dispatch.decode(|engine| EngineSink::new(engine.number, &folder, &numbering, program));
    let realtime_hz = decoded.engines.iter().find_map(|engine| engine.summary.realtime_hz);
    let mut engines = Vec::new();
    for EngineSink { error, files } in decoded.engines.into_iter().map(|engine| engine.sink) {
        error.into_result()?;
        files.write_counters()?;
        engines.push(files);
    }
    states::write(&folder, engines.iter_mut().map(|engine| &mut engine.states))?;
    write_index(&folder, dispatch, &engines)?;
    write_occupancy(&folder, &engines, &numbering, program)?;
    write_realtime(&folder, &engines, realtime_hz.unwrap_or(0))?;
    if dispatch.is_synthetic() {
        fs::write(folder.join(SYNTHETIC_MARK), "A program made this trace, not a GPU.\n")?;
    }
    let sources = if copy_sources { snapshots::write(&folder, &rows, program)? } else { Vec::new() };
    Ok((stats.verdict, sources))
}

/// Gives the line number of each instruction. Line 0 is left to a heading, as it also means "no PC".
fn write_code(folder: &Path, rows: &[ListingRow]) -> io::Result<impl Iterator<Item = (Pc, usize)>> {
    let first = usize::from(rows.first().is_some_and(|row| !row.is_heading));
    let columns = |(row, number): (&ListingRow, usize)| {
        let Cost { hits, latency, stall, idle } = row.cost;
        json!([
            row.text,
            0,
            number,
            row.source,
            row.pc.code_object,
            row.pc.address,
            hits,
            latency,
            stall,
            idle
        ])
    };
    let code =
        Some(rows.iter().zip(first..).map(columns).collect::<Vec<_>>()).filter(|code| !code.is_empty());
    let header = "ISA, _, LineNumber, Source, Codeobj, Vaddr, Hit, Latency, Stall, Idle";
    create_json(&folder.join("code.json"), &json!({"code": code, "header": header, "version": VERSION}))?;
    Ok(rows.iter().zip(first..).filter(|(row, _)| !row.is_heading).map(|(row, number)| (row.pc, number)))
}

fn write_index(folder: &Path, dispatch: &Dispatch, engines: &[EngineFiles<'_>]) -> io::Result<()> {
    let gfxip = dispatch.generation().major();
    let with_waves = engines.iter().filter(|engine| !engine.waves.is_empty());
    let waves: BTreeMap<_, _> = with_waves.map(|engine| (engine.number, &engine.waves)).collect();
    // The viewer draws no counter that has no name.
    let names = dispatch.counter_names();
    let counters = engines.iter().map(|engine| engine.sampled_counters).fold(names.len(), usize::max);
    let mut index = json!({
        "counter_names": Vec::from_iter((0..counters).filter_map(|index| counter_name(names, index))),
        "gfxip": gfxip,
        "gfxv": if gfxip > 9 { "navi" } else { "vega" },
        "global_begin_time": 0,
        "version": VERSION,
        "wave_filenames": Some(waves).filter(|waves| !waves.is_empty()),
    });
    for engine in engines {
        let mut list = |key: &str, entry: Option<IndexEntry>| {
            entry.into_iter().for_each(|entry| index[key][engine.number.to_string()] = json!([entry]));
        };
        list("shaderdata_filenames", engine.write_shader_data()?);
        list("other_simd_filenames", engine.write_other_simd()?);
    }
    create_json(&folder.join("filenames.json"), &index)
}

fn write_occupancy(
    folder: &Path,
    engines: &[EngineFiles<'_>],
    numbering: &Numbering,
    program: &Program,
) -> io::Result<()> {
    let name = |entry: Pc| match program.function(entry) {
        Some(function) if function.start == entry => function.symbol,
        _ => format!("{} / {:#x}", entry.code_object, entry.address),
    };
    let kernels = numbering.kernels.iter().map(|(&entry, &number)| (number, name(entry)));
    let kernels: BTreeMap<_, _> = kernels.chain([(0, "0 / 0x0".to_owned())]).collect();
    create(&folder.join("occupancy.json"), |out| {
        write!(out, "{{")?;
        for engine in engines.iter().filter(|engine| engine.occupancy.len > 0) {
            engine.occupancy.write(out, format_args!(r#""{}":"#, engine.number))?;
            write!(out, ",")?;
        }
        write!(out, r#""dispatches":{},"version":"{VERSION}"}}"#, json!(kernels))
    })
}

fn write_realtime(folder: &Path, engines: &[EngineFiles<'_>], hz: u64) -> io::Result<()> {
    let sampled: Vec<_> = engines.iter().filter(|engine| engine.realtime.len > 0).collect();
    if sampled.is_empty() {
        return Ok(());
    }
    create(&folder.join("realtime.json"), |out| {
        write!(out, "{{")?;
        for engine in sampled {
            engine.realtime.write(out, format_args!(r#""SE{}":"#, engine.number))?;
            write!(out, ",")?;
        }
        write!(out, r#""metadata":{{"descriptor":"[gfx_clock, realtime_clock]","frequency":{hz}}}}}"#)
    })
}
