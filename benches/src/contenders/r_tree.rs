use gridforge::Vec3;
use rstar::primitives::GeomWithData;

use super::{Change, Peer, coordinates};

/// rstar's tree: edited when few move, and bulk-loaded anew when that is quicker.
pub struct RTree<const K: usize>(rstar::RTree<GeomWithData<[f32; K], u32>>);

fn item<const K: usize>(points: &[Vec3], id: usize) -> GeomWithData<[f32; K], u32> {
    GeomWithData::new(coordinates(points[id]), id as u32)
}

impl<const K: usize> RTree<K> {
    pub fn new(points: &[Vec3]) -> Self {
        Self(rstar::RTree::bulk_load((0..points.len()).map(|id| item(points, id)).collect()))
    }
}

impl<const K: usize> Peer for RTree<K> {
    fn update(
        &mut self,
        change: Change,
        changed: impl Iterator<Item = usize>,
        old: &[Vec3],
        new: &[Vec3],
    ) {
        if change == Change::MoveAll {
            *self = Self::new(new);
            return;
        }
        for id in changed {
            self.0.remove(&item(old, id));
            self.0.insert(item(new, id));
        }
    }

    #[inline]
    fn scan(&self, center: Vec3, radius: f32, mut visit: impl FnMut(u64)) {
        self.0
            .locate_within_distance(coordinates(center), radius * radius)
            .for_each(|it| visit(it.data.into()));
    }
}
