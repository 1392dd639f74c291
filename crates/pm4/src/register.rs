use std::marker::PhantomData;
use std::ops::Range;

use wavetap_core::Bits;

/// The name, place and layout of a register.
#[derive(Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RegisterInfo {
    /// AMD's name for it.
    pub name: &'static str,
    /// Its absolute address, in dwords.
    pub address: u32,
    /// How many registers of this layout follow each other from that address. Most have 1.
    pub count: u32,
    /// Its fields, from the lowest bit up.
    pub fields: &'static [FieldInfo],
}

impl RegisterInfo {
    /// The dword addresses that it takes.
    pub fn addresses(&self) -> Range<u32> {
        self.address..self.address + self.count
    }
}

/// A named run of bits in a dword.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FieldInfo {
    /// AMD's name for it.
    pub name: &'static str,
    bits: Bits,
}

impl FieldInfo {
    pub(crate) const fn new(name: &'static str, high: u32, low: u32) -> Self {
        assert!(low <= high && high < u32::BITS);
        Self { name, bits: Bits::range(low as u8, high as u8) }
    }

    /// The bits that it occupies.
    pub const fn mask(self) -> u32 {
        self.bits.mask() as u32
    }

    /// Its value in `dword`.
    pub const fn get(self, dword: u32) -> u32 {
        self.bits.of_dword(dword)
    }

    /// The low bits of `value`, moved to where the field lies.
    pub(crate) const fn place(self, value: u32) -> u32 {
        self.bits.place(value as u64) as u32
    }
}

/// A field that belongs to register `R`, and can be used with no other.
#[derive(Clone, Copy, Debug)]
pub struct Field<R>(FieldInfo, PhantomData<R>);

impl<R> Field<R> {
    pub(crate) const fn new(info: FieldInfo) -> Self {
        Self(info, PhantomData)
    }

    /// Its name and bits.
    pub const fn info(&self) -> FieldInfo {
        self.0
    }
}

/// The value of one register. The default is zero.
pub trait Register: Copy + Default + From<u32> + Into<u32> {
    /// Its name, place and layout.
    const INFO: &'static RegisterInfo;

    /// Replaces a field with as many low bits of `value` as it holds.
    #[must_use]
    fn with(self, field: Field<Self>, value: u32) -> Self {
        Self::from(self.into() & !field.0.mask() | field.0.place(value))
    }

    /// Sets every bit of a field.
    #[must_use]
    fn set(self, field: Field<Self>) -> Self {
        self.with(field, u32::MAX)
    }

    /// Reads a field.
    fn get(self, field: Field<Self>) -> u32 {
        field.0.get(self.into())
    }
}

/// Declares a type for each register, and `ALL`, which lists them and those named after `also`.
macro_rules! registers {
    (
        $(also $($shared:ident),+;)?
        $(
            $(#[$doc:meta])+
            struct $type:ident $([$count:literal])? = $name:ident at $address:literal {
                $($field:ident $high:literal : $low:literal),* $(,)?
            }
        )+
    ) => {
        pub(crate) const ALL: &[&$crate::RegisterInfo] = &[
            $($(<$shared as $crate::Register>::INFO,)+)?
            $(<$type as $crate::Register>::INFO,)+
        ];

        $(
            #[doc = concat!("`", stringify!($name), "`.")]
            $(#[$doc])+
            #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
            pub struct $type(pub u32);

            impl $type {
                $(
                    #[doc = concat!("Bits ", $high, ":", $low, ".")]
                    pub const $field: $crate::Field<Self> =
                        $crate::Field::new($crate::FieldInfo::new(stringify!($field), $high, $low));
                )*
            }

            impl $crate::Register for $type {
                const INFO: &'static $crate::RegisterInfo = &$crate::RegisterInfo {
                    name: stringify!($name),
                    address: $address,
                    count: 1 $(* $count)?,
                    fields: &[$(Self::$field.info()),*],
                };
            }

            impl From<u32> for $type {
                fn from(value: u32) -> Self {
                    Self(value)
                }
            }

            impl From<$type> for u32 {
                fn from(register: $type) -> Self {
                    register.0
                }
            }
        )+
    };
}

pub(crate) use registers;
