//! Sums over single executions equal the figures of `explain`.

use std::collections::BTreeMap;

use wavetap_analyze::explain::{Causes, Execution, ExecutionSink, Iteration, executions, explain};
use wavetap_core::{Cycle, GpuAddress, Pc};
use wavetap_decode::{Wave, WaveEnd};
use wavetap_store::Options;

#[derive(Default)]
struct Sums {
    causes: Causes,
    by_pc: BTreeMap<Pc, (u64, Causes)>,
    iterations: BTreeMap<usize, u64>,
    /// The next position and the end so far of each live wave.
    live: BTreeMap<u64, (u64, Cycle)>,
}

impl ExecutionSink for Sums {
    fn executions(&mut self, wave: &Wave, executions: &[Execution], end: Option<WaveEnd>) {
        let next = self.live.entry(wave.id).or_insert((0, wave.begin));
        for execution in executions {
            assert_eq!((execution.position, execution.start), *next);
            *next = (execution.position + 1, execution.end());
            execution.add_to(&mut self.causes);
            if let Some(pc) = execution.pc {
                let (hits, causes) = self.by_pc.entry(pc).or_default();
                *hits += u64::from(execution.is_hit);
                execution.add_to(causes);
            }
        }
        if end.is_some() {
            self.live.remove(&wave.id);
        }
    }

    fn iterations(&mut self, _: &Wave, iterations: &[Iteration]) {
        iterations.iter().for_each(|iteration| *self.iterations.entry(iteration.in_loop).or_default() += 1);
    }
}

#[test]
fn on_real_captures() {
    for name in [
        "gfx950/aiter-triton-fp4gemm-bn128-orig",
        "gfx950/hipkittens-copy-d5",
        "gfx942/aiter-rocprofv2-mla-small",
        "gfx1200/tinygrad-gemm-20260120-c726-k2",
        "gfx1201/tinygrad-sync-20260315-98c3",
        "gfx1151/tinygrad-gemm-20251115-0466-k2",
    ] {
        let (Some(case), folder) = (wavetap_testkit::case(name), tempfile::tempdir().unwrap()) else {
            continue;
        };
        case.copy_to(folder.path());
        let mut options = Options::default().with_arch(case.arch.parse().unwrap());
        for code in case.code_objects.iter().filter(|code| code.id.is_none()) {
            options =
                options.with_code_at(GpuAddress(code.load_address.unwrap()), folder.path().join(&code.file));
        }
        for dispatch in options.open(folder.path()).unwrap().dispatches {
            let explanation = explain(&dispatch);
            let engines = executions(&dispatch, &explanation, |_| Sums::default());
            let sums = || engines.iter().map(|engine| &engine.sink);
            assert!(sums().all(|sums| sums.live.is_empty()), "{name}");

            let mut causes = Causes::default();
            sums().for_each(|sums| causes += &sums.causes);
            assert!(causes.sum().total > 0);
            assert_eq!(causes.sum().total, explanation.traced_cycles(), "{name}");
            assert!(
                causes.ranked().iter().all(|cost| causes[cost.cause] == explanation.causes[cost.cause]),
                "{name}"
            );
            for cost in &explanation.instructions {
                let (mut hits, mut causes) = (0, Causes::default());
                for (more_hits, more) in sums().filter_map(|sums| sums.by_pc.get(&cost.site.pc)) {
                    hits += more_hits;
                    causes += more;
                }
                assert_eq!((hits, &causes), (cost.hits, &cost.causes), "{name} at {}", cost.site.pc);
            }
            for (index, found) in explanation.loops.iter().enumerate() {
                assert_eq!(
                    sums().filter_map(|sums| sums.iterations.get(&index)).sum::<u64>(),
                    found.iterations,
                    "{name}"
                );
            }
        }
    }
}
