//! A capture in a `.zip` or `.tar`.
#![no_main]

use std::io::{Cursor, Write};
use std::path::Component;

use libfuzzer_sys::{fuzz_mutator, fuzz_target};
use wavetap::unpack::Archive;
use wavetap_fuzz::{commands, folder, mutators, seeds};

const TAR_BLOCK_BYTES: usize = 512;
const TRACE_BYTES: usize = 200;

fn archives() -> Vec<Vec<u8>> {
    let trace = &wavetap_demo::trace()[..TRACE_BYTES];
    let long_name = format!("run/{}/se1.att.zst", "long".repeat(30));
    let files = [("run/se0.att", trace), (&long_name, &seeds::stored_zstd(trace))];
    let (mut tar, mut zip) = (tar::Builder::new(Vec::new()), zip::ZipWriter::new(Cursor::new(Vec::new())));
    let mut header = tar::Header::new_gnu();
    for (name, bytes) in files {
        header.set_size(bytes.len() as u64);
        tar.append_data(&mut header, name, bytes).unwrap();
        zip.start_file(name, zip::write::SimpleFileOptions::default().large_file(name == long_name)).unwrap();
        zip.write_all(bytes).unwrap();
    }
    tar.append_pax_extensions([("path", &b"run/se2.att"[..])]).unwrap();
    header.set_size(0);
    header.set_entry_type(tar::EntryType::Symlink);
    tar.append_link(&mut header, "link", "../run/se0.att").unwrap();
    let (tar, zip) = (tar.into_inner().unwrap(), zip.finish().unwrap().into_inner());

    let (mut outer, mut header) = (tar::Builder::new(Vec::new()), tar::Header::new_ustar());
    header.set_size(zip.len() as u64);
    outer.append_data(&mut header, "inner.zip", &zip[..]).unwrap();
    vec![seeds::stored_zstd(&tar), tar, zip, outer.into_inner().unwrap()]
}

/// A changed header would get no further than its checksum.
fn mend_tar_headers(archive: &mut [u8]) {
    for block in archive.chunks_exact_mut(TAR_BLOCK_BYTES) {
        let mut header = tar::Header::from_byte_slice(block).clone();
        if header.as_gnu().is_some() || header.as_ustar().is_some() {
            header.set_cksum();
            block.copy_from_slice(header.as_bytes());
        }
    }
}

fuzz_target!(init: seeds::plant("archive", archives), |bytes: &[u8]| {
    let path = folder::only("run.tar", bytes);
    let Ok(archive) = Archive::open(&path) else { return };
    let mut parts = archive.members.keys().flat_map(|name| name.components());
    assert!(parts.all(|part| matches!(part, Component::Normal(_))));
    commands::run(&path, bytes);
});

fuzz_mutator!(|buffer: &mut [u8], size: usize, max_size: usize, seed: u32| {
    let size = mutators::mostly_in_place(buffer, size, max_size, seed);
    mend_tar_headers(&mut buffer[..size]);
    size
});
