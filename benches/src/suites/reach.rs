//! Paths, fields and views, against crates and plain code over an array.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use anyhow::Context;
use grid_pathfinding::PathingGrid;
use grid_util::grid::ValueGrid;
use grid_util::point::Point;
use gridforge::Navigator;
use gridforge::prelude::*;
use gridforge_benches::TileMap;

use super::terrain::AROUND;
use crate::race::{Answer, Report, duel, peer_versus, timed, versus};

pub const DOOR: ObstacleToken = ObstacleToken::new(2);
/// The peers' costs are whole numbers: those of a straight step and of a diagonal one.
const COSTS: [u64; 2] = [1_000_000_000, 1_414_213_562];
const VIEW_RADIUS: i32 = 16;

type Tile = [i32; 2];

/// A published map, as one grid and in chunks, and every twentieth of its scenarios.
struct Course {
    name: &'static str,
    map: TileMap,
    worlds: [(&'static str, VoxelWorld); 2],
    routes: Vec<[Tile; 2]>,
}

impl Course {
    fn load(name: &'static str) -> Option<anyhow::Result<Self>> {
        let file = format!("{name}.map");
        let both = TileMap::load(&file).zip(TileMap::scenarios(&file))?;
        let both = both.0.and_then(|map| Ok((map, both.1?)));
        Some(both.with_context(|| format!("could not read maps/{file} and its scenarios")).map(
            |(map, routes)| {
                let worlds =
                    [("one grid", map.world(map.width.max(map.depth))), ("chunks", map.world(32))];
                Self { name, map, worlds, routes: routes.into_iter().step_by(20).collect() }
            },
        ))
    }
}

pub fn reach(report: &mut Report) -> anyhow::Result<()> {
    let courses = ["AR0011SR", "Berlin_0_256"].into_iter().filter_map(Course::load);
    let courses = courses.collect::<anyhow::Result<Vec<_>>>()?;
    report.table(&["ns each", "GridForge", "peer", "peer / ours"]);
    for course in &courses {
        paths(report, course)?;
    }
    if let Some(course) = courses.first() {
        weighted_paths(report, course)?;
        fields(report, course)?;
        views(report, course)?;
    }
    report.table(&["ns each: first against second", "first", "second", "first / second"]);
    for course in &courses {
        doors(report, course)?;
        waypoints(report, course)?;
        corner_cutting_peer(report, course)?;
    }
    if let Some(course) = courses.first() {
        shadowcasting_peer(report, course)?;
    }
    Ok(())
}

pub fn voxel(world: &VoxelWorld, [x, z]: Tile) -> WorldVoxelIndex {
    world.voxel_at([x, 0, z]).expect("the tile is on the map")
}

/// The number of voxels on each path. All shortest paths between two tiles have the same.
fn route_all<'a>(world: &'a VoxelWorld, routes: &[[Tile; 2]]) -> impl FnMut() -> Answer + use<'a> {
    let ends: Vec<_> = routes.iter().map(|route| route.map(|end| voxel(world, end))).collect();
    let mut navigator = Navigator::new();
    move || {
        let paths =
            ends.iter().filter_map(|&[from, to]| navigator.path(world.trace(), from, to).ok());
        Answer::of(paths.map(|path| path.voxels().len() as u64))
    }
}

#[inline]
fn steps(map: &TileMap, [x, z]: Tile) -> impl Iterator<Item = (Tile, u64)> + use<'_> {
    AROUND.into_iter().filter_map(move |[dx, dz]| {
        let is_diagonal = dx != 0 && dz != 0;
        let is_step = map.is_open(x + dx, z + dz)
            && (!is_diagonal || map.is_open(x + dx, z) && map.is_open(x, z + dz));
        is_step.then_some(([x + dx, z + dz], COSTS[usize::from(is_diagonal)]))
    })
}

