//! The first try gives a trace, on GPUs and in programs as people have them.

use std::fs;

use wavetap::capture::find_folders;
use wavetap_simkit::{ALPHA, BETA, run};

use super::machine;
use crate::suite_runtime::{capture, command, hits, planted, record};
use crate::{assert_ends, manifests};

#[test]
fn the_default_place_moves_off_what_is_fused_off() {
    for (gpu, places, engine) in [("gfx942", "0:0,0:1", 0), ("gfx1100", "0,1:1", 1)] {
        let Some(sim) = machine(&[gpu]) else { return };
        let sim = sim.fused_off(places);
        record(&sim, "", "alpha:2").succeeded();
        assert_eq!(planted(&sim), [hits(ALPHA, 2)], "{gpu}");
        assert_eq!(manifests(&capture(&sim))[0].dispatches[0].engines[0].index, engine);
    }
}

#[test]
fn a_chosen_cu_that_is_fused_off_is_named_with_those_that_work() {
    let Some(sim) = machine(&["gfx1100"]) else { return };
    let outcome = record(&sim.fused_off("4:2"), "--se-mask 0x10 --target-cu 2", "alpha");
    assert_ends(
        &outcome,
        0,
        &["warning: GPU 0: WGP 2 of shader engine 4 is fused off", "these work: 0, 1, 3"],
    );
}

#[test]
fn a_write_pointer_outside_its_slice_is_an_error_and_saves_no_trace() {
    let Some(sim) = machine(&["gfx1100"]) else { return };
    let sim = sim.fused_off("0");
    let outcome = record(&sim, "--se-mask 0x3", "alpha:2");
    assert_ends(&outcome, 1, &["shader engine 0 wrote no trace", "96 bytes past its buffer"]);
    let files =
        fs::read_dir(&find_folders([capture(&sim)])[0]).unwrap().map(|file| file.unwrap().file_name());
    let traces = Vec::from_iter(
        files.filter_map(|name| name.into_string().ok()).filter(|name| name.ends_with(".att")),
    );
    assert!(matches!(&traces[..], [only] if only.contains("shader_engine_1_")), "{traces:?}");
}

#[test]
fn only_a_traced_rdna_gpu_gets_a_warning_on_its_power_level() {
    let Some(sim) = machine(&["gfx942", "gfx1201", "gfx1100"]) else { return };
    let outcome = record(&sim.power_level("auto"), "", "alpha gpu:1 alpha");
    assert_ends(&outcome, 0, &["warning: GPU 1: the power level is \"auto\"", "renderD129"]);
    assert!(!outcome.stderr.contains("GPU 0") && !outcome.stderr.contains("GPU 2"), "{outcome}");
}

#[test]
fn gpus_are_numbered_as_hip_shows_them() {
    for (variable, list) in [("HIP_VISIBLE_DEVICES", "1"), ("CUDA_VISIBLE_DEVICES", "1,0")] {
        let Some(sim) = machine(&["gfx942", "gfx1100"]) else { return };
        run(command(&sim, "--gpu 0", "beta:2").env(variable, list)).succeeded();
        assert_eq!(planted(&sim), [hits(BETA, 2)]);
        assert_eq!(manifests(&capture(&sim))[0].gpu(0).unwrap().target.name(), "gfx1100");
    }
}

#[test]
fn the_buffer_is_there_before_the_program_takes_all_memory() {
    let Some(sim) = machine(&["gfx90a"]) else { return };
    record(&sim, "--kernel beta", "alpha sync hoard beta:2").succeeded();
    assert_eq!(planted(&sim), [hits(BETA, 2)]);
}

#[test]
fn an_override_does_not_hide_the_true_chip() {
    let Some(sim) = machine(&["gfx1151"]) else { return };
    run(command(&sim, "", "alpha:2").env("HSA_OVERRIDE_GFX_VERSION", "11.0.0")).succeeded();
    assert_eq!(planted(&sim), [hits(ALPHA, 2)]);
}
