//! Numbers GPUs as the program does. HIP hides and reorders them on top of the HSA runtime.

use std::{env, fs};

use crate::runtime::Gpu;

/// The first that is not empty counts.
const VARIABLES: [&str; 2] = ["HIP_VISIBLE_DEVICES", "CUDA_VISIBLE_DEVICES"];

/// Whether the program uses HIP, and not HSA alone.
pub fn has_hip() -> bool {
    fs::read("/proc/self/maps").is_ok_and(|maps| String::from_utf8_lossy(&maps).contains("/libamdhip64"))
}

/// Puts the GPUs into HIP's order, with those that it hides at the end.
pub fn renumber(gpus: &mut [Gpu]) {
    let list = VARIABLES.iter().find_map(|name| env::var(name).ok().filter(|list| !list.is_empty()));
    let Some(list) = list.filter(|_| has_hip()) else { return };
    let shown = shown(&list, &Vec::from_iter(gpus.iter().map(|gpu| gpu.uuid.as_str())));
    gpus.sort_by_key(|gpu| shown.iter().position(|&index| index == gpu.index as usize).unwrap_or(usize::MAX));
    gpus.iter_mut().zip(0..).for_each(|(gpu, index)| gpu.index = index);
}

/// The runtime's indices of the GPUs that a list names, by number or UUID. It ends at its first bad entry.
fn shown(list: &str, uuids: &[&str]) -> Vec<usize> {
    let is_named = |entry: &str, index: usize| {
        entry == index.to_string() || (entry.starts_with("GPU-") && uuids[index].starts_with(entry))
    };
    list.split(',').map_while(|entry| (0..uuids.len()).find(|&index| is_named(entry, index))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_is_read_as_hip_reads_it() {
        let uuids = ["GPU-00aa", "GPU-00bb", "GPU-11cc"];
        let lists: [(_, &[usize]); 5] =
            [("2,0", &[2, 0]), ("GPU-11,1", &[2, 1]), ("1,7,0", &[1]), ("1, 0", &[1]), ("-1", &[])];
        for (list, expected) in lists {
            assert_eq!(shown(list, &uuids), expected, "{list}");
        }
    }
}
