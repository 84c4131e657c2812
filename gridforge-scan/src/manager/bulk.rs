//! Updating every occupant, in three steps.
//!
//! 1. Each is edited. The [independent](super::independent) moves go straight into the occupants' entries, on any
//!    number of threads.
//! 2. The rows follow those entries, which takes one sort if many have moved.
//! 3. The other moves are made in order, each as a single one is.
//!
//! So the outcome is that of moving everyone in order.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use glam::{IVec3, Vec3, Vec3A};
use gridforge_core::internal::Audience;
use gridforge_core::{GridWorld, WorldVoxelIndex};

use super::independent::{is_free_to_enter, voxel_in_own_grid};
use super::movement::is_same;
use crate::store::Entry;
use crate::{GlobalId, OccupantError, OccupantManager, VoxelOccupant};

/// How many occupants one [`Marks`] is for.
pub(super) const MARKED: usize = 64;

/// What the first step leaves to the others: a bit for each of 64 occupants.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Marks {
    has_moved: u64,
    is_pending: u64,
    has_new_id: u64,
}

/// Where an occupant wants to go. It is written as the user's closure left it, and read in one load much later:
/// building a SIMD value from a position that was just stored would stall.
#[derive(Clone, Copy, Default)]
#[repr(C, align(16))]
struct Target(Vec3, f32);

impl Target {
    #[inline]
    fn to_wide(self) -> Vec3A {
        Vec3A::from_vec4(self.0.extend(self.1))
    }
}

type Panic = Box<dyn Any + Send>;

/// What the first step reads.
#[derive(Clone, Copy)]
struct Editor<'a> {
    world: &'a GridWorld,
    audience: Audience<'a>,
    /// If so, even one who stands still may need a new home.
    has_removed_grid: bool,
}

/// What the first step writes, for some or all occupants.
struct Share<'a, O> {
    values: &'a mut [O],
    entries: &'a mut [Entry],
    homes: &'a mut [WorldVoxelIndex],
    marks: &'a mut [Marks],
}

impl Editor<'_> {
    /// Edits some occupants, which are numbered from 0 here. A panic ends it, with that occupant pending.
    #[inline]
    fn run<O: VoxelOccupant>(
        self,
        share: Share<O>,
        mut edit: impl FnMut(usize, &mut O),
    ) -> Result<(), Panic> {
        let lists = share.values.chunks_mut(MARKED).zip(share.entries.chunks_mut(MARKED));
        let lists = lists.zip(share.homes.chunks_mut(MARKED)).zip(share.marks);
        let mut targets = [Target::default(); MARKED];
        for (first, (((values, entries), homes), marks)) in (0..).step_by(MARKED).zip(lists) {
            let mut current = 0;
            let mut has_moved = 0;
            let outcome = catch_unwind(AssertUnwindSafe(|| {
                for (nth, (value, entry)) in (0..MARKED).zip(values.iter_mut().zip(&*entries)) {
                    current = nth;
                    let old_id = value.global_id();
                    edit(first + nth, value);
                    let position = value.position();
                    let has_new_id = value.global_id() != old_id;
                    if has_new_id || value.group_id() != entry.group {
                        marks.is_pending |= 1 << nth;
                        marks.has_new_id |= u64::from(has_new_id) << nth;
                    }
                    targets[nth].0 = position;
                    has_moved |= u64::from(!is_same(position, entry.position)) << nth;
                }
            }));
            marks.is_pending |= u64::from(outcome.is_err()) << current;
            marks.has_moved =
                if self.has_removed_grid { u64::MAX >> (MARKED - 1 - current) } else { has_moved };
            self.make_independent_moves(&mut targets, entries, homes, marks);
            outcome?;
        }
        Ok(())
    }

    /// Of the moves that are marked, makes those that are independent, and marks the others as pending. It is
    /// apart from the user's closure, so that it is compiled once, and as well for every caller.
    #[inline(never)]
    fn make_independent_moves(
        &self,
        targets: &mut [Target; MARKED],
        entries: &mut [Entry],
        homes: &mut [WorldVoxelIndex],
        marks: &mut Marks,
    ) {
        // Two short loops overlap more of their work than one long one, and the second has only those who
        // change their voxel. Which those are is a coin toss, so the first does not branch on it.
        let mut indices = [IVec3::ZERO; MARKED];
        let mut is_pending = marks.is_pending;
        let mut changes_voxel = 0;
        for nth in set_bits(marks.has_moved & !is_pending) {
            let entry = &mut entries[nth];
            let target = targets[nth].to_wide();
            if let Some((_, index)) = voxel_in_own_grid(self.world, entry, &homes[nth], target) {
                changes_voxel |= u64::from(!is_same_index(index, homes[nth].index().into())) << nth;
                indices[nth] = index;
                targets[nth].0 = entry.position;
                entry.position = target.into();
            } else {
                is_pending |= 1 << nth;
            }
        }
        for nth in set_bits(changes_voxel) {
            let home = &mut homes[nth];
            let grid = self.world.grid(home.grid()).expect("it was just found");
            if is_free_to_enter(grid, self.audience, &entries[nth], home, indices[nth]) {
                *home = WorldVoxelIndex::new(home.grid(), indices[nth].into());
            } else {
                entries[nth].position = targets[nth].0;
                is_pending |= 1 << nth;
            }
        }
        marks.is_pending = is_pending;
        marks.has_moved &= !is_pending;
    }
}

