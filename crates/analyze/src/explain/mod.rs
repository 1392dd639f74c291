//! Why a kernel is slow: causes, waits, loops, barriers, occupancy and findings.

mod cause;
#[allow(dead_code)]
mod distribution;
mod result;

pub use self::cause::{Cause, CauseCost, Causes, Cycles};
pub use self::distribution::{Bucket, Distribution};
pub use self::result::*;

/// `part / whole`, or 0 if there is no whole.
pub(crate) fn ratio(part: u64, whole: u64) -> f64 {
    if whole == 0 { 0.0 } else { part as f64 / whole as f64 }
}
