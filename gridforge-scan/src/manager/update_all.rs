//! Updating every occupant, in three steps.
//!
//! 1. Each is edited. The [independent](super::independent_move) moves go straight into the occupants' entries, on any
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

use super::independent_move::{is_free_to_enter, voxel_in_own_grid};
use super::movement::is_same_position;
use crate::store::Entry;
use crate::{GlobalId, OccupantError, OccupantManager, VoxelOccupant};

/// Occupants are edited in blocks of this many, so that each kind of [`Marks`] fits in a word.
pub(super) const BLOCK_LEN: usize = 64;

/// What step 1 records about a block for steps 2 and 3, with a bit for each occupant.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Marks {
    has_moved: u64,
    is_pending: u64,
    has_new_id: u64,
}

/// An occupant's new position, padded to 16 bytes. A whole block is written before any is read as a
/// SIMD value, since a wide load straight after narrow stores would stall.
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
struct EditContext<'a> {
    world: &'a GridWorld,
    audience: Audience<'a>,
    /// Whether a grid was removed without eviction. If so, even an occupant that stands still may
    /// need a new home.
    has_removed_grid: bool,
}

/// What the first step writes, for some or all occupants.
struct Chunk<'a, O> {
    values: &'a mut [O],
    entries: &'a mut [Entry],
    homes: &'a mut [WorldVoxelIndex],
    marks: &'a mut [Marks],
}

impl EditContext<'_> {
    /// Step 1 for one chunk. `edit` gets indices within the chunk. A panic stops the run, and
    /// leaves that occupant marked as pending.
    #[inline]
    fn run<O: VoxelOccupant>(
        self,
        chunk: Chunk<O>,
        mut edit: impl FnMut(usize, &mut O),
    ) -> Result<(), Panic> {
        let lists = chunk.values.chunks_mut(BLOCK_LEN).zip(chunk.entries.chunks_mut(BLOCK_LEN));
        let lists = lists.zip(chunk.homes.chunks_mut(BLOCK_LEN)).zip(chunk.marks);
        let mut targets = [Target::default(); BLOCK_LEN];
        for (first, (((values, entries), homes), marks)) in (0..).step_by(BLOCK_LEN).zip(lists) {
            let mut current = 0;
            let mut has_moved = 0;
            let outcome = catch_unwind(AssertUnwindSafe(|| {
                for (nth, (value, entry)) in (0..BLOCK_LEN).zip(values.iter_mut().zip(&*entries)) {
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
                    has_moved |= u64::from(!is_same_position(position, entry.position)) << nth;
                }
            }));
            marks.is_pending |= u64::from(outcome.is_err()) << current;
            marks.has_moved = if self.has_removed_grid {
                u64::MAX >> (BLOCK_LEN - 1 - current)
            } else {
                has_moved
            };
            self.make_independent_moves(&mut targets, entries, homes, marks);
            outcome?;
        }
        Ok(())
    }

    /// Applies a block's independent moves, and marks the others as pending. It is kept out of
    /// line, away from the user's closure, so that it is compiled once and equally well for every
    /// caller.
    #[inline(never)]
    fn make_independent_moves(
        &self,
        targets: &mut [Target; BLOCK_LEN],
        entries: &mut [Entry],
        homes: &mut [WorldVoxelIndex],
        marks: &mut Marks,
    ) {
        // The first loop finds each new voxel, and the second checks only those who changed voxel.
        // That is unpredictable, so the first loop records it in a bit mask instead of branching.
        // It also swaps the old position into `targets`, for the second loop to restore.
        let mut indices = [IVec3::ZERO; BLOCK_LEN];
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
        self.update_in_steps(world, |context, everyone| context.run(everyone, edit))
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
        const CHUNK_LEN: usize = 32 * BLOCK_LEN;

        self.update_in_steps(world, |context, everyone| {
            let chunks = (
                everyone.values.par_chunks_mut(CHUNK_LEN),
                everyone.entries.par_chunks_mut(CHUNK_LEN),
                everyone.homes.par_chunks_mut(CHUNK_LEN),
                everyone.marks.par_chunks_mut(CHUNK_LEN / BLOCK_LEN),
                inputs.par_chunks_mut(CHUNK_LEN),
            );
            let outcomes = chunks.into_par_iter().map(|(values, entries, homes, marks, inputs)| {
                let chunk = Chunk { values, entries, homes, marks };
                context.run(chunk, |nth, occupant| edit(occupant, &mut inputs[nth]))
            });
            outcomes.reduce(|| Ok(()), Result::and)
        })
    }

    /// Runs the three steps. If user code panics, every occupant edited so far is still re-indexed,
    /// and then the first panic resumes.
    fn update_in_steps(
        &mut self,
        world: &GridWorld,
        first_step: impl FnOnce(EditContext, Chunk<O>) -> Result<(), Panic>,
    ) -> Vec<(GlobalId, OccupantError)> {
        let _span = tracing::trace_span!("update_all", occupants = self.values.len()).entered();
        let mut marks = std::mem::take(&mut self.marks);
        marks.clear();
        marks.resize(self.values.len().div_ceil(BLOCK_LEN), Marks::default());
        let Self { values, store, events, .. } = self;
        let has_removed_grid = store.grids.has_removed(world);
        let mut outcome = first_step(
            EditContext { world, audience: events.0.audience(), has_removed_grid },
            Chunk {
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
            let has_new_id =
                marks[ordinal / BLOCK_LEN].has_new_id >> (ordinal % BLOCK_LEN) & 1 != 0;
            let finish_edit = || {
                self.with_panic_guard(world, &[ordinal], |this| {
                    this.finish_edit(world, ordinal, has_new_id)
                })
            };
            match catch_unwind(AssertUnwindSafe(finish_edit)) {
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
    words.flat_map(|(word, bits)| set_bits(bits).map(move |bit| word * BLOCK_LEN + bit))
}

#[inline]
fn set_bits(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let bit = std::num::NonZero::new(bits)?.trailing_zeros();
        bits &= bits - 1;
        Some(bit as usize)
    })
}
