//! What a dispatch does. No vector instruction is executed: kernels compute nothing.

mod image;
mod wave;

use std::collections::BTreeMap;
use std::sync::Arc;

use wavetap_decode::Category;

use crate::chip::Chip;
use crate::memory::{Fault, View};
use crate::queue::Exception;

/// The fields of a dispatch packet.
pub struct Launch {
    pub workgroup: [u32; 3],
    pub grid: [u32; 3],
    /// What the kernel declares, and what the launch adds.
    pub lds_bytes: u32,
    pub descriptor: u64,
    pub arguments: u64,
}

/// A dispatch as the trace hardware sees it.
pub struct Run {
    pub workgroup: [u32; 3],
    pub workgroups: u64,
    pub lds_bytes: u32,
    pub walk: Arc<Walk>,
}

/// The one path that all waves of a dispatch take.
pub struct Walk {
    pub name: String,
    pub entry: u64,
    /// The instructions that leave a token.
    pub path: Vec<Category>,
    pub exception: Option<Exception>,
}

/// The walks of kernels that load no argument, by descriptor. Like a GPU's instruction cache, it holds until
/// the runtime flushes it, which it does for each new code object.
pub type CodeCache = BTreeMap<u64, Arc<Walk>>;

/// None if the kernel belongs to no code object.
pub fn run(
    memory: View<'_>,
    chip: &Chip,
    cache: &mut CodeCache,
    launch: &Launch,
) -> Result<Option<Run>, Fault> {
    let walk = match cache.get(&launch.descriptor) {
        Some(walk) => Arc::clone(walk),
        None => {
            let Some(name) = image::kernel_name(memory, launch.descriptor)? else { return Ok(None) };
            let (entry, mut path) = (entry_of(launch.descriptor, memory)?, Vec::new());
            let exception = wave::Wave::new(memory, chip, entry, launch)?.run(&mut path).err();
            let walk = Arc::new(Walk { name, entry, path, exception });
            if !walk.path.contains(&Category::Smem) {
                cache.insert(launch.descriptor, Arc::clone(&walk));
            }
            walk
        }
    };
    if walk.name == "__amd_rocclr_copyBuffer" {
        let arguments: Vec<u64> = memory.read_many(launch.arguments, 3)?;
        memory.copy(arguments[0], arguments[1], arguments[2])?;
    }
    let along = |axis: usize| u64::from(launch.grid[axis].div_ceil(launch.workgroup[axis].max(1)));
    let workgroups = (0..3).map(along).fold(1, u64::saturating_mul);
    Ok(Some(Run { workgroup: launch.workgroup, workgroups, lds_bytes: launch.lds_bytes, walk }))
}

fn entry_of(descriptor: u64, memory: View<'_>) -> Result<u64, Fault> {
    const ENTRY_OFFSET: u64 = 16;
    const PRELOADED_ARGUMENTS: u64 = 58;
    /// A kernel that wants its arguments preloaded begins with code for firmware that cannot do that.
    const FALLBACK_BYTES: u64 = 256;
    let preloads = memory.read::<u16>(descriptor + PRELOADED_ARGUMENTS)? != 0;
    let start = descriptor.wrapping_add(memory.read(descriptor + ENTRY_OFFSET)?);
    Ok(if preloads { start + FALLBACK_BYTES } else { start })
}

/// The runtime's own fill and copy kernels belong to no code object, and are known by their arguments.
pub fn run_runtime_kernel(memory: View<'_>, launch: &Launch) -> Result<(), Fault> {
    let argument = |index: u64| memory.read::<u64>(launch.arguments + 8 * index);
    let (first, second) = (argument(0)?, argument(1)?);
    if memory.read::<u32>(launch.arguments + 28)? == launch.grid[0] {
        return memory.fill(first, argument(3)? as u32, (argument(2)? - first) / 4);
    }
    let end = if first % 4 == second % 4 { argument(8)? } else { argument(4)? };
    memory.copy(first, second, end - first)
}
