//! The built-in kernels of the self-test.

use std::iter;

use wavetap_codeobj::CodeObject;
use wavetap_core::{Generation, Target};
use wavetap_isa::{Class, instructions};

pub const LOOP: &str = "self_test";
pub const TRAP: &str = "self_test_trap";
pub const STORE: &str = "self_test_store";

/// How often [`LOOP`] goes round, as `self_test.c` has it.
const TRIPS: usize = 50;

/// The kernels for this GPU, or `None` if it is too new.
pub fn code_object(target: Target) -> Option<Vec<u8>> {
    const ELF_MACHINE_OFFSET: usize = 48;
    let compiled: &[u8] = match (target.generation(), target.version()) {
        (Generation::Gfx9, (_, 0, 10)) => include_bytes!("gfx90a.co"),
        (Generation::Gfx9, (_, 0, _)) => include_bytes!("gfx900.co"),
        (Generation::Gfx9, (_, 4 | 5, _)) => include_bytes!("gfx942.co"),
        (Generation::Gfx10, _) => include_bytes!("gfx1030.co"),
        (Generation::Gfx11, _) => include_bytes!("gfx1100.co"),
        (Generation::Gfx12, _) => include_bytes!("gfx1200.co"),
        _ => return None,
    };
    // The few instructions in it are the same throughout a family, but the loader wants the very chip.
    let mut bytes = compiled.to_vec();
    bytes[ELF_MACHINE_OFFSET] = target.elf_machine();
    Some(bytes)
}

/// The ELF address of each instruction that a wave of [`LOOP`] runs, up to and including `s_endpgm`.
pub fn path_of_a_wave(code: &CodeObject) -> Option<Vec<u64>> {
    let entry = code.kernels().find(|kernel| kernel.name == LOOP)?.address;
    let mut path = Vec::new();
    for (offset, instruction) in instructions(code.target(), code.code_at(entry)?) {
        let (address, instruction) = (entry + offset as u64, instruction.ok()?);
        path.push(address);
        if let Some(top) = instruction.branch_target(address) {
            let body: Vec<u64> = path.iter().copied().filter(|&earlier| earlier >= top).collect();
            path.extend(iter::repeat_n(body, TRIPS - 1).flatten());
        }
        if instruction.class() == Class::EndProgram {
            return Some(path);
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use wavetap_att::Gpu;

    use super::*;

    #[test]
    fn every_gpu_that_can_be_traced_has_kernels_with_a_known_path() {
        for target in Target::all().filter(|&target| Gpu::usual(target).is_ok()) {
            let code = CodeObject::parse(code_object(target).unwrap(), None).unwrap();
            assert_eq!(code.target(), target);
            assert_eq!(code.kernels().count(), 3);
            assert_eq!(path_of_a_wave(&code).unwrap().len(), 2 + 5 * TRIPS + 1, "{target}");
        }
    }
}
