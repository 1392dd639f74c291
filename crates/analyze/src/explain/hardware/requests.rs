//! Which wait counters an instruction raises, on each generation.

use wavetap_core::Generation::{self, Gfx9, Gfx10, Gfx11, Gfx12};
use wavetap_isa::{Access, Class, Counter};
use wavetap_store::Operation;

use crate::explain::Cause;

/// One count on one counter, held until the operation is done.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Request {
    pub counter: Counter,
    /// What waiting for it counts as.
    pub cause: Cause,
    /// Whether it may finish before older requests on its counter, or after newer ones.
    pub out_of_order: bool,
}

/// The requests of an instruction. A second one is for the same operation as the first.
pub fn of(generation: Generation, operation: &Operation) -> [Option<Request>; 2] {
    let has_split_counters = generation >= Gfx12;
    let mnemonic = &*operation.mnemonic;
    let lds = in_order(if has_split_counters { Counter::Ds } else { Counter::Lgkm }, Cause::WaitLds);
    let scalar = if has_split_counters { Counter::Km } else { Counter::Lgkm };
    let message = in_order(scalar, Cause::WaitOther);
    let only = |request| [Some(request), None];
    match operation.class {
        _ if mnemonic.contains("prefetch") || mnemonic.ends_with("_nop") => [None; 2],
        class if class.is_memory() && mnemonic.contains("_async_") => only(copy(Counter::Async, operation)),
        Class::Lds if is_lds_export(generation, mnemonic) => only(in_order(Counter::Export, Cause::WaitLds)),
        Class::Lds | Class::Bvh if mnemonic.starts_with("ds_") => only(lds),
        Class::VectorMemory | Class::Bvh => [vector_memory(generation, operation), None],
        Class::Flat => {
            [vector_memory(generation, operation), Some(lds)].map(|request| request.map(unordered))
        }
        Class::ScalarMemory => only(unordered(in_order(scalar, Cause::WaitScalar))),
        Class::Message if !has_split_counters && mnemonic.contains("_rtn") => [Some(message); 2],
        Class::Message => only(message),
        _ if matches!(mnemonic, "s_barrier_signal_isfirst" | "s_get_barrier_state") => only(message),
        Class::Export => only(in_order(Counter::Export, Cause::WaitOther)),
        _ => [None; 2],
    }
}

/// A rough latency in cycles. It only breaks ties between operations that a wait could have been for.
pub fn typical_latency(cause: Cause) -> u64 {
    match cause {
        Cause::WaitLoad => 800,
        Cause::WaitStore => 400,
        Cause::WaitScalar => 250,
        Cause::WaitLds => 100,
        _ => 16,
    }
}

fn vector_memory(generation: Generation, operation: &Operation) -> Option<Request> {
    let mnemonic = &*operation.mnemonic;
    let is_sample = ["_sample", "_gather", "_get_lod", "_msaa"].iter().any(|part| mnemonic.contains(part));
    let cause = vector_cause(operation);
    let counter = match (generation, cause) {
        // Before gfx12 nothing waits for a cache invalidation.
        (Gfx9 | Gfx10 | Gfx11, _) if mnemonic.ends_with("_inv") => return None,
        _ if mnemonic.starts_with("tensor_") => Counter::Tensor,
        (Gfx9, _) | (Gfx10 | Gfx11, Cause::WaitLoad) => Counter::Vm,
        (Gfx10 | Gfx11, _) => Counter::Vs,
        _ if operation.class == Class::Bvh => Counter::Bvh,
        _ if is_sample => Counter::Sample,
        (_, Cause::WaitLoad) => Counter::Load,
        _ => Counter::Store,
    };
    Some(in_order(counter, cause))
}

fn vector_cause(operation: &Operation) -> Cause {
    match operation.access {
        Some(Access::Store | Access::Atomic) => Cause::WaitStore,
        None if operation.mnemonic.contains("_wb") => Cause::WaitStore,
        _ => Cause::WaitLoad,
    }
}

/// Loads of interpolation parameters come from LDS, but count as exports.
fn is_lds_export(generation: Generation, mnemonic: &str) -> bool {
    generation >= Gfx11 && (mnemonic.ends_with("_param_load") || mnemonic.ends_with("_direct_load"))
}

fn copy(counter: Counter, operation: &Operation) -> Request {
    in_order(counter, vector_cause(operation))
}

fn in_order(counter: Counter, cause: Cause) -> Request {
    Request { counter, cause, out_of_order: false }
}

fn unordered(request: Request) -> Request {
    Request { out_of_order: true, ..request }
}
