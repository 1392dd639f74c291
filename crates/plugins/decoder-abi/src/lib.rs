//! wavetap's decoder behind the C interface of AMD's `librocprof-trace-decoder.so`, so that `rocprofv3 --att`
//! can use it unchanged. Rust programs should use `wavetap-decode`.
//!
//! Callbacks run on the calling thread, and no panic crosses into the caller.

mod callbacks;
mod chunks;
mod convert;
mod delivery;
mod handles;
mod types;
mod whole_waves;

use std::ffi::{CStr, c_char, c_void};
use std::panic::{self, AssertUnwindSafe};
use std::slice;

use wavetap_codeobj::CodeObject;
use wavetap_decode::{Code, LandmarkKind};

use crate::callbacks::{Callback, Disassembly};
use crate::delivery::Parse;
pub use crate::types::*;

const INVALID: Status = Status::ErrorInvalidArgument;

fn guarded(on_panic: Status, call: impl FnOnce() -> Result<(), Status>) -> Status {
    panic::catch_unwind(AssertUnwindSafe(call)).unwrap_or(Err(on_panic)).err().unwrap_or(Status::Success)
}

enum Traces<'a> {
    One(&'a [u8]),
    From(Callback<DataCallback>),
}

fn parse(traces: Traces<'_>, code: impl Code, records: Callback<RecordCallback>) -> Result<(), Status> {
    let mut parse = Parse::new(code, records);
    match traces {
        Traces::One(trace) => parse.trace(trace),
        Traces::From(mut source) => {
            while let Some(trace) = source.next_trace() {
                parse.trace(trace)?;
            }
            Ok(())
        }
    }
}

/// # Safety
/// `data` must be null, or lead to `size` bytes that outlive the slice.
unsafe fn bytes<'a>(data: *const c_void, size: u64) -> Result<&'a [u8], Status> {
    if data.is_null() || size == 0 || size > isize::MAX as u64 {
        return Err(INVALID);
    }
    // SAFETY: the caller's promise.
    Ok(unsafe { slice::from_raw_parts(data.cast(), size as usize) })
}

/// Decodes each trace that `data` gives, asks `isa` for the code, and hands the results to `records`.
///
/// # Safety
/// Each callback must keep the contract of its type when given `user`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rocprof_trace_decoder_parse_data(
    data: DataCallback,
    records: RecordCallback,
    isa: IsaCallback,
    user: *mut c_void,
) -> Status {
    // SAFETY: the caller's promise.
    let (data, records, isa) =
        unsafe { (Callback::new(data, user), Callback::new(records, user), Callback::new(isa, user)) };
    guarded(Status::ErrorInvalidShaderData, || {
        parse(
            Traces::From(data.ok_or(INVALID)?),
            Disassembly::new(isa.ok_or(INVALID)?),
            records.ok_or(INVALID)?,
        )
    })
}

/// A sentence about an info code. The text is static.
#[unsafe(no_mangle)]
pub extern "C" fn rocprof_trace_decoder_get_info_string(info: InfoCode) -> *const c_char {
    const TEXTS: [&CStr; 4] = [
        c"Nothing to report.",
        c"Data lost: the hardware dropped tokens. Trace fewer engines or counters.",
        c"Stitch incomplete: some instructions could not be matched to code.",
        c"Wave incomplete: the trace ends before every wave has. Use a larger buffer.",
    ];
    TEXTS.get(info as usize).unwrap_or(&c"Unknown info code.").as_ptr()
}

/// The name of a status. The text is static.
#[unsafe(no_mangle)]
pub extern "C" fn rocprof_trace_decoder_get_status_string(status: StatusCode) -> *const c_char {
    const NAMES: [&CStr; 6] = [
        c"ROCPROFILER_THREAD_TRACE_DECODER_STATUS_SUCCESS",
        c"ROCPROFILER_THREAD_TRACE_DECODER_STATUS_ERROR",
        c"ROCPROFILER_THREAD_TRACE_DECODER_STATUS_ERROR_OUT_OF_RESOURCES",
        c"ROCPROFILER_THREAD_TRACE_DECODER_STATUS_ERROR_INVALID_ARGUMENT",
        c"ROCPROFILER_THREAD_TRACE_DECODER_STATUS_ERROR_INVALID_SHADER_DATA",
        c"ROCPROFILER_THREAD_TRACE_DECODER_STATUS_ERROR_NOT_IMPLEMENTED",
    ];
    NAMES.get(status as usize).unwrap_or(&c"STATUS_UNKNOWN").as_ptr()
}

