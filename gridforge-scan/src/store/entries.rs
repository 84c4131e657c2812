//! The registry: where each occupant is registered.

use std::ops::{Index, IndexMut};

use glam::IVec3;
use gridforge_core::internal::push_thriftily;

use super::extras::Extras;
use super::ordinals::Ordinals;
use super::{BucketId, Lane, TreeId};
use crate::kernel::prefetch;
use crate::{Body, GlobalId, GroupId};

/// Says whose registration a lane holds: a home, by its occupant's ordinal, or an extra one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Owner(pub(super) u32);

impl Owner {
    const EXTRA: u32 = 1 << 31;

    #[inline]
    pub fn home(ordinal: usize) -> Self {
        assert!(ordinal < Self::EXTRA as usize, "capacity overflow");
        Self(ordinal as u32)
    }

    pub(super) fn extra(number: usize) -> Self {
        Self(Self::home(number).0 | Self::EXTRA)
    }

    #[inline]
    pub fn is_home(self) -> bool {
        self.0 < Self::EXTRA
    }

    /// The ordinal of a home's occupant.
    #[inline]
    pub fn ordinal(self) -> usize {
        debug_assert!(self.is_home());
        self.0 as usize
    }

    /// The ordinal of a home, and some higher number for an extra.
    #[inline]
    pub fn bits(self) -> u32 {
        self.0
    }

    pub(super) fn extra_number(self) -> usize {
        debug_assert!(!self.is_home());
        (self.0 & !Self::EXTRA) as usize
    }
}

/// One registration, as the registry holds it. It has all that the usual move must read, so that
/// the move only writes to its lane.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Entry {
    pub id: GlobalId,
    /// In the grid of `tree`.
    pub voxel: IVec3,
    pub tree: TreeId,
    pub bucket: BucketId,
    pub lane: Lane,
    /// Makes the ticket.
    pub serial: u32,
    pub group: GroupId,
    /// The bucket is two to this power keys wide.
    pub bucket_shift: u8,
    /// Whether this is the home of an occupant that has extra registrations.
    pub has_extras: bool,
}

/// From this many occupants on, their lists grow by less than doubling.
pub(crate) const LONG_LIST: usize = 1024;

#[derive(Debug, Default)]
pub(crate) struct Entries {
    /// By ordinal.
    pub homes: Vec<Entry>,
    /// By ordinal. Those past its end are points, so a world of points has none.
    bodies: Vec<Body>,
    pub extras: Extras,
    ordinals: Ordinals,
}

impl Clone for Entries {
    fn clone(&self) -> Self {
        let mut copy = Self::default();
        copy.clone_from(self);
        copy
    }

    fn clone_from(&mut self, source: &Self) {
        self.homes.clone_from(&source.homes);
        self.bodies.clone_from(&source.bodies);
        self.extras.clone_from(&source.extras);
        self.ordinals.copy_from(&source.ordinals, &source.homes);
    }
}

impl Entries {
    #[inline]
    pub fn ordinal(&self, id: GlobalId) -> Option<usize> {
        self.ordinals.get(id, &self.homes).map(|ordinal| ordinal as usize)
    }

    /// Adds the home of an occupant whose id is new, with the next ordinal.
    #[inline]
    pub fn push_home(&mut self, entry: Entry) -> Owner {
        let owner = Owner::home(self.homes.len());
        push_thriftily(&mut self.homes, entry, LONG_LIST);
        self.ordinals.insert_last(&self.homes);
        owner
    }

    #[inline]
    pub fn body(&self, ordinal: usize) -> Body {
        self.bodies.get(ordinal).copied().unwrap_or(Body::POINT)
    }

    /// Starts loading what a move between buckets reads of an occupant.
    #[inline]
    pub fn prefetch(&self, ordinal: usize) {
        prefetch(&self.homes[ordinal]);
        self.bodies.get(ordinal).inspect(|&body| prefetch(body));
    }

    #[inline]
    pub fn set_body(&mut self, ordinal: usize, body: Body) {
        if self.body(ordinal) != body {
            self.bodies.resize(self.bodies.len().max(ordinal + 1), Body::POINT);
            self.bodies[ordinal] = body;
        }
    }

    /// Cuts off homes that have been forgotten or renumbered.
    #[inline]
    pub fn truncate(&mut self, len: usize) {
        self.homes.truncate(len);
        self.bodies.truncate(len);
    }

    /// Makes a home's id unknown. The entry stays until it is overwritten or cut off.
    #[inline]
    pub(super) fn forget_home(&mut self, ordinal: usize) {
        self.ordinals.change(self.homes[ordinal].id, ordinal as u32, None);
    }

    /// Moves a home to the ordinal of one that was forgotten.
    #[inline]
    pub(super) fn renumber_home(&mut self, from: usize, to: usize) {
        self.homes[to] = self.homes[from];
        self.set_body(to, self.body(from));
        self.ordinals.change(self.homes[to].id, from as u32, Some(to as u32));
    }
}

impl Index<Owner> for Entries {
    type Output = Entry;

    #[inline]
    fn index(&self, owner: Owner) -> &Entry {
        if owner.is_home() { &self.homes[owner.ordinal()] } else { self.extras.entry(owner) }
    }
}

impl IndexMut<Owner> for Entries {
    #[inline]
    fn index_mut(&mut self, owner: Owner) -> &mut Entry {
        if owner.is_home() {
            &mut self.homes[owner.ordinal()]
        } else {
            self.extras.entry_mut(owner)
        }
    }
}
