//! A landscape for characters: rolling ground with cliffs, tunnels, roofs, pillars and ladders.

use gridforge::ObstacleMask;
use gridforge::glam::IVec3;
use gridforge::prelude::*;

/// Which voxels are solid, and which have a ladder, in plain arrays.
#[derive(Debug)]
pub struct Hills {
    solid: Vec<bool>,
    ladders: Vec<bool>,
}

impl Hills {
    /// In voxels.
    pub const SIZE: IVec3 = IVec3::new(256, 64, 256);
    /// What a ladder stops, which walkers leave out of their masks.
    pub const LADDER: ObstacleMask = ObstacleMask::bit(1);
    const CHUNK: i32 = 16;

    /// Always the same.
    pub fn generate() -> Self {
        let IVec3 { x: width, y: height, z: depth } = Self::SIZE;
        let places = (0..depth)
            .flat_map(|z| (0..height).flat_map(move |y| (0..width).map(move |x| (x, y, z))));
        let solid = places.clone().map(|(x, y, z)| Self::is_built(x, y, z)).collect();
        Self { solid, ladders: places.map(|(x, y, z)| Self::has_rungs(x, y, z)).collect() }
    }

    /// The height of the ground. A plateau on every third square of 48 makes the cliffs.
    pub fn ground(x: i32, z: i32) -> i32 {
        let wave = |at: i32, length: f32| (at as f32 / length).sin();
        let rolling = 6.0 * wave(x, 19.0) * wave(z, 23.0) + 2.0 * wave(x + 2 * z, 13.0);
        24 + rolling as i32 + if (x / 48 + z / 48) % 3 == 0 { 5 } else { 0 }
    }

    fn is_built(x: i32, y: i32, z: i32) -> bool {
        let ground = Self::ground(x, z);
        let is_tunnel = z % 40 < 3 && (22..25).contains(&y);
        let is_roof = x % 32 < 6 && z % 32 > 25 && y == ground + 3;
        let is_pillar = x % 11 == 5 && z % 13 == 7 && y < ground + 4;
        y < ground && !is_tunnel || is_roof || is_pillar
    }

    /// Every sixteenth row has one at the foot of each cliff that runs along z.
    fn has_rungs(x: i32, y: i32, z: i32) -> bool {
        let is_below = |beside: i32| Self::ground(beside, z) > y.max(Self::ground(x, z) + 1);
        z % 16 == 9
            && !Self::is_built(x, y, z)
            && y >= Self::ground(x, z)
            && (is_below(x - 1) || is_below(x + 1))
    }

    /// The number of a place, if it is inside.
    #[inline]
    pub fn number(place: IVec3) -> Option<usize> {
        let is_inside = place.as_uvec3().cmplt(Self::SIZE.as_uvec3()).all();
        is_inside.then(|| (place.x + Self::SIZE.x * (place.y + Self::SIZE.y * place.z)) as usize)
    }

    /// Whether a place has a ladder.
    #[inline]
    pub fn is_ladder(&self, place: IVec3) -> bool {
        Self::number(place).is_some_and(|number| self.ladders[number])
    }

    /// All that is outside is solid too.
    #[inline]
    pub fn is_solid(&self, place: IVec3) -> bool {
        Self::number(place).is_none_or(|number| self.solid[number])
    }

    /// The same as a world with its ladders.
    pub fn world_with_ladders(&self) -> VoxelWorld {
        let mut world = self.world();
        let grids: Vec<_> = world.grids().map(|it| (it.id(), it.bounds().min.as_ivec3())).collect();
        for (grid, min) in grids {
            let is_ladder = |index| self.is_ladder(min + IVec3::from(index));
            world
                .set_obstacles(grid, ObstacleToken::new(2), Self::LADDER, is_ladder)
                .expect("the grid is there");
        }
        world
    }

    /// The solid voxels as a world, in chunks of 16 x 64 x 16.
    pub fn world(&self) -> VoxelWorld {
        let mut world = VoxelWorld::new();
        let starts = |count| (0..count).step_by(Self::CHUNK as usize);
        for (x, z) in starts(Self::SIZE.z).flat_map(|z| starts(Self::SIZE.x).map(move |x| (x, z))) {
            let min = IVec3::new(x, 0, z);
            let max = min + IVec3::new(Self::CHUNK, Self::SIZE.y, Self::CHUNK);
            let grid = world.add_grid(GridConfiguration::new(min.as_vec3(), max.as_vec3()));
            let grid = grid.expect("the chunks only touch");
            let is_solid = |index| self.is_solid(min + IVec3::from(index));
            world
                .set_obstacles(grid, ObstacleToken::new(1), ObstacleMask::ALL, is_solid)
                .expect("the grid is there");
        }
        world
    }
}
