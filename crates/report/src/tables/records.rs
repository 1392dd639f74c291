//! The tables that need no analysis: occupancy, counters, and the row of the dispatch.

use std::cell::RefCell;

use wavetap_analyze::timeline::counter_name;
use wavetap_decode::{CounterSample, Occupancy, Sink};
use wavetap_store::{Dispatch, KernelRun, Verdict};

use super::Name;
use super::batch::columns;
use super::code::KernelNames;
use super::outlet::Outlet;

pub(super) struct DispatchRow<'a> {
    dispatch: &'a Dispatch,
    kernel: Option<&'a KernelRun>,
    verdict: &'a Verdict,
}

columns!(DispatchRow<'_>, |DispatchRow { dispatch, kernel, verdict }| {
    "path": Text = &*dispatch.origin().path.to_string_lossy(),
    "generation": Text = dispatch.generation().to_string(),
    "target": Text = dispatch.target().map(|target| target.name()),
    "kernel": Text = kernel.map(|kernel| kernel.name.as_str()),
    "engines": Signed = dispatch.engines().len(),
    "waves_seen": Signed = verdict.waves_seen,
    "waves_traced": Signed = verdict.waves_traced,
    "synthetic": Flag = verdict.synthetic,
    "clean": Flag = verdict.is_clean(),
    "doubts": Text = Vec::from_iter(verdict.doubts.iter().map(ToString::to_string)).join("\n"),
});

pub(super) struct OccupancyRow<'a> {
    engine: u32,
    record: &'a Occupancy,
    kernel: Option<&'a str>,
}

columns!(OccupancyRow<'_>, |OccupancyRow { engine, record, kernel }| {
    "engine": Signed = *engine,
    "time": Rising = record.time.0,
    "cu": Signed = record.place.cu,
    "simd": Signed = record.place.simd,
    "slot": Signed = record.place.slot,
    "is_start": Flag = record.start,
    "is_unpaired": Flag = record.unpaired,
    "workgroup": Signed = record.workgroup,
    "kernel": Text = *kernel,
});

pub(super) struct CounterRow<'a> {
    engine: u32,
    sample: &'a CounterSample,
    index: usize,
    name: Option<String>,
    count: u16,
}

columns!(CounterRow<'_>, |CounterRow { engine, sample, index, name, count }| {
    "engine": Signed = *engine,
    "time": Rising = sample.time.0,
    "cu": Signed = sample.cu,
    "counter": Signed = *index,
    "name": Text = name.as_deref(),
    "count": Signed = *count,
});

pub(super) fn add(outlet: &mut Outlet<'_>, dispatch: &Dispatch) {
    if ![Name::Dispatches, Name::Occupancy, Name::Counters].into_iter().any(|name| outlet.wants(name)) {
        return;
    }
    let outlet = &RefCell::new(outlet);
    let decoded = dispatch.decode_in_turn(|engine| EngineSink {
        outlet,
        engine: engine.number,
        kernels: KernelNames::new(dispatch.program()),
        counter_names: dispatch.counter_names(),
    });
    let row = DispatchRow { dispatch, kernel: decoded.kernels.first(), verdict: &decoded.verdict };
    outlet.borrow_mut().push(Name::Dispatches, &row);
}

struct EngineSink<'a, 'o> {
    outlet: &'a RefCell<&'a mut Outlet<'o>>,
    engine: u32,
    kernels: KernelNames<'a>,
    counter_names: &'a [String],
}

impl Sink for EngineSink<'_, '_> {
    fn occupancy(&mut self, records: &[Occupancy]) {
        let (mut outlet, engine) = (self.outlet.borrow_mut(), self.engine);
        for record in records {
            outlet.push(
                Name::Occupancy,
                &OccupancyRow { engine, record, kernel: self.kernels.at(record.entry) },
            );
        }
    }

    fn counters(&mut self, samples: &[CounterSample]) {
        let (mut outlet, engine) = (self.outlet.borrow_mut(), self.engine);
        for sample in samples {
            for (index, count) in (usize::from(sample.bank) * sample.counts.len()..).zip(sample.counts) {
                let name = counter_name(self.counter_names, index);
                // A bank has four counters, whether or not all were asked for.
                if name.is_some() || count > 0 {
                    outlet.push(Name::Counters, &CounterRow { engine, sample, index, name, count });
                }
            }
        }
    }
}
