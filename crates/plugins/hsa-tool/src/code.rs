//! The code objects and kernels that are loaded.

use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, OnceLock, RwLock};

use wavetap_core::GpuAddress;
use wavetap_streams::EventId;

use crate::runtime::LoadedCode;
use crate::sync::{lock, read, write};

/// One kernel, as loaded on one GPU. A second load is another kernel, as it is to rocprofv3.
#[derive(Default)]
pub struct Kernel {
    pub symbol: String,
    /// Whether `record` wants it, once that has been asked.
    pub wanted: OnceLock<bool>,
    /// The identity of its dispatch events, once one has been sent.
    pub event: OnceLock<EventId>,
    name: OnceLock<String>,
    /// The resume that launches are being counted since, and their number.
    launches: Mutex<(u32, u64)>,
}

impl Kernel {
    fn new(symbol: String) -> Arc<Self> {
        Arc::new(Self { symbol, ..Self::default() })
    }

    /// Demangled on first use, since libraries load thousands of kernels that never run.
    pub fn name(&self) -> &str {
        self.name.get_or_init(|| wavetap_demangle::demangle(&self.symbol).into_owned())
    }

    /// Counts a launch, and gives its number from 1 since this resume.
    pub fn count_launch(&self, resume: u32) -> u64 {
        let mut launches = lock(&self.launches);
        *launches = (resume, if launches.0 == resume { launches.1 + 1 } else { 1 });
        launches.1
    }
}

#[derive(Clone)]
pub struct CodeObject {
    pub id: u64,
    pub gpu: u32,
    pub address: GpuAddress,
    pub size: u64,
    pub uri: String,
}

impl CodeObject {
    pub fn new(gpu: u32, code: &LoadedCode<'_>) -> Self {
        // Ids go on across restarts of the runtime, since they name files in the same folder.
        static LAST_ID: AtomicU64 = AtomicU64::new(0);
        let id = LAST_ID.fetch_add(1, Ordering::Relaxed) + 1;
        Self { id, gpu, address: code.delta, size: code.size, uri: code.uri.clone() }
    }
}

struct Executable {
    code_objects: Vec<CodeObject>,
    descriptors: Vec<u64>,
}

#[derive(Default)]
pub struct Code {
    executables: Mutex<HashMap<u64, Executable>>,
    by_descriptor: RwLock<HashMap<u64, Arc<Kernel>>>,
}

impl Code {
    pub fn add(&self, executable: u64, code_objects: Vec<CodeObject>, kernels: Vec<(u64, String)>) {
        let descriptors = kernels.iter().map(|(descriptor, _)| *descriptor).collect();
        let kernels = kernels.into_iter().map(|(descriptor, symbol)| (descriptor, Kernel::new(symbol)));
        write(&self.by_descriptor).extend(kernels);
        lock(&self.executables).insert(executable, Executable { code_objects, descriptors });
    }

    pub fn remove(&self, executable: u64) -> Vec<CodeObject> {
        let Some(executable) = lock(&self.executables).remove(&executable) else { return Vec::new() };
        let mut kernels = write(&self.by_descriptor);
        for descriptor in &executable.descriptors {
            kernels.remove(descriptor);
        }
        executable.code_objects
    }

    /// The kernel with this descriptor. One that no executable declared is named after its address.
    pub fn kernel(&self, descriptor: u64) -> Arc<Kernel> {
        let known = read(&self.by_descriptor).get(&descriptor).cloned();
        known.unwrap_or_else(|| {
            let unnamed = || Kernel::new(format!("kernel at {descriptor:#x}"));
            Arc::clone(write(&self.by_descriptor).entry(descriptor).or_insert_with(unnamed))
        })
    }

    /// What is loaded on a GPU, oldest first.
    pub fn loaded_on(&self, gpu: u32) -> Vec<CodeObject> {
        let executables = lock(&self.executables);
        let all = executables.values().flat_map(|executable| &executable.code_objects);
        let mut loaded: Vec<_> = all.filter(|code| code.gpu == gpu).cloned().collect();
        loaded.sort_by_key(|code| code.id);
        loaded
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_kernel_loaded_where_another_was_has_its_own_name_and_count() {
        let code = Code::default();
        code.add(1, Vec::new(), vec![(0x1000, "_Z3oldv".into())]);
        assert_eq!((code.kernel(0x1000).name(), code.kernel(0x1000).count_launch(0)), ("old()", 1));
        code.remove(1);
        assert_eq!(code.kernel(0x1000).name(), "kernel at 0x1000");
        code.add(2, Vec::new(), vec![(0x1000, "new".into())]);
        assert_eq!((code.kernel(0x1000).name(), code.kernel(0x1000).count_launch(0)), ("new", 1));
    }
}
