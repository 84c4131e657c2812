use std::f32::consts::TAU;

use gridforge::prelude::*;

/// A world whose occupants carry their velocity.
pub type Walkers = VoxelWorld<Occupant<Vec3>>;

/// A crowd, and the grids to put it on. An occupant's id is its place in the lists.
#[derive(Clone, Debug)]
pub struct Scene {
    /// Where each starts, in no spatial order.
    pub positions: Vec<Vec3>,
    /// How far each moves in a tick.
    pub velocities: Vec<Vec3>,
    /// What moves are clamped to. With no height, the peers work in 2D.
    pub bounds: Aabb,
    /// The side of each grid, or `None` for one grid.
    pub tile: Option<f32>,
    /// Whether moves wrap around the bounds on x and z, in place of being clamped.
    pub wraps: bool,
    /// The side of a voxel.
    pub voxel_size: f32,
    /// The side of a scan cell, in voxels.
    pub scan_cell_size: u32,
}

impl Scene {
    /// Occupants at `positions`, moving by up to `speed` on each axis that `bounds` has.
    pub fn new(positions: Vec<Vec3>, bounds: Aabb, speed: f32) -> Self {
        let mut rng = fastrand::Rng::with_seed(2);
        let reach = bounds.size().min(Vec3::splat(speed));
        let velocities =
            positions.iter().map(|_| (unit_cube(&mut rng) * 2.0 - 1.0) * reach).collect();
        Self {
            positions,
            velocities,
            bounds,
            tile: None,
            wraps: false,
            voxel_size: 1.0,
            scan_cell_size: 8,
        }
    }

    /// Occupants spread evenly from the origin to `size`.
    pub fn uniform(count: usize, size: Vec3) -> Self {
        let mut rng = fastrand::Rng::with_seed(1);
        Self::new(
            (0..count).map(|_| unit_cube(&mut rng) * size).collect(),
            Aabb::new(Vec3::ZERO, size),
            0.35,
        )
    }

    /// Even on y = 0, at 0.1 per square unit.
    pub fn plane(count: usize) -> Self {
        Self::uniform(count, Vec3::new(1.0, 0.0, 1.0) * (count as f32 * 10.0).sqrt())
    }

    /// The plane, cut into grids of 32 x 32.
    pub fn tiled(count: usize) -> Self {
        Self { tile: Some(32.0), ..Self::plane(count) }
    }

    /// Even in a cube, at 0.01 per cubic unit.
    pub fn volume(count: usize) -> Self {
        Self::uniform(count, Vec3::splat((count as f32 * 100.0).cbrt()))
    }

    /// The plane's square, with everyone in 100 bell-shaped clumps of deviation 12.5.
    pub fn clustered(count: usize) -> Self {
        let (mut scene, mut rng) = (Self::plane(count), fastrand::Rng::with_seed(3));
        let centers = scene.positions[..100].to_vec();
        for position in &mut scene.positions {
            let (distance, angle) =
                (12.5 * (-2.0 * (1.0 - rng.f32()).ln()).sqrt(), rng.f32() * TAU);
            let offset = Vec3::new(angle.cos(), 0.0, angle.sin()) * distance;
            *position = scene.bounds.closest_point(centers[rng.usize(..100)] + offset);
        }
        scene
    }

    /// Whether everyone is on one plane.
    pub fn is_flat(&self) -> bool {
        self.bounds.min.y == self.bounds.max.y
    }

    /// One in a thousand is in group 1, the others in group 0.
    pub fn group(id: usize) -> GroupId {
        id.is_multiple_of(1000).into()
    }

    /// The occupant with this id, as it starts.
    pub fn occupant(&self, id: usize) -> Occupant<Vec3> {
        Occupant::new(id as u64, self.positions[id])
            .with_group(Self::group(id))
            .with_data(self.velocities[id])
    }

    /// The grids, with nobody on them.
    pub fn empty_world<O>(&self) -> VoxelWorld<O> {
        let (mut world, Aabb { min, max }) = (VoxelWorld::new(), self.bounds);
        #[cfg(feature = "since_0_2")]
        if self.wraps {
            world
                .set_wrap(gridforge::Wrap::new().x(min.x, max.x).z(min.z, max.z))
                .expect("the bounds are valid");
        }
        let size = self.tile.map_or(self.bounds.size(), |side| Vec3::new(side, 0.0, side));
        let tiles = ((max.x - min.x) / size.x).ceil().max(1.0) as u32;
        for nth in 0..tiles * tiles {
            let corner = min + Vec3::new((nth % tiles) as f32, 0.0, (nth / tiles) as f32) * size;
            let config =
                GridConfiguration::new(corner, if tiles == 1 { max } else { corner + size })
                    .with_voxel_size([self.voxel_size; 3])
                    .with_scan_cell_size(self.scan_cell_size);
            world.add_grid(config).expect("the scene's grids are valid");
        }
        world
    }

    /// The grids with everyone registered, in the order of their ids.
    pub fn world(&self) -> Walkers {
        let mut world = self.empty_world();
        for id in 0..self.positions.len() {
            world.register(self.occupant(id)).expect("everyone starts within the bounds");
        }
        world
    }

    /// Moves everyone in `world` by a tick.
    pub fn advance(&self, world: &mut Walkers) {
        let bounds = self.bounds;
        let refused = if self.wraps {
            world.update_all(|it| it.position += it.data)
        } else {
            world.update_all(|it| it.position = bounds.closest_point(it.position + it.data))
        };
        assert!(refused.is_empty());
    }
}

fn unit_cube(rng: &mut fastrand::Rng) -> Vec3 {
    Vec3::new(rng.f32(), rng.f32(), rng.f32())
}
