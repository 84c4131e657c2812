//! Changing the store.
//!
//! Each change that touches the rows ends in [`maintain`](Store::maintain), which sorts them anew when they
//! ask for it. Removals leave that to [`truncate`](Store::truncate), since ordinals have gaps until then.

use glam::{IVec3, Vec3A};
use gridforge_core::{GridWorld, ObstacleMask, WorldVoxelIndex};

use super::{Entry, Extra, Store, push_to_list};
use crate::kernel::prefetch;
use crate::rows::Slack;
use crate::{Body, GroupId};

impl Store {
    /// Adds an occupant whose id is new, with the next ordinal.
    #[inline(always)]
    pub fn add(
        &mut self,
        entry: Entry,
        mask: ObstacleMask,
        home: WorldVoxelIndex,
        world: &GridWorld,
    ) {
        self.add_outside_rows(entry, mask, home, world);
        if self.rows.needs_sort(self.entries.len()) {
            self.sort(Slack::Loose);
        } else {
            self.rows.push(&self.entries, entry.wide_position());
            self.maintain();
        }
    }

    /// Like `add`, but leaves the rows alone. The caller must rebuild them afterwards.
    #[inline(always)]
    pub fn add_outside_rows(
        &mut self,
        mut entry: Entry,
        mask: ObstacleMask,
        home: WorldVoxelIndex,
        world: &GridWorld,
    ) {
        self.sizes.add(&mut entry);
        if entry.is_large() {
            self.rows.charge_for_poor_fit();
        }
        self.group_sizes.as_flattened_mut()[usize::from(entry.group)] += 1;
        self.grids.enter(world, home.grid());
        self.set_mask(self.entries.len(), mask);
        push_to_list(&mut self.entries, entry);
        push_to_list(&mut self.homes, home);
        self.ordinals.insert_last(&self.entries);
    }

    pub fn add_extra(&mut self, ordinal: usize, extra: Extra) {
        self.entries[ordinal].has_extras = true;
        self.extras.insert(extra);
    }

    /// Returns whether the occupant had an extra registration there.
    pub fn remove_extra(&mut self, ordinal: usize, voxel: WorldVoxelIndex) -> bool {
        let entry = &mut self.entries[ordinal];
        self.extras.remove(entry.id, voxel).map(|has_more| entry.has_extras = has_more).is_some()
    }

    /// Moves an occupant within its grid, and returns its new home. Its body must not be large.
    #[inline(always)]
    pub fn move_in_grid(
        &mut self,
        ordinal: usize,
        position: Vec3A,
        index: IVec3,
    ) -> WorldVoxelIndex {
        let home = WorldVoxelIndex::new(self.homes[ordinal].grid(), index.into());
        self.homes[ordinal] = home;
        self.set_position(ordinal, position);
        home
    }

    /// Moves any occupant to a position and the voxel that holds it.
    #[inline(always)]
    pub fn relocate(
        &mut self,
        ordinal: usize,
        position: Vec3A,
        home: WorldVoxelIndex,
        world: &GridWorld,
    ) {
        let old_home = std::mem::replace(&mut self.homes[ordinal], home);
        if old_home.grid() != home.grid() {
            self.grids.leave(old_home.grid());
            self.grids.enter(world, home.grid());
        }
        if self.entries[ordinal].is_large() {
            self.sizes.follow(&self.entries[ordinal], position.into());
        }
        self.set_position(ordinal, position);
    }

    #[inline]
    fn set_position(&mut self, ordinal: usize, position: Vec3A) {
        self.entries[ordinal].position = position.into();
        if self.rows.update_position(&self.entries, ordinal, position) {
            self.maintain();
        }
    }

    /// Brings the rows up to date with `count` entries whose positions were changed directly.
    pub fn follow_moves(&mut self, moved: impl Iterator<Item = usize>, count: usize) {
        // A sort costs each occupant about a third of what a single move does.
        if count > self.entries.len() / 3 {
            return self.sort(Slack::Tight);
        }
        for ordinal in moved {
            self.rows.update_position(
                &self.entries,
                ordinal,
                self.entries[ordinal].wide_position(),
            );
        }
        self.maintain();
    }

