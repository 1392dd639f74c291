//! The driver's state, of which a process has one, and the thread that runs its queues.

use std::collections::BTreeMap;
use std::ffi::{CStr, c_int};
use std::fs::{self, File};
use std::io::{Seek, SeekFrom};
use std::os::fd::{AsRawFd, FromRawFd};
use std::os::unix::fs::MetadataExt;
use std::sync::atomic::AtomicU64;
use std::sync::{Condvar, Mutex, MutexGuard, OnceLock};
use std::time::{Duration, Instant};
use std::{io, mem, panic, process, ptr, thread};

use crate::chip::Gpu;
use crate::config::Config;
use crate::events::Events;
use crate::journal::Journal;
use crate::memory::{MEMORY_FILE, MEMORY_FILE_BYTES, Memory};
use crate::queue::{self, Queue};
use crate::shader::CodeCache;
use crate::tracer::Tracer;

pub const GPU_CLOCK_HZ: u64 = 100_000_000;
pub const DOORBELLS_PER_GPU: u32 = 1024;
const DOORBELL_BYTES: u64 = 8;

static DRIVER: OnceLock<Driver> = OnceLock::new();

pub struct Driver {
    pub config: &'static Config,
    pub journal: Journal,
    /// Stands in for `/dev/kfd`: each GPU's doorbells, then the MMIO page.
    pub kfd_file: File,
    /// Stands in for every render node: all VRAM and GTT memory.
    pub memory_file: File,
    /// Where we have mapped the memory file, since the runtime maps VRAM without access rights.
    pub memory_window: usize,
    kfd_window: usize,
    state: Mutex<State>,
    /// Notified whenever an event may have fired.
    pub event_fired: Condvar,
    started: Instant,
}

pub struct State {
    pub memory: Memory,
    pub events: Events,
    pub queues: BTreeMap<u32, Queue>,
    pub tracers: Vec<Tracer>,
    pub code_caches: Vec<CodeCache>,
    /// GPUs that a memory fault or a reset has stopped for good.
    pub halted: Vec<Gpu>,
    /// The address of the runtime's list of code objects, which core files pass on to debuggers.
    pub r_debug: u64,
}

