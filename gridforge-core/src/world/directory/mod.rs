//! Finds the grids near a box.
//!
//! Chunks, which are grids of one size laid edge to edge, form [`Cluster`]s: plain arrays, indexed
//! by position. Any other grid is a cluster by itself. A [`BoxTree`] finds the clusters. So a
//! look-up takes a step or two in a chunked world, and logarithmic time among grids of different
//! sizes.
//!
//! The order of results follows from the grids and their slots, never from their history.

mod cluster;

use glam::Vec3A;
use hashbrown::HashMap;

use crate::collections::{BoxTree, Leaves, SortKey};
use crate::grid::GridIdParts;
use crate::space::WideBox;
use crate::{Aabb, Grid, GridId};
use cluster::{Cluster, ClusterKey, Slots};

/// What the tree leads to.
#[derive(Clone, Copy, Debug)]
enum Leaf {
    /// The only grid of its cluster.
    Grid(GridId),
    Cluster(u32),
}

#[derive(Debug, Default)]
pub(super) struct Directory {
    /// By grid slot. Those of removed grids stay, but no cluster names them.
    ids: Vec<GridId>,
    bounds: Vec<WideBox>,
    clusters: Vec<Cluster>,
    free_clusters: Vec<u32>,
    by_key: HashMap<ClusterKey, u32>,
    tree: BoxTree<Leaf>,
}

crate::impl_reusing_clone!(Directory { ids, bounds, clusters, free_clusters, by_key, tree });

impl Directory {
    pub fn insert(&mut self, grid: &Grid) {
        let bounds = grid.bounds().into();
        let slot = grid.id.slot();
        self.ids.resize(self.ids.len().max(slot + 1), grid.id);
        self.bounds.resize(self.ids.len(), bounds);
        self.ids[slot] = grid.id;
        self.bounds[slot] = bounds;

        let number = *self.by_key.entry(ClusterKey::of(grid)).or_insert_with(|| {
            self.free_clusters.pop().unwrap_or_else(|| {
                self.clusters.push(Cluster::default());
                self.clusters.len() as u32 - 1
            })
        });
        let others = self.sort_key(number).map(|key| self.tree.remove(key));
        self.clusters[number as usize].insert(grid);
        self.add_to_tree(number, others.into_iter().fold(bounds, WideBox::union));
    }

    pub fn remove(&mut self, grid: &Grid) {
        let number = self.by_key[&ClusterKey::of(grid)];
        self.tree.remove(self.sort_key(number).expect("the grid was inserted"));
        let cluster = &mut self.clusters[number as usize];
        cluster.remove(grid);
        let bounds = cluster.slots().map(|slot| self.bounds[slot]).reduce(WideBox::union);
        if let Some(bounds) = bounds {
            self.add_to_tree(number, bounds);
        } else {
            self.clusters[number as usize] = Cluster::default();
            self.by_key.remove(&ClusterKey::of(grid));
            self.free_clusters.push(number);
        }
    }

    /// Puts a cluster that has grids into the tree.
    fn add_to_tree(&mut self, cluster: u32, bounds: WideBox) {
        let key = self.sort_key(cluster).expect("the cluster has grids");
        let is_alone = self.clusters[cluster as usize].slots().nth(1).is_none();
        self.tree.insert(
            key,
            bounds,
            if is_alone { Leaf::Grid(self.ids[key.tie as usize]) } else { Leaf::Cluster(cluster) },
        );
    }

    /// A cluster is sorted by its first grid.
    fn sort_key(&self, cluster: u32) -> Option<SortKey> {
        let slot = self.clusters[cluster as usize].slots().next()?;
        Some(SortKey { point: Aabb::from(self.bounds[slot]).center(), tie: slot as u64 })
    }

    #[inline]
    pub fn bounds(&self) -> Option<Aabb> {
        self.tree.bounding_box().map(Aabb::from)
    }

    /// The slot of the grid that probably holds `point`, for the caller to check. It keeps no
    /// traversal stack, so the cache misses of successive look-ups can overlap.
    #[inline]
    pub fn guess(&self, point: Vec3A) -> Option<usize> {
        match *self.tree.first_at(point)? {
            Leaf::Grid(grid) => Some(grid.slot()),
            Leaf::Cluster(nth) => self.clusters[nth as usize].slot_at(point),
        }
    }

