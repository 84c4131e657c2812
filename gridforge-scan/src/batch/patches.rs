//! Dividing the occupants of the world into patches.

use std::ops::Range;

use super::pass::{CHUNK, Pass};
use super::query::Reach;
use crate::store::{BucketId, Tree};

/// Neighbouring buckets in one row of a node, with all that is below them.
pub(super) type Patch = Range<BucketId>;

impl<'w> Pass<'w> {
    /// The patches that may have subjects, in storage order. Buckets join until they fill a chunk.
    pub fn patches(self) -> impl Iterator<Item = Patch> + use<'w> {
        let (trees, groups) = (&self.store.trees, self.query.subjects.summary());
        let live = self.world.grids().filter_map(move |grid| trees.of_grid(grid.id()));
        let buckets = live.flat_map(move |tree| trees.buckets_of(tree, self.widest_whole(tree)));
        let mut buckets =
            buckets.filter(move |&bucket| trees[bucket].groups & groups != 0).peekable();
        std::iter::from_fn(move || {
            let first = buckets.next()?;
            let (mut last, mut len) = (first, trees[first].len);
            while let Some(next) = buckets.next_if(|&next| {
                trees.share_row(first, next) && len + trees[next].len <= CHUNK as u32
            }) {
                (last, len) = (next, len + trees[next].len);
            }
            Some(first..last + 1)
        })
    }

    /// The shift of the widest bucket that is taken whole even if it is split. Parts that are narrow
    /// for the radius would each gather the same candidates, which in a pile takes the square of it.
    fn widest_whole(self, tree: &Tree) -> u8 {
        let radius = self.query.radius.filter(|_| !matches!(self.query.reach, Reach::Nearest(_)));
        radius.map_or(0, |radius| tree.keys.shift_within(radius))
    }

    /// The patches in enough shares to keep rayon's threads evenly busy.
    #[cfg(feature = "rayon")]
    pub fn in_shares<R>(self, run: impl FnOnce(rayon::slice::Chunks<'_, Patch>) -> R) -> R {
        use rayon::prelude::*;

        let mut patches = self.pool.take::<Vec<Patch>>();
        patches.clear();
        patches.extend(self.patches());
        let result =
            run(patches
                .par_chunks(patches.len().div_ceil(16 * rayon::current_num_threads()).max(1)));
        self.pool.put_back(patches);
        result
    }
}
