//! The 64-byte packets of a compute queue.

use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Instant;

use super::command_stream::Stream;
use super::{Exception, Hardware, Queue, join};
use crate::config::Failure;
use crate::memory::{Fault, View};
use crate::shader::{self, Launch};

const PACKET_BYTES: u64 = 64;

const VENDOR: u8 = 0;
const INVALID: u8 = 1;
const DISPATCH: u8 = 2;
const BARRIER_AND: u8 = 3;
const BARRIER_OR: u8 = 5;

const VENDOR_PM4: u8 = 1;
const VENDOR_BARRIER_VALUE: u8 = 2;

/// Offsets in a signal, whose handle is its address.
const VALUE: u64 = 8;
const MAILBOX: u64 = 16;
const EVENT_ID: u64 = 24;
const START_TICK: u64 = 32;
const END_TICK: u64 = 40;

struct Packet([u32; 16]);

impl Packet {
    fn long(&self, index: usize) -> u64 {
        join(self.0[2 * index], self.0[2 * index + 1])
    }

    fn launch(&self) -> Launch {
        let words = &self.0;
        Launch {
            workgroup: [words[1] & 0xffff, words[1] >> 16, words[2] & 0xffff],
            grid: [words[3], words[4], words[5]],
            lds_bytes: words[7],
            descriptor: self.long(4),
            arguments: self.long(5),
        }
    }
}

/// Whether the packet at the read index was finished.
pub fn advance(
    queue: &mut Queue,
    read_index: &AtomicU64,
    hardware: &mut Hardware<'_>,
) -> Result<bool, Exception> {
    let memory = hardware.memory;
    let slot = queue.layout.ring
        + read_index.load(Ordering::Acquire) * PACKET_BYTES % u64::from(queue.layout.ring_bytes);
    let header = memory.atomic(slot)?;
    let [kind, _, format, ..] = header.load(Ordering::Acquire).to_le_bytes();
    if kind == INVALID {
        return Ok(false);
    }
    let packet = Packet(memory.read(slot)?);
    let began = hardware.driver.gpu_clock();
    let finished = match (kind, format) {
        (DISPATCH, _) => run_kernel(queue, &packet, hardware)?,
        (BARRIER_AND | BARRIER_OR, _) => barrier_is_open(&packet, kind == BARRIER_AND, memory)?,
        (VENDOR, VENDOR_BARRIER_VALUE) => value_is_reached(&packet, memory)?,
        (VENDOR, VENDOR_PM4) => run_commands(queue, &packet, hardware)?,
        _ => return Err(Exception::Refused(format!("unknown AQL packet of type {kind}, format {format}"))),
    };
    if finished {
        header.store(packet.long(0) & !0xffff | u64::from(INVALID), Ordering::Release);
        read_index.fetch_add(1, Ordering::AcqRel);
        complete(queue, packet.long(7), began, hardware)?;
    }
    Ok(finished)
}

fn run_kernel(queue: &mut Queue, packet: &Packet, hardware: &mut Hardware<'_>) -> Result<bool, Exception> {
    if queue.kernel_ends.is_none() {
        dispatch(queue, &packet.launch(), hardware)?;
    }
    queue.kernel_ends.take_if(|end| *end <= Instant::now());
    Ok(queue.kernel_ends.is_none())
}

fn dispatch(queue: &mut Queue, launch: &Launch, hardware: &mut Hardware<'_>) -> Result<(), Exception> {
    let (config, memory) = (hardware.driver.config, hardware.memory);
    let Some(run) = shader::run(memory, config.chip(queue.gpu), hardware.code_cache, launch)? else {
        return Ok(shader::run_runtime_kernel(memory, launch)?);
    };
    let (name, failure) = (&run.walk.name, config.failure_of(&run.walk.name));
    let engines = hardware.tracer.dispatch(queue.id, &run, failure);
    hardware.driver.journal.note(format_args!("dispatch {} {} {name} {engines:#x}", queue.gpu.0, queue.id));
    if let Some(Failure::Slow(duration)) = failure {
        queue.kernel_ends = Some(Instant::now() + duration);
    }
    match failure {
        Some(Failure::Trap) => Err(Exception::Trap),
        Some(Failure::Fault) => Err(Fault { address: 0xdead_0000, read_only: false }.into()),
        Some(Failure::Reset) => Err(Exception::Reset),
        _ => run.walk.exception.clone().map_or(Ok(()), Err),
    }
}

fn barrier_is_open(packet: &Packet, needs_all: bool, memory: View<'_>) -> Result<bool, Fault> {
    let signals = (1..=5).map(|index| packet.long(index)).filter(|&signal| signal != 0);
    let values = signals.map(|signal| value_of(signal, memory)).collect::<Result<Vec<_>, _>>()?;
    Ok(if needs_all { values.iter().all(|&value| value == 0) } else { values.contains(&0) })
}

fn value_is_reached(packet: &Packet, memory: View<'_>) -> Result<bool, Fault> {
    let (signal, wanted, mask) = (packet.long(1), packet.long(2) as i64, packet.long(3) as i64);
    if signal == 0 {
        return Ok(true);
    }
    let value = value_of(signal, memory)? & mask;
    Ok(match packet.0[8] {
        0 => value == wanted,
        1 => value != wanted,
        2 => value < wanted,
        _ => value >= wanted,
    })
}

fn run_commands(queue: &mut Queue, packet: &Packet, hardware: &mut Hardware<'_>) -> Result<bool, Exception> {
    if queue.stream.is_none() {
        let is_profiled = is_profiled(queue, hardware.memory)?;
        hardware.driver.journal.note(format_args!("commands {} {is_profiled}", queue.id));
    }
    let mut stream =
        queue.stream.take().map_or_else(|| Stream::fetch(&packet.0[1..6], hardware.memory), Ok)?;
    let finished = stream.resume(queue.id, hardware)?;
    queue.stream = (!finished).then_some(stream);
    Ok(finished)
}

fn value_of(signal: u64, memory: View<'_>) -> Result<i64, Fault> {
    Ok(memory.atomic(signal + VALUE)?.load(Ordering::Acquire) as i64)
}

fn is_profiled(queue: &Queue, memory: View<'_>) -> Result<bool, Fault> {
    /// From the read index to the properties, in the queue's descriptor.
    const PROPERTIES: u64 = 52;
    const PROFILING: u32 = 8;
    Ok(memory.read::<u32>(queue.layout.read_pointer + PROPERTIES)? & PROFILING != 0)
}

fn complete(queue: &Queue, signal: u64, began: u64, hardware: &mut Hardware<'_>) -> Result<(), Fault> {
    let memory = hardware.memory;
    if signal == 0 {
        return Ok(());
    }
    if is_profiled(queue, memory)? {
        memory.write(signal + START_TICK, began)?;
        memory.write(signal + END_TICK, hardware.driver.gpu_clock().max(began + 1))?;
    }
    // The waiter may free the signal as soon as its value drops.
    let (mailbox, event) = (memory.read::<u64>(signal + MAILBOX)?, memory.read::<u32>(signal + EVENT_ID)?);
    memory.atomic(signal + VALUE)?.fetch_sub(1, Ordering::AcqRel);
    if mailbox != 0 {
        memory.write(mailbox, u64::from(event))?;
        hardware.events.fire(event);
    }
    Ok(())
}
