//! Changing one occupant, and bringing the index up to date afterwards.
//!
//! An [independent](super::independent_move) move goes straight to the store. Any other is two steps: `destination` finds
//! the new home and checks that the occupant may go there, and `commit` sends the events and tells the store. User
//! code runs before and after those, never between one change to the store and the next.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use glam::{IVec3, Vec3, Vec3A};
use gridforge_core::internal::{GridIndexing, widen};
use gridforge_core::{GridWorld, WorldVoxelIndex};
use gridforge_trace::{GridTracer, Slide};

use super::independent_move::{is_free_to_enter, voxel_in_own_grid};
use super::registration::{find_position, wrap_position};
use crate::store::Entry;
use crate::{GlobalId, OccupantError, OccupantManager, UpdateRejected, VoxelOccupant};

impl<O: VoxelOccupant> OccupantManager<O> {
    /// Moves an occupant, and returns its home.
    ///
    /// Only the destination is checked, not the way there. A move within its own voxel, or into one
    /// that it is also registered in, needs no vacancy.
    ///
    /// # Errors
    ///
    /// If the id is unknown, no voxel is there, or the voxel has no vacancy. The occupant stays.
    #[inline]
    pub fn move_to(
        &mut self,
        world: &GridWorld,
        id: impl Into<GlobalId>,
        position: impl Into<Vec3>,
    ) -> Result<WorldVoxelIndex, OccupantError> {
        let ordinal = self.ordinal(id.into())?;
        let position = position.into();
        let Some(index) = self.independent_move(world, ordinal, position) else {
            return self.move_slow(world, ordinal, widen(position));
        };
        self.with_panic_guard(world, &[ordinal], |this| {
            if this.set_position_exactly(ordinal, position) {
                Ok(this.store.move_in_grid(ordinal, widen(position), index))
            } else {
                this.reindex_slow(world, ordinal)
            }
        })
    }

    #[inline(never)]
    fn move_slow(
        &mut self,
        world: &GridWorld,
        ordinal: usize,
        position: Vec3A,
    ) -> Result<WorldVoxelIndex, OccupantError> {
        let position = world.wrapped(position);
        let home = self.destination(world, ordinal, position, None)?;
        self.with_panic_guard(world, &[ordinal], |this| {
            if this.set_position_exactly(ordinal, position) {
                this.commit(world, ordinal, position, home);
                Ok(home)
            } else {
                this.reindex_slow(world, ordinal)
            }
        })
    }

    /// [Slides](GridTracer::slide) an occupant's body along the walls that stop it, and moves the occupant
    /// to where that ends. Other bodies are not in its way.
    ///
    /// ```
    /// # use gridforge_core::*;
    /// # use gridforge_scan::*;
    /// # let mut grids = GridWorld::new();
    /// # let mut units = OccupantManager::new();
    /// let grid = grids.add_grid(GridConfiguration::new([0.0; 3], [16.0, 0.0, 16.0]))?;
    /// grids.set_obstacles(grid, ObstacleToken::new(1), ObstacleMask::ALL, |index| index.x == 8)?;
    /// units.register_with(&grids, Occupant::new(1, [6.0, 0.0, 4.0]), Body::ball(0.5))?;
    ///
    /// let slide = units.move_and_slide(&grids, 1, [5.0, 0.0, 5.0])?;
    /// assert_eq!(units.occupant(1).unwrap().position, Vec3::new(7.5, 0.0, 9.0));
    /// assert_eq!(slide.normals(), [Vec3::NEG_X]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the id is unknown, or the voxel that it would end in is full. Also if that is blocked, which takes
    /// starting inside a wall. The occupant stays.
    pub fn move_and_slide(
        &mut self,
        world: &GridWorld,
        id: impl Into<GlobalId>,
        motion: impl Into<Vec3>,
    ) -> Result<Slide, OccupantError> {
        let id = id.into();
        let ordinal = self.ordinal(id)?;
        let body = self.store.body(ordinal);
        let position = self.store.entries[ordinal].position;
        let tracer = GridTracer::new(world).stopped_by(body.mask());
        let slide = tracer.slide(body.sphere_at(position), motion);
        self.move_to(world, id, slide.position()).map(|_| slide)
    }

