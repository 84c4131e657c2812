//! The first pass of a [bulk update](super::bulk), on rayon's threads.
//!
//! Occupants are edited in the order of their ordinals, but their lanes lie in another, and no two
//! threads may hold one block. So the threads first note the quiet moves by ordinal, and then share
//! out the blocks, each fetching the notes for its lanes.

use glam::{IVec3, Vec3};
use gridforge_core::GridWorld;
use rayon::prelude::*;

use super::bulk::{FirstPass, MARKED};
use crate::store::Label;
use crate::{GlobalId, OccupantError, OccupantManager, VoxelOccupant};

/// What a quiet move writes to its lane.
#[derive(Clone, Copy)]
#[repr(align(16))]
struct Note(Vec3, Label);

impl Note {
    const NONE: Self = Self(Vec3::NAN, Label::new(IVec3::ZERO, 0));
}

impl<O: VoxelOccupant + Send> OccupantManager<O> {
    /// `update_each`, with an input for each occupant that its edit may change.
    pub(crate) fn par_update_each<I: Send>(
        &mut self,
        world: &GridWorld,
        inputs: &mut [I],
        edit: impl Fn(&mut O, &mut I) + Sync,
    ) -> Vec<(GlobalId, OccupantError)> {
        const SHARE: usize = 32 * MARKED;

        self.in_two_passes(world, |this, marks| {
            let mut notes = this.scratch.take::<Vec<Note>>();
            notes.resize(this.values.len(), Note::NONE);
            let (store, audience) = (&mut this.store, this.events.0.audience());
            let pass = FirstPass { world, trees: &store.trees, audience };
            let shares = (
                this.values.par_chunks_mut(SHARE),
                store.entries.homes.par_chunks_mut(SHARE),
                marks.par_chunks_mut(SHARE / MARKED),
                inputs.par_chunks_mut(SHARE),
                notes.par_chunks_mut(SHARE),
            );
            // Every share runs, even after a panic, so that no note is left from an earlier call.
            let outcomes =
                shares.into_par_iter().map(|(occupants, homes, marks, inputs, notes)| {
                    notes.fill(Note::NONE);
                    pass.run(
                        (occupants, homes, marks),
                        |nth, occupant| edit(occupant, &mut inputs[nth]),
                        |nth, _, position, label| notes[nth] = Note(position, label),
                    )
                });
            let outcome = outcomes.reduce(|| Ok(()), Result::and);
            store.lanes.par_set_positions(|ordinal| {
                let Note(position, label) = notes[ordinal];
                (!position.x.is_nan()).then_some((position, label))
            });
            this.scratch.put_back(notes);
            outcome
        })
    }
}
