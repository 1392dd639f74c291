/// A run of up to 64 bits in a word. An empty one reads as 0.
///
/// ```
/// use wavetap_core::Bits;
///
/// const COUNT: Bits = Bits::range(4, 11);
/// assert_eq!(COUNT.of(0xabcd), 0xbc);
/// assert_eq!(COUNT.replace(0xabcd, 1), 0xa01d);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bits {
    /// The number of the lowest bit.
    pub first: u8,
    /// How many bits there are.
    pub width: u8,
}

impl Bits {
    /// No bits at all.
    pub const NONE: Self = Self::at(0, 0);

    /// `width` bits from `first` up.
    #[inline(always)]
    pub const fn at(first: u8, width: u8) -> Self {
        Self { first, width }
    }

    /// Both ends are included.
    #[inline(always)]
    pub const fn range(first: u8, last: u8) -> Self {
        Self::at(first, last - first + 1)
    }

    /// The largest value that fits.
    #[inline(always)]
    pub const fn largest(self) -> u64 {
        !u64::MAX.unbounded_shl(self.width as u32)
    }

    /// The bits, where they lie in the word.
    #[inline(always)]
    pub const fn mask(self) -> u64 {
        self.place(u64::MAX)
    }

    /// Their value in `word`.
    #[inline(always)]
    pub const fn of(self, word: u64) -> u64 {
        word >> self.first & self.largest()
    }

    /// Their value in a 32-bit word.
    #[inline(always)]
    pub const fn of_dword(self, word: u32) -> u32 {
        self.of(word as u64) as u32
    }

    /// Their value in a 128-bit word.
    #[inline(always)]
    pub const fn of_wide(self, word: u128) -> u64 {
        (word >> self.first) as u64 & self.largest()
    }

    /// The low bits of `value`, moved to where these lie.
    #[inline(always)]
    pub const fn place(self, value: u64) -> u64 {
        (value & self.largest()) << self.first
    }

    /// `word` with these bits set to `value`.
    #[inline(always)]
    pub const fn replace(self, word: u64, value: u64) -> u64 {
        word & !self.mask() | self.place(value)
    }
}
