use std::fs::File;
use std::io::{Seek, SeekFrom, Write};
use std::path::Path;

use crate::Bytes;

/// A mapping. What follows its `contents` is a hole in the file.
pub(crate) struct Segment {
    pub address: u64,
    pub size: u64,
    pub contents: Vec<u8>,
    pub is_device: bool,
    /// Device memory that is not in the GPU core, and that the host may not access.
    pub is_left_out: bool,
}

pub(crate) fn note(name: &str, kind: u32, contents: &[u8]) -> Vec<u8> {
    let header = Bytes::default().u32s(&[name.len() as u32 + 1, contents.len() as u32, kind]);
    header.raw(name.as_bytes()).padded_to(20).raw(contents).0
}

/// `NT_FILE`, which names the device memory as mappings of the render node.
pub(crate) fn mapped_files(segments: &[Segment]) -> Vec<u8> {
    let devices: Vec<_> = segments.iter().filter(|segment| segment.is_device).collect();
    let ranges: Vec<_> = devices.iter().flat_map(|it| [it.address, it.address + it.size, 0]).collect();
    let names = b"/dev/dri/renderD128\0".repeat(devices.len());
    note(
        "CORE",
        0x4649_4c45,
        &Bytes::default().u64s(&[devices.len() as u64, 4096]).u64s(&ranges).raw(&names).0,
    )
}

/// The GPU core has only device memory. The host core lists that too, but without its bytes.
pub(crate) fn write(path: &Path, is_gpu_core: bool, note: &[u8], segments: &[Segment]) {
    let (abi, machine) = if is_gpu_core { (64, 224) } else { (0, 62) };
    let listed: Vec<_> = segments
        .iter()
        .filter(|segment| (segment.is_device && !segment.is_left_out) || !is_gpu_core)
        .collect();
    let mut offset = 64 + 56 * (listed.len() as u64 + 1);
    let mut head = Bytes::default()
        .raw(&[0x7f, b'E', b'L', b'F', 2, 1, 1, abi])
        .padded_to(16)
        .u16s(&[4, machine, 1, 0])
        .u64s(&[0, 64, 0])
        .u16s(&[0, 0, 64, 56, listed.len() as u16 + 1, 0, 0, 0])
        .u32s(&[4, 0])
        .u64s(&[offset, 0, 0, note.len() as u64, 0, 4]);
    offset += note.len() as u64;
    let mut file = File::create(path).unwrap();
    for segment in listed {
        let size_in_file = if segment.is_device == is_gpu_core { segment.size } else { 0 };
        head = head.u32s(&[1, if segment.is_left_out { 0 } else { 6 }]).u64s(&[
            offset,
            segment.address,
            0,
            size_in_file,
            segment.size,
            4,
        ]);
        if size_in_file > 0 {
            file.seek(SeekFrom::Start(offset)).unwrap();
            file.write_all(&segment.contents).unwrap();
        }
        offset += size_in_file;
    }
    file.set_len(offset).unwrap();
    file.rewind().unwrap();
    file.write_all(&head.raw(note).0).unwrap();
}
