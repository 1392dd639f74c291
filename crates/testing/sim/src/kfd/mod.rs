//! The ioctls of `/dev/kfd`.

mod abi;
mod debug;
mod memory;
mod wait;

use std::ffi::{c_int, c_void};

use libc::{EINVAL, ENOMEM, EPERM};

use crate::chip::Gpu;
use crate::driver::{DOORBELLS_PER_GPU, Driver};
use crate::events;
use crate::queue::{Layout, Queue};

const GET_VERSION: u8 = 0x01;
const CREATE_QUEUE: u8 = 0x02;
const DESTROY_QUEUE: u8 = 0x03;
const SET_MEMORY_POLICY: u8 = 0x04;
const GET_CLOCK_COUNTERS: u8 = 0x05;
const UPDATE_QUEUE: u8 = 0x07;
const CREATE_EVENT: u8 = 0x08;
const DESTROY_EVENT: u8 = 0x09;
const SET_EVENT: u8 = 0x0a;
const RESET_EVENT: u8 = 0x0b;
const WAIT_EVENTS: u8 = 0x0c;
const SET_SCRATCH_BACKING_VA: u8 = 0x11;
const GET_TILE_CONFIG: u8 = 0x12;
const SET_TRAP_HANDLER: u8 = 0x13;
const GET_PROCESS_APERTURES: u8 = 0x14;
const ACQUIRE_VM: u8 = 0x15;
const ALLOC_MEMORY: u8 = 0x16;
const FREE_MEMORY: u8 = 0x17;
const MAP_MEMORY: u8 = 0x18;
const UNMAP_MEMORY: u8 = 0x19;
const SET_CU_MASK: u8 = 0x1a;
const ALLOC_QUEUE_GWS: u8 = 0x1e;
const SET_XNACK_MODE: u8 = 0x21;
const AVAILABLE_MEMORY: u8 = 0x23;
const EXPORT_DMABUF: u8 = 0x24;
const RUNTIME_ENABLE: u8 = 0x25;
const DBG_TRAP: u8 = 0x26;

/// With these limits, GPU and CPU addresses are the same.
const APERTURES: abi::Apertures =
    [[1 << 48, (1 << 48) + 0xffff_ffff], [2 << 48, (2 << 48) + 0xffff_ffff], [0x10000, (1 << 47) - 1]];

/// The error is an errno.
type Reply<T = ()> = Result<T, c_int>;

/// Goes by the request's number alone, as the sizes of arguments change between releases.
///
/// # Safety
/// `argument` points to the structure that belongs to the request, and the pointers in that are valid.
pub unsafe fn ioctl(driver: &Driver, number: u8, argument: *mut c_void) -> Reply<c_int> {
    // SAFETY: the caller's promise; each arm names the structure of its request.
    unsafe {
        match number {
            GET_VERSION => *argument.cast() = abi::Version { major: 1, minor: 15 },
            GET_CLOCK_COUNTERS => *argument.cast() = clocks(driver),
            GET_TILE_CONFIG => tile_config(&mut *argument.cast()),
            GET_PROCESS_APERTURES => memory::apertures(driver, &mut *argument.cast()),
            ACQUIRE_VM | SET_MEMORY_POLICY | SET_SCRATCH_BACKING_VA | SET_TRAP_HANDLER | SET_CU_MASK => {}
            // No wave runs, so none meets another at a global barrier.
            ALLOC_QUEUE_GWS => {}
            SET_XNACK_MODE => refuse_xnack(&mut *argument.cast())?,
            RUNTIME_ENABLE => enable_runtime(driver, &mut *argument.cast()),
            AVAILABLE_MEMORY => memory::available(driver, &mut *argument.cast())?,
            ALLOC_MEMORY => memory::allocate(driver, &mut *argument.cast())?,
            FREE_MEMORY => memory::free(driver, *argument.cast())?,
            MAP_MEMORY | UNMAP_MEMORY => memory::map(driver, &mut *argument.cast(), number == MAP_MEMORY)?,
            EXPORT_DMABUF => memory::export(driver, &mut *argument.cast())?,
            CREATE_EVENT => create_event(driver, &mut *argument.cast())?,
            DESTROY_EVENT | SET_EVENT | RESET_EVENT => change_event(driver, number, *argument.cast())?,
            WAIT_EVENTS => wait::wait(driver, &mut *argument.cast())?,
            CREATE_QUEUE => create_queue(driver, &mut *argument.cast())?,
            UPDATE_QUEUE => update_queue(driver, &*argument.cast())?,
            DESTROY_QUEUE => destroy_queue(driver, *argument.cast())?,
            DBG_TRAP => return debug::operate(driver, &mut *argument.cast()),
            _ => return Err(EINVAL),
        }
    }
    Ok(0)
}

