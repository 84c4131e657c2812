//! Searches for walkers on the hills, against the same rules over a plain array.

use gridforge::glam::IVec3;
use gridforge::prelude::*;
use gridforge::{Navigator, ObstacleMask};
use gridforge_benches::Hills;

use super::reach::dijkstra;
use super::reach_anywhere::UNIT;
use crate::race::{Answer, Report, duel, timed, versus};

const CLIMB: i32 = 1;
const DROP: i32 = 3;
/// In order round a voxel.
const SIDES: [IVec3; 4] = [IVec3::X, IVec3::Z, IVec3::NEG_X, IVec3::NEG_Z];
const DIAGONAL: u64 = 1_414_213_562;
/// Of a step to the side, by how many layers it goes up or down.
const COSTS: [u64; 4] = [1_000_000_000, DIAGONAL, 2_236_067_977, 3_162_277_660];

type Place = [i32; 3];

struct Rules<'h, const WIDTH: i32, const HEIGHT: i32>(&'h Hills);

impl<const WIDTH: i32, const HEIGHT: i32> Rules<'_, WIDTH, HEIGHT> {
    #[inline]
    fn any_in_layer(at: IVec3, is_it: impl Fn(IVec3) -> bool) -> bool {
        (0..WIDTH).any(|z| (0..WIDTH).any(|x| is_it(at + IVec3::new(x, 0, z))))
    }

    #[inline]
    fn fits(&self, at: IVec3) -> bool {
        !(0..HEIGHT).any(|y| Self::any_in_layer(at + IVec3::Y * y, |it| self.0.is_solid(it)))
    }

    #[inline]
    fn is_borne(&self, at: IVec3) -> bool {
        Self::any_in_layer(at - IVec3::Y, |it| self.0.is_solid(it))
            || Self::any_in_layer(at, |it| self.0.is_ladder(it))
    }

    #[inline]
    fn stands(&self, at: IVec3) -> bool {
        self.fits(at) && self.is_borne(at)
    }

    #[inline]
    fn steps(&self, from: Place, found: &mut impl Extend<(Place, u64)>) {
        let from = IVec3::from(from);
        let mut add = |way: IVec3, cost| found.extend([((from + way).into(), cost)]);
        let ways = SIDES.map(|side| match self.fits(from + side) {
            true => (0..=DROP)
                .map(|y| side.with_y(-y))
                .take_while(|&way| way.y == 0 || self.fits(from + way))
                .find(|&way| self.is_borne(from + way)),
            false => (1..=CLIMB)
                .take_while(|&y| self.fits(from + IVec3::Y * y))
                .map(|y| side.with_y(y))
                .find(|&way| self.stands(from + way)),
        });
        for (nth, way) in ways.into_iter().enumerate().filter_map(|(nth, way)| Some((nth, way?))) {
            add(way, COSTS[way.y.unsigned_abs() as usize]);
            if let Some(next) = ways[(nth + 1) % 4].filter(|next| way.y == 0 && next.y == 0)
                && self.stands(from + way + next)
            {
                add(way + next, DIAGONAL);
            }
        }
        for way in [IVec3::Y, IVec3::NEG_Y].into_iter().filter(|&way| self.stands(from + way)) {
            add(way, COSTS[0]);
        }
    }
}

pub fn walkers(report: &mut Report) -> anyhow::Result<()> {
    report.table(&["ns each", "GridForge", "peer", "peer / ours"]);
    let hills = Hills::generate();
    let world = hills.world_with_ladders();
    race::<1, 2>(report, &world, &Rules(&hills))?;
    race::<2, 1>(report, &world, &Rules(&hills))?;
    report.table(&["ns each: first against second", "first", "second", "first / second"]);
    digging(report, &world)
}

fn navigator(width: i32, height: i32) -> Navigator {
    Navigator::new()
        .with_size(width as u32, height as u32)
        .on_ground(CLIMB as u32, DROP as u32)
        .held_by(Hills::LADDER)
}

fn tracer(world: &VoxelWorld) -> GridTracer<'_> {
    world.trace().stopped_by(ObstacleMask::bit(0))
}

