use std::fmt;

use wavetap_core::Generation;

use crate::{Class, Instruction, last_number, mnemonic_of};

/// A wave's count of outstanding operations of one kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Counter {
    /// `vmcnt`: vector memory on gfx9; only its loads on gfx10 and gfx11.
    Vm,
    /// `expcnt`: exports.
    Export,
    /// `lgkmcnt`: LDS, GDS, scalar memory and messages, before gfx12.
    Lgkm,
    /// `vscnt`: vector memory stores on gfx10 and gfx11.
    Vs,
    /// `loadcnt`: vector memory loads, from gfx12 on.
    Load,
    /// `storecnt`: vector memory stores, from gfx12 on.
    Store,
    /// `samplecnt`: image samples, on gfx12.
    Sample,
    /// `bvhcnt`: ray intersections, on gfx12.
    Bvh,
    /// `dscnt`: LDS, from gfx12 on.
    Ds,
    /// `kmcnt`: scalar memory and messages, from gfx12 on.
    Km,
    /// `xcnt`: address translations, on gfx1250.
    Translation,
    /// `asynccnt`: asynchronous copies to and from LDS, on gfx1250.
    Async,
    /// `tensorcnt`: tensor copies, on gfx1250.
    Tensor,
}

const COUNTERS: [(Counter, &str); 13] = [
    (Counter::Vm, "vmcnt"),
    (Counter::Export, "expcnt"),
    (Counter::Lgkm, "lgkmcnt"),
    (Counter::Vs, "vscnt"),
    (Counter::Load, "loadcnt"),
    (Counter::Store, "storecnt"),
    (Counter::Sample, "samplecnt"),
    (Counter::Bvh, "bvhcnt"),
    (Counter::Ds, "dscnt"),
    (Counter::Km, "kmcnt"),
    (Counter::Translation, "xcnt"),
    (Counter::Async, "asynccnt"),
    (Counter::Tensor, "tensorcnt"),
];

impl Counter {
    /// Every counter of every generation.
    pub fn all() -> impl Iterator<Item = Self> {
        COUNTERS.iter().map(|&(counter, _)| counter)
    }

    /// Its name in assembly, such as `vmcnt`.
    pub fn name(self) -> &'static str {
        COUNTERS[self as usize].1
    }

    fn named(name: &str) -> Option<Self> {
        Self::all().find(|counter| counter.name() == name)
    }
}

impl fmt::Display for Counter {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}

/// How many operations of each kind a wait leaves outstanding.
///
/// A count at its field's maximum holds nothing up, and is absent. `s_wait_idle` has 0 for every counter.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct WaitCounts([Option<u8>; COUNTERS.len()]);

/// The largest count of the six-bit counters.
const UNLIMITED: u32 = 63;
const UNLIMITED_EXPORTS: u32 = 7;
const UNLIMITED_LGKM_ON_GFX9: u32 = 15;

/// The highest count of a memory counter that still holds something up.
pub(crate) fn largest_count(counter: Counter, generation: Generation) -> u8 {
    let unlimited = match counter {
        Counter::Lgkm if generation == Generation::Gfx9 => UNLIMITED_LGKM_ON_GFX9,
        Counter::Export | Counter::Bvh => UNLIMITED_EXPORTS,
        _ => UNLIMITED,
    };
    unlimited as u8 - 1
}

impl WaitCounts {
    /// The counts in text such as `s_waitcnt vmcnt(2) lgkmcnt(0)` or `s_wait_loadcnt 0x1`.
    pub fn of_text(text: &str) -> Self {
        match mnemonic_of(text) {
            "s_waitcnt" => Self::of_named_counts(text),
            mnemonic => Self::of_immediate(mnemonic, last_number(text).map(|number| number as u32 & 0xffff)),
        }
    }

    /// The wave goes on once at most this many operations of `counter` are outstanding.
    pub fn get(&self, counter: Counter) -> Option<u8> {
        self.0[counter as usize]
    }

    /// The counters that are waited for, with their counts.
    pub fn iter(&self) -> impl Iterator<Item = (Counter, u8)> + use<> {
        Counter::all().zip(self.0).filter_map(|(counter, count)| Some((counter, count?)))
    }

    /// Whether no counter is waited for.
    pub fn is_empty(&self) -> bool {
        self.iter().next().is_none()
    }

    pub(crate) fn of_instruction(instruction: &Instruction) -> Self {
        if instruction.class() != Class::Wait {
            return Self::default();
        }
        if instruction.mnemonic() != "s_waitcnt" {
            return Self::of_immediate(instruction.mnemonic(), Some(instruction.bits(0, 16)));
        }
        let bits = |low, width| instruction.bits(low, width);
        let (vm, exports, lgkm, unlimited_lgkm) = match instruction.generation() {
            Generation::Gfx9 => {
                (bits(0, 4) | bits(14, 2) << 4, bits(4, 3), bits(8, 4), UNLIMITED_LGKM_ON_GFX9)
            }
            Generation::Gfx10 => (bits(0, 4) | bits(14, 2) << 4, bits(4, 3), bits(8, 6), UNLIMITED),
            Generation::Gfx11 | Generation::Gfx12 | Generation::Gfx1250 => {
                (bits(10, 6), bits(0, 3), bits(4, 6), UNLIMITED)
            }
            _ => return Self::default(),
        };
        let lgkm = if lgkm == unlimited_lgkm { UNLIMITED } else { lgkm };
        Self::default().with(Counter::Vm, vm).with(Counter::Export, exports).with(Counter::Lgkm, lgkm)
    }

    fn of_named_counts(text: &str) -> Self {
        // LLVM prints a count that holds nothing up only when all three are such.
        if text.contains("vmcnt(63) expcnt(7)") {
            return Self::default();
        }
        let counts = text.split([' ', '\t', '&', ',']).filter_map(|word| {
            let (name, count) = word.strip_suffix(')')?.split_once('(')?;
            Some((Counter::named(name)?, count.parse().ok()?))
        });
        counts.fold(Self::default(), |all, (counter, count)| all.with(counter, count))
    }

    /// The waits whose mnemonic names one counter or two. A register operand is taken to be `null`.
    fn of_immediate(mnemonic: &str, immediate: Option<u32>) -> Self {
        if mnemonic == "s_wait_idle" {
            return Self([Some(0); _]);
        }
        let counts = || {
            let names = mnemonic.strip_prefix("s_wait_").or_else(|| mnemonic.strip_prefix("s_waitcnt_"))?;
            let (none, immediate) = (Self::default(), immediate?);
            Some(match names.split_once('_') {
                Some((high, low)) => none
                    .with(Counter::named(high)?, immediate >> 8 & UNLIMITED)
                    .with(Counter::named(low)?, immediate & UNLIMITED),
                None => none.with(Counter::named(names)?, immediate),
            })
        };
        counts().unwrap_or_default()
    }

    fn with(mut self, counter: Counter, count: u32) -> Self {
        let unlimited = if counter == Counter::Export { UNLIMITED_EXPORTS } else { UNLIMITED };
        self.0[counter as usize] = (count < unlimited).then_some(count as u8);
        self
    }
}

impl fmt::Debug for WaitCounts {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_map().entries(self.iter()).finish()
    }
}
