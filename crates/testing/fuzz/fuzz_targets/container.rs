//! An offload bundle, compressed or not, or a host program with code objects in it.
#![no_main]

use libfuzzer_sys::{fuzz_mutator, fuzz_target};
use wavetap::codeobj::{CodeObject, Container};
use wavetap_corekit::{CHIPS, Process};
use wavetap_fuzz::{mutators, seeds};

const MACHINE_FIELD: usize = 0x12;
const X86_64: u8 = 62;

fn files() -> Vec<Vec<u8>> {
    let object = Process::new(CHIPS[0]).code_object();
    let bundle = seeds::bundle(object);
    let packed = seeds::stored_zstd(&bundle);
    let sizes = [32 + packed.len(), bundle.len()].map(|size| (size as u64).to_le_bytes());
    let third_version = [b"CCOB\x03\0\x01\0", sizes.as_flattened(), &[0; 8], &packed].concat();
    let first_version = [b"CCOB\x01\0\x01\0", &sizes[1][..4], &[0; 8], &packed].concat();

    let mut host = object.to_vec();
    host[MACHINE_FIELD] = X86_64;
    let with_objects = [&host, object].concat();
    let [name, text] = [&b".symtab\0"[..], b".text\0"].map(|it| memchr::memmem::find(&host, it).unwrap());
    // Any section will do as a fat binary, once the fuzzer has moved it onto the bundle behind.
    host[name.min(text)..][..12].copy_from_slice(b".hip_fatbin\0");
    let with_fat_binary = [&host[..], &bundle].concat();
    vec![[&bundle[..], &third_version].concat(), first_version, with_objects, with_fat_binary]
}

fuzz_target!(init: seeds::plant("container", files), |bytes: &[u8]| {
    let _ = CodeObject::parse(bytes.to_vec(), "gfx942".parse().ok());
    let Ok(container) = Container::parse(bytes.to_vec()) else { return };
    for object in container.objects(None).flatten() {
        object.kernels().for_each(|kernel| drop(object.frames(kernel.address)));
        drop((object.metadata_damage(), object.line_info_damage()));
    }
});

fuzz_mutator!(|buffer: &mut [u8], size: usize, max_size: usize, seed: u32| {
    mutators::mostly_in_place(buffer, size, max_size, seed)
});
