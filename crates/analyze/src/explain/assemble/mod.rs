//! Turns the folds of a dispatch's shader engines into its [`Explanation`].

mod barriers;
mod code;
mod dataflow;
pub(super) mod lines;
mod machine;
mod measures;
mod merge;
mod saturation;
mod totals;
mod work;

use wavetap_store::{Decoded, Dispatch, KernelRun};

use self::code::Code;
use self::merge::Merged;
use super::Explanation;
use super::fold::EngineFold;
use super::graphs::Graphs;
use super::hardware::{Clues, Gpu};

/// All but the findings, and the GPU that it was measured against if its generation is known.
pub fn explanation(
    dispatch: &Dispatch,
    decoded: Decoded<EngineFold<'_>>,
    graphs: &Graphs<'_>,
) -> (Explanation, Option<Gpu>) {
    let program = dispatch.program();
    let mut merged = Merged::default();
    decoded.engines.into_iter().for_each(|engine| merged.add(engine.sink, engine.summary));
    let totals = dispatch.recorded_totals().filter(|_| merged.lines.is_empty());
    totals.into_iter().for_each(|totals| totals::add(&mut merged, totals, graphs));

    let kernel =
        decoded.kernels.iter().rev().max_by_key(|kernel| (kernel.waves_traced, kernel.entry.is_some()));
    let is_other =
        |other: &&KernelRun| other.waves_traced > 0 && Some(other.entry) != kernel.map(|main| main.entry);
    let entry = kernel.and_then(|kernel| kernel.entry);
    let code = Code::new(program, &merged);
    let (line_info, lines) = lines::of(program, &code.instructions);
    let mut explanation = Explanation {
        origin: dispatch.origin().clone(),
        verdict: decoded.verdict,
        kernel: kernel
            .map(|kernel| kernel.name.clone())
            .or_else(|| Some(program.function(*merged.lines.keys().next()?)?.name)),
        other_kernels: decoded.kernels.iter().filter(is_other).map(|other| other.name.clone()).collect(),
        target: program.target(),
        totals_only: totals.is_some(),
        wave_cycles: merged.waves.cycles.saturating_add(merged.waves.untraced_cycles),
        causes: merged.causes(),
        unmatched_cycles: merged.unmatched.sum().total,
        clock: machine::clock(&merged.engines),
        waits: code.waits(),
        loops: code.loops(),
        matrix: machine::matrix(program.generation(), &merged, &code.instructions),
        occupancy: machine::occupancy(&merged.engines),
        resources: machine::resources(program, entry, &merged, &code.instructions),
        counters: machine::counters(&merged.engines, dispatch.counter_names()),
        markers: machine::markers(&merged.engines),
        line_info,
        lines,
        blocks: code.blocks(),
        instructions: code.instructions,
        simds: merged.simds.clone(),
        ..Explanation::default()
    };
    barriers::add(&mut explanation, &merged);
    let gpu = gpu(dispatch, &explanation, &merged);
    explanation.traces_whole_units = gpu.is_some_and(|gpu| gpu.family.traces_whole_unit);
    explanation.work = work::of(&explanation, &merged, gpu.as_ref(), entry.map(|entry| graphs.around(entry)));
    explanation.waves = std::mem::take(&mut merged.waves).into_waves();
    if let Some(gpu) = gpu.as_ref().filter(|_| !explanation.totals_only) {
        measures::add(&mut explanation, &merged, gpu);
        dataflow::add(&mut explanation, graphs, gpu);
    }
    (explanation, gpu)
}

fn gpu(dispatch: &Dispatch, explanation: &Explanation, merged: &Merged) -> Option<Gpu> {
    let places = merged.engines.iter().map(|engine| engine.residency.units());
    let clues = Clues {
        places_per_engine: places.max().unwrap_or(0) as u32,
        mnemonics: explanation.instructions.iter().map(|instruction| &*instruction.mnemonic).collect(),
        clock_mhz: explanation.clock.map(|clock| clock.cycles_per_microsecond),
    };
    Gpu::of(dispatch.generation(), dispatch.target(), explanation.resources.wave_size, &clues)
}