fn paths(report: &mut Report, Course { name, map, worlds, routes }: &Course) -> anyhow::Result<()> {
    let search = |&[from, to]: &[Tile; 2]| {
        pathfinding::prelude::astar(
            &from,
            |&tile| steps(map, tile),
            |&tile| octile(tile, to),
            |&tile| tile == to,
        )
    };
    for (layout, world) in worlds {
        let theirs =
            || Answer::of(routes.iter().filter_map(search).map(|(tiles, _)| tiles.len() as u64));
        let name = format!("reach: path, {name}, {layout}; A* of pathfinding");
        duel(report, &name, routes.len(), route_all(world, routes), theirs)?;
    }
    Ok(())
}

/// Patches of ground cost 1 to 4. The answers are the costs, in whole tiles.
fn weighted_paths(
    report: &mut Report,
    Course { name, map, worlds, routes }: &Course,
) -> anyhow::Result<()> {
    let patch = |nth: i32| (nth % map.width / 8 + nth / map.width / 8 * 1000) as u64;
    let costs: Vec<_> = (0..map.width * map.depth)
        .map(|nth| fastrand::Rng::with_seed(patch(nth)).u8(1..=4))
        .collect();
    let cost = |[x, z]: Tile| costs[(z * map.width + x) as usize];
    let routes: Vec<_> = routes.iter().step_by(4).collect();
    let search = |&&[from, to]: &&[Tile; 2]| {
        let weighted = |&tile: &Tile| {
            steps(map, tile)
                .map(move |(next, length)| (next, length / 2 * u64::from(cost(tile) + cost(next))))
        };
        pathfinding::prelude::astar(&from, weighted, |&tile| octile(tile, to), |&tile| tile == to)
    };
    let world = &worlds[0].1;
    let mut navigator = Navigator::new();
    let ours = || {
        let mut weighted =
            navigator.weighted(|it| cost([it.index().x, it.index().z]).into()).at_least(1.0);
        let paths = routes.iter().filter_map(|&&[from, to]| {
            weighted.path(world.trace(), voxel(world, from), voxel(world, to)).ok()
        });
        Answer::of(paths.map(|path| path.cost() as u64))
    };
    let theirs = || Answer::of(routes.iter().filter_map(search).map(|(_, cost)| cost / COSTS[0]));
    duel(
        report,
        &format!("reach: weighted path, {name}; A* of pathfinding"),
        routes.len(),
        ours,
        theirs,
    )
}

fn octile(from: Tile, to: Tile) -> u64 {
    let [x, z] = [0, 1].map(|axis| u64::from(from[axis].abs_diff(to[axis])));
    x.min(z) * COSTS[1] + x.abs_diff(z) * COSTS[0]
}

/// The cost to each of `count` places, in an array. `steps` lists each step from one, with its cost.
#[inline]
pub fn dijkstra<P: Copy + Ord>(
    count: usize,
    start: P,
    number: impl Fn(P) -> usize,
    steps: impl Fn(P, &mut Vec<(P, u64)>),
) -> Vec<u64> {
    let mut costs = vec![u64::MAX; count];
    let mut frontier = BinaryHeap::from([(Reverse(0), start)]);
    let mut found = Vec::new();
    costs[number(start)] = 0;
    while let Some((Reverse(own), place)) = frontier.pop() {
        if own > costs[number(place)] {
            continue;
        }
        steps(place, &mut found);
        for (next, cost) in found.drain(..) {
            if own + cost < costs[number(next)] {
                costs[number(next)] = own + cost;
                frontier.push((Reverse(own + cost), next));
            }
        }
    }
    costs
}

fn fields(report: &mut Report, Course { map, worlds, routes, .. }: &Course) -> anyhow::Result<()> {
    let (goal, number) = (routes[routes.len() - 1][1], |[x, z]: Tile| (z * map.width + x) as usize);
    let dijkstra =
        || dijkstra(map.walls.len(), goal, number, |tile, found| found.extend(steps(map, tile)));
    let reached = dijkstra().into_iter().filter(|&cost| cost < u64::MAX).count();
    // Both are read at the starts of the routes, in whole tiles.
    let theirs = || {
        let costs = dijkstra();
        let found =
            routes.iter().map(|route| costs[number(route[0])]).filter(|&cost| cost < u64::MAX);
        Answer::of(found.map(|cost| cost / COSTS[0]))
    };
    for (layout, world) in worlds {
        let mut navigator = Navigator::new();
        let ours = || {
            let field = navigator.field(world.trace(), [voxel(world, goal)], f32::INFINITY);
            Answer::of(
                routes
                    .iter()
                    .filter_map(|route| field.distance(voxel(world, route[0])))
                    .map(|it| it as u64),
            )
        };
        duel(
            report,
            &format!("reach: field, per voxel, {layout}; Dijkstra over an array"),
            reached,
            ours,
            theirs,
        )?;
    }
    Ok(())
}

