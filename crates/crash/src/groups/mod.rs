//! Sorts the waves of each process into groups.

mod weigh;

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use wavetap_core::{GpuAddress, Target};
use wavetap_dbgapi::{
    Core, DispatchId, DispatchPacket, Exceptions, KernelDescriptor, Process, Queue, SavedWave, StopReasons,
};
use wavetap_isa::Class;

use super::callers::Callers;
use super::code::{CodeMap, Listing, Printer};
use super::flight::{Flow, Pending};
use super::{CoreFile, Crash, FaultAddress, Group, Launch, Options, Rank, WaveSummary, arguments, evidence};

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
    /// The groups and accesses that share a fault address with another access of the group.
    rivals: HashSet<(usize, usize)>,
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
        let addresses = options.fault_addresses();
        let fault_addresses = addresses
            .iter()
            .map(|&address| FaultAddress { address, matches: Vec::new(), near_ranks: Vec::new() })
            .collect();
        Self {
            options,
            printer: Printer::new(options),
            crash: Crash { fault_address: addresses.first().copied(), fault_addresses, ..Crash::default() },
            indices: HashMap::new(),
            pending: HashMap::new(),
            traced_instructions: 0,
            rivals: HashSet::new(),
        }
    }

    pub fn add(&mut self, core: &Core) {
        let process = core.read_process(self.options.read);
        let rank = self.crash.ranks.len();
        let code = CodeMap::new(core, &process.code_objects, self.options);
        let mut current = Current { core, process: &process, rank, code, places: HashMap::new() };
        let (mut callers, mut suspects) = (Callers::default(), Vec::new());
        let suspects_all = self.has_unclaimed_fault(&process);
        for wave in &process.waves {
            let (index, listing) = self.place(&mut current, wave);
            if wave.stop_reasons.intersects(MEMORY_FAULTS) || (suspects_all && wave.stop_reasons.is_empty()) {
                self.trace(index, &listing, wave);
                suspects.push((wave, index));
            }
            if !listing.is_kernel {
                callers.add(
                    core,
                    wave,
                    &listing,
                    (&mut current.code, &mut self.printer),
                    &mut self.crash.groups[index],
                );
            }
            self.crash.groups[index].waves.push(self.crash.waves.len());
            self.crash.waves.push(WaveSummary::new(rank, wave));
        }
        let fault_address = self.weigh(core, rank, &suspects);
        let unfinished_kernels =
            if process.waves.is_empty() { current.unfinished_kernels() } else { Vec::new() };
        let code_damage = current.code.damage();
        let (missing_code, lacks_code_files) = (current.code.missing, current.code.lacks_files);
        self.crash.ranks.push(Rank {
            files: files_of(core).collect(),
            copies: Vec::new(),
            fault_address,
            pid: core.pid(),
            command: core.command().map(str::to_owned),
            unfinished_kernels,
            missing_code,
            lacks_code_files,
            code_damage,
            agents: process.agents,
            queues: process.queues,
            dispatches: process.dispatches,
            code_objects: process.code_objects,
            damage: process.damage,
        });
    }

    pub fn add_copy(&mut self, rank: usize, core: &Core) {
        self.crash.ranks[rank].copies.extend(files_of(core));
    }

    pub fn finish(mut self) -> Crash {
        let mut groups: Vec<_> = self.crash.groups.drain(..).enumerate().collect();
        for (index, group) in &mut groups {
            let has_rival = |access| self.rivals.contains(&(*index, access));
            evidence::conclude(&mut group.in_flight, group.stop_reasons.intersects(MEMORY_FAULTS), has_rival);
            group.called_from.sort_by_key(|site| Reverse(site.waves));
            group.kernel = group.kernel.take().or_else(|| calling_kernel(group));
        }
        groups.sort_by_key(|(_, group)| {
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
        let places: HashMap<_, _> =
            groups.iter().enumerate().map(|(place, (index, _))| (*index, place)).collect();
        for found in self.crash.fault_addresses.iter_mut().flat_map(|fault| &mut fault.matches) {
            found.group = places[&found.group];
        }
        self.crash.disassembler_problem = self.printer.problem();
        self.crash.groups = groups.into_iter().map(|(_, group)| group).collect();
        self.crash
    }

    /// The GPU may be stopped before the wave that faulted has trapped.
    fn has_unclaimed_fault(&self, process: &Process) -> bool {
        let has_faulted =
            process.agents.iter().any(|agent| agent.exceptions.contains(Exceptions::DEVICE_MEMORY_VIOLATION));
        (has_faulted || self.crash.fault_address.is_some())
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

    fn trace(&mut self, index: usize, listing: &Listing, wave: &SavedWave) {
        let group = &mut self.crash.groups[index];
        self.pending.entry(index).or_insert_with(|| {
            let pc =
                listing.index_of(wave.pc).filter(|_| self.traced_instructions < MOST_TRACED_INSTRUCTIONS);
            self.traced_instructions += listing.instructions.len();
            let pending =
                pc.map_or(Vec::new(), |pc| Flow::new(listing, wave.record.lane_count()).pending_at(pc));
            group.in_flight =
                pending.iter().map(|access| evidence::describe(access, listing, &mut self.printer)).collect();
            pending
        });
    }
}

fn files_of(core: &Core) -> impl Iterator<Item = CoreFile> {
    core.files().map(|(path, kind)| CoreFile { path: path.to_owned(), kind })
}

/// The kernel of waves that do not know their dispatch, if it made the call for all of them.
fn calling_kernel(group: &Group) -> Option<String> {
    let kernel = group.called_from.first()?.function.as_ref()?;
    let from_kernel =
        group.called_from.iter().filter(|site| site.is_in_kernel && site.function.as_ref() == Some(kernel));
    (from_kernel.map(|site| site.waves).sum::<usize>() == group.waves.len()).then(|| kernel.clone())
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
        called_from: Vec::new(),
        code: around.map(|index| printer.line(listing, index)).collect(),
        launches: Vec::new(),
        waves: Vec::new(),
        in_flight: Vec::new(),
    }
}
