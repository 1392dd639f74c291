//! From XPTI's records to our typed details.

use wavetap_streams::detail::{self, Access};
use wavetap_streams::{Detail, EventId, Handle, Metadata, Value};

use crate::abi;

/// `sycl::access::target::host_buffer` and `host_task`.
const HOST_TARGETS: [u32; 2] = [2018, 2021];

pub(crate) fn allocation(record: &abi::Allocation) -> Detail {
    let &abi::Allocation { handle, address, size, guard_size } = record;
    detail::Memory { address: Handle(address), size, guard_size, owner: Handle(handle) }.into()
}

/// Unified shared memory has no record, only metadata.
pub(crate) fn unified_memory(metadata: &Metadata) -> Detail {
    let (address, size) = (Handle(number(metadata, "memory_ptr")), number(metadata, "memory_size"));
    detail::Memory { address, size, ..Default::default() }.into()
}

pub(crate) fn queue(metadata: &Metadata) -> Detail {
    let device = metadata.get("sycl_device_name").map(Value::to_string).unwrap_or_default();
    detail::Queue { id: number(metadata, "queue_id"), device }.into()
}

pub(crate) fn edge(event: &abi::Event) -> Detail {
    detail::Edge { source: EventId::foreign(event.source_id), target: EventId::foreign(event.target_id) }
        .into()
}

/// # Safety
///
/// The record's type name is null or a C string.
pub(crate) unsafe fn buffer(record: &abi::Buffer) -> Detail {
    Detail::from(detail::Buffer {
        handle: Handle(record.handle),
        host_address: Handle(record.host_address),
        // SAFETY: the caller's promise.
        element_type: unsafe { abi::text(record.element_type) }.unwrap_or_default().into_owned(),
        element_size: record.element_size,
        range: range(record.range, record.dimensions),
    })
}

/// The rest of the record is not filled in at destruction.
pub(crate) fn destroyed_buffer(handle: &u64) -> Detail {
    detail::Buffer { handle: Handle(*handle), ..Default::default() }.into()
}

pub(crate) fn association(record: &abi::Association) -> Detail {
    detail::Association { object: Handle(record.object), memory: Handle(record.memory) }.into()
}

pub(crate) fn accessor(record: &abi::Accessor) -> Detail {
    Detail::from(detail::Accessor {
        handle: Handle(record.handle),
        buffer: Handle(record.buffer),
        access: access(record.mode),
        on_host: HOST_TARGETS.contains(&record.target),
    })
}

pub(crate) fn image(record: &abi::Image) -> Detail {
    let sampler = record.addressing.get().map(|addressing| detail::Sampler {
        addressing,
        coordinates: record.coordinates.get().unwrap_or_default(),
        filtering: record.filtering.get().unwrap_or_default(),
    });
    Detail::from(detail::Image {
        handle: Handle(record.handle),
        host_address: Handle(record.host_address),
        range: range(record.range, record.dimensions),
        format: record.format,
        sampler,
    })
}

pub(crate) fn destroyed_image(handle: &u64) -> Detail {
    detail::Image { handle: Handle(*handle), ..Default::default() }.into()
}

/// # Safety
///
/// The record's type name is null or a C string.
pub(crate) unsafe fn image_accessor(record: &abi::ImageAccessor) -> Detail {
    Detail::from(detail::ImageAccessor {
        handle: Handle(record.handle),
        image: Handle(record.image),
        sampled: record.mode.get().is_none(),
        access: record.mode.get().map_or(Access::Read, access),
        // SAFETY: the caller's promise.
        element_type: unsafe { abi::text(record.element_type) }.unwrap_or_default().into_owned(),
        element_size: record.element_size,
    })
}

/// From `sycl::access::mode`, in which two more modes discard the old contents.
fn access(mode: u32) -> Access {
    match mode {
        1024 => Access::Read,
        1025 | 1027 => Access::Write,
        1026 | 1028 => Access::ReadWrite,
        1029 => Access::Atomic,
        _ => Access::Unknown,
    }
}

fn range(sides: [u64; 3], dimensions: u32) -> Vec<u64> {
    sides.into_iter().take(dimensions as usize).collect()
}

fn number(metadata: &Metadata, key: &str) -> u64 {
    match metadata.get(key) {
        Some(&Value::Unsigned(number)) => number,
        Some(&Value::Signed(number)) => number.cast_unsigned(),
        _ => 0,
    }
}
