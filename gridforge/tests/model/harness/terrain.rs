//! The calls that change grids, obstacles and partitions.

use std::collections::BTreeSet;

use gridforge::prelude::*;

use super::space::{FUZZ, Layout, ModelGrid, all_indices};
use super::{Harness, Tag};

impl Harness<'_> {
    pub(super) fn add_grid(&mut self) {
        let (layout, dimensions) = Layout::random(&mut self.dice);
        let (cell_size, capacity) =
            (self.dice.pick(&[1, 2, 3, 8, 64]), self.dice.pick(&[None, None, Some(1), Some(2)]));
        let (is_sparse, pattern) = (self.dice.one_in(3), self.dice.below(256));
        let kept = all_indices(dimensions)
            .enumerate()
            .filter(|(n, _)| !is_sparse || pattern >> (n % 8) & 1 == 1);
        let voxels: BTreeSet<_> = kept.map(|(_, index)| index).collect();
        let mut config = layout.configuration(dimensions).with_scan_cell_size(cell_size as u32);
        if is_sparse {
            config = config.with_sparse_voxels(voxels.iter().copied());
        }
        if let Some(capacity) = capacity {
            config = config.with_voxel_capacity(capacity);
        }
        let shares_a_center = |a: (Layout, _), b: (Layout, _)| {
            all_indices(a.1).any(|inner| {
                all_indices(b.1).any(|outer| b.0.depth(outer, a.0.center(inner)) > FUZZ)
            })
        };
        if self.is_misfit(layout, dimensions) {
            use GridError::{OutsidePeriod, PeriodNotWhole, WrappedHexes};
            let error = self.world.add_grid(config).unwrap_err();
            return assert!(matches!(
                error,
                OutsidePeriod { .. } | PeriodNotWhole { .. } | WrappedHexes
            ));
        }
        match self.world.add_grid(config) {
            Ok(id) => {
                assert!(!self.dead_grids.contains(&id));
                assert!(!self.grids.iter().any(|old| shares_a_center(
                    (layout, dimensions),
                    (old.layout, old.dimensions)
                )));
                self.grids.push(ModelGrid {
                    id,
                    layout,
                    dimensions,
                    is_sparse,
                    voxels,
                    cell_size,
                    capacity,
                });
            }
            Err(GridError::Overlap { other }) => {
                let other = self
                    .grids
                    .iter()
                    .find(|grid| grid.id == other)
                    .expect("the other grid is live");
                if let (Layout::Boxes { first, size }, Layout::Boxes { .. }) =
                    (layout, other.layout)
                {
                    let bounds = self.world.grid(other.id).unwrap().bounds();
                    let shared = ((first + dimensions).as_vec3() * size).min(bounds.max)
                        - (first.as_vec3() * size).max(bounds.min);
                    assert!(shared.min_element() > 0.01, "grids that only touch were refused");
                }
            }
            Err(error) => panic!("{error}"),
        }
    }

    pub(super) fn remove_grid(&mut self, grid: GridId) {
        let evicted =
            self.occupants.iter().filter(|(_, it)| it.home.grid() == grid).map(|(&id, _)| id);
        let expected =
            self.grids.iter().any(|live| live.id == grid).then(|| evicted.collect::<Vec<_>>());
        let removed = self.world.remove_grid(grid);
        assert_eq!(
            removed.map(|it| it.occupants.iter().map(|it| it.global_id().get()).collect()),
            expected
        );
        self.grids.retain(|live| live.id != grid);
        self.occupants.retain(|_, it| it.home.grid() != grid);
        self.occupants
            .values_mut()
            .for_each(|it| it.extras.retain(|voxel, _| voxel.grid() != grid));
        self.obstacles.retain(|(voxel, _), _| voxel.grid() != grid);
        self.tags.retain(|voxel, _| voxel.grid() != grid);
        self.dead_grids.push(grid);
    }

    pub(super) fn toggle_voxel(&mut self, voxel: WorldVoxelIndex) {
        let is_in_use = !self.ids_in(voxel).is_empty()
            || self.tags.contains_key(&voxel)
            || self.obstacles.keys().any(|&(other, _)| other == voxel);
        let has_room = |grid: &&mut ModelGrid| {
            grid.id == voxel.grid()
                && grid.is_sparse
                && all_indices(grid.dimensions).any(|index| index == voxel.index())
        };
        let grid = self.grids.iter_mut().find(has_room);
        if self.dice.one_in(2) {
            assert_eq!(
                self.world.add_voxel(voxel).ok(),
                grid.map(|grid| grid.voxels.insert(voxel.index()))
            );
        } else {
            let expected =
                grid.filter(|_| !is_in_use).map(|grid| grid.voxels.remove(&voxel.index()));
            assert_eq!(self.world.remove_voxel(voxel).ok(), expected);
        }
    }

    pub(super) fn toggle_obstacle(&mut self, voxel: WorldVoxelIndex) {
        let token = self.dice.below(2) as u64;
        if self.dice.one_in(2) {
            let mask = self.pick_mask();
            let expected = self
                .exists(voxel)
                .then(|| self.obstacles.insert((voxel, token), mask) != Some(mask));
            assert_eq!(
                self.world.add_obstacle_with(voxel, ObstacleToken::new(token), mask).ok(),
                expected
            );
        } else {
            let (voxel, token) = self
                .obstacles
                .range((voxel, token)..)
                .next()
                .map_or((voxel, token), |(&found, _)| found);
            assert_eq!(
                self.world.remove_obstacle(voxel, ObstacleToken::new(token)),
                self.obstacles.remove(&(voxel, token)).is_some()
            );
        }
    }

    pub(super) fn toggle_blocker(&mut self) {
        if self.blockers.len() > self.dice.below(3) {
            let (id, ..) = self.blockers.remove(0);
            assert!(self.world.remove_blocker(id) && !self.world.remove_blocker(id));
            return;
        }
        let corner = self.pick_position();
        let region = Aabb::new(
            corner,
            corner
                + self.dice.point() / 4.0
                    * self.dice.pick(&[Vec3::ONE, Vec3::new(1.0, 0.0, 1.0), Vec3::Z]),
        );
        let mask = self.pick_mask();
        let added = self.world.add_blocker_with(region, mask);
        assert_eq!(added.is_ok(), region.min.is_finite() && region.max.is_finite());
        self.blockers.extend(added.map(|id| (id, region, mask)));
    }

    pub(super) fn toggle_tag(&mut self, voxel: WorldVoxelIndex) {
        let tag = Tag(self.dice.below(256) as u8);
        let is_added = self.world.add_partition(voxel, tag.clone()).is_ok();
        assert_eq!(is_added, self.exists(voxel) && !self.tags.contains_key(&voxel));
        if is_added {
            self.tags.insert(voxel, tag);
        } else {
            assert_eq!(self.world.remove_partition::<Tag>(voxel), self.tags.remove(&voxel));
        }
    }

    pub(super) fn set_obstacles(&mut self, grid: GridId) {
        let (token, mask, pattern) =
            (self.dice.below(2) as u64, self.pick_mask(), self.dice.below(16) as i32);
        let is_blocked = |index: VoxelIndex| (index.x + 3 * index.y + 5 * index.z) % 8 == pattern;
        let voxels = self.voxels_of(grid);
        assert_eq!(
            self.world.set_obstacles(grid, ObstacleToken::new(token), mask, is_blocked).is_ok(),
            voxels.is_some()
        );
        self.obstacles.retain(|&(voxel, other), _| (voxel.grid(), other) != (grid, token));
        let blocked = voxels.into_iter().flatten().filter(|voxel| is_blocked(voxel.index()));
        self.obstacles.extend(blocked.map(|voxel| ((voxel, token), mask)));
    }

    pub(super) fn fill(&mut self, grid: GridId) {
        let tag = |index: VoxelIndex| Tag((index.x + 7 * index.z) as u8);
        let voxels = self
            .voxels_of(grid)
            .filter(|all| all.iter().all(|voxel| !self.tags.contains_key(voxel)));
        assert_eq!(self.world.fill_partition(grid, tag).is_ok(), voxels.is_some());
        self.tags.extend(voxels.into_iter().flatten().map(|voxel| (voxel, tag(voxel.index()))));
    }

    fn voxels_of(&self, grid: GridId) -> Option<Vec<WorldVoxelIndex>> {
        let live = self.grids.iter().find(|live| live.id == grid)?;
        Some(live.voxels.iter().map(|&index| WorldVoxelIndex::new(grid, index)).collect())
    }

    pub(super) fn take_and_put(&mut self, old: GridId) {
        let contents = self.world.take_grid(old);
        assert_eq!(contents.is_some(), self.voxels_of(old).is_some());
        let Some(contents) = contents else { return };
        #[cfg(feature = "serde")]
        let contents = {
            let (schema, mut bytes) = (SnapshotSchema::new().partition::<Tag>("tag"), Vec::new());
            contents.save(&schema, &mut bytes).unwrap();
            gridforge::GridContents::load(&schema, &bytes[..]).unwrap()
        };
        let new = self.world.put_grid(contents).unwrap();
        let moved = |voxel: WorldVoxelIndex| {
            if voxel.grid() == old { WorldVoxelIndex::new(new, voxel.index()) } else { voxel }
        };
        self.grids.iter_mut().filter(|grid| grid.id == old).for_each(|grid| grid.id = new);
        self.obstacles = self
            .obstacles
            .iter()
            .map(|(&(voxel, token), &mask)| ((moved(voxel), token), mask))
            .collect();
        self.tags = self.tags.iter().map(|(&voxel, tag)| (moved(voxel), tag.clone())).collect();
        for (&id, it) in &mut self.occupants {
            let is_resident = it.home.grid() == old;
            it.extras.retain(|voxel, _| (voxel.grid() == old) == is_resident);
            if is_resident {
                let anew =
                    |voxel| (moved(voxel), self.world.occupancy_ticket(id, moved(voxel)).unwrap());
                ((it.home, it.ticket), it.extras) =
                    (anew(it.home), it.extras.keys().copied().map(anew).collect());
            }
        }
        self.dead_grids.push(old);
    }
}
