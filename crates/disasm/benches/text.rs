//! Prints the corpus's instructions with the built-in tables and with LLVM 22: `cargo bench -p wavetap-disasm`.

use std::collections::BTreeMap;
use std::hint::black_box;
use std::time::{Duration, Instant};

use wavetap_codeobj::CodeObject;
use wavetap_core::Target;
use wavetap_disasm::Disassembler;

const INSTRUCTIONS_PER_TARGET: usize = 20_000;
/// Each batch is short and counts with its best round, so that other work on the machine matters little.
const BATCH: usize = 200;
const ROUNDS: usize = 7;

fn instructions_by_target() -> BTreeMap<Target, Vec<Vec<u8>>> {
    let mut all = BTreeMap::<_, Vec<_>>::new();
    for case in ["gfx", "code-objects-only"].into_iter().flat_map(wavetap_testkit::cases) {
        for code in &case.code_objects {
            let object = CodeObject::open(case.folder.join(&code.file), case.arch.parse().ok()).unwrap();
            let known = all.entry(object.target()).or_default();
            for section in object.code_sections() {
                let decoded = wavetap_isa::instructions(object.target(), section.bytes);
                let bytes =
                    decoded.filter_map(|(at, it)| Some(section.bytes[at..][..it.ok()?.size()].to_vec()));
                known.extend(bytes.take(INSTRUCTIONS_PER_TARGET - known.len()));
            }
        }
    }
    all
}

fn time(disassembler: &Disassembler, instructions: &[Vec<u8>]) -> Duration {
    let start = Instant::now();
    instructions.iter().for_each(|bytes| drop(black_box(disassembler.text(bytes))));
    start.elapsed()
}

fn nanoseconds_each(disassembler: &Disassembler, instructions: &[Vec<u8>]) -> f64 {
    let best = |batch| (0..ROUNDS).map(|_| time(disassembler, batch)).min().unwrap_or_default();
    instructions.chunks(BATCH).map(best).sum::<Duration>().as_nanos() as f64 / instructions.len() as f64
}

fn main() {
    // One chip of each generation, before anything else has read its tables.
    for chip in ["gfx942", "gfx1030", "gfx1100", "gfx1201", "gfx1250"] {
        let first = time(&Disassembler::builtin(chip.parse().unwrap()), &[vec![0, 3, 2, 0x7e]]);
        println!("{chip:8} first instruction after {first:.1?}");
    }
    println!("target   instructions  built in ns  LLVM ns  ratio");
    for (target, instructions) in instructions_by_target() {
        let builtin = Disassembler::builtin(target);
        let llvm =
            Disassembler::with_library(target, "libLLVM.so.22.1".as_ref()).expect("LLVM 22 is installed");
        let [ours, theirs] =
            [builtin, llvm].map(|disassembler| nanoseconds_each(&disassembler, &instructions));
        let (count, ratio) = (instructions.len(), theirs / ours);
        println!("{target:8} {count:12} {ours:12.0} {theirs:8.0} {ratio:6.1}");
    }
}