fn eyes(map: &TileMap) -> Vec<Tile> {
    let (open, mut rng) = (map.open_tiles(), fastrand::Rng::with_seed(21));
    (0..1000).map(|_| open[rng.usize(..open.len())]).collect()
}

/// Visits each voxel that is seen.
fn look<'a>(world: &'a VoxelWorld, eyes: &[Tile]) -> impl FnMut() -> Answer + use<'a> {
    let eyes: Vec<_> = eyes.iter().map(|&eye| voxel(world, eye)).collect();
    move || {
        let mut answer = Answer::default();
        for &eye in &eyes {
            let seen = world.trace().field_of_view(eye, VIEW_RADIUS as f32);
            seen.for_each(|it| answer.add(((it.index().x + 5 * it.index().z) & 31) as u64));
        }
        answer
    }
}

/// A walk from centre to centre in integers, which stops at a wall that it so much as grazes.
#[inline]
fn is_clear(map: &TileMap, [mut x, mut z]: Tile, [dx, dz]: Tile) -> bool {
    let (goal, mut error) = ([x + dx, z + dz], dx.abs() - dz.abs());
    let is_wall = |x: i32, z: i32| map.walls[(z * map.width + x) as usize];
    while [x, z] != goal {
        if is_wall(x, z)
            || error == 0 && (is_wall(x + dx.signum(), z) || is_wall(x, z + dz.signum()))
        {
            return false;
        }
        let (along_x, along_z) = (error >= 0, error <= 0);
        if along_x {
            (x, error) = (x + dx.signum(), error - 2 * dz.abs());
        }
        if along_z {
            (z, error) = (z + dz.signum(), error + 2 * dx.abs());
        }
    }
    true
}

fn views(report: &mut Report, Course { map, worlds, .. }: &Course) -> anyhow::Result<()> {
    const SIDE: usize = 2 * VIEW_RADIUS as usize + 3;
    let (eyes, span) = (eyes(map), -VIEW_RADIUS..=VIEW_RADIUS);
    let disc = span.clone().flat_map(|z| span.clone().map(move |x| [x, z]));
    let disc: Vec<_> = disc.filter(|[x, z]| x * x + z * z <= VIEW_RADIUS * VIEW_RADIUS).collect();
    let cell =
        |x: i32, z: i32| (z + VIEW_RADIUS + 1) as usize * SIDE + (x + VIEW_RADIUS + 1) as usize;
    let theirs = || {
        let (mut answer, mut walls) = (Answer::default(), Vec::new());
        for &[x, z] in &eyes {
            let (mut lit, mut visit) = ([false; SIDE * SIDE], |dx: i32, dz: i32| {
                answer.add(((x + dx + 5 * (z + dz)) & 31) as u64);
            });
            let is_on_map = |[dx, dz]: &&Tile| {
                (0..map.width).contains(&(x + dx)) && (0..map.depth).contains(&(z + dz))
            };
            for &[dx, dz] in disc.iter().filter(is_on_map) {
                if is_clear(map, [x, z], [dx, dz]) {
                    lit[cell(dx, dz)] = map.is_open(x + dx, z + dz);
                    visit(dx, dz);
                } else if !map.is_open(x + dx, z + dz) {
                    walls.push([dx, dz]);
                }
            }
            for [dx, dz] in walls.drain(..) {
                let shows_it = |[a, b]: Tile| lit[cell(a, b)] && a * a + b * b < dx * dx + dz * dz;
                if AROUND.iter().any(|step| shows_it([dx + step[0], dz + step[1]])) {
                    visit(dx, dz);
                }
            }
        }
        answer
    };
    for (layout, world) in worlds {
        let name = format!("reach: field_of_view, {layout}; a walk to each tile");
        duel(report, &name, eyes.len(), look(world, &eyes), theirs)?;
    }
    Ok(())
}

