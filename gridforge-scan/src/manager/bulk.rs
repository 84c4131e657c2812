//! Updating every occupant, in two passes.
//!
//! Most moves are *quiet*: they stay in their bucket and meet no obstacle, limit or subscriber, so
//! all they do is overwrite a lane. They affect nobody else, and the first pass makes them as it
//! edits, on any number of threads. It marks the others, which the second pass takes in order through
//! the same steps as a single move. So the outcome is that of moving everyone in order.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use glam::Vec3;
use gridforge_core::internal::{Audience, GridIndexing};
use gridforge_core::{Grid, GridWorld};

use crate::kernel::{SetBits, prefetch};
use crate::store::{Entry, KeySpace, Label, TreeId, Trees};
use crate::{GlobalId, OccupantError, OccupantManager, VoxelOccupant};

/// How many occupants one [`Marks`] is for.
pub(super) const MARKED: usize = 64;

/// What the first pass leaves to the second: a bit for each of 64 occupants.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Marks {
    unsettled: u64,
    has_new_id: u64,
}

pub(super) type Panic = Box<dyn Any + Send>;

/// What the first pass reads.
#[derive(Clone, Copy)]
pub(super) struct FirstPass<'a> {
    pub world: &'a GridWorld,
    pub trees: &'a Trees,
    pub audience: Audience<'a>,
}

/// A tree with its grid, kept from one occupant to the next since it is mostly the same.
type Ground<'a> = Option<(TreeId, &'a KeySpace, &'a Grid)>;

impl<'a> FirstPass<'a> {
    /// Edits some occupants, which are numbered from 0 here. For a quiet move it brings the entry up
    /// to date and calls `write` with what the lane needs. A panic ends it, with that occupant marked.
    #[inline]
    pub fn run<O: VoxelOccupant>(
        self,
        (occupants, homes, marks): (&mut [O], &mut [Entry], &mut [Marks]),
        mut edit: impl FnMut(usize, &mut O),
        mut write: impl FnMut(usize, &[Entry], Vec3, Label),
    ) -> Result<(), Panic> {
        let (mut current, mut ground) = (0, None);
        let outcome = catch_unwind(AssertUnwindSafe(|| {
            for (nth, occupant) in occupants.iter_mut().enumerate() {
                current = nth;
                let old_id = occupant.global_id();
                edit(nth, occupant);
                let (has_new_id, position, home) =
                    (occupant.global_id() != old_id, occupant.position(), &mut homes[nth]);
                if !has_new_id
                    && occupant.group_id() == home.group
                    && self.move_quietly(home, position, &mut ground)
                {
                    let label = Label::new(home.voxel, home.group);
                    write(nth, homes, position, label);
                } else {
                    marks[nth / MARKED].unsettled |= 1 << (nth % MARKED);
                    marks[nth / MARKED].has_new_id |= u64::from(has_new_id) << (nth % MARKED);
                }
            }
        }));
        outcome.inspect_err(|_| marks[current / MARKED].unsettled |= 1 << (current % MARKED))
    }

    /// Gives an entry its new voxel and returns `true`, if its move to `position` is quiet.
    #[inline(always)]
    fn move_quietly(self, home: &mut Entry, position: Vec3, ground: &mut Ground<'a>) -> bool {
        let known = ground.filter(|&(tree, ..)| tree == home.tree);
        *ground = known.or_else(|| {
            let tree = &self.trees[home.tree];
            Some((home.tree, &tree.keys, self.world.grid(tree.grid)?))
        });
        let Some((_, keys, grid)) = *ground else { return false };
        let Some(voxel) = grid.geometry().sure_index(position) else { return false };
        // Whether the voxel changes is a coin toss, so the rare things are asked about first.
        let is_watched = self.audience.may_watch(grid.handle(home.voxel))
            | self.audience.may_watch(grid.handle(voxel));
        let is_special = grid.may_refuse(voxel) | is_watched | home.has_extras;
        if is_special && voxel != home.voxel
            || !keys.share_bucket(home.voxel, voxel, home.bucket_shift)
        {
            return false;
        }
        home.voxel = voxel;
        true
    }
}

impl<O: VoxelOccupant> OccupantManager<O> {
    /// [Updates](Self::update) every occupant, in the order of [`occupants`](Self::occupants), and
    /// returns the refused ones.
    ///
    /// The moves take effect in that order, so the first to reach a voxel's last place gets it.
    #[inline]
    pub fn update_all(
        &mut self,
        world: &GridWorld,
        mut edit: impl FnMut(&mut O),
    ) -> Vec<(GlobalId, OccupantError)> {
        self.update_each(world, |_, occupant| edit(occupant))
    }

    /// `update_all`, with each occupant's ordinal.
    pub(crate) fn update_each(
        &mut self,
        world: &GridWorld,
        edit: impl FnMut(usize, &mut O),
    ) -> Vec<(GlobalId, OccupantError)> {
        self.in_two_passes(world, |this, marks| {
            let (store, audience) = (&mut this.store, this.events.0.audience());
            let (pass, lanes) =
                (FirstPass { world, trees: &store.trees, audience }, &mut store.lanes);
            pass.run(
                (&mut this.values, &mut store.entries.homes, marks),
                edit,
                |nth, homes, position, label| {
                    if let Some(later) = homes.get(nth + 12) {
                        lanes.blocks().prefetch_position(later.lane);
                    }
                    lanes.set_position(homes[nth].lane, position, label);
                },
            )
        })
    }

    /// Runs `first_pass`, and then the second. All who were edited are settled even if user code
    /// panics, and only then does the first panic go on.
    pub(super) fn in_two_passes(
        &mut self,
        world: &GridWorld,
        first_pass: impl FnOnce(&mut Self, &mut [Marks]) -> Result<(), Panic>,
    ) -> Vec<(GlobalId, OccupantError)> {
        let _span = tracing::trace_span!("update_all", occupants = self.values.len()).entered();
        let mut marks = std::mem::take(&mut self.marks);
        marks.clear();
        marks.resize(self.values.len().div_ceil(MARKED), Marks::default());
        let (mut outcome, mut refused) = (first_pass(self, &mut marks), Vec::new());

        let unsettled = marks.iter().enumerate().flat_map(|(word, marks)| {
            SetBits(marks.unsettled).map(move |bit| word * MARKED + bit as usize)
        });
        let (mut soon, mut later) = (unsettled.clone().skip(4), unsettled.clone().skip(8));
        for ordinal in unsettled {
            if let Some(ordinal) = later.next() {
                self.store.entries.prefetch(ordinal);
                prefetch(&self.values[ordinal]);
            }
            if let Some(ordinal) = soon.next() {
                self.store.prefetch_lane(&self.store.entries.homes[ordinal]);
            }
            let has_new_id = marks[ordinal / MARKED].has_new_id >> (ordinal % MARKED) & 1 != 0;
            let settle =
                || self.guarded(world, &[ordinal], |this| this.settle(world, ordinal, has_new_id));
            match catch_unwind(AssertUnwindSafe(settle)) {
                Ok(Ok(())) => {}
                Ok(Err(reason)) => refused.push((self.store.entries.homes[ordinal].id, reason)),
                Err(panic) => outcome = outcome.and(Err(panic)),
            }
        }
        self.marks = marks;
        outcome.map_or_else(|panic| resume_unwind(panic), |()| refused)
    }
}
