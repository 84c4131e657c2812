//! Choosing the patches of a pass, and sharing them out.

use either::Either;
use glam::Vec3;
use gridforge_trace::shape::Sphere;

use super::pass::{CHUNK, Pass};
use super::query::Selection;
use crate::kernel::LaneBuffer;
use crate::query::{Cursor, IndexFilter, Space};
use crate::rows::Patch;

/// With more occupants than this for each subject, subjects would seldom share a patch, so each
/// gets its own.
const RARE_SUBJECT_RATIO: usize = 32;

impl<'w> Pass<'w> {
    /// Patches that have every subject once.
    pub fn patches(self) -> impl Iterator<Item = Patch> + use<'w> {
        let Self { store, query, .. } = self;
        if !query.subjects.is_all()
            && store.count_of(query.subjects.iter()) * RARE_SUBJECT_RATIO < store.entries.len()
        {
            return Either::Left(self.single_patches());
        }
        // The search for the nearest looks no further than it must, whatever its radius.
        let radius = query.radius.filter(|_| !matches!(query.selection, Selection::Nearest(_)));
        Either::Right(store.rows.patches(CHUNK as u32, radius.unwrap_or(0.0)))
    }

    /// A patch for each subject, from a scan of the whole world for their groups.
    fn single_patches(self) -> impl Iterator<Item = Patch> + use<'w> {
        let mut filter = IndexFilter::new(Vec3::ZERO);
        filter.set_groups(self.query.subjects);
        let everywhere = Space::in_sphere(Sphere::new(Vec3::ZERO, f32::INFINITY));
        let mut cursor = Cursor::new(self.store, self.world, everywhere, filter.if_active());
        let mut found = LaneBuffer::new();
        let mut read = 0;
        std::iter::from_fn(move || {
            while read == found.len() {
                cursor.advance(filter.if_active(), &mut found).then_some(())?;
                read = 0;
            }
            read += 1;
            Some(Patch::One(found[read - 1]))
        })
    }

    /// Gives `run` the patches, in enough chunks to keep rayon's threads evenly busy.
    #[cfg(feature = "rayon")]
    pub fn par_patches<R>(self, run: impl FnOnce(rayon::slice::Chunks<'_, Patch>) -> R) -> R {
        use rayon::prelude::*;

        let mut patches = self.pool.take::<Vec<Patch>>();
        patches.clear();
        patches.extend(self.patches());
        let share = patches.len().div_ceil(16 * rayon::current_num_threads()).max(1);
        let result = run(patches.par_chunks(share));
        self.pool.put_back(patches);
        result
    }
}
