//! Looking at who is in a voxel, a scan cell or a grid.

use std::fmt;

use glam::{IVec3, Vec3};
use gridforge_core::internal::{Closest, GridIndexing, IndexBox};
use gridforge_core::{CellKey, Grid, GridId, GridWorld, ObstacleMask, Voxel, WorldVoxelIndex};

use crate::OccupantManager;
use crate::rows::Lane;
use crate::store::Registered;

impl<O> OccupantManager<O> {
    /// How many occupants are registered in a voxel, at home or not.
    pub fn voxel_occupant_count(&self, voxel: Voxel<'_>) -> usize {
        self.store.registered_in(voxel).count()
    }

    /// Whether anyone is registered in a voxel.
    pub fn is_voxel_occupied(&self, voxel: Voxel<'_>) -> bool {
        self.store.registered_in(voxel).next().is_some()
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
    /// # let mut grids = GridWorld::new();
    /// # let mut units = OccupantManager::new();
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
        let has_any =
            self.store.grids.get(grid).is_some() || self.store.extras.in_grid(grid).len() > 0;
        has_any && world.grid(grid).is_some()
    }

    /// The scan cells of a grid that anyone is registered in. It takes as long as the grid has occupants.
    pub fn active_scan_cells<'w>(
        &'w self,
        world: &'w GridWorld,
        grid: GridId,
    ) -> impl Iterator<Item = ScanCell<'w, O>> {
        world.grid(grid).into_iter().flat_map(move |grid| {
            let cell_of = |voxel: WorldVoxelIndex| grid.cell_layout().cell_of(voxel.index().into());
            let mut cells: Vec<_> = self.registrations_in(grid.id()).map(cell_of).collect();
            cells.dedup();
            cells.sort_unstable_by_key(|&cell| grid.cell_layout().key(cell));
            cells.dedup();
            cells.into_iter().filter_map(move |cell| {
                let voxels =
                    grid.cell_layout().voxels_of(cell).intersection(grid.geometry().indices())?;
                let uncounted = ScanCell { manager: self, grid, cell, voxels, len: 0 };
                Some(ScanCell { len: uncounted.lanes().count(), ..uncounted })
            })
        })
    }

    /// The voxels of a grid that anyone is registered in, once each.
    pub fn occupied_voxels<'w>(
        &'w self,
        world: &'w GridWorld,
        grid: GridId,
    ) -> impl Iterator<Item = Voxel<'w>> {
        let mut voxels: Vec<_> = self.registrations_in(grid).collect();
        voxels.sort_unstable();
        voxels.dedup();
        voxels.into_iter().filter_map(|voxel| world.voxel(voxel))
    }

    /// The voxel of each registration in a grid.
    fn registrations_in(&self, grid: GridId) -> impl Iterator<Item = WorldVoxelIndex> {
        let homes = self.store.residents(grid).into_iter().map(|ordinal| self.store.homes[ordinal]);
        homes.chain(self.store.extras.in_grid(grid).map(|extra| extra.voxel))
    }

    fn value_in(&self, lane: Lane) -> &O {
        &self.values[self.store.rows.lanes.ordinal(lane)]
    }
}

/// A view of one active scan cell: a cube of voxels that someone is registered in.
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
    cell: IVec3,
    voxels: IndexBox,
    len: usize,
}

impl<'w, O> ScanCell<'w, O> {
    /// The grid it belongs to.
    pub fn grid(&self) -> GridId {
        self.grid.id()
    }

    /// Its key in that grid.
    pub fn key(&self) -> CellKey {
        self.grid.cell_layout().key(self.cell)
    }

    /// The number of registrations in it: the sum of its voxels' occupant counts.
    pub fn occupant_count(&self) -> usize {
        self.len
    }

    /// Its occupants. One that is registered in several of its voxels appears for each.
    pub fn occupants(&self) -> impl ExactSizeIterator<Item = &'w O> + use<'w, O> {
        let Self { manager, len, .. } = *self;
        let mut lanes = self.lanes();
        (0..len).map(move |_| manager.value_in(lanes.next().expect("the cell was counted")))
    }

    /// The occupants of one of its voxels. There are none for a voxel of another cell.
    pub fn occupants_at(&self, voxel: WorldVoxelIndex) -> impl Iterator<Item = &'w O> + use<'w, O> {
        let is_ours =
            |view: &Voxel| view.world_index() == voxel && view.scan_cell_key() == self.key();
        let manager = self.manager;
        self.grid
            .voxel(voxel.index())
            .filter(is_ours)
            .into_iter()
            .flat_map(|view| manager.store.registered_in(view))
            .map(|lane| manager.value_in(lane))
    }

    fn lanes(&self) -> Registered<'w> {
        let store = &self.manager.store;
        let extras = store.extras.in_cell(self.grid.id(), self.cell);
        store.registered_among(self.grid, self.voxels, Some(extras))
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
