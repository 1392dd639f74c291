use crate::chip::Chip;
use crate::{Bytes, SCRATCH};

const LDS_BYTES: usize = 512;
const TRAP_HANDLER: u64 = 0x7f00_0fff_0000;

/// Why a wave is where it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    /// It was running.
    Running,
    /// It had a page fault.
    PageFault,
    /// It ran `s_trap 2`.
    Assert,
}

/// A wave that is a workgroup by itself. Registers that are not set hold 0.
#[derive(Clone, Debug)]
pub struct Wave {
    /// Its next instruction.
    pub pc: u64,
    /// Why it is there.
    pub stop: Stop,
    /// Its active lanes.
    pub exec: u64,
    /// The x id of its workgroup.
    pub workgroup: u32,
    vgprs: Vec<(usize, Vec<u32>)>,
    sgprs: Vec<(usize, u32)>,
}

impl Wave {
    /// A wave with all lanes active.
    pub fn new(pc: u64, stop: Stop) -> Self {
        Self { pc, stop, exec: u64::MAX, workgroup: 0, vgprs: Vec::new(), sgprs: Vec::new() }
    }

    /// Sets a VGPR in each lane.
    pub fn with_vgpr(mut self, index: usize, value: impl Fn(u64) -> u64) -> Self {
        self.vgprs.push((index, (0..64).map(|lane| value(lane) as u32).collect()));
        self
    }

    /// Sets a pair of VGPRs in each lane.
    pub fn with_addresses(self, first: usize, address: impl Fn(u64) -> u64) -> Self {
        self.with_vgpr(first, &address).with_vgpr(first + 1, |lane| address(lane) >> 32)
    }

    /// Sets a pair of SGPRs.
    pub fn with_sgprs(mut self, first: usize, value: u64) -> Self {
        self.sgprs.extend([(first, value as u32), (first + 1, (value >> 32) as u32)]);
        self
    }

    pub(crate) fn record(&self, chip: Chip, vgprs: usize, packet_slot: u32) -> Vec<u8> {
        let row = 4 * chip.lanes() as usize;
        let mut record = vec![0; vgprs * row];
        for (index, lanes) in &self.vgprs {
            record[index * row..][..row].copy_from_slice(&Bytes::default().u32s(lanes).0[..row]);
        }
        let mut sgprs = vec![0; if chip.is_rdna() { 128 } else { 48 }];
        self.sgprs.iter().for_each(|&(index, value)| sgprs[index] = value);
        let (mut hardware, ttmps) = self.state(chip, packet_slot);
        let flat_scratch = if chip.is_rdna() { &mut hardware[9..11] } else { &mut sgprs[42..44] };
        flat_scratch.copy_from_slice(&halves(SCRATCH));
        let lds = Bytes::default().raw(b"LDS!").padded_to(LDS_BYTES + if chip.is_rdna() { 0 } else { 64 });
        Bytes(record).u32s(&sgprs).u32s(&hardware).u32s(&ttmps).raw(&lds.0).0
    }

    /// The hardware registers and the ttmps.
    fn state(&self, chip: Chip, packet_slot: u32) -> ([u32; 16], [u32; 16]) {
        let (mut hardware, mut ttmps) = ([0; 16], [0; 16]);
        match chip {
            Chip::Gfx942 => (ttmps[8], ttmps[11]) = (self.workgroup, 1 << 31 | packet_slot << 6),
            Chip::Gfx1201 => (ttmps[9], ttmps[8]) = (self.workgroup, 1 << 31 | packet_slot),
            _ => (ttmps[8], ttmps[6]) = (self.workgroup, packet_slot),
        }
        let mut pc = self.pc;
        if self.stop != Stop::Running {
            ttmps[6] |= 1 << 30 | if self.stop == Stop::Assert { 2 << 25 } else { 0 };
            hardware[5] = if chip == Chip::Gfx1201 { 1 << 14 } else { 1 << 13 | 1 << 18 };
            if !matches!(chip, Chip::Gfx942 | Chip::Gfx1030) {
                ttmps[if chip == Chip::Gfx1201 { 10 } else { 7 }] = pc as u32;
                ttmps[11] |= ((pc >> 32) as u32) << 7;
                pc = TRAP_HANDLER;
            }
        }
        if self.stop == Stop::PageFault {
            hardware[6] = if chip == Chip::Gfx1201 { 1 << 12 | 1 << 4 } else { 1 << 28 | 1 << 8 };
        }
        hardware[1..3].copy_from_slice(&halves(pc));
        hardware[3..5].copy_from_slice(&halves(self.exec));
        (hardware, ttmps)
    }
}

fn halves(value: u64) -> [u32; 2] {
    [value as u32, (value >> 32) as u32]
}
