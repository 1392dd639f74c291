//! Address spaces and source-language address classes. All architectures have the same.

/// The generic addresses with these top 16 bits are windows on LDS and on per-lane scratch.
const LOCAL_APERTURE: u64 = 1;
const PRIVATE_APERTURE: u64 = 2;
const APERTURE_SHIFT: u32 = 48;

/// A space in which an address has a meaning.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum AddressSpace {
    /// The virtual memory of the process.
    Global,
    /// What `flat` instructions use: global memory, with windows on LDS and scratch.
    Generic,
    /// A workgroup's LDS.
    Local,
    /// One lane's scratch.
    PrivateLane,
    /// A wave's scratch, in which the lanes' dwords take turns.
    PrivateWave,
}

/// What has to be known, besides an address, to find the bytes that it stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum AddressDependence {
    /// The wave and the lane.
    Lane,
    /// The wave.
    Wave,
    /// The workgroup.
    Workgroup,
    /// Only the process.
    Process,
}

impl AddressSpace {
    /// Every space. Each can be both read and written.
    pub const ALL: &[Self] =
        &[Self::Global, Self::Generic, Self::Local, Self::PrivateLane, Self::PrivateWave];

    /// Its name in a debugger.
    pub fn name(self) -> &'static str {
        match self {
            Self::Global => "global",
            Self::Generic => "generic",
            Self::Local => "local",
            Self::PrivateLane => "private_lane",
            Self::PrivateWave => "private_wave",
        }
    }

    /// Its `DW_ASPACE` number.
    pub fn dwarf(self) -> u32 {
        match self {
            Self::Global => 0,
            Self::Generic => 1,
            Self::Local => 3,
            Self::PrivateLane => 5,
            Self::PrivateWave => 6,
        }
    }

    /// The space with this `DW_ASPACE` number.
    pub fn from_dwarf(number: u32) -> Option<Self> {
        Self::ALL.iter().copied().find(|space| space.dwarf() == number)
    }

    /// The width of an address.
    pub fn address_bits(self) -> u32 {
        if matches!(self, Self::Global | Self::Generic) { 64 } else { 32 }
    }

    /// The value of a null pointer.
    pub fn null_address(self) -> u64 {
        if self.address_bits() == 64 { 0 } else { self.last_address() }
    }

    /// What an address depends on.
    pub fn dependence(self, address: u64) -> AddressDependence {
        match self.resolve(address).0 {
            Self::Global | Self::Generic => AddressDependence::Process,
            Self::Local => AddressDependence::Workgroup,
            Self::PrivateLane => AddressDependence::Lane,
            Self::PrivateWave => AddressDependence::Wave,
        }
    }

    /// The space that an address really lies in, which is never `Generic`, and its address there.
    pub fn resolve(self, address: u64) -> (Self, u64) {
        let space = match (self, address >> APERTURE_SHIFT) {
            (Self::Generic, LOCAL_APERTURE) => Self::Local,
            (Self::Generic, PRIVATE_APERTURE) => Self::PrivateLane,
            (Self::Generic, _) => Self::Global,
            _ => self,
        };
        (space, address & space.last_address())
    }

    /// The generic address for an address of this space, if there is a window on it.
    pub fn to_generic(self, address: u64) -> Option<u64> {
        let (space, address) = self.resolve(address);
        let aperture = match space {
            Self::Global | Self::Generic => 0,
            Self::Local => LOCAL_APERTURE,
            Self::PrivateLane => PRIVATE_APERTURE,
            Self::PrivateWave => return None,
        };
        Some(if address == space.null_address() { 0 } else { aperture << APERTURE_SHIFT | address })
    }

    pub(crate) fn last_address(self) -> u64 {
        u64::MAX >> (64 - self.address_bits())
    }
}

/// The kind of memory that a source-language pointer is declared to point at.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum AddressClass {
    /// Any.
    None,
    /// `__global`.
    Global,
    /// `__constant`.
    Constant,
    /// `__local` or `__shared__`.
    Group,
    /// `__private`.
    Private,
}

impl AddressClass {
    /// Every class.
    pub const ALL: &[Self] = &[Self::None, Self::Global, Self::Constant, Self::Group, Self::Private];

    /// Its name in a debugger.
    pub fn name(self) -> &'static str {
        match self {
            Self::None => "none",
            Self::Global => "global",
            Self::Constant => "constant",
            Self::Group => "group",
            Self::Private => "private",
        }
    }

    /// Its `DW_ADDR` number.
    pub fn dwarf(self) -> u32 {
        self as u32
    }

    /// The class with this `DW_ADDR` number.
    pub fn from_dwarf(number: u32) -> Option<Self> {
        Self::ALL.iter().copied().find(|class| class.dwarf() == number)
    }

    /// The space of its pointers.
    pub fn address_space(self) -> AddressSpace {
        match self {
            Self::None => AddressSpace::Generic,
            Self::Global | Self::Constant => AddressSpace::Global,
            Self::Group => AddressSpace::Local,
            Self::Private => AddressSpace::PrivateLane,
        }
    }

    /// Whether a pointer of this class can point at an address.
    pub fn contains(self, space: AddressSpace, address: u64) -> bool {
        match self.address_space() {
            AddressSpace::Generic => space.to_generic(address).is_some(),
            own => space.resolve(address).0 == own,
        }
    }
}
