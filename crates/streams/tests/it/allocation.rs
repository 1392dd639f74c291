use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use wavetap_streams::Span;
use wavetap_streams::detail::Queue;

use crate::open;

thread_local! {
    static ALLOCATIONS: Cell<u64> = const { Cell::new(0) };
}

struct Counting;

// SAFETY: the system's allocator does all the work.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        // SAFETY: the caller's promise is passed on.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: the caller's promise is passed on.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

fn allocations_of(work: impl FnOnce()) -> u64 {
    let before = ALLOCATIONS.get();
    work();
    ALLOCATIONS.get() - before
}

#[test]
fn a_scope_allocates_only_for_details_that_someone_hears() {
    let (_registry, stream) = open();
    let plain = || drop(stream.scope(Span::Task, "plain").here().begin());
    let detailed = || {
        let draft = stream.scope(Span::Task, "detailed").here().metadata("key", || "value");
        drop(draft.detail(|| Queue { id: 1, device: "GPU".into() }).begin());
    };
    assert_eq!([allocations_of(plain), allocations_of(detailed)], [0, 0]);

    stream.listen(Span::Task, |_| {});
    plain();
    assert_eq!(allocations_of(plain), 0);
    assert!(allocations_of(detailed) > 0);
}
