//! The plug-in that the HSA runtime loads through `HSA_TOOLS_LIB`, for `wavetap record` and `wavetap catch`.
//!
//! It replaces a few entries of the runtime's API table, so that it sees every queue, dispatch, code object
//! and allocation. The environment says what to do with them: see `wavetap_capture::Request` and
//! `wavetap_capture::fault::Mailbox`.
//!
//! It runs inside other people's programs. So it writes only raw bytes, and at once; it never blocks a thread
//! of the program on the GPU; and whatever goes wrong costs a trace and a message, not the program.
//!
//! ```text
//! WAVETAP_OUTPUT=$PWD/capture HSA_TOOLS_LIB=$PWD/libwavetap_hsa_tool.so ./program
//! ```

mod catch;
mod code;
mod events;
mod hooks;
mod launch;
mod launchers;
mod message;
mod packet;
mod record;
mod relay;
mod runtime;
mod sync;
mod tool;
mod visible;
mod watch;

use std::ffi::c_char;
use std::panic::{self, AssertUnwindSafe};

use wavetap_sys::hsa::HsaApiTable;

use crate::launchers::Launchers;
use crate::runtime::Runtime;
use crate::tool::Tool;

/// Called by the runtime at the end of `hsa_init`. Returns whether the plug-in has anything to do.
///
/// # Safety
///
/// `table` is the runtime's live API table, which no other thread uses yet.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn OnLoad(
    table: *mut HsaApiTable,
    _version: u64,
    _failed_count: u64,
    _failed_names: *const *const c_char,
) -> bool {
    // SAFETY: as the caller promises.
    panic::catch_unwind(AssertUnwindSafe(|| unsafe { load(table) })).unwrap_or(false)
}

/// Called by the runtime at the start of the last `hsa_shut_down`, which many programs never reach.
#[unsafe(no_mangle)]
pub extern "C" fn OnUnload() {
    let _ = panic::catch_unwind(Tool::unload);
}

/// Traces the launches that follow, and counts them from 1 again. Any thread may call it at any time.
#[unsafe(no_mangle)]
pub extern "C" fn wavetap_resume() {
    record::resume();
}

/// Traces none of the launches that follow. Those that came before it are not affected.
#[unsafe(no_mangle)]
pub extern "C" fn wavetap_pause() {
    record::pause();
}

/// Starts whatever the environment asks for, and says whether that was anything.
///
/// # Safety
///
/// As for [`OnLoad`].
unsafe fn load(table: *mut HsaApiTable) -> bool {
    let Some(launchers) = Launchers::from_env() else { return false };
    // SAFETY: as the caller promises.
    let started = unsafe { Runtime::copy_from(table) }.and_then(|runtime| {
        // `HSA_TOOLS_LIB` names us twice when one wavetap command runs another.
        if hooks::are_installed(&runtime) {
            return Ok(());
        }
        let tool = Tool::start(runtime, launchers)?;
        // SAFETY: as the caller promises, and the runtime was copied from this table.
        unsafe { hooks::install(table, tool.runtime) }?;
        launchers.catcher.inspect(|catcher| catcher.announce());
        Ok(())
    });
    started.inspect_err(|error| launchers.problem(format!("cannot watch this process: {error}"))).is_ok()
}
