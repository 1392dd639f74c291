//! How much the waves did, and how the grid filled the GPU.

use std::sync::Arc;

use wavetap_isa::flow::Graph;

use super::merge::Merged;
use crate::explain::hardware::Gpu;
use crate::explain::{Explanation, Grid, Work, ratio};

/// `graph` is that of the kernel's entry.
pub fn of(explanation: &Explanation, merged: &Merged, gpu: Option<&Gpu>, graph: Option<Arc<Graph>>) -> Work {
    // Instructions without a PC may have run anywhere.
    let graph = graph.filter(|_| !explanation.instructions.is_empty() && explanation.is_mostly_matched());
    // Hints leave no token, so a block counts whole if any of it ran.
    let code_run = |graph: &Arc<Graph>| {
        let blocks = explanation.blocks.iter().filter_map(|block| graph.block_at(block.first));
        let ran: usize = blocks.map(|block| graph.instructions_in(block).len()).sum();
        ratio(ran as u64, graph.instructions().len() as u64).min(1.0)
    };
    let lanes_in_use = explanation.resources.workgroup_size.zip(gpu).map(|(threads, gpu)| {
        ratio(threads.into(), u64::from(threads).next_multiple_of(gpu.lanes.max(1).into()))
    });
    Work {
        instructions_per_wave: merged.waves.work(),
        code_instructions: graph.as_ref().map(|graph| graph.instructions().len() as u64),
        code_run: graph.as_ref().map(code_run),
        lanes_in_use,
        grid: grid(merged, gpu),
    }
}

fn grid(merged: &Merged, gpu: Option<&Gpu>) -> Option<Grid> {
    // An engine without any wave may just as well have been left out of the trace.
    let engines =
        || merged.engines.iter().map(|engine| &engine.residency).filter(|engine| engine.started() > 0);
    let at_once = Some(engines().map(|engine| engine.peak()).sum()).filter(|&waves| waves > 0)?;
    let units = gpu.and_then(|gpu| gpu.places_per_engine);
    Some(Grid {
        units_used: engines().map(|engine| engine.units()).sum(),
        units: units.map(|usual| engines().map(|engine| engine.units().max(usual.into())).sum()),
        rounds: ratio(engines().map(|engine| engine.started()).sum(), at_once),
    })
}
