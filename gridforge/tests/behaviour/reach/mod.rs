//! Views, paths and fields against their rules, on every kind of map.

mod caches;
mod cases;
mod following;
mod landscape;
mod oracle;
mod published;
mod searches;
mod sizes;
mod views;
mod walkers;

use fastrand::Rng;
use gridforge::glam::{IVec3, Vec3Swizzles};
use gridforge::prelude::*;
use gridforge::{Navigator, ObstacleMask, PathError, Wrap};

use crate::support::*;

const WALK: ObstacleMask = ObstacleMask::bit(0);
const SIGHT: ObstacleMask = ObstacleMask::bit(1);

#[derive(Clone, Copy, Debug, PartialEq)]
enum Kind {
    Flat,
    /// Flat, with a far grid of another size.
    Annexed,
    /// One voxel thick on z.
    Upright,
    Deep,
    Hexes,
    /// Two sizes of box.
    Mixed,
}

/// A map that may be in chunks, lack some of them or some voxels, and wrap.
struct Board {
    world: VoxelWorld,
    /// Those of the annex are left out.
    voxels: Vec<WorldVoxelIndex>,
    size: Vec3,
}

impl Board {
    fn random(seed: u64) -> (Self, Rng) {
        use Kind::*;
        let kind = [Flat, Flat, Upright, Hexes, Annexed, Deep, Hexes, Mixed][seed as usize % 8];
        (Self::new(kind, seed), Rng::with_seed(seed))
    }

    fn new(kind: Kind, seed: u64) -> Self {
        let (mut world, mut rng) = (VoxelWorld::new(), Rng::with_seed(!seed));
        let sizes = [[1.0; 3], [1.0; 3], [0.7; 3], [32.0; 3], [1.0, 0.25, 3.0], [0.5, 2.0, 0.3]];
        let size = Vec3::from(rng.choice(sizes).unwrap());
        let is_flat = matches!(kind, Kind::Flat | Kind::Annexed | Kind::Upright)
            || rng.u8(..4) == 0 && kind == Kind::Hexes;
        // Around the sides of a page and of a word, and the periods that lack steps.
        let sides: &[i32] = if is_flat {
            &[1, 2, 3, 4, 9, 20, 33, 61, 62, 63, 64, 65, 125]
        } else {
            &[2, 5, 9, 12]
        };
        let [x, z] = [(); 2].map(|()| *rng.choice(sides).unwrap());
        let len = IVec3::new(x, if is_flat { 1 } else { rng.i32(1..5) }, z);
        let len = if kind == Kind::Upright { len.xzy() } else { len };
        let first = IVec3::from([(); 3].map(|()| rng.choice([0, 0, -7, 50, -3000]).unwrap()));
        let corner = |place: IVec3| (first + place).as_vec3() * size;
        let (min, max) = (corner(IVec3::ZERO), corner(len));
        if kind != Kind::Hexes && rng.u8(..3) == 0 {
            let [x, z] = [Wrap::new().x(min.x, max.x), Wrap::new().z(min.z, max.z)];
            world
                .set_wrap(rng.choice([x, z, x.z(min.z, max.z), x.y(min.y, max.y)]).unwrap())
                .unwrap();
        }

        let (chunk, has_holes) = (rng.choice([200, 200, 32, 7, 3]).unwrap(), rng.u8(..4) == 0);
        let hex = rng.choice([HexLayout::pointy, HexLayout::flat]).unwrap()(size.x)
            .with_layer_height(size.y);
        let is_wall = walls(len, &mut rng);
        let mut voxels = Vec::new();
        for start in cells((len + chunk - 1) / chunk).map(|it| it * chunk) {
            let end = (start + chunk).min(len);
            let scale = if kind == Kind::Mixed && rng.bool() { 2 } else { 1 };
            let mut config = match kind {
                Kind::Hexes => GridConfiguration::hex(
                    hex.offset(start.into()),
                    hex,
                    (end - start).as_uvec3().to_array(),
                ),
                _ => GridConfiguration::new(corner(start), corner(end))
                    .with_voxel_size(size / scale as f32),
            };
            if has_holes && start != IVec3::ZERO && rng.u8(..8) == 0 {
                continue;
            } else if has_holes && rng.bool() {
                let kept =
                    cells((end - start) * scale).filter(|&it| it == IVec3::ZERO || rng.u8(..9) > 0);
                config = config.with_sparse_voxels(kept.map(VoxelIndex::from));
            }
            let grid = world.add_grid(config).unwrap();
            let place = |index| start + IVec3::from(index) / scale;
            world.set_obstacles(grid, ROCK, WALK, |index| is_wall(place(index))).unwrap();
            world.set_obstacles(grid, ObstacleToken::new(2), SIGHT, |_| rng.u8(..30) == 0).unwrap();
            voxels.extend(world.voxels(grid).map(|it| it.world_index()));
        }
        if kind == Kind::Annexed {
            let far = corner(IVec3::new(0, 9000, 9000));
            let annex = GridConfiguration::new(far, far + size).with_voxel_size(size / 2.0);
            // It does not fit in a world that wraps on y or z.
            assert!(world.add_grid(annex).is_ok() || world.wrap() != Wrap::new());
        }
        Self { world, voxels, size }
    }

