//! What a scope costs, beside the same job on Intel's XPTI dispatcher.
//!
//! `cargo bench -p wavetap-streams`. Intel's rows need `cargo xtask test sycl` to have installed it.

use std::ffi::{c_char, c_void};
use std::hint::black_box;
use std::path::Path;
use std::process::ExitCode;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Instant;
use std::{env, ptr};

use libloading::Library;
use wavetap_streams::log::FileSink;
use wavetap_streams::{Kind, Registry, Span, Stream, Version, detail};

const UNHEARD_TARGET_NS: f64 = 2.0;
const COUNTED_TARGET_NS: f64 = 50.0;

static COUNT: AtomicU64 = AtomicU64::new(0);

fn main() -> ExitCode {
    let registry = Registry::new();
    let stream = registry.stream("bench", Version::new(1, 0));
    let unheard = measure("scope, nobody listens", || scope(&stream));
    stream.listen(Span::Task, |_| count());
    let counted = measure("scope, counting subscriber", || scope(&stream));
    assert_eq!(COUNT.swap(0, Ordering::Relaxed), 2 * BATCHES * ROUNDS);
    measure_file_sink();
    if let Err(error) = measure_intel() {
        println!("Intel's dispatcher is left out: {error}");
    }
    if unheard < UNHEARD_TARGET_NS && counted < COUNTED_TARGET_NS {
        return ExitCode::SUCCESS;
    }
    println!("missed: the targets are {UNHEARD_TARGET_NS} ns and {COUNTED_TARGET_NS} ns");
    ExitCode::FAILURE
}

/// The job: work out the identity and instance from a source line, then send a begin and an end.
#[inline(always)]
fn scope(stream: &Stream) {
    let _scope = black_box(stream).scope(Span::Task, "step").here().begin();
    black_box(());
}

fn count() {
    COUNT.fetch_add(1, Ordering::Relaxed);
}

const BATCHES: u64 = 101;
const ROUNDS: u64 = 5000;

/// The median over many short batches, which other programs' time slices seldom touch.
fn measure(label: &str, mut job: impl FnMut()) -> f64 {
    let batch = |_| {
        let start = Instant::now();
        (0..ROUNDS).for_each(|_| job());
        start.elapsed().as_secs_f64() * 1e9 / ROUNDS as f64
    };
    let mut times: Vec<f64> = (0..BATCHES).map(batch).collect();
    times.sort_by(f64::total_cmp);
    let median = times[times.len() / 2];
    println!("{label:<44}{median:>9.2} ns");
    median
}

fn measure_file_sink() {
    let (folder, registry) = (tempfile::tempdir().expect("a temporary folder"), Registry::new());
    registry.subscribe(FileSink::create(folder.path().join("log")).expect("a new log"));
    let stream = registry.stream("bench", Version::new(1, 0));
    measure("dispatch event, file sink", || {
        let detail =
            || detail::Dispatch { grid: [65536, 1, 1], workgroup: [256, 1, 1], ..Default::default() };
        stream.event(Kind::Dispatch, "saxpy(float, float const*, float*)").detail(detail).emit();
    });
}

/// `xpti::payload_t`
#[repr(C)]
struct Payload {
    name: *const c_char,
    stack_trace: *const c_char,
    file: *const c_char,
    line: u32,
    column: u32,
    code_address: *const c_void,
    internal: u64,
    flags: u64,
    uid: [u64; 3],
}

impl Payload {
    /// What the C++ constructor makes of a function, file, line and column.
    fn of_source_line() -> Self {
        Self {
            name: c"step".as_ptr(),
            stack_trace: ptr::null(),
            file: c"crates/streams/benches/scopes.rs".as_ptr(),
            line: 41,
            column: 62,
            code_address: ptr::null(),
            internal: 0,
            flags: 1 | 2 | 8 | 16,
            uid: [0; 3],
        }
    }
}

fn measure_intel() -> Result<(), libloading::Error> {
    type Pointer = *const c_void;
    type Callback = extern "C" fn(u16, Pointer, Pointer, u64, Pointer);
    extern "C" fn counting(_: u16, _: Pointer, _: Pointer, _: u64, _: Pointer) {
        count();
    }
    let [begin, end] = [10, 11];
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../target/tools/sycl/lib");

    // SAFETY: no other thread reads the environment, and the types are those of xpti_trace_framework.h.
    unsafe {
        env::set_var("XPTI_TRACE_ENABLE", "1");
        // The dispatcher has no run path that would lead it to these.
        for name in ["libintlc.so.5", "libsvml.so", "libirng.so", "libimf.so"] {
            Box::leak(Box::new(Library::new(folder.join(name))?));
        }
        let library = Box::leak(Box::new(Library::new(folder.join("libxptifw.so"))?));
        library.get::<extern "C" fn()>(b"xptiFrameworkInitialize")?();
        library.get::<extern "C" fn(bool)>(b"xptiForceSetTraceEnabled")?(true);
        let stream =
            library.get::<extern "C" fn(*const c_char) -> u8>(b"xptiRegisterStream")?(c"bench".as_ptr());
        let is_heard = *library.get::<extern "C" fn(u16, u16) -> bool>(b"xptiCheckTraceEnabled")?;
        let listen = *library.get::<extern "C" fn(u8, u16, Callback) -> i32>(b"xptiRegisterCallback")?;
        let make_event: extern "C" fn(*const c_char, &mut Payload, u16, u32, &mut u64) -> Pointer =
            *library.get(b"xptiMakeEvent")?;
        let notify: extern "C" fn(u8, u16, Pointer, Pointer, u64, Pointer) -> i32 =
            *library.get(b"xptiNotifySubscribers")?;

        let identify = || {
            let mut instance = 0;
            (make_event(c"step".as_ptr(), &mut Payload::of_source_line(), 2, 1, &mut instance), instance)
        };
        let send = |(event, instance)| {
            notify(stream, begin, ptr::null(), event, instance, ptr::null());
            notify(stream, end, ptr::null(), event, instance, ptr::null());
        };
        let scope = || {
            if is_heard(stream.into(), begin) {
                send(identify());
            }
        };
        measure("Intel: scope, nobody listens", scope);
        listen(stream, begin, counting);
        listen(stream, end, counting);
        measure("Intel: scope, counting subscriber", scope);
        assert_eq!(COUNT.load(Ordering::Relaxed), 2 * BATCHES * ROUNDS);
        let event = identify();
        measure("Intel: the same, event made beforehand", || send(event));
    }
    Ok(())
}
