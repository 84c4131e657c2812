use std::num::NonZero;

use gridforge::Vec3;
use kiddo::{ImmutableKdTree, SquaredEuclidean};

use super::{Change, Peer, coordinates};

/// kiddo's immutable tree, rebuilt on every change.
pub struct KdTree<const K: usize>(ImmutableKdTree<f32, K>);

impl<const K: usize> KdTree<K> {
    pub fn new(points: &[Vec3]) -> Self {
        let points: Vec<_> = points.iter().copied().map(coordinates).collect();
        Self(ImmutableKdTree::new_from_slice(&points).expect("kiddo takes the points"))
    }

    /// Visits the id and squared distance of the `k` nearest.
    pub fn nearest(&self, center: Vec3, k: NonZero<usize>, mut visit: impl FnMut(u64, f32)) {
        let center = coordinates(center);
        let found = self.0.query(&center).nearest_n::<SquaredEuclidean<f32>>(k).execute();
        found.into_iter().for_each(|it| visit(it.item.into(), it.distance));
    }
}

impl<const K: usize> Peer for KdTree<K> {
    fn update(&mut self, _: Change, _: impl Iterator<Item = usize>, _: &[Vec3], new: &[Vec3]) {
        *self = Self::new(new);
    }

    #[inline]
    fn scan(&self, center: Vec3, radius: f32, mut visit: impl FnMut(u64)) {
        let center = coordinates(center);
        self.0
            .query(&center)
            .within::<SquaredEuclidean<f32>>(radius * radius)
            .unsorted()
            .visit(|it| visit(it.item.into()));
    }
}