    #[inline]
    pub fn near(&self, area: WideBox) -> GridsNear<'_> {
        let only = match self.tree.only() {
            Some(Leaf::Grid(grid)) => Some(grid),
            _ => None,
        };
        let search =
            || Search { directory: self, clusters: self.tree.leaves(), slots: Slots::default() };
        GridsNear { area, only, search: only.is_none().then(search) }
    }
}

/// The handles of the grids whose bounds share a point with a box, and perhaps of a few that do not.
#[derive(Clone, Debug)]
pub struct GridsNear<'w> {
    area: WideBox,
    /// A world of one grid needs no search.
    only: Option<&'w GridId>,
    search: Option<Search<'w>>,
}

#[derive(Clone, Debug)]
struct Search<'w> {
    directory: &'w Directory,
    clusters: Leaves,
    /// What is left of the current cluster.
    slots: Slots<'w>,
}

impl<'w> Iterator for GridsNear<'w> {
    type Item = &'w GridId;

    #[inline]
    fn next(&mut self) -> Option<&'w GridId> {
        self.only.take().or_else(|| self.search.as_mut()?.next(&self.area))
    }
}

impl<'w> Search<'w> {
    fn next(&mut self, area: &WideBox) -> Option<&'w GridId> {
        let Directory { ids, clusters, tree, .. } = self.directory;
        loop {
            if let Some(slot) = self.slots.next() {
                return Some(&ids[slot]);
            }
            match self.clusters.next_touching(tree, area)? {
                Leaf::Grid(grid) => return Some(grid),
                &Leaf::Cluster(nth) => self.slots = clusters[nth as usize].slots_near(area),
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use glam::Vec3;

    use crate::internal::GridLookup;
    use crate::{Aabb, Grid, GridConfiguration, GridWorld, HexLayout};

    /// Chunks of two sizes, odd grids and hexes come and go, near the origin and far from it.
    #[test]
    fn finds_what_a_search_of_all_grids_finds_in_an_order_without_history() {
        for seed in 0..24 {
            let mut world = GridWorld::new();
            let mut rng = fastrand::Rng::with_seed(seed);
            let size = [1.0, 0.7, 1e-9, 3e9][seed as usize % 4];
            let origin = [0.0, -100.0, 1_000_000.0][seed as usize % 3];
            let point = |rng: &mut fastrand::Rng, pitch: i32| {
                Vec3::from(
                    [120, 12, 120].map(|reach| (rng.i32(-reach..reach) / pitch * pitch) as f32),
                ) + origin
            };
            for _ in 0..600 {
                let side = rng.choice([4, 4, 4, 3, 3, 1, 17]).unwrap();
                let min = point(&mut rng, side);
                let _ = world.add_grid(match rng.u8(..10) {
                    0 => GridConfiguration::hex(
                        min * size,
                        HexLayout::flat(size).with_layer_height(size),
                        [5, 1, 9],
                    ),
                    _ => GridConfiguration::new(min * size, (min + side as f32) * size)
                        .with_voxel_size([size; 3]),
                });
                let victim = world.grids().nth(rng.usize(..900)).map(Grid::id);
                victim.map(|grid| world.remove_grid(grid));
            }
            let mut fresh = super::Directory::default();
            world.grids().for_each(|grid| fresh.insert(grid));
            assert!(world.grids().count() > 100 && fresh.bounds() == world.bounding_box());

            for grid in world.grids() {
                let Aabb { min, max } = grid.bounds();
                let corners = [
                    min,
                    max,
                    min.map(f32::next_down),
                    max.map(f32::next_up),
                    point(&mut rng, 1) * size,
                ];
                let area = Aabb::new(rng.choice(corners).unwrap(), rng.choice(corners).unwrap());
                let mut found: Vec<_> = world.grids_touching(area).map(Grid::id).collect();
                assert!(
                    fresh
                        .near(area.into())
                        .copied()
                        .filter(|id| found.contains(id))
                        .eq(found.iter().copied())
                );
                found.sort();
                assert!(
                    world
                        .grids()
                        .filter(|it| it.bounds().intersects(&area))
                        .map(Grid::id)
                        .eq(found)
                );
            }
        }
    }
}
