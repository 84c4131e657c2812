//! The plane as a game has it: with walls, an engine's ids, a trigger, and data on each occupant.

use gridforge::prelude::*;

use crate::Scene;

/// The 48 bytes that a game's occupant carries.
#[derive(Clone, Copy, Debug)]
pub struct Unit {
    /// How far it moves in a tick.
    pub velocity: Vec3,
    /// What its neighbours read.
    pub threat: u64,
    /// The rest of its state.
    pub rest: [u32; 7],
}

const _: () = assert!(size_of::<Unit>() == 48);

/// A world of units.
pub type GameWorld = VoxelWorld<Occupant<Unit>>;

/// A game on a flat scene of one grid, for a given number of ticks.
#[derive(Clone, Debug)]
pub struct Game {
    /// Where everyone starts, and how they move.
    pub scene: Scene,
    /// A tenth of the voxels. Nobody walks on these, so every index sees the same moves.
    walls: Vec<VoxelIndex>,
}

impl Game {
    /// `count` units on the [plane](Scene::plane), with walls that stay out of their way for `ticks`.
    pub fn new(count: usize, ticks: usize) -> Self {
        let scene = Scene::plane(count);
        let world: GameWorld = scene.empty_world();
        let grid = world.grids().next().expect("the plane has a grid");
        let number =
            |index: VoxelIndex| index.x as usize + grid.dimensions()[0] as usize * index.z as usize;
        let mut is_trodden = vec![false; grid.voxel_count() as usize];
        for (mut position, velocity) in scene.positions.iter().copied().zip(&scene.velocities) {
            for _ in 0..=ticks {
                let voxel = world.locate(position).expect("everyone stays within the bounds");
                is_trodden[number(voxel.index())] = true;
                position = scene.bounds.closest_point(position + velocity);
            }
        }
        let mut walls: Vec<_> = grid
            .voxels()
            .map(|voxel| voxel.index())
            .filter(|&at| !is_trodden[number(at)])
            .collect();
        assert!(walls.len() >= is_trodden.len() / 10, "{ticks} ticks leave no room for the walls");
        fastrand::Rng::with_seed(7).shuffle(&mut walls);
        walls.truncate(is_trodden.len() / 10);
        Self { scene, walls }
    }

    /// The id of the `nth` unit, with a generation in the high half.
    pub fn id(nth: usize) -> u64 {
        (nth as u64 % 3) << 32 | nth as u64
    }

    /// What the `nth` unit carries.
    pub fn unit(&self, nth: usize) -> Unit {
        Unit { velocity: self.scene.velocities[nth], threat: nth as u64 * 7 + 1, rest: [0; 7] }
    }

    /// The world with everyone in it, each carrying `data`, and the trigger, which must be kept.
    pub fn world<T: 'static>(
        &self,
        data: impl Fn(Unit) -> T,
    ) -> (VoxelWorld<Occupant<T>>, Subscription<OccupantEvent>) {
        let mut world = self.scene.empty_world();
        let middle = world.locate(self.scene.bounds.center()).expect("the plane has a middle");
        for &wall in &self.walls {
            let wall = WorldVoxelIndex::new(middle.grid(), wall);
            world.add_obstacle(wall, ObstacleToken::new(1)).expect("the voxel exists");
        }
        for (nth, &position) in self.scene.positions.iter().enumerate() {
            let occupant = Occupant::new(Self::id(nth), position).with_data(data(self.unit(nth)));
            world.register(occupant).expect("nobody starts in a wall");
        }
        let trigger = world.subscribe_occupants_at(middle);
        (world, trigger)
    }
}
