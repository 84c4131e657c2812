//! Issues an identity to each new world, skipping those of worlds loaded from snapshots.

use std::collections::BTreeSet;

use crate::lock::Lock;

/// Starts high, to stay clear of the small numbers people give to `with_identity`.
const FIRST: u32 = 0x9000_0000;

static IDENTITIES: Lock<Identities> =
    Lock::new(Identities { next: FIRST, loaded: BTreeSet::new() });

struct Identities {
    next: u32,
    /// The loaded identities from `FIRST` up. Moving `next` past them instead would let one
    /// snapshot use up the range.
    loaded: BTreeSet<u32>,
}

pub(super) fn issue() -> u32 {
    let Identities { next, loaded } = &mut *IDENTITIES.lock();
    loop {
        let identity = std::mem::replace(next, next.checked_add(1).unwrap_or(FIRST));
        if !loaded.contains(&identity) {
            return identity;
        }
    }
}

/// Keeps the identity of a loaded world from being issued.
pub(super) fn reserve(identity: u32) {
    if identity >= FIRST {
        IDENTITIES.lock().loaded.insert(identity);
    }
}
