//! Single waves: a table of them, one beside the median, and a stretch of one beside its neighbours.
//!
//! ```no_run
//! use wavetap_analyze::explain::explain;
//! use wavetap_analyze::waves::{Choice, WaveReport, WaveTable};
//!
//! let dispatch = wavetap_store::open("run")?.dispatches.remove(0);
//! let explanation = explain(&dispatch);
//! let table = WaveTable::of(&dispatch, &explanation);
//! let slowest = WaveReport::of(&dispatch, &explanation, &table, Choice::Slowest, None)?;
//! println!("{} cycles, against {}", slowest.wave.cycles, slowest.median.cycles);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod comparison;
mod report;
mod stretch;
mod table;

pub use self::comparison::{CauseGap, Comparison, InstructionGap, WaveProfile};
pub use self::report::{WaveError, WaveReport};
pub use self::stretch::{Activity, Extent, Moment, Stretch};
pub use self::table::{Choice, WaveRow, WaveRows, WaveTable};
