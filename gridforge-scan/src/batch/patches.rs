//! Dividing the occupants of the world into patches.

use std::ops::Range;

use super::pass::{CHUNK, Pass};
use super::query::Reach;
use crate::store::{BucketId, Tree, TreeId};

/// Neighbouring buckets in one row of a node, with all that is below them.
#[derive(Clone, Debug)]
pub(super) struct Patch {
    pub tree: TreeId,
    pub buckets: Range<BucketId>,
}

impl<'w> Pass<'w> {
    /// The patches that may have subjects, in storage order. Buckets join until they fill a chunk.
    pub fn patches(self) -> impl Iterator<Item = Patch> + use<'w> {
        let trees = self.world.grids().filter_map(move |grid| self.store.trees.find(grid.id()));
        trees.flat_map(move |(id, tree)| {
            let groups = self.query.subjects.summary();
            let (mut buckets, mut taken) = (tree.buckets(self.widest_whole(tree)), 0..0);
            std::iter::from_fn(move || {
                let first = buckets
                    .find(|&first| tree[first].groups & groups != 0 && !taken.contains(&first))?;
                let (row_end, mut end, mut len) = (tree.row_end(first), first + 1, tree[first].len);
                while end < row_end && len + tree[end].len <= CHUNK as u32 {
                    (end, len) = (end + 1, len + tree[end].len);
                }
                taken = first..end;
                Some(Patch { tree: id, buckets: first..end })
            })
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
