//! Sorts the waves of each process into groups.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::rc::Rc;

use wavetap_core::{GpuAddress, Target};
use wavetap_dbgapi::{
    Core, DispatchId, DispatchPacket, Exceptions, KernelDescriptor, Process, Queue, SavedWave, StopReasons,
};
use wavetap_isa::Class;

use super::code::{CodeMap, Listing, Printer};
use super::fault::{self, Witnesses};
use super::flight::{Flow, Pending};
use super::{CoreFile, Crash, Group, Launch, Options, Rank, WaveSummary, arguments};

const LINES_BEFORE: usize = 5;
const LINES_AFTER: usize = 2;
const MOST_PACKETS_SEARCHED: usize = 8;
/// Tracing a place may walk its whole function for each access, so this bounds the time taken.
const MOST_TRACED_INSTRUCTIONS: usize = 1 << 20;

const MEMORY_FAULTS: StopReasons = StopReasons::MEMORY_VIOLATION.union(StopReasons::ADDRESS_ERROR);
const TRAPS: StopReasons = StopReasons::ASSERT_TRAP
    .union(StopReasons::DEBUG_TRAP)
    .union(StopReasons::TRAP)
    .union(StopReasons::BREAKPOINT);
/// The reasons that do not end a program.
const HARMLESS: StopReasons = StopReasons::BREAKPOINT
    .union(StopReasons::SINGLE_STEP)
    .union(StopReasons::WATCHPOINT)
    .union(StopReasons::DEBUG_TRAP);

/// What the waves of a group have in common. It does not depend on where their code was loaded.
#[derive(PartialEq, Eq, Hash)]
struct Key {
    stop_reasons: StopReasons,
    is_halted: bool,
    target: Target,
    lanes: u32,
    kernel: Option<String>,
    code: u64,
    /// From the start of the listing, or the PC itself if there is no code.
    offset: u64,
}

pub(super) struct Grouper<'a> {
    options: &'a Options,
    printer: Printer,
    crash: Crash,
    indices: HashMap<Key, usize>,
    /// For the groups that were traced, the accesses behind their `in_flight`.
    pending: HashMap<usize, Vec<Pending>>,
    traced_instructions: usize,
}

/// A wave's PC, dispatch, stop reasons and halt.
type Situation = (GpuAddress, Option<DispatchId>, StopReasons, bool);

/// The process that is being added.
struct Current<'a> {
    core: &'a Core,
    process: &'a Process,
    rank: usize,
    code: CodeMap<'a>,
    /// Spares most waves the work of finding their group.
    places: HashMap<Situation, (usize, Rc<Listing>)>,
}

impl Current<'_> {
    fn unfinished_kernels(&mut self) -> Vec<String> {
        let oldest_kernel = |queue: &Queue| {
            // Barrier packets may come first; they lead to no kernel.
            queue.packets.clone()?.take(MOST_PACKETS_SEARCHED).find_map(|id| {
                let packet = DispatchPacket::read(self.core, queue.packet_address(id)?).ok()?;
                let entry =
                    KernelDescriptor::read(self.core, packet.kernel_descriptor_address).ok()?.entry_address;
                let origin = self.code.origin(entry)?;
                Some(
                    origin.function_at(entry).filter(|function| function.is_kernel)?.demangled().into_owned(),
                )
            })
        };
        self.process.queues.iter().filter_map(oldest_kernel).collect()
    }
}

impl<'a> Grouper<'a> {
    pub fn new(options: &'a Options) -> Self {
        Self {
            options,
            printer: Printer::new(options),
            crash: Crash { fault_address: options.fault_address, ..Crash::default() },
            indices: HashMap::new(),
            pending: HashMap::new(),
            traced_instructions: 0,
        }
    }

    pub fn add(&mut self, core: &Core) {
        let process = core.read_process(self.options.read);
        let rank = self.crash.ranks.len();
        let code = CodeMap::new(core, &process.code_objects, self.options);
        let mut current = Current { core, process: &process, rank, code, places: HashMap::new() };
        let mut witnesses = Witnesses::new(core, rank, self.options.fault_address);
        let suspects_all = self.has_unclaimed_fault(&process);
        for wave in &process.waves {
            let (index, listing) = self.place(&mut current, wave);
            if wave.stop_reasons.intersects(MEMORY_FAULTS) || (suspects_all && wave.stop_reasons.is_empty()) {
                self.trace(index, &listing, wave, &mut witnesses);
            }
            self.crash.groups[index].waves.push(self.crash.waves.len());
            self.crash.waves.push(WaveSummary::new(rank, wave));
        }
        let unfinished_kernels =
            if process.waves.is_empty() { current.unfinished_kernels() } else { Vec::new() };
        let missing_code = current.code.missing;
        self.crash.ranks.push(Rank {
            files: core.files().map(|(path, kind)| CoreFile { path: path.to_owned(), kind }).collect(),
            pid: core.pid(),
            command: core.command().map(str::to_owned),
            unfinished_kernels,
            missing_code,
            agents: process.agents,
            queues: process.queues,
            dispatches: process.dispatches,
            code_objects: process.code_objects,
            damage: process.damage,
        });
    }

