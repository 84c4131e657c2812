//! The registrations that occupants have besides their homes. They have no position, so they are not in
//! the rows.

use std::hash::Hash;

use glam::IVec3;
use gridforge_core::internal::GridIndexing;
use gridforge_core::{Grid, GridId, WorldVoxelIndex};
use hashbrown::HashMap;
use slab::Slab;
use smallvec::SmallVec;

use crate::GlobalId;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Extra {
    pub id: GlobalId,
    pub voxel: WorldVoxelIndex,
    /// The scan cell of that voxel.
    pub cell: IVec3,
    /// The serial number of its ticket.
    pub serial: u32,
}

impl Extra {
    pub fn new(id: GlobalId, grid: &Grid, index: IVec3, serial: u32) -> Self {
        Self { id, voxel: grid.handle(index), cell: grid.cell_layout().cell_of(index), serial }
    }
}

/// All extra registrations, indexed four ways. The lists are linked through flat arrays, not a
/// `Vec` for each key, so that a rollback can copy them without allocating.
#[derive(Debug, Default)]
pub(crate) struct Extras {
    all: Slab<Extra>,
    numbers: HashMap<(GlobalId, WorldVoxelIndex), usize>,
    by_occupant: Lists<GlobalId>,
    by_voxel: Lists<WorldVoxelIndex>,
    by_cell: Lists<(GridId, IVec3)>,
    by_grid: Lists<GridId>,
}

impl Extras {
    pub fn len(&self) -> usize {
        self.all.len()
    }

    pub fn serial(&self, id: GlobalId, voxel: WorldVoxelIndex) -> Option<u32> {
        self.numbers.get(&(id, voxel)).map(|&number| self.all[number].serial)
    }

    /// The voxels of an occupant's extra registrations, in ascending order.
    pub fn voxels_of(&self, id: GlobalId) -> SmallVec<[WorldVoxelIndex; 16]> {
        let mut voxels: SmallVec<_> =
            self.listed(&self.by_occupant, id).map(|it| it.voxel).collect();
        voxels.sort_unstable();
        voxels
    }

    #[inline]
    pub fn in_voxel(&self, voxel: WorldVoxelIndex) -> ExtrasIn<'_> {
        self.listed(&self.by_voxel, voxel)
    }

    pub fn in_cell(&self, grid: GridId, cell: IVec3) -> ExtrasIn<'_> {
        self.listed(&self.by_cell, (grid, cell))
    }

    pub fn in_grid(&self, grid: GridId) -> ExtrasIn<'_> {
        self.listed(&self.by_grid, grid)
    }

    #[inline]
    fn listed<'a, K: Eq + Hash>(&'a self, lists: &'a Lists<K>, key: K) -> ExtrasIn<'a> {
        let Head { first, len } = lists.heads.get(&key).copied().unwrap_or_default();
        ExtrasIn { all: &self.all, links: &lists.links, next: first, len }
    }

    pub(super) fn insert(&mut self, extra: Extra) {
        let Extra { id, voxel, cell, .. } = extra;
        let number = self.all.insert(extra);
        self.numbers.insert((id, voxel), number);
        self.by_occupant.push(id, number);
        self.by_voxel.push(voxel, number);
        self.by_cell.push((voxel.grid(), cell), number);
        self.by_grid.push(voxel.grid(), number);
    }

    /// Returns whether the occupant has more, or `None` if it was not in that voxel.
    pub(super) fn remove(&mut self, id: GlobalId, voxel: WorldVoxelIndex) -> Option<bool> {
        let number = self.numbers.remove(&(id, voxel))?;
        let Extra { cell, .. } = self.all.remove(number);
        self.by_occupant.remove(id, number);
        self.by_voxel.remove(voxel, number);
        self.by_cell.remove((voxel.grid(), cell), number);
        self.by_grid.remove(voxel.grid(), number);
        Some(self.by_occupant.heads.contains_key(&id))
    }

    pub(super) fn copy_from(&mut self, source: &Self) {
        self.all.clone_from(&source.all);
        copy_map(&mut self.numbers, &source.numbers);
        self.by_occupant.copy_from(&source.by_occupant);
        self.by_voxel.copy_from(&source.by_voxel);
        self.by_cell.copy_from(&source.by_cell);
        self.by_grid.copy_from(&source.by_grid);
    }
}

/// Some extra registrations, the oldest first.
#[derive(Clone, Debug)]
pub(crate) struct ExtrasIn<'a> {
    all: &'a Slab<Extra>,
    links: &'a [Link],
    next: usize,
    len: usize,
}

impl<'a> Iterator for ExtrasIn<'a> {
    type Item = &'a Extra;

    #[inline]
    fn next(&mut self) -> Option<&'a Extra> {
        self.len = self.len.checked_sub(1)?;
        let number = self.next;
        self.next = self.links[number].next;
        Some(&self.all[number])
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.len, Some(self.len))
    }
}

impl ExactSizeIterator for ExtrasIn<'_> {}

/// For each key, a circular doubly linked list of indices into `Extras::all`.
#[derive(Debug)]
struct Lists<K> {
    heads: HashMap<K, Head>,
    /// By number.
    links: Vec<Link>,
}

#[derive(Clone, Copy, Debug, Default)]
struct Head {
    first: usize,
    len: usize,
}

#[derive(Clone, Copy, Debug)]
struct Link {
    previous: usize,
    next: usize,
}

impl<K> Default for Lists<K> {
    fn default() -> Self {
        Self { heads: HashMap::new(), links: Vec::new() }
    }
}

impl<K: Copy + Eq + Hash> Lists<K> {
    fn push(&mut self, key: K, number: usize) {
        let alone = Link { previous: number, next: number };
        self.links.resize(self.links.len().max(number + 1), alone);
        self.links[number] = alone;
        let head = self.heads.entry(key).or_insert(Head { first: number, len: 0 });
        head.len += 1;
        let last = std::mem::replace(&mut self.links[head.first].previous, number);
        self.links[last].next = number;
        self.links[number] = Link { previous: last, next: head.first };
    }

    fn remove(&mut self, key: K, number: usize) {
        let Link { previous, next } = self.links[number];
        self.links[previous].next = next;
        self.links[next].previous = previous;
        self.heads.entry(key).and_replace_entry_with(|_, Head { first, len }| {
            (len > 1)
                .then_some(Head { first: if first == number { next } else { first }, len: len - 1 })
        });
    }

    fn copy_from(&mut self, source: &Self) {
        copy_map(&mut self.heads, &source.heads);
        self.links.clone_from(&source.links);
    }
}

/// Like `clone_from`, but keeps the allocation if it is larger than the source's.
fn copy_map<K: Copy + Eq + Hash, V: Copy>(map: &mut HashMap<K, V>, source: &HashMap<K, V>) {
    if map.allocation_size() <= source.allocation_size() {
        return map.clone_from(source);
    }
    map.clear();
    map.extend(source);
}
