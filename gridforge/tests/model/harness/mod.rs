//! A world, a plain model of what it should hold, and random calls made on both.

mod bodies;
mod calls;
mod dice;
mod invariants;
mod lines;
mod queries;
mod reach;
mod space;
mod terrain;
mod wrap;

use std::collections::{BTreeMap, BTreeSet};

pub use dice::Dice;
use gridforge::glam::BVec3;
use gridforge::prelude::*;
use gridforge::{Body, Navigator, ObstacleMask};
use space::ModelGrid;

#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
struct Tag(u8);

impl VoxelPartition for Tag {}

#[derive(Clone, Debug)]
struct ModelOccupant {
    position: Vec3,
    group: GroupId,
    body: Body,
    home: WorldVoxelIndex,
    ticket: Ticket,
    extras: BTreeMap<WorldVoxelIndex, Ticket>,
}

impl ModelOccupant {
    fn voxels(&self) -> impl Iterator<Item = WorldVoxelIndex> {
        [self.home].into_iter().chain(self.extras.keys().copied())
    }
}

pub struct Harness<'a> {
    dice: Dice<'a>,
    world: VoxelWorld,
    /// The axes on which the world wraps, over [`wrap::PERIOD`].
    wraps: BVec3,
    grids: Vec<ModelGrid>,
    occupants: BTreeMap<u64, ModelOccupant>,
    obstacles: BTreeMap<(WorldVoxelIndex, u64), ObstacleMask>,
    blockers: Vec<(BlockerId, Aabb, ObstacleMask)>,
    tags: BTreeMap<WorldVoxelIndex, Tag>,
    dead_grids: Vec<GridId>,
    issued_tickets: Vec<(WorldVoxelIndex, Ticket)>,
    /// The registrations that the events add up to, while someone is subscribed.
    mirror: Option<Mirror>,
    sensor: Sensor,
    sensed: BTreeSet<GlobalId>,
    /// One that has been used through the calls since it was made, and the same as it was then.
    navigators: [Navigator; 2],
}

impl<'a> Harness<'a> {
    /// Makes calls until the dice run out.
    pub fn run(dice: Dice<'a>) {
        let mut harness = Self {
            dice,
            world: VoxelWorld::new(),
            wraps: BVec3::FALSE,
            grids: Vec::new(),
            occupants: BTreeMap::new(),
            obstacles: BTreeMap::new(),
            blockers: Vec::new(),
            tags: BTreeMap::new(),
            dead_grids: Vec::new(),
            issued_tickets: Vec::new(),
            mirror: None,
            sensor: Sensor::new(),
            sensed: BTreeSet::new(),
            navigators: Default::default(),
        };
        harness.perhaps_wrap();
        while !harness.dice.is_spent() {
            harness.call();
            harness.check_invariants();
            harness.check_a_query();
        }
    }

    fn registrations(&self) -> BTreeSet<(u64, WorldVoxelIndex)> {
        self.occupants
            .iter()
            .flat_map(|(&id, it)| it.voxels().map(move |voxel| (id, voxel)))
            .collect()
    }

    fn ids_in(&self, voxel: WorldVoxelIndex) -> Vec<GlobalId> {
        let there = self.occupants.iter().filter(|(_, it)| it.voxels().any(|other| other == voxel));
        there.map(|(&id, _)| id.into()).collect()
    }

    fn grid_of(&self, voxel: WorldVoxelIndex) -> Option<&ModelGrid> {
        self.grids.iter().find(|grid| grid.id == voxel.grid())
    }

    fn exists(&self, voxel: WorldVoxelIndex) -> bool {
        self.grid_of(voxel).is_some_and(|grid| grid.voxels.contains(&voxel.index()))
    }

    /// How many obstacles that stop `mask` each voxel has, if any.
    fn obstacle_counts(&self, mask: ObstacleMask) -> BTreeMap<WorldVoxelIndex, usize> {
        let blockers = self.blockers.iter().filter(|it| it.2.intersects(mask));
        let placed =
            self.obstacles.iter().filter(|it| it.1.intersects(mask)).map(|(&(voxel, _), _)| voxel);
        let mut counts = BTreeMap::new();
        for voxel in placed.chain(blockers.flat_map(|it| self.covered(it.1))) {
            *counts.entry(voxel).or_default() += 1;
        }
        counts
    }

    /// Never empty.
    fn pick_mask(&mut self) -> ObstacleMask {
        ObstacleMask::from_bits(self.dice.pick(&[u32::MAX, u32::MAX, 1, 2, 3]))
    }

    fn vacancy(&self, voxel: WorldVoxelIndex, body: Body) -> Result<(), OccupantError> {
        match self.grid_of(voxel).and_then(|grid| grid.capacity) {
            _ if self.obstacle_counts(body.mask()).contains_key(&voxel) => {
                Err(OccupantError::Blocked { voxel })
            }
            Some(capacity) if self.ids_in(voxel).len() >= capacity as usize => {
                Err(OccupantError::Full { voxel, capacity })
            }
            _ => Ok(()),
        }
    }
}

/// A subscription, and the registrations that its events add up to.
type Mirror = (Subscription<OccupantEvent>, BTreeSet<(u64, WorldVoxelIndex)>);
