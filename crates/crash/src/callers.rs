//! Where a device function was called from, by its return address.

use std::collections::HashMap;

use wavetap_core::GpuAddress;
use wavetap_dbgapi::{Core, Memory, SavedWave, Wave};
use wavetap_isa::{Class, Encoding, Instruction};

use super::code::{CodeMap, Listing, Printer};
use super::{CallSite, Group};

/// The calling convention passes the return address in `s[30:31]`.
const LINK: u32 = 30;
const CALL_SIZE: u64 = 4;
/// The operand numbers from this one on are the constants 0 to 64.
const FIRST_CONSTANT: u32 = 128;
/// Each costs a look at some code, and corrupt waves may all have different ones.
const MOST_RETURN_ADDRESSES: usize = 256;

/// The call sites of one process.
#[derive(Default)]
pub(super) struct Callers {
    /// By return address; `None` if no call stands before it.
    sites: HashMap<GpuAddress, Option<CallSite>>,
    /// By function, the VGPR and lane in which it keeps each half of its return address.
    homes: HashMap<GpuAddress, Option<[(u8, usize); 2]>>,
}

impl Callers {
    /// Adds the call that brought a wave into `listing` to its group.
    pub fn add(
        &mut self,
        core: &Core,
        saved: &SavedWave,
        listing: &Listing,
        (code, printer): (&mut CodeMap<'_>, &mut Printer),
        group: &mut Group,
    ) {
        let Some(address) = saved.open(core).ok().and_then(|wave| self.return_address(&wave, listing)) else {
            return;
        };
        if !self.sites.contains_key(&address) && self.sites.len() < MOST_RETURN_ADDRESSES {
            let call = GpuAddress(address.0.wrapping_sub(CALL_SIZE));
            let caller = code.listing(listing.target, call, None);
            self.sites.insert(address, call_site(&caller, call, printer));
        }
        let Some(Some(site)) = self.sites.get(&address) else { return };
        let place =
            |site: &CallSite| (site.function.clone(), site.offset.unwrap_or(site.instruction.address.0));
        match group.called_from.iter_mut().find(|known| place(known) == place(site)) {
            Some(known) => known.waves += 1,
            None => group.called_from.push(site.clone()),
        }
    }

    /// A function that makes calls of its own keeps its return address in two lanes of a VGPR meanwhile.
    fn return_address(&mut self, wave: &Wave<impl Memory>, listing: &Listing) -> Option<GpuAddress> {
        let join = |[low, high]: [Option<u64>; 2]| Some(GpuAddress(high? << 32 | low?));
        let link =
            join([LINK, LINK + 1].map(|half| wave.scalar(wave.architecture().scalar_operand(half)?).ok()))?;
        if listing.index_of(link).is_none() {
            return Some(link);
        }
        let homes = *self.homes.entry(listing.start).or_insert_with(|| {
            let home = |half| listing.instructions.iter().find_map(|(_, it)| saves(it.as_ref()?, half));
            Some([home(LINK)?, home(LINK + 1)?])
        });
        join(homes?.map(|(vgpr, lane)| Some(u64::from(*wave.lanes(wave.vgpr(vgpr)).ok()?.get(lane)?))))
    }
}

/// The VGPR and lane to which an instruction writes a scalar register.
fn saves(instruction: &Instruction, scalar: u32) -> Option<(u8, usize)> {
    let is_save = instruction.mnemonic().starts_with("v_writelane")
        && instruction.encoding() == Encoding::Vop3
        && instruction.bits(32, 9) == scalar;
    let lane = instruction.bits(41, 9).checked_sub(FIRST_CONSTANT).filter(|_| is_save)?;
    Some((instruction.bits(0, 8) as u8, lane as usize))
}

/// Registers may hold anything, so an address counts only if a call that links through them stands there.
fn call_site(caller: &Listing, call: GpuAddress, printer: &mut Printer) -> Option<CallSite> {
    let index = caller.index_of(call)?;
    caller.instructions[index].1.filter(|it| it.class() == Class::Call && it.bits(16, 7) == LINK)?;
    Some(CallSite {
        function: caller.name.clone(),
        offset: caller.name.is_some().then(|| call.0.wrapping_sub(caller.start.0)),
        is_in_kernel: caller.is_kernel,
        instruction: printer.line(caller, index),
        source: printer.source(caller, call),
        waves: 1,
    })
}
