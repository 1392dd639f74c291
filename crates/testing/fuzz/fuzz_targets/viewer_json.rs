//! A decoded directory: rocprofv3's `ui_output_*`, or rocprofv2's `*_ui`.
#![no_main]

use libfuzzer_sys::{fuzz_mutator, fuzz_target};
use wavetap_fuzz::{commands, folder, mutators, seeds};

const SIDE_FILES: [(&str, &str); 2] = [
    ("realtime.json", r#"{"metadata":{"frequency":100000000},"SE0":[[0,5],[2000,105]]}"#),
    ("se0_perfcounter.json", r#"{"data":[[8,1,2,3,4,1,0],[40,1,2,3,4,1,1]]}"#),
];

const ROCPROFV2: [(&str, &str); 4] = [
    ("filenames.json", r#"{"gfxv":"vega","wave_filenames":{"0":{"0":{"0":{"0":["a.json",8,90]}}}}}"#),
    (
        "code.json",
        r#"{"code":[["; k",100,0,"",0,0,0,0],["v_mov_b32 v0, 0",6,1,"k.hip:1",1,1,2,8],
            ["s_waitcnt vmcnt(0)",9,2,null,2,2,2,60],["s_cbranch_scc1 65520",10,3,"",3,3,2,8]]}"#,
    ),
    ("occupancy.json", r#"{"0":[8650753,92274689],"dispatches":{"1":"k"}}"#),
    (
        "a.json",
        r#"{"wave":{"simd":0,"slot":0,"begin":8,"end":90,"timeline":[[2,82]],"instructions":
            [[8,6,0,4,1],[12,9,0,30,2],[42,7,0,4,3],[48,6,0,4,1],[52,9,0,30,2],[82,8,0,4,3]]}}"#,
    ),
];

fn directories() -> impl Iterator<Item = Vec<u8>> {
    let captures = seeds::tours().chain([seeds::demo_capture()]);
    let decoded = captures.map(|capture| [seeds::decoded(&capture), folder::pack(SIDE_FILES)].concat());
    decoded.chain([folder::pack(ROCPROFV2)])
}

fuzz_target!(
    init: seeds::plant("viewer_json", directories),
    |input: &[u8]| commands::run(&folder::unpack(input), input)
);

fuzz_mutator!(|buffer: &mut [u8], size: usize, max_size: usize, seed: u32| {
    mutators::json(buffer, size, max_size, seed)
});
