use wavetap_core::GpuAddress;
use wavetap_pm4::{Family, Stream};

use crate::control::ControlLayout;
use crate::{Counter, Error, Gpu, InvalidOption, Options, Role, Slice, counters, layout, sequence};

/// The clock's rate goes into the trace as 20 bits of kHz.
const CLOCK_LIMIT_KHZ: u64 = 1 << 20;

/// Options that are known to suit a GPU, with the buffer layout that follows from them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Plan {
    gpu: Gpu,
    options: Options,
    slices: Vec<Slice>,
    counters: Vec<(Counter, u32)>,
}

/// Where a trace's buffers lie.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Addresses {
    /// The control buffer, to which the stop stream copies each engine's status.
    pub control: GpuAddress,
    /// The data buffer, which the engines fill.
    pub data: GpuAddress,
}

/// The commands that go before and after the work to be traced.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Streams {
    /// Arms the engines.
    pub start: Stream,
    /// Drains them, and saves how much each wrote.
    pub stop: Stream,
    /// The dword of `stop` at which it begins to poll the engines.
    pub(crate) drain_offset: usize,
}

impl Plan {
    /// Checks `options` against `gpu`.
    pub fn new(gpu: &Gpu, options: &Options) -> Result<Self, InvalidOption> {
        check_target_cu(gpu, options.traced_cu())?;
        let slices = layout::divide(gpu, options.engine_mask, options.buffer_size)?;
        options.check()?;
        if options.clock_markers && !(1..CLOCK_LIMIT_KHZ).contains(&(gpu.clock_hz() / 1000)) {
            let expected = format!("1 to {} kHz for clock markers", CLOCK_LIMIT_KHZ - 1);
            return Err(InvalidOption::new("the clock's rate", expected, format!("{} Hz", gpu.clock_hz())));
        }
        let counters = counters::resolve(options, gpu.target())?;
        Ok(Self { gpu: *gpu, options: options.clone(), slices, counters })
    }

    /// The GPU.
    pub fn gpu(&self) -> &Gpu {
        &self.gpu
    }

    /// The options.
    pub fn options(&self) -> &Options {
        &self.options
    }

    /// Each engine's part of the data buffer, in engine order.
    pub fn slices(&self) -> &[Slice] {
        &self.slices
    }

    /// The counters that are sampled, in the order in which the trace holds them.
    pub fn counters(&self) -> impl ExactSizeIterator<Item = &Counter> {
        self.counters.iter().map(|(counter, _)| counter)
    }

    /// A sentence for each option that is accepted, as AMD's library accepts it, but may not do what was meant.
    pub fn cautions(&self) -> Vec<String> {
        let Options { simd, vmid, legacy, concurrent, occupancy_only, .. } = self.options;
        let (target, is_gfx9) = (self.gpu.target(), self.gpu.family() == Family::Gfx9);
        let mut cautions = Vec::new();
        if is_gfx9 && simd & 0xf == 0 && !occupancy_only && legacy.is_none() {
            cautions.push(format!(
                "SIMD mask {simd:#x} selects no SIMD on {target}, so no instruction is traced"
            ));
        } else if is_gfx9 && simd > 0xf {
            cautions.push(format!("SIMD mask {simd:#x} has more than 4 bits; {:#x} is used", simd & 0xf));
        } else if !is_gfx9 && simd > 3 && simd != Options::default().simd {
            cautions.push(format!("{target} traces one SIMD, 0 to 3; {simd:#x} selects SIMD {}", simd & 3));
        }
        if is_gfx9 && vmid > 3 {
            cautions.push(format!("VMID mask {vmid:#x} has more than 2 bits; {:#x} is used", vmid & 3));
        }
        if !is_gfx9 && (vmid != 0 || concurrent || legacy.is_some()) {
            cautions
                .push(format!("the VMID mask, legacy masks and concurrent mode are for gfx9, not {target}"));
        }
        cautions
    }

    /// The start and stop streams for buffers at these addresses.
    pub fn streams(&self, addresses: Addresses) -> Result<Streams, Error> {
        check_address(Role::Control, addresses.control, self.control().buffer_size(), 8)?;
        check_address(Role::Data, addresses.data, self.options.buffer_size, layout::PAGE)?;
        Ok(sequence::build(self, addresses))
    }

    pub(crate) fn selected(&self) -> impl Iterator<Item = &Slice> {
        self.slices.iter().filter(|slice| slice.selected)
    }

    pub(crate) fn counter_events(&self) -> &[(Counter, u32)] {
        &self.counters
    }

    pub(crate) fn control(&self) -> ControlLayout {
        ControlLayout::new(self.gpu.shape().engines, self.options.clock_markers)
    }
}

fn check_target_cu(gpu: &Gpu, target_cu: u32) -> Result<(), InvalidOption> {
    if target_cu < gpu.target_cus() {
        return Ok(());
    }
    let unit =
        if gpu.family() == Family::Gfx9 { "the CUs of an engine" } else { "the WGPs of a shader array" };
    let expected = format!("0 to {}, {unit} on {}", gpu.target_cus() - 1, gpu.target());
    Err(InvalidOption::new("target CU", expected, target_cu))
}

fn check_address(role: Role, address: GpuAddress, bytes: u64, alignment: u64) -> Result<(), Error> {
    if !address.0.is_multiple_of(alignment) || address.0.saturating_add(bytes) > 1 << 48 {
        return Err(Error::Address { role, address, bytes, alignment });
    }
    Ok(())
}
