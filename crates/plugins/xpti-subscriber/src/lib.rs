//! The plug-in through which wavetap hears a SYCL runtime.
//!
//! The runtime's XPTI dispatcher loads it from `XPTI_SUBSCRIBERS`, as `wavetap record --sycl` arranges. It
//! republishes each event on the `wavetap-streams` stream of the same name, and saves them in the process's
//! capture folder. It links against no XPTI library, so one build serves every version of the runtime.
#![cfg(target_os = "linux")]

mod abi;
mod details;
mod dispatcher;
mod metadata;
mod translate;

use std::error::Error;
use std::ffi::{c_char, c_void};
use std::io::{self, Write};
use std::panic;
use std::sync::OnceLock;

use wavetap_capture::{Recorder, Request, Tool};
use wavetap_streams::{Registry, Stream, Version};

use crate::dispatcher::Dispatcher;
use crate::translate::{Notification, Source};

/// The streams that are republished. The `.debug` ones are left out, as hearing them silences these.
const SOURCES: [(&str, Source, abi::Callback); 5] = [
    ("sycl", Source::Graph, notified::<0>),
    ("sycl.experimental.buffer", Source::Buffers, notified::<1>),
    ("sycl.experimental.image", Source::Images, notified::<2>),
    ("sycl.experimental.mem_alloc", Source::Memory, notified::<3>),
    ("ur.call", Source::Calls, notified::<4>),
];

static STREAMS: [OnceLock<Stream>; SOURCES.len()] = [const { OnceLock::new() }; SOURCES.len()];

/// Called by the dispatcher when a stream opens, for some streams twice.
///
/// # Safety
///
/// `stream` is null or a C string.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn xptiTraceInit(
    major: u32,
    minor: u32,
    _version: *const c_char,
    stream: *const c_char,
) {
    fenced(|| {
        // SAFETY: the caller's promise.
        let Some(index) = (unsafe { source_index(stream) }) else { return };
        let Some(dispatcher) = dispatcher() else { return };
        let (name, _, callback) = SOURCES[index];
        STREAMS[index].get_or_init(|| Registry::global().stream(name, Version::new(major, minor)));
        dispatcher.subscribe(name, translate::TRACE_TYPES.iter().map(|row| row.0), callback);
    });
}

/// Called by the dispatcher when a stream closes. It may never be.
///
/// # Safety
///
/// `stream` is null or a C string.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn xptiTraceFinish(stream: *const c_char) {
    fenced(|| {
        // SAFETY: the caller's promise.
        if let Some(stream) = unsafe { source_index(stream) }.and_then(|index| STREAMS[index].get()) {
            stream.finish();
        }
    });
}

/// A callback is not told its stream, so each stream gets its own copy of this.
unsafe extern "C" fn notified<const INDEX: usize>(
    trace_type: u16,
    parent: *const abi::Event,
    event: *const abi::Event,
    instance: u64,
    data: *const c_void,
) {
    fenced(|| {
        if let (Some(stream), Some(dispatcher)) = (STREAMS[INDEX].get(), dispatcher()) {
            let notification = Notification { trace_type, parent, event, instance, data };
            // SAFETY: these are the arguments of a running callback on that source's stream.
            unsafe { notification.republish(SOURCES[INDEX].1, dispatcher, stream) };
        }
    });
}

/// # Safety
///
/// `stream` is null or a C string.
unsafe fn source_index(stream: *const c_char) -> Option<usize> {
    // SAFETY: the caller's promise.
    let name = unsafe { abi::text(stream) }?;
    SOURCES.iter().position(|source| source.0 == name)
}

/// Starts the capture on first use. None if it could not be started.
fn dispatcher() -> Option<&'static Dispatcher> {
    static DISPATCHER: OnceLock<Option<Dispatcher>> = OnceLock::new();
    let complain = |error| drop(writeln!(io::stderr(), "wavetap: SYCL events are not recorded: {error}"));
    DISPATCHER.get_or_init(|| start().map_err(complain).ok()).as_ref()
}

fn start() -> Result<Dispatcher, Box<dyn Error>> {
    let request = Request::from_env()?.ok_or("run the program with `wavetap record --sycl`")?;
    let dispatcher = Dispatcher::find()?;
    Recorder::create(&request, Tool::Sycl)?.save_events(Registry::global())?;
    Ok(dispatcher)
}

/// A panic must not unwind into the runtime, which would abort the program.
fn fenced(body: impl FnOnce()) {
    let _ = panic::catch_unwind(panic::AssertUnwindSafe(body));
}
