//! Typed packets, and their encoding in both directions.

use wavetap_core::GpuAddress;

use crate::{FieldInfo, Opcode};

/// The first register that `SET_UCONFIG_REG` reaches.
pub(crate) const UCONFIG_BASE: u32 = 0xc000;
/// The first register that `SET_SH_REG` reaches.
pub(crate) const SH_BASE: u32 = 0x2c00;

pub(crate) const HEADER_TYPE: FieldInfo = FieldInfo::new("TYPE", 31, 30);
pub(crate) const HEADER_COUNT: FieldInfo = FieldInfo::new("COUNT", 29, 16);
pub(crate) const HEADER_OPCODE: FieldInfo = FieldInfo::new("OPCODE", 15, 8);
pub(crate) const REGISTER_OFFSET: FieldInfo = FieldInfo::new("REG_OFFSET", 15, 0);
pub(crate) const PREDICATED_DWORDS: FieldInfo = FieldInfo::new("EXEC_COUNT", 13, 0);
pub(crate) const BUFFER_DWORDS: FieldInfo = FieldInfo::new("IB_SIZE", 19, 0);
const PREDICATED_XCCS: FieldInfo = FieldInfo::new("VIRTUAL_XCC_ID_SELECT", 31, 24);
const BUFFER_VALID: FieldInfo = FieldInfo::new("VALID", 23, 23);
const BUFFER_POLICY: FieldInfo = FieldInfo::new("CACHE_POLICY", 29, 28);
const EVENT_TYPE: FieldInfo = FieldInfo::new("EVENT_TYPE", 5, 0);
const EVENT_INDEX: FieldInfo = FieldInfo::new("EVENT_INDEX", 11, 8);
const COPY_SOURCE: FieldInfo = FieldInfo::new("SRC_SEL", 3, 0);
const COPY_DESTINATION: FieldInfo = FieldInfo::new("DST_SEL", 11, 8);
const COPY_SOURCE_POLICY: FieldInfo = FieldInfo::new("SRC_CACHE_POLICY", 14, 13);
const COPY_WIDE: FieldInfo = FieldInfo::new("COUNT_SEL", 16, 16);
const COPY_CONFIRM: FieldInfo = FieldInfo::new("WR_CONFIRM", 20, 20);
const COPY_DESTINATION_POLICY: FieldInfo = FieldInfo::new("DST_CACHE_POLICY", 26, 25);
const WAIT_FUNCTION: FieldInfo = FieldInfo::new("FUNCTION", 2, 0);
const WAIT_IN_MEMORY: FieldInfo = FieldInfo::new("MEM_SPACE", 4, 4);

/// One PM4 packet. Register addresses are absolute, in dwords.
///
/// A number that is too wide for its field loses its high bits when encoded.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Packet {
    /// Writes consecutive registers at 0xC000 and above.
    SetUconfigReg {
        /// The first register.
        register: u32,
        /// One value for each.
        values: Vec<u32>,
    },
    /// Writes consecutive shader registers of this queue, at 0x2C00 and above.
    SetShReg {
        /// The first register.
        register: u32,
        /// One value for each.
        values: Vec<u32>,
    },
    /// Sends an event down the pipeline.
    EventWrite(Event),
    /// Copies one value.
    CopyData {
        /// Where it comes from.
        source: Source,
        /// Where it goes.
        destination: Destination,
        /// How the source is cached.
        source_policy: CachePolicy,
        /// How the destination is cached.
        destination_policy: CachePolicy,
        /// Whether the value has 64 bits instead of 32.
        wide: bool,
        /// Whether the next packet waits for the write to land.
        confirm: bool,
    },
    /// Polls until `target & mask` compares as asked with `reference`.
    WaitRegMem {
        /// What is polled.
        target: WaitTarget,
        /// The bits that matter.
        mask: u32,
        /// How they are compared.
        comparison: Comparison,
        /// What they are compared with.
        reference: u32,
        /// The pause between two polls.
        interval: u32,
    },
    /// Writes back or invalidates caches over a range of memory.
    AcquireMem {
        /// The cache actions of gfx9 (`CP_COHER_CNTL`).
        coherence: u32,
        /// The start of the range, in units of 256 bytes.
        base: u64,
        /// Its length, in units of 256 bytes.
        units: u64,
        /// The pause between two polls.
        interval: u32,
        /// The cache actions of gfx10 and later (`GCR_CNTL`). The gfx9 packet ends before them.
        cache_control: Option<u32>,
    },
    /// Makes only some XCCs run what follows.
    PredExec {
        /// One bit for each XCC that does.
        xccs: u8,
        /// How many dwords the others skip.
        dwords: u32,
    },
    /// Runs a stream that lies elsewhere in memory.
    IndirectBuffer {
        /// Where it starts.
        address: GpuAddress,
        /// Its length.
        dwords: u32,
        /// The bit without which a compute queue rejects the packet.
        valid: bool,
        /// How the stream is cached.
        policy: CachePolicy,
    },
    /// Any other packet, header first.
    Other(Vec<u32>),
}

