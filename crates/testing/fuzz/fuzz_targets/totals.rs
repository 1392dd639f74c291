//! rocprofv3's table of totals.
#![no_main]

use libfuzzer_sys::{fuzz_mutator, fuzz_target};
use wavetap_fuzz::{commands, folder, mutators, seeds};

const TABLE: &str = r#""CodeObj","Vaddr","Instruction","Hitcount","Latency","Stall","Idle","Source"
1,4096,"; k",0,0,0,0,"k"
1,4096,"global_load_dword v1, v[2:3], off",4,16,0,8,"k.hip:2 -> k.hip:9"
1,4104,"s_waitcnt vmcnt(0)",4,800,800,0,"k.hip:3"
1,4108,"s_barrier",8,90,80,0,""
1,4112,"s_cbranch_scc1 65531",4,16,0,0,""
1,4116,"s_endpgm",1,4,0,0,""
"#;

fuzz_target!(
    init: seeds::plant("totals", || [TABLE.into(), TABLE.replace("\",", "\";").into()]),
    |table: &[u8]| commands::run(&folder::only("stats_a.csv", table), table)
);

fuzz_mutator!(|buffer: &mut [u8], size: usize, max_size: usize, seed: u32| {
    mutators::json(buffer, size, max_size, seed)
});
