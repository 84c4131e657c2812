//! Looking at who is in a voxel, a scan cell or a grid.

use std::collections::BTreeSet;
use std::fmt;

use glam::{IVec3, Vec3};
use gridforge_core::internal::{Closest, GridIndexing};
use gridforge_core::{CellKey, Grid, GridId, GridWorld, ObstacleMask, Voxel, WorldVoxelIndex};
use smallvec::SmallVec;

use crate::OccupantManager;
use crate::store::{BucketId, Lane, Tree};

impl<O> OccupantManager<O> {
    /// How many occupants are registered in a voxel, at home or not.
    pub fn voxel_occupant_count(&self, voxel: Voxel<'_>) -> usize {
        self.store.count_in(voxel.grid(), voxel.index().into(), 0) as usize
    }

    /// Whether anyone is registered in a voxel.
    pub fn is_voxel_occupied(&self, voxel: Voxel<'_>) -> bool {
        self.lanes_in(voxel).next().is_some()
    }

    /// Whether an occupant could enter a voxel: it is not blocked, and below its capacity.
    pub fn has_vacancy(&self, voxel: Voxel<'_>) -> bool {
        self.has_vacancy_with(voxel, ObstacleMask::ALL)
    }

    /// Whether an occupant who is stopped by `mask` could enter a voxel.
    pub fn has_vacancy_with(&self, voxel: Voxel<'_>, mask: ObstacleMask) -> bool {
        self.store.check_vacancy(voxel.grid(), voxel.index().into(), mask).is_ok()
    }

    /// The voxel with vacancy that is closest to `position`: a place to put a new occupant.
    pub fn closest_vacant_voxel(
        &self,
        world: &GridWorld,
        position: impl Into<Vec3>,
    ) -> Option<WorldVoxelIndex> {
        self.vacant_voxels(world, position.into(), ObstacleMask::ALL).next()
    }

    /// The voxels with [vacancy](Self::has_vacancy_with) for `mask`, lazily: the one at `position`, and
    /// then the others by the distance to their surface. Take as many as a new crowd needs.
    ///
    /// ```
    /// # use gridforge_core::*;
    /// # use gridforge_scan::*;
    /// # let (mut grids, mut units) = (GridWorld::new(), OccupantManager::new());
    /// grids.add_grid(GridConfiguration::new([0.0; 3], [64.0, 0.0, 64.0]).with_voxel_capacity(1))?;
    /// let gate = [32.5, 0.5, 32.5];
    /// let places: Vec<_> = units.vacant_voxels(&grids, gate, ObstacleMask::ALL).take(9).collect();
    /// for (id, voxel) in (0..).zip(places) {
    ///     units.register(&grids, Occupant::new(id, grids.voxel(voxel).unwrap().center()))?;
    /// }
    /// assert_eq!(units.scan_radius(&grids, gate, 1.5).count(), 9);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn vacant_voxels<'w, P: Into<Vec3>>(
        &'w self,
        world: &'w GridWorld,
        position: P,
        mask: ObstacleMask,
    ) -> impl Iterator<Item = WorldVoxelIndex> + use<'w, O, P> {
        let store = &self.store;
        let is_closed = move |grid: &Grid, range| store.lacks_vacancy(grid, range, mask);
        Closest::new(world, position.into(), f32::INFINITY, is_closed)
            .map(|voxel| voxel.world_index())
    }

    /// Whether anyone is registered in a grid.
    pub fn is_occupied(&self, world: &GridWorld, grid: GridId) -> bool {
        world.grid(grid).is_some() && self.store.trees.of_grid(grid).is_some()
    }

    /// The scan cells of a grid that anyone is registered in.
    pub fn active_scan_cells<'w>(
        &'w self,
        world: &'w GridWorld,
        grid: GridId,
    ) -> impl Iterator<Item = ScanCell<'w, O>> {
        world.grid(grid).zip(self.store.trees.of_grid(grid)).into_iter().flat_map(
            move |(grid, tree)| {
                tree.buckets(tree.keys.cell_shift)
                    .flat_map(move |bucket| self.cells_in(grid, tree, bucket))
            },
        )
    }

    /// The active cells of a bucket that is one cell, or is shared by several and so is short.
    fn cells_in<'w>(
        &'w self,
        grid: &'w Grid,
        tree: &'w Tree,
        bucket: BucketId,
    ) -> SmallVec<[ScanCell<'w, O>; 4]> {
        let (is_shared, mut cells) =
            (tree.shift_of(bucket) > tree.keys.cell_shift, SmallVec::<[ScanCell<O>; 4]>::new());
        let (looks, each) = if is_shared { (usize::MAX, 1) } else { (1, tree[bucket].len) };
        for lane in tree.lanes_in(bucket).take(looks) {
            let cell = grid.overlay().cell_of(self.store.entry_in(lane).voxel);
            match cells.iter_mut().find(|known| known.cell == cell) {
                Some(known) => known.len += each,
                None => cells.push(ScanCell { manager: self, grid, tree, bucket, cell, len: each }),
            }
        }
        cells
    }

    /// The voxels of a grid that anyone is registered in, once each.
    pub fn occupied_voxels<'w>(
        &'w self,
        world: &'w GridWorld,
        grid: GridId,
    ) -> impl Iterator<Item = Voxel<'w>> {
        self.active_scan_cells(world, grid).flat_map(|cell| {
            let indices: BTreeSet<_> =
                cell.lanes().map(|lane| self.store.entry_in(lane).voxel.into()).collect();
            indices.into_iter().filter_map(move |index| cell.grid.voxel(index))
        })
    }

    fn lanes_in<'w>(&'w self, voxel: Voxel<'_>) -> impl Iterator<Item = Lane> + use<'w, O> {
        self.store.lanes_in(voxel.grid(), voxel.index().into())
    }

    fn value_of(&self, lane: Lane) -> &O {
        &self.values[self.store.lanes.blocks().owner(self.store.home_lane(lane)).ordinal()]
    }
}