    #[inline]
    pub fn set_group(&mut self, ordinal: usize, group: GroupId) {
        let old = std::mem::replace(&mut self.entries[ordinal].group, group);
        if old != group {
            self.group_sizes.as_flattened_mut()[usize::from(old)] -= 1;
            self.group_sizes.as_flattened_mut()[usize::from(group)] += 1;
            self.rows.update_group_and_radius(&self.entries, ordinal);
        }
    }

    #[inline]
    pub fn set_body(&mut self, ordinal: usize, body: Body) {
        self.set_mask(ordinal, body.mask());
        let entry = &mut self.entries[ordinal];
        if entry.radius() == body.radius() {
            return;
        }
        let was_large = entry.is_large();
        self.sizes.resize(entry, body.radius());
        if entry.is_large() != was_large {
            self.rows.charge_for_poor_fit();
        }
        self.rows.update_group_and_radius(&self.entries, ordinal);
        self.maintain();
    }

    #[inline]
    fn set_mask(&mut self, ordinal: usize, mask: ObstacleMask) {
        if self.mask(ordinal) != mask {
            self.masks.resize(self.masks.len().max(ordinal + 1), ObstacleMask::ALL);
            self.masks[ordinal] = mask;
        }
    }

    /// Removes an occupant that has no extra registrations. That leaves a gap at its ordinal, for the
    /// caller to [fill](Self::renumber) or [cut off](Self::truncate).
    #[inline]
    pub fn remove(&mut self, ordinal: usize) {
        let entry = &self.entries[ordinal];
        self.rows.remove(ordinal);
        self.sizes.remove(entry);
        self.group_sizes.as_flattened_mut()[usize::from(entry.group)] -= 1;
        self.grids.leave(self.homes[ordinal].grid());
        self.ordinals.change(entry.id, ordinal as u32, None);
    }

    /// Starts loading what it takes to [renumber](Self::renumber) an occupant.
    #[inline]
    pub fn prefetch_renumbering(&self, ordinal: usize) {
        self.ordinals.prefetch(self.entries[ordinal].id);
        prefetch(&self.rows.lanes.ordinals[self.rows.lane_of(ordinal) as usize]);
    }

    /// Moves an occupant into a gap, and leaves one where it was.
    #[inline]
    pub fn renumber(&mut self, from: usize, gap: usize) {
        self.entries[gap] = self.entries[from];
        self.homes[gap] = self.homes[from];
        self.set_mask(gap, self.mask(from));
        self.ordinals.change(self.entries[gap].id, from as u32, Some(gap as u32));
        self.rows.renumber(from, gap);
    }

    /// Cuts off the gaps, which must all be at the end.
    #[inline]
    pub fn truncate(&mut self, len: usize) {
        self.entries.truncate(len);
        self.homes.truncate(len);
        self.masks.truncate(len);
        self.rows.truncate(len);
        self.maintain();
    }

    /// Gives everyone a new ordinal.
    pub fn reorder(&mut self, reordering: &crate::Reordering) {
        if !self.masks.is_empty() {
            self.masks.resize(self.entries.len(), ObstacleMask::ALL);
            reordering.permute(&mut self.masks);
        }
        reordering.permute(&mut self.entries);
        reordering.permute(&mut self.homes);
        self.ordinals.renumber(reordering.new_ordinals());
        self.sort(Slack::Tight);
    }

    #[inline]
    fn maintain(&mut self) {
        if self.rows.needs_sort(self.entries.len()) {
            self.sort(Slack::Loose);
        } else {
            self.rows.unspill_if_needed(&self.entries);
        }
    }

    /// Rebuilds the rows, and chooses a new limit between small and large bodies.
    #[inline(never)]
    pub fn sort(&mut self, slack: Slack) {
        self.rows.sort(&self.entries, slack);
        let limit = self.sizes.best_limit(self.entries.len(), self.rows.finest_height());
        self.sizes.set_limit(limit, &mut self.entries, |entries, ordinal| {
            self.rows.update_group_and_radius(entries, ordinal);
        });
    }
}
