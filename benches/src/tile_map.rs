//! A flat map of walls, as a plain array and as a world.

use gridforge::prelude::*;

/// Walls, row by row. A tile's row is the world's z.
#[derive(Clone, Debug)]
pub struct TileMap {
    /// The number of tiles along x.
    pub width: i32,
    /// The number of tiles along z.
    pub depth: i32,
    /// Whether each tile is a wall.
    pub walls: Vec<bool>,
}

impl TileMap {
    /// A Moving AI map from `maps/` in the folder that `GRIDFORGE_DATA` names, if that is set.
    pub fn load(name: &str) -> Option<std::io::Result<Self>> {
        Some(read(name)?.map(|text| {
            let rows: Vec<_> = text.lines().skip(4).collect();
            let walls: Vec<_> = rows.concat().bytes().map(|tile| !b".GS".contains(&tile)).collect();
            Self {
                width: (walls.len() / rows.len().max(1)) as i32,
                depth: rows.len() as i32,
                walls,
            }
        }))
    }

    /// The x and z of the start and the goal of each of such a map's scenarios.
    pub fn scenarios(name: &str) -> Option<std::io::Result<Vec<[[i32; 2]; 2]>>> {
        let ends = |line: &str| {
            let mut numbers = line.split_whitespace().skip(4).map(|it| it.parse().ok());
            let mut next = || numbers.next().flatten();
            Some([[next()?, next()?], [next()?, next()?]])
        };
        Some(read(&format!("{name}.scen"))?.map(|text| text.lines().filter_map(ends).collect()))
    }

    /// Whether a tile is on the map and no wall.
    #[inline]
    pub fn is_open(&self, x: i32, z: i32) -> bool {
        (x as u32) < self.width as u32
            && (z as u32) < self.depth as u32
            && !self.walls[(z * self.width + x) as usize]
    }

    /// The x and z of each open tile, row by row.
    pub fn open_tiles(&self) -> Vec<[i32; 2]> {
        let tiles = (0..self.depth).flat_map(|z| (0..self.width).map(move |x| [x, z]));
        tiles.filter(|&[x, z]| self.is_open(x, z)).collect()
    }

    /// The map as grids of at most `side` x `side` tiles.
    pub fn world(&self, side: i32) -> VoxelWorld {
        let (mut world, starts) = (VoxelWorld::new(), |count| (0..count).step_by(side as usize));
        for (x, z) in starts(self.depth).flat_map(|z| starts(self.width).map(move |x| (x, z))) {
            let far = [(x + side).min(self.width) as f32, 0.0, (z + side).min(self.depth) as f32];
            let grid = world.add_grid(GridConfiguration::new([x as f32, 0.0, z as f32], far));
            let is_wall = |index: VoxelIndex| !self.is_open(x + index.x, z + index.z);
            build_walls(&mut world, grid.expect("the grids only touch"), is_wall);
        }
        world
    }
}

#[cfg(feature = "since_0_2")]
fn build_walls(world: &mut VoxelWorld, grid: GridId, is_wall: impl Fn(VoxelIndex) -> bool) {
    let mask = gridforge::ObstacleMask::ALL;
    world.set_obstacles(grid, ObstacleToken::new(1), mask, is_wall).expect("the grid is there");
}

#[cfg(not(feature = "since_0_2"))]
fn build_walls(world: &mut VoxelWorld, grid: GridId, is_wall: impl Fn(VoxelIndex) -> bool) {
    let voxels: Vec<_> = world.voxels(grid).map(|voxel| voxel.world_index()).collect();
    for wall in voxels.into_iter().filter(|voxel| is_wall(voxel.index())) {
        world.add_obstacle(wall, ObstacleToken::new(1)).expect("the voxel is there");
    }
}

fn read(name: &str) -> Option<std::io::Result<String>> {
    let folder = std::path::PathBuf::from(std::env::var_os("GRIDFORGE_DATA")?);
    Some(std::fs::read_to_string(folder.join("maps").join(name)))
}
