//! The sample's kernel, as the model runs it.

use wavetap_codeobj::{CodeObject, KernelMetadata};
use wavetap_isa::{Class, Instruction};

/// How often the loop goes round: K is 1024, in steps of 64.
const ITERATIONS: usize = 16;

pub(crate) struct Kernel {
    pub entry: u64,
    pub loaded_size: u64,
    pub metadata: KernelMetadata,
    /// What every wave executes, in order.
    pub path: Vec<Step>,
}

#[derive(Clone, Copy)]
pub(crate) struct Step {
    pub instruction: Instruction,
    /// It is a branch, and is taken.
    pub jumps: bool,
}

impl Kernel {
    pub fn load() -> Self {
        Self::try_load().expect("the built-in code object is one kernel with one loop")
    }

    fn try_load() -> Option<Self> {
        let object = CodeObject::parse(crate::CODE_OBJECT, None).ok()?;
        let kernel = object.kernels().next()?;
        let metadata = object.kernel_metadata(&kernel.name)?.clone();
        let path = path(&object, kernel.address)?;
        Some(Self { entry: kernel.address, loaded_size: object.loaded_size(), metadata, path })
    }
}

/// Follows the code from `address` to its end, taking only the loop's backward branch.
fn path(object: &CodeObject, mut address: u64) -> Option<Vec<Step>> {
    let (mut path, mut iteration) = (Vec::new(), 1);
    loop {
        let instruction = wavetap_isa::decode(object.target(), object.code_at(address)?).ok()?;
        let target = instruction.branch_target(address).filter(|&to| to <= address && iteration < ITERATIONS);
        path.push(Step { instruction, jumps: target.is_some() });
        if instruction.class() == Class::EndProgram {
            return Some(path);
        }
        iteration += usize::from(target.is_some());
        address = target.unwrap_or(address + instruction.size() as u64);
    }
}
