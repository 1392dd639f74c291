//! Every packet that differs from aqlprofile's, as an edit of its raw dwords. docs/hardware.md has the same table.

use wavetap_pm4::Family::{self, Gfx9, Gfx10, Gfx11, Gfx12};

pub type Packets = Vec<Vec<u32>>;

const ALL_ENGINES: [u32; 3] = [0xc001_7900, 0x200, 0xe000_0000];
const WAIT: u32 = 0xc005_3c00;

/// aqlprofile's streams for one case, and the buffers that they point at.
#[derive(Clone, PartialEq)]
pub struct Expected {
    pub start: Packets,
    pub stop: Packets,
    pub control: (u64, u64),
    pub data: (u64, u64),
}

pub struct Departure {
    pub families: &'static [Family],
    pub change: &'static str,
    pub evidence: &'static str,
    pub edit: fn(&mut Expected),
}

pub const DEPARTURES: &[Departure] = &[
    Departure {
        families: &[Gfx9],
        change: "Stop: `WAIT_REG_MEM` waits for `STATUS.BUSY` (0x33A) to equal 0, not for a masked 0x338 to differ from 1",
        evidence: "tinygrad waits in this way. Later aqlprofile also tests for 0",
        edit: |streams| {
            let never_waits = [WAIT, 4, 0x338, 0, 1, 0x4000_0000, 4];
            replace(&mut streams.stop, &never_waits, &[WAIT, 3, 0x33a, 0, 0, 0x4000_0000, 4]);
        },
    },
    Departure {
        families: &[Gfx9],
        change: "Stop: the data buffer's `ACQUIRE_MEM` holds its address, where aqlprofile puts its size",
        evidence: "aqlprofile since 2025-07-23",
        edit: |streams| {
            let flushes = streams.stop.iter_mut().filter(|packet| packet[0] == 0xc005_5800);
            flushes.skip(1).take(1).for_each(|flush| flush[2..6].copy_from_slice(&range(streams.data)));
        },
    },
    Departure {
        families: &[Gfx9],
        change: "Start: counters without a period get `SQ_PERFCOUNTER_CTRL` 0xFFFF077F, not 0, which counts no shader stage",
        evidence: "aqlprofile's own value for a period of 8",
        edit: |streams| {
            replace(&mut streams.start, &[0xc001_7900, 0x19e0, 0], &[0xc001_7900, 0x19e0, 0xffff_077f])
        },
    },
    Departure {
        families: &[Gfx11],
        change: "Start: the occupancy `TOKEN_MASK` is 0x831F032F, not 0x030807CF, which drops register tokens",
        evidence: "Later aqlprofile",
        edit: |streams| {
            let write = |value| [0xc001_7900, 0x19ee, value];
            replace(&mut streams.start, &write(0x0308_07cf), &write(0x831f_032f));
        },
    },
    Departure {
        families: &[Gfx12],
        change: "Start: the occupancy `TOKEN_MASK` is 0x831F432F, not 0x030807FF, which drops wave starts and ends",
        evidence: "Later aqlprofile",
        edit: |streams| {
            replace(&mut streams.start, &gfx12_write(0xd9ee, 0x0308_07ff), &gfx12_write(0xd9ee, 0x831f_432f))
        },
    },
    Departure {
        families: &[Gfx10, Gfx11, Gfx12],
        change: "Stop: the two `WAIT_REG_MEM` and the `CTRL` write between them run for each engine, not once under broadcast",
        evidence: "Mesa and tinygrad",
        edit: |streams| {
            let first_wait = streams.stop.iter().position(|packet| packet[0] == WAIT).unwrap();
            let drain: Packets = streams.stop.drain(first_wait..first_wait + 3).collect();
            let follow = |packet: &Vec<u32>| {
                let selects_engine = packet.starts_with(&ALL_ENGINES[..2]) && packet != &ALL_ENGINES;
                [vec![packet.clone()], if selects_engine { drain.clone() } else { Vec::new() }].concat()
            };
            streams.stop = streams.stop.iter().flat_map(follow).collect();
        },
    },
    Departure {
        families: &[Gfx10],
        change: "Stop: an `ACQUIRE_MEM`, in gfx11's form, flushes the control buffer",
        evidence: "tinygrad ends with a cache flush, in one form for all that follows gfx9",
        edit: |streams| before_last(&mut streams.stop, rdna_flush(streams.control)),
    },
    Departure {
        families: &[Gfx10, Gfx11, Gfx12],
        change: "Stop: an `ACQUIRE_MEM` flushes the data buffer",
        evidence: "Later aqlprofile",
        edit: |streams| before_last(&mut streams.stop, rdna_flush(streams.data)),
    },
    Departure {
        families: &[Gfx12],
        change: "Stop: `SPI_SQG_EVENT_CTL` is set back to 0",
        evidence: "Mesa clears this register. tinygrad turns the same events off",
        edit: |streams| before_last(&mut streams.stop, gfx12_write(0xc448, 0).into()),
    },
];

fn replace(packets: &mut Packets, old: &[u32], new: &[u32]) {
    packets.iter_mut().filter(|packet| *packet == old).for_each(|packet| *packet = new.into());
}

fn before_last(packets: &mut Packets, packet: Vec<u32>) {
    packets.insert(packets.len() - 1, packet);
}

fn gfx12_write(register: u32, value: u32) -> [u32; 6] {
    [0xc004_4000, 0x0600_6005, value, 0, register, 0]
}

fn rdna_flush(buffer: (u64, u64)) -> Vec<u32> {
    [[0xc006_5800, 0].as_slice(), &range(buffer), &[0x10, 0x1_8000]].concat()
}

fn range((address, bytes): (u64, u64)) -> [u32; 4] {
    assert_eq!(address % 256, 0);
    [bytes.div_ceil(256) as u32, 0, (address >> 8) as u32, (address >> 40) as u32]
}
