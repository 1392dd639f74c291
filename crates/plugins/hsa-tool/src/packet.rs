//! AQL packets, as far as the plug-in reads and makes them.

use wavetap_att::AqlPacket;

const TYPE_MASK: u32 = 0xff;
/// The type and, in the third byte, the format of a vendor's packet.
const VENDOR_FORMAT_MASK: u32 = 0xff_00ff;
const EXTENDED_DISPATCH: u32 = 3 << 16;
const INVALID: u32 = 1;
const KERNEL_DISPATCH: u32 = 2;
const BARRIER_AND: u32 = 3;
const BARRIER_BIT: u32 = 1 << 8;
/// Acquire and release fences of system scope.
const SYSTEM_FENCES: u32 = 2 << 9 | 2 << 11;

const FIRST_DEPENDENCY: usize = 2;
const KERNEL_OBJECT: usize = 8;
const COMPLETION_SIGNAL: usize = 14;

/// The handle that stands for no signal.
pub const NO_SIGNAL: u64 = 0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C, align(8))]
pub struct Packet(pub [u32; 16]);

/// The sizes of a dispatch, in work-items.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Extent {
    pub grid: [u32; 3],
    pub workgroup: [u32; 3],
}

impl Packet {
    /// The first word of a slot that holds no packet.
    pub const EMPTY_SLOT: u32 = INVALID;

    /// Whether a slot that begins with this word holds a packet.
    pub fn begins_with(word: u32) -> bool {
        word & TYPE_MASK != INVALID
    }

    /// Holds its queue until all earlier packets have completed and `dependency`, if any, is 0.
    pub fn barrier(dependency: u64) -> Self {
        let mut packet = Self([0; 16]).with_wide(FIRST_DEPENDENCY, dependency);
        packet.0[0] = BARRIER_AND | BARRIER_BIT;
        packet
    }

    /// The address of the kernel descriptor, if this is a dispatch.
    pub fn kernel_object(&self) -> Option<u64> {
        (self.0[0] & TYPE_MASK == KERNEL_DISPATCH).then(|| self.wide(KERNEL_OBJECT))
    }

    /// The same, if this is AMD's extended dispatch, which has clusters and a dependency of its own.
    pub fn extended_kernel_object(&self) -> Option<u64> {
        (self.0[0] & VENDOR_FORMAT_MASK == EXTENDED_DISPATCH).then(|| self.wide(KERNEL_OBJECT))
    }

    pub fn extent(&self) -> Extent {
        let [_, xy, z, grid_x, grid_y, grid_z, ..] = self.0;
        Extent { grid: [grid_x, grid_y, grid_z], workgroup: [xy & 0xffff, xy >> 16, z & 0xffff] }
    }

    pub fn completion(&self) -> u64 {
        self.wide(COMPLETION_SIGNAL)
    }

    /// Makes it decrement this signal when it completes, in place of any other.
    pub fn completing(self, signal: u64) -> Self {
        self.with_wide(COMPLETION_SIGNAL, signal)
    }

    pub fn with_barrier_bit(mut self) -> Self {
        self.0[0] |= BARRIER_BIT;
        self
    }

    /// For a packet that must see all earlier results, and make them visible to the host.
    pub fn with_system_fences(mut self) -> Self {
        self.0[0] |= SYSTEM_FENCES;
        self
    }

    fn wide(&self, index: usize) -> u64 {
        u64::from(self.0[index + 1]) << 32 | u64::from(self.0[index])
    }

    fn with_wide(mut self, index: usize, value: u64) -> Self {
        (self.0[index], self.0[index + 1]) = (value as u32, (value >> 32) as u32);
        self
    }
}

/// PM4 streams always wait for the packets before them.
impl From<AqlPacket> for Packet {
    fn from(packet: AqlPacket) -> Self {
        Self(packet.with_barrier().dwords())
    }
}

#[cfg(test)]
mod tests {
    use std::mem;

    use wavetap_sys::hsa::*;

    use super::*;

    #[test]
    fn a_dispatch_is_read_as_the_header_lays_it_out() {
        let dispatch = hsa_kernel_dispatch_packet_t {
            header: 0x1402,
            workgroup_size_x: 64,
            workgroup_size_y: 2,
            workgroup_size_z: 3,
            grid_size_x: 640,
            grid_size_y: 20,
            grid_size_z: 30,
            kernel_object: 0x7f00_0000_1040,
            completion_signal: hsa_signal_t { handle: 0x7e00_0000_2000 },
            // SAFETY: the other fields are integers and a pointer.
            ..unsafe { mem::zeroed() }
        };
        // SAFETY: both are 64 bytes without padding.
        let packet: Packet = unsafe { mem::transmute(dispatch) };
        assert_eq!(packet.kernel_object(), Some(0x7f00_0000_1040));
        assert_eq!(packet.extent(), Extent { grid: [640, 20, 30], workgroup: [64, 2, 3] });
        assert_eq!(packet.completion(), 0x7e00_0000_2000);
    }

    #[test]
    fn a_barrier_is_written_as_the_header_lays_it_out() {
        let packet = Packet::barrier(0x1_0000_0040).completing(0x2_0000_0080).with_system_fences();
        // SAFETY: both are 64 bytes of integers.
        let barrier: hsa_barrier_and_packet_t = unsafe { mem::transmute(packet) };
        assert_eq!(barrier.header, 0x1503);
        assert_eq!(barrier.dep_signal.map(|signal| signal.handle), [0x1_0000_0040, 0, 0, 0, 0]);
        assert_eq!(barrier.completion_signal.handle, 0x2_0000_0080);
        assert_eq!(packet.kernel_object(), None);
    }
}
