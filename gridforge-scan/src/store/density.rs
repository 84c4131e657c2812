//! A guess at how far a search for the nearest must look. No answer depends on it.

use std::f32::consts::PI;

use glam::Vec3;
use gridforge_core::GridWorld;
use gridforge_core::internal::GridLookup;

use super::Store;

impl Store {
    /// A radius around `point` that should hold somewhat more than `count`, and the width of the
    /// bucket there. `None` where no grid has occupants.
    pub fn radius_holding(
        &self,
        world: &GridWorld,
        point: Vec3,
        count: usize,
    ) -> Option<(f32, f32)> {
        let (grid, voxel) = world.owner(point)?;
        let tree = self.trees.of_grid(grid.id())?;
        let bucket = self.trees.path(tree, tree.keys.key(voxel, point)).last()?;
        let (node, own) = (self.trees.node_of(bucket), self.trees[bucket].len as f32);

        // The node's mean is the steadier guide, as far as the bucket's own count agrees with it.
        let usual = self.trees.buckets.get(node.parent as usize).map_or(own, |whole| {
            let (len, occupied) = (whole.len, node.occupied.count_ones());
            // Well-filled buckets beside empty ones are a surface or an edge, not a thin crowd.
            len as f32 / if len >= 3 * occupied { occupied } else { node.bucket_counts().1 } as f32
        });
        let doubt = 1.5 * own.sqrt();
        let per_bucket = usual.min(own + doubt + 1.0).max(own - doubt).max(0.1);
        let buckets = (1.5 * count as f32 + 3.0) / per_bucket;

        let sides = (tree.keys.key_size() * (1 << node.shift) as f32).min(grid.bounds().size());
        let (width, thickness) = (sides.max_element(), sides.min_element());
        // Square roots only: they are the same on every platform, and a cube root is not.
        let disc = (buckets * sides.element_product() / thickness / PI).sqrt();
        let fourth_root = (buckets / (PI * 4.0 / 3.0)).sqrt().sqrt();
        let is_flat = grid.dimensions().contains(&1) || 2.0 * thickness <= width;
        Some((if is_flat { disc } else { fourth_root * fourth_root.sqrt() * width }, width))
    }
}