/// Before each path an obstacle comes or goes, each time on another tile.
fn doors(report: &mut Report, Course { name, map, worlds, routes }: &Course) -> anyhow::Result<()> {
    for (layout, world) in worlds {
        versus(
            report,
            &format!("reach: path, {name}, {layout}: without against with a toggle"),
            15,
            || {
                let (mut changing, mut navigator) = (world.clone(), Navigator::new());
                let doors: Vec<_> = eyes(map).into_iter().map(|it| voxel(world, it)).collect();
                let ends: Vec<_> =
                    routes.iter().map(|route| route.map(|end| voxel(world, end))).collect();
                let mut toggles = 0;
                let toggling = move || {
                    for &[from, to] in &ends {
                        let door = doors[toggles / 2 % doors.len()];
                        if !changing.remove_obstacle(door, DOOR) {
                            changing.add_obstacle(door, DOOR).expect("it exists");
                        }
                        toggles += 1;
                        drop(std::hint::black_box(navigator.path(changing.trace(), from, to)));
                    }
                };
                [(routes.len(), timed(route_all(world, routes))), (routes.len(), timed(toggling))]
            },
        )?;
    }
    Ok(())
}

fn waypoints(
    report: &mut Report,
    Course { name, worlds, routes, .. }: &Course,
) -> anyhow::Result<()> {
    for (layout, world) in worlds {
        versus(
            report,
            &format!("reach: waypoints, {name}, {layout}: against the path"),
            15,
            || {
                let mut navigator = Navigator::new();
                let find = |&[from, to]: &[Tile; 2]| {
                    navigator.path(world.trace(), voxel(world, from), voxel(world, to)).ok()
                };
                let paths: Vec<_> = routes.iter().filter_map(find).collect();
                let straighten = move || {
                    paths
                        .iter()
                        .map(|path| navigator.waypoints(world.trace(), path).len())
                        .sum::<usize>()
                };
                [(routes.len(), timed(straighten)), (routes.len(), timed(route_all(world, routes)))]
            },
        )?;
    }
    Ok(())
}

/// Its paths cut corners, so only the times compare.
fn corner_cutting_peer(
    report: &mut Report,
    Course { name, map, worlds, routes }: &Course,
) -> anyhow::Result<()> {
    peer_versus(report, &format!("reach: path, {name}: grid_pathfinding against ours"), 15, || {
        let mut grid = PathingGrid::new(map.width as usize, map.depth as usize, true);
        map.open_tiles().into_iter().for_each(|[x, z]| grid.set(x, z, false));
        grid.generate_components();
        let search = move |route: &[Tile; 2]| {
            let [from, to] = route.map(|[x, z]| Point::new(x, z));
            grid.get_path_single_goal(from, to, false).map(|path| path.len() as u64)
        };
        let theirs = move || Answer::of(routes.iter().filter_map(&search));
        [(routes.len(), timed(theirs)), (routes.len(), timed(route_all(&worlds[0].1, routes)))]
    })
}

/// It has another rule for what is seen, so only the times compare. What is out of range counts as a wall.
fn shadowcasting_peer(
    report: &mut Report,
    Course { map, worlds, .. }: &Course,
) -> anyhow::Result<()> {
    let eyes = eyes(map);
    peer_versus(report, "reach: field_of_view: symmetric-shadowcasting against ours", 15, || {
        let theirs = || {
            let mut answer = Answer::default();
            for &[x, z] in &eyes {
                let is_near = |a: isize, b: isize| {
                    (a as i32 - x).pow(2) + (b as i32 - z).pow(2) <= VIEW_RADIUS.pow(2)
                };
                symmetric_shadowcasting::compute_fov(
                    (x as isize, z as isize),
                    &mut |(a, b)| !(is_near(a, b) && map.is_open(a as i32, b as i32)),
                    &mut |(a, b)| answer.add(((a + 5 * b) & 31) as u64),
                );
            }
            answer
        };
        [(eyes.len(), timed(theirs)), (eyes.len(), timed(look(&worlds[0].1, &eyes)))]
    })
}
