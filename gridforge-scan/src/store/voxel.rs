//! The registrations in one voxel.
//!
//! The voxel is either a bucket, perhaps split, or part of a larger one that is not long. In that
//! case its lanes are those with its label.

use glam::IVec3;
use gridforge_core::Grid;

use super::{Bucket, BucketId, Buckets, Label, Lane, Store, Tree};
use crate::kernel::{BLOCK, Field, LANES, SetBits, matching_labels};

/// Labels tell apart the voxels of a bucket up to two to this power voxels wide.
const LABEL_BITS: u8 = 8;
/// How many labels are compared at a time, two blocks after two.
const STRIDE: u32 = 64;
const PAIR: u32 = 2 * LANES as u32;

/// The lanes in one voxel.
#[derive(Clone, Debug)]
pub(crate) struct LanesIn<'w> {
    store: &'w Store,
    voxel: IVec3,
    /// The parts still to come of a voxel that is split.
    parts: Option<(&'w Tree, Buckets<'w>)>,
    /// The part of a bucket that is still to compare.
    rest: Bucket,
    /// The part that was compared last, and a bit for each lane of it that is still to be yielded.
    matches: (Bucket, SetBits),
    /// Whether the bucket is so wide that two of its voxels can share a label.
    is_ambiguous: bool,
}

impl Store {
    /// The smallest bucket that holds all of a voxel, and its side as a power of two voxels.
    #[inline(always)]
    fn bucket_around(&self, grid: &Grid, voxel: IVec3) -> Option<(&Tree, BucketId, u8)> {
        let tree = self.trees.of_grid(grid.id())?;
        // It can only be outside if the grid is another world's.
        let key = Some(tree.keys.voxel_key(voxel)).filter(|key| key.cmple(tree.keys.last).all())?;
        let (bucket, shift) = tree.bucket_at(key, tree.keys.voxel_shift);
        Some((tree, bucket, shift - tree.keys.voxel_shift))
    }

    #[inline(always)]
    pub fn lanes_in(&self, grid: &Grid, voxel: IVec3) -> LanesIn<'_> {
        self.lanes_among(self.bucket_around(grid, voxel), voxel)
    }

    #[inline]
    fn lanes_among<'w>(
        &'w self,
        around: Option<(&'w Tree, BucketId, u8)>,
        voxel: IVec3,
    ) -> LanesIn<'w> {
        let (parts, rest) = match around {
            Some((tree, id, _)) if tree[id].is_split => {
                (Some((tree, tree.leaves_of(id..id + 1))), Bucket::default())
            }
            Some((tree, id, _)) => (None, tree[id]),
            None => (None, Bucket::default()),
        };
        let is_ambiguous = around.is_some_and(|(.., side)| side > LABEL_BITS);
        LanesIn { store: self, voxel, parts, rest, matches: (rest, SetBits(0)), is_ambiguous }
    }

    /// The number of registrations in a voxel, or 0 if it is sure to be below `enough`.
    #[inline]
    pub fn count_in(&self, grid: &Grid, voxel: IVec3, enough: u32) -> u32 {
        match self.bucket_around(grid, voxel).filter(|&(tree, id, _)| tree[id].len >= enough) {
            Some((tree, id, 0)) => tree[id].len,
            around => self.lanes_among(around, voxel).count() as u32,
        }
    }
}

impl Iterator for LanesIn<'_> {
    type Item = Lane;

    #[inline(always)]
    fn next(&mut self) -> Option<Lane> {
        let blocks = self.store.lanes.blocks();
        loop {
            for bit in &mut self.matches.1 {
                let lane = self.matches.0.lane(bit);
                if !self.is_ambiguous || self.store.entry_in(lane).voxel == self.voxel {
                    return Some(lane);
                }
            }
            if self.rest.len == 0 {
                let (tree, parts) = self.parts.as_mut()?;
                self.rest = tree[parts.next()?];
            }
            let (first, count) = (self.rest.start, self.rest.len.min(STRIDE));
            let (wanted, mut matches, mut done) = (Label::new(self.voxel, 0).0, 0, 0);
            while done < count {
                // The second block is only loaded if the bucket has one.
                let block = first + done / LANES as u32 * BLOCK;
                let pair = [block, block + u32::from(count > done + LANES as u32) * BLOCK];
                if count <= PAIR {
                    pair.into_iter().for_each(|block| blocks.prefetch(block, Field::Owner));
                }
                matches |= matching_labels(blocks, pair, Label::VOXEL, wanted) << done;
                done += PAIR;
            }
            self.matches = (self.rest, SetBits(matches & u64::MAX >> (STRIDE - count)));
            (self.rest.start, self.rest.len) =
                (first + STRIDE / LANES as u32 * BLOCK, self.rest.len - count);
        }
    }
}
