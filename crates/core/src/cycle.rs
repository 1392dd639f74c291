use std::fmt;
use std::ops::{Add, AddAssign, Sub};

use serde::{Deserialize, Serialize};

/// A moment on one shader engine's clock, in cycles from the start of its trace.
///
/// Lengths of time are plain `i64`s. Arithmetic wraps, so a corrupt trace cannot cause a panic.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(transparent)]
pub struct Cycle(pub i64);

impl Add<i64> for Cycle {
    type Output = Self;

    #[inline]
    fn add(self, cycles: i64) -> Self {
        Self(self.0.wrapping_add(cycles))
    }
}

impl AddAssign<i64> for Cycle {
    #[inline]
    fn add_assign(&mut self, cycles: i64) {
        *self = *self + cycles;
    }
}

impl Sub<i64> for Cycle {
    type Output = Self;

    #[inline]
    fn sub(self, cycles: i64) -> Self {
        Self(self.0.wrapping_sub(cycles))
    }
}

impl Sub for Cycle {
    type Output = i64;

    #[inline]
    fn sub(self, earlier: Self) -> i64 {
        self.0.wrapping_sub(earlier.0)
    }
}

impl fmt::Display for Cycle {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}
