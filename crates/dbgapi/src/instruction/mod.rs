//! Instructions as a debugger needs them: whether they are valid, and where they lead.

mod flow;
mod simulate;

use std::fmt;

use wavetap_core::GpuAddress;
use wavetap_isa as isa;

use self::flow::Flow;
pub use self::simulate::Step;
use crate::{Architecture, Error, Memory, Register, Wave};

pub(crate) const BREAKPOINT_TRAP: u8 = 1;
pub(crate) const ASSERT_TRAP: u8 = 2;
pub(crate) const DEBUG_TRAP: u8 = 3;

const ALIGNMENT: u64 = 4;

/// What an instruction does to the flow of control.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant explains its fields")]
pub enum InstructionKind {
    /// Its effect is undefined, as that of `s_code_end` or of a jump through a misaligned pair.
    Unknown,
    /// The next instruction follows.
    Sequential,
    /// It goes to `target`.
    DirectBranch { target: GpuAddress },
    /// It may go to `target`.
    DirectBranchConditional { target: GpuAddress },
    /// It goes to the address in `source`, low half first.
    IndirectBranch { source: [Register; 2] },
    /// It may go to the address in `source`.
    IndirectBranchConditional { source: [Register; 2] },
    /// It goes to `target`, and leaves the return address in `link`.
    DirectCall { target: GpuAddress, link: [Register; 2] },
    /// It goes to the address in `source`, and leaves the return address in `link`.
    IndirectCall { source: [Register; 2], link: [Register; 2] },
    /// It ends the wave.
    Terminate,
    /// It enters the trap handler with `id`.
    Trap { id: u8 },
    /// It halts the wave.
    Halt,
    /// It waits for the rest of the workgroup.
    Barrier,
    /// It pauses the wave.
    Sleep,
    /// It goes where a stack in registers says.
    Special,
}

bitflags::bitflags! {
    /// What a debugger must know of an instruction besides its kind. As in amd-dbgapi, whose bits these
    /// are, no property is defined yet.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct InstructionProperties: u32 {}
}

/// A valid instruction at an address.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Instruction {
    address: GpuAddress,
    decoded: isa::Instruction,
    flow: Flow,
}

/// The text of an instruction. It prints with its address operands as a comment.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Disassembly {
    /// The size of the instruction.
    pub size: usize,
    /// The mnemonic and operands.
    pub text: String,
    /// The addresses that branch offsets in the text stand for, which a debugger can name.
    pub address_operands: Vec<GpuAddress>,
}

impl fmt::Display for Disassembly {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.text)?;
        self.address_operands.iter().try_for_each(|address| match address.0 {
            0 => formatter.write_str("  # 0"),
            _ => write!(formatter, "  # {address}"),
        })
    }
}

impl Architecture {
    /// The size of the longest instruction, as amd-dbgapi gives it. gfx950's scaled matrix
    /// instructions take twice that, and read as another instruction if they are cut to it.
    pub fn largest_instruction_size(self) -> usize {
        self.family.instructions.largest_size
    }

    /// What every instruction's address is a multiple of.
    pub fn instruction_alignment(self) -> u64 {
        ALIGNMENT
    }

    /// The instruction that stops a wave with [`BREAKPOINT`](crate::StopReasons::BREAKPOINT).
    pub fn breakpoint_instruction(self) -> [u8; 4] {
        self.trap_instruction(BREAKPOINT_TRAP)
    }

    /// The instruction that stops a wave with [`ASSERT_TRAP`](crate::StopReasons::ASSERT_TRAP).
    pub fn assert_instruction(self) -> [u8; 4] {
        self.trap_instruction(ASSERT_TRAP)
    }

    /// The instruction that stops a wave with [`DEBUG_TRAP`](crate::StopReasons::DEBUG_TRAP).
    pub fn debug_trap_instruction(self) -> [u8; 4] {
        self.trap_instruction(DEBUG_TRAP)
    }

    /// The instruction that ends a wave.
    pub fn terminating_instruction(self) -> [u8; 4] {
        self.family.instructions.terminate.to_le_bytes()
    }

    /// How far past a breakpoint the PC is once a wave has stopped on it.
    pub fn breakpoint_pc_adjust(self) -> u64 {
        self.breakpoint_instruction().len() as u64
    }

    /// The instruction at the start of `bytes`, which lie at `address`.
    pub fn instruction(self, address: GpuAddress, bytes: &[u8]) -> Result<Instruction, Error> {
        if !address.0.is_multiple_of(ALIGNMENT) {
            return Err(Error::Misaligned(address));
        }
        let decoded =
            isa::decode(self.target(), bytes).ok().filter(|decoded| decoded.is_valid(self.target()));
        let decoded = decoded.ok_or(Error::IllegalInstruction)?;
        Ok(Instruction { address, decoded, flow: Flow::of(self, &decoded) })
    }

