//! An allocator that counts.
#![allow(dead_code, reason = "each test uses a part")]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::hint::black_box;

thread_local! {
    /// Bytes in use and allocations made, per thread so that tests can run side by side.
    static HEAP: Cell<(isize, usize)> = const { Cell::new((0, 0)) };
    static PEAK: Cell<isize> = const { Cell::new(0) };
}

struct Counting;

#[allow(unsafe_code)]
// SAFETY: every call is passed on unchanged to `System`. The counters have no destructor and a
// constant initialiser, so touching them neither allocates nor fails.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let (bytes, allocations) = HEAP.get();
        HEAP.set((bytes + layout.size() as isize, allocations + 1));
        PEAK.set(PEAK.get().max(HEAP.get().0));
        // SAFETY: the caller upholds `alloc`'s contract, which is the same for `System`.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        let (bytes, allocations) = HEAP.get();
        HEAP.set((bytes - layout.size() as isize, allocations));
        // SAFETY: `pointer` came from `System.alloc` above, with this layout.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

/// The bytes that `action` leaves allocated.
pub fn growth(action: impl FnOnce()) -> isize {
    let before = HEAP.get().0;
    action();
    HEAP.get().0 - before
}

pub fn allocations<T>(action: impl FnOnce() -> T) -> usize {
    let before = HEAP.get().1;
    black_box(action());
    HEAP.get().1 - before
}

/// The result of `action`, and the most bytes that it had allocated at once.
pub fn peak<T>(action: impl FnOnce() -> T) -> (T, isize) {
    let before = HEAP.get().0;
    PEAK.set(before);
    (action(), PEAK.get() - before)
}
