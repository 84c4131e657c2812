//! Fields on hexes and in the air, against Dijkstra's search over an array.

use gridforge::glam::IVec3;
use gridforge::prelude::*;
use gridforge::{Navigator, ObstacleMask};

use super::reach::dijkstra;
use crate::race::{Answer, Report, duel};

/// The peers' costs are whole numbers, of which this many make a world unit.
pub const UNIT: f64 = 1e9;

/// A grid with clumps of walls, and the same as an array.
struct Space {
    size: IVec3,
    walls: Vec<bool>,
    world: VoxelWorld,
    grid: GridId,
}

impl Space {
    fn new(size: IVec3, config: GridConfiguration) -> Self {
        let is_wall = |at: IVec3| {
            let clump = (at / 3).dot(IVec3::new(1, 1 << 10, 1 << 20));
            at / 3 != size / 6 && fastrand::Rng::with_seed(clump as u64).u8(..5) == 0
        };
        let place = |nth: i32| IVec3::new(nth, nth / size.x, nth / size.x / size.y) % size;
        let walls = (0..size.element_product()).map(|nth| is_wall(place(nth))).collect();
        let mut world = VoxelWorld::new();
        let grid = world.add_grid(config).expect("it is alone");
        world
            .set_obstacles(grid, ObstacleToken::new(1), ObstacleMask::ALL, |it| is_wall(it.into()))
            .expect("it is there");
        Self { size, walls, world, grid }
    }

    #[inline]
    fn number(&self, at: IVec3) -> usize {
        (at.x + self.size.x * (at.y + self.size.y * at.z)) as usize
    }

    #[inline]
    fn is_open(&self, at: IVec3) -> bool {
        at.as_uvec3().cmplt(self.size.as_uvec3()).all() && !self.walls[self.number(at)]
    }

    /// Both fields are read along a diagonal, in whole units.
    fn race(
        &self,
        report: &mut Report,
        name: &str,
        steps: impl Fn([i32; 3], &mut Vec<([i32; 3], u64)>),
    ) -> anyhow::Result<()> {
        if !report.wants(name) {
            return Ok(());
        }
        let goal = self.size / 2;
        let search =
            || dijkstra(self.walls.len(), goal.into(), |it| self.number(it.into()), &steps);
        let reached = search().into_iter().filter(|&cost| cost < u64::MAX).count();
        let samples = || (0..64).map(|nth| self.size * nth / 64);
        let handle = |at: IVec3| WorldVoxelIndex::new(self.grid, at.into());
        let mut navigator = Navigator::new();
        let ours = || {
            let field = navigator.field(self.world.trace(), [handle(goal)], f32::INFINITY);
            Answer::of(samples().filter_map(|at| field.distance(handle(at))).map(|it| it as u64))
        };
        let theirs = || {
            let costs = search();
            Answer::of(
                samples()
                    .map(|at| costs[self.number(at)])
                    .filter(|&it| it < u64::MAX)
                    .map(|it| it / UNIT as u64),
            )
        };
        duel(report, name, reached, ours, theirs)
    }
}

pub fn reach_anywhere(report: &mut Report) -> anyhow::Result<()> {
    report.table(&["ns each", "GridForge", "peer", "peer / ours"]);
    let cost = |squared_length: i32| (f64::from(squared_length).sqrt() * UNIT) as u64;

    let hexes = Space::new(
        IVec3::new(256, 1, 256),
        GridConfiguration::hex([0.0; 3], HexLayout::pointy(1.0), [256, 1, 256]),
    );
    let length = cost(3);
    hexes.race(
        report,
        "reach: field on hexes, per voxel; Dijkstra over an array",
        |[q, _, r], found| {
            let sides = [[1, 0], [-1, 0], [0, 1], [0, -1], [1, -1], [-1, 1]]
                .map(|[a, b]| [q + a, 0, r + b]);
            found.extend(
                sides.into_iter().filter(|&it| hexes.is_open(it.into())).map(|it| (it, length)),
            );
        },
    )?;

    // Each step comes with the bits of the voxels that it passes.
    let step = |nth: i32| IVec3::new(nth, nth / 3, nth / 9) % 3 - 1;
    let passed = |way: IVec3| {
        let corners = (1..8)
            .map(|nth| (IVec3::new(nth, nth / 2, nth / 4) % 2 * way + 1).dot(IVec3::new(1, 3, 9)));
        corners.fold(0u32, |bits, nth| bits | 1 << nth)
    };
    let steps: Vec<_> =
        (0..27).map(step).map(|way| (way, passed(way), cost(way.length_squared()))).collect();
    let air = Space::new(IVec3::splat(48), GridConfiguration::new([0.0; 3], [48.0; 3]));
    air.race(
        report,
        "reach: field for a flier, per voxel; Dijkstra over an array",
        |from, found| {
            let from = IVec3::from(from);
            let open = (0..)
                .zip(&steps)
                .fold(0, |open, (nth, step)| open | u32::from(air.is_open(from + step.0)) << nth);
            let clear =
                steps.iter().filter(|&&(_, passed, cost)| cost > 0 && open & passed == passed);
            found.extend(clear.map(|&(way, _, cost)| ((from + way).into(), cost)));
        },
    )
}
