//! A kernel of very many loops, as the directory that rocprofv3 decodes to.

use std::fs;

use serde_json::{Value, json};
use wavetap_report::viewer::{Options, Page};
use wavetap_store::Capture;

const LOOPS: i64 = 10_000;
const ITERATIONS: i64 = 3;

/// One wave runs loops of two instructions, one after another.
pub fn page() -> Page {
    let root = tempfile::tempdir().unwrap();
    let folder = root.path().join("ui_output_agent_1_dispatch_1");
    fs::create_dir(&folder).unwrap();
    let save = |name: &str, value: Value| fs::write(folder.join(name), value.to_string()).unwrap();

    let body = (0..LOOPS).flat_map(|_| ["s_add_u32 s0, s0, 1", "s_cbranch_scc1 65534"]);
    let texts = (0_i64..).zip(["; many_loops"].into_iter().chain(body).chain(["s_endpgm"]));
    let code =
        texts.map(|(line, text)| json!([text, 0, line, "", 1, 0x1000 + 4 * (line - 1).max(0), 0, 0, 0, 0]));
    save("code.json", json!({"code": Vec::from_iter(code)}));

    let iteration =
        |(index, number)| [(2, 2 * index + 1), (if number < ITERATIONS { 7 } else { 8 }, 2 * index + 2)];
    let executed =
        (0..LOOPS).flat_map(|index| (1..=ITERATIONS).map(move |number| (index, number))).flat_map(iteration);
    let timed = (0_i64..).zip(executed.chain([(11, 2 * LOOPS + 1)]));
    let instructions = Vec::from_iter(timed.map(|(step, (category, line))| [8 * step, category, 0, 4, line]));
    let end = 8 * instructions.len();
    let name = "se0_sm0_sl0_wv0.json";
    save(
        name,
        json!({"wave": {"cu": 1, "simd": 0, "slot": 0, "begin": 0, "end": end, "instructions": instructions}}),
    );
    save("filenames.json", json!({"gfxip": 9, "wave_filenames": {"0": {"0": {"0": {"0": [name, 0, end]}}}}}));
    Page::new(&Capture::open(&[folder], &wavetap_store::Options::default()).unwrap(), &Options::default())
}
