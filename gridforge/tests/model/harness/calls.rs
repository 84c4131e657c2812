//! Each call is made on the world, and its result compared with what the model expects.

use std::collections::BTreeMap;
use std::fmt::Debug;

use gridforge::Body;
use gridforge::prelude::*;

use super::bodies::check_body;
use super::{Harness, ModelOccupant};

const IDS: usize = 48;

/// Compares by text, so that NaN equals NaN.
#[track_caller]
pub(super) fn assert_same<T: Debug>(found: T, expected: T) {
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
            (2, Some(voxel)) if self.dice.one_in(2) => self.take_and_put(voxel.grid()),
            (2..=3, Some(voxel)) => self.toggle_voxel(voxel),
            (4, Some(voxel)) if self.dice.one_in(4) => self.set_obstacles(voxel.grid()),
            (4..=5, Some(voxel)) => self.toggle_obstacle(voxel),
            (6, _) => self.toggle_blocker(),
            (7, Some(voxel)) if self.dice.one_in(4) => self.fill(voxel.grid()),
            (7, Some(voxel)) => self.toggle_tag(voxel),
            (8..=15, Some(voxel)) => self.register(id, voxel),
            (16, _) if self.dice.one_in(4) => {
                let stays = |other: u64| other % 5 != id % 5;
                self.world.retain(|it| stays(it.id().get()));
                self.occupants.retain(|&id, _| stays(id));
            }
            (16, _) if self.dice.one_in(4) => _ = self.world.sort_by_place(),
            (16, _) => assert_eq!(
                self.world.deregister(id).is_some(),
                self.occupants.remove(&id).is_some()
            ),
            (17, _) => {
                let body = self.pick_body();
                let known =
                    self.occupants.get_mut(&id).ok_or(OccupantError::UnknownId { id: id.into() });
                let expected = known.and_then(|it| check_body(body).map(|()| it.body = body));
                assert_same(self.world.set_body(id, body), expected);
            }
            (18, _) => self.slide_one(id),
            (19..=22, _) => self.move_one(id),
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

    fn register(&mut self, id: u64, other_voxel: WorldVoxelIndex) {
        let (position, group) = (self.pick_position(), self.dice.pick(&[0, 1, 2, 65, 255]));
        let (occupant, home) =
            (Occupant::new(id, position).with_group(group), self.locate(position));
        let position = self.wrapped(position);
        let target = self.dice.pick(&[None, None, None, home, Some(other_voxel)]);
        let body = target.map_or(self.pick_body(), |_| Body::POINT);
        let expected = match (target, home) {
            _ if self.occupants.contains_key(&id) => {
                Err(OccupantError::DuplicateId { id: id.into() })
            }
            _ if check_body(body).is_err() => Err(check_body(body).unwrap_err()),
            (Some(voxel), _) if !self.exists(voxel) => Err(OccupantError::NoSuchVoxel { voxel }),
            (Some(voxel), _) if target != home => {
                Err(OccupantError::WrongVoxel { voxel, position })
            }
            (_, None) => Err(OccupantError::OutsideGrids { position }),
            (_, Some(home)) => self.vacancy(home, body).map(|()| home),
        };
        let result = match target {
            Some(voxel) => self.world.register_at(voxel, occupant),
            None => self.world.register_with(occupant, body),
        };
        assert_same(result.as_ref().map(|it| it.voxel).map_err(|it| it.reason), expected);
        if let Ok(Registration { voxel: home, ticket, .. }) = result {
            self.occupants.insert(
                id,
                ModelOccupant { position, group, body, home, ticket, extras: BTreeMap::new() },
            );
            self.issued_tickets.push((home, ticket));
        }
    }

    pub(super) fn model_move(
        &mut self,
        id: u64,
        position: Vec3,
    ) -> Result<WorldVoxelIndex, OccupantError> {
        let it = self.occupants.get(&id).ok_or(OccupantError::UnknownId { id: id.into() })?;
        let position = self.wrapped(position);
        let home = if position == it.position { Some(it.home) } else { self.locate(position) };
        let home = home.ok_or(OccupantError::OutsideGrids { position })?;
        if !it.voxels().any(|voxel| voxel == home) {
            self.vacancy(home, it.body)?;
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
                self.vacancy(voxel, self.occupants[&id].body)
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
            let (schema, mut bytes) =
                (SnapshotSchema::new().partition::<super::Tag>("tag"), Vec::new());
            self.world.save(&schema, &mut bytes).unwrap();
            copy = VoxelWorld::load(&schema, &bytes[..]).unwrap();
        }
        let order = |world: &VoxelWorld| -> Vec<_> {
            let scan = || world.scan_radius(Vec3::ZERO, 6.0);
            scan().into_iter().chain(scan().touching()).map(|hit| hit.id()).collect()
        };
        assert_eq!((copy.checksum(), order(&copy)), (self.world.checksum(), order(&self.world)));
        (self.world, self.mirror) = (copy, None);
    }
}