/// An event of `EVENT_WRITE`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Event {
    /// Which event it is: 6 bits.
    pub kind: u8,
    /// How the command processor handles it: 4 bits.
    pub index: u8,
}

impl Event {
    /// Waits until running compute waves have finished.
    pub const CS_PARTIAL_FLUSH: Self = Self { kind: 0x07, index: 4 };
    /// Makes the tracer write out what it holds.
    pub const THREAD_TRACE_FINISH: Self = Self { kind: 0x37, index: 0 };
}

/// A 2-bit cache policy. 0 is the normal one; the meaning of the others depends on the family.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct CachePolicy(pub u8);

/// What `COPY_DATA` reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Source {
    /// A register.
    Register(u32),
    /// Memory.
    Memory(GpuAddress),
    /// Memory, through the L2 cache.
    L2(GpuAddress),
    /// A register that needs privilege.
    PrivilegedRegister(u32),
    /// This value.
    Immediate(u64),
    /// The GPU's constant-rate clock.
    Clock,
}

/// What `COPY_DATA` writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Destination {
    /// A register.
    Register(u32),
    /// Memory, through the L2 cache.
    L2(GpuAddress),
    /// A register that needs privilege.
    PrivilegedRegister(u32),
    /// Memory.
    Memory(GpuAddress),
}

/// What `WAIT_REG_MEM` polls.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WaitTarget {
    /// A register. gfx9 streams count those at 0xC000 and above from there.
    Register(u32),
    /// A dword of memory.
    Memory(GpuAddress),
}

/// The test that ends a `WAIT_REG_MEM`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Comparison {
    Always,
    Less,
    LessOrEqual,
    Equal,
    NotEqual,
    GreaterOrEqual,
    Greater,
}

impl Comparison {
    const BY_CODE: [Self; 7] = {
        use Comparison::*;
        [Always, Less, LessOrEqual, Equal, NotEqual, GreaterOrEqual, Greater]
    };
}

impl Source {
    fn encode(self) -> (u32, u64) {
        match self {
            Self::Register(register) => (0, register.into()),
            Self::Memory(address) => (1, address.0),
            Self::L2(address) => (2, address.0),
            Self::PrivilegedRegister(register) => (4, register.into()),
            Self::Immediate(value) => (5, value),
            Self::Clock => (9, 0),
        }
    }

    fn decode(selector: u32, low: u32, high: u32) -> Option<Self> {
        Some(match selector {
            0 => Self::Register(low),
            1 => Self::Memory(GpuAddress(join(low, high))),
            2 => Self::L2(GpuAddress(join(low, high))),
            4 => Self::PrivilegedRegister(low),
            5 => Self::Immediate(join(low, high)),
            9 => Self::Clock,
            _ => return None,
        })
    }
}

impl Destination {
    fn encode(self) -> (u32, u64) {
        match self {
            Self::Register(register) => (0, register.into()),
            Self::L2(address) => (2, address.0),
            Self::PrivilegedRegister(register) => (4, register.into()),
            Self::Memory(address) => (5, address.0),
        }
    }

    fn decode(selector: u32, low: u32, high: u32) -> Option<Self> {
        Some(match selector {
            0 => Self::Register(low),
            2 => Self::L2(GpuAddress(join(low, high))),
            4 => Self::PrivilegedRegister(low),
            5 => Self::Memory(GpuAddress(join(low, high))),
            _ => return None,
        })
    }
}

impl Packet {
    /// Its dwords, header first.
    pub fn dwords(&self) -> Vec<u32> {
        match *self {
            Self::SetUconfigReg { register, ref values } => {
                set_registers(Opcode::SET_UCONFIG_REG, register.wrapping_sub(UCONFIG_BASE), values)
            }
            Self::SetShReg { register, ref values } => {
                set_registers(Opcode::SET_SH_REG, register.wrapping_sub(SH_BASE), values)
            }
            Self::EventWrite(Event { kind, index }) => {
                type3(Opcode::EVENT_WRITE, [EVENT_TYPE.place(kind.into()) | EVENT_INDEX.place(index.into())])
            }
            Self::CopyData { source, destination, source_policy, destination_policy, wide, confirm } => {
                let ((source, from), (destination, to)) = (source.encode(), destination.encode());
                let control = COPY_SOURCE.place(source)
                    | COPY_DESTINATION.place(destination)
                    | COPY_SOURCE_POLICY.place(source_policy.0.into())
                    | COPY_DESTINATION_POLICY.place(destination_policy.0.into())
                    | COPY_WIDE.place(wide.into())
                    | COPY_CONFIRM.place(confirm.into());
                type3(Opcode::COPY_DATA, [control, low(from), high(from), low(to), high(to)])
            }
            Self::WaitRegMem { target, mask, comparison, reference, interval } => {
                let (in_memory, place) = match target {
                    WaitTarget::Register(register) => (0, register.into()),
                    WaitTarget::Memory(address) => (1, address.0),
                };
                let control = WAIT_FUNCTION.place(comparison as u32) | WAIT_IN_MEMORY.place(in_memory);
                type3(Opcode::WAIT_REG_MEM, [control, low(place), high(place), reference, mask, interval])
            }
            Self::AcquireMem { coherence, base, units, interval, cache_control } => {
                let body = [coherence, low(units), high(units), low(base), high(base), interval];
                type3(Opcode::ACQUIRE_MEM, body.into_iter().chain(cache_control))
            }
            Self::PredExec { xccs, dwords } => type3(
                Opcode::PRED_EXEC,
                [PREDICATED_XCCS.place(xccs.into()) | PREDICATED_DWORDS.place(dwords)],
            ),
            Self::IndirectBuffer { address, dwords, valid, policy } => {
                let control = BUFFER_DWORDS.place(dwords)
                    | BUFFER_VALID.place(valid.into())
                    | BUFFER_POLICY.place(policy.0.into());
                type3(Opcode::INDIRECT_BUFFER, [low(address.0), high(address.0), control])
            }
            Self::Other(ref dwords) => dwords.clone(),
        }
    }