    /// Gives each of two occupants the other's position, even if their voxels are full.
    ///
    /// The events are those of a move of `a` and then one of `b`.
    ///
    /// ```
    /// # use gridforge_core::*;
    /// # use gridforge_scan::*;
    /// # let mut grids = GridWorld::new();
    /// # let mut pieces = OccupantManager::new();
    /// grids.add_grid(GridConfiguration::new([0.0; 3], [8.0, 0.0, 8.0]).with_voxel_capacity(1))?;
    /// let first = pieces.register(&grids, Occupant::new(1, [0.5, 0.0, 0.5]))?.voxel;
    /// pieces.register(&grids, Occupant::new(2, [1.5, 0.0, 0.5]))?;
    ///
    /// pieces.swap_positions(&grids, 1, 2)?;
    /// assert_eq!(pieces.home(2), Some(first));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If an id is unknown, or one would enter a blocked voxel. Both stay.
    pub fn swap_positions(
        &mut self,
        world: &GridWorld,
        a: impl Into<GlobalId>,
        b: impl Into<GlobalId>,
    ) -> Result<(), OccupantError> {
        let a = self.ordinal(a.into())?;
        let b = self.ordinal(b.into())?;
        let plan = |mover, other: usize| -> Result<_, OccupantError> {
            let position = self.store.entries[other].position;
            Ok((mover, self.destination(world, mover, position, Some(other))?, position))
        };
        let moves = [plan(a, b)?, plan(b, a)?];
        for (mover, home, position) in moves {
            self.commit(world, mover, position, home);
        }
        self.with_panic_guard(world, &[a, b], |this| {
            for (mover, _, position) in moves {
                // The swap is already committed. If the occupant stored another position and that
                // move is refused, it goes back to the swapped position.
                if !this.set_position_exactly(mover, position) {
                    let _ = this.reindex(world, mover);
                }
            }
        });
        Ok(())
    }

    /// Lets `edit` change an occupant, then re-indexes its position and group.
    ///
    /// # Errors
    ///
    /// If the id is unknown, `edit` changes it, or the move is refused as in
    /// [`move_to`](Self::move_to). The position is then put back; other edits stay.
    pub fn update<R>(
        &mut self,
        world: &GridWorld,
        id: impl Into<GlobalId>,
        edit: impl FnOnce(&mut O) -> R,
    ) -> Result<R, UpdateRejected<R>> {
        let ordinal =
            self.ordinal(id.into()).map_err(|reason| UpdateRejected { value: None, reason })?;
        let work = |this: &mut Self| {
            let old_id = this.values[ordinal].global_id();
            let value = edit(&mut this.values[ordinal]);
            (value, this.finish_edit(world, ordinal, this.values[ordinal].global_id() != old_id))
        };
        match self.with_panic_guard(world, &[ordinal], work) {
            (value, Ok(())) => Ok(value),
            (value, Err(reason)) => Err(UpdateRejected { value: Some(value), reason }),
        }
    }

    /// Runs `work`. If user code in it panics, the occupants that it was changing are re-indexed
    /// before the panic goes on.
    #[inline]
    pub(super) fn with_panic_guard<R>(
        &mut self,
        world: &GridWorld,
        changing: &[usize],
        work: impl FnOnce(&mut Self) -> R,
    ) -> R {
        catch_unwind(AssertUnwindSafe(|| work(self))).unwrap_or_else(|panic| {
            for &ordinal in changing {
                // If its methods panic again, it stays as it was last indexed.
                let _ = catch_unwind(AssertUnwindSafe(|| self.reindex(world, ordinal)));
            }
            resume_unwind(panic)
        })
    }

    /// Calls the user's `set_position`, and returns whether the occupant stored exactly that
    /// position and kept its group. It may clamp or round instead, and the caller must then
    /// re-index it.
    #[inline]
    fn set_position_exactly(&mut self, ordinal: usize, position: Vec3) -> bool {
        let occupant = &mut self.values[ordinal];
        occupant.set_position(position);
        is_same_position(occupant.position(), position)
            && occupant.group_id() == self.store.entries[ordinal].group
    }

    /// Re-indexes an occupant after an edit, or rolls its position back if the edit changed its id.
    #[inline]
    pub(super) fn finish_edit(
        &mut self,
        world: &GridWorld,
        ordinal: usize,
        has_new_id: bool,
    ) -> Result<(), OccupantError> {
        let id = self.store.entries[ordinal].id;
        match has_new_id.then(|| self.values[ordinal].global_id()).filter(|&new_id| new_id != id) {
            Some(new_id) => Err(self.roll_back(ordinal, OccupantError::IdChanged { id, new_id })),
            None => self.reindex(world, ordinal),
        }
    }

