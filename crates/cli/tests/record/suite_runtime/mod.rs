//! A real HIP program on AMD's real runtime over the simulated driver, through `record` and then `stats`.

mod defaults;
mod harmless;
mod paused;
mod tracing;

#[path = "."]
#[allow(clippy::duplicate_mod, reason = "the same tests run on a second release")]
mod rocm_7 {
    mod defaults;
    mod harmless;
    mod paused;
    mod tracing;

    fn machine(gpus: &[&str]) -> Option<super::Simulator> {
        super::Simulator::on(super::Release::V7, gpus)
    }
}

use std::fs::File;
use std::path::PathBuf;
use std::process::Command;

use serde_json::Value;
use wavetap::capture::find_folders;
use wavetap::decode::{Decoder, Dispatch, NoCode, Sink};
use wavetap_simkit::{ALPHA, BETA, GAMMA, Kernel, Outcome, PLUGIN, Release, SCALE, Simulator, run};

use crate::{WAVETAP, assert_ends, manifests, stats, with_private_cache};

fn machine(gpus: &[&str]) -> Option<Simulator> {
    Simulator::new(gpus)
}

const KERNELS: [Kernel; 5] = [ALPHA, BETA, GAMMA, SCALE, PLUGIN];
const BUFFER_BYTES: u64 = 12 << 20;

fn command(sim: &Simulator, options: &str, steps: &str) -> Command {
    let mut command = with_private_cache(sim.command(WAVETAP));
    command.args(["record", "-o", "out", "--buffer-size", &BUFFER_BYTES.to_string()]);
    command.args(options.split_whitespace()).arg("--").arg(sim.app()).args(steps.split_whitespace());
    command
}

fn record(sim: &Simulator, options: &str, steps: &str) -> Outcome {
    run(&mut command(sim, options, steps))
}

fn capture(sim: &Simulator) -> PathBuf {
    sim.folder().join("out")
}

/// For each dispatch that `stats` shows, the kernel whose planted instruction ran, and how often it did.
fn planted(sim: &Simulator) -> Vec<(&'static str, u64)> {
    let count = |dispatch: &Value| {
        assert_eq!(dispatch["verdict"]["clean"], true, "{}", dispatch["verdict"]);
        let rows = dispatch["rows"].as_array().unwrap();
        let hits = |kernel: &Kernel| {
            let is_planted = |row: &&Value| {
                row["instruction"].as_str().is_some_and(|text| text.starts_with(kernel.mnemonic))
            };
            rows.iter().filter(is_planted).map(|row| row["hits"].as_u64().unwrap()).sum()
        };
        let found = Vec::from_iter(
            KERNELS.iter().map(|kernel| (kernel.name, hits(kernel))).filter(|found| found.1 > 0),
        );
        assert_eq!(found.len(), 1, "{dispatch}");
        found[0]
    };
    stats(&capture(sim))["dispatches"].as_array().unwrap().iter().map(count).collect()
}

/// The LDS that the only trace says its dispatch had.
fn traced_lds(sim: &Simulator) -> u32 {
    struct Lds(u32);
    impl Sink for Lds {
        fn dispatches(&mut self, records: &[Dispatch]) {
            self.0 = records.last().map_or(self.0, |dispatch| dispatch.lds_bytes);
        }
    }
    let (folder, mut lds) = (find_folders([capture(sim)]).remove(0), Lds(0));
    let file = manifests(&folder).remove(0).dispatches.remove(0).engines.remove(0).file.unwrap();
    Decoder::new(NoCode).decode(File::open(folder.join(file)).unwrap(), &mut lds).unwrap();
    lds.0
}

fn hits(kernel: Kernel, workgroups: u64) -> (&'static str, u64) {
    (kernel.name, kernel.hits(workgroups))
}

fn sorted<T: Ord>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut items = Vec::from_iter(items);
    items.sort();
    items
}

#[test]
fn rocm_6_4_is_traced_too() {
    let Some(sim) = Simulator::on(Release::V6_4, &["gfx942"]) else { return };
    record(&sim, "", "alpha:2 copy beta:4").succeeded();
    assert_eq!(planted(&sim), [hits(ALPHA, 2), hits(BETA, 4)]);
}

/// HIP 6 itself hangs there.
#[test]
fn a_callback_that_waits_for_a_traced_kernel_does_not_hang_rocm_7() {
    let Some(sim) = Simulator::on(Release::V7, &["gfx942"]) else { return };
    assert_ends(&record(&sim, "--kernel alpha", "callback"), 0, &[]);
    assert_eq!(planted(&sim), [hits(ALPHA, 1)]);
}

/// ROCm 6.3 does not know the chip, whose LDS comes in blocks of 1,280 bytes.
#[test]
fn an_mi350_without_cu_1_gives_a_trace_with_its_dynamic_lds() {
    let Some(sim) = Simulator::on(Release::V7, &["gfx950"]) else { return };
    let sim = sim.fused_off("0:1");
    record(&sim, "", "lds:5120").succeeded();
    assert_eq!((planted(&sim), traced_lds(&sim)), (vec![hits(ALPHA, 1)], 5120));
}
