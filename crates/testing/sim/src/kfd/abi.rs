//! The arguments of the driver's ioctls, up to the last field that we use.

use crate::events::Details;

#[repr(C)]
pub struct Version {
    pub major: u32,
    pub minor: u32,
}

#[repr(C)]
pub struct CreateQueue {
    pub ring: u64,
    pub write_pointer: u64,
    pub read_pointer: u64,
    pub doorbell_offset: u64,
    pub ring_bytes: u32,
    pub gpu_id: u32,
    pub kind: u32,
    pub percentage: u32,
    _priority: u32,
    pub queue_id: u32,
    _end_of_pipe_buffer: [u64; 2],
    pub save_area: u64,
    pub save_area_bytes: u32,
}

#[repr(C)]
pub struct UpdateQueue {
    _ring: u64,
    pub queue_id: u32,
    _ring_bytes: u32,
    pub percentage: u32,
}

#[repr(C)]
pub struct Clocks {
    pub gpu: u64,
    pub cpu: u64,
    pub system: u64,
    pub system_hz: u64,
}

#[repr(C)]
pub struct CreateEvent {
    pub page_offset: u64,
    pub trigger_data: u32,
    pub kind: u32,
    pub auto_reset: u32,
    _node: u32,
    pub id: u32,
    pub slot: u32,
}

#[repr(C)]
pub struct WaitEvents {
    pub events: *mut AwaitedEvent,
    pub count: u32,
    pub wait_for_all: u32,
    pub timeout_millis: u32,
    pub timed_out: u32,
}

#[repr(C)]
pub struct AwaitedEvent {
    /// For a signal, the first two words are the age that the waiter last saw.
    pub details: Details,
    _extension: u64,
    pub id: u32,
}

#[repr(C)]
pub struct TileConfig {
    _tables: [u64; 2],
    pub table_lengths: [u32; 2],
    _gpu_id: u32,
    pub address_config: u32,
}

#[repr(C)]
pub struct GetApertures {
    pub entries: *mut GpuApertures,
    pub count: u32,
}

#[repr(C)]
pub struct GpuApertures {
    pub apertures: Apertures,
    pub gpu_id: u32,
}

/// The first and last address of LDS, of scratch and of the GPU's virtual memory.
pub type Apertures = [[u64; 2]; 3];

#[repr(C)]
pub struct Allocate {
    pub address: u64,
    pub bytes: u64,
    pub handle: u64,
    pub mmap_offset: u64,
    pub gpu_id: u32,
    pub flags: u32,
}

#[repr(C)]
pub struct Map {
    pub handle: u64,
    pub gpu_ids: *const u32,
    pub count: u32,
    pub done: u32,
}

#[repr(C)]
pub struct Export {
    pub handle: u64,
    _flags: u32,
    pub file: i32,
}

#[repr(C)]
pub struct AvailableMemory {
    pub bytes: u64,
    pub gpu_id: u32,
}

#[repr(C)]
pub struct EnableRuntime {
    pub r_debug: u64,
    _mode: u32,
    pub capabilities: u32,
}

/// Every debug operation that we answer has this shape.
#[repr(C)]
pub struct DebugTrap {
    _pid: u32,
    pub operation: u32,
    _exception_mask: u64,
    pub buffer: *mut u8,
    pub count: u32,
    pub entry_bytes: u32,
}

#[repr(C)]
pub struct RuntimeInfo {
    pub r_debug: u64,
    pub state: u32,
    pub trap_registers_set_up: u32,
}

#[repr(C)]
pub struct DeviceSnapshot {
    pub exceptions: u64,
    pub apertures: Apertures,
    pub gpu_id: u32,
    pub pci_location: u32,
    pub vendor_id: u32,
    pub device_id: u32,
    pub revision_and_subsystem: [u32; 3],
    pub firmware_version: u32,
    pub target_version: u32,
    pub simds: u32,
    pub waves_per_simd: u32,
    pub arrays: u32,
    pub arrays_per_engine: u32,
    pub xccs: u32,
    pub capability: u32,
    pub debug_properties: u32,
}

#[repr(C)]
pub struct QueueSnapshot {
    pub exceptions: u64,
    pub ring: u64,
    pub write_pointer: u64,
    pub read_pointer: u64,
    pub save_area: u64,
    pub queue_id: u32,
    pub gpu_id: u32,
    pub ring_bytes: u32,
    pub kind: u32,
    pub save_area_bytes: u32,
    pub reserved: u32,
}
