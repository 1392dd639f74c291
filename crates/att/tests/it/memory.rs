//! Memory at made-up addresses, which keeps account of what is allocated and can be made to fail.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::{Rc, Weak};

use wavetap_att::{AqlPacket, Buffer, Memory, MemoryError, Role};
use wavetap_core::GpuAddress;

pub struct TestMemory {
    pub addresses: HashMap<Role, u64>,
    pub failing_allocation: Option<Role>,
    pub failing_access: Option<Role>,
    /// What was asked for, in order.
    pub requests: RefCell<Vec<(Role, u64)>>,
    live: RefCell<HashMap<Role, Weak<RefCell<Vec<u8>>>>>,
}

pub struct TestBuffer {
    role: Role,
    address: u64,
    size: u64,
    fails: bool,
    /// Empty for a data buffer, which holds [`data_byte`] at each address.
    bytes: Rc<RefCell<Vec<u8>>>,
}

pub fn data_byte(address: u64) -> u8 {
    (address % 251) as u8
}

impl TestMemory {
    pub fn new() -> Self {
        Self {
            addresses: [(Role::Control, 0x1000), (Role::Commands, 0x8000), (Role::Data, 0x7f00_0010_0000)]
                .into(),
            failing_allocation: None,
            failing_access: None,
            requests: RefCell::default(),
            live: RefCell::default(),
        }
    }

    pub fn live_buffers(&self) -> usize {
        self.live.borrow().values().filter(|buffer| buffer.strong_count() > 0).count()
    }

    pub fn contents(&self, role: Role) -> Rc<RefCell<Vec<u8>>> {
        self.live.borrow()[&role].upgrade().unwrap()
    }

    /// Does what the stop stream does for one engine, with 16-byte records.
    pub fn set_record(&self, engine: usize, [status, count, pointer]: [u32; 3]) {
        let record = [status, count, pointer].map(u32::to_le_bytes).concat();
        self.contents(Role::Control).borrow_mut()[16 * engine..][..12].copy_from_slice(&record);
    }

    /// The dwords that a packet points at.
    pub fn stream(&self, packet: AqlPacket) -> Vec<u32> {
        let [_, _, low, high, control, ..] = packet.dwords();
        let offset = (u64::from(high) << 32 | u64::from(low)) - self.addresses[&Role::Commands];
        let commands = self.contents(Role::Commands);
        let commands = commands.borrow();
        let (dwords, _) = commands[offset as usize..].as_chunks();
        dwords[..control as usize & 0xf_ffff].iter().copied().map(u32::from_le_bytes).collect()
    }
}

impl Memory for TestMemory {
    type Buffer = TestBuffer;

    fn allocate(&self, role: Role, size: u64) -> Result<TestBuffer, MemoryError> {
        self.requests.borrow_mut().push((role, size));
        if self.failing_allocation == Some(role) {
            return Err("out of memory".into());
        }
        let bytes = Rc::new(RefCell::new(vec![0xff; if role == Role::Data { 0 } else { size as usize }]));
        self.live.borrow_mut().insert(role, Rc::downgrade(&bytes));
        let fails = self.failing_access == Some(role);
        Ok(TestBuffer { role, address: self.addresses[&role], size, fails, bytes })
    }
}

impl Buffer for TestBuffer {
    fn address(&self) -> GpuAddress {
        GpuAddress(self.address)
    }

    fn write(&mut self, offset: u64, bytes: &[u8]) -> Result<(), MemoryError> {
        if self.fails {
            return Err("the copy failed".into());
        }
        self.bytes.borrow_mut()[offset as usize..][..bytes.len()].copy_from_slice(bytes);
        Ok(())
    }

    fn read(&self, offset: u64, bytes: &mut [u8]) -> Result<(), MemoryError> {
        assert!(offset + bytes.len() as u64 <= self.size);
        match self.role {
            _ if self.fails => return Err("the copy failed".into()),
            Role::Data => {
                bytes.iter_mut().zip(self.address + offset..).for_each(|(byte, at)| *byte = data_byte(at))
            }
            _ => bytes.copy_from_slice(&self.bytes.borrow()[offset as usize..][..bytes.len()]),
        }
        Ok(())
    }
}
