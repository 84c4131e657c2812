//! Changing one occupant, and bringing the index up to date afterwards.
//!
//! Every move is two steps. `destination` finds the new home and checks that the occupant may go
//! there, and `commit` sends the events and moves the lane. User code runs before and after those,
//! never between a change to the store and the next.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use glam::Vec3;
use gridforge_core::internal::GridIndexing;
use gridforge_core::{GridWorld, WorldVoxelIndex};
use gridforge_trace::shape::Sphere;
use gridforge_trace::{GridTracer, Slide};

use super::registry::{Spot, find_position, wrap_position};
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
        let (ordinal, position) = (self.ordinal(id.into())?, world.wrapped(position));
        self.store.prefetch_lane(&self.store.entries.homes[ordinal]);
        let spot = self.destination(world, ordinal, position, None)?;
        self.guarded(world, &[ordinal], |this| {
            if this.tell(ordinal, position) {
                this.commit(ordinal, spot, position);
            } else {
                this.reindex(world, ordinal)?;
            }
            Ok(this.store.voxel_of(&this.store.entries.homes[ordinal]))
        })
    }

    /// [Slides](GridTracer::slide) an occupant's body along the walls that stop it, and moves the occupant
    /// to where that ends. Other bodies are not in its way.
    ///
    /// ```
    /// # use gridforge_core::*;
    /// # use gridforge_scan::*;
    /// # let (mut grids, mut units) = (GridWorld::new(), OccupantManager::new());
    /// let grid = grids.add_grid(GridConfiguration::new([0.0; 3], [16.0, 0.0, 16.0]))?;
    /// grids.replace_obstacles(grid, ObstacleToken::new(1), ObstacleMask::ALL, |index| index.x == 8)?;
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
        let (body, position) = (self.store.entries.body(ordinal), self.store.position_of(ordinal));
        let tracer = GridTracer::new(world).stopped_by(body.mask());
        let slide = tracer.slide(Sphere::new(position, body.radius()), motion);
        self.move_to(world, id, slide.position()).map(|_| slide)
    }

    /// Gives each of two occupants the other's position, even if their voxels are full.
    ///
    /// The events are those of a move of `a` and then one of `b`.
    ///
    /// ```
    /// # use gridforge_core::*;
    /// # use gridforge_scan::*;
    /// # let (mut grids, mut pieces) = (GridWorld::new(), OccupantManager::new());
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
        let (a, b) = (self.ordinal(a.into())?, self.ordinal(b.into())?);
        let plan = |mover, other| -> Result<_, OccupantError> {
            let position = self.store.position_of(other);
            Ok((mover, self.destination(world, mover, position, Some(other))?, position))
        };
        let moves = [plan(a, b)?, plan(b, a)?];
        moves.into_iter().for_each(|(mover, spot, position)| self.commit(mover, spot, position));
        self.guarded(world, &[a, b], |this| {
            for (mover, _, position) in moves {
                // The swap has happened. If what it stored instead is refused, it is put back here.
                if !this.tell(mover, position) {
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
            (value, this.settle(world, ordinal, this.values[ordinal].global_id() != old_id))
        };
        match self.guarded(world, &[ordinal], work) {
            (value, Ok(())) => Ok(value),
            (value, Err(reason)) => Err(UpdateRejected { value: Some(value), reason }),
        }
    }

    /// Runs `work`. If user code in it panics, the occupants that it was changing are re-indexed
    /// before the panic goes on.
    #[inline]
    pub(super) fn guarded<R>(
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

    /// Sets an occupant's position, and returns whether that is all that changed. It is free to
    /// clamp or round, and the index must follow what it stored.
    #[inline]
    fn tell(&mut self, ordinal: usize, position: Vec3) -> bool {
        let occupant = &mut self.values[ordinal];
        occupant.set_position(position);
        let bits = |position: Vec3| position.to_array().map(f32::to_bits);
        bits(occupant.position()) == bits(position)
            && occupant.group_id() == self.store.entries.homes[ordinal].group
    }

    /// Re-indexes an occupant after an edit, unless that gave it an id other than its registered one.
    #[inline]
    pub(super) fn settle(
        &mut self,
        world: &GridWorld,
        ordinal: usize,
        has_new_id: bool,
    ) -> Result<(), OccupantError> {
        let id = self.store.entries.homes[ordinal].id;
        match has_new_id.then(|| self.values[ordinal].global_id()).filter(|&new_id| new_id != id) {
            Some(new_id) => Err(self.refuse(ordinal, OccupantError::IdChanged { id, new_id })),
            None => self.reindex(world, ordinal),
        }
    }

    /// Makes the index follow the occupant, or else puts the occupant back.
    fn reindex(&mut self, world: &GridWorld, ordinal: usize) -> Result<(), OccupantError> {
        let position = wrap_position(world, &mut self.values[ordinal]);
        let group = self.values[ordinal].group_id();
        let spot = self
            .destination(world, ordinal, position, None)
            .map_err(|reason| self.refuse(ordinal, reason))?;
        self.store.set_group(ordinal, group);
        self.commit(ordinal, spot, position);
        Ok(())
    }

    #[cold]
    fn refuse(&mut self, ordinal: usize, reason: OccupantError) -> OccupantError {
        self.values[ordinal].set_position(self.store.position_of(ordinal));
        self.store.set_group(ordinal, self.values[ordinal].group_id());
        reason
    }
}

impl<O> OccupantManager<O> {
    /// The home that an occupant would have at `position`, if it may go there. It may take the place
    /// of one who is `leaving`.
    #[inline]
    fn destination<'w>(
        &self,
        world: &'w GridWorld,
        ordinal: usize,
        position: Vec3,
        leaving: Option<usize>,
    ) -> Result<Spot<'w>, OccupantError> {
        let (store, home) = (&self.store, &self.store.entries.homes[ordinal]);
        let own_grid = world.grid(store.voxel_of(home).grid());
        let nearby = own_grid.and_then(|grid| Some((grid, grid.geometry().sure_index(position)?)));
        let (grid, index) = match (nearby.filter(|&(grid, index)| grid.has_voxel(index)), own_grid)
        {
            (Some(spot), _) => spot,
            // One who stands still on a maximum face keeps its home when a grid appears beyond it.
            (None, Some(grid)) if position == store.position_of(ordinal) => (grid, home.voxel),
            (None, _) => find_position(world, position)?,
        };
        let voxel = grid.handle(index);
        if grid.may_refuse(index) && store.registration(ordinal, voxel).is_none() {
            let is_freed = || {
                leaving.is_some_and(|other| store.voxel_of(&store.entries.homes[other]) == voxel)
            };
            match store.check_vacancy(grid, index, store.entries.body(ordinal).mask()) {
                Err(OccupantError::Full { .. }) if is_freed() => {}
                verdict => verdict?,
            }
        }
        Ok((grid, index))
    }

    #[inline]
    fn commit(&mut self, ordinal: usize, (grid, index): Spot<'_>, position: Vec3) {
        let home = self.store.entries.homes[ordinal];
        let (from, to) = (self.store.voxel_of(&home), grid.handle(index));
        if (home.has_extras || self.events.0.has_subscribers()) && from != to {
            if home.has_extras {
                self.end_extra(ordinal, to);
            }
            self.events.left(home.id, from);
            self.events.entered(home.id, to);
        }
        self.store.relocate(ordinal, grid, index, position);
    }
}
