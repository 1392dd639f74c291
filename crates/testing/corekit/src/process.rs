use std::path::{Path, PathBuf};

use wavetap_codeobj::CodeObject;

use crate::chip::Chip;
use crate::elf::{self, Segment};
use crate::{Bytes, Wave};

/// The buffer that the kernel's first argument points at.
pub const OUT: u64 = 0x7f00_1000_0000;
/// That of its second, and of its third.
pub const LOG: u64 = 0x7f00_2000_0000;
/// The size of each.
pub const BUFFER_SIZE: u64 = 0x1_0000;
/// Where the code is loaded, unless it is moved.
pub const CODE: u64 = 0x7f00_0000_0000;
/// Every wave's scratch memory, of 16 bytes for each lane.
pub const SCRATCH: u64 = 0x7f00_3000_0000;

const SAVE_AREA: u64 = 0x7f01_0000_0000;
const MODEL: u64 = 0x7e00_0000_0000;
const PACKET_ID: u64 = 70;
const RING_SLOTS: u64 = 64;

// The runtime's structures in host memory.
const R_DEBUG: u64 = 0x5500_0000_0000;
const LIST_NODE: u64 = R_DEBUG + 0x40;
const URI: u64 = R_DEBUG + 0x100;
const READ_INDEX: u64 = R_DEBUG + 0x400;
const KERNARGS: u64 = R_DEBUG + 0x500;
const RING: u64 = R_DEBUG + 0x1000;
const CODE_FILE: u64 = R_DEBUG + 0x2000;

/// A process with one GPU, one queue, and one dispatch of `scatter(out, log, index, 0.5f)`.
pub struct Process {
    /// Its id, which names its files.
    pub pid: u32,
    /// Its waves.
    pub waves: Vec<Wave>,
    /// The kernel's first argument.
    pub out: u64,
    /// Where the code is loaded.
    pub load_address: u64,
    /// The code object's URI, if it is not to be in memory.
    pub uri: Option<String>,
    /// How many VGPRs each wave has; a multiple of 8.
    pub vgprs: usize,
    /// Over how many XCCs the waves are spread.
    pub xccs: usize,
    /// The size of one more device buffer, which is a hole in the file.
    pub model_bytes: u64,
    /// Whether the GPU core has only code and scratch, and the host cannot see the other buffers.
    pub is_lightweight: bool,
    /// Whether the queue's read and write pointers are in the cores.
    pub has_queue_pointers: bool,
    /// The code object in the process's memory.
    pub code_file: Vec<u8>,
    chip: Chip,
    entry: u64,
    code_start: u64,
    code: Vec<u8>,
}

impl Process {
    /// A process without waves, on one of [`CHIPS`](crate::CHIPS).
    pub fn new(chip: &str) -> Self {
        let chip = Chip::named(chip);
        let object = CodeObject::parse(chip.code_object(), None).unwrap();
        let entry = object.kernels().next().unwrap().address;
        let code = object.code_at(entry).unwrap().to_vec();
        let waves = Vec::new();
        Self {
            pid: 100,
            waves,
            out: OUT,
            load_address: CODE,
            uri: None,
            vgprs: 24,
            xccs: 1,
            model_bytes: 4096,
            is_lightweight: false,
            has_queue_pointers: true,
            code_file: chip.code_object().to_vec(),
            chip,
            entry,
            code_start: entry,
            code,
        }
    }

    /// A process on gfx942 or gfx1201 whose kernel calls `outer` on line 13, which calls `inner` on line 10.
    /// Meanwhile `outer` keeps its return address in lanes 0 and 1 of v2.
    pub fn with_calls(chip: &str) -> Self {
        let (file, _) = Chip::named(chip).calls();
        let object = CodeObject::parse(file, None).unwrap();
        let text = object.code_sections().next().unwrap();
        let entry = object.kernels().next().unwrap().address;
        Self {
            code_file: file.to_vec(),
            entry,
            code_start: text.address,
            code: text.bytes.to_vec(),
            ..Self::new(chip)
        }
    }

