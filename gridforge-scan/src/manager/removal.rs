//! Ending registrations.

use gridforge_core::{GridId, GridWorld, WorldVoxelIndex};

use super::registration::find_voxel;
use super::residents;
use crate::kernel::prefetch;
use crate::store::Entry;
use crate::{GlobalId, OccupantError, OccupantManager};

impl<O> OccupantManager<O> {
    /// Ends all of an occupant's registrations and hands it back, whatever its position says now.
    ///
    /// The last of [`occupants`](Self::occupants) takes its place, as in [`Vec::swap_remove`].
    pub fn deregister(&mut self, id: impl Into<GlobalId>) -> Option<O> {
        let ordinal = self.store.ordinal(id.into())?;
        prefetch(self.values.as_ptr().wrapping_add(ordinal));
        let last = self.values.len() - 1;
        self.store.prefetch_renumbering(last);
        self.end_registrations(ordinal);
        if ordinal != last {
            self.store.renumber(last, ordinal);
        }
        self.store.truncate(last);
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
        self.store.truncate(kept);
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
        self.store.registration(ordinal, voxel).ok_or(OccupantError::NotInVoxel { id, voxel })?;
        if voxel == self.store.homes[ordinal] {
            return Ok(self.deregister(id));
        }
        self.end_extra(ordinal, voxel);
        Ok(None)
    }

    /// Clears a grid, before or after its removal, and returns the occupants whose home was there,
    /// by ascending id. Others lose only their registrations in that grid.
    pub fn evict_grid(&mut self, grid: GridId) -> Vec<O> {
        let mut extras: Vec<_> =
            self.store.extras.in_grid(grid).map(|it| (it.id, it.voxel)).collect();
        extras.sort_unstable();
        for (id, voxel) in extras {
            self.end_extra(self.store.ordinal(id).expect("it has a home"), voxel);
        }
        residents(self, grid).into_iter().filter_map(|id| self.deregister(id)).collect()
    }

    /// Ends all of an occupant's registrations, which leaves a gap among the store's ordinals.
    #[inline]
    fn end_registrations(&mut self, ordinal: usize) {
        let Entry { id, has_extras, .. } = self.store.entries[ordinal];
        self.events.left(id, self.store.homes[ordinal]);
        if has_extras {
            for voxel in self.store.extras.voxels_of(id) {
                self.end_extra(ordinal, voxel);
            }
        }
        self.store.remove(ordinal);
    }

    /// Ends an extra registration, if there is one.
    pub(super) fn end_extra(&mut self, ordinal: usize, voxel: WorldVoxelIndex) {
        if self.store.remove_extra(ordinal, voxel) {
            self.events.left(self.store.entries[ordinal].id, voxel);
        }
    }
}
