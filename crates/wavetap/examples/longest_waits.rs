//! Finds the longest single execution of each wait in a kernel, in flat memory:
//! `cargo run --example longest_waits -- PATH KERNEL`.

use std::collections::BTreeMap;
use std::error::Error;
use std::path::Path;

use wavetap::store::Options;

fn main() -> Result<(), Box<dyn Error>> {
    let [_, path, kernel] = &Vec::from_iter(std::env::args())[..] else {
        return Err("expected the path of a capture, and a part of a kernel's name".into());
    };
    print!("{}", longest_waits(path.as_ref(), kernel)?);
    Ok(())
}

pub(crate) fn longest_waits(path: &Path, kernel: &str) -> Result<String, Box<dyn Error>> {
    let mut text = String::new();
    for dispatch in Options::default().with_kernel(kernel).open(path)?.dispatches {
        let mut longest = BTreeMap::new();
        dispatch.for_each_wave(|wave| {
            for execution in wave.executions {
                let cycles = longest.entry(execution.pc).or_insert(0);
                *cycles = execution.instruction.duration.max(*cycles);
            }
        });
        for (pc, cycles) in longest.into_iter().filter_map(|(pc, cycles)| Some((pc?, cycles))) {
            if let Some(wait) = dispatch.program().text(pc).filter(|text| text.starts_with("s_wait")) {
                text += &format!("{cycles:>8}  {pc}  {wait}\n");
            }
        }
    }
    Ok(text)
}
