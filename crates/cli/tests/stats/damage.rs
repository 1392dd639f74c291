//! Results that are wrong though nothing fails: each must be a doubt, or a note if the numbers still hold.

use std::path::Path;

use serde_json::{Value, json};
use wavetap::capture::{self as capture, EngineStatus, Gpu, MANIFEST_FILE, Recorder, Request, Tool};
use wavetap::core::{Cycle, Generation, GpuAddress, WavePlace};
use wavetap::decode::{self, Category, Header, Sink, TraceWriter};
use wavetap_testkit::case;

use crate::support::{
    Folder, S_ENDPGM, TRACED_CU, V_MOV, assert_says, code_object, code_object_of, doubts, launched, notes,
    other_code_object, small_capture, trace, zstd,
};

const TRACE: &str = "capture/7_11_shader_engine_0_2.att";
const SECOND_TRACE: &str = "capture/7_11_shader_engine_1_2.att";
const CODE: &str = "capture/7_gfx942_code_object_id_4.out";

fn only(folder: &Folder) -> Value {
    folder.dispatches("capture").remove(0)
}

/// A recording of one trace on a gfx950, and the paths of that trace and of the manifest.
fn recording(trace: &[u8]) -> (Folder, String, String) {
    let folder = Folder::new();
    let recorder = Recorder::create(&Request::new(folder.path().join("capture")), Tool::Hsa).unwrap();
    let gpu = Gpu::new(0, "gfx950".parse().unwrap());
    recorder.add_gpu(&gpu).unwrap();
    recorder
        .finish_dispatch(capture::Dispatch::new(1, &gpu, "add"), [(0, EngineStatus::Complete, trace)])
        .unwrap();
    folder.write("capture/add.hsaco", code_object("gfx950", "add"));
    let file = wavetap::store::open(folder.path()).unwrap().dispatches[0].trace_files()[0].path().to_owned();
    let name = |path: &Path| path.strip_prefix(folder.path()).unwrap().to_str().unwrap().to_owned();
    let names = (name(&file), name(&file.with_file_name(MANIFEST_FILE)));
    (folder, names.0, names.1)
}

#[test]
fn a_trace_shorter_than_its_manifest_says_has_both_sizes_named() {
    let (whole, short) = (trace(3), trace(2));
    let (folder, file, _) = recording(&whole);
    folder.run("stats capture --strict").ok();
    for cut in [&short[..], &[]] {
        let sizes = format!("has {} bytes, but its manifest says {}", cut.len(), whole.len());
        assert_says(&folder.write(&file, cut).run("stats capture --strict").stderr, &[&file, &sizes]);
    }
    folder.remove(&file).write(format!("{file}.zst"), zstd(&short));
    assert_eq!(doubts(&only(&folder)), ["wrong_size"]);
    folder.write(format!("{file}.zst"), zstd(&whole)).run("stats capture --strict").ok();
}

#[test]
fn an_unreadable_manifest_is_a_doubt_of_its_dispatches() {
    let (folder, _, manifest) = recording(&trace(1));
    folder.write(&manifest, "\0\0\0").run("stats capture --strict").fails_with(3, &[&manifest]);
    assert_eq!(doubts(&only(&folder)), ["bad_file"]);
}

#[test]
fn zeros_are_a_doubt_from_the_header_or_from_any_point_on() {
    let folder = small_capture();
    for (kept, said) in [
        (&trace(1)[..8], "engine 1 is a header and then only zeros"),
        (&trace(2), "engine 1 is only zeros from offset"),
    ] {
        folder.write(SECOND_TRACE, [kept, &[0; 1 << 16]].concat());
        folder.run("stats capture --strict").fails_with(3, &[said]);
        assert_eq!(doubts(&only(&folder))[0], "zeros");
    }
}

#[test]
fn a_buffer_without_tokens_gives_no_waves() {
    let numbers = (0..2000_u64).flat_map(|index| (index * 7 % 23).to_le_bytes());
    let folder = Folder::new();
    folder.write("capture/k_v0_se0.att", trace(0)[..8].iter().copied().chain(numbers).collect::<Vec<_>>());
    let dispatch = only(&folder);
    assert_eq!((doubts(&dispatch), &dispatch["verdict"]["waves_seen"]), (vec!["bad_file"], &json!(0)));
}

#[test]
fn a_wave_that_ends_before_its_code_does_is_a_doubt() {
    let (mut writer, place) = (launched(true), WavePlace { cu: TRACED_CU, simd: 0, slot: 0 });
    writer.wave_start(Cycle(100), place, 0);
    writer.issue(Cycle(120), place, Category::Valu);
    writer.wave_end(Cycle(200), place);
    let folder = small_capture();
    folder.write(CODE, code_object_of("gfx942", "add", &[V_MOV, V_MOV, S_ENDPGM]));
    assert_eq!(doubts(&only(folder.write(TRACE, writer.finish()))), ["ended_in_mid_code"]);
}

#[test]
fn code_that_is_there_and_disagrees_is_not_asked_for() {
    let folder = small_capture();
    let run = folder.write(CODE, other_code_object("add")).run("stats capture --strict");
    run.fails_with(3, &["id_4.out disagrees with the trace at 4:0x1004"]);
    assert!(!run.stdout.contains("supply") && doubts(&only(&folder)) == ["mismatch", "unmatched"]);
}

