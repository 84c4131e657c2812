//! Changing occupants, and bringing the index up to date afterwards.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use glam::Vec3;
use gridforge_core::{GridWorld, WorldVoxelIndex};

use super::registry::{Spot, find_position};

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
        let (slot, position) = (self.slot(id.into())?, position.into());
        let spot = self.destination(world, slot, position)?;
        self.guarded(world, slot, |this, _| {
            let occupant = &mut this.values[slot];
            occupant.set_position(position);
            // `set_position` is free to clamp or round, and the index follows what it stored.
            let stored = occupant.position();
            if stored == position && occupant.group_id() == this.store.entries.homes[slot].group {
                this.commit(slot, spot, stored);
            } else {
                this.reindex(world, slot)?;
            }
            Ok(this.store.voxel_of(&this.store.entries.homes[slot]))
        })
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
        let slot = self.slot(id.into()).map_err(|reason| UpdateRejected { value: None, reason })?;
        let work = |this: &mut Self, _: &mut usize| {
            let old_id = this.values[slot].global_id();
            (edit(&mut this.values[slot]), this.settle(world, slot, old_id))
        };
        match self.guarded(world, slot, work) {
            (value, Ok(())) => Ok(value),
            (value, Err(reason)) => Err(UpdateRejected { value: Some(value), reason }),
        }
    }

    /// [Updates](Self::update) every occupant, in the order of [`occupants`](Self::occupants), and
    /// returns the refused ones.
    ///
    /// Each move takes effect at once, so the first to reach a voxel's last place gets it.
    pub fn update_all(
        &mut self,
        world: &GridWorld,
        mut edit: impl FnMut(&mut O),
    ) -> Vec<(GlobalId, OccupantError)> {
        let _span = tracing::trace_span!("update_all", occupants = self.values.len()).entered();
        let mut refused = Vec::new();
        self.guarded(world, 0, |this, slot| {
            while let Some(old_id) = this.edit_while_nudged(world, slot, &mut edit) {
                if let Err(reason) = this.settle(world, *slot, old_id) {
                    refused.push((this.store.entries.homes[*slot].id, reason));
                }
                *slot += 1;
            }
        });
        refused
    }

    /// Runs `work`, which keeps `slot` at the occupant it is changing. If user code panics halfway,
    /// that occupant is re-indexed before the panic goes on.
    #[inline]
    fn guarded<R>(
        &mut self,
        world: &GridWorld,
        mut slot: usize,
        work: impl FnOnce(&mut Self, &mut usize) -> R,
    ) -> R {
        catch_unwind(AssertUnwindSafe(|| work(self, &mut slot))).unwrap_or_else(|panic| {
            // If its methods panic again, it stays as it was last indexed.
            let _ = catch_unwind(AssertUnwindSafe(|| self.reindex(world, slot)));
            resume_unwind(panic)
        })
    }

    /// Edits the occupants from `slot` on, for as long as each only needs a nudge. It stops at one
    /// that needs to be [settled](Self::settle), and returns the id it had before the edit.
    #[inline(always)]
    fn edit_while_nudged(
        &mut self,
        world: &GridWorld,
        slot: &mut usize,
        edit: &mut impl FnMut(&mut O),
    ) -> Option<GlobalId> {
        let is_unwatched = !self.events.0.has_subscribers() && !self.store.entries.has_extras();
        let (values, mut nudger) = (&mut self.values[..], self.store.nudger(world, is_unwatched));
        let mut at = *slot;
        while let Some(occupant) = values.get_mut(at) {
            *slot = at;
            nudger.prefetch_after(at);
            let old_id = occupant.global_id();
            edit(occupant);
            if occupant.global_id() != old_id
                || !nudger.nudge(at, occupant.position(), occupant.group_id())
            {
                return Some(old_id);
            }
            at += 1;
        }
        None
    }

    /// Re-indexes an occupant after an edit, unless that changed its id from `old_id`.
    #[inline]
    fn settle(
        &mut self,
        world: &GridWorld,
        slot: usize,
        old_id: GlobalId,
    ) -> Result<(), OccupantError> {
        let (id, new_id) = (self.store.entries.homes[slot].id, self.values[slot].global_id());
        if new_id != old_id && new_id != id {
            return Err(self.refuse(slot, OccupantError::IdChanged { id, new_id }));
        }
        self.reindex(world, slot)
    }

    /// Makes the index follow the occupant, or else puts the occupant back.
    #[inline(never)]
    fn reindex(&mut self, world: &GridWorld, slot: usize) -> Result<(), OccupantError> {
        let (position, group) = (self.values[slot].position(), self.values[slot].group_id());
        let spot =
            self.destination(world, slot, position).map_err(|reason| self.refuse(slot, reason))?;
        self.store.set_group(slot, group);
        self.commit(slot, spot, position);
        Ok(())
    }

    #[cold]
    fn refuse(&mut self, slot: usize, reason: OccupantError) -> OccupantError {
        self.values[slot].set_position(self.store.home_lane(slot).position());
        self.store.set_group(slot, self.values[slot].group_id());
        reason
    }

    /// The home that the occupant in `slot` would have at `position`, if it may go there.
    #[inline]
    fn destination<'w>(
        &self,
        world: &'w GridWorld,
        slot: usize,
        position: Vec3,
    ) -> Result<Spot<'w>, OccupantError> {
        let entry = &self.store.entries.homes[slot];
        let home = self.store.voxel_of(entry);
        let own_grid = world.grid(home.grid());
        let nearby = own_grid.and_then(|grid| Some((grid, grid.geometry().sure_index(position)?)));
        let (grid, index) = match (nearby.filter(|&(grid, index)| grid.has_voxel(index)), own_grid)
        {
            (Some(spot), _) => spot,
            // One who stands still on a maximum face keeps its home when a grid appears beyond it.
            (None, Some(grid)) if position == self.store.home_lane(slot).position() => {
                (grid, entry.index)
            }
            (None, _) => find_position(world, position)?,
        };
        let voxel = grid.handle(index);
        if !grid.is_wide_open()
            && voxel != home
            && self.store.entries.extra(entry.id, voxel).is_none()
        {
            self.store.check_vacancy(grid, index)?;
        }
        Ok((grid, index))
    }

    #[inline]
    fn commit(&mut self, slot: usize, (grid, index): Spot<'_>, position: Vec3) {
        if self.events.0.has_subscribers() || self.store.entries.has_extras() {
            let entry = &self.store.entries.homes[slot];
            let (id, from, to) = (entry.id, self.store.voxel_of(entry), grid.handle(index));
            if from != to {
                self.end_extra(id, to);
                self.events.left(id, from);
                self.events.entered(id, to);
            }
        }
        self.store.relocate(slot, grid, index, position);
    }
}
