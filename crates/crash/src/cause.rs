//! Says what is wrong with an address, in terms of the kernel's arguments.

use wavetap_core::GpuAddress;
use wavetap_dbgapi::{Core, MappingKind};

use super::addresses::{Addresses, NULL_REACH, accessible_mapping};
use super::{Argument, Cause, NearestArgument};

/// A 32-bit index reaches this far over 16-byte elements.
const REACH_OF_AN_INDEX: u64 = 1 << 36;

pub(super) fn diagnose(
    core: &Core,
    address: GpuAddress,
    access: &Addresses,
    arguments: &[Argument],
) -> (Cause, Option<NearestArgument>) {
    if access.is_scratch {
        return (Cause::ScratchOverflow, None);
    }
    let nearest = nearest_pointer(core, address, access.base, arguments);
    let pointer = nearest.map(|(_, pointer)| pointer);
    let own_mapping =
        pointer.and_then(|pointer| accessible_mapping(core, pointer)).map(|mapping| mapping.region);
    let cause = match (accessible_mapping(core, address), pointer, own_mapping) {
        (_, Some(GpuAddress(0)), _) => Cause::NullPointer,
        (None, ..) if address.0 < NULL_REACH => Cause::NullPointer,
        (_, _, Some(region)) if address >= region.end() => {
            Cause::PastTheEnd { distance: address.0 - region.end().0 }
        }
        (_, _, Some(region)) if address < region.address => {
            Cause::BeforeTheStart { distance: region.address.0 - address.0 }
        }
        // Only the end of the access sticks out.
        (_, _, Some(region)) if region.end().0 - address.0 < access.bytes.into() => {
            Cause::PastTheEnd { distance: 0 }
        }
        (Some(mapping), ..) if mapping.kind == MappingKind::Host => Cause::HostMemory,
        (Some(_), ..) => Cause::NoAccess,
        (None, Some(_), _) => Cause::DanglingArgument,
        (None, None, _) => Cause::WildPointer,
    };
    let nearest = nearest.map(|(argument, pointer)| NearestArgument {
        name: argument.name.clone(),
        offset: address.0.wrapping_sub(pointer.0) as i64,
    });
    (cause, nearest)
}

/// The argument that the access has as its base; or else the closest, where overruns are commoner than underruns.
fn nearest_pointer<'a>(
    core: &Core,
    address: GpuAddress,
    base: Option<GpuAddress>,
    arguments: &'a [Argument],
) -> Option<(&'a Argument, GpuAddress)> {
    let distance = |pointer: GpuAddress| {
        let end = accessible_mapping(core, pointer).map_or(pointer, |mapping| mapping.region.end());
        let gap = if address < pointer {
            (pointer.0 - address.0).saturating_mul(2)
        } else {
            address.0.saturating_sub(end.0)
        };
        (base != Some(pointer), gap, address.0.abs_diff(pointer.0))
    };
    let pointers = arguments.iter().filter_map(|argument| Some((argument, argument.pointer?)));
    pointers
        .filter(|(_, pointer)| address.0.abs_diff(pointer.0) < REACH_OF_AN_INDEX)
        .min_by_key(|(_, pointer)| distance(*pointer))
}