#[inline]
fn is_same_index(a: IVec3, b: IVec3) -> bool {
    (a.x ^ b.x) | (a.y ^ b.y) | (a.z ^ b.z) == 0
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
        self.update_in_steps(world, |editor, everyone| editor.run(everyone, edit))
    }

    /// `update_all` with its first step on rayon's threads, and an input for each occupant.
    #[cfg(feature = "rayon")]
    pub(crate) fn par_update_each<I: Send>(
        &mut self,
        world: &GridWorld,
        inputs: &mut [I],
        edit: impl Fn(&mut O, &mut I) + Sync,
    ) -> Vec<(GlobalId, OccupantError)>
    where
        O: Send,
    {
        use rayon::prelude::*;
        const SHARE: usize = 32 * MARKED;

        self.update_in_steps(world, |editor, everyone| {
            let shares = (
                everyone.values.par_chunks_mut(SHARE),
                everyone.entries.par_chunks_mut(SHARE),
                everyone.homes.par_chunks_mut(SHARE),
                everyone.marks.par_chunks_mut(SHARE / MARKED),
                inputs.par_chunks_mut(SHARE),
            );
            let outcomes = shares.into_par_iter().map(|(values, entries, homes, marks, inputs)| {
                let share = Share { values, entries, homes, marks };
                editor.run(share, |nth, occupant| edit(occupant, &mut inputs[nth]))
            });
            outcomes.reduce(|| Ok(()), Result::and)
        })
    }

    /// All who were edited are settled even if user code panics, and only then does the first panic go on.
    fn update_in_steps(
        &mut self,
        world: &GridWorld,
        first_step: impl FnOnce(Editor, Share<O>) -> Result<(), Panic>,
    ) -> Vec<(GlobalId, OccupantError)> {
        let _span = tracing::trace_span!("update_all", occupants = self.values.len()).entered();
        let mut marks = std::mem::take(&mut self.marks);
        marks.clear();
        marks.resize(self.values.len().div_ceil(MARKED), Marks::default());
        let Self { values, store, events, .. } = self;
        let has_removed_grid = store.grids.has_removed(world);
        let mut outcome = first_step(
            Editor { world, audience: events.0.audience(), has_removed_grid },
            Share {
                values,
                entries: &mut store.entries,
                homes: &mut store.homes,
                marks: &mut marks,
            },
        );

        let moved = marks.iter().map(|marks| marks.has_moved.count_ones() as usize).sum();
        store.follow_moves(marked(&marks, |marks| marks.has_moved), moved);

        let mut refused = Vec::new();
        for ordinal in marked(&marks, |marks| marks.is_pending) {
            let has_new_id = marks[ordinal / MARKED].has_new_id >> (ordinal % MARKED) & 1 != 0;
            let settle =
                || self.guarded(world, &[ordinal], |this| this.settle(world, ordinal, has_new_id));
            match catch_unwind(AssertUnwindSafe(settle)) {
                Ok(Ok(())) => {}
                Ok(Err(reason)) => refused.push((self.store.entries[ordinal].id, reason)),
                Err(panic) => outcome = outcome.and(Err(panic)),
            }
        }
        self.marks = marks;
        outcome.map_or_else(|panic| resume_unwind(panic), |()| refused)
    }
}

/// The ordinals that have one kind of mark, in ascending order.
fn marked(marks: &[Marks], kind: fn(&Marks) -> u64) -> impl Iterator<Item = usize> {
    let words = marks.iter().map(kind).enumerate();
    words.flat_map(|(word, bits)| set_bits(bits).map(move |bit| word * MARKED + bit))
}

#[inline]
fn set_bits(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let bit = std::num::NonZero::new(bits)?.trailing_zeros();
        bits &= bits - 1;
        Some(bit as usize)
    })
}
