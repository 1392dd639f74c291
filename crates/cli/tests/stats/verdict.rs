//! Each kind of doubt, planted.

use serde_json::{Value, json};
use wavetap::capture::{self as capture, EngineStatus, Gpu, Recorder, Request, Tool};
use wavetap::core::Cycle;
use wavetap::decode::TraceWriter;

use crate::support::{Folder, TRACED_CU, assert_says, doubts, launched, run_wave, small_capture, trace};

fn with_trace(writer: TraceWriter) -> Folder {
    let folder = small_capture();
    folder.write("capture/7_11_shader_engine_0_2.att", writer.finish());
    folder
}

fn whole_wave(writer: &mut TraceWriter, start: i64, cu: u8) {
    let place = run_wave(writer, start, cu);
    writer.wave_end(Cycle(start + 132), place);
}

fn only(folder: &Folder) -> Value {
    folder.dispatches("capture").remove(0)
}

#[test]
fn a_clean_verdict_counts_traced_and_seen_waves() {
    let mut writer = launched(true);
    [TRACED_CU, 2, 3].into_iter().for_each(|cu| whole_wave(&mut writer, 100, cu));
    assert_says(
        &with_trace(writer).run("stats capture --strict").ok(),
        &["Verdict: clean; 1 of 3 waves traced"],
    );
}

#[test]
fn a_trace_without_instructions_names_the_busy_cus() {
    let mut writer = launched(true);
    [5, 2].into_iter().for_each(|cu| whole_wave(&mut writer, 100, cu));
    let run = with_trace(writer).run("stats capture --strict");
    run.fails_with(3, &["no wave ran on the traced CU 1", "ran on CUs 2, 5", "--att-target-cu 2"]);
    assert_says(&run.stdout, &["add(float*)", "Occupancy: 2.0 waves"]);
}

#[test]
fn a_wave_without_an_end_shows_a_cut() {
    let mut writer = launched(true);
    run_wave(&mut writer, 100, TRACED_CU);
    assert_eq!(doubts(&only(&with_trace(writer))), ["cut_off", "waves_incomplete"]);
}

#[test]
fn lost_packets_are_reported() {
    let mut writer = launched(true);
    whole_wave(&mut writer, 100, TRACED_CU);
    writer.lose_packets(Cycle(400));
    whole_wave(&mut writer, 600, TRACED_CU);
    assert!(doubts(&only(&with_trace(writer))).contains(&"data_lost"));
}

#[test]
fn missing_code_gives_the_id_the_flag_and_the_first_pc() {
    let folder = Folder::new();
    folder.write("capture/7_11_shader_engine_0_2.att", trace(3));
    let dispatch = only(&folder);
    let doubts = &dispatch["verdict"]["doubts"];
    assert_eq!((&doubts[0]["id"], &doubts[0]["advice"]), (&json!(4), &json!("supply it with --code 4=FILE")));
    assert_eq!(doubts[1]["first_pc"], json!({"code_object": 4, "address": "0x1000"}));
    assert_eq!(dispatch["waves"], only(&small_capture())["waves"]);
    assert_eq!(dispatch["occupancy"], only(&small_capture())["occupancy"]);
}

#[test]
fn a_recording_adds_what_the_trace_cannot_show() {
    let folder = Folder::new();
    let recorder = Recorder::create(&Request::new(folder.path().join("capture")), Tool::Hsa).unwrap();
    let gpu = Gpu::new(0, "gfx950".parse().unwrap());
    recorder.add_gpu(&gpu).unwrap();
    let [full, unfinished] = [1, 2].map(|id| capture::Dispatch::new(id, &gpu, "saxpy"));
    recorder.finish_dispatch(full, [(3, EngineStatus::BufferFull, &trace(1)[..])]).unwrap();
    recorder.begin_dispatch(&unfinished).unwrap();

    let dispatch = only(&folder);
    assert_eq!((&dispatch["target"], &dispatch["kernels"][0]["name"]), (&json!("gfx950"), &json!("saxpy")));
    let said = ["buffer full on shader engine 3", "dispatch 2 of saxpy has no trace"];
    folder.run("stats capture --strict").fails_with(3, &said);
}
