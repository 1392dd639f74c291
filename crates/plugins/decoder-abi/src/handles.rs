//! What each handle holds.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use wavetap_codeobj::CodeObject;
use wavetap_core::Pc;
use wavetap_decode::{Code, Line};

use crate::callbacks::Callback;
use crate::chunks::Chunks;
use crate::types::{DataCallback, Handle, IsaCallback, Status};

/// A parse works on a copy, so that callbacks and other threads can use the handle meanwhile.
#[derive(Clone, Default)]
pub struct State {
    pub code: LoadedObjects,
    pub isa: Option<Callback<IsaCallback>>,
    pub data: Option<Callback<DataCallback>>,
    pub chunks: Arc<Chunks>,
}

fn states() -> MutexGuard<'static, BTreeMap<u64, State>> {
    static STATES: Mutex<BTreeMap<u64, State>> = Mutex::new(BTreeMap::new());
    STATES.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn create() -> Handle {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    let handle = NEXT.fetch_add(1, Ordering::Relaxed);
    states().insert(handle, State::default());
    Handle { handle }
}

pub fn destroy(Handle { handle }: Handle) -> Result<(), Status> {
    states().remove(&handle).map(drop).ok_or(Status::ErrorInvalidArgument)
}

pub fn with<T>(Handle { handle }: Handle, action: impl FnOnce(&mut State) -> T) -> Result<T, Status> {
    states().get_mut(&handle).map(action).ok_or(Status::ErrorInvalidArgument)
}

/// Code objects by id, each with the GPU addresses that it covers.
#[derive(Clone, Default)]
pub struct LoadedObjects(BTreeMap<u64, (Range<u64>, Arc<CodeObject>)>);

impl LoadedObjects {
    pub fn load(&mut self, id: u64, addresses: Range<u64>, object: CodeObject) {
        self.0.insert(id, (addresses, Arc::new(object)));
    }

    pub fn unload(&mut self, id: u64) -> bool {
        self.0.remove(&id).is_some()
    }
}

impl Code for LoadedObjects {
    fn line(&mut self, pc: Pc) -> Option<Line> {
        let (object, address) = match pc.code_object {
            0 => {
                let (addresses, object) =
                    self.0.values().rfind(|(addresses, _)| addresses.contains(&pc.address))?;
                (object, pc.address - addresses.start)
            }
            id => (&self.0.get(&id)?.1, pc.address),
        };
        Line::from_bytes(object.target(), object.code_at(address)?)
    }
}