    /// Disassembles the instruction at the start of `bytes`.
    ///
    /// `print` turns its bytes into text; `wavetap-disasm` does that with a library that it loads.
    pub fn disassemble(
        self,
        address: GpuAddress,
        bytes: &[u8],
        print: impl FnOnce(&[u8]) -> String,
    ) -> Result<Disassembly, Error> {
        let instruction = self.instruction(address, bytes)?;
        let is_label = matches!(instruction.flow, Flow::Branch(_) | Flow::LoopBegin(_) | Flow::LoopEnd(_));
        Ok(Disassembly {
            size: instruction.size(),
            text: print(&bytes[..instruction.size()]),
            address_operands: is_label.then(|| instruction.target()).into_iter().collect(),
        })
    }

    fn trap_instruction(self, id: u8) -> [u8; 4] {
        (self.family.instructions.trap | u32::from(id)).to_le_bytes()
    }
}

impl Instruction {
    /// Where it is.
    pub fn address(&self) -> GpuAddress {
        self.address
    }

    /// Its size in bytes.
    pub fn size(&self) -> usize {
        self.decoded.size()
    }

    /// Its mnemonic, class and fields.
    pub fn decoded(&self) -> &isa::Instruction {
        &self.decoded
    }

    /// What it does to the flow of control.
    pub fn kind(&self) -> InstructionKind {
        let target = self.target();
        match self.flow {
            Flow::Next | Flow::ReadPc(_) | Flow::ReleaseVgprs => InstructionKind::Sequential,
            Flow::Undefined => InstructionKind::Unknown,
            Flow::Branch(None) => InstructionKind::DirectBranch { target },
            Flow::Branch(Some(_)) | Flow::Fork(_) | Flow::LoopBegin(_) | Flow::LoopEnd(_) => {
                InstructionKind::DirectBranchConditional { target }
            }
            Flow::Jump(source) => InstructionKind::IndirectBranch { source },
            Flow::IndirectFork(source) => InstructionKind::IndirectBranchConditional { source },
            Flow::Call(link) => InstructionKind::DirectCall { target, link },
            Flow::IndirectCall { source, link } => InstructionKind::IndirectCall { source, link },
            Flow::Join(_) => InstructionKind::Special,
            Flow::End => InstructionKind::Terminate,
            Flow::Trap => InstructionKind::Trap { id: self.decoded.bits(0, 8) as u8 },
            Flow::Halt => InstructionKind::Halt,
            Flow::Barrier => InstructionKind::Barrier,
            Flow::Sleep => InstructionKind::Sleep,
        }
    }

    /// Its properties.
    pub fn properties(&self) -> InstructionProperties {
        InstructionProperties::empty()
    }

    /// Whether it ends the wave.
    pub fn is_terminating(&self) -> bool {
        self.flow == Flow::End
    }

    /// Whether it does the same when a debugger copies it elsewhere to step over a breakpoint.
    /// Those that do not can be stepped by [`Wave::step`], with few exceptions.
    pub fn can_execute_displaced(&self) -> bool {
        !self.is_branch() && !matches!(self.flow, Flow::ReadPc(_) | Flow::ReleaseVgprs)
    }

    /// Whether it may set the PC.
    pub(crate) fn is_branch(&self) -> bool {
        use InstructionKind::{Barrier, Halt, Sequential, Sleep, Terminate, Trap};
        !matches!(self.kind(), Sequential | Terminate | Trap { .. } | Halt | Barrier | Sleep)
    }

    fn next(&self) -> GpuAddress {
        GpuAddress(self.address.0.wrapping_add(self.size() as u64))
    }

    /// Where its 16-bit immediate leads, if that is a branch offset.
    fn target(&self) -> GpuAddress {
        GpuAddress(self.next().0.wrapping_add_signed(i64::from(self.decoded.bits(0, 16) as i16) * 4))
    }
}

impl<M: Memory> Wave<M> {
    /// The instruction at its PC.
    pub fn instruction(&self) -> Result<Instruction, Error> {
        let address = self.pc()?;
        let mut bytes = [0; isa::MAX_INSTRUCTION_SIZE];
        match self.memory().read_some(address, &mut bytes) {
            0 => Err(Error::Memory { address, size: ALIGNMENT as usize }),
            size => self.architecture().instruction(address, &bytes[..size]),
        }
    }
}