    pub fn finish(mut self) -> Crash {
        for group in &mut self.crash.groups {
            fault::conclude(&mut group.in_flight, group.stop_reasons.intersects(MEMORY_FAULTS));
        }
        self.crash.groups.sort_by_key(|group| {
            let reasons = group.stop_reasons;
            let confidence = group.culprit().and_then(|culprit| culprit.confidence);
            Reverse((
                !HARMLESS.contains(reasons),
                confidence,
                !reasons.is_empty(),
                reasons.intersects(MEMORY_FAULTS),
                group.waves.len(),
            ))
        });
        self.crash
    }

    /// The GPU may be stopped before the wave that faulted has trapped.
    fn has_unclaimed_fault(&self, process: &Process) -> bool {
        let has_faulted =
            process.agents.iter().any(|agent| agent.exceptions.contains(Exceptions::DEVICE_MEMORY_VIOLATION));
        (has_faulted || self.options.fault_address.is_some())
            && !process.waves.iter().any(|wave| wave.stop_reasons.intersects(MEMORY_FAULTS))
    }

    /// Finds or starts the group of a wave, and notes its dispatch there.
    fn place(&mut self, current: &mut Current<'_>, wave: &SavedWave) -> (usize, Rc<Listing>) {
        let place = (wave.pc, wave.dispatch, wave.stop_reasons, wave.is_halted);
        if let Some(known) = current.places.get(&place) {
            return known.clone();
        }
        let dispatch = wave.dispatch.and_then(|id| id.get(current.process));
        let entry = dispatch.and_then(|dispatch| dispatch.kernel_entry_address);
        let target = wave.record.architecture().target();
        let listing = current.code.listing(target, wave.pc, entry);
        // A wave that does not know its kernel is in it, unless it has made a call.
        let start = entry.unwrap_or(wave.pc);
        let origin = current.code.origin(start);
        let kernel = origin
            .as_ref()
            .and_then(|origin| origin.function_at(start))
            .filter(|function| function.is_kernel);
        let key = Key {
            stop_reasons: wave.stop_reasons,
            is_halted: wave.is_halted,
            target,
            lanes: wave.record.lane_count(),
            kernel: kernel.map(|kernel| kernel.demangled().into_owned()),
            code: listing.fingerprint,
            offset: if listing.instructions.is_empty() {
                wave.pc.0
            } else {
                wave.pc.0.wrapping_sub(listing.start.0)
            },
        };
        let index = *self.indices.entry(key).or_insert_with_key(|key| {
            self.crash.groups.push(start_group(key, wave.pc, &listing, &mut self.printer));
            self.crash.groups.len() - 1
        });
        let launches = &mut self.crash.groups[index].launches;
        if let Some(dispatch) = dispatch {
            let arguments = arguments::read(current.core, dispatch, origin.as_ref(), kernel);
            launches.push(Launch {
                rank: current.rank,
                dispatch: dispatch.id,
                packet: dispatch.packet,
                arguments,
            });
        }
        current.places.insert(place, (index, listing.clone()));
        (index, listing)
    }

    fn trace(&mut self, index: usize, listing: &Listing, wave: &SavedWave, witnesses: &mut Witnesses<'_>) {
        let group = &mut self.crash.groups[index];
        let pending = self.pending.entry(index).or_insert_with(|| {
            let pc =
                listing.index_of(wave.pc).filter(|_| self.traced_instructions < MOST_TRACED_INSTRUCTIONS);
            self.traced_instructions += listing.instructions.len();
            let pending =
                pc.map_or(Vec::new(), |pc| Flow::new(listing, wave.record.lane_count()).pending_at(pc));
            group.in_flight =
                pending.iter().map(|access| fault::describe(access, listing, &mut self.printer)).collect();
            pending
        });
        let own = group.launches.iter().rfind(|launch| Some(launch.dispatch) == wave.dispatch);
        witnesses.hear(wave, own.map_or(&[], |launch| &launch.arguments), pending, &mut group.in_flight);
    }
}

fn start_group(key: &Key, pc: GpuAddress, listing: &Listing, printer: &mut Printer) -> Group {
    let at = listing.index_of(pc);
    let around = at.map_or(0..0, |at| {
        at.saturating_sub(LINES_BEFORE)..listing.instructions.len().min(at + 1 + LINES_AFTER)
    });
    // After a trap, the PC is that of the next instruction.
    let is_trap = |&index: &usize| listing.instructions[index].1.is_some_and(|it| it.class() == Class::Trap);
    let trap =
        at.and_then(|at| at.checked_sub(1)).filter(is_trap).filter(|_| key.stop_reasons.intersects(TRAPS));
    Group {
        stop_reasons: key.stop_reasons,
        is_halted: key.is_halted,
        kernel: key.kernel.clone(),
        function: listing.name.clone(),
        offset: listing.name.is_some().then_some(key.offset),
        pc,
        source: printer.source(listing, trap.map_or(pc, |trap| listing.address_of(trap))),
        code: around.map(|index| printer.line(listing, index)).collect(),
        launches: Vec::new(),
        waves: Vec::new(),
        in_flight: Vec::new(),
    }
}
