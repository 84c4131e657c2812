//! The registrations that occupants have besides their homes.

use std::hash::Hash;

use gridforge_core::WorldVoxelIndex;
use hashbrown::HashMap;
use slab::Slab;
use smallvec::SmallVec;

use super::{Entry, Owner};
use crate::GlobalId;

/// A link in the list of one occupant's extra registrations.
#[derive(Clone, Copy, Debug)]
struct Extra {
    entry: Entry,
    voxel: WorldVoxelIndex,
    previous: Option<usize>,
    next: Option<usize>,
}

/// Nothing in here owns memory of its own, so a rollback copies it without allocating.
#[derive(Debug, Default)]
pub(crate) struct Extras {
    links: Slab<Extra>,
    by_voxel: HashMap<(GlobalId, WorldVoxelIndex), usize>,
    first_of: HashMap<GlobalId, usize>,
}

impl Extras {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.links.is_empty()
    }

    pub fn len(&self) -> usize {
        self.links.len()
    }

    pub fn find(&self, id: GlobalId, voxel: WorldVoxelIndex) -> Option<Owner> {
        self.by_voxel.get(&(id, voxel)).map(|&number| Owner::extra(number))
    }

    /// The voxels of an occupant's extra registrations, in ascending order.
    pub fn voxels_of(&self, id: GlobalId) -> SmallVec<[WorldVoxelIndex; 16]> {
        let numbers =
            std::iter::successors(self.first_of.get(&id).copied(), |&at| self.links[at].next);
        let mut voxels: SmallVec<_> = numbers.map(|at| self.links[at].voxel).collect();
        voxels.sort_unstable();
        voxels
    }

    pub(super) fn insert(&mut self, entry: Entry, voxel: WorldVoxelIndex) -> Owner {
        let number = self.links.vacant_key();
        let next = self.first_of.insert(entry.id, number);
        self.links.insert(Extra { entry, voxel, previous: None, next });
        if let Some(next) = next {
            self.links[next].previous = Some(number);
        }
        self.by_voxel.insert((entry.id, voxel), number);
        Owner::extra(number)
    }

    /// Returns whether the occupant has more.
    pub(super) fn remove(&mut self, owner: Owner) -> bool {
        let Extra { entry, voxel, previous, next } = self.links.remove(owner.extra_number());
        self.by_voxel.remove(&(entry.id, voxel));
        match (previous, next) {
            (Some(previous), _) => self.links[previous].next = next,
            (None, Some(next)) => _ = self.first_of.insert(entry.id, next),
            (None, None) => _ = self.first_of.remove(&entry.id),
        }
        if let Some(next) = next {
            self.links[next].previous = previous;
        }
        previous.or(next).is_some()
    }

    pub(super) fn entry(&self, owner: Owner) -> &Entry {
        &self.links[owner.extra_number()].entry
    }

    pub(super) fn entry_mut(&mut self, owner: Owner) -> &mut Entry {
        &mut self.links[owner.extra_number()].entry
    }

    pub(super) fn clone_from(&mut self, source: &Self) {
        self.links.clone_from(&source.links);
        copy_map(&mut self.by_voxel, &source.by_voxel);
        copy_map(&mut self.first_of, &source.first_of);
    }
}

/// Like `clone_from`, which would give up a table that is larger than the source's.
fn copy_map<K: Copy + Eq + Hash>(map: &mut HashMap<K, usize>, source: &HashMap<K, usize>) {
    if map.allocation_size() <= source.allocation_size() {
        return map.clone_from(source);
    }
    map.clear();
    map.extend(source);
}
