//! Passing signals on to the program, so that its launcher lives to report on it.

use std::ffi::{c_int, c_void};
use std::sync::atomic::{AtomicBool, AtomicI32, Ordering::SeqCst};
use std::{mem, ptr};

const FORWARDED: [c_int; 6] =
    [libc::SIGINT, libc::SIGQUIT, libc::SIGTERM, libc::SIGHUP, libc::SIGUSR1, libc::SIGUSR2];

static IN_USE: AtomicBool = AtomicBool::new(false);
/// The program's process id, or 0 before it has started.
static PROGRAM: AtomicI32 = AtomicI32::new(0);
/// A signal that has not been passed on yet, or 0.
static PENDING: AtomicI32 = AtomicI32::new(0);

/// Forwards signals until it is dropped.
pub(crate) struct Forwarding {
    replaced: Vec<(c_int, libc::sigaction)>,
}

impl Forwarding {
    /// None while signals go to another program, as a process has one set of handlers.
    pub(crate) fn start() -> Option<Self> {
        let is_free = !IN_USE.swap(true, SeqCst);
        is_free.then(|| Self { replaced: FORWARDED.into_iter().filter_map(install).collect() })
    }

    pub(crate) fn direct_to(&self, pid: u32) {
        PROGRAM.store(pid.cast_signed(), SeqCst);
        send_pending();
    }
}

impl Drop for Forwarding {
    fn drop(&mut self) {
        PROGRAM.store(0, SeqCst);
        for (signal, action) in &self.replaced {
            // SAFETY: `action` is what the system gave for this signal.
            unsafe { libc::sigaction(*signal, action, ptr::null_mut()) };
        }
        PENDING.store(0, SeqCst);
        IN_USE.store(false, SeqCst);
    }
}

/// Gives the action that was replaced. An ignored signal stays so, for the program to inherit from `nohup`.
fn install(signal: c_int) -> Option<(c_int, libc::sigaction)> {
    // SAFETY: all zeros is a valid `sigaction`, and `forward` has the signature that SA_SIGINFO asks for.
    unsafe {
        let (mut old, mut new): (libc::sigaction, libc::sigaction) = mem::zeroed();
        new.sa_sigaction = forward as *const () as usize;
        new.sa_flags = libc::SA_SIGINFO | libc::SA_RESTART;
        let is_handled =
            libc::sigaction(signal, ptr::null(), &mut old) == 0 && old.sa_sigaction != libc::SIG_IGN;
        (is_handled && libc::sigaction(signal, &new, ptr::null_mut()) == 0).then_some((signal, old))
    }
}

extern "C" fn forward(signal: c_int, info: *mut libc::siginfo_t, _: *mut c_void) {
    // SAFETY: the kernel passes a valid `info` to a handler with SA_SIGINFO.
    let from_keyboard = unsafe { (*info).si_code } == libc::SI_KERNEL && signal != libc::SIGHUP;
    // The terminal sends Ctrl-C to the program too, and a second one often means "quit without saving".
    if !from_keyboard || PROGRAM.load(SeqCst) == 0 {
        PENDING.store(signal, SeqCst);
        send_pending();
    }
}

fn send_pending() {
    if let pid @ 1.. = PROGRAM.load(SeqCst)
        && let signal @ 1.. = PENDING.swap(0, SeqCst)
    {
        // SAFETY: `kill` touches no memory and may be called from a signal handler.
        unsafe { libc::kill(pid, signal) };
    }
}
