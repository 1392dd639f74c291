//! The exports, read back by DuckDB and by Perfetto's own schema.

use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};
use wavetap::capture::{Recorder, Request, Tool};
use wavetap_testkit::{case, tool};

use crate::support::{Folder, run, small_capture, trace};

/// Runs a script of this folder in the capture's folder, and parses what it prints.
fn python(script: &str, folder: &Folder, arguments: &[&str]) -> Option<Value> {
    let script = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/stats").join(script);
    let mut python = Command::new(tool("exports")?.join("bin/python"));
    Some(run(python.arg(script).args(arguments).current_dir(folder.path())).json())
}

fn query(folder: &Folder, sql: &str) -> Option<Value> {
    python("query.py", folder, &[sql])
}

/// Works out idle time and hits afresh, from the times and categories alone.
const STATS: &str = "
    WITH executed AS (
        SELECT i.*, lag(category) OVER earlier = 'message' AND lag(address) OVER earlier = address AS again,
            greatest(begin_time, max(time + duration) OVER earlier) AS reached
        FROM 'out/instructions.parquet' i JOIN 'out/waves.parquet' USING (dispatch_key, engine, wave)
        WHERE address IS NOT NULL
        WINDOW earlier AS (PARTITION BY dispatch_key, engine, wave ORDER BY position
            ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING))
    SELECT code_object, printf('0x%x', address) AS address, instruction, file || ':' || coalesce(line, 0) AS source,
        count(*) FILTER (again IS NOT TRUE) AS hits, sum(duration) AS latency, sum(stall) AS stall,
        sum(greatest(time - reached, 0)) AS idle
    FROM executed JOIN 'out/code.parquet' USING (dispatch_key, code_object, address)
    GROUP BY code_object, executed.address, instruction, file, line
    HAVING hits = sum(is_hit::INT) AND sum(greatest(time - reached, 0)) = sum(executed.idle)
    ORDER BY latency + sum(executed.idle) DESC, code_object, executed.address";

#[test]
fn duckdb_recomputes_stats() {
    let real = ["gfx950/aiter-triton-fp4gemm-bn64-ns2-orig", "gfx1201/tinygrad-gemm-20260314-9620"];
    for folder in
        [small_capture()].into_iter().chain(real.into_iter().filter_map(case).map(|case| Folder::of(&case)))
    {
        folder.run("export capture --to parquet -o out").ok();
        let Some(rows) = query(&folder, STATS) else { return };
        assert_eq!(rows, folder.dispatches("capture")[0]["rows"]);
    }
}

#[test]
fn duckdb_joins_the_ranks_of_separate_exports() {
    let folder = small_capture();
    folder.write("other/8_12_shader_engine_0_2.att", trace(1));
    folder.run("export capture --to parquet -o out/0").ok();
    folder.run("export other --to parquet -o out/1").ok();
    let sql = "SELECT w.process, w.gpu, clean, count(*) AS waves FROM 'out/*/waves.parquet' w
        JOIN 'out/*/dispatches.parquet' USING (dispatch_key) GROUP BY ALL ORDER BY ALL";
    let Some(rows) = query(&folder, sql) else { return };
    let expected = json!([
        {"process": "7", "gpu": 11, "clean": true, "waves": 3},
        {"process": "8", "gpu": 12, "clean": false, "waves": 1},
    ]);
    assert_eq!(rows, expected);
}

fn perfetto(folder: &Folder, flags: &str) -> Option<Value> {
    folder.run(&format!("export capture --to perfetto -o trace.pftrace{flags}")).ok();
    python("read_perfetto.py", folder, &["trace.pftrace"])
}