/// Makes a decoder that holds code objects.
///
/// # Safety
/// `handle` must be null or writable.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rocprof_trace_decoder_create_handle(handle: *mut Handle) -> Status {
    guarded(Status::Error, || {
        if handle.is_null() {
            return Err(INVALID);
        }
        // SAFETY: the caller's promise.
        unsafe { handle.write(handles::create()) };
        Ok(())
    })
}

/// Frees a decoder.
#[unsafe(no_mangle)]
pub extern "C" fn rocprof_trace_decoder_destroy_handle(handle: Handle) -> Status {
    guarded(Status::Error, || handles::destroy(handle))
}

/// Copies a code object in. Traces with load markers find it by `id`, and others by its addresses.
///
/// # Safety
/// `elf` must be null, or lead to `elf_size` bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rocprof_trace_decoder_codeobj_load(
    handle: Handle,
    id: u64,
    load_address: u64,
    load_size: u64,
    elf: *const c_void,
    elf_size: u64,
) -> Status {
    guarded(Status::Error, || {
        handles::with(handle, |_| ())?;
        // SAFETY: the caller's promise.
        let elf = unsafe { bytes(elf, elf_size) }?;
        let object = CodeObject::parse(elf.to_vec(), None).map_err(|_| Status::Error)?;
        handles::with(handle, |state| {
            state.code.load(id, load_address..load_address.saturating_add(load_size), object)
        })
    })
}

/// Drops a code object.
#[unsafe(no_mangle)]
pub extern "C" fn rocprof_trace_decoder_codeobj_unload(handle: Handle, id: u64) -> Status {
    guarded(Status::Error, || {
        handles::with(handle, |state| state.code.unload(id))?.then_some(()).ok_or(Status::Error)
    })
}

/// Takes code from `isa` instead of the loaded code objects. Null goes back to those.
///
/// # Safety
/// The callback must keep the contract of its type when given `user`, for as long as it is set.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rocprof_trace_decoder_set_isa_callback(
    handle: Handle,
    isa: IsaCallback,
    user: *mut c_void,
) -> Status {
    // SAFETY: the caller's promise.
    let isa = unsafe { Callback::new(isa, user) };
    guarded(Status::Error, || handles::with(handle, |state| state.isa = isa))
}

/// Takes traces from `data` instead of the buffer given to `parse`. Null goes back to that.
///
/// # Safety
/// The callback must keep the contract of its type when given `user`, for as long as it is set.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rocprof_trace_decoder_set_se_data_callback(
    handle: Handle,
    data: DataCallback,
    user: *mut c_void,
) -> Status {
    // SAFETY: the caller's promise.
    let data = unsafe { Callback::new(data, user) };
    guarded(Status::Error, || handles::with(handle, |state| state.data = data))
}

/// Decodes one trace with a handle's code.
///
/// # Safety
/// `data` must be null or lead to `size` bytes, and `records` must keep its contract when given `user`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rocprof_trace_decoder_parse(
    handle: Handle,
    data: *const c_void,
    size: u64,
    records: RecordCallback,
    user: *mut c_void,
) -> Status {
    guarded(Status::ErrorInvalidShaderData, || {
        let state = handles::with(handle, |state| state.clone())?;
        // SAFETY: the caller's promise.
        let records = unsafe { Callback::new(records, user) }.ok_or(INVALID)?;
        let traces = match state.data {
            Some(source) => Traces::From(source),
            // SAFETY: the caller's promise.
            None => Traces::One(unsafe { bytes(data, size) }?),
        };
        match state.isa {
            Some(isa) => parse(traces, Disassembly::new(isa), records),
            None => parse(traces, state.code, records),
        }
    })
}

