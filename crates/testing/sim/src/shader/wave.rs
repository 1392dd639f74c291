//! Follows one wave through its code.
//!
//! It knows just enough scalar arithmetic to count loops, and to follow a pointer from the kernel's
//! arguments to a global access. A branch on anything else falls through.

use wavetap_core::Target;
use wavetap_decode::Category;
use wavetap_isa::{Class, Instruction, MAX_INSTRUCTION_SIZE};

use super::Launch;
use crate::chip::{Chip, Family};
use crate::memory::{Fault, View};
use crate::queue::Exception;

/// Ends a wave that a wrong guess has sent into an endless loop.
const MOST_STEPS: usize = 100_000;

pub struct Wave<'a> {
    memory: View<'a>,
    target: Target,
    family: Family,
    pc: u64,
    /// `None` is a value that we do not know.
    registers: [Option<u32>; 128],
    condition: Option<bool>,
    /// After a guess at a branch, a trap or bad address may well be one that the kernel avoids.
    has_guessed: bool,
}

impl<'a> Wave<'a> {
    pub fn new(memory: View<'a>, chip: &Chip, entry: u64, launch: &Launch) -> Result<Self, Fault> {
        const PROPERTIES: u64 = 56;
        /// The sizes of what the first property bits put in front of the arguments' address.
        const EARLIER_REGISTERS: [usize; 3] = [4, 2, 2];
        const HAS_ARGUMENTS: u16 = 1 << 3;
        let properties: u16 = memory.read(launch.descriptor + PROPERTIES)?;
        let mut registers = [None; 128];
        if properties & HAS_ARGUMENTS != 0 {
            let first: usize =
                (0..3).filter(|bit| properties >> bit & 1 == 1).map(|bit| EARLIER_REGISTERS[bit]).sum();
            registers[first] = Some(launch.arguments as u32);
            registers[first + 1] = Some((launch.arguments >> 32) as u32);
        }
        let (target, family) = (chip.target(), chip.family());
        Ok(Self { memory, target, family, pc: entry, registers, condition: None, has_guessed: false })
    }

    pub fn run(mut self, path: &mut Vec<Category>) -> Result<(), Exception> {
        match self.walk(path) {
            Err(_) if self.has_guessed => Ok(()),
            outcome => outcome,
        }
    }

    fn walk(&mut self, path: &mut Vec<Category>) -> Result<(), Exception> {
        for _ in 0..MOST_STEPS {
            let instruction = self.fetch()?;
            let target = instruction.branch_target(self.pc);
            self.pc += instruction.size() as u64;
            match (instruction.class(), target) {
                (Class::Trap, _) => return Err(Exception::Trap),
                (Class::Call | Class::Jump, _) => break,
                // From gfx10 on, the end of the wave stands for this instruction.
                (Class::EndProgram, _) if self.family != Family::Gfx9 => break,
                (Class::EndProgram, _) => {
                    path.push(Category::Message);
                    break;
                }
                (_, Some(target)) if self.takes(&instruction) => {
                    path.push(Category::Jump);
                    self.pc = target;
                }
                _ => {
                    path.extend(category(&instruction));
                    self.execute(&instruction)?;
                }
            }
        }
        Ok(())
    }

    fn fetch(&self) -> Result<Instruction, Exception> {
        self.memory.check(self.pc, 4, false)?;
        let words = (self.pc..).step_by(4).map_while(|address| self.memory.read::<u32>(address).ok());
        let bytes: Vec<u8> = words.take(MAX_INSTRUCTION_SIZE / 4).flat_map(u32::to_le_bytes).collect();
        let instruction = wavetap_isa::decode(self.target, &bytes).ok();
        instruction.filter(Instruction::is_known).ok_or(Exception::IllegalInstruction)
    }

    fn takes(&mut self, branch: &Instruction) -> bool {
        let taken = match branch.mnemonic() {
            "s_branch" => Some(true),
            "s_cbranch_scc1" => self.condition,
            "s_cbranch_scc0" => self.condition.map(|set| !set),
            _ => None,
        };
        self.has_guessed |= taken.is_none();
        taken.unwrap_or(false)
    }