#[test]
fn perfetto_finds_waves_and_instructions_within_their_dispatch() {
    let folder = small_capture();
    let Some(trace) = perfetto(&folder, "") else { return };
    let gpu = "gfx942: agent 11, process 7 in capture (1 ns is 1 cycle)";
    assert_eq!(trace[format!("{gpu}/dispatches")]["first"][0]["name"], "add(float*)");
    assert_eq!(trace[format!("{gpu}/shader engine 0/resident waves")]["values"], json!([1, 0, 1, 0, 1, 0]));

    let slot = &trace[format!("{gpu}/shader engine 0/CU 1 SIMD 0 slot 0")];
    assert_eq!(slot["slices_by_depth"], json!([3, 12]));
    assert_eq!(slot["first"][0], json!({"name": "wave 0", "begin": 100, "end": 236}));
    assert!(slot["first"][1]["name"].as_str().unwrap().starts_with("v_mov_b32"));

    let bounded = perfetto(&folder, " --max-instructions 5").unwrap();
    assert_eq!(
        bounded[format!("{gpu}/shader engine 0/CU 1 SIMD 0 slot 0")]["slices_by_depth"],
        json!([3, 5])
    );
}

#[test]
fn engines_are_aligned_by_the_realtime_clock() {
    use wavetap::core::Cycle;

    use crate::support::{TRACED_CU, launched, run_wave};

    let folder = small_capture();
    // Both run at 2 GHz, and engine 1 starts counting 100 ticks, or 1 µs, later.
    for (engine, first_tick) in [(0, 5_000), (1, 5_100)] {
        let mut writer = launched(true);
        writer.realtime(Cycle(200), first_tick + 10);
        let place = run_wave(&mut writer, 400, TRACED_CU);
        writer.wave_end(Cycle(532), place);
        writer.realtime(Cycle(20_000), first_tick + 1_000);
        folder.write(format!("capture/7_11_shader_engine_{engine}_2.att"), writer.finish());
    }
    let Some(trace) = perfetto(&folder, "") else { return };
    let begin = |engine| {
        let track =
            format!("gfx942: agent 11, process 7 in capture/shader engine {engine}/CU 1 SIMD 0 slot 0");
        trace[track]["first"][0]["begin"].as_i64().unwrap()
    };
    assert_eq!([0, 1].map(begin), [200, 1_200]);
}

#[test]
fn perfetto_reads_real_captures_with_all_their_records() {
    for name in
        ["gfx950/iree-wave-gemm-perfcounters", "gfx1201/tinygrad-gemm-20260314-9620", "synthetic/gfx950-tour"]
    {
        let Some(case) = case(name) else { return };
        let folder = Folder::of(&case);
        let Some(trace) = perfetto(&folder, "") else { return };
        let tracks = trace.as_object().unwrap();
        let slots = tracks.iter().filter(|(name, _)| name.contains(" slot "));
        let slices: u64 = slots.filter_map(|(_, slot)| slot["slices_by_depth"][1].as_u64()).sum();
        folder.run("export capture --to parquet -o out").ok();
        assert_eq!(
            query(&folder, "SELECT count(*) AS n FROM 'out/instructions.parquet'").unwrap()[0]["n"],
            slices
        );
        assert!(!name.contains("perfcounters") || tracks.keys().any(|track| track.ends_with("counter 7")));
    }
}

#[test]
fn host_events_alone_make_a_trace() {
    use wavetap::streams::{Registry, Span, Version};

    let folder = Folder::new();
    let registry = Registry::new();
    let recorder = Recorder::create(&Request::new(folder.path().join("capture")), Tool::Hsa).unwrap();
    recorder.save_events(&registry).unwrap();
    drop(registry.stream("hsa", Version::new(1, 0)).scope(Span::Allocate, "pool_allocate").begin());

    assert!(folder.run("stats capture --strict").ok().contains("pool_allocate"));
    folder.run("export capture --to parquet -o out").fails_with(1, &["--to perfetto"]);
    let Some(trace) = perfetto(&folder, "") else { return };
    let (_, thread) = trace.as_object().unwrap().iter().find(|(name, _)| name.contains("/thread ")).unwrap();
    assert!(thread["first"][0]["name"].as_str().unwrap().ends_with("pool_allocate"));
}