    /// The typed form of a type-3 packet, if it has one.
    pub(crate) fn decode(opcode: Opcode, body: &[u32]) -> Option<Self> {
        let policy = |field: FieldInfo, control| CachePolicy(field.get(control) as u8);
        Some(match (opcode, body) {
            (Opcode::SET_UCONFIG_REG, &[offset, ref values @ ..]) => Self::SetUconfigReg {
                register: UCONFIG_BASE + REGISTER_OFFSET.get(offset),
                values: values.into(),
            },
            (Opcode::SET_SH_REG, &[offset, ref values @ ..]) => {
                Self::SetShReg { register: SH_BASE + REGISTER_OFFSET.get(offset), values: values.into() }
            }
            (Opcode::EVENT_WRITE, &[event]) => Self::EventWrite(Event {
                kind: EVENT_TYPE.get(event) as u8,
                index: EVENT_INDEX.get(event) as u8,
            }),
            (Opcode::COPY_DATA, &[control, from_low, from_high, to_low, to_high]) => Self::CopyData {
                source: Source::decode(COPY_SOURCE.get(control), from_low, from_high)?,
                destination: Destination::decode(COPY_DESTINATION.get(control), to_low, to_high)?,
                source_policy: policy(COPY_SOURCE_POLICY, control),
                destination_policy: policy(COPY_DESTINATION_POLICY, control),
                wide: COPY_WIDE.get(control) != 0,
                confirm: COPY_CONFIRM.get(control) != 0,
            },
            (Opcode::WAIT_REG_MEM, &[control, low, high, reference, mask, interval]) => Self::WaitRegMem {
                target: match WAIT_IN_MEMORY.get(control) {
                    0 => WaitTarget::Register(low),
                    _ => WaitTarget::Memory(GpuAddress(join(low, high))),
                },
                mask,
                comparison: *Comparison::BY_CODE.get(WAIT_FUNCTION.get(control) as usize)?,
                reference,
                interval,
            },
            (
                Opcode::ACQUIRE_MEM,
                &[coherence, units_low, units_high, low, high, interval, ref rest @ ..],
            ) if rest.len() <= 1 => {
                let (base, units) = (join(low, high), join(units_low, units_high));
                Self::AcquireMem { coherence, base, units, interval, cache_control: rest.first().copied() }
            }
            (Opcode::PRED_EXEC, &[control]) => Self::PredExec {
                xccs: PREDICATED_XCCS.get(control) as u8,
                dwords: PREDICATED_DWORDS.get(control),
            },
            (Opcode::INDIRECT_BUFFER, &[low, high, control]) => Self::IndirectBuffer {
                address: GpuAddress(join(low, high)),
                dwords: BUFFER_DWORDS.get(control),
                valid: BUFFER_VALID.get(control) != 0,
                policy: policy(BUFFER_POLICY, control),
            },
            _ => return None,
        })
    }
}

fn type3(opcode: Opcode, body: impl IntoIterator<Item = u32>) -> Vec<u32> {
    let mut dwords: Vec<u32> = [0].into_iter().chain(body).collect();
    let count = dwords.len() as u32 - 2;
    dwords[0] = HEADER_TYPE.place(3) | HEADER_COUNT.place(count) | HEADER_OPCODE.place(opcode.0.into());
    dwords
}

fn set_registers(opcode: Opcode, offset: u32, values: &[u32]) -> Vec<u32> {
    type3(opcode, [REGISTER_OFFSET.place(offset)].iter().chain(values).copied())
}

pub(crate) fn low(value: u64) -> u32 {
    value as u32
}

pub(crate) fn high(value: u64) -> u32 {
    (value >> 32) as u32
}

fn join(low: u32, high: u32) -> u64 {
    u64::from(high) << 32 | u64::from(low)
}
