//! Which wait counters an instruction raises, on each generation.

use wavetap_core::Generation;

use crate::{Access, Class, Counter};

/// One count on one counter, held until the operation is done.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Request {
    /// The counter.
    pub counter: Counter,
    /// What the operation is.
    pub kind: RequestKind,
    /// Whether it may finish before older requests on its counter, or after newer ones.
    pub out_of_order: bool,
}

/// What kind of operation a [`Request`] is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum RequestKind {
    /// Vector memory that returns something, into registers or into LDS.
    Load,
    /// Vector memory that returns nothing: stores, write-backs and atomics whose result is dropped.
    Store,
    /// LDS, or the side of a flat access that may go there.
    Lds,
    /// Scalar memory.
    Scalar,
    /// Messages and exports.
    Other,
}

/// The counters of one generation.
pub(super) struct Counters {
    load: Counter,
    store: Counter,
    sample: Counter,
    bvh: Counter,
    lds: Counter,
    scalar: Counter,
    /// On gfx9 the side of a flat access that has nothing to do is counted off early.
    flat_is_out_of_order: bool,
    counts_invalidations: bool,
    /// Whether loads of interpolation parameters, which come from LDS, count as exports.
    parameters_are_exports: bool,
}

const GFX9: Counters = Counters {
    load: Counter::Vm,
    store: Counter::Vm,
    sample: Counter::Vm,
    bvh: Counter::Vm,
    lds: Counter::Lgkm,
    scalar: Counter::Lgkm,
    flat_is_out_of_order: true,
    counts_invalidations: false,
    parameters_are_exports: false,
};
const GFX10: Counters = Counters { store: Counter::Vs, flat_is_out_of_order: false, ..GFX9 };
const GFX11: Counters = Counters { parameters_are_exports: true, ..GFX10 };
const GFX12: Counters = Counters {
    load: Counter::Load,
    store: Counter::Store,
    sample: Counter::Sample,
    bvh: Counter::Bvh,
    lds: Counter::Ds,
    scalar: Counter::Km,
    counts_invalidations: true,
    ..GFX11
};

/// The requests of an instruction. A second one is for the same operation as the first.
///
/// A flat access counts both as vector memory and as LDS. A generation that is not known has no requests.
pub fn requests(generation: Generation, mnemonic: &str, access: Option<Access>) -> [Option<Request>; 2] {
    Counters::of(generation)
        .map_or([None; 2], |counters| counters.requests(mnemonic, Class::of_mnemonic(mnemonic), access))
}

impl Counters {
    pub fn of(generation: Generation) -> Option<&'static Self> {
        match generation {
            Generation::Gfx9 => Some(&GFX9),
            Generation::Gfx10 => Some(&GFX10),
            Generation::Gfx11 => Some(&GFX11),
            Generation::Gfx12 | Generation::Gfx1250 => Some(&GFX12),
            _ => None,
        }
    }

    pub fn requests(&self, mnemonic: &str, class: Class, access: Option<Access>) -> [Option<Request>; 2] {
        let lds = in_order(self.lds, RequestKind::Lds);
        let message = unordered(in_order(self.scalar, RequestKind::Other));
        let only = |request| [Some(request), None];
        match class {
            Class::VectorAlu | Class::Matrix => [None; 2],
            _ if mnemonic.contains("prefetch") || mnemonic.ends_with("_nop") => [None; 2],
            _ if class.is_memory() && mnemonic.contains("_async_") => {
                only(in_order(Counter::Async, vector_kind(mnemonic, access)))
            }
            Class::Lds if self.parameters_are_exports && is_parameter_load(mnemonic) => {
                only(in_order(Counter::Export, RequestKind::Lds))
            }
            Class::Lds | Class::Bvh if mnemonic.starts_with("ds_") => only(lds),
            Class::VectorMemory | Class::Bvh => [self.vector_memory(mnemonic, class, access), None],
            Class::Flat => [self.vector_memory(mnemonic, class, access), Some(lds)]
                .map(|request| Some(Request { out_of_order: self.flat_is_out_of_order, ..request? })),
            Class::ScalarMemory => only(unordered(in_order(self.scalar, RequestKind::Scalar))),
            Class::Message if self.scalar == Counter::Lgkm && mnemonic.contains("_rtn") => [Some(message); 2],
            Class::Message => only(message),
            _ if matches!(mnemonic, "s_barrier_signal_isfirst" | "s_get_barrier_state") => only(message),
            Class::Export => only(in_order(Counter::Export, RequestKind::Other)),
            _ => [None; 2],
        }
    }

    fn vector_memory(&self, mnemonic: &str, class: Class, access: Option<Access>) -> Option<Request> {
        let kind = vector_kind(mnemonic, access);
        let counter = match kind {
            _ if mnemonic.ends_with("_inv") && !self.counts_invalidations => return None,
            _ if mnemonic.starts_with("tensor_") => Counter::Tensor,
            _ if class == Class::Bvh => self.bvh,
            _ if is_sample(mnemonic) => self.sample,
            RequestKind::Load => self.load,
            _ => self.store,
        };
        Some(in_order(counter, kind))
    }
}

pub(super) fn is_sample(mnemonic: &str) -> bool {
    ["_sample", "_gather", "_get_lod", "_msaa"].iter().any(|part| mnemonic.contains(part))
}

fn is_parameter_load(mnemonic: &str) -> bool {
    mnemonic.ends_with("_param_load") || mnemonic.ends_with("_direct_load")
}

fn vector_kind(mnemonic: &str, access: Option<Access>) -> RequestKind {
    match access {
        Some(Access::Store | Access::Atomic) => RequestKind::Store,
        None if mnemonic.contains("_wb") => RequestKind::Store,
        _ => RequestKind::Load,
    }
}

fn in_order(counter: Counter, kind: RequestKind) -> Request {
    Request { counter, kind, out_of_order: false }
}

fn unordered(request: Request) -> Request {
    Request { out_of_order: true, ..request }
}
