//! The registers that each architecture has.

use super::{Bank, FlagsType, Register, RegisterId};
use crate::Architecture;

/// A group of registers that a debugger shows together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum RegisterClass {
    /// What a program computes with.
    General,
    /// SGPRs.
    Scalar,
    /// Modes, status and exceptions.
    System,
    /// The trap handler's temporaries.
    Trap,
    /// VGPRs and AGPRs.
    Vector,
}

impl RegisterClass {
    /// Every class. All architectures have the same.
    pub const ALL: &[Self] = &[Self::General, Self::Scalar, Self::System, Self::Trap, Self::Vector];

    /// Its name in a debugger.
    pub fn name(self) -> &'static str {
        match self {
            Self::General => "general",
            Self::Scalar => "scalar",
            Self::System => "system",
            Self::Trap => "trap",
            Self::Vector => "vector",
        }
    }
}

bitflags::bitflags! {
    /// What a debugger must mind when it writes or caches a register.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub struct RegisterProperties: u32 {
        /// Some bits ignore writes.
        const READONLY_BITS = 1;
        /// Writing another register may change this one.
        const VOLATILE = 1 << 1;
        /// Writing this register may change the volatile ones.
        const INVALIDATE_VOLATILE = 1 << 2;
    }
}

/// A register that an architecture has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RegisterInfo {
    architecture: Architecture,
    register: Register,
}

impl Architecture {
    /// The registers that a debugger lists, in order of number. No single wave has them all.
    pub fn registers(self) -> impl Iterator<Item = RegisterInfo> {
        (0..=Register::NULL.number())
            .filter_map(move |number| self.register(Register::from_number(number)))
            .filter(|info| !info.classes().is_empty())
    }

    /// Describes a register, if this architecture has it. That includes some that are not listed,
    /// such as the halves of `exec`.
    pub fn register(self, register: Register) -> Option<RegisterInfo> {
        self.has_register(register).then_some(RegisterInfo { architecture: self, register })
    }

    /// The register with this DWARF number.
    pub fn register_from_dwarf(self, number: u32) -> Option<RegisterInfo> {
        DWARF_RUNS.iter().find_map(|&(first_number, first, count)| {
            let index = number.checked_sub(first_number).filter(|&index| index < count)?;
            self.register(Register::from_number(first.number() + index))
        })
    }

    pub(crate) fn has_register(self, register: Register) -> bool {
        let file = &self.family.registers;
        match register.bank() {
            Bank::Vector64(_) | Bank::Trap(_) => true,
            Bank::Accumulator(_) => file.accumulators,
            Bank::Vector32(_) => file.wave32,
            Bank::Scalar(index) | Bank::AliasedScalar(index) => index < file.scalars.into(),
            Bank::Special => match register {
                Register::EXEC_32 | Register::VCC_32 => file.wave32,
                Register::XNACK_MASK_32 | Register::XNACK_MASK_64 => file.xnack_mask == Some(register),
                Register::XNACK_MASK_LO => file.xnack_mask.is_some(),
                Register::XNACK_MASK_HI => file.xnack_mask == Some(Register::XNACK_MASK_64),
                _ => common_name(register).is_some() || self.flags_type(register).is_some(),
            },
        }
    }

    fn flags_type(self, register: Register) -> Option<&'static FlagsType> {
        let mut types = self.family.registers.flag_registers.iter();
        types.find(|(typed, _)| *typed == register).map(|(_, flags)| flags)
    }
}

/// The first DWARF number, the first register and the length of each run, as LLVM assigns them.
const DWARF_RUNS: &[(u32, Register, u32)] = &[
    (1, Register::EXEC_32, 1),
    (16, Register::PC, 1),
    (17, Register::EXEC_64, 1),
    (32, Register::sgpr(0), 64),
    (128, Register::STATUS, 1),
    (512, Register::VCC_32, 1),
    (768, Register::VCC_64, 1),
    (1088, Register::sgpr(64), 42),
    (1536, Register::vgpr32(0), 256),
    (2560, Register::vgpr64(0), 256),
    (3072, Register::agpr(0), 256),
];

fn common_name(register: Register) -> Option<&'static str> {
    Some(match register {
        Register::M0 => "m0",
        Register::PC => "pc",
        Register::XNACK_MASK_32 | Register::XNACK_MASK_64 => "xnack_mask",
        Register::XNACK_MASK_LO => "xnack_mask_lo",
        Register::XNACK_MASK_HI => "xnack_mask_hi",
        Register::FLAT_SCRATCH => "flat_scratch",
        Register::FLAT_SCRATCH_LO => "flat_scratch_lo",
        Register::FLAT_SCRATCH_HI => "flat_scratch_hi",
        Register::EXEC_32 | Register::EXEC_64 => "exec",
        Register::EXEC_LO => "exec_lo",
        Register::EXEC_HI => "exec_hi",
        Register::VCC_32 | Register::VCC_64 => "vcc",
        Register::VCC_LO => "vcc_lo",
        Register::VCC_HI => "vcc_hi",
        Register::WAVE_ID => "wave_id",
        Register::CSP => "csp",
        Register::NULL => "null",
        _ => return None,
    })
}