    /// The return addresses of the calls of `inner` and of `outer`.
    pub fn after_calls(&self) -> [u64; 2] {
        let calls: Vec<_> = self.addresses_of(self.chip.calls().1).map(|call| call + 4).collect();
        calls.try_into().unwrap()
    }

    /// The kernel's code object.
    pub fn code_object(&self) -> &'static [u8] {
        self.chip.code_object()
    }

    /// Replaces the kernel by bare instructions, and returns their address.
    pub fn replace_code(&mut self, words: &[u32]) -> u64 {
        self.uri = Some("memory://0#offset=0x10&size=16".to_owned());
        self.code = Bytes::default().u32s(words).0;
        self.load_address + self.entry
    }

    /// The PC just after the kernel's stores to `v[10:11]`, on line 12, and then to `v[12:13]`, on line 19.
    pub fn after_stores(&self) -> u64 {
        self.address_of(self.chip.sleep_and_trap()[0])
    }

    /// The PC just after the kernel's trap, on line 22.
    pub fn after_trap(&self) -> u64 {
        self.address_of(self.chip.sleep_and_trap()[1]) + 4
    }

    /// Writes `core.<pid>` and `gpucore.<pid>`.
    pub fn write(&self, folder: &Path) -> [PathBuf; 2] {
        let (save_area, area_size) = self.save_areas();
        let segment = |is_device, address, size: u64, contents: Vec<u8>| Segment {
            address,
            size: size.max(contents.len() as u64).next_multiple_of(4096),
            contents,
            is_device,
            is_left_out: self.is_lightweight && [MODEL, OUT, LOG].contains(&address),
        };
        let descriptor = Bytes::default().u32s(&[0, 16, 28, 0]).u64s(&[self.entry]);
        let segments = [
            segment(false, R_DEBUG, 0, self.runtime_data()),
            segment(true, MODEL, self.model_bytes, Vec::new()),
            segment(
                true,
                self.load_address,
                0,
                descriptor.padded_to(self.code_start as usize).raw(&self.code).0,
            ),
            segment(true, OUT, BUFFER_SIZE, Vec::new()),
            segment(true, LOG, BUFFER_SIZE, Vec::new()),
            segment(true, SCRATCH, 0, b"lane0".to_vec()),
            segment(false, SAVE_AREA, 0, save_area),
        ];
        let process_info = Bytes::default()
            .padded_to(24)
            .u32s(&[self.pid])
            .padded_to(56)
            .raw(b"./app --fast")
            .padded_to(136);
        let paths = ["core", "gpucore"].map(|name| folder.join(format!("{name}.{}", self.pid)));
        let notes = [elf::note("CORE", 3, &process_info.0), elf::mapped_files(&segments)].concat();
        elf::write(&paths[0], false, &notes, &segments);
        elf::write(&paths[1], true, &elf::note("AMDGPU", 33, &self.snapshot(area_size)), &segments);
        paths
    }

    fn address_of(&self, word: u32) -> u64 {
        self.addresses_of(word).next().unwrap()
    }

    fn addresses_of(&self, word: u32) -> impl Iterator<Item = u64> {
        let words = (self.load_address + self.code_start..).step_by(4).zip(self.code.chunks(4));
        words.filter(move |(_, bytes)| *bytes == word.to_le_bytes()).map(|(address, _)| address)
    }

    fn runtime_data(&self) -> Vec<u8> {
        let at = |address: u64| (address - R_DEBUG) as usize;
        let in_memory = format!("memory://{}#offset={CODE_FILE:#x}&size={}", self.pid, self.code_file.len());
        let lanes = self.chip.lanes() as u32;
        let scratch_unit = if self.chip >= Chip::Gfx1100 { 256 } else { 1024 };
        let tmpring_size = (16 * lanes).div_ceil(scratch_unit) << 12 | 1;
        Bytes::default()
            .u64s(&[10, LIST_NODE])
            .padded_to(at(LIST_NODE))
            .u64s(&[self.load_address, URI])
            .padded_to(at(URI))
            .raw(self.uri.as_ref().unwrap_or(&in_memory).as_bytes())
            .padded_to(at(READ_INDEX) - 8)
            .u64s(&[PACKET_ID + 1, PACKET_ID, u64::from(tmpring_size) << 32, 0, 0, SCRATCH])
            .padded_to(at(KERNARGS))
            .u64s(&[self.out, LOG, LOG + 0x8000, 0.5_f32.to_bits().into()])
            .padded_to(at(RING + PACKET_ID % RING_SLOTS * 64))
            .u16s(&[2, 1, lanes as u16, 1, 1, 0])
            .u32s(&[lanes * 16_384, 1, 1, 16, 512])
            .u64s(&[self.load_address, KERNARGS])
            .padded_to(at(CODE_FILE))
            .raw(&self.code_file)
            .0
    }

    /// The areas of all XCCs, and the size of each.
    fn save_areas(&self) -> (Vec<u8>, u32) {
        let share = self.waves.len().div_ceil(self.xccs);
        let (mut all, mut size) = (Bytes::default(), 0);
        for xcc in 0..self.xccs {
            let waves: Vec<_> = self.waves.iter().skip(xcc * share).take(share).collect();
            let area = self.save_area(&waves);
            size = size.max(area.len());
            all = all.raw(&area).padded_to(size * (xcc + 1));
        }
        (all.0, size as u32)
    }

    fn save_area(&self, waves: &[&Wave]) -> Vec<u8> {
        let vgprs = self.vgprs as u32;
        let (mut stack, wave_word) = if self.chip.is_rdna() {
            (vec![0, 0, 1 << 31 | 1 << 24 | 1 << 10 | (vgprs / 8 - 1), 0], 1 << 29 | 1 << 12 | 1 << 11)
        } else {
            (vec![0, 0, 1 << 31 | (vgprs / 4 - 1) << 24 | 1 << 9 | 3 << 6 | (vgprs / 8 - 1)], 7 << 15)
        };
        stack.extend(waves.iter().map(|_| wave_word));
        let records: Vec<_> = waves
            .iter()
            .rev()
            .map(|wave| wave.record(self.chip, self.vgprs, (PACKET_ID % RING_SLOTS) as u32))
            .collect();
        let data = records.concat();
        let (stack_size, data_size) = (4 * stack.len() as u32, data.len() as u32);
        Bytes::default()
            .u32s(&[16, stack_size, 16 + stack_size + data_size, data_size])
            .u32s(&stack)
            .raw(&data)
            .0
    }

    /// The contents of the AMDGPU note.
    fn snapshot(&self, area_size: u32) -> Vec<u8> {
        const GPU_ID: u32 = 7;
        let read_index = if self.has_queue_pointers { READ_INDEX } else { MODEL - 4096 };
        let page_fault = self.waves.iter().any(|wave| wave.stop == crate::Stop::PageFault);
        Bytes::default()
            .u64s(&[1])
            .u32s(&[1, 16, 16, 0, 1, 120, 1, 64])
            .u64s(&[R_DEBUG, 1 << 32 | 1])
            .u64s(&[u64::from(page_fault) << 32, 0, 0, 0, 0, 0, 0])
            .u32s(&[GPU_ID, 0x300, 0x1002, 0, 0, 0, 0, 0, self.chip.version(), 4, 8, 1, 1, self.xccs as u32])
            .u32s(&[1 << 15 | 1 << 29, 0])
            .u64s(&[u64::from(page_fault) << 4, RING, read_index - 8, read_index, SAVE_AREA])
            .u32s(&[0, GPU_ID, RING_SLOTS as u32 * 64, 2, area_size, 0])
            .0
    }
}
