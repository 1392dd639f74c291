use std::fmt;

use serde::{Serialize, Serializer};
use wavetap_core::Target;

use crate::family::{self, Family};
use crate::{AddressClass, AddressSpace};

/// All that a debugger has to know about one GPU target. It does no I/O.
///
/// Its methods cover instructions, registers and the layout of saved waves. What depends on the
/// contents of a wave is on [`Wave`](crate::Wave).
#[derive(Clone, Copy)]
pub struct Architecture {
    target: Target,
    pub(crate) family: &'static Family,
}

/// The handle of an [`Architecture`]. It is never 0, and is the same in every process.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ArchitectureId(pub u32);

impl Architecture {
    /// Every supported architecture.
    pub fn all() -> impl Iterator<Item = Self> {
        Target::all().filter_map(Self::from_target)
    }

    /// The architecture of a target, unless its saved state is undocumented, as on gfx1250.
    pub fn from_target(target: Target) -> Option<Self> {
        family::of(target).map(|family| Self { target, family })
    }

    /// The architecture with this name or target id, such as `gfx90a:xnack-`.
    pub fn from_name(name: &str) -> Option<Self> {
        Self::from_target(name.parse().ok()?)
    }

    /// The architecture with this `EF_AMDGPU_MACH` value.
    pub fn from_elf_machine(machine: u8) -> Option<Self> {
        Self::from_target(Target::from_elf_machine(machine)?)
    }

    /// The architecture with this handle.
    pub fn from_id(id: ArchitectureId) -> Option<Self> {
        Self::from_elf_machine(id.0.try_into().ok()?)
    }

    /// Its handle.
    pub fn id(self) -> ArchitectureId {
        ArchitectureId(self.elf_machine().into())
    }

    /// Its target.
    pub fn target(self) -> Target {
        self.target
    }

    /// The name that compilers use.
    pub fn name(self) -> &'static str {
        self.target.name()
    }

    /// The triple and processor that name it to LLVM and comgr, such as `amdgcn-amd-amdhsa--gfx942`.
    pub fn target_triple(self) -> String {
        format!("amdgcn-amd-amdhsa--{}", self.name())
    }

    /// The address spaces that its waves can use. So far all architectures have all of them.
    pub fn address_spaces(self) -> &'static [AddressSpace] {
        AddressSpace::ALL
    }

    /// The address classes that its pointers can have. So far all architectures have all of them.
    pub fn address_classes(self) -> &'static [AddressClass] {
        AddressClass::ALL
    }

    /// Whether a space is among its [`address_spaces`](Self::address_spaces).
    pub fn supports_address_space(self, space: AddressSpace) -> bool {
        self.address_spaces().contains(&space)
    }

    /// Whether a class is among its [`address_classes`](Self::address_classes).
    pub fn supports_address_class(self, class: AddressClass) -> bool {
        self.address_classes().contains(&class)
    }

    /// The `EF_AMDGPU_MACH` value.
    pub fn elf_machine(self) -> u8 {
        self.target.elf_machine()
    }

    /// The most packets that a queue can hold, if a wave is still to name its own.
    pub fn largest_queue_size(self) -> u64 {
        u64::from(self.family.ttmps.packet_slot.bits.of_dword(u32::MAX)) + 1
    }

    /// Whether a stopped wave waits elsewhere, with its real PC kept in ttmp registers, under this
    /// version of the runtime's debugger interface.
    pub fn parks_stopped_waves(self, abi_version: u32) -> bool {
        self.family.ttmps.parks_from_abi.is_some_and(|first| abi_version >= first)
    }

    /// Whether the hardware itself loads each wave's scratch address into `flat_scratch`.
    pub fn has_architected_flat_scratch(self) -> bool {
        self.family.scratch.architected
    }
}

impl PartialEq for Architecture {
    fn eq(&self, other: &Self) -> bool {
        self.target == other.target
    }
}

impl Eq for Architecture {}

impl fmt::Display for Architecture {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}

impl fmt::Debug for Architecture {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}

impl Serialize for Architecture {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.target.serialize(serializer)
    }
}

#[cfg(feature = "schema")]
wavetap_core::schema_like!(Architecture, String);
