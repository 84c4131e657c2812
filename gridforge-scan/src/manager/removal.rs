//! Ending registrations.

use gridforge_core::{GridId, GridWorld, WorldVoxelIndex};

use super::registry::find_voxel;
use crate::kernel::prefetch;
use crate::store::{Owner, Tree};
use crate::{GlobalId, OccupantError, OccupantManager};

impl<O> OccupantManager<O> {
    /// Ends all of an occupant's registrations and hands it back, whatever its position says now.
    ///
    /// The last of [`occupants`](Self::occupants) takes its place, as in [`Vec::swap_remove`].
    pub fn deregister(&mut self, id: impl Into<GlobalId>) -> Option<O> {
        let ordinal = self.store.entries.ordinal(id.into())?;
        prefetch(self.values.as_ptr().wrapping_add(ordinal));
        self.store.prefetch_lane(&self.store.entries.homes[ordinal]);
        let last = self.values.len() - 1;
        self.store.prefetch_lane(&self.store.entries.homes[last]);
        self.end_registrations(ordinal);
        if ordinal != last {
            self.store.renumber(last, ordinal);
        }
        self.store.entries.truncate(last);
        Some(self.values.swap_remove(ordinal))
    }

    /// Deregisters and drops the occupants that `keep` refuses. The others stay in order.
    ///
    /// It asks about each once, in the order of [`occupants`](Self::occupants), before it removes any.
    ///
    /// ```
    /// # use gridforge_core::*;
    /// # use gridforge_scan::*;
    /// # let mut grids = GridWorld::new();
    /// # grids.add_grid(GridConfiguration::new([0.0; 3], [32.0; 3]))?;
    /// # let mut units = OccupantManager::new();
    /// for (id, health) in [(1, 0), (2, 7), (3, 4)] {
    ///     units.register(&grids, Occupant::new(id, [1.0; 3]).with_data(health))?;
    /// }
    /// units.retain(|unit| unit.data > 0);
    /// assert!(units.occupants().map(|unit| unit.data).eq([7, 4]));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn retain(&mut self, keep: impl FnMut(&O) -> bool) {
        let mut verdicts = self.scratch.take::<Vec<bool>>();
        verdicts.clear();
        verdicts.extend(self.values.iter().map(keep));
        let mut kept = 0;
        for (ordinal, &stays) in verdicts.iter().enumerate() {
            if !stays {
                self.end_registrations(ordinal);
            } else if kept != ordinal {
                self.store.renumber(ordinal, kept);
                self.values.swap(ordinal, kept);
            }
            kept += usize::from(stays);
        }
        self.scratch.put_back(verdicts);
        self.store.entries.truncate(kept);
        // Last, since a destructor may panic.
        self.values.truncate(kept);
    }

    /// Ends an occupant's registration in one voxel. If that is its home, the occupant is
    /// deregistered and handed back.
    ///
    /// # Errors
    ///
    /// If the id or voxel is unknown, or the occupant is not registered there.
    pub fn remove_from_voxel(
        &mut self,
        world: &GridWorld,
        id: impl Into<GlobalId>,
        voxel: WorldVoxelIndex,
    ) -> Result<Option<O>, OccupantError> {
        let id = id.into();
        let ordinal = self.ordinal(id)?;
        find_voxel(world, voxel)?;
        let owner = self
            .store
            .registration(ordinal, voxel)
            .ok_or(OccupantError::NotInVoxel { id, voxel })?;
        Ok(self.end(owner.is_home(), id, voxel))
    }

    /// Clears a grid, before or after its removal, and returns the occupants whose home was there,
    /// by ascending id. Others lose only their registrations in that grid.
    pub fn evict_grid(&mut self, grid: GridId) -> Vec<O> {
        let lanes = self.store.trees.even_leftovers_of(grid).into_iter().flat_map(Tree::lanes);
        let owners = lanes.map(|lane| self.store.lanes.blocks().owner(lane));
        let describe = |owner: Owner| {
            let entry = &self.store.entries[owner];
            (owner.is_home(), entry.id, self.store.voxel_of(entry))
        };
        let mut registrations: Vec<_> = owners.map(describe).collect();
        registrations.sort_unstable();
        registrations
            .into_iter()
            .filter_map(|(is_home, id, voxel)| self.end(is_home, id, voxel))
            .collect()
    }

    fn end(&mut self, is_home: bool, id: GlobalId, voxel: WorldVoxelIndex) -> Option<O> {
        if is_home {
            return self.deregister(id);
        }
        self.end_extra(self.store.entries.ordinal(id)?, voxel);
        None
    }

    /// Ends all of an occupant's registrations, which leaves a hole among the store's homes.
    #[inline]
    fn end_registrations(&mut self, ordinal: usize) {
        let home = self.store.entries.homes[ordinal];
        self.events.left(home.id, self.store.voxel_of(&home));
        if home.has_extras {
            for voxel in self.store.entries.extras.voxels_of(home.id) {
                self.end_extra(ordinal, voxel);
            }
        }
        self.store.remove_home(ordinal);
    }

    /// Ends an extra registration, if there is one.
    pub(super) fn end_extra(&mut self, ordinal: usize, voxel: WorldVoxelIndex) {
        let id = self.store.entries.homes[ordinal].id;
        if let Some(extra) = self.store.entries.extras.find(id, voxel) {
            self.store.remove_extra(ordinal, extra);
            self.events.left(id, voxel);
        }
    }
}