/// A view of one active scan cell: a cube of voxels whose occupants are indexed together.
///
/// ```
/// # use gridforge_core::*;
/// # use gridforge_scan::*;
/// # let mut grids = GridWorld::new();
/// let grid = grids.add_grid(GridConfiguration::new([0.0; 3], [32.0; 3]).with_scan_cell_size(8))?;
/// let mut units = OccupantManager::new();
/// let home = units.register(&grids, Occupant::new(1, [0.5, 0.5, 0.5]))?.voxel;
/// units.register(&grids, Occupant::new(2, [7.5, 0.5, 0.5]))?;
///
/// let cell = units.active_scan_cells(&grids, grid).next().unwrap();
/// assert_eq!((cell.occupant_count(), cell.occupants_at(home).count()), (2, 1));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct ScanCell<'w, O> {
    manager: &'w OccupantManager<O>,
    grid: &'w Grid,
    tree: &'w Tree,
    /// Holds the cell's lanes, and perhaps those of other cells.
    bucket: BucketId,
    cell: IVec3,
    len: u32,
}

impl<'w, O> ScanCell<'w, O> {
    /// The grid it belongs to.
    pub fn grid(&self) -> GridId {
        self.grid.id()
    }

    /// Its key in that grid.
    pub fn key(&self) -> CellKey {
        self.grid.overlay().key(self.cell)
    }

    /// The number of registrations in it: the sum of its voxels' occupant counts.
    pub fn occupant_count(&self) -> usize {
        self.len as usize
    }

    /// Its occupants. One that is registered in several of its voxels appears for each.
    pub fn occupants(&self) -> impl ExactSizeIterator<Item = &'w O> + use<'w, O> {
        let manager = self.manager;
        self.lanes().map(move |lane| manager.value_of(lane))
    }

    /// The occupants of one of its voxels. There are none for a voxel of another cell.
    pub fn occupants_at(&self, voxel: WorldVoxelIndex) -> impl Iterator<Item = &'w O> + use<'w, O> {
        let is_ours =
            |view: &Voxel| view.world_index() == voxel && view.scan_cell_key() == self.key();
        let (manager, view) = (self.manager, self.grid.voxel(voxel.index()).filter(is_ours));
        view.into_iter()
            .flat_map(move |view| manager.lanes_in(view))
            .map(move |lane| manager.value_of(lane))
    }

    fn lanes(&self) -> impl ExactSizeIterator<Item = Lane> + use<'w, O> {
        let Self { manager, grid, tree, bucket, cell, len } = *self;
        let is_ours = move |&lane: &Lane| {
            len == tree[bucket].len
                || grid.overlay().cell_of(manager.store.entry_in(lane).voxel) == cell
        };
        let mut lanes = tree.lanes_in(bucket).filter(is_ours);
        (0..len).map(move |_| lanes.next().expect("the cell was counted"))
    }
}

impl<O> Clone for ScanCell<'_, O> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<O> Copy for ScanCell<'_, O> {}

impl<O> fmt::Debug for ScanCell<'_, O> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ScanCell")
            .field("grid", &self.grid())
            .field("key", &self.key())
            .finish_non_exhaustive()
    }
}