/// Reports the dispatches and pipeline events of one chunk of a trace, with their offsets in it and with time 0.
///
/// Chunk 0 has the header, and each chunk begins with a whole token. Threads may scan several at once: each waits for
/// the state that the one before leaves, and answers `OUT_OF_RESOURCES` after five seconds. A call without data only
/// asks whether scanning is supported.
///
/// # Safety
/// `data` must be null or lead to `size` bytes, and `records` must keep its contract when given `user`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rocprof_trace_decoder_quick_scan(
    handle: Handle,
    chunk_index: u64,
    data: *const c_void,
    size: u64,
    records: RecordCallback,
    user: *mut c_void,
) -> Status {
    guarded(Status::ErrorInvalidShaderData, || {
        let chunks = handles::with(handle, |state| state.chunks.clone())?;
        if data.is_null() || size == 0 {
            return Ok(());
        }
        // SAFETY: the caller's promise.
        let (chunk, records) = unsafe { (bytes(data, size)?, Callback::new(records, user).ok_or(INVALID)?) };
        for landmark in chunks.scan(chunk_index, chunk)? {
            let byte_offset = landmark.offset;
            match landmark.kind {
                LandmarkKind::Dispatch(dispatch) => {
                    records.send_or_stop(
                        RecordKind::Dispatch,
                        Dispatch { byte_offset, ..convert::dispatch(&dispatch) },
                    )?;
                }
                LandmarkKind::Event(event) => {
                    let Some(event) = convert::event(&event) else { continue };
                    records.send_or_stop(RecordKind::Event, Event { byte_offset, ..event })?;
                }
                _ => {}
            }
        }
        Ok(())
    })
}

/// Writes a trace of its own with the bytes of a chunk from `first_offset` up to `end_offset`.
///
/// The chunks before it must have been scanned. `output_size` gives the room at `output`, and gets the size of the
/// result. If the room is too small, the answer is `OUT_OF_RESOURCES`.
///
/// # Safety
/// `data` must be null or lead to `size` bytes. `output_size` must be null or writable, and `output` null or with
/// room for that many bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rocprof_trace_decoder_build_standalone(
    handle: Handle,
    chunk_index: u64,
    data: *const c_void,
    size: u64,
    first_offset: u64,
    end_offset: u64,
    output: *mut c_void,
    output_size: *mut u64,
) -> Status {
    guarded(Status::ErrorInvalidShaderData, || {
        let chunks = handles::with(handle, |state| state.chunks.clone())?;
        // SAFETY: the caller's promise.
        let (chunk, room) = unsafe { (bytes(data, size)?, output_size.as_mut().ok_or(INVALID)?) };
        let trace = match chunks.state(chunk_index, chunk)?.build_standalone(chunk, first_offset..end_offset)
        {
            Ok(_) if output.is_null() => return Err(INVALID),
            Ok(trace) => trace,
            Err(wavetap_decode::Error::OutsideTrace { .. }) => return Err(INVALID),
            Err(_) => return Err(Status::ErrorInvalidShaderData),
        };
        if std::mem::replace(room, trace.len() as u64) < trace.len() as u64 {
            return Err(Status::ErrorOutOfResources);
        }
        // SAFETY: `output` has room for at least as many bytes, by the caller's promise.
        unsafe { output.cast::<u8>().copy_from_nonoverlapping(trace.as_ptr(), trace.len()) };
        Ok(())
    })
}

/// Gives the version of AMD's interface that this library has.
///
/// # Safety
/// `version` must be null or writable.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rocprof_trace_decoder_get_version(version: *mut Version) -> Status {
    if version.is_null() {
        return INVALID;
    }
    // SAFETY: the caller's promise.
    unsafe { version.write(Version { size: size_of::<Version>() as u64, major: 0, minor: 2, patch: 2 }) };
    Status::Success
}