    fn trace(&self) -> GridTracer<'_> {
        self.world.trace().stopped_by(WALK)
    }

    fn any_voxel(&self, rng: &mut Rng) -> WorldVoxelIndex {
        *rng.choice(&self.voxels).unwrap()
    }

    fn is_blocked(&self, voxel: WorldVoxelIndex) -> bool {
        self.world.voxel(voxel).unwrap().blocks(WALK)
    }

    fn center(&self, voxel: WorldVoxelIndex) -> Vec3 {
        self.world.voxel(voxel).unwrap().center()
    }

    /// Between two centres, the short way round.
    fn distance(&self, from: WorldVoxelIndex, to: WorldVoxelIndex) -> f64 {
        let [a, b] = [from, to].map(|it| self.world.voxel(it).unwrap());
        let offset = self.world.offset(a.center(), b.center()).as_dvec3();
        // Centres are rounded, but lie a whole number of quarter voxels apart.
        let quarter = self.size.as_dvec3() / 4.0;
        if a.place().is_some() {
            ((offset / quarter).round() * quarter).length()
        } else {
            offset.length()
        }
    }
}

/// Noise of some density, and some long walls and blocks.
fn walls(len: IVec3, rng: &mut Rng) -> impl Fn(IVec3) -> bool + use<> {
    let (density, seed) = (rng.choice([0, 0, 1, 3, 10, 25, 40]).unwrap(), rng.u64(..));
    let blocks: Vec<_> = (0..rng.choice([0, 2, 12]).unwrap())
        .map(|_| {
            let min = len.map(|side| rng.i32(0..side));
            (min, min + len.map(|side| if rng.bool() { 0 } else { rng.i32(0..side) }))
        })
        .collect();
    move |place| {
        Rng::with_seed(seed ^ place.dot(IVec3::new(1 << 16, 1 << 8, 1)) as u64).u8(..100) < density
            || blocks.iter().any(|&(min, max)| (place.cmpge(min) & place.cmple(max)).all())
    }
}

/// A flat map with a `#` for each wall, and a row for each z.
fn drawn(rows: &[&str]) -> VoxelWorld {
    let far = [rows[0].len() as f32, 0.0, rows.len() as f32];
    let (mut world, grid) = world_of(GridConfiguration::new([0.0; 3], far));
    let is_wall = |index: VoxelIndex| rows[index.z as usize].as_bytes()[index.x as usize] == b'#';
    world.set_obstacles(grid, ROCK, ObstacleMask::ALL, is_wall).unwrap();
    world
}

fn tile(world: &VoxelWorld, x: i32, z: i32) -> WorldVoxelIndex {
    world.voxel_at([x, 0, z]).unwrap()
}