    /// Makes the index follow the occupant, or else puts the occupant back.
    #[inline]
    fn reindex(&mut self, world: &GridWorld, ordinal: usize) -> Result<(), OccupantError> {
        let position = self.values[ordinal].position();
        let group = self.values[ordinal].group_id();
        let Some(index) = self.independent_move(world, ordinal, position) else {
            return self.reindex_slow(world, ordinal).map(drop);
        };
        self.store.set_group(ordinal, group);
        self.store.move_in_grid(ordinal, widen(position), index);
        Ok(())
    }

    /// `reindex` for a move that may not be independent. Returns the new home.
    #[inline(never)]
    fn reindex_slow(
        &mut self,
        world: &GridWorld,
        ordinal: usize,
    ) -> Result<WorldVoxelIndex, OccupantError> {
        let position = wrap_position(world, &mut self.values[ordinal]);
        let group = self.values[ordinal].group_id();
        let home = self
            .destination(world, ordinal, position, None)
            .map_err(|reason| self.roll_back(ordinal, reason))?;
        self.store.set_group(ordinal, group);
        self.commit(world, ordinal, position, home);
        Ok(home)
    }

    #[cold]
    fn roll_back(&mut self, ordinal: usize, reason: OccupantError) -> OccupantError {
        self.values[ordinal].set_position(self.store.entries[ordinal].position);
        self.store.set_group(ordinal, self.values[ordinal].group_id());
        reason
    }
}

impl<O> OccupantManager<O> {
    /// The voxel of its own grid that a move leads to, if it is independent.
    #[inline(always)]
    fn independent_move(
        &mut self,
        world: &GridWorld,
        ordinal: usize,
        position: Vec3,
    ) -> Option<IVec3> {
        let entry = &self.store.entries[ordinal];
        let home = &self.store.homes[ordinal];
        let (grid, index) = voxel_in_own_grid(world, entry, home, widen(position))?;
        // Whether the voxel changes is unpredictable, so test the predictable conditions first.
        let is_free = is_free_to_enter(grid, self.events.0.audience(), entry, home, index);
        (is_free || index == home.index().into()).then_some(index)
    }

    /// The home that an occupant would have at `position`, or why it may not go there. A full voxel
    /// is allowed if it is the home of `leaving`, the other occupant of a swap.
    #[inline(always)]
    fn destination(
        &self,
        world: &GridWorld,
        ordinal: usize,
        position: Vec3,
        leaving: Option<usize>,
    ) -> Result<WorldVoxelIndex, OccupantError> {
        let store = &self.store;
        let home = store.homes[ordinal];
        let own_grid = world.grid(home.grid());
        let nearby = own_grid.and_then(|grid| Some((grid, grid.geometry().sure_index(position)?)));
        let (grid, index) = match nearby.filter(|&(grid, index)| grid.has_voxel(index)) {
            Some(found) => found,
            // One who stands still on a maximum face keeps its home when a grid appears beyond it.
            None if own_grid.is_some() && position == store.entries[ordinal].position => {
                return Ok(home);
            }
            None => find_position(world, position)?,
        };
        let voxel = grid.handle(index);
        if store.registration(ordinal, voxel).is_none() {
            match store.check_vacancy(grid, index, store.mask(ordinal)) {
                Err(OccupantError::Full { .. })
                    if leaving.is_some_and(|it| store.homes[it] == voxel) => {}
                verdict => verdict?,
            }
        }
        Ok(voxel)
    }

    #[inline(always)]
    fn commit(&mut self, world: &GridWorld, ordinal: usize, position: Vec3, to: WorldVoxelIndex) {
        let from = self.store.homes[ordinal];
        if from != to {
            let Entry { id, has_extras, .. } = self.store.entries[ordinal];
            if has_extras {
                self.end_extra(ordinal, to);
            }
            self.events.left(id, from);
            self.events.entered(id, to);
        }
        self.store.relocate(ordinal, widen(position), to, world);
    }
}

/// Whether two positions are the same to the bit, as the index must keep them.
#[inline]
pub(super) fn is_same_position(a: Vec3, b: Vec3) -> bool {
    let differs = |a: f32, b: f32| a.to_bits() ^ b.to_bits();
    differs(a.x, b.x) | differs(a.y, b.y) | differs(a.z, b.z) == 0
}