impl RegisterInfo {
    /// The register.
    pub fn register(self) -> Register {
        self.register
    }

    /// The register together with its architecture.
    pub fn id(self) -> RegisterId {
        RegisterId::new(self.architecture, self.register)
    }

    /// Its name in assembly, such as `v12` or `exec`.
    pub fn name(self) -> String {
        match self.register.bank() {
            Bank::Vector64(index) | Bank::Vector32(index) => format!("v{index}"),
            Bank::Accumulator(index) => format!("a{index}"),
            Bank::Scalar(index) | Bank::AliasedScalar(index) => format!("s{index}"),
            Bank::Trap(index) => format!("ttmp{index}"),
            Bank::Special if self.register == Register::FLAT_SCRATCH => {
                self.architecture.family.registers.flat_scratch_name.to_owned()
            }
            Bank::Special => {
                let name = self.flags().map(|flags| flags.register_name).or(common_name(self.register));
                name.unwrap_or_default().to_owned()
            }
        }
    }

    /// Its size in bytes.
    pub fn size(self) -> usize {
        self.register.size()
    }

    /// Its type, in the C-like notation that amd-dbgapi hands to debuggers.
    pub fn type_name(self) -> String {
        match (self.register.bank(), self.flags()) {
            (_, Some(flags)) => flags.to_string(),
            (Bank::Vector64(_) | Bank::Accumulator(_) | Bank::Vector32(_), _) => {
                format!("int32_t[{}]", self.size() / 4)
            }
            (Bank::Scalar(_) | Bank::AliasedScalar(_), _) => "int32_t".to_owned(),
            _ if self.register == Register::PC => "void (*)()".to_owned(),
            _ => format!("uint{}_t", self.size() * 8),
        }
    }

    /// The names of the one-bit flags that are set in a value of this register.
    pub fn flags_set_in(self, value: u32) -> impl Iterator<Item = &'static str> {
        self.flags().into_iter().flat_map(move |flags| flags.set_in(value))
    }

    /// The bits that ignore writes.
    pub fn read_only_mask(self) -> u64 {
        match self.register {
            Register::PC => 0b11,
            _ => self.flags().map_or(0, |flags| flags.read_only.into()),
        }
    }

    /// What to mind when writing or caching it.
    pub fn properties(self) -> RegisterProperties {
        let (changes, is_changed) = (RegisterProperties::INVALIDATE_VOLATILE, RegisterProperties::VOLATILE);
        let mut properties = match (self.register.bank(), self.register) {
            (Bank::AliasedScalar(_), _) => changes | is_changed,
            (_, Register::VCC_32 | Register::VCC_64 | Register::FLAT_SCRATCH) => changes | is_changed,
            (_, Register::XNACK_MASK_32 | Register::XNACK_MASK_64) => changes | is_changed,
            (_, Register::EXEC_32 | Register::EXEC_64) => changes,
            (_, Register::STATUS) => is_changed,
            _ => RegisterProperties::empty(),
        };
        properties.set(RegisterProperties::READONLY_BITS, self.read_only_mask() != 0);
        properties
    }

    /// The classes that list it; none if it is not listed.
    pub fn classes(self) -> &'static [RegisterClass] {
        use RegisterClass::{General, Scalar, System, Trap, Vector};
        match (self.register.bank(), self.register) {
            (Bank::Vector64(_) | Bank::Accumulator(_) | Bank::Vector32(_), _) => &[General, Vector],
            (Bank::Scalar(_), _) => &[General, Scalar],
            (Bank::AliasedScalar(_), _) => &[Scalar],
            (Bank::Trap(4..=11 | 13), _) => &[Trap],
            (_, Register::M0 | Register::PC) => &[General],
            (_, Register::EXEC_32 | Register::EXEC_64 | Register::VCC_32 | Register::VCC_64) => &[General],
            (_, Register::XNACK_MASK_32 | Register::XNACK_MASK_64 | Register::FLAT_SCRATCH) => &[System],
            _ if self.flags().is_some() => &[System],
            _ => &[],
        }
    }

    /// Its number in DWARF.
    pub fn dwarf(self) -> Option<u32> {
        DWARF_RUNS.iter().find_map(|&(first_number, first, count)| {
            let index = self.register.number().checked_sub(first.number())?;
            (index < count).then(|| first_number + index)
        })
    }

    fn flags(self) -> Option<&'static FlagsType> {
        self.architecture.flags_type(self.register)
    }
}
