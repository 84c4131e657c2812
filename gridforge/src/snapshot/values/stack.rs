//! Room on the stack for recursive types, whichever thread saves or loads and however it was built.
//!
//! Shallow values stay on the caller's stack. Deep ones get a stack of their own, once for a whole list.
//!
//! WebAssembly keeps its calls on a second stack, of about 1 MB, which a program can neither measure nor grow.
//! There each level is charged an estimate of its calls, and a value that would use up the budget is refused.
//! The charges are below what a level took in any earlier release, and above what it takes now.

use std::cell::Cell;

const IS_WASM: bool = cfg!(target_family = "wasm");
/// What a level of a schema's limit adds to the budget. A unit is about 60 bytes.
const CALLS_PER_LEVEL: u64 = 4;
/// How many times as much an unoptimised build takes.
const UNOPTIMISED: u64 = if cfg!(debug_assertions) { 4 } else { 1 };

/// Only a recursive type gets this deep.
pub(in crate::snapshot) const DEEP: u32 = 12;
/// What a level takes at most, unoptimised, where serde reads from a buffer of its own and we have no say.
const PER_LEVEL: usize = 3 << 10;
/// More than lies between two checks.
const SPARE: usize = 256 << 10;

pub(in crate::snapshot) struct Stack {
    /// The lowest address of the stack that we are on, if it is one of ours.
    end: Cell<Option<usize>>,
    calls_left: Cell<u64>,
}

impl Stack {
    /// A limit that has been raised says that the stack for calls is larger too.
    pub fn new(max_depth: u32) -> Self {
        let levels = max_depth.max(crate::snapshot::schema::MAX_DEPTH);
        Self {
            end: Cell::new(None),
            calls_left: Cell::new(u64::from(levels) * CALLS_PER_LEVEL / UNOPTIMISED),
        }
    }

    /// Charges for a level, if the budget allows. [`leave`](Self::leave) gives that back.
    #[inline]
    pub fn enter(&self, calls: u64) -> bool {
        !IS_WASM
            || self
                .calls_left
                .get()
                .checked_sub(calls)
                .map(|left| self.calls_left.set(left))
                .is_some()
    }

    #[inline]
    pub fn leave(&self, calls: u64) {
        if IS_WASM {
            self.calls_left.set(self.calls_left.get() + calls);
        }
    }

    pub fn is_ours(&self) -> bool {
        self.end.get().is_some()
    }

    /// Whether it has room for a `T` of so many levels.
    #[inline]
    pub fn has_room<T>(&self, levels: u32) -> bool {
        self.end.get().is_some_and(|end| position().saturating_sub(end) >= room::<T>(levels))
    }

    /// Runs `work` on a new stack that has.
    #[cold]
    #[inline(never)]
    pub fn grow<T>(&self, levels: u32, work: impl FnOnce() -> T) -> T {
        let mut work = Some(work);
        let mut result = None;
        self.grow_by(room::<T>(levels), &mut || result = work.take().map(|work| work()));
        result.expect("the work has run")
    }

    /// It is not generic, or the switch of stacks would be compiled for each part of each saved type.
    fn grow_by(&self, room: usize, work: &mut dyn FnMut()) {
        let bytes = room + room.max(4 * SPARE);
        let outer_end = self.end.get();
        on_new_stack(bytes, || {
            self.end.set(Some(position().saturating_sub(bytes)));
            work();
        });
        self.end.set(outer_end);
    }
}

/// An unoptimised build copies a value many times on its way up. Nobody needs over 192 MiB for levels.
#[inline]
fn room<T>(levels: u32) -> usize {
    SPARE + 64 * size_of::<T>() + PER_LEVEL * levels.min(1 << 16) as usize
}

#[inline]
fn position() -> usize {
    let local = 0u8;
    std::ptr::from_ref(&local).addr()
}

// `corosensei` needs no C compiler, but knows fewer targets. Cargo.toml has the same condition.
#[cfg(any(
    all(unix, any(target_arch = "x86_64", target_arch = "aarch64")),
    all(windows, target_arch = "x86_64")
))]
fn on_new_stack(bytes: usize, work: impl FnOnce()) {
    let stack = corosensei::stack::DefaultStack::new(bytes);
    corosensei::on_stack(stack.expect("out of memory for a stack"), work);
}

#[cfg(not(any(
    all(unix, any(target_arch = "x86_64", target_arch = "aarch64")),
    all(windows, target_arch = "x86_64")
)))]
use stacker::grow as on_new_stack;
