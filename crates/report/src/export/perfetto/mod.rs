//! A protobuf trace for Perfetto.

mod engine;
mod host;
mod proto;
mod writer;

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::Path;

use rayon::prelude::*;
use wavetap_analyze::host::Timeline;
use wavetap_analyze::timeline::dispatch_starts;
use wavetap_store::clock::{ClockSamples, Clocks};
use wavetap_store::{Dispatch, Verdict};

use self::engine::{EngineSink, Place, Shared};
use self::writer::{Label, Track, Writer};
use super::Exported;
use crate::atomic::{self, WriteError};
use crate::number::{counted, grouped};
use crate::verdict;

/// What a first pass over a dispatch tells.
struct Surveyed<'a> {
    dispatch: &'a Dispatch,
    clocks: Clocks,
    kernel: String,
    verdict: Verdict,
}

/// Writes dispatches, waves, instructions, counters, occupancy and host events to the file at `path`. It
/// decodes each dispatch twice. Instructions after the first `most_instructions` get no slice.
pub fn write_perfetto(
    dispatches: &[Dispatch],
    host: &Timeline,
    most_instructions: u64,
    path: &Path,
) -> Result<Exported, WriteError> {
    let exported = atomic::write_file(path, |out| stream_perfetto(dispatches, host, most_instructions, out))?;
    Ok(Exported { paths: vec![path.to_owned()], ..exported })
}

/// Like [`write_perfetto`], but to any writer.
pub fn stream_perfetto(
    dispatches: &[Dispatch],
    host: &Timeline,
    most_instructions: u64,
    out: &mut dyn Write,
) -> io::Result<Exported> {
    let surveyed: Vec<Surveyed<'_>> = dispatches.par_iter().map(survey).collect();
    let mut by_gpu = BTreeMap::<_, Vec<&Surveyed<'_>>>::new();
    for each in &surveyed {
        let origin = each.dispatch.origin();
        by_gpu
            .entry((&origin.path, &origin.process, origin.agent, each.clocks.start.is_some()))
            .or_default()
            .push(each);
    }
    let mut writer = Writer::new(out);
    host::write(&mut writer, host);
    let (tracks, names) = Default::default();
    let shared = RefCell::new(Shared { writer, budget: most_instructions, left_out: 0, tracks, names });
    by_gpu.values_mut().for_each(|dispatches| write_gpu(&shared, dispatches));
    let Shared { writer, left_out, .. } = shared.into_inner();
    writer.finish()?;

    let remarks = [
        (left_out > 0).then(|| {
            format!(
                "the first {} instructions have slices, and {} more have none",
                grouped(most_instructions),
                grouped(left_out)
            )
        }),
        (host.left_out > 0).then(|| format!("{} left out", counted(host.left_out, "host event"))),
        (surveyed.iter().any(|each| each.clocks.start.is_none())).then(|| {
            "where a trace has no realtime samples, a cycle shows as 1 ns and engines are not aligned".into()
        }),
    ];
    let verdicts = surveyed.into_iter().map(|each| each.verdict).collect();
    Ok(Exported { paths: Vec::new(), verdicts, remarks: remarks.into_iter().flatten().collect() })
}

fn survey(dispatch: &Dispatch) -> Surveyed<'_> {
    let decoded = dispatch.decode(|_| ClockSamples::default());
    let kernel = decoded.kernels.first().map_or("no kernel", |kernel| &kernel.name).to_owned();
    Surveyed {
        dispatch,
        clocks: Clocks::new(decoded.engines.iter().map(|engine| (&engine.sink, &engine.summary))),
        kernel,
        verdict: decoded.verdict,
    }
}

fn write_gpu(shared: &RefCell<Shared<'_>>, dispatches: &mut [&Surveyed<'_>]) {
    dispatches.sort_by(|left, right| {
        left.clocks.start.unwrap_or(0.0).total_cmp(&right.clocks.start.unwrap_or(0.0))
    });
    let Some(&first) = dispatches.first() else { return };
    let gpu = shared.borrow_mut().writer.track(None, 0, gpu_name(first));
    let track = shared.borrow_mut().writer.track(Some(gpu), -1, "dispatches");
    shared.borrow_mut().tracks.clear();
    for (each, start) in dispatches.iter().zip(dispatch_starts(dispatches.iter().map(|each| &each.clocks))) {
        shared.borrow_mut().writer.begin(track, start, dispatch_label(each));
        write_dispatch(shared, each, gpu, start);
        shared.borrow_mut().writer.end(track, start.saturating_add(each.clocks.length));
    }
}

fn write_dispatch(shared: &RefCell<Shared<'_>>, surveyed: &Surveyed<'_>, gpu: Track, start: u64) {
    let Surveyed { dispatch, clocks, .. } = surveyed;
    shared.borrow_mut().names.clear();
    let mut index = 0;
    dispatch.decode_in_turn(|engine| {
        let place = Place { dispatch, gpu, engine: engine.number, clock: &clocks.engines[index], start };
        index += 1;
        EngineSink::new(shared, place)
    });
}

fn gpu_name(first: &Surveyed<'_>) -> String {
    let dispatch = first.dispatch;
    let mut origin = dispatch.origin().clone();
    origin.dispatch = None;
    let gpu = dispatch.target().map_or(dispatch.generation().to_string(), |target| target.to_string());
    let synthetic = if dispatch.is_synthetic() { "synthetic " } else { "" };
    let unit = if first.clocks.start.is_some() { "" } else { " (1 ns is 1 cycle)" };
    format!("{synthetic}{gpu}: {origin}{unit}")
}

fn dispatch_label(Surveyed { dispatch, kernel, verdict, .. }: &Surveyed<'_>) -> Label {
    let label = Label::new("dispatch", kernel)
        .text("origin", dispatch.origin())
        .text("verdict", verdict::headline(verdict))
        .number("waves seen", verdict.waves_seen as i64)
        .number("waves traced", verdict.waves_traced as i64);
    (1..)
        .zip(&verdict.doubts)
        .fold(label, |label, (number, doubt)| label.text(&format!("doubt {number}"), doubt))
}