impl Driver {
    pub fn running() -> Option<&'static Self> {
        DRIVER.get()
    }

    pub fn start(config: &'static Config) -> &'static Self {
        DRIVER.get_or_init(|| {
            let run = || {
                // A test must fail, not wait for a command processor that has died.
                let _ = panic::catch_unwind(|| DRIVER.wait().run_queues());
                process::abort()
            };
            thread::Builder::new().name("simulated-gpu".to_owned()).spawn(run).expect("a thread starts");
            Self::new(config).expect("shared memory is available")
        })
    }

    fn new(config: &'static Config) -> io::Result<Self> {
        let (kfd_file, kfd_window) = shared_memory(c"wavetap-kfd", Self::mmio_offset(config) + 4096)?;
        let (memory_file, memory_window) = shared_memory(MEMORY_FILE, MEMORY_FILE_BYTES)?;
        let state = State {
            memory: Memory::new(memory_window),
            events: Events::default(),
            queues: BTreeMap::new(),
            tracers: config.gpus().map(|gpu| Tracer::new(config, config.chip(gpu))).collect(),
            code_caches: config.gpus().map(|_| CodeCache::default()).collect(),
            halted: Vec::new(),
            r_debug: 0,
        };
        Ok(Self {
            config,
            journal: Journal::open(&config.folder),
            kfd_file,
            memory_file,
            memory_window,
            kfd_window,
            state: Mutex::new(state),
            event_fired: Condvar::new(),
            started: Instant::now(),
        })
    }

    pub fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().expect("a panic aborts the process")
    }

    pub fn is_kfd(&self, descriptor: c_int) -> bool {
        is_same_file(descriptor, &self.kfd_file)
    }

    /// Opens a GPU's render node. They are all one file, so the position in it tells them apart.
    pub fn open_render_node(&self, gpu: Gpu) -> io::Result<File> {
        let path = format!("/proc/self/fd/{}", self.memory_file.as_raw_fd());
        let mut node = File::options().read(true).write(true).open(path)?;
        node.seek(SeekFrom::Start(gpu.0 as u64))?;
        Ok(node)
    }

    /// The GPU whose render node this is.
    pub fn render_node(&self, descriptor: c_int) -> Option<Gpu> {
        // SAFETY: asking for the position changes nothing.
        let position = || unsafe { libc::lseek(descriptor, 0, libc::SEEK_CUR) };
        is_same_file(descriptor, &self.memory_file).then(|| Gpu(position() as usize))
    }

    pub fn nanoseconds(&self) -> u64 {
        // The runtime takes a time of zero for a missing one.
        1_000_000_000 + self.started.elapsed().as_nanos() as u64
    }

    pub fn gpu_clock(&self) -> u64 {
        self.nanoseconds() / (1_000_000_000 / GPU_CLOCK_HZ)
    }

    pub fn doorbell_offset(gpu: Gpu, queue: u32) -> u64 {
        (gpu.0 as u64 * u64::from(DOORBELLS_PER_GPU) + u64::from(queue)) * DOORBELL_BYTES
    }

    pub fn mmio_offset(config: &Config) -> u64 {
        Self::doorbell_offset(Gpu(config.gpus().len()), 0)
    }

    pub fn doorbell(&self, gpu: Gpu, queue: u32) -> &'static AtomicU64 {
        assert!(queue < DOORBELLS_PER_GPU);
        let address = self.kfd_window + Self::doorbell_offset(gpu, queue) as usize;
        // SAFETY: the word is aligned and lies in the window, which is never unmapped.
        unsafe { AtomicU64::from_ptr(address as *mut u64) }
    }

    /// Ringing a doorbell is a plain store, so they have to be polled.
    fn run_queues(&self) -> ! {
        const SHORTEST_NAP: Duration = Duration::from_micros(50);
        const LONGEST_NAP: Duration = Duration::from_millis(2);
        let mut nap = SHORTEST_NAP;
        loop {
            let mut state = self.lock();
            let moved = queue::advance_all(self, &mut state);
            if mem::take(&mut state.events.have_fired) {
                self.event_fired.notify_all();
            }
            drop(state);
            if moved {
                nap = SHORTEST_NAP;
            } else {
                thread::sleep(nap);
                nap = LONGEST_NAP.min(nap * 2);
            }
        }
    }
}

fn is_same_file(descriptor: c_int, file: &File) -> bool {
    let identity = |file: io::Result<fs::Metadata>| file.ok().map(|file| (file.dev(), file.ino()));
    identity(fs::metadata(format!("/proc/self/fd/{descriptor}"))) == identity(file.metadata())
}

pub fn memory_file(name: &CStr) -> io::Result<File> {
    // SAFETY: the name is a C string.
    let descriptor = unsafe { libc::memfd_create(name.as_ptr(), libc::MFD_CLOEXEC) };
    if descriptor < 0 {
        return Err(io::Error::last_os_error());
    }
    // SAFETY: the descriptor is new, so nothing else owns it.
    Ok(unsafe { File::from_raw_fd(descriptor) })
}

/// A sparse file in memory, and the address at which it is mapped for good.
fn shared_memory(name: &CStr, bytes: u64) -> io::Result<(File, usize)> {
    let file = memory_file(name)?;
    file.set_len(bytes)?;
    let (access, sharing) = (libc::PROT_READ | libc::PROT_WRITE, libc::MAP_SHARED | libc::MAP_NORESERVE);
    // SAFETY: a new mapping at an address of the kernel's choice disturbs nothing.
    let window = unsafe { libc::mmap(ptr::null_mut(), bytes as usize, access, sharing, file.as_raw_fd(), 0) };
    if window == libc::MAP_FAILED {
        return Err(io::Error::last_os_error());
    }
    // SAFETY: the range was just mapped, and the advice only keeps it out of core files.
    unsafe { libc::madvise(window, bytes as usize, libc::MADV_DONTDUMP) };
    Ok((file, window as usize))
}
