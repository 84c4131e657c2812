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
        let tree = self.trees.of_grid(grid.id()).filter(|tree| tree.keys.fits(grid))?;
        let (id, shift) = tree.leaf_at(voxel, point);
        let (node, own) = (tree.node_of(id), tree[id].len as f32);

        // The node's mean is the steadier guide, as far as the bucket's own count agrees with it.
        let usual = node.parent.map_or(tree.len, |parent| tree[parent].len) as f32
            / node.buckets().len() as f32;
        let doubt = 2.0 * own.min(usual).sqrt();
        let per_bucket = if (usual - own).abs() <= doubt + 1.0 { usual } else { own + 0.5 };
        let buckets = (1.5 * count as f32 + 3.0) / per_bucket;

        let sides = (tree.keys.key_size() * (1 << shift) as f32).min(grid.bounds().size());
        let (width, thickness) = (sides.max_element(), sides.min_element());
        // Square roots only: they are the same on every platform, and a cube root is not.
        let radius = if grid.dimensions().contains(&1) || 2.0 * thickness <= width {
            (buckets * sides.element_product() / (thickness * PI)).sqrt()
        } else {
            let fourth_root = (buckets / (PI * 4.0 / 3.0)).sqrt().sqrt();
            fourth_root * fourth_root.sqrt() * width
        };
        Some((radius, width))
    }
}