    fn execute(&mut self, instruction: &Instruction) -> Result<(), Fault> {
        match instruction.class() {
            Class::ScalarAlu => self.calculate(instruction),
            Class::ScalarMemory if instruction.mnemonic().starts_with("s_load_") => self.load(instruction)?,
            Class::VectorMemory if instruction.mnemonic().starts_with("global_") => {
                self.touch(instruction)?
            }
            _ => {}
        }
        Ok(())
    }

    fn calculate(&mut self, instruction: &Instruction) {
        let (left, right) = (self.operand(instruction, 0), self.operand(instruction, 8));
        let (both, destination) = (left.zip(right), instruction.bits(16, 7) as usize);
        match instruction.mnemonic() {
            "s_mov_b32" => self.registers[destination] = left,
            "s_cmp_lg_u32" => self.condition = both.map(|(left, right)| left != right),
            "s_sub_u32" | "s_sub_co_u32" => {
                self.registers[destination] = both.map(|(left, right)| left.wrapping_sub(right));
                self.condition = both.map(|(left, right)| left < right);
            }
            mnemonic => {
                let width = if mnemonic.ends_with("64") { 2 } else { 1 };
                self.registers.iter_mut().skip(destination).take(width).for_each(|value| *value = None);
                self.condition = None;
            }
        }
    }

    fn operand(&self, instruction: &Instruction, low_bit: u32) -> Option<u32> {
        match instruction.bits(low_bit, 8) {
            register @ ..128 => self.registers[register as usize],
            small @ 128..=192 => Some(small - 128),
            255 => Some(instruction.words()[1]),
            _ => None,
        }
    }

    fn load(&mut self, instruction: &Instruction) -> Result<(), Fault> {
        let dwords = match instruction.mnemonic().trim_start_matches("s_load_") {
            "dwordx2" | "b64" => 2,
            "b96" => 3,
            "dwordx4" | "b128" => 4,
            "dwordx8" | "b256" => 8,
            "dwordx16" | "b512" => 16,
            _ => 1,
        };
        let address = self
            .pair(2 * instruction.bits(0, 6))
            .map(|base| base.wrapping_add(instruction.bits(32, 20).into()));
        let values =
            address.map(|address| self.memory.read_many::<u32>(address, dwords as u64)).transpose()?;
        let destinations = self.registers.iter_mut().skip(instruction.bits(6, 7) as usize).take(dwords);
        for (index, register) in destinations.enumerate() {
            *register = values.as_ref().map(|values| values[index]);
        }
        Ok(())
    }

    /// Checks the scalar base address of an access, as if the lane's offset were zero.
    fn touch(&self, instruction: &Instruction) -> Result<(), Fault> {
        let low_bit = match self.family {
            Family::Gfx9 | Family::Gfx10 | Family::Gfx11 => 48,
            Family::Gfx12 => 0,
        };
        let writes = !instruction.mnemonic().starts_with("global_load");
        self.pair(instruction.bits(low_bit, 7))
            .map_or(Ok(()), |address| self.memory.check(address, 1, writes))
    }

    fn pair(&self, first: u32) -> Option<u64> {
        let register = |index: u32| self.registers.get(index as usize).copied().flatten().map(u64::from);
        Some(register(first)? | register(first + 1)? << 32)
    }
}

/// `None` if it leaves no token.
fn category(instruction: &Instruction) -> Option<Category> {
    let silent = ["s_delay_alu", "s_wait_alu", "s_wait_dep"];
    Some(match instruction.class() {
        _ if silent.iter().any(|start| instruction.mnemonic().starts_with(start)) => return None,
        Class::ScalarAlu => Category::Salu,
        Class::VectorAlu | Class::Matrix => Category::Valu,
        Class::ScalarMemory => Category::Smem,
        Class::VectorMemory => Category::Vmem,
        Class::Flat => Category::Flat,
        Class::Lds => Category::Lds,
        Class::ConditionalBranch => Category::Next,
        _ => Category::Immediate,
    })
}
