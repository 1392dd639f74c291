//! The chunks of a trace that is scanned while it is captured. Threads scan them in any order.

use std::collections::BTreeMap;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use wavetap_decode::{ChunkState, Landmark};

use crate::types::Status;

/// How long a chunk waits for the one before. Another thread is scanning that, or it will never come.
const PATIENCE: Duration = Duration::from_secs(5);
/// A dispatch is cut out as soon as its chunk has been scanned, so older states are forgotten.
const MOST_STATES: usize = 256;

/// The state in front of each chunk but the first, by the chunk's index.
type States = BTreeMap<u64, Arc<ChunkState>>;

#[derive(Default)]
pub struct Chunks {
    states: Mutex<States>,
    state_added: Condvar,
}

impl Chunks {
    pub fn scan(&self, index: u64, chunk: &[u8]) -> Result<Vec<Landmark>, Status> {
        let like = if index == 0 { first(chunk)? } else { self.wait_for(|states| states.values().next())? };
        let tokens = like.tokens(chunk).map_err(|_| Status::ErrorInvalidShaderData)?;
        let mut state =
            Arc::unwrap_or_clone(if index == 0 { like } else { self.wait_for(|states| states.get(&index))? });
        let landmarks = state.advance(&tokens);

        let mut states = self.states();
        if index == 0 {
            // A new trace begins, so the states of the last one must not serve its chunks.
            states.clear();
        }
        states.insert(index.saturating_add(1), Arc::new(state));
        if states.len() > MOST_STATES {
            states.pop_first();
        }
        self.state_added.notify_all();
        Ok(landmarks)
    }

    /// The state in front of a chunk, which is known once the chunk before has been scanned.
    pub fn state(&self, index: u64, chunk: &[u8]) -> Result<Arc<ChunkState>, Status> {
        if index == 0 {
            first(chunk)
        } else {
            self.states().get(&index).cloned().ok_or(Status::ErrorInvalidArgument)
        }
    }

    fn wait_for(
        &self,
        pick: impl Fn(&States) -> Option<&Arc<ChunkState>>,
    ) -> Result<Arc<ChunkState>, Status> {
        let waited =
            self.state_added.wait_timeout_while(self.states(), PATIENCE, |states| pick(states).is_none());
        let (states, _) = waited.unwrap_or_else(PoisonError::into_inner);
        pick(&states).cloned().ok_or(Status::ErrorOutOfResources)
    }

    fn states(&self) -> MutexGuard<'_, States> {
        self.states.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn first(chunk: &[u8]) -> Result<Arc<ChunkState>, Status> {
    ChunkState::first(chunk).map(Arc::new).map_err(|_| Status::ErrorInvalidShaderData)
}
