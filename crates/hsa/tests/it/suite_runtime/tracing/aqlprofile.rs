//! AMD's aqlprofile as Debian has it with ROCm 7: its packets on the simulator, and beside ours.

#[allow(dead_code, reason = "att's own tests compare the wording with the manual")]
#[path = "../../../../../att/tests/it/reference/departures.rs"]
mod departures;

use std::ffi::c_void;
use std::{ptr, slice};

use wavetap_att::{Addresses, Gpu, Options, Plan};
use wavetap_core::GpuAddress;
use wavetap_hsa::{Agent, Buffer, Queue};
use wavetap_simkit::{GPUS, PLUGIN, Release, Simulator};
use wavetap_sys::Search;
use wavetap_sys::hsa::{Hsa, hsa_agent_t};

use self::departures::{DEPARTURES, Expected, Packets};
use super::{Bench, hits};
use crate::suite_runtime::{LONG, first_gpu, submit};

const BUFFER_BYTES: u32 = 1 << 20;

#[repr(C)]
struct Profile {
    agent: hsa_agent_t,
    parameters: *const [u32; 2],
    count: u32,
}

/// What aqlprofile's callbacks work with.
struct Client {
    gpu: Agent,
    /// Control, data and commands.
    buffers: Vec<Buffer>,
    traces: Vec<Vec<u8>>,
}

unsafe extern "C" fn allocate(result: *mut u64, bytes: u64, _flags: u32, client: &mut Client) -> u32 {
    let buffer = client.gpu.host_pool().unwrap().allocate_executable(bytes).unwrap();
    // SAFETY: aqlprofile passes room for an address.
    unsafe { *result = buffer.address().0 };
    client.buffers.push(buffer);
    0
}

extern "C" fn free(_: *mut c_void, _: *mut Client) {}

unsafe extern "C" fn copy(to: *mut u8, from: *const u8, bytes: usize, _: *mut Client) -> u32 {
    // SAFETY: all of aqlprofile's buffers lie in host memory.
    unsafe { ptr::copy(from, to, bytes) };
    0
}

unsafe extern "C" fn keep(_engine: u32, trace: *const u8, bytes: usize, client: &mut Client) -> u32 {
    // SAFETY: aqlprofile passes that many bytes.
    client.traces.push(unsafe { slice::from_raw_parts(trace, bytes) }.to_vec());
    0
}

unsafe extern "C" fn keep_last(agent: hsa_agent_t, last: *mut c_void) -> u32 {
    // SAFETY: the data is an agent.
    unsafe { *last.cast() = agent };
    0
}

/// One trace, set up by aqlprofile.
struct Theirs {
    library: libloading::Library,
    client: Box<Client>,
    handle: u64,
    packets: [[u32; 16]; 2],
}

impl Theirs {
    fn new(sim: &Simulator, gpu: &Agent, options: &Options) -> Self {
        type Create = unsafe extern "C" fn(
            *mut u64,
            *mut [[u32; 16]; 2],
            Profile,
            *const (),
            *const (),
            *const (),
            *mut Client,
        ) -> u32;
        const CLOCKS_OFF: u32 = 2;
        const CLOCKS_ON: u32 = 1;
        let parameters = [
            [0, options.target_cu],
            [5, options.engine_mask as u32],
            [8, options.simd],
            [9, options.occupancy_only.into()],
            [10, options.buffer_size as u32],
            [12, if options.clock_markers { CLOCKS_ON } else { CLOCKS_OFF }],
        ];
        let mut client = Box::new(Client { gpu: gpu.clone(), buffers: Vec::new(), traces: Vec::new() });
        let (mut agent, mut handle, mut packets) = (hsa_agent_t::default(), 0, [[0; 16]; 2]);
        // SAFETY: the functions and callbacks have the types of `aql_profile_v2.h`, and the last agent is the GPU.
        unsafe {
            Hsa::find(&Search::from_environment())
                .unwrap()
                .hsa_iterate_agents(Some(keep_last), (&raw mut agent).cast());
            let library = libloading::Library::new(sim.library("libhsa-amd-aqlprofile64.so")).unwrap();
            let create = *library.get::<Create>(b"aqlprofile_att_create_packets").unwrap();
            let profile = Profile { agent, parameters: parameters.as_ptr(), count: parameters.len() as u32 };
            assert_eq!(
                create(&mut handle, &mut packets, profile, allocate as _, free as _, copy as _, &mut *client),
                0
            );
            Self { library, client, handle, packets }
        }
    }

