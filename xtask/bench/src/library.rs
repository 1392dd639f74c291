//! Drives any library that has AMD's decoder interface.

use std::ffi::{c_char, c_void};
use std::path::Path;

use anyhow::{Result, ensure};
use rocprof_trace_decoder::{DataCallback, IsaCallback, Pc, RecordCallback, Status, StatusCode};

use crate::workload::Program;

type ParseData = unsafe extern "C" fn(DataCallback, RecordCallback, IsaCallback, *mut c_void) -> StatusCode;

pub struct Library(libloading::Library);

struct Job<'a> {
    unread: &'a [u8],
    program: &'a Program,
}

impl Library {
    pub fn open(path: &Path) -> Result<Self> {
        // SAFETY: whoever names a library vouches for its initialisers.
        Ok(Self(unsafe { libloading::Library::new(path) }?))
    }

    pub fn parse(&self, trace: &[u8], program: &Program) -> Result<()> {
        let mut job = Job { unread: trace, program };
        // SAFETY: that is the function's type, and each callback takes `user` for the job that it is.
        let status = unsafe {
            let parse = self.0.get::<ParseData>(b"rocprof_trace_decoder_parse_data")?;
            parse(Some(supply_trace), Some(discard), Some(supply_text), (&raw mut job).cast())
        };
        ensure!(status == Status::Success as u32, "the library returned status {status}");
        Ok(())
    }
}

unsafe extern "C" fn supply_trace(data: *mut *mut u8, size: *mut u64, user: *mut c_void) -> u64 {
    // SAFETY: the library passes its own two variables, and our job.
    unsafe {
        let trace = std::mem::take(&mut (*user.cast::<Job<'_>>()).unread);
        (*data, *size) = (trace.as_ptr().cast_mut(), trace.len() as u64);
        *size
    }
}

extern "C" fn discard(_: u32, _: *mut c_void, _: u64, _: *mut c_void) -> StatusCode {
    Status::Success as u32
}

/// A decoder reads only the mnemonic, and a branch's distance. Both fit the 64 bytes that it first offers.
unsafe extern "C" fn supply_text(
    text: *mut c_char,
    size: *mut u64,
    room: *mut u64,
    pc: Pc,
    user: *mut c_void,
) -> StatusCode {
    // SAFETY: the library passes our job back.
    let program = unsafe { (*user.cast::<Job<'_>>()).program };
    let code = program.code_at(wavetap_core::Pc::new(pc.code_object_id, pc.address));
    let Some(instruction) = code.and_then(|(target, bytes)| wavetap_isa::decode(target, bytes).ok()) else {
        return Status::ErrorInvalidArgument as u32;
    };
    let line = format!("{} {}", instruction.mnemonic(), instruction.bits(0, 16));
    // SAFETY: the library passes its own two variables, and `room` bytes at `text`.
    unsafe {
        (*size, *room) = (instruction.size() as u64, (*room).min(line.len() as u64));
        text.copy_from_nonoverlapping(line.as_ptr().cast(), *room as usize);
    }
    Status::Success as u32
}
