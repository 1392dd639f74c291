//! Interprets the PM4 commands of an indirect buffer. Whatever is not understood stops the queue.

use std::ops::Range;

use super::{Exception, Hardware, join};
use crate::memory::View;

const NOP: u8 = 0x10;
const PRED_EXEC: u8 = 0x23;
const WAIT_REG_MEM: u8 = 0x3c;
const COPY_DATA: u8 = 0x40;
const EVENT_WRITE: u8 = 0x46;
const DMA_DATA: u8 = 0x50;
const ACQUIRE_MEM: u8 = 0x58;
const SET_SH_REG: u8 = 0x76;
const SET_UCONFIG_REG: u8 = 0x79;

const SH_REGISTERS: u32 = 0x2c00;
const UCONFIG_REGISTERS: u32 = 0xc000;
const PRIVILEGED_REGISTERS: Range<u32> = 0x2000..0xa000;

/// Sources and destinations of `COPY_DATA`.
const REGISTER: u32 = 0;
const FROM_MEMORY: u32 = 1;
const L2: u32 = 2;
const PRIVILEGED_REGISTER: u32 = 4;
const FROM_IMMEDIATE: u32 = 5;
const TO_MEMORY: u32 = 5;
const FROM_GPU_CLOCK: u32 = 9;
const COPY_64_BITS: u32 = 1 << 16;

/// The one form of `DMA_DATA` that is known: from an address to an address, both through L2.
const DMA_THROUGH_L2: u32 = 3 << 29 | 3 << 20;
const DMA_WAITS: u32 = 1 << 31;
const DMA_BYTE_LIMIT: u32 = 1 << 26;

/// An indirect buffer, and how far it has run. Every XCC runs all of it; here they take turns.
pub struct Stream {
    words: Vec<u32>,
    xcc: u32,
    position: usize,
}

enum Flow {
    Skip(usize),
    Wait,
}

impl Stream {
    /// `jump` is the five dwords of the AQL packet that name the buffer.
    pub fn fetch(jump: &[u32], memory: View<'_>) -> Result<Self, Exception> {
        const INDIRECT_BUFFER: u32 = 0xc002_3f00;
        const VALID: u32 = 1 << 23;
        match *jump {
            [INDIRECT_BUFFER, low, high, control, 10] if control & VALID != 0 => {
                let words = memory.read_many(join(low, high & 0xffff), u64::from(control & 0xf_ffff))?;
                Ok(Self { words, xcc: 0, position: 0 })
            }
            _ => Err(Exception::Refused(format!("not an indirect buffer packet: {jump:#x?}"))),
        }
    }

    /// Whether it ran to its end, as against waiting for a register.
    pub fn resume(&mut self, queue: u32, hardware: &mut Hardware<'_>) -> Result<bool, Exception> {
        while self.xcc < hardware.tracer.xccs() {
            while let Some(&header) = self.words.get(self.position) {
                let length = (header >> 16 & 0x3fff) as usize + 2;
                let body =
                    self.words.get(self.position + 1..self.position + length).filter(|_| header >> 30 == 3);
                let body = body.ok_or_else(|| Exception::Refused(format!("bad PM4 header {header:#x}")))?;
                match (Processor { xcc: self.xcc, queue, hardware }).execute((header >> 8) as u8, body)? {
                    Flow::Skip(dwords) => self.position += length + dwords,
                    Flow::Wait => return Ok(false),
                }
            }
            (self.xcc, self.position) = (self.xcc + 1, 0);
        }
        Ok(true)
    }
}

/// The command processor of one XCC, working for one queue.
struct Processor<'a, 'h> {
    xcc: u32,
    queue: u32,
    hardware: &'a mut Hardware<'h>,
}

impl Processor<'_, '_> {
    fn execute(&mut self, opcode: u8, body: &[u32]) -> Result<Flow, Exception> {
        match (opcode, body) {
            // Dispatches finish at once and data is never cached, so flushes have nothing to do.
            (NOP, _) | (EVENT_WRITE, [_]) => {}
            (ACQUIRE_MEM, _) if body.len() == self.hardware.tracer.acquire_mem_dwords() => {
                self.hardware.code_cache.clear()
            }
            (PRED_EXEC, &[guard]) if guard >> 24 >> self.xcc & 1 == 0 => {
                return Ok(Flow::Skip(guard as usize & 0x3fff));
            }
            (PRED_EXEC, [_]) => {}
            (SET_SH_REG, [offset, values @ ..]) => self.write_all(SH_REGISTERS + offset, values)?,
            (SET_UCONFIG_REG, [offset, values @ ..]) => self.write_all(UCONFIG_REGISTERS + offset, values)?,
            (COPY_DATA, &[control, from_low, from_high, to_low, to_high]) => {
                self.copy(control, join(from_low, from_high), join(to_low, to_high))?;
            }
            (DMA_DATA, &[control, from_low, from_high, to_low, to_high, bytes @ ..DMA_BYTE_LIMIT])
                if control & !DMA_WAITS == DMA_THROUGH_L2 =>
            {
                self.hardware.memory.copy(join(from_low, from_high), join(to_low, to_high), bytes.into())?;
            }
            (WAIT_REG_MEM, &[function @ (3 | 4), register, 0, reference, mask, _]) => {
                let equal = self.hardware.tracer.poll(self.xcc, register)? & mask == reference;
                if equal != (function == 3) {
                    return Ok(Flow::Wait);
                }
            }
            _ => return Err(Exception::Refused(format!("PM4 opcode {opcode:#x} with body {body:x?}"))),
        }
        Ok(Flow::Skip(0))
    }

    fn write_all(&mut self, first: u32, values: &[u32]) -> Result<(), Exception> {
        let Hardware { tracer, memory, .. } = self.hardware;
        (first..)
            .zip(values)
            .try_for_each(|(register, &value)| tracer.write(self.xcc, self.queue, register, value, *memory))
    }

    fn copy(&mut self, control: u32, from: u64, to: u64) -> Result<(), Exception> {
        let (memory, wide) = (self.hardware.memory, control & COPY_64_BITS != 0);
        let value = match control & 0xf {
            FROM_IMMEDIATE => from,
            FROM_GPU_CLOCK => self.hardware.driver.gpu_clock(),
            FROM_MEMORY | L2 if wide => memory.read(from)?,
            FROM_MEMORY | L2 => memory.read::<u32>(from)?.into(),
            selector => self.hardware.tracer.read(self.xcc, register(selector, from)?)?.into(),
        };
        match control >> 8 & 0xf {
            TO_MEMORY | L2 if wide => Ok(memory.write(to, value)?),
            TO_MEMORY | L2 => Ok(memory.write(to, value as u32)?),
            selector => self.write_all(register(selector, to)?, &[value as u32]),
        }
    }
}

fn register(selector: u32, address: u64) -> Result<u32, Exception> {
    let address = address as u32;
    let needed = if PRIVILEGED_REGISTERS.contains(&address) { PRIVILEGED_REGISTER } else { REGISTER };
    if selector != needed {
        return Err(Exception::Refused(format!(
            "register {address:#x} takes selector {needed}, not {selector}"
        )));
    }
    Ok(address)
}