#[test]
fn the_code_objects_gpu_counts_and_a_contradiction_is_a_doubt() {
    let folder = small_capture();
    folder.write(CODE, code_object("gfx950", "add")).run("stats capture --strict --arch gfx950").ok();
    for arch in ["gfx942", "gfx1100"] {
        let dispatch = folder.dispatches(&format!("capture --arch {arch}")).remove(0);
        assert_eq!((doubts(&dispatch), &dispatch["target"]), (vec!["wrong_arch"], &json!("gfx950")));
    }
    folder
        .run("stats capture --strict --arch gfx942")
        .fails_with(3, &["given as gfx942", "gfx950", "--arch"]);
    folder.write(CODE, code_object("gfx9-4-generic", "add"));
    assert_eq!(folder.dispatches("capture --strict --arch gfx942")[0]["target"], "gfx942");
}

#[test]
fn bytes_cut_from_a_real_trace_show_as_a_leap_in_time() {
    let Some(case) = case("gfx1200/tinygrad-gemm-20260120-c726-k2") else { return };
    let folder = Folder::of(&case);
    let mut bytes = folder.bytes("capture/se0.att");
    bytes.drain(17_248..17_248 + 512);
    folder
        .write("capture/se0.att", bytes)
        .run("stats capture --strict")
        .fails_with(3, &["time leaps by", "engine 0"]);
}

#[test]
fn pcs_are_found_again_behind_lost_bytes_and_the_gap_is_marked() {
    let folder = Folder::new();
    folder.run("demo -o capture").ok();
    let file = wavetap::store::open(folder.path()).unwrap().dispatches[0].trace_files()[0].path().to_owned();
    let mut bytes = std::fs::read(&file).unwrap();
    let start = (bytes.len() / 8).next_multiple_of(32);
    bytes.drain(start..start + 32);
    let dispatch = only(folder.write(file, bytes));
    let find =
        |kind| dispatch["verdict"]["doubts"].as_array().unwrap().iter().find(|doubt| doubt["kind"] == kind);
    let (gaps, unmatched) = (find("gaps").unwrap(), find("unmatched").unwrap());
    assert!(
        gaps["from"].as_i64() < gaps["to"].as_i64() && find("mismatch").is_none(),
        "{:#}",
        dispatch["verdict"]
    );
    assert!(unmatched["count"].as_u64().unwrap() * 20 < unmatched["of"].as_u64().unwrap(), "{unmatched}");
}

#[test]
fn broken_line_info_and_metadata_are_noted() {
    const OPERAND_COUNTS_OF_A_LINE_PROGRAM: &[u8] = &[0, 1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 1];
    let folder = Folder::new();
    folder.run("demo -o capture").ok();
    let files = std::fs::read_dir(folder.path().join("capture")).unwrap().map(|file| file.unwrap().path());
    let file = files.into_iter().find(|path| path.extension().is_some_and(|it| it == "out")).unwrap();
    let mut code = std::fs::read(&file).unwrap();
    for marker in [b"amdhsa.kernels", OPERAND_COUNTS_OF_A_LINE_PROGRAM] {
        let end = code.windows(marker.len()).position(|window| window == marker).unwrap() + marker.len();
        code[end..end + 16].fill(0xc1);
    }
    assert_eq!(notes(&only(folder.write(file, code))), ["damaged_code"; 2]);
    assert_says(&folder.run("stats capture --strict").ok(), &["metadata", "(DWARF)"]);
}

#[test]
fn the_librarys_advice_names_no_flag() {
    let folder = small_capture();
    let capture = wavetap::store::open(folder.remove(CODE).path()).unwrap();
    let verdict = capture.dispatches[0].waves().verdict;
    assert_eq!(verdict.advice(&verdict.doubts[0]), "supply it under that id");
}

#[test]
fn a_gfx950_recording_with_the_older_header_has_its_own_lds_granule() {
    #[derive(Default)]
    struct Lds(Vec<u32>);

    impl Sink for Lds {
        fn dispatches(&mut self, records: &[decode::Dispatch]) {
            self.0.extend(records.iter().map(|record| record.lds_bytes));
        }
    }

    const GRANULES: u32 = 5;
    let mut header = Header::new(Generation::Gfx9, TRACED_CU, None);
    header.version = 4;
    let (mut writer, mut launch) = (TraceWriter::new(header), decode::Dispatch::default());
    launch.lds_bytes = GRANULES * 512;
    writer.dispatch(Cycle(40), GpuAddress(0x1000), &launch);
    let (folder, ..) = recording(&crate::support::with_waves(writer, 1));
    let decoded = wavetap::store::open(folder.path()).unwrap().dispatches[0].decode(|_| Lds::default());
    assert_eq!(decoded.engines[0].sink.0, [GRANULES * 1280]);
}

#[test]
fn a_disassembler_that_cannot_be_loaded_is_told_once() {
    let folder = small_capture();
    for line in ["stats capture", "diff capture capture"] {
        let mut command = crate::support::command(folder.path());
        let run =
            crate::support::run(command.args(line.split(' ')).env("WAVETAP_DISASSEMBLER", "/no/such.so"));
        assert_eq!((run.status, run.stderr.matches("warning").count()), (0, 1), "{}", run.stderr);
        assert_says(&run.stderr, &["/no/such.so"]);
    }
}

#[test]
fn decoding_that_was_stopped_is_not_clean() {
    let folder = small_capture();
    let dispatch = wavetap::store::open(folder.path()).unwrap().dispatches.remove(0);
    let stopped =
        dispatch.with_progress(wavetap::store::Progress::default().until(std::sync::Arc::new(true.into())));
    assert_says(&stopped.waves().verdict.doubts[0].to_string(), &["decoding was stopped"]);
    assert!(dispatch.waves().verdict.is_clean());
}