fn gpu(driver: &Driver, id: u32) -> Reply<Gpu> {
    driver.config.gpu_with_id(id).ok_or(EINVAL)
}

fn clocks(driver: &Driver) -> abi::Clocks {
    let now = driver.nanoseconds();
    abi::Clocks { gpu: driver.gpu_clock(), cpu: now, system: now, system_hz: 1_000_000_000 }
}

fn tile_config(config: &mut abi::TileConfig) {
    config.table_lengths = [0, 0];
    config.address_config = 0x545;
}

/// A negative mode asks for the current one.
fn refuse_xnack(mode: &mut i32) -> Reply {
    if *mode > 0 {
        return Err(EPERM);
    }
    *mode = 0;
    Ok(())
}

fn enable_runtime(driver: &Driver, request: &mut abi::EnableRuntime) {
    driver.lock().r_debug = request.r_debug;
    // Claiming no dumps of our own makes the runtime write them.
    request.capabilities = 0;
}

fn create_event(driver: &Driver, request: &mut abi::CreateEvent) -> Reply {
    let id = driver.lock().events.create(request.kind, request.auto_reset != 0).ok_or(ENOMEM)?;
    (request.id, request.trigger_data) = (id, id);
    if request.kind == events::SIGNAL {
        // Any offset but zero tells the runtime that the signal has a mailbox.
        (request.slot, request.page_offset) = (id, 1 << 63);
    }
    Ok(())
}

fn change_event(driver: &Driver, number: u8, id: u32) -> Reply {
    let events = &mut driver.lock().events;
    let event = events.get_mut(id).ok_or(EINVAL)?;
    match number {
        SET_EVENT => event.fire(),
        RESET_EVENT => event.signalled = false,
        _ => drop(events.destroy(id)),
    }
    driver.event_fired.notify_all();
    Ok(())
}

fn create_queue(driver: &Driver, request: &mut abi::CreateQueue) -> Reply {
    let gpu = gpu(driver, request.gpu_id)?;
    let queues = &mut driver.lock().queues;
    let id = (1..DOORBELLS_PER_GPU).find(|id| !queues.contains_key(id)).ok_or(ENOMEM)?;
    let layout = Layout {
        kind: request.kind,
        ring: request.ring,
        ring_bytes: request.ring_bytes,
        write_pointer: request.write_pointer,
        read_pointer: request.read_pointer,
        save_area: request.save_area,
        save_area_bytes: request.save_area_bytes,
    };
    let mut queue = Queue::new(id, gpu, layout, driver.doorbell(gpu, id)).ok_or(EINVAL)?;
    queue.suspended = request.percentage == 0;
    queues.insert(id, queue);
    (request.queue_id, request.doorbell_offset) = (id, Driver::doorbell_offset(gpu, id));
    Ok(())
}

fn update_queue(driver: &Driver, request: &abi::UpdateQueue) -> Reply {
    driver.lock().queues.get_mut(&request.queue_id).ok_or(EINVAL)?.suspended = request.percentage == 0;
    Ok(())
}

fn destroy_queue(driver: &Driver, id: u32) -> Reply {
    let state = &mut *driver.lock();
    let queue = state.queues.remove(&id).ok_or(EINVAL)?;
    state.tracers[queue.gpu.0].forget_queue(id);
    driver.journal.note(format_args!("destroy-queue {} {id}", queue.gpu.0));
    Ok(())
}
