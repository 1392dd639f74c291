//! Counters that gfx9 samples into the trace, and their event numbers.

mod table;

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use wavetap_core::Target;
use wavetap_core::number::parse_hex;

use crate::{InvalidOption, Options};

pub(crate) const MAX_COUNTERS: usize = 8;
const MAX_EVENT: u32 = 511;
const ALL_SIMDS: u8 = 0xf;

/// What rocprofv3's `--att-activity` samples, in its order. Older chips lack some.
const ACTIVITY: [&str; MAX_COUNTERS] = [
    "SQ_BUSY_CU_CYCLES",
    "SQ_VALU_MFMA_BUSY_CYCLES",
    "SQ_ACTIVE_INST_VALU",
    "SQ_ACTIVE_INST_LDS",
    "SQ_ACTIVE_INST_VMEM",
    "SQ_ACTIVE_INST_FLAT",
    "SQ_ACTIVE_INST_SCA",
    "SQ_ACTIVE_INST_MISC",
];

/// A counter of the SQ block. Its text form is rocprofv3's: `SQ_WAVES`, or `SQ_WAVES:3` for two SIMDs.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Counter {
    /// AMD's name for the event, or its number in decimal.
    pub name: String,
    /// One bit for each of the four SIMDs that is counted.
    pub simd_mask: u8,
}

impl Counter {
    /// Counts an event on all SIMDs.
    pub fn new(name: impl Into<String>) -> Self {
        Self { name: name.into(), simd_mask: ALL_SIMDS }
    }

    /// The event names that a GPU knows.
    pub fn names(target: Target) -> impl Iterator<Item = &'static str> {
        events(target).map(|(name, _)| name)
    }

    fn event(&self, target: Target) -> Result<u32, InvalidOption> {
        let named = || events(target).find(|(name, _)| name.eq_ignore_ascii_case(&self.name));
        self.name.parse().ok().or_else(|| Some(named()?.1)).ok_or_else(|| self.unknown(target))
    }

    fn check(&self) -> Result<(), InvalidOption> {
        if !(1..=ALL_SIMDS).contains(&self.simd_mask) {
            return Err(bad_simd_mask(&self.to_string()));
        }
        let is_named = table::EVENTS.iter().any(|(name, _)| name.eq_ignore_ascii_case(&self.name));
        if !is_named && !self.name.parse().is_ok_and(|event: u32| event <= MAX_EVENT) {
            return Err(self.unknown("gfx9"));
        }
        Ok(())
    }

    fn unknown(&self, gpu: impl fmt::Display) -> InvalidOption {
        let expected = format!("an SQ event of {gpu}, such as SQ_WAVES, or a number from 0 to {MAX_EVENT}");
        InvalidOption::new("counter", expected, format!("{:?}", self.name))
    }
}

fn bad_simd_mask(counter: &str) -> InvalidOption {
    InvalidOption::new("a counter's SIMD mask", "0x1 to 0xf", format!("{counter:?}"))
}

impl FromStr for Counter {
    type Err = InvalidOption;

    fn from_str(text: &str) -> Result<Self, InvalidOption> {
        let (name, mask) = text.split_once(':').unwrap_or((text, "f"));
        let digits = mask.strip_prefix("0x").unwrap_or(mask);
        let simd_mask =
            parse_hex(digits).and_then(|mask| u8::try_from(mask).ok()).ok_or_else(|| bad_simd_mask(text))?;
        let counter = Self { name: name.into(), simd_mask };
        counter.check().map(|()| counter)
    }
}

impl fmt::Display for Counter {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.simd_mask {
            ALL_SIMDS => formatter.write_str(&self.name),
            mask => write!(formatter, "{}:{mask:#x}", self.name),
        }
    }
}

pub(crate) fn check(counters: &[Counter]) -> Result<(), InvalidOption> {
    if counters.len() > MAX_COUNTERS {
        return Err(InvalidOption::new(
            "the number of counters",
            format!("0 to {MAX_COUNTERS}"),
            counters.len(),
        ));
    }
    counters.iter().try_for_each(Counter::check)
}

/// The counters that `options` ask for, each with its event number on this GPU.
pub(crate) fn resolve(options: &Options, target: Target) -> Result<Vec<(Counter, u32)>, InvalidOption> {
    if options.has_counters() && events(target).next().is_none() {
        let expected = format!("0 on {target}, since only gfx9 samples counters into a trace");
        let found = options.counters.len() + if options.activity { ACTIVITY.len() } else { 0 };
        return Err(InvalidOption::new("the number of counters", expected, found));
    }
    let activity = ACTIVITY.map(Counter::new).into_iter();
    let activity = activity.filter(|counter| options.activity && counter.event(target).is_ok());
    let counters: Vec<_> = activity.chain(options.counters.iter().cloned()).collect();
    check(&counters)?;
    counters.into_iter().map(|counter| counter.event(target).map(|event| (counter, event))).collect()
}

fn events(target: Target) -> impl Iterator<Item = (&'static str, u32)> {
    let column = match target.version() {
        (9, 0, 8) => Some(1),
        (9, 0, 10) => Some(2),
        (9, 0, _) => Some(0),
        (9, 4, _) => Some(3),
        (9, 5, _) => Some(4),
        _ => None,
    };
    let events =
        table::EVENTS.iter().filter_map(move |(name, numbers)| Some((*name, numbers[column?].into())));
    events.filter(|&(_, number)| number != 0)
}
