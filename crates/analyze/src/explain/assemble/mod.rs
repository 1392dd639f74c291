//! Turns the folds of a dispatch's shader engines into its [`Explanation`].

mod code;
mod lines;
mod machine;
mod merge;

use wavetap_store::{Decoded, Dispatch, KernelRun};

use self::code::Code;
use self::merge::Merged;
use super::Explanation;
use super::fold::EngineFold;

pub fn explanation(dispatch: &Dispatch, decoded: Decoded<EngineFold<'_>>) -> Explanation {
    let program = dispatch.program();
    let mut merged = Merged::default();
    decoded.engines.into_iter().for_each(|engine| merged.add(engine.sink, engine.summary));

    let kernel =
        decoded.kernels.iter().rev().max_by_key(|kernel| (kernel.waves_traced, kernel.entry.is_some()));
    let is_other =
        |other: &&KernelRun| other.waves_traced > 0 && Some(other.entry) != kernel.map(|main| main.entry);
    let code = Code::new(program, &merged);
    let (line_info, lines) = lines::of(program, &code.instructions);
    Explanation {
        origin: dispatch.origin().clone(),
        verdict: decoded.verdict,
        kernel: kernel.map(|kernel| kernel.name.clone()),
        other_kernels: decoded.kernels.iter().filter(is_other).map(|other| other.name.clone()).collect(),
        target: program.target(),
        findings: Vec::new(),
        wave_cycles: merged.waves.cycles.saturating_add(merged.waves.untraced_cycles),
        causes: merged.causes(),
        unmatched_cycles: merged.unmatched.sum().total,
        clock: machine::clock(&merged.engines),
        waits: code.waits(),
        loops: code.loops(),
        matrix: machine::matrix(program.generation(), &merged, &code.instructions),
        barriers: code.barriers(),
        occupancy: machine::occupancy(&merged.engines),
        resources: machine::resources(
            program,
            kernel.and_then(|kernel| kernel.entry),
            &merged,
            &code.instructions,
        ),
        counters: machine::counters(&merged.engines, dispatch.counter_names()),
        markers: machine::markers(&merged.engines),
        line_info,
        lines,
        blocks: code.blocks(),
        instructions: code.instructions,
        simds: merged.simds,
        waves: merged.waves.into_waves(),
    }
}
