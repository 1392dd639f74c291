use std::ops::Range;

use wavetap_core::{Cycle, Pc};

/// How far the records of one trace can be trusted.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Summary {
    /// The size of the trace.
    pub bytes: u64,
    /// The time of the last token.
    pub end: Cycle,
    /// The rate of the constant-rate clock, if a marker gave it.
    pub realtime_hz: Option<u64>,
    /// The hardware dropped tokens.
    pub data_lost: bool,
    /// The trace ends in the middle of a token, and not as hardware leaves it after the last wave.
    pub cut_off: bool,
    /// Tokens that no hardware writes, such as one for a slot that does not exist.
    pub invalid_tokens: u64,
    /// Waves seen anywhere in the shader engine.
    pub waves_seen: u64,
    /// Of those, the ones that were still running when the trace ended.
    pub waves_unfinished: u64,
    /// Waves traced in detail.
    pub waves_traced: u64,
    /// Traced waves whose start or end is not in the trace.
    pub waves_incomplete: u64,
    /// Instructions of the traced waves.
    pub instructions: u64,
    /// Of those, the ones that could not be matched to code.
    pub unmatched: u64,
    /// Where a wave first left its code: the PC that had no code or did not fit the trace.
    pub first_unmatched: Option<Pc>,
    /// For each code object that a traced wave entered but that had no code there, the first such PC.
    pub missing_code: Vec<Pc>,
    /// The absolute shader clock at cycle 0. Only gfx9 traces have one, if they hold a time stamp.
    pub base_time: Option<u64>,
    /// The cycles between two counter samples, if a marker gave them. AMD calls this the counter frequency.
    #[doc(alias = "counter_frequency")]
    pub counter_interval: Option<u64>,
    /// Barrier waits that left no token, and were inferred from the code. They count as instructions.
    pub inferred_waits: u64,
    /// The offsets of the longest run of zero bytes, if it is too long to be padding.
    pub zeros: Option<Range<u64>>,
    /// The largest leap in time that the realtime samples or reason rule out.
    pub time_leap: Option<TimeLeap>,
    /// Traced waves that fitted their code, but whose end came before `s_endpgm` did.
    pub waves_ended_in_mid_code: u64,
    /// How often a wave [found its place again](crate::Decoder::resynchronising).
    pub gap_count: u64,
    /// The first 256 of those.
    pub gaps: Vec<Gap>,
}

/// A step of the clock that cannot be true. Times behind it are wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TimeLeap {
    /// The last time before it.
    pub at: Cycle,
    /// Its length.
    pub cycles: i64,
}

/// A stretch of a wave that has no PCs, and behind which they are known again.
///
/// Where no token marks a loss, it shows only at the first instruction that does not fit the code. So the last
/// few before the gap may have wrong PCs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Gap {
    /// The [`Wave::id`](crate::Wave::id).
    pub wave: u64,
    /// The time of its first instruction.
    pub from: Cycle,
    /// The time of the first instruction behind it.
    pub to: Cycle,
    /// The instructions in it. Those whose tokens were lost are not counted.
    pub instructions: u64,
}
