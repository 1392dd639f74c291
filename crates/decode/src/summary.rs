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
}