/// The answers are the costs to some places all over the hills, in whole voxels.
fn race<const WIDTH: i32, const HEIGHT: i32>(
    report: &mut Report,
    world: &VoxelWorld,
    rules: &Rules<WIDTH, HEIGHT>,
) -> anyhow::Result<()> {
    let highest =
        |x, z| (0..Hills::SIZE.y).rev().map(|y| IVec3::new(x, y, z)).find(|&it| rules.stands(it));
    let start = highest(128, 112).expect("the middle has ground");
    let number = |at: Place| Hills::number(at.into()).expect("it is inside");
    let search = || {
        dijkstra(Hills::SIZE.element_product() as usize, start.into(), number, |it, found| {
            rules.steps(it, found);
        })
    };
    let costs = search();
    let mut rng = fastrand::Rng::with_seed(27);
    let places = std::iter::repeat_with(|| highest(rng.i32(0..256), rng.i32(0..256))).flatten();
    let goals: Vec<_> = places.filter(|&it| costs[number(it.into())] < u64::MAX).take(24).collect();
    let handle = |at: IVec3| world.voxel_at(at).expect("it is inside");

    let mut warm = navigator(WIDTH, HEIGHT);
    let range = |navigator: &mut Navigator| {
        let range = navigator.range(tracer(world), handle(start), f32::INFINITY);
        Answer::of(goals.iter().filter_map(|&it| range.distance(handle(it))).map(|it| it as u64))
    };
    let theirs = || {
        let costs = search();
        Answer::of(goals.iter().map(|&it| costs[number(it.into())] / UNIT as u64))
    };
    let name = format!("walkers: range on hills, {WIDTH} x {HEIGHT}");
    duel(report, &format!("{name}; Dijkstra over an array"), 1, || range(&mut warm), theirs)?;
    duel(
        report,
        &format!("{name}, a new navigator; the same"),
        1,
        || range(&mut navigator(WIDTH, HEIGHT)),
        theirs,
    )?;

    let ours = || {
        let paths =
            goals.iter().filter_map(|&it| warm.path(tracer(world), handle(start), handle(it)).ok());
        Answer::of(paths.map(|path| path.length() as u64))
    };
    let a_star = |&goal: &IVec3| {
        let steps = |&from: &Place| {
            let mut found = smallvec::SmallVec::<[_; 10]>::new();
            rules.steps(from, &mut found);
            found
        };
        let estimate = |&at: &Place| {
            let [x, y, z] = (IVec3::from(at) - goal).abs().as_dvec3().to_array();
            let level = x.min(z) * DIAGONAL as f64 + (x - z).abs() * UNIT;
            (level + y * (DIAGONAL as f64 - UNIT)) as u64
        };
        pathfinding::prelude::astar(&start.into(), steps, estimate, |&at| goal == at.into())
    };
    let theirs = || Answer::of(goals.iter().filter_map(a_star).map(|(_, cost)| cost / UNIT as u64));
    duel(
        report,
        &format!("walkers: path on hills, {WIDTH} x {HEIGHT}; A* of pathfinding"),
        goals.len(),
        ours,
        theirs,
    )
}

/// Before each field, a block comes or goes near its goal.
fn digging(report: &mut Report, world: &VoxelWorld) -> anyhow::Result<()> {
    versus(report, "walkers: a field of cost 40 on hills, after a dig against without", 15, || {
        [true, false].map(|digs| {
            let mut world = world.clone();
            let mut navigator = navigator(1, 2);
            let [goal, block] = [128, 134]
                .map(|x| world.voxel_at([x, Hills::ground(x, 112), 112]).expect("it is inside"));
            let mut field = gridforge::DistanceField::default();
            let work = move || {
                if digs && !world.remove_obstacle(block, super::reach::DOOR) {
                    world.add_obstacle(block, super::reach::DOOR).expect("it exists");
                }
                navigator.field_into(tracer(&world), [goal], 40.0, &mut field);
            };
            (1, timed(work))
        })
    })
}
