/// What the simulated driver has seen, over all processes.
#[derive(Clone, Debug, Default)]
pub struct Journal {
    /// Every dispatch but the HSA runtime's own copies, in the order in which they ran.
    pub dispatches: Vec<Dispatch>,
    /// The GPU and size of every allocation of VRAM.
    pub vram_allocations: Vec<(usize, u64)>,
    /// The GPU and id of every queue that was destroyed.
    pub destroyed_queues: Vec<(usize, u32)>,
    /// For every buffer of PM4 commands that ran, the id of its queue, and whether that had profiling on.
    pub command_buffers: Vec<(u32, bool)>,
}

/// A dispatch that reached a simulated GPU.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Dispatch {
    /// The id of the process.
    pub process: u32,
    /// The GPU's index.
    pub gpu: usize,
    /// The driver's id of the queue.
    pub queue: u32,
    /// The kernel's symbol, without `.kd`.
    pub kernel: String,
    /// One bit for each engine that traced it.
    pub traced_engines: u64,
}

impl Journal {
    pub(crate) fn parse(text: &str) -> Self {
        let mut journal = Self::default();
        for line in text.lines() {
            journal.add(line).unwrap_or_else(|| panic!("the journal has the line {line:?}"));
        }
        journal
    }

    fn add(&mut self, line: &str) -> Option<()> {
        match line.split(' ').collect::<Vec<_>>()[..] {
            [_, "vram", gpu, bytes] => self.vram_allocations.push((gpu.parse().ok()?, bytes.parse().ok()?)),
            [_, "destroy-queue", gpu, id] => {
                self.destroyed_queues.push((gpu.parse().ok()?, id.parse().ok()?))
            }
            [_, "commands", queue, is_profiled] => {
                self.command_buffers.push((queue.parse().ok()?, is_profiled.parse().ok()?))
            }
            [process, "dispatch", gpu, queue, kernel, engines] => self.dispatches.push(Dispatch {
                process: process.parse().ok()?,
                gpu: gpu.parse().ok()?,
                queue: queue.parse().ok()?,
                kernel: kernel.to_owned(),
                traced_engines: wavetap_core::number::parse_prefixed_hex(engines)?,
            }),
            _ => return None,
        }
        Some(())
    }
}
