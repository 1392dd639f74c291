//! The two tables that follow the traced waves: executed instructions, and the waves themselves.

use std::cell::RefCell;
use std::collections::BTreeMap;

use wavetap_analyze::explain::{Cause, Cycles, Execution, ExecutionSink, Explanation, executions_in_turn};
use wavetap_analyze::stats::{Cost, WaveAccount, category_name};
use wavetap_decode::{Instruction, Wave, WaveEnd};
use wavetap_store::Dispatch;

use super::batch::columns;
use super::code::KernelNames;
use super::outlet::Outlet;
use super::{Name, json_name};

pub(super) struct InstructionRow<'a> {
    engine: u32,
    wave: u64,
    record: &'a Instruction,
    /// As `stats` counts it.
    cost: Cost,
    execution: &'a Execution,
    causes: &'a CauseNames,
}

columns!(InstructionRow<'_>, |InstructionRow { engine, wave, record, cost, execution, causes }| {
    "engine": Signed = *engine,
    "wave": Signed = *wave,
    "position": Rising = execution.position,
    "time": Rising = record.time.0,
    "duration": Signed = record.duration,
    "stall": Signed = record.stall,
    "idle": Signed = cost.idle,
    "is_hit": Flag = cost.hits > 0,
    "category": Text = category_name(record.category),
    "code_object": Unsigned = execution.pc.map(|pc| pc.code_object),
    "address": Unsigned = execution.pc.map(|pc| pc.address),
    "loop": Signed = execution.in_loop,
    "iteration": Signed = execution.iteration,
    "cause": Text = causes.of(execution.cause()),
    "cycles": Signed = execution.cycles(),
    "exposed_cycles": Signed = execution.exposed(),
    "idle_cycles": Signed = execution.idle,
    "exposed_idle_cycles": Signed = execution.exposed_idle,
    "stall_cause": Text = (execution.stall > 0).then(|| causes.of(execution.stall_cause)),
    "stall_cycles": Signed = execution.stall,
    "exposed_stall_cycles": Signed = execution.exposed_stall,
    "issue_cause": Text = (execution.issue > 0).then(|| causes.of(execution.issue_cause)),
    "issue_cycles": Signed = execution.issue,
    "matrix_cycles": Signed = execution.matrix_cycles,
    "producer_code_object": Unsigned = execution.producer.map(|producer| producer.pc.code_object),
    "producer_address": Unsigned = execution.producer.map(|producer| producer.pc.address),
    "producer_position": Rising = execution.producer.and_then(|producer| producer.position),
    "in_flight": Signed = execution.in_flight,
    "is_inferred": Flag = execution.is_inferred,
});

pub(super) struct WaveRow<'a> {
    engine: u32,
    wave: &'a Wave,
    end: WaveEnd,
    live: &'a LiveWave,
    kernel: Option<&'a str>,
    causes: &'a CauseNames,
}

columns!(WaveRow<'_>, |WaveRow { engine, wave, end, live, kernel, causes }| {
    "engine": Signed = *engine,
    "wave": Signed = wave.id,
    "cu": Signed = wave.place.cu,
    "simd": Signed = wave.place.simd,
    "slot": Signed = wave.place.slot,
    "begin_time": Rising = wave.begin.0,
    "end_time": Rising = end.time.0,
    "complete": Flag = end.complete,
    "instructions": Signed = live.records,
    "unmatched": Signed = end.unmatched,
    "kernel": Text = *kernel,
    "workgroup": Signed = wave.workgroup,
    "wave_cycles": Signed = live.cycles.total,
    "exposed_wave_cycles": Signed = live.cycles.exposed,
    "rest_cause": Text = (live.rest.total > 0).then(|| causes.of(live.rest_cause)),
    "rest_cycles": Signed = live.rest.total,
    "exposed_rest_cycles": Signed = live.rest.exposed,
});

pub(super) fn add(outlet: &mut Outlet<'_>, dispatch: &Dispatch, explanation: &Explanation) {
    if !outlet.wants(Name::Instructions) && !outlet.wants(Name::Waves) {
        return;
    }
    let outlet = &RefCell::new(outlet);
    let causes = &CauseNames(Cause::ALL.iter().map(|cause| json_name(cause).unwrap_or_default()).collect());
    executions_in_turn(dispatch, explanation, |engine| EngineSink {
        outlet,
        engine: engine.number,
        causes,
        kernels: KernelNames::new(dispatch.program()),
        live: BTreeMap::new(),
    });
}

struct CauseNames(Vec<String>);

impl CauseNames {
    fn of(&self, cause: Cause) -> &str {
        &self.0[cause as usize]
    }
}

struct LiveWave {
    account: WaveAccount,
    records: u64,
    cycles: Cycles,
    /// The time after its last record, which has no row among the instructions.
    rest: Cycles,
    rest_cause: Cause,
}

impl LiveWave {
    fn new(wave: &Wave) -> Self {
        let (records, cycles, rest) = Default::default();
        Self { account: WaveAccount::new(wave), records, cycles, rest, rest_cause: Cause::Untraced }
    }
}

struct EngineSink<'a, 'o> {
    outlet: &'a RefCell<&'a mut Outlet<'o>>,
    engine: u32,
    causes: &'a CauseNames,
    kernels: KernelNames<'a>,
    live: BTreeMap<u64, LiveWave>,
}

impl ExecutionSink for EngineSink<'_, '_> {
    fn executions(&mut self, wave: &Wave, executions: &[Execution], end: Option<WaveEnd>) {
        let (mut outlet, engine, causes) = (self.outlet.borrow_mut(), self.engine, self.causes);
        let live = self.live.entry(wave.id).or_insert_with(|| LiveWave::new(wave));
        for execution in executions {
            let cycles = Cycles { total: execution.cycles(), exposed: execution.exposed() };
            live.cycles += cycles;
            let Some(record) = &execution.record else {
                (live.rest, live.rest_cause) = (cycles, execution.cause());
                continue;
            };
            live.records += 1;
            let cost = live.account.charge(record).cost;
            let row = InstructionRow { engine, wave: wave.id, record, cost, execution, causes };
            outlet.push(Name::Instructions, &row);
        }
        if let Some(end) = end {
            if live.records == 0 && live.cycles.total == 0 {
                // A wave without instruction tokens has no executions at all.
                live.rest.total = end.time.0.saturating_sub(wave.begin.0).max(0).cast_unsigned();
                live.cycles = live.rest;
            }
            let kernel = self.kernels.at(wave.entry);
            outlet.push(Name::Waves, &WaveRow { engine, wave, end, live, kernel, causes });
            self.live.remove(&wave.id);
        }
    }
}