    fn traces(&mut self) -> &[Vec<u8>] {
        type Iterate = unsafe extern "C" fn(u64, *const (), *mut Client) -> u32;
        // SAFETY: as above.
        let status = unsafe {
            self.library.get::<Iterate>(b"aqlprofile_att_iterate_data").unwrap()(
                self.handle,
                keep as _,
                &mut *self.client,
            )
        };
        assert_eq!(status, 0);
        &self.client.traces
    }

    fn addresses(&self) -> Addresses {
        Addresses { control: self.client.buffers[0].address(), data: self.client.buffers[1].address() }
    }

    fn streams(&self) -> [Packets; 2] {
        self.packets.map(|[_, _, low, high, control, ..]| {
            let address = GpuAddress(u64::from(high) << 32 | u64::from(low));
            // SAFETY: the packet names that many dwords of the command buffer, which lies in host memory.
            split(unsafe { slice::from_raw_parts(address.0 as *const u32, control as usize & 0xf_ffff) })
        })
    }
}

fn split(dwords: &[u32]) -> Packets {
    wavetap_pm4::parse(dwords).map(|packet| packet.unwrap().dwords.into()).collect()
}

fn options() -> Options {
    let mut options = Options::default();
    (options.buffer_size, options.engine_mask) = (BUFFER_BYTES.into(), 0b11);
    options
}

#[test]
fn its_packets_arm_the_simulators_engines() {
    for gpu in GPUS {
        let Some(sim) = Simulator::on(Release::V7, &[gpu]) else { return };
        sim.enter(|| {
            let bench = Bench::new(&sim, 1);
            let mut theirs = Theirs::new(&sim, &bench.gpu, &options());
            let (queue, [start, stop]) = (Queue::new(&bench.gpu).unwrap(), theirs.packets);
            for packet in [start, bench.markers.packet().dwords()] {
                submit(&queue, packet).unwrap().wait(LONG).unwrap();
            }
            bench.launch(&queue, 3);
            submit(&queue, stop).unwrap().wait(LONG).unwrap();
            let found = Vec::from_iter(theirs.traces().iter().map(|trace| hits(&sim, gpu, trace)));
            assert_eq!(found, [PLUGIN.hits(3); 2], "{gpu}");
        });
    }
}

/// aqlprofile 7.2.4 leaves room for clocks in each control record even when it records none.
fn halve_control_records(expected: &mut Expected) {
    const COPY_DATA: u32 = 0xc004_4000;
    const ACQUIRE_MEM: u8 = 0x58;
    let (control, bytes) = expected.control;
    for packet in &mut expected.stop {
        let offset = packet.get(4).map_or(u32::MAX, |low| low.wrapping_sub(control as u32));
        if packet[0] == COPY_DATA && u64::from(offset) < bytes && packet[5] == (control >> 32) as u32 {
            packet[4] -= offset / 32 * 16;
        } else if packet[0].to_le_bytes()[1] == ACQUIRE_MEM && packet[4] == (control >> 8) as u32 {
            packet[2] = (bytes / 2).div_ceil(256) as u32;
        }
    }
    expected.control.1 /= 2;
}

#[test]
fn its_packets_differ_from_ours_only_as_the_manual_lists() {
    // The manual compares with ROCm 7.2, whose runtime has this version.
    let Some(_) = wavetap_testkit::moving_tool("rocm-7/usr/lib/x86_64-linux-gnu/libhsa-runtime64.so.1.18.0")
    else {
        return;
    };
    for name in GPUS.into_iter().chain(["gfx950", "gfx1151"]) {
        let Some(sim) = Simulator::on(Release::V7, &[name]) else { return };
        sim.enter(|| {
            let (agent, gpu) = (first_gpu(), Gpu::usual(name.parse().unwrap()).unwrap());
            for (occupancy_only, clock_markers) in [(false, false), (true, false), (false, true)] {
                let mut options = options();
                (options.occupancy_only, options.clock_markers) = (occupancy_only, clock_markers);
                let theirs = Theirs::new(&sim, &agent, &options);
                let ([start, stop], addresses) = (theirs.streams(), theirs.addresses());
                let control = (addresses.control.0, 32 * u64::from(gpu.shape().engines));
                let mut expected =
                    Expected { start, stop, control, data: (addresses.data.0, options.buffer_size) };
                if !clock_markers {
                    halve_control_records(&mut expected);
                }
                let departures =
                    DEPARTURES.iter().filter(|departure| departure.families.contains(&gpu.family()));
                departures.for_each(|departure| (departure.edit)(&mut expected));

                let ours = Plan::new(&gpu, &options).unwrap().streams(addresses).unwrap();
                let ours = [ours.start, ours.stop].map(|stream| split(&stream.dwords()));
                assert_eq!(ours, [expected.start, expected.stop], "{name}: {options:?}");
            }
        });
    }
}
