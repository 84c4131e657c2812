//! Room on the stack for recursive types, whichever thread saves or loads and however it was built.

/// What a level takes at most, unoptimised, in the code that recurses outside the guards: tracing a
/// value, following a layout, and serde's own buffer.
const PER_LEVEL: usize = 3 << 10;
/// More than lies between two checks.
const SPARE: usize = 256 << 10;

/// Runs `work` with room for so many levels and bytes. It is on a new stack if this one lacks that.
#[inline]
pub(super) fn with_stack<T>(levels: u32, bytes: usize, work: impl FnOnce() -> T) -> T {
    // Nobody is helped by reserving more than 192 MiB.
    let room = SPARE + PER_LEVEL * levels.min(1 << 16) as usize + bytes;
    stacker::maybe_grow(room, room + room.max(4 * SPARE), work)
}
