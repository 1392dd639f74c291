//! What dataflow needs to know of one instruction.

use wavetap_core::Generation;

use super::counters::{Counters, is_sample};
use super::{Request, register_use_of_text};
use crate::{Access, Class, Counter, Instruction, RegisterUse, WaitCounts, mnemonic_of, starts_with_any};

/// After these, the register numbers in an instruction are no longer the whole truth.
const RENUMBERING: [&str; 2] = ["s_set_gpr_idx_", "s_set_vgpr_msb"];

/// One instruction, in the form that is at hand.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Code {
    /// Decoded from its bytes.
    Encoded(Instruction),
    /// As LLVM prints it.
    Text(String),
}

pub(super) struct Effects {
    pub class: Class,
    pub access: Option<Access>,
    pub requests: [Option<Request>; 2],
    pub waits: WaitCounts,
    /// `None` if it may touch any.
    pub registers: Option<RegisterUse>,
    /// Whether it writes a cache back or invalidates it, as fences do.
    pub controls_cache: bool,
    pub is_sample: bool,
}

impl Effects {
    pub fn of(code: Option<Code>, generation: Generation, lanes: u32) -> Self {
        let counters = Counters::of(generation);
        let (mnemonic, class, access, waits, registers) = match code.as_ref().filter(|_| counters.is_some()) {
            Some(Code::Encoded(it)) => {
                (it.mnemonic(), it.class(), it.access(), it.wait_counts(), it.register_use(lanes))
            }
            Some(Code::Text(text)) => (
                mnemonic_of(text),
                Class::of_mnemonic(text),
                Access::of_text(text),
                WaitCounts::of_text(text),
                register_use_of_text(generation, text, lanes),
            ),
            None => ("", Class::Unknown, None, WaitCounts::default(), None),
        };
        let is_cache_word = |word| matches!(word, "inv" | "wb" | "wbl2" | "invl2" | "wbinv" | "wbinvl1");
        Self {
            class,
            access,
            requests: counters.map_or([None; 2], |counters| counters.requests(mnemonic, class, access)),
            waits,
            registers: registers.filter(|_| !starts_with_any(mnemonic, &RENUMBERING)),
            controls_cache: class.is_memory() && access.is_none() && mnemonic.split('_').any(is_cache_word),
            is_sample: class == Class::VectorMemory && is_sample(mnemonic),
        }
    }

    pub fn request_on(&self, counter: Counter) -> Option<Request> {
        self.requests.into_iter().flatten().find(|request| request.counter == counter)
    }

    /// Whether it takes a place in the order in which a counter's operations finish.
    pub fn queues_on(&self, counter: Counter) -> bool {
        self.request_on(counter).is_some_and(|request| !request.out_of_order)
    }
}
