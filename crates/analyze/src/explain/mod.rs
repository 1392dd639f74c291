//! Why a kernel is slow: causes, waits, loops, barriers, occupancy and findings.
//!
//! [`explain`] decodes a dispatch once and folds over its waves as they stream, so its memory follows the
//! size of the code and not that of the trace. [`WaveReplay`] is its first stage on its own, for tools
//! that show single waves.
//!
//! ```no_run
//! use wavetap_analyze::explain::explain;
//! use wavetap_store::{Capture, Options};
//!
//! let capture = Capture::open(&["trace".into()], &Options::default())?;
//! for explanation in capture.dispatches.iter().map(explain) {
//!     for finding in &explanation.findings {
//!         println!("up to {:.0}%: {}", 100.0 * finding.max_saving, finding.title);
//!     }
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod assemble;
mod cause;
mod distribution;
mod findings;
mod fold;
mod graphs;
mod hardware;
pub(crate) mod noise;
mod replay;
mod result;
mod words;

use wavetap_store::Dispatch;

pub use self::assemble::lines::line_carriers;
pub use self::cause::{Cause, CauseCost, Causes, Cycles};
pub use self::distribution::{Bucket, Distribution};
pub use self::fold::executions::*;
pub use self::replay::{Awaited, LineFacts, Step, WaveReplay};
pub use self::result::*;

/// Decodes a dispatch, and says where its time went and why.
pub fn explain(dispatch: &Dispatch) -> Explanation {
    let graphs = graphs::Graphs::new(dispatch.program());
    let decoded = dispatch.decode(|engine| fold::EngineFold::new(engine.number, &graphs));
    let (mut explanation, gpu) = assemble::explanation(dispatch, decoded, &graphs);
    (explanation.findings, explanation.notes) = findings::of(&explanation, gpu.as_ref());
    explanation
}

/// `part / whole`, or 0 if there is no whole.
pub(crate) fn ratio(part: u64, whole: u64) -> f64 {
    if whole == 0 { 0.0 } else { part as f64 / whole as f64 }
}
