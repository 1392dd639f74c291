use std::mem;
use std::ops::Range;

use wavetap_core::GpuAddress;

use crate::packet::{PREDICATED_DWORDS, SH_BASE, UCONFIG_BASE};
use crate::registers::common::{GrbmGfxIndex, Userdata2, Userdata3};
use crate::{
    CachePolicy, Comparison, Destination, Event, Family, Listing, Packet, Register, Source, WaitTarget,
};

const PRIVILEGED_REGISTERS: Range<u32> = 0x2000..0xa000;
const SH_REGISTERS: Range<u32> = SH_BASE..0x3000;
const ACQUIRE_UNIT: u64 = 256;
const ACQUIRE_INTERVAL: u32 = 0x10;
/// Writes back and invalidates L2, and invalidates the L1, scalar and instruction caches.
const GFX9_FLUSH_ALL: u32 = 0x28c4_0000;
const RDNA_WRITE_BACK_L2: u32 = 0x1_8000;

/// Builds a command stream, choosing the packet forms that a family expects.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Stream {
    family: Family,
    packets: Vec<Packet>,
    /// Each with the index of the packet that it stands before.
    comments: Vec<(usize, String)>,
}

impl Stream {
    /// An empty stream.
    pub fn new(family: Family) -> Self {
        Self { family, packets: Vec::new(), comments: Vec::new() }
    }

    /// The family that it is built for.
    pub fn family(&self) -> Family {
        self.family
    }

    /// Its packets so far.
    pub fn packets(&self) -> &[Packet] {
        &self.packets
    }

    /// Its encoding.
    pub fn dwords(&self) -> Vec<u32> {
        self.packets.iter().flat_map(Packet::dwords).collect()
    }

    /// Its printable form, with its comments.
    pub fn listing(&self) -> Listing<'_> {
        Listing::with_comments(self.family, self.dwords().into(), &self.comments)
    }

    /// Says in the listing what the next packets are for. It adds no dword.
    pub fn comment(&mut self, text: impl Into<String>) {
        self.comments.push((self.packets.len(), text.into()));
    }

    /// Appends a packet as it is.
    pub fn push(&mut self, packet: Packet) {
        self.packets.push(packet);
    }

    /// Writes a register, with the packet that reaches it on this family.
    pub fn write<R: Register>(&mut self, value: R) {
        self.write_all([value]);
    }

    /// Writes the registers of an array in turn, with a packet each. Surplus values are ignored.
    pub fn write_all<R: Register>(&mut self, values: impl IntoIterator<Item = R>) {
        for (register, value) in R::INFO.addresses().zip(values) {
            let values = vec![value.into()];
            if SH_REGISTERS.contains(&register) {
                self.push(Packet::SetShReg { register, values });
            } else if self.takes_set_uconfig(register) {
                self.push(Packet::SetUconfigReg { register, values });
            } else {
                self.copy_immediate(register, value.into());
            }
        }
    }

    /// Writes a register with `COPY_DATA`, on any family.
    pub fn write_by_copy<R: Register>(&mut self, value: R) {
        self.copy_immediate(R::INFO.address, value.into());
    }

    /// Copies register `R` to memory, and waits for the write to land.
    pub fn read<R: Register>(&mut self, to: GpuAddress) {
        let register = R::INFO.address;
        let source = match PRIVILEGED_REGISTERS.contains(&register) {
            true => Source::PrivilegedRegister(register),
            false => Source::Register(register),
        };
        let (destination, policy) = match self.family {
            Family::Gfx9 => (Destination::Memory(to), CachePolicy(1)),
            _ => (Destination::L2(to), self.copy_policy()),
        };
        self.push(Packet::CopyData {
            source,
            destination,
            source_policy: policy,
            destination_policy: policy,
            wide: false,
            confirm: true,
        });
    }

    /// Waits until the bits that are set in `bits` are all clear in that register.
    pub fn wait_until_clear<R: Register>(&mut self, bits: R) {
        let register = match R::INFO.address {
            address if self.family == Family::Gfx9 && address >= UCONFIG_BASE => address - UCONFIG_BASE,
            address => address,
        };
        self.push(Packet::WaitRegMem {
            target: WaitTarget::Register(register),
            mask: bits.into(),
            comparison: Comparison::Equal,
            reference: 0,
            interval: if self.family == Family::Gfx11 { 0x10 } else { 4 },
        });
    }

    /// Waits until running compute waves have finished.
    pub fn wait_for_waves(&mut self) {
        self.push(Packet::EventWrite(Event::CS_PARTIAL_FLUSH));
    }

    /// Writes the caches back over a range, so that the host can read it.
    pub fn flush(&mut self, address: GpuAddress, bytes: u64) {
        let whole_units = bytes.saturating_add(address.0 % ACQUIRE_UNIT) / ACQUIRE_UNIT;
        let (coherence, cache_control) = match self.family {
            Family::Gfx9 => (GFX9_FLUSH_ALL, None),
            _ => (0, Some(RDNA_WRITE_BACK_L2)),
        };
        self.push(Packet::AcquireMem {
            coherence,
            base: address.0 / ACQUIRE_UNIT,
            units: whole_units + u64::from(!bytes.is_multiple_of(ACQUIRE_UNIT)),
            interval: ACQUIRE_INTERVAL,
            cache_control,
        });
    }

    /// Makes what `build` appends run only on the XCCs whose bits are set in `xccs`.
    ///
    /// A block that is too long for one `PRED_EXEC` gets several.
    pub fn on_xccs(&mut self, xccs: u8, build: impl FnOnce(&mut Self)) {
        let mut block = Self::new(self.family);
        build(&mut block);
        let mut comments = mem::take(&mut block.comments).into_iter().peekable();
        let mut guard = None;
        for (index, packet) in block.packets.into_iter().enumerate() {
            while let Some((_, text)) = comments.next_if(|(before, _)| *before == index) {
                self.comment(text);
            }
            let length = packet.dwords().len() as u32;
            match guard.and_then(|guard| self.packets.get_mut(guard)) {
                Some(Packet::PredExec { dwords, .. }) if *dwords + length <= PREDICATED_DWORDS.mask() => {
                    *dwords += length;
                }
                _ => {
                    guard = Some(self.packets.len());
                    self.push(Packet::PredExec { xccs, dwords: length });
                }
            }
            self.push(packet);
        }
    }

    fn takes_set_uconfig(&self, register: u32) -> bool {
        let on_every_family = [GrbmGfxIndex::INFO.address, Userdata2::INFO.address, Userdata3::INFO.address];
        register >= UCONFIG_BASE && (self.family != Family::Gfx12 || on_every_family.contains(&register))
    }

    fn copy_immediate(&mut self, register: u32, value: u32) {
        let destination = match PRIVILEGED_REGISTERS.contains(&register) {
            true => Destination::PrivilegedRegister(register),
            false => Destination::Register(register),
        };
        self.push(Packet::CopyData {
            source: Source::Immediate(value.into()),
            destination,
            source_policy: self.copy_policy(),
            destination_policy: self.copy_policy(),
            wide: false,
            confirm: false,
        });
    }

    fn copy_policy(&self) -> CachePolicy {
        CachePolicy(if self.family == Family::Gfx12 { 3 } else { 0 })
    }
}
