//! Sleeping until events fire.

use std::slice;
use std::time::Duration;

use libc::{EINVAL, EIO};

use super::{Reply, abi};
use crate::driver::{Driver, State};
use crate::events::{Event, Events, SIGNAL};

/// One event of a wait.
struct Watch<'a> {
    entry: &'a mut abi::AwaitedEvent,
    /// The event's age when the wait began, or `None` if it had already fired.
    since: Option<u64>,
}

impl<'a> Watch<'a> {
    fn begin(entry: &'a mut abi::AwaitedEvent, event: &mut Event) -> Self {
        let missed = event.kind == SIGNAL && ![0, event.age].contains(&last_age(entry));
        let since = (!event.signalled && !missed).then_some(event.age);
        event.signalled &= !event.auto_reset;
        event.waiters += 1;
        Self { entry, since }
    }

    /// `None` if the event has been destroyed.
    fn has_fired(&self, events: &mut Events) -> Option<bool> {
        Some(self.since != Some(events.get_mut(self.entry.id)?.age))
    }

    fn end(self, events: &mut Events) {
        let Some(event) = events.get_mut(self.entry.id) else { return };
        event.waiters = event.waiters.saturating_sub(1);
        if self.since == Some(event.age) {
            return;
        }
        if event.kind != SIGNAL {
            self.entry.details = event.details;
        } else if last_age(self.entry) != 0 {
            self.entry.details[..2].copy_from_slice(&[event.age as u32, (event.age >> 32) as u32]);
        }
    }
}

fn last_age(entry: &abi::AwaitedEvent) -> u64 {
    u64::from(entry.details[0]) | u64::from(entry.details[1]) << 32
}

/// `None` if an event has been destroyed.
fn is_over(watches: &[Watch<'_>], events: &mut Events, needed: usize) -> Option<bool> {
    let fired: Option<usize> = watches.iter().map(|watch| watch.has_fired(events).map(usize::from)).sum();
    Some(fired? >= needed)
}

/// # Safety
/// `request.events` points to `request.count` entries.
pub unsafe fn wait(driver: &Driver, request: &mut abi::WaitEvents) -> Reply {
    // SAFETY: the caller's promise.
    let entries = unsafe { slice::from_raw_parts_mut(request.events, request.count as usize) };
    let needed = if request.wait_for_all == 0 { 1 } else { entries.len() };
    let mut state = driver.lock();
    let begin = |entry: &'static mut abi::AwaitedEvent| {
        state.events.get_mut(entry.id).map(|event| Watch::begin(entry, event))
    };
    let watches: Vec<_> = entries.iter_mut().map(begin).collect::<Option<_>>().ok_or(EINVAL)?;

    // The value that means "for ever" comes to seven weeks, which will do.
    let timeout = Duration::from_millis(request.timeout_millis.into());
    let waiting = |state: &mut State| is_over(&watches, &mut state.events, needed) == Some(false);
    let (mut state, _) = driver.event_fired.wait_timeout_while(state, timeout, waiting).map_err(|_| EIO)?;

    let over = is_over(&watches, &mut state.events, needed);
    watches.into_iter().for_each(|watch| watch.end(&mut state.events));
    request.timed_out = u32::from(!over.ok_or(EIO)?);
    Ok(())
}
