//! Each call is made on the world, and its result compared with what the model expects.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Debug;

use gridforge::prelude::*;

use super::space::{FUZZ, Layout, ModelGrid, all_indices};
use super::{Harness, ModelOccupant, Tag};

const IDS: usize = 48;

/// Compares by text, so that NaN equals NaN.
#[track_caller]
fn assert_same<T: Debug>(found: T, expected: T) {
    assert_eq!(format!("{found:?}"), format!("{expected:?}"));
}

impl Harness<'_> {
    pub(super) fn call(&mut self) {
        // Small ids are found by index, large ones by hash, and the largest are stored apart.
        let id = self.dice.below(IDS) as u64;
        let id = id * [1, 1, 1, 37, 1 << 40][id as usize % 5];
        match (self.dice.below(32), self.pick_voxel()) {
            (0..=1, _) | (_, None) => self.add_grid(),
            (2, Some(voxel)) if self.dice.one_in(3) => self.remove_grid(voxel.grid()),
            (2..=3, Some(voxel)) => self.toggle_voxel(voxel),
            (4..=5, Some(voxel)) => self.toggle_obstacle(voxel),
            (6, _) => self.toggle_blocker(),
            (7, Some(voxel)) => self.toggle_tag(voxel),
            (8..=15, Some(voxel)) => self.register(id, voxel),
            (16, _) if self.dice.one_in(4) => {
                let stays = |other: u64| other % 5 != id % 5;
                self.world.retain(|it| stays(it.id().get()));
                self.occupants.retain(|&id, _| stays(id));
            }
            (16, _) => assert_eq!(
                self.world.deregister(id).is_some(),
                self.occupants.remove(&id).is_some()
            ),
            (17..=22, _) => self.move_one(id),
            (23, _) => self.swap(id),
            (24..=25, _) => self.move_all(),
            (26..=27, Some(voxel)) => self.add_to_voxel(id, voxel),
            (28, Some(voxel)) => self.remove_from_voxel(id, voxel),
            (29, _) => {
                self.mirror = self
                    .dice
                    .one_in(2)
                    .then(|| (self.world.subscribe_occupants(), self.registrations()));
            }
            _ => self.replace_with_a_copy(),
        }
    }

    fn add_grid(&mut self) {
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

    fn remove_grid(&mut self, grid: GridId) {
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
        self.obstacles.retain(|(voxel, _)| voxel.grid() != grid);
        self.tags.retain(|voxel, _| voxel.grid() != grid);
        self.dead_grids.push(grid);
    }

    fn toggle_voxel(&mut self, voxel: WorldVoxelIndex) {
        let is_in_use = !self.ids_in(voxel).is_empty()
            || self.tags.contains_key(&voxel)
            || self.obstacles.iter().any(|&(other, _)| other == voxel);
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

    fn toggle_obstacle(&mut self, voxel: WorldVoxelIndex) {
        let token = self.dice.below(2) as u64;
        if self.dice.one_in(2) {
            let expected = self.exists(voxel).then(|| self.obstacles.insert((voxel, token)));
            assert_eq!(self.world.add_obstacle(voxel, ObstacleToken::new(token)).ok(), expected);
        } else {
            let (voxel, token) = self
                .obstacles
                .range((voxel, token)..)
                .next()
                .map_or((voxel, token), |&found| found);
            assert_eq!(
                self.world.remove_obstacle(voxel, ObstacleToken::new(token)),
                self.obstacles.remove(&(voxel, token))
            );
        }
    }

    fn toggle_blocker(&mut self) {
        if self.blockers.len() > self.dice.below(3) {
            let (id, _) = self.blockers.remove(0);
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
        let added = self.world.add_blocker(region);
        assert_eq!(added.is_ok(), region.min.is_finite() && region.max.is_finite());
        self.blockers.extend(added.map(|id| (id, region)));
    }

    fn toggle_tag(&mut self, voxel: WorldVoxelIndex) {
        let tag = Tag(self.dice.below(256) as u8);
        let is_added = self.world.add_partition(voxel, tag.clone()).is_ok();
        assert_eq!(is_added, self.exists(voxel) && !self.tags.contains_key(&voxel));
        if is_added {
            self.tags.insert(voxel, tag);
        } else {
            assert_eq!(self.world.remove_partition::<Tag>(voxel), self.tags.remove(&voxel));
        }
    }

    fn register(&mut self, id: u64, other_voxel: WorldVoxelIndex) {
        let (position, group) = (self.pick_position(), self.dice.pick(&[0, 1, 2, 65, 255]));
        let (occupant, home) =
            (Occupant::new(id, position).with_group(group), self.locate(position));
        let target = self.dice.pick(&[None, None, None, home, Some(other_voxel)]);
        let expected = match (target, home) {
            _ if self.occupants.contains_key(&id) => {
                Err(OccupantError::DuplicateId { id: id.into() })
            }
            (Some(voxel), _) if !self.exists(voxel) => Err(OccupantError::NoSuchVoxel { voxel }),
            (Some(voxel), _) if target != home => {
                Err(OccupantError::WrongVoxel { voxel, position })
            }
            (_, None) => Err(OccupantError::OutsideGrids { position }),
            (_, Some(home)) => self.vacancy(home).map(|()| home),
        };
        let result = match target {
            Some(voxel) => self.world.register_at(voxel, occupant),
            None => self.world.register(occupant),
        };
        assert_same(result.as_ref().map(|it| it.voxel).map_err(|it| it.reason), expected);
        if let Ok(Registration { voxel: home, ticket, .. }) = result {
            self.occupants.insert(
                id,
                ModelOccupant { position, group, home, ticket, extras: BTreeMap::new() },
            );
            self.issued_tickets.push((home, ticket));
        }
    }

    fn model_move(&mut self, id: u64, position: Vec3) -> Result<WorldVoxelIndex, OccupantError> {
        let it = self.occupants.get(&id).ok_or(OccupantError::UnknownId { id: id.into() })?;
        let home = if position == it.position { Some(it.home) } else { self.locate(position) };
        let home = home.ok_or(OccupantError::OutsideGrids { position })?;
        if !it.voxels().any(|voxel| voxel == home) {
            self.vacancy(home)?;
        }
        let it = self.occupants.get_mut(&id).unwrap();
        (it.position, it.home) = (position, home);
        it.extras.remove(&home);
        Ok(home)
    }

    fn move_one(&mut self, id: u64) {
        let position = self.pick_position();
        let expected = self.model_move(id, position);
        if self.dice.one_in(2) {
            return assert_same(self.world.move_to(id, position), expected);
        }
        let group = self.dice.pick(&[0, 1, 2]);
        let result = self.world.update(id, |it| (it.position, it.group) = (position, group));
        assert_same(result.map_err(|it| it.reason), expected.map(|_| ()));
        self.occupants.entry(id).and_modify(|it| it.group = group);
    }

    fn swap(&mut self, a: u64) {
        let other = self.occupants.keys().nth(self.dice.below(self.occupants.len() + 1));
        let (b, before) = (other.copied().unwrap_or(a), self.occupants.clone());
        let found = self.world.swap_positions(a, b);
        let Some(places) = before.get(&a).zip(before.get(&b)) else {
            return assert_eq!(found, Err(OccupantError::UnknownId { id: a.into() }));
        };
        // Each moves as if the other had left its home.
        let mut try_move = |id, other, to: &ModelOccupant| {
            self.occupants = before.clone();
            if id != other {
                self.occupants.remove(&other);
                self.occupants.extend(to.extras.keys().zip(1 << 60..).map(|(&home, id)| {
                    (id, ModelOccupant { home, extras: BTreeMap::new(), ..to.clone() })
                }));
                if self.locate(to.position) != Some(to.home) {
                    self.occupants.insert(other, to.clone());
                }
            }
            self.model_move(id, to.position).map(|_| (id, self.occupants[&id].clone()))
        };
        let moved = try_move(a, b, places.1).and_then(|a| Ok([try_move(b, a.0, places.0)?, a]));
        assert_same(found, moved.as_ref().map(|_| ()).map_err(|&error| error));
        self.occupants = before.clone();
        self.occupants.extend(moved.into_iter().flatten());
    }

    fn move_all(&mut self) {
        let step =
            self.dice.point() / 16.0 * self.dice.pick(&[Vec3::ONE, Vec3::X, Vec3::Z, Vec3::ZERO]);
        let order: Vec<_> = self.world.occupants().copied().collect();
        let refused = order.iter().filter_map(|it| {
            Some((it.global_id(), self.model_move(it.global_id().get(), it.position + step).err()?))
        });
        let expected: Vec<_> = refused.collect();
        let refused = if self.dice.one_in(2) {
            self.world.update_all(|it| it.position += step)
        } else {
            self.world
                .neighborhoods_mut(1.0)
                .update(|_, me, _| me.position() + step, |it, to| it.position = to)
        };
        assert_same(refused, expected);
        assert!(
            self.world
                .occupants()
                .map(Occupant::global_id)
                .eq(order.iter().map(Occupant::global_id))
        );
    }

    /// Whether an occupant is in a voxel, or why that cannot be asked.
    fn is_in(&self, id: u64, voxel: WorldVoxelIndex) -> Result<bool, OccupantError> {
        let it = self.occupants.get(&id).ok_or(OccupantError::UnknownId { id: id.into() })?;
        self.exists(voxel)
            .then(|| it.voxels().any(|other| other == voxel))
            .ok_or(OccupantError::NoSuchVoxel { voxel })
    }

    fn add_to_voxel(&mut self, id: u64, voxel: WorldVoxelIndex) {
        let expected = self.is_in(id, voxel).and_then(|is_in| {
            if is_in {
                Err(OccupantError::AlreadyInVoxel { id: id.into(), voxel })
            } else {
                self.vacancy(voxel)
            }
        });
        let result = self.world.add_to_voxel(id, voxel);
        assert_eq!(result.map(|_| ()), expected);
        if let Ok(ticket) = result {
            self.occupants.get_mut(&id).unwrap().extras.insert(voxel, ticket);
            self.issued_tickets.push((voxel, ticket));
        }
    }

    fn remove_from_voxel(&mut self, id: u64, other: WorldVoxelIndex) {
        let own = self.occupants.get(&id).and_then(|it| it.voxels().last());
        let voxel = own.filter(|_| !self.dice.one_in(4)).unwrap_or(other);
        let expected = self.is_in(id, voxel).and_then(|is_in| match self.occupants.get_mut(&id) {
            Some(it) if is_in => {
                Ok(it.extras.remove(&voxel).is_none() && self.occupants.remove(&id).is_some())
            }
            _ => Err(OccupantError::NotInVoxel { id: id.into(), voxel }),
        });
        assert_eq!(self.world.remove_from_voxel(id, voxel).map(|gone| gone.is_some()), expected);
    }

    fn replace_with_a_copy(&mut self) {
        let mut copy = VoxelWorld::new();
        copy.clone_from(&self.world);
        #[cfg(feature = "serde")]
        if self.dice.one_in(2) {
            let (schema, mut bytes) = (SnapshotSchema::new().partition::<Tag>("tag"), Vec::new());
            self.world.save(&schema, &mut bytes).unwrap();
            copy = VoxelWorld::load(&schema, &bytes[..]).unwrap();
        }
        let order = |world: &VoxelWorld| -> Vec<_> {
            world.scan_radius(Vec3::ZERO, 6.0).into_iter().map(|hit| hit.id()).collect()
        };
        assert_eq!((copy.checksum(), order(&copy)), (self.world.checksum(), order(&self.world)));
        (self.world, self.mirror) = (copy, None);
    }
}
